"""The frames id beside the oracle, on random rules and random timings."""

import random
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from tetris_env import PRESETS, Button, Timing

from .frames_lockstep import EXTRAS, compare_observation, expected_step, oracle_game, play_frames
from .lockstep import WEIGHTS
from .pairs import rare
from .pictures import FRAMES
from .random_frames import ButtonPlayer, random_timing, timed
from .random_games import EFFORTS, buried_t, rough_stack, rules_and_seeds

USUAL_EVENTS = [
    *("multiple", "endings", "slides and jumps", "snapshots in an entry delay", "hanging frames"),
    *("frames at rest", "frames after a hold", "frames of repeat", "frames of exclusive", "frames of rush"),
]
SLOW_SPEEDS = (4, 2, 9, 24, 3.5, 1.25)


def some_stack(seed, rules, most_rows):
    """Reset options."""
    rng = random.Random(seed)
    return {"board": rough_stack(rng, rules.width, rng.randint(0, most_rows))} if rng.random() < 0.7 else {}


@pytest.mark.parametrize("effort", EFFORTS)
def test_random_rules_and_timings(effort):
    seen = Counter()
    for rules, seed in rules_and_seeds(40 * effort):
        options = some_stack(seed, rules, rules.height // 2)
        seen.update(play_frames(timed(rules, seed), seed, 300, **options))
    assert min(seen[name] for name in USUAL_EVENTS) >= effort, seen
    assert seen["rows"] > 15 * effort


@pytest.mark.parametrize(
    "keywords",
    [
        rare({"extra_info": EXTRAS}, id="extra_info"),
        rare({"obs_type": "features"}, id="features"),
        pytest.param({"obs_type": "afterstates"}, id="afterstates", marks=pytest.mark.slow),
        pytest.param({"obs_type": "pixels"}, id="pixels", marks=pytest.mark.slow),
    ],
)
def test_the_other_observations_and_extra_info(keywords):
    seen = Counter()
    for rules, seed in rules_and_seeds(20, range(4, 9), range(8, 17)):
        options = some_stack(seed, rules, rules.height // 2)
        seen.update(play_frames(timed(rules, seed), seed, 200, **keywords, **options))
    assert min(seen["rows"], seen["entry frames"], seen["endings"]) >= 3, seen


def test_large_boards_where_pieces_are_long_in_the_air():
    seen = Counter()
    for rules, seed in rules_and_seeds(5, [10, 17, 20, 33, 70], [20, 36, 40, 65]):
        rules = timed(rules.replace(garbage_rows=0), seed, SLOW_SPEEDS)
        player = ButtonPlayer(random.Random(seed), patience=40)
        seen.update(
            play_frames(rules, seed, 400, player=player, **some_stack(seed, rules, rules.height // 2))
        )
    assert seen["frames far from the stack"] > seen["frames"] / 3
    assert seen["slides and jumps"] >= 2


@pytest.mark.parametrize(
    ("preset", "start_level"), [*((name, 0) for name in PRESETS), ("nes", 18), ("nes", 29), ("guideline", 15)]
)
def test_presets(preset, start_level):
    rules = PRESETS[preset].replace(start_level=start_level)
    board = rough_stack(random.Random(0), rules.width, rules.height // 3)
    assert play_frames(rules, 0, 250, board=board)["frames"] > 100


@pytest.mark.parametrize(
    ("speed_by", "entries", "lines", "scoring"),
    [("level", 22, 200, "nes"), ("level", 22, 200, "guideline"), ("lines", 512, 520, "nes")],
)
def test_the_speed_follows_its_table_to_the_end(speed_by, entries, lines, scoring):
    timing = Timing(frames_per_row=[9 - entry / 64 for entry in range(entries)], speed_by=speed_by)
    rules = PRESETS["nes"].replace(width=4, height=4, piece_set="I", scoring=scoring, start_level=12)
    seen = play_frames(
        rules.replace(timing=timing), 0, 2 * lines, player=lambda game: game.frame_number % 2 * Button.DROP
    )
    assert seen["rows"] == lines


@pytest.mark.parametrize("rotation", ["srs", "nes", "corner"])
def test_the_restarts_of_the_lock_delay_run_out(rotation):
    rules = PRESETS["guideline"].replace(rotation=rotation, timing=Timing(frames_per_row=0.2, lock_delay=4))
    player, board = ButtonPlayer(random.Random(0)), rough_stack(random.Random(3), rules.width, 6)
    player.styles = [player.fidget] * len(player.styles)
    assert play_frames(rules, 0, 200, player=player, board=board)["frames without restarts"] >= 10


def test_sliding_and_turning_over_ledges_and_gaps():
    seen = Counter()
    for seed in range(20):
        rng = random.Random(seed)
        timing = random_timing(rng, SLOW_SPEEDS).replace(shift_delay=rng.choice([0, 0.5, 2]))
        rules = PRESETS["guideline"].replace(height=6, hidden_rows=2, teleport=seed % 2 == 0, timing=timing)
        player = ButtonPlayer(rng, patience=4)
        player.styles, player.weights = [player.slide, player.fidget], [3, 1]
        seen.update(play_frames(rules, seed, 80, player=player, board=rough_stack(rng, rules.width, 3)))
    assert min(seen["drops into gaps"], seen["frames after a ledge"]) >= 8, seen


@pytest.mark.parametrize("extra_info", [(), rare(EXTRAS)], ids=["plain", "extra_info"])
def test_spins_and_kicks_in_rubble(extra_info):
    rng, spins = random.Random(0), 0

    def player(game):
        nonlocal spins
        spins += game.pieces == 1 and game.frame_number < 9 and bool(game.last_facts["spin"])
        return rng.choice([0, Button.CW, Button.CCW, rng.randrange(64)])

    for seed in range(90):
        timing = Timing(frames_per_row=rng.choice([0.5, 1, 3]), lock_delay=rng.choice([0, 2]), entry_delay=1)
        rules = PRESETS["guideline"].replace(width=5, height=6, hidden_rows=0, timing=timing)
        play_frames(rules, seed, 6, extra_info=extra_info, player=player, **buried_t(rng, rules))
    assert spins >= 10


def test_a_batch_with_limits_and_automatic_resets():
    """A new episode must inherit no button and no timer, and a limit holds in a frame where nothing moves."""
    seen, count = Counter(), 3
    for rules, seed in rules_and_seeds(6, range(4, 9), range(6, 13)):
        rules, rng = timed(rules, seed, SLOW_SPEEDS), random.Random(seed)
        keywords = {"reward": WEIGHTS, "max_pieces": 4, "max_episode_steps": 70, "max_steps_per_piece": 30}
        batch = gym.make_vec(FRAMES, count, rules=rules, autoreset_mode=AutoresetMode.SAME_STEP, **keywords)
        batch.reset(seed=seed)
        games = [oracle_game(rules, seed + index) for index in range(count)]
        players, episodes, locked_at = [ButtonPlayer(rng) for _ in games], [0] * count, [0] * count
        for _ in range(150):
            actions = [players[index](game) for index, game in enumerate(games)]
            observations, rewards, terminated, truncated, infos = batch.step(np.array(actions))
            for index, game in enumerate(games):
                reward, info = expected_step(game, actions[index])
                locked_at[index] = game.frame_number if info["locked"] else locked_at[index]
                at_limit = game.pieces == 4 or game.frame_number - locked_at[index] == 30
                cut = (at_limit and not game.over) or game.frame_number == 70
                assert (terminated[index], truncated[index]) == (game.over, cut)
                assert rewards[index] == pytest.approx(reward)
                if game.over or cut:
                    compare_observation(game, "board", infos["final_obs"][index], rng)
                    seen.update(lost=game.over, cut=cut)
                    episodes[index], locked_at[index] = episodes[index] + 1, 0
                    games[index] = oracle_game(rules, seed + index, episode=episodes[index])
                observation = {key: part[index] for key, part in observations.items()}
                compare_observation(games[index], "board", observation, rng)
    assert min(seen["lost"], seen["cut"]) >= 1
