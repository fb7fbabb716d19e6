"""Other tests of this folder, run again with the kernels interpreted or compiled another way."""

import re
from pathlib import Path

import pytest

from .children import run_python

HERE = Path(__file__).parent
HARD_ON_THE_KERNELS = [
    "test_behaviour.py",
    "test_against_oracle.py",
    "test_frames_against_oracle.py",
    "test_damaged_input.py",
    "test_observations.py",
    "test_placements.py",
    "test_moves.py",
    "test_matches.py",
    "test_reset_options.py",
    "test_rules.py",
    "test_named_features.py",
    "test_search.py",
    "test_starts.py",
    "test_extra_info.py",
]


def passes(files, *options, **variables):
    """How many tests passed. Any failure fails the caller."""
    paths = [HERE / name for name in files]
    report = run_python(
        "-m", "pytest", "-qx", "-m", "not slow", "-p", "no:cacheprovider", *options, *paths, **variables
    )
    return int(re.search(r"(\d+) passed", report)[1])


@pytest.mark.slow
def test_with_bounds_checks(tmp_path):
    """The longest of these stands first, so that the others run beside it."""
    files = [
        *HARD_ON_THE_KERNELS,
        "test_tap_frames.py",
        "test_frames.py",
        "test_nes.py",
        "test_vector.py",
        "test_memos.py",
        "test_versus_env.py",
        "test_snapshots.py",
        "test_threads.py",
        "../agents/test_shared_agents.py",
        "../agents/test_move_agents.py",
        "../agents/test_frame_play.py",
        "../agents/test_rival_search.py",
        "../agents/test_rival.py",
        "../agents/test_nes_agent.py",
    ]
    assert passes(files, NUMBA_BOUNDSCHECK=1, NUMBA_CACHE_DIR=tmp_path) > 300


@pytest.mark.parametrize(
    ("chosen", "count"),
    [
        ("garbage", 5 * 4),
        # Games by frames are long, so the others of them are played with one observation.
        pytest.param("not garbage and (board or not Frames)", 4 * 9 * 4 + 9, marks=pytest.mark.slow),
    ],
)
def test_the_recorded_hashes_with_the_jit_off(chosen, count):
    assert passes(["test_behaviour.py"], "-k", chosen, NUMBA_DISABLE_JIT=1) >= count


@pytest.mark.slow
@pytest.mark.parametrize("file", HARD_ON_THE_KERNELS[1:])
def test_with_the_jit_off(file):
    """The hashes have the test above. Those that only list thousands of moves would take minutes."""
    assert passes([file], "-k", "not perft and not never_fills", NUMBA_DISABLE_JIT=1) >= 5


@pytest.mark.slow
def test_tap_frames_with_the_jit_off():
    """Interpreted, the search is too slow for the rest of that file."""
    assert passes(["test_tap_frames.py"], "-k", "every_view", NUMBA_DISABLE_JIT=1) == 1


@pytest.mark.slow
def test_the_recorded_hashes_on_the_plainest_processor(tmp_path):
    """The engine's vector lanes become other instructions on other processors."""
    assert passes(["test_behaviour.py"], NUMBA_CPU_NAME="generic", NUMBA_CACHE_DIR=tmp_path) >= 4 * 7 * 4
