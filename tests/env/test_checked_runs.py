"""Other tests, run again with the kernels interpreted or compiled another way."""

import re
from pathlib import Path

import pytest

from .behaviour import RECORDED_IDS, SETTINGS
from .children import run_python
from .pictures import FRAMES, KEYS, MOVES, OBS_TYPES, PLACEMENTS

HERE = Path(__file__).parent


def run_again(tests, *options, **variables):
    """Return how many passed. A failure, or a name that is no test's, fails the caller."""
    paths = [f"{HERE}/{name}" for name in tests]
    quiet = "-qx", "--show-capture=no", "-p", "no:cacheprovider"
    report = run_python("-m", "pytest", *quiet, *options, *paths, **variables)
    return int(re.search(r"(\d+) passed", report)[1])


def hash_test(env_id, obs_type, setting):
    return f"test_behaviour.py::test_the_recorded_hash[{env_id}-{obs_type}-{setting}]"


@pytest.mark.slow
def test_with_bounds_checks(tmp_path):
    """The longest of these stands first, so that the others run beside it."""
    files = [
        *("test_against_oracle.py", "test_frames_against_oracle.py", "test_moves.py", "test_tap_frames.py"),
        *(
            "test_matches.py",
            "test_damaged_input.py",
            "test_search.py",
            "test_starts.py",
            "test_extra_info.py",
        ),
        *(
            "test_behaviour.py",
            "test_observations.py",
            "test_placements.py",
            "test_memos.py",
            "test_threads.py",
        ),
        *("test_rules.py::test_limits", "test_rules.py::test_thirty_two_pieces_of_the_largest_size_play"),
        *("../agents/test_shared_agents.py", "../agents/test_move_agents.py", "../agents/test_frame_play.py"),
        *("../agents/test_rival_search.py", "../agents/test_nes_agent.py", "../agents/test_dig_agent.py"),
    ]
    options = "-m", "not slow or rare_kernel", "-k", "not jit_off"
    run_again(files, *options, NUMBA_BOUNDSCHECK=1, NUMBA_CACHE_DIR=tmp_path)


@pytest.mark.parametrize(
    "settings",
    [["garbage"], pytest.param([each for each in SETTINGS if each != "garbage"], marks=pytest.mark.slow)],
    ids=["garbage", "others"],
)
def test_the_recorded_hashes_with_the_jit_off(settings):
    """Each id plays each setting, and takes the observation types in turn."""
    tests = [
        hash_test(env_id, OBS_TYPES[(row + column + 1) % len(OBS_TYPES)], setting)
        for row, setting in enumerate(settings)
        for column, env_id in enumerate(RECORDED_IDS)
    ]
    assert run_again(tests, NUMBA_DISABLE_JIT=1) == len(tests)


@pytest.mark.slow
def test_with_the_jit_off():
    """These reach what the recorded games do not: tall stacks, spins, taps, and the smaller kernels."""
    tests = [
        "test_against_oracle.py::test_pieces_with_gaps_inside_their_columns",
        "test_moves.py::test_spins_in_rubble_against_the_oracle",
        "test_tap_frames.py::test_the_list_keeps_its_order_and_every_view_follows_it",
        "test_starts.py::test_a_batch_begins_each_episode_as_single_environments_do",
        "test_extra_info.py::test_three_clears_of_four_rows",
        "test_damaged_input.py::test_the_largest_totals_that_a_snapshot_may_have_do_not_overflow",
        "test_search.py::test_a_hash_depends_on_what_a_player_sees",
        "test_search.py::test_a_seed_gives_each_copy_its_own_future_and_the_same_position",
        "test_placements.py",
    ]
    run_again(tests, "-m", "not slow", NUMBA_DISABLE_JIT=1)


@pytest.mark.slow
def test_on_the_plainest_processor(tmp_path):
    """The engine's vector lanes become other instructions on other processors. These pairs use them all."""
    pairs = [(KEYS, "features"), (KEYS, "afterstates"), (PLACEMENTS, "afterstates"), (MOVES, "afterstates")]
    pairs += [(FRAMES, "board")]
    tests = ["test_lanes.py", *(hash_test(*pair, setting) for pair in pairs for setting in SETTINGS)]
    assert run_again(tests, NUMBA_CPU_NAME="generic", NUMBA_CACHE_DIR=tmp_path) == len(tests)
