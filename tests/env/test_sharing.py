"""When a step is shared among threads. The times are made up: `bigtetris bench parallel` has real ones."""

import itertools

import gymnasium as gym
import numpy as np
import pytest

from tetris_env.core.threads import SharingPolicy

from .pictures import KEYS
from .trajectories import assert_same

ALONE = 300e-6
IDLE = [ALONE / 2]
BUSY = [ALONE / 2] * 10 + [8e-3]


def slowdown(policy, shared_times, steps=20_000):
    """The time of so many steps, over that of one thread."""
    times, total = itertools.cycle(shared_times), 0.0
    for _ in range(steps):
        if policy.shares:
            total += (seconds := next(times))
            policy.record_shared(ALONE - seconds)
        else:
            total += ALONE
            policy.record_alone(ALONE)
    return total / (steps * ALONE)


@pytest.mark.parametrize("shared_times", [BUSY, [1.3 * ALONE], [0.1]])
def test_sharing_that_does_not_pay_costs_little(shared_times):
    assert 1 < slowdown(SharingPolicy(), shared_times) < 1.05


def test_a_slow_start_and_rare_stalls_do_not_end_it():
    times = [3 * ALONE] * 3 + IDLE * 5_000 + [0.02]
    assert slowdown(SharingPolicy(), times, 2 * len(times)) == pytest.approx(np.mean(times) / ALONE)


def test_it_follows_the_load_both_ways():
    policy = SharingPolicy()
    found = [slowdown(policy, times) for times in (IDLE, BUSY, IDLE)]
    assert found == pytest.approx([0.5, 1, 0.5], abs=0.06)


def test_a_suspended_process_soon_shares_again():
    policy = SharingPolicy()
    policy.record_shared(-3_600)
    assert slowdown(policy, IDLE, 200_000) < 0.55


def test_steps_may_be_shared_or_not_in_any_order(monkeypatch):
    choices = itertools.cycle([True, False, False, True, True])
    monkeypatch.setattr(SharingPolicy, "shares", property(lambda self: next(choices)))
    keywords = {"obs_type": "afterstates", "max_pieces": 3, "autoreset_mode": "SameStep"}
    batch, twin = (gym.make_vec(KEYS, 9, num_threads=threads, **keywords) for threads in (3, 1))
    assert_same(batch.reset(seed=0), twin.reset(seed=0))
    for actions in np.random.default_rng(0).integers(7, size=(60, 9)):
        assert_same(batch.step(actions), twin.step(actions))
    batch.close()
