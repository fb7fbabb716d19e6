"""Whatever happens to the kernel cache, the game plays."""

import shutil
import subprocess
import sys
import tempfile
from unittest.mock import Mock

import numba
import pytest

import tetris_agents
from tetris_env.engine.jit.compiler import kernel

from .children import run_python
from .probes import probe

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="the JIT is off")


def flip_a_byte(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    return tmp_path / "cache"


def call_a_new_kernel():
    """It knows as little of an earlier one as that of another process would."""

    @kernel
    def triple(number):
        return 3 * number

    return triple(5), "cached" if triple.stats.cache_hits else "compiled"


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[: len(data) // 2], flip_a_byte])
@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_file_is_compiled_again_and_replaced(cache, ending, damage):
    assert call_a_new_kernel() == (15, "compiled")
    (path,) = cache.rglob(f"*.{ending}")
    path.write_bytes(damage(path.read_bytes()))
    assert call_a_new_kernel()[0] == 15
    assert call_a_new_kernel() == (15, "cached")


def test_a_cache_that_has_become_read_only_is_still_read(cache, monkeypatch):
    """As in an image that one user builds and another runs."""
    call_a_new_kernel()
    monkeypatch.setattr(tempfile, "TemporaryFile", Mock(side_effect=PermissionError))
    assert call_a_new_kernel() == (15, "cached")


@pytest.mark.skipif(sys.platform == "win32", reason="sets a POSIX limit")
def test_a_full_disk_gives_a_warning_and_the_result(package, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    program = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); "
        "import user.probe; user.probe.main()"
    )
    done = subprocess.run(
        [sys.executable, "-Bc", program], cwd=package.parent, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout.strip()) == (0, "11 compiled")
    assert done.stderr.count("cannot cache its compiled code") == 1
    assert probe(package) == "11 compiled"


@pytest.mark.slow
def test_the_packages_play_from_a_zip(package, tmp_path_factory):
    shutil.copytree(
        tetris_agents.__path__[0],
        package.parent / "tetris_agents",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    folder = tmp_path_factory.mktemp("zipped")
    archive = shutil.make_archive(folder / "packages", "zip", package.parent)
    program = (
        "import tetris_agents, tetris_env; "
        "assert '.zip' in tetris_env.__file__ and '.zip' in tetris_agents.__file__; "
        "tetris_agents.load('best'), tetris_agents.load('ppo'); "
        "print(tetris_agents.evaluate('bcts', games=1, max_pieces=30, actions='placements').pieces_mean)"
    )
    variables = {"PYTHONPATH": archive, "XDG_CACHE_HOME": folder, "NUMBA_CACHE_DIR": None}
    assert run_python("-c", program, cwd=folder, **variables) == "30.0"


def test_ctrl_c_while_numba_loads_its_tables_leaves_it_working(package):
    program = """
import signal
import user.probe
from numba.core.typing.context import BaseContext

def interrupted(*arguments, insert=BaseContext.insert_attributes):
    BaseContext.insert_attributes = insert
    signal.raise_signal(signal.SIGINT)
    insert(*arguments)
    print("loaded")

BaseContext.insert_attributes = interrupted
try:
    user.probe.main()
except KeyboardInterrupt:
    print("interrupted")
    user.probe.main()
"""
    printed = run_python("-c", program, cwd=package.parent, NUMBA_CACHE_DIR=None)
    assert printed.splitlines() == ["loaded", "interrupted", "11 compiled"]
