"""`BigTetris-Moves-v0`: its lists beside another generator's and the oracle's, and what only this id has.

data/cobra_moves.json and the perft counts were made by Cobra (https://github.com/Kixenon/cobra-movegen).
"""

import json
import random
from collections import Counter
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from tetris_env import PRESETS, Action, Game

from .lockstep import play_moves
from .pairs import for_each_pair
from .pictures import KEYS, MOVES, PLACEMENTS, bare
from .random_games import EFFORTS, buried_t, rough_stack, rubble, rules_and_seeds

T_SLOT = {"board": ["####......", "###...####", "####.#####"], "queue": "TO"}
T_SPIN_DOUBLE = {(38, 3), (38, 4), (38, 5), (39, 4)}


def started(options=T_SLOT, env_id=MOVES, **keywords):
    env = bare(env_id, **{"rules": "guideline"} | keywords)
    return env, *env.reset(seed=0, options=options)


def test_the_locks_are_those_of_cobra():
    cases = json.loads((Path(__file__).parent / "data" / "cobra_moves.json").read_text())
    env, spins = bare(MOVES, rules="guideline", hold=False), Counter()
    for case in cases:
        observation, _ = env.reset(seed=0, options={"board": case["board"], "queue": case["piece"]})
        listed = [
            env.game.decode(action, "moves") for action in range((observation["moves"][:, 0] >= 0).sum())
        ]
        found = sorted([sorted(map(list, move.cells)), move.spin] for move in listed)
        assert found == sorted(case["locks"]), case["board"]
        spins.update(move.spin for move in listed)
    assert min(spins["mini"], spins["full"]) > 0


def perft(queue, by_spin):
    """The sequences of moves for these pieces, from an empty board."""
    env, known = bare(MOVES, rules="guideline", hold=False), {}

    def count(observation, depth):
        rows = observation["moves"][observation["moves"][:, 0] >= 0, : 5 if by_spin else 4].tolist()
        actions = {tuple(row): action for action, row in enumerate(rows)}.values()
        if depth == 1:
            return len(actions)
        snapshot, total = env.clone_state(), 0
        for action in actions:
            env.restore_state(snapshot)
            following = env.step(action)[0]
            if (key := (depth, np.packbits(following["board"]).tobytes())) not in known:
                known[key] = count(following, depth - 1)
            total += known[key]
        return total

    return count(env.reset(seed=0, options={"queue": queue})[0], len(queue))


@pytest.mark.parametrize(
    ("queue", "by_cells", "by_spin"),
    [
        ("I", 17, 17),
        ("IO", 153, 153),
        ("IOL", 5_266, 5_266),
        ("TT", 1_182, 1_190),
        ("TTT", 42_348, 43_166),
        ("SZT", 10_620, 10_752),
        pytest.param("IOLJ", 188_374, 188_374, marks=pytest.mark.slow),
        pytest.param("LJST", 784_470, 796_103, marks=pytest.mark.slow),
        pytest.param("TTTT", 1_559_914, 1_615_550, marks=pytest.mark.slow),
    ],
)
def test_perft(queue, by_cells, by_spin):
    assert perft(queue, by_spin=True) == by_spin
    if by_cells != by_spin:  # Only a T has a label.
        assert perft(queue, by_spin=False) == by_cells


def play(rules, seed, pieces, stack_height=None):
    rng = random.Random(seed)
    if stack_height is None:
        stack_height = rng.randint(0, rng.choice([rules.height // 2, rules.height]))
    board = rng.choice([rough_stack, rubble])(rng, rules.width, stack_height)
    queue = "T" * rng.randint(0, 2) if "T" in rules.piece_names else ""
    options = {"board": board, **({"queue": queue} if queue else {})}
    return play_moves(
        rules.replace(preview=max(rules.preview, int(rules.hold))), seed, rng, pieces, **options
    )


@pytest.mark.parametrize("effort", EFFORTS)
def test_random_rules_against_the_oracle(effort):
    seen = Counter()
    for rules, seed in rules_and_seeds(20 * effort, range(4, 10), range(4, 13)):
        seen.update(play(rules, seed, pieces=4))
    assert seen["tucks"] > 10 * effort, seen
    assert min(seen["rows"], seen["endings"], seen["masked"]) > effort, seen


def test_spins_in_rubble_against_the_oracle():
    rng, seen = random.Random(1), Counter()
    for _ in range(60):
        rules = PRESETS["guideline"].replace(
            width=5,
            height=6,
            hidden_rows=0,
            hold=False,
            teleport=rng.random() < 0.2,
            soft_drop_rows=rng.choice([1, 1, 2, 9]),
            rotation=rng.choice(["srs"] * 5 + ["corner", "top_corner", "centroid", "pivot", "box"]),
        )
        seen.update(play_moves(rules, 0, rng, 1, **buried_t(rng, rules)))
    assert min(seen["mini"], seen["full"]) > 5, seen


@pytest.mark.parametrize("stack_height", range(5, 10))
def test_stacks_up_to_the_spawn_against_the_oracle(stack_height):
    """The generator searches less where a piece has room to turn, and still less far below that."""
    seen = Counter()
    for seed, rotation in enumerate(["srs", "srs", "srs", "corner", "centroid", "pivot"]):
        rules = PRESETS["guideline"].replace(width=6, height=9, hidden_rows=3, rotation=rotation)
        seen.update(play(rules, seed + 10 * stack_height, 2, stack_height))
    assert seen["tucks"] > 0


# A word of the generator has 32 columns, and a tile 16 rows.
@pytest.mark.parametrize(
    ("width", "stack_height"),
    [
        (33, 3),
        (5, 18),
        *(pytest.param(*size, marks=pytest.mark.slow) for size in [(32, 16), (34, 17), (66, 5), (6, 66)]),
    ],
)
def test_boards_across_the_seams_against_the_oracle(width, stack_height):
    seen = Counter()
    for seed, changes in enumerate([{}, {"teleport": True, "height": stack_height + 1}] * 3):
        rules = PRESETS["guideline"].replace(width=width, height=stack_height + 6, hidden_rows=2, hold=False)
        seen.update(play(rules.replace(**changes), seed, 1, stack_height))
    assert seen["tucks"] > 0


def test_a_move_scores_as_by_keys_without_the_drop_points():
    env, observation, _ = started(reward="score")
    (move,) = [each for each in env.placements() if set(each.cells) == T_SPIN_DOUBLE]
    assert (move.piece, move.spin, move.hold) == ("T", "full", False)
    assert observation["moves"][move.action].tolist() == [0, 2, 38, 3, 2]
    assert env.afterstate_features(["reward", "attack"])[move.action].tolist() == [1200, 4]
    _, reward, _, _, info = env.step(move.action)
    assert (reward, info["cleared"], env.game.attack) == (1200, 2, 4)


def test_the_list_begins_with_the_placements():
    by_moves, by_placements = (started(env_id=env_id)[0].placements() for env_id in (MOVES, PLACEMENTS))
    assert len(by_moves) > len(by_placements)
    assert [(each.cells, each.hold) for each in by_moves[: len(by_placements)]] == [
        (each.cells, each.hold) for each in by_placements
    ]


def test_a_game_by_keys_lists_the_moves_from_where_its_piece_is():
    game = Game("guideline")
    game.reset(0, T_SLOT | {"position": (1, 37, 4)})
    game.press(Action.ROTATE_CW)
    here = [each for each in game.placements("moves") if set(each.cells) == T_SPIN_DOUBLE]
    assert [each.spin for each in here] == ["full"]
    assert game.move(here[0].action).cleared_rows == (38, 39)


@for_each_pair([MOVES])
def test_a_list_that_is_too_long_is_cut_and_says_so(env_id, obs_type):
    whole = started()[0].placements()
    for max_moves, is_cut in [(1, True), (len(whole) - 1, True), (len(whole), False)]:
        env, observation, info = started(env_id=env_id, max_moves=max_moves, obs_type=obs_type)
        assert (env.action_space.n, env.max_moves, info["moves_cut"]) == (max_moves, max_moves, is_cut)
        assert env.placements() == whole[:max_moves]
        assert observation in env.observation_space
        assert len(env.afterstate_boards()) == len(env.afterstate_features()) == max_moves


def test_a_batch_says_which_lists_were_cut():
    envs = gym.make_vec(MOVES, 2, rules="guideline", hold=False, max_moves=20)
    envs.restore_state([started({"queue": queue}, hold=False)[0].clone_state() for queue in ("OT", "TO")])
    assert envs.step([0, 0])[4]["moves_cut"].tolist() == [True, False]


@pytest.mark.parametrize("preset", PRESETS)
def test_random_play_never_fills_the_usual_list(preset):
    envs, rng = gym.make_vec(MOVES, 16, rules=preset), np.random.default_rng(0)
    envs.reset(seed=0)
    for _ in range(60):
        assert not envs.step(rng.integers(envs.max_moves, size=16))[4]["moves_cut"].any()


@pytest.mark.parametrize("max_moves", [0, 32_769, 1.5, "many"])
def test_a_bad_max_moves_is_refused(max_moves):
    with pytest.raises(ValueError, match="max_moves"):
        bare(MOVES, max_moves=max_moves)


def test_the_other_ids_refuse_max_moves():
    with pytest.raises(ValueError, match="played by keys"):
        bare(KEYS, max_moves=10)


def test_a_hold_that_the_player_cannot_see_is_refused():
    with pytest.raises(ValueError, match="preview=0"):
        bare(MOVES, hold=True, preview=0)
