"""Two threads on one batch, environment or game. `test_checked_runs.py` repeats these with bounds checks."""

import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest

from tetris_env import Game, Snapshot

from .pairs import for_each_pair
from .pictures import PLACEMENTS, bare
from .trajectories import assert_same


@pytest.fixture(autouse=True)
def frequent_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


def together(*jobs):
    with ThreadPoolExecutor(len(jobs)) as pool:
        return [future.result() for future in [pool.submit(job) for job in jobs]]


def fingerprint(step):
    observation, *rest, info = step
    return b"".join(np.asarray(part).tobytes() for part in (*observation.values(), *rest, info["pieces"]))


@pytest.mark.parametrize("num_threads", [1, 2])
@pytest.mark.usefixtures("always_shared")
def test_steps_of_one_batch_take_turns(num_threads):
    """All steps take the same actions, so their order makes no difference."""
    shared, alone = (
        gym.make_vec(PLACEMENTS, 256, rules="mini", obs_type="afterstates", num_threads=num_threads)
        for _ in range(2)
    )
    shared.reset(seed=0), alone.reset(seed=0)
    actions = np.random.default_rng(0).integers(36, size=256)

    def play():
        return [fingerprint(shared.step(actions)) for _ in range(100)]

    first, second = together(play, play)
    assert Counter(first + second) == Counter(fingerprint(alone.step(actions)) for _ in range(200))
    assert shared.clone_state() == alone.clone_state()


@for_each_pair(obs_types=["afterstates"])
def test_steps_of_one_environment_take_turns(env_id, obs_type):
    shared, alone = (bare(env_id, width=64, height=256, obs_type=obs_type) for _ in range(2))
    shared.reset(seed=0), alone.reset(seed=0)

    def play():
        return [fingerprint(shared.step(6)) for _ in range(50)]

    first, second = together(play, play)
    assert Counter(first + second) == Counter(fingerprint(alone.step(6)) for _ in range(100))
    assert shared.clone_state() == alone.clone_state()


@pytest.mark.parametrize("batched", [False, True])
def test_every_call_sees_a_whole_game_while_another_thread_plays(batched):
    keywords = {"rules": "mini", "obs_type": "afterstates", "render_mode": "ansi"}
    env, twin = (
        gym.make_vec(PLACEMENTS, 8, **keywords) if batched else bare(PLACEMENTS, **keywords) for _ in range(2)
    )
    env.reset(seed=0), env.action_space.seed(0)

    def play():
        for seed in range(30):
            env.reset(seed=seed, options={"queue": "I" * (1 + seed)} if seed % 2 else None)
            for _ in range(12):
                env.step(env.action_space.sample())

    def look():
        for _ in range(60):
            snapshots = env.clone_state()
            for snapshot in snapshots if batched else [snapshots]:
                assert Snapshot.from_dict(snapshot.to_dict()) == snapshot
            assert env.action_masks().any(axis=-1).all() and env.render()
            assert np.isfinite(env.afterstate_features()).all() and env.afterstate_boards().max() <= 1
            env.restore_state(snapshots)

    together(play, look)
    assert_same(env.reset(seed=1), twin.reset(seed=1))


def test_each_move_of_a_shared_game_gets_its_own_outcome():
    game = Game(bare(width=64, height=256).rules, seed=0)

    def drop():
        return sum(game.press(6).locked for _ in range(100))

    def wait():
        return sum(game.press(3).locked for _ in range(100))

    assert (together(drop, wait), game.pieces) == ([100, 0], 100)


def test_environments_of_their_own_draw_the_same_pictures_as_alone():
    def film(rules):
        env = bare(rules=rules, render_mode="rgb_array")
        env.reset(seed=0)
        return [hash((env.step(6), env.render())[1].tobytes()) for _ in range(15)]

    assert together(lambda: film("basic"), lambda: film("big")) == [film("basic"), film("big")]
