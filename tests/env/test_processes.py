"""The environments in other processes, and in an install that cannot be written to."""

import multiprocessing

import gymnasium as gym
import numpy as np
import pytest

from .children import run_python
from .pictures import KEYS
from .trajectories import assert_same

FIRST_DROP = """
import sys
import gymnasium as gym
env = gym.make("tetris_env:BigTetris-v0")
env.reset(seed=0)
print(env.step(6)[0]["board"].sum())
"""


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_subprocess_vector_envs_after_stepping_in_the_parent(method):
    def results(batch):
        seen = [batch.reset(seed=3)[0]] + [batch.step(np.array([6, 1]))[:4] for _ in range(30)]
        return [seen, batch.step(np.array([0, 0]))[0]]

    threaded = gym.make_vec(KEYS, 2, num_threads=2)
    expected = results(threaded)  # Its threads are alive while the workers start.
    workers = gym.make_vec(f"tetris_env:{KEYS}", 2, "async", vector_kwargs={"context": method})
    try:
        assert_same(results(workers), expected)
    finally:
        workers.close()
        threaded.close()


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
@pytest.mark.usefixtures("always_shared")
def test_a_threaded_batch_goes_on_in_a_forked_child():
    context, actions = multiprocessing.get_context("fork"), np.full(4_096, 6)
    batch = gym.make_vec(KEYS, len(actions), num_threads=2)
    batch.reset(seed=0)
    batch.step(actions)
    ours, theirs = context.Pipe()
    child = context.Process(target=lambda: theirs.send(batch.step(actions)[1]))
    child.start()
    try:
        assert ours.poll(60), "the child waits for threads that the fork left behind"
        assert_same(ours.recv(), batch.step(actions)[1])
    finally:
        child.kill()
        child.join()
        batch.close()


def test_stepping_imports_no_window_or_learning_library():
    unwanted = {"pygame", "torch", "stable_baselines3", "matplotlib", "typer", "tetris_agents"}
    assert run_python("-c", FIRST_DROP + f"print(sys.modules.keys() & {unwanted})").split() == ["12", "set()"]


def test_a_read_only_install_without_a_home_folder(package, tmp_path):
    # A file where each folder would go stops even root, whom permissions do not.
    for folder in {source.parent for source in tmp_path.rglob("*.py")}:
        (folder / "__pycache__").touch()
    (tmp_path / "file").touch()
    nowhere = dict.fromkeys(
        ["HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_CACHE_HOME"], tmp_path / "file" / "home"
    )
    before = set(tmp_path.rglob("*"))

    code = "import tetris_env.versus.vector, user.probe; user.probe.main(); print(tetris_env.__file__)"
    printed = run_python("-c", code, cwd=tmp_path, NUMBA_CACHE_DIR=None, **nowhere)
    assert printed.splitlines() == ["11 compiled", str(package / "__init__.py")]
    assert set(tmp_path.rglob("*")) == before
