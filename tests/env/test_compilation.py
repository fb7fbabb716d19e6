"""Kernels compile once, and the cache on disk never serves stale code."""

import gc
from pathlib import Path

import gymnasium as gym
import numba
import numpy as np
import pytest
from numba.core.dispatcher import Dispatcher

import tetris_env
from tetris_env import Action, Game, Rules

from .children import run_python
from .matches import VERSUS
from .pairs import RARE_PAIRS
from .pictures import FRAMES, IDS, KEYS, OBS_TYPES, PRESETS, bare
from .probes import edit, probe

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="the JIT is off")


def test_the_cache_misses_when_a_callee_a_constant_or_the_bounds_checks_change(package):
    assert [probe(package), probe(package)] == ["11 compiled", "11 cached"]
    edit(package / "engine" / "game" / "probed.py", "+ 1", "+ 2")
    assert probe(package) == "12 compiled"
    edit(package / "rules" / "scoring.py", "LINES_PER_LEVEL = 10", "LINES_PER_LEVEL = 20")
    assert probe(package) == "22 compiled"
    assert probe(package, bounds_checks=1) == "out of bounds"


def kernels():
    everything = gc.get_objects()
    dispatchers = [item for item in everything if issubclass(type(item), Dispatcher)]
    ours = [item for item in dispatchers if item.py_func.__module__.startswith("tetris_env")]
    return [item for item in ours if item.targetoptions.get("nogil")]  # the others are called by kernels


def use_every_kernel(skipped_pairs=()):
    """With many rules, and many kinds of integer."""
    for env_id in IDS:
        for number, preset in enumerate(PRESETS):
            keywords = {"rules": preset, "obs_type": OBS_TYPES[number % 4], "width": np.int16(9 + number)}
            if (env_id, keywords["obs_type"]) in skipped_pairs:
                keywords["obs_type"] = "board"
            env = bare(env_id, **keywords)
            for options in [None, {"board": np.eye(9 + number)[:2], "queue": "TOSZ" * number + "I"}]:
                env.reset(seed=number, options=options)
                for action in [1, np.int8(2), np.uint64(3), np.array(4), Action.HARD_DROP]:
                    env.step(action)
            env.restore_state(tetris_env.Snapshot.from_dict(env.clone_state().to_dict()), seed=1)
            env.step(0), env.action_masks(), env.game.scene()

            batch = gym.make_vec(env_id, 1 + number, num_threads=1 + number % 2, **keywords)
            batch.reset(seed=0)
            read_only = np.broadcast_to(np.int64(1), batch.num_envs)
            frozen = np.frombuffer(read_only.tobytes(), np.int64)
            for actions in [read_only, frozen, read_only.astype(np.uint8), read_only.tolist()]:
                batch.step(actions)
            batch.action_masks()
            if env_id not in (KEYS, FRAMES):
                for each in (env, batch):
                    each.afterstate_features(), each.afterstate_boards()
            batch.close()
    for number, preset in enumerate(PRESETS):
        keywords = {"rules": preset, "obs_type": OBS_TYPES[number % 4], "max_pieces": 1}
        keywords["actions"] = "moves" if number < 3 else "placements"
        for env, action in [
            (bare(VERSUS, **keywords), np.int8(1)),
            (gym.make_vec(VERSUS, 3, autoreset_mode="same_step", **keywords), [1] * 3),
            (gym.make_vec(VERSUS, 4, opponent="self", num_threads=2, **keywords), np.ones(4, np.uint8)),
        ]:
            env.reset(seed=0, options={"queue": "TOSZ" * number + "I"})
            env.step(action), env.step(action), env.action_masks(), env.afterstate_features()
            env.restore_state(env.clone_state(), seed=1)
            env.close()
    game = Game(Rules(), seed=0)
    game.press(Action.LEFT), game.fall(), game.place(np.int32(3)), game.move(np.int8(3))


def test_no_kernel_compiles_twice_here_or_in_the_next_process():
    use_every_kernel(RARE_PAIRS)
    signatures = {kernel.py_func.__qualname__: kernel.signatures for kernel in kernels()}
    assert [len(signatures[name]) for name in ("begin_games", "copy_actions", "redraw_futures")] == [1, 1, 1]
    assert {name: found for name, found in signatures.items() if len(found) > 1} == {}
    code = (
        "from env.test_compilation import *; use_every_kernel(RARE_PAIRS); "
        "print([kernel.py_func.__qualname__ for kernel in kernels() if kernel.stats.cache_misses])"
    )
    assert run_python("-c", code, cwd=Path(__file__).parents[1]) == "[]"


def test_with_bounds_checks_a_negative_index_is_an_error(package):
    edit(package.parent / "user" / "probe.py", "[:2], 5)", "[:2], -1)")
    assert probe(package, bounds_checks=1) == "out of bounds"
