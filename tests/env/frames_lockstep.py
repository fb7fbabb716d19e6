"""The frames id and the oracle playing side by side, compared after every frame."""

import functools
import json
import random
from collections import Counter

import numpy as np
import oracle
import pytest
from oracle import features, nearby, rewards, shapes
from oracle.frames import BUTTONS

from tetris_env import Snapshot
from tetris_env.actions import TIMERS

from .lockstep import WEIGHTS, compare_board, compare_pixels, tally
from .pictures import FRAMES, bare
from .random_frames import ButtonPlayer

EXTRAS = ["action_mask", "spin", "combo", "back_to_back", "level", "attack"]
NO_LOCK = {"spin": 0, "combo": 0, "back_to_back": False, "attack": 0}
FLAGS = ["leftward", "dropping"]


def oracle_game(rules, seed, **options):
    return oracle.RealTimeGame(rules.to_dict(), rules.resolved_timing.to_dict(), seed, **options)


def grid_of(game):
    """0 empty, 1 locked, 2 falling."""
    grid = (np.frombuffer("".join(game.board).encode(), np.uint8) != ord(".")).astype(np.uint8)
    grid = grid.reshape(len(game.board), -1)
    if game.has_piece():
        grid[tuple(zip(*game.cells, strict=True))] = 2
    return grid


def compare_timers(game, observation):
    expected = {name: float(np.float32(value)) for name, value in game.timers().items()}
    assert dict(zip(TIMERS, observation["timers"].tolist(), strict=True)) == expected
    assert observation["buttons"] == sum(game.down)


def compare_board_observation(game, observation):
    rules, names = game.rules, list(game.kinds)
    assert np.array_equal(observation["board"], grid_of(game))
    if game.over:
        return
    expected = {
        "piece": names.index(game.piece),
        "orientation": game.orientation,
        "position": [shapes.top(game.cells), shapes.left(game.cells)],
    }
    if rules.preview:
        expected["queue"] = [names.index(name) for name in game.upcoming(rules.preview)]
    if rules.hold:
        expected |= {"hold": names.index(game.held) if game.held else len(names), "can_hold": game.can_hold}
    parts = observation.keys() - {"board", "timers", "buttons"}
    assert {key: np.asarray(observation[key]).tolist() for key in parts} == expected
    compare_timers(game, observation)


def compare_features(game, observation):
    if not game.over:
        timers = [value if name in FLAGS else value / (value + 8) for name, value in game.timers().items()]
        tail = [*map(float, timers), *(button in game.down for button in BUTTONS)]
        np.testing.assert_allclose(observation[-len(tail) :], tail, atol=1e-6)


def compare_afterstates(game, observation, rng):
    rules, reach = game.rules, nearby.reach(game.rules)
    valid = observation["valid"].reshape(8 if rules.hold else 4, 2 * reach + 1)
    found = observation["features"].reshape(*valid.shape, 10)
    assert not found[valid == 0].any()
    if not game.over:
        compare_timers(game, observation)
    if not game.has_piece():
        assert not valid.any()
    elif rng.random() < 0.03:  # The oracle is slow at this.
        drops = nearby.nearby_drops(game)
        assert {(row, column - reach) for row, column in np.argwhere(valid).tolist()} == drops.keys()
        for row, away in rng.sample(list(drops), min(3, len(drops))):
            assert found[row, reach + away].tolist() == drops[row, away].features(rules.hidden_rows)


def compare_observation(game, obs_type, observation, rng):
    match obs_type:
        case "board":
            compare_board_observation(game, observation)
        case "features":
            compare_features(game, observation)
        case "afterstates":
            compare_afterstates(game, observation, rng)
        case "pixels":
            compare_pixels(game, observation)


def compare_with_keys(env, obs_type, observation):
    """What is not about time is as by keys, which have their own tests."""
    by_keys = env.game.observe(obs_type, "keys")
    if obs_type == "features":
        observation = observation[: -len(TIMERS) - len(BUTTONS)]
    elif obs_type != "pixels":
        by_keys.pop("timers", None)
        observation = {key: observation[key] for key in observation.keys() - {"timers", "buttons"}}
    np.testing.assert_equal(observation, by_keys)


@functools.lru_cache
def stack_of(board):
    return {"holes": len(features.holes_of(board)), "stack_height": max(features.heights_of(board))}


def expected_step(game, action):
    """Play the frame in the oracle. Returns its reward, and the `info` that it could have."""
    board, pieces, was_over = game.board, game.pieces, game.over
    game.frame(action)
    locked = game.pieces > pieces
    quantities = {} if was_over else rewards.quantities(game, board, locked)
    reward = sum(WEIGHTS[name] * value for name, value in quantities.items())
    info = {name: getattr(game, name) for name in ("lines", "score", "pieces", "cleared")}
    info |= {"locked": locked, "level": game.level()}
    return reward, info | stack_of(tuple(game.board)) | (game.last_facts if locked else NO_LOCK)


def restored_elsewhere(env, keywords):
    """A new environment, which has nothing of the game but its stored snapshot."""
    other = bare(FRAMES, **keywords)
    other.reset(seed=0)
    other.restore_state(Snapshot.from_dict(json.loads(json.dumps(env.clone_state().to_dict()))))
    assert other.clone_state() == env.clone_state()
    return other


def events(game, before):
    """What happened in the last frame, for a test to show that its games were eventful."""
    cells, pieces = before
    same = game.has_piece() and game.pieces == pieces
    return {
        "frames": True,
        "entry frames": not (game.over or game.has_piece()),
        "hanging frames": game.hangs_in(game.frame_number),
        "frames at rest": game.rest > 0,
        "frames without restarts": game.restarts == 15,
        "frames far from the stack": same and game.fits(shapes.shift(game.cells, 8, 0)),
        "slides and jumps": same and abs(shapes.left(game.cells) - shapes.left(cells)) > 2,
        "drops into gaps": same and game.over_gap,
        "frames after a ledge": same and game.restarts > 0 and not game.timing.lock_delay,
        "frames after a hold": game.rules.hold and not game.can_hold,
        f"frames of {game.timing.soft_drop}": game.dropping,
    }


def play_frames(rules, seed, frames, *, obs_type="board", extra_info=(), player=None, **options):
    """`player` takes the oracle's game, and gives the action. Returns what happened."""
    rng = random.Random(seed)
    keywords = {"rules": rules, "reward": WEIGHTS, "obs_type": obs_type, "extra_info": list(extra_info)}
    env, game, seen = bare(FRAMES, **keywords), oracle_game(rules, seed, **options), Counter()
    if game.over:
        return seen
    compare_observation(game, obs_type, env.reset(seed=seed, options=options)[0], rng)
    player = player or ButtonPlayer(rng)
    for _ in range(frames):
        action, was_over = player(game), game.over
        before, had_piece = (game.cells, game.pieces), game.has_piece()
        observation, reward, terminated, truncated, info = env.step(action)
        expected_reward, expected_info = expected_step(game, action)

        compare_observation(game, obs_type, observation, rng)
        assert observation in env.observation_space
        assert (reward, terminated, truncated) == (pytest.approx(expected_reward), game.over, False)
        mask = info.pop("action_mask", None)
        assert info == {name: expected_info[name] for name in info}
        if info["locked"] or had_piece != game.has_piece() or rng.random() < 0.1:
            compare_board(env, game)
            compare_board_observation(game, env.game.observe("board", "frames"))
            compare_with_keys(env, obs_type, observation)
            assert env.action_masks().tolist() == game.button_mask()
            assert mask is None or mask.tolist() == game.button_mask()
        seen.update(name for name, happened in events(game, before).items() if happened)
        if was_over:  # One frame beyond the end shows that nothing more happens.
            break
        if rng.random() < (0.3 if game.over else 0.02):
            env = restored_elsewhere(env, keywords)
            seen["snapshots"] += 1
            seen["snapshots in an entry delay"] += not (game.over or game.has_piece())
    return seen + tally(game)
