"""The native batch beside Gymnasium's `SyncVectorEnv`."""

import copy
import gc
import io
import pickle
import threading

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from .pairs import for_each_pair
from .pictures import IDS, KEYS, OBS_TYPES, PLACEMENTS, PRESETS, bare
from .trajectories import assert_same, assert_same_results, differ

COUNT = 5
SHORT_GAMES = {"width": 6, "height": 7, "garbage_every": 4}


def pair(env_id, mode=AutoresetMode.NEXT_STEP, **keywords):
    native = gym.make_vec(env_id, COUNT, autoreset_mode=mode, **keywords)
    singles = [lambda: gym.make(env_id, disable_env_checker=True, **keywords)] * COUNT
    return native, SyncVectorEnv(singles, autoreset_mode=mode)


def random_batch_steps(batch, count):
    rng = np.random.default_rng(0)
    return [batch.step(rng.integers(batch.single_action_space.n, size=batch.num_envs)) for _ in range(count)]


def play_side_by_side(native, sync, steps):
    """Returns how many games were lost and how many truncated."""
    rng, endings = np.random.default_rng(0), np.zeros(2, int)
    assert_same_results(native.reset(seed=7), sync.reset(seed=7))
    for _ in range(steps):
        assert_same(native.action_masks(), np.stack([env.unwrapped.action_masks() for env in sync.envs]))
        actions = rng.integers(native.single_action_space.n, size=COUNT)
        _, _, terminated, truncated, _ = result = native.step(actions)
        assert_same_results(result, sync.step(actions))
        endings += terminated.sum(), truncated.sum()
        ended = terminated | truncated
        if native.metadata["autoreset_mode"] == AutoresetMode.DISABLED and ended.any():
            assert_same_results(
                *(each.reset(options={"reset_mask": ended.copy()}) for each in (native, sync))
            )
    return endings


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("obs_type", OBS_TYPES)
@pytest.mark.parametrize(("env_id", "limit"), [(KEYS, 20), (PLACEMENTS, 4)])
def test_it_equals_sync_step_for_step(env_id, limit, obs_type, mode):
    native, sync = pair(env_id, mode, obs_type=obs_type, hold=True, max_episode_steps=limit, **SHORT_GAMES)
    assert not isinstance(native, SyncVectorEnv)
    assert (native.observation_space, native.action_space) == (sync.observation_space, sync.action_space)
    assert play_side_by_side(native, sync, steps=4 * limit).all()


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("env_id", IDS)
def test_it_equals_sync_for_every_preset(env_id, preset):
    native, sync = pair(env_id, rules=preset, max_pieces=6, max_steps_per_piece=12)
    assert play_side_by_side(native, sync, steps=50).any()


@pytest.mark.parametrize("env_id", IDS)
def test_seed_lists_options_and_partial_resets(env_id):
    native, sync = pair(env_id, AutoresetMode.NEXT_STEP, **SHORT_GAMES)
    some = np.array([True, False, False, True, False])
    calls = [
        {"seed": [5, 2**70, 0, 5, 1]},
        {"options": {"board": ["#####."], "queue": "ZZ"}},
        {"seed": [None, 3, None, None, 4]},
        {"seed": 20, "options": {"reset_mask": some}},
        {"options": {"reset_mask": ~some, "queue": "IOT"}},
    ]
    for call in calls:
        assert_same_results(native.reset(**call), sync.reset(**copy.deepcopy(call)))
        for results in zip(random_batch_steps(native, 9), random_batch_steps(sync, 9), strict=True):
            assert_same_results(*results)
    assert "reset_mask" in calls[-1]["options"]


def test_afterstates_have_a_leading_batch_axis():
    native, sync = pair(PLACEMENTS, rules="guideline")
    play_side_by_side(native, sync, steps=6)
    for method in ("afterstate_features", "afterstate_boards"):
        assert_same(
            getattr(native, method)(), np.stack([getattr(env.unwrapped, method)() for env in sync.envs])
        )


@pytest.mark.parametrize("mode", ["rgb_array", "ansi"])
def test_render_gives_each_game(mode):
    native, sync = pair(KEYS, rules="mini", render_mode=mode)
    play_side_by_side(native, sync, steps=5)
    assert_same(native.render(), sync.render())


def test_the_autoreset_mode_belongs_to_the_instance():
    batches = [gym.make_vec(KEYS, 1, autoreset_mode=mode) for mode in AutoresetMode]
    assert [batch.metadata["autoreset_mode"] for batch in batches] == list(AutoresetMode)
    assert gym.make_vec(KEYS, 1).metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP
    assert (
        gym.make_vec(KEYS, 1, autoreset_mode="SameStep").metadata["autoreset_mode"] == AutoresetMode.SAME_STEP
    )


@pytest.mark.parametrize(("limit", "expected"), [({}, 5_000), ({"max_episode_steps": 9}, 9)])
def test_the_ids_step_limit_applies(limit, expected):
    batch = gym.make_vec(PLACEMENTS, 1, width=4, piece_set="I", rotation="box", **limit)
    batch.reset(seed=0)
    assert next(number for number in range(1, 6_000) if batch.step([0])[3][0]) == expected


@pytest.mark.parametrize("limit", [None, -1])
def test_the_step_limit_can_be_lifted(limit):
    batch = gym.make_vec(PLACEMENTS, 1, width=4, piece_set="I", rotation="box", max_episode_steps=limit)
    batch.reset(seed=0)
    assert not any(batch.step([0])[3][0] for _ in range(5_001))


def test_episode_statistics():
    native, sync = map(RecordEpisodeStatistics, pair(PLACEMENTS, **SHORT_GAMES))
    returns = []
    for batch in (native, sync):
        batch.reset(seed=0)
        infos = [result[-1] for result in random_batch_steps(batch, 30)]
        returns.append([info["episode"]["r"].tolist() for info in infos if "episode" in info])
    assert returns[0] == returns[1] != []


@for_each_pair()
@pytest.mark.usefixtures("always_shared")
def test_threads_give_identical_results(env_id, obs_type):
    mode = AutoresetMode.SAME_STEP if obs_type in ("board", "afterstates") else AutoresetMode.NEXT_STEP

    def results(threads):
        batch = gym.make_vec(
            env_id, 67, num_threads=threads, autoreset_mode=mode, obs_type=obs_type, **SHORT_GAMES
        )
        seen = [batch.reset(seed=0), random_batch_steps(batch, 20), batch.action_masks()]
        batch.close()
        return seen

    assert_same(results(3), results(1))


@for_each_pair(obs_types=["afterstates"])
@pytest.mark.usefixtures("always_shared")
def test_threads_that_work_at_the_same_time_do_not_disturb_each_other(env_id, obs_type):
    batches = [gym.make_vec(env_id, 1_001, num_threads=threads, obs_type=obs_type) for threads in (1, 4)]
    assert_same(*(batch.reset(seed=0) for batch in batches))
    for _ in range(15):
        actions = batches[0].np_random.integers(batches[0].single_action_space.n, size=1_001)
        assert_same(*(batch.step(actions) for batch in batches))


@pytest.mark.parametrize("closed", [True, False])
def test_threads_end_with_their_batch(closed):
    before = set(threading.enumerate())
    batch = gym.make_vec(KEYS, 6, num_threads=3)
    batch.reset(seed=0)
    assert len(set(threading.enumerate()) - before) == 2
    if closed:
        batch.close()
    else:
        del batch
        gc.collect()
    assert set(threading.enumerate()) <= before


def test_ctrl_c_as_the_threads_start_leaves_none_behind(interrupt_a_thread_start):
    gym.make_vec(KEYS, 6, num_threads=3).reset(seed=0)  # Compiling starts a thread too.
    batch, twin = (gym.make_vec(KEYS, 6, num_threads=threads) for threads in (3, 1))
    before, threads = set(threading.enumerate()), interrupt_a_thread_start()
    with pytest.raises(KeyboardInterrupt):
        batch.reset(seed=0)
    assert_same(batch.reset(seed=0), twin.reset(seed=0))
    batch.close()
    assert [thread.name for thread in threads] == ["bigtetris-step"]
    assert set(threading.enumerate()) <= before


def test_more_threads_than_games():
    batches = [gym.make_vec(KEYS, 2, num_threads=threads) for threads in (1, 8)]
    assert_same(*([batch.reset(seed=0), random_batch_steps(batch, 9)] for batch in batches))


@pytest.mark.parametrize("env_id", IDS)
def test_results_are_fresh_arrays(env_id):
    batch = gym.make_vec(env_id, COUNT, autoreset_mode=AutoresetMode.SAME_STEP, **SHORT_GAMES)
    batch.reset(seed=0)
    results, copies = [], []
    for _ in range(12):
        results.append(batch.step(np.full(COUNT, 6)))
        copies.append(copy.deepcopy(results[-1]))
    assert_same(results, copies)


def test_actions_of_any_integer_type_or_stride():
    expected = None
    for actions in [
        [6, 1],
        np.uint8([6, 1]),
        np.int32([6, 0, 1])[::2],
        np.array([6, 1], ">i8"),
        np.uint64([6, 1]),
    ]:
        batch = gym.make_vec(KEYS, 2)
        batch.reset(seed=0)
        expected = expected or copy.deepcopy(batch).step(np.int64([6, 1]))
        assert_same(batch.step(actions), expected)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("env_id", IDS)
def test_snapshots_and_copies_of_a_batch(env_id, threads):
    batch = gym.make_vec(env_id, COUNT, num_threads=threads, **SHORT_GAMES)
    batch.reset(seed=0)
    while not batch.step(np.full(COUNT, 6))[2].any():
        pass  # so that a game is waiting for its reset
    snapshot, copies = batch.clone_state(), [copy.deepcopy(batch), pickle.loads(pickle.dumps(batch))]
    expected = random_batch_steps(batch, 30)
    for other in copies:
        assert_same(random_batch_steps(other, 30), expected)
    for _ in range(2):
        batch.restore_state(snapshot)
        assert_same(random_batch_steps(batch, 30), expected)
    batch.restore_state(snapshot, seed=1)
    assert differ(random_batch_steps(batch, 30), expected)


@pytest.mark.parametrize("limit", [{"max_episode_steps": 9}, {"max_pieces": 2}, {"max_steps_per_piece": 4}])
def test_a_pickled_batch_keeps_its_reward_its_limits_and_its_count_of_steps(limit):
    reward = {"piece": 3.0}
    batch = gym.make_vec(KEYS, COUNT, reward=reward, autoreset_mode=AutoresetMode.SAME_STEP, **limit)
    reward["piece"] = 0.0
    batch.reset(seed=0)
    batch.step(np.zeros(COUNT, int))
    other = pickle.loads(pickle.dumps(batch))
    truncations = 0
    for actions in np.random.default_rng(0).integers(7, size=(40, COUNT)):
        expected = batch.step(actions)[:4]
        assert_same(other.step(actions)[:4], expected)
        truncations += expected[3].sum()
    assert truncations


@pytest.mark.parametrize("started", [False, True])
def test_a_pickle_holds_no_engine_records_for_a_later_release_to_misread(started):
    class Watchful(pickle.Pickler):
        def persistent_id(self, part):
            assert not (isinstance(part, np.ndarray) and part.dtype.names)

    for env in (gym.make_vec(KEYS, COUNT), gym.make(PLACEMENTS)):
        if started:
            env.reset(seed=0)
        Watchful(io.BytesIO()).dump(env)


def test_one_position_can_start_many_futures():
    single, batch = bare(preview=3), gym.make_vec(KEYS, COUNT, preview=3)
    single.reset(seed=0)
    snapshot = single.clone_state()
    batch.reset(seed=1)
    batch.restore_state([snapshot] * COUNT, seed=10)
    queues = [batch.step(np.full(COUNT, 6))[0]["queue"] for _ in range(6)][-1]
    for index, queue in enumerate(queues):
        single.restore_state(snapshot, seed=10 + index)
        assert_same(queue, [single.step(6)[0]["queue"] for _ in range(6)][-1])
    assert len(np.unique(queues, axis=0)) == COUNT


def test_a_snapshot_of_another_batch_is_refused():
    batch, smaller, wider = gym.make_vec(KEYS, 3), gym.make_vec(KEYS, 2), gym.make_vec(KEYS, 3, width=21)
    single = bare()
    for each in (batch, smaller, wider, single):
        each.reset(seed=0)
    for other in (smaller, wider, single):
        with pytest.raises(ValueError, match="napshot"):
            batch.restore_state(other.clone_state())


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"num_envs": 0}, "num_envs"),
        ({"num_envs": 2.0}, "num_envs"),
        ({"num_threads": 0}, "num_threads"),
        ({"autoreset_mode": "sometimes"}, "autoreset_mode"),
        ({"max_episode_steps": 0}, "max_episode_steps"),
        ({"num_envs": 10**9, "width": 256, "height": 512}, "memory"),
        ({"num_envs": 10**13}, "memory|num_envs"),
    ],
)
def test_an_impossible_batch_is_refused(keywords, message):
    with pytest.raises(ValueError, match=message):
        gym.make_vec(KEYS, **keywords)


@pytest.mark.parametrize(
    "call",
    [
        {"seed": [1, 2]},
        {"seed": [1, 2, -3]},
        {"options": {"reset_mask": np.ones(2, bool)}},
        {"options": {"reset_mask": np.array([0, 1, 2])}},
    ],
)
def test_a_bad_reset_changes_nothing(call):
    batch, untouched = gym.make_vec(KEYS, 3), gym.make_vec(KEYS, 3)
    batch.reset(seed=0)
    untouched.reset(seed=0)
    with pytest.raises(ValueError, match=r"seed|reset_mask"):
        batch.reset(**call)
    assert_same(random_batch_steps(batch, 20), random_batch_steps(untouched, 20))
