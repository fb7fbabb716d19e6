"""The engine beside the oracle, on random rules and on boards that cross its internal seams."""

import random
from collections import Counter

import oracle
import pytest

import tetris_env
from tetris_env import Action

from .lockstep import compare_state, play_keys, play_placements, start, step_both
from .pictures import KEYS, PRESETS, bare
from .random_games import EFFORTS, buried_t, rough_stack, rules_and_seeds

# The engine handles columns in vector lanes and rows in words of bits: these sizes lie on both sides of them.
SEAM_WIDTHS = [15, 16, 17, 31, 32, 33, 63, 64, 65, 70]
SEAM_HEIGHTS = [14, 16, 29, 31, 32, 33, 36, 61, 63, 64, 65, 68, 130]


def play(actions, rules, seed, pieces, stack_height=None):
    rng, options = random.Random(seed), {}
    if stack_height is None and rng.random() < 0.4:
        stack_height = rng.randint(0, rng.choice([rules.height, rules.rows]))
    if stack_height is not None:
        options["board"] = rough_stack(rng, rules.width, stack_height)
    if rng.random() < 0.3:
        options["queue"] = "".join(rng.choices(rules.piece_names, k=rng.randint(1, 12)))
    if actions == "keys":
        return play_keys(rules, seed, rng, pieces * (5 + rules.width // 3), **options)
    return play_placements(
        rules.replace(preview=max(rules.preview, int(rules.hold))), seed, rng, pieces, **options
    )


@pytest.mark.parametrize("effort", EFFORTS)
@pytest.mark.parametrize(("actions", "count"), [("keys", 50), ("placements", 25)])
def test_random_rules(actions, count, effort):
    seen = Counter()
    for rules, seed in rules_and_seeds(count * effort):
        seen.update(play(actions, rules, seed, pieces=30))
    assert seen["rows"] > count * effort
    assert seen["multiple"] > count * effort / 10
    assert seen["endings"] > count * effort / 2


@pytest.mark.parametrize("effort", EFFORTS)
@pytest.mark.parametrize("actions", ["keys", "placements"])
def test_wide_boards_and_tall_stacks(actions, effort):
    seen = Counter()
    for index, stack_height in enumerate(SEAM_HEIGHTS):
        widths = SEAM_WIDTHS if effort > 1 else [SEAM_WIDTHS[3 * index % len(SEAM_WIDTHS)]]
        for rules, seed in rules_and_seeds(effort, widths, range(stack_height + 1, stack_height + 10)):
            seen.update(play(actions, rules, seed, pieces=4, stack_height=stack_height))
    assert min(seen["rows"], seen["endings"]) >= effort, seen


@pytest.mark.slow
@pytest.mark.parametrize(("actions", "pieces"), [("keys", 1), ("placements", 3)])
def test_the_largest_board(actions, pieces):
    rules = tetris_env.Rules(width=256, height=512, hidden_rows=32, hold=True, garbage_every=2)
    assert play(actions, rules, seed=1, pieces=pieces, stack_height=500)["games"] == 1


@pytest.mark.parametrize("actions", ["keys", "placements"])
@pytest.mark.parametrize("preset", PRESETS)
def test_presets(preset, actions):
    rules = tetris_env.PRESETS[preset]
    assert play(actions, rules, seed=0, pieces=30, stack_height=rules.height // 2)["rows"] > 0


@pytest.mark.parametrize("stack_height", [0, 29])
def test_pieces_with_gaps_inside_their_columns(stack_height):
    pieces = {"C": ["##", "#.", "##"], "E": ["##", "#.", "##", "#.", "##"], "R": ["###", "#.#", "###", "###"]}
    rules = tetris_env.Rules(width=18, height=40, piece_set=pieces)
    assert play("placements", rules, seed=0, pieces=8, stack_height=stack_height)["games"] == 1


def test_spins_and_kicks_in_rubble():
    rng, spins = random.Random(1), Counter()
    for _ in range(300):
        rules = tetris_env.PRESETS["guideline"].replace(
            width=5,
            height=6,
            hidden_rows=0,
            rotation=rng.choice(["srs"] * 5 + ["corner", "top_corner", "centroid", "pivot", "box", "nes"]),
            gravity_steps=rng.choice([0, 1, 4]),
            lock_delay_steps=rng.choice([0, 3]),
        )
        env, game = start(KEYS, rules, 0, buried_t(rng, rules))
        for action in [*rng.choices(range(6), [1, 1, 1, 6, 6, 1], k=rng.randint(1, 3)), Action.HARD_DROP]:
            step_both(env, game, action, oracle.Game.press)
        spins.update(game.locks[:1])
    kinds = [(0, "mini"), (1, "mini"), (0, "full"), (1, "full"), (2, "full")]
    assert all(spins[rows_and_spin] >= 1 for rows_and_spin in kinds), spins


def test_later_episodes_take_their_streams_from_the_seed_and_their_number():
    env = bare(KEYS, spawn="scatter", randomizer="bag", preview=7, garbage_rows=5)
    env.reset(seed=8)
    for episode in range(1, 5):
        compare_state(env, oracle.Game(env.rules.to_dict(), seed=8, episode=episode), *env.reset())
