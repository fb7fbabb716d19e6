"""What `copy=False` promises. `test_memos.py` checks that the observations are right."""

import copy

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers

from .matches import VERSUS
from .pictures import FRAMES, KEYS, MOVES, OBS_TYPES, PLACEMENTS
from .trajectories import assert_same


def parts(observations):
    return list(observations.values()) if isinstance(observations, dict) else [observations]


def both(env_id, **keywords):
    return [gym.make_vec(env_id, 4, copy=copies, **keywords) for copies in (False, True)]


@pytest.mark.parametrize(
    ("env_id", "obs_type"),
    [
        *((KEYS, obs_type) for obs_type in OBS_TYPES),
        (MOVES, "afterstates"),
        (FRAMES, "board"),
        (VERSUS, "board"),
        (VERSUS, "features"),
    ],
)
def test_only_the_observations_are_reused_and_they_are_read_only(env_id, obs_type):
    keywords = {"obs_type": obs_type, "max_episode_steps": 3, "autoreset_mode": AutoresetMode.SAME_STEP}
    (batch, twin), rng = both(env_id, **keywords), np.random.default_rng(0)
    assert (batch.copy, twin.copy) == (False, True)
    for _ in range(2):
        first, steps, expected = batch.reset(seed=0)[0], [], []
        twin.reset(seed=0)
        for actions in rng.integers(batch.single_action_space.n, size=(7, 4)):
            steps.append(batch.step(actions)), expected.append(twin.step(actions))
            assert_same(first, expected[-1][0])
        assert "final_obs" in steps[2][4]
        assert_same([step[1:] for step in steps], [step[1:] for step in expected])
        assert steps[-1][0] in batch.observation_space
        for part in parts(steps[-1][0]):
            with pytest.raises(ValueError, match="WRITEABLE"):
                part.setflags(write=True)
        batch = copy.deepcopy(batch)


def test_a_key_added_to_one_observation_is_not_in_the_next():
    batch = gym.make_vec(KEYS, 2, copy=False)
    batch.reset(seed=0)[0]["added"] = 1
    assert "added" not in batch.step([0, 0])[0]


@pytest.mark.parametrize("obs_type", ["board", "pixels"])
def test_a_reset_repairs_arrays_that_were_written_to(obs_type):
    batch, twin = both(KEYS, obs_type=obs_type, height=100)
    batch.reset(seed=0)
    batch._stepper.reused._rows[:] = 7
    assert_same(batch.reset(seed=0), twin.reset(seed=0))


@pytest.mark.parametrize(
    ("obs_type", "wrap"),
    [
        ("board", wrappers.RecordEpisodeStatistics),
        ("board", wrappers.DictInfoToList),
        ("board", wrappers.FlattenObservation),
        ("board", lambda batch: wrappers.FilterObservation(batch, ["board"])),
        ("features", wrappers.NormalizeObservation),
        ("features", wrappers.NormalizeReward),
        ("pixels", wrappers.GrayscaleObservation),
    ],
)
def test_gymnasiums_wrappers(obs_type, wrap):
    def play(batch):
        steps = [copy.deepcopy(batch.reset(seed=0)[:1])]
        return steps + [copy.deepcopy(batch.step(np.full(4, 6))[:4]) for _ in range(8)]

    assert_same(*(play(wrap(batch)) for batch in both(KEYS, obs_type=obs_type, max_pieces=3)))


def test_a_wrapper_that_writes_in_place_is_stopped():
    batch = wrappers.DtypeObservation(gym.make_vec(KEYS, 2, obs_type="features", copy=False), np.float32)
    with pytest.raises(ValueError, match="read-only"):
        batch.reset(seed=0)


def test_only_a_boolean_is_taken():
    with pytest.raises(ValueError, match="copy must be true or false"):
        gym.make_vec(PLACEMENTS, 2, copy="no")
