"""What a batch keeps between steps never shows: it observes as one that computes everything anew."""

import copy
import pickle
import random
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from tetris_env import Game
from tetris_env.engine.observe import board
from tetris_env.features import FEATURE_NAMES

from .pairs import rare
from .pictures import FRAMES, KEYS, MOVES, PLACEMENTS, bare
from .trajectories import assert_same

COUNT = 4
SETTINGS = [
    {"width": 5, "height": 7, "hold": True, "preview": 2, "garbage_every": 3, "max_pieces": 9},
    {"rules": "guideline", "width": 6, "height": 8, "garbage_rows": 2, "num_threads": 2},
    {"width": 19, "height": 9, "preview": 0, "max_episode_steps": 30},
]


def random_options(rng, rules):
    """Boards that differ in little, and are often the same: a memo is then most likely to be fooled."""
    rows = ["#" * (rules.width - 2) + "..", "." + "#" * (rules.width - 1), "#" + "." * (rules.width - 1)]
    return {"board": rng.choices(rows, k=rng.randrange(3)), "queue": rng.choice(["O", "OO", "OI", "IO", "T"])}


def random_change(rng, batch, snapshots, sets_starts):
    """A way in which games change outside a step, as a function of a batch."""
    some, sources = rng.sample(range(COUNT), 2), rng.choices(range(COUNT), k=2)
    chosen, seed = rng.choices(snapshots, k=COUNT), rng.choice([None, 1])
    options = rng.choice([{}, random_options(rng, batch.rules)])
    starts = rng.choice([None, [random_options(rng, batch.rules), snapshots[0]]])

    def swap_two(specs, state):
        for array in state:
            array[some] = array[some[::-1]]

    return rng.choice(
        [
            lambda each: each.reset(seed=seed, options=options),
            lambda each: each.reset(seed=seed, options=options | {"reset_mask": np.isin(range(COUNT), some)}),
            lambda each: each.restore_state(chosen, seed),
            lambda each: each.restore_state(chosen[:2], seed, some),
            lambda each: each.sub_envs[some[0]].restore_state(chosen[0], seed),
            lambda each: each.call("restore_state", chosen[0]),
            lambda each: each.copy_games(sources, some, seed),
            lambda each: each.call_with_state(swap_two),
            lambda each: each.set_starts(starts if sets_starts else None),
            lambda each: each.set_attr("label", 1),
            lambda each: each.call("action_masks"),
        ]
    )


def play_beside_a_forgetful_twin(env_id, mode, keywords, reuses, sets_starts=False, turns=150):
    """The twin's memos are erased before each step. Starts compile a second kernel for each batch."""
    rng, happened = random.Random(0), Counter()
    batch = gym.make_vec(env_id, COUNT, autoreset_mode=mode, copy=not reuses, **keywords)
    twin = gym.make_vec(env_id, COUNT, autoreset_mode=mode, **keywords)
    assert_same(batch.reset(seed=0), twin.reset(seed=0))
    snapshots = list(batch.clone_state())
    for _ in range(turns):
        twin._stepper._memos[:] = 0
        if rng.random() < 0.2:
            change = random_change(rng, batch, snapshots, sets_starts)
            assert_same(change(batch), change(twin))
        elif rng.random() < 0.03:
            batch = rng.choice([copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])(batch)
        else:
            actions = rng.choices(range(batch.single_action_space.n), k=COUNT)
            assert_same(step := batch.step(actions), twin.step(actions))
            snapshots.append(batch.clone_state()[0])
            happened.update(locks=step[4]["locked"].sum(), endings=(step[2] | step[3]).sum())
    batch.close(), twin.close()
    return happened


@pytest.mark.parametrize(
    ("env_id", "obs_type", "sets_starts"),
    [
        (KEYS, "board", False),
        (KEYS, "pixels", False),
        (MOVES, "features", False),
        pytest.param(KEYS, "pixels", True, marks=pytest.mark.slow),
        pytest.param(PLACEMENTS, "board", True, marks=pytest.mark.slow),
        pytest.param(FRAMES, "pixels", False, marks=pytest.mark.slow),
    ],
)
@pytest.mark.usefixtures("always_shared")
def test_reused_observations(env_id, obs_type, sets_starts, monkeypatch):
    monkeypatch.setattr(board, "FEWEST_CELLS_UPDATED", 0)
    happened = Counter()
    for index, mode in enumerate(AutoresetMode):
        for keywords in (SETTINGS[index], SETTINGS[index - 1]):
            keywords = keywords | {"obs_type": obs_type}
            happened += play_beside_a_forgetful_twin(env_id, mode, keywords, True, sets_starts)
    assert happened["locks"] > 100 and happened["endings"] > 5


@pytest.mark.parametrize(
    ("env_id", "names", "sets_starts"),
    [
        (KEYS, None, False),
        rare(KEYS, FEATURE_NAMES, False),
        pytest.param(FRAMES, None, True, marks=pytest.mark.slow),
    ],
)
@pytest.mark.usefixtures("always_shared")
def test_remembered_drops(env_id, names, sets_starts):
    happened = Counter()
    for keywords, mode in zip(SETTINGS, AutoresetMode, strict=True):
        keywords = keywords | {"obs_type": "afterstates", "afterstate_features": names}
        happened += play_beside_a_forgetful_twin(env_id, mode, keywords, False, sets_starts, turns=300)
    assert happened["locks"] > 100 and happened["endings"] > 5


@pytest.mark.parametrize(
    ("change", "reward"),
    [
        rare({"combo": 3}, "score"),
        rare({"back_to_back": True}, "score"),
        rare({"lines": 50}, "score"),
        rare({"pieces": 2}, "shaped"),
        rare({"can_hold": False}, "shaped"),
    ],
    ids=str,
)
def test_drops_are_measured_again_where_only_a_counter_differs(change, reward):
    keywords = {"rules": "guideline", "width": 4, "garbage_every": 3, "obs_type": "afterstates"}
    env, new = (bare(afterstate_features=["reward"], reward=reward, **keywords) for _ in range(2))
    env.reset(seed=0, options={"board": ["###."] * 4 + ["#.##"], "queue": "IO"})
    snapshot, before = env.clone_state(), env.step(0)[0]
    changed = type(snapshot).from_dict(snapshot.to_dict() | change)
    env.restore_state(changed), new.restore_state(changed)
    assert_same(after := env.step(0)[0], new.step(0)[0])
    assert not np.array_equal(after["features"], before["features"])


def test_an_environment_sees_what_its_game_did():
    env, rng = bare(obs_type="afterstates", width=6, height=10, hold=True), random.Random(0)
    env.reset(seed=0)
    game = env.game
    moves = [game.fall, lambda: game.press(rng.randrange(8)), lambda: game.place(rng.randrange(48))]
    for _ in range(200):
        game.reset() if game.over else rng.choice(moves)()
        observation = env.step(0)[0]
        fresh = Game(env.rules)
        fresh.restore_state(env.clone_state())
        assert_same(observation, fresh.observe("afterstates"))
