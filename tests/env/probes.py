"""A small kernel in a copy of the package, for tests of the cache."""

import shutil
from pathlib import Path

import tetris_env

from .children import run_python

# Quick to compile. It calls a routine two folders deep, which reads a third file's constant.
PROBE = """
import numpy as np
from tetris_env.engine.jit.compiler import kernel
from tetris_env.engine.game.probed import weigh

@kernel
def probe(array, index):
    return weigh(array[index])

def main():
    try:
        print(probe(np.ones(9, np.int64)[:2], 5), "cached" if probe.stats.cache_hits else "compiled")
    except IndexError:
        print("out of bounds")
"""
PROBED = """
from tetris_env.engine.jit.compiler import routine
from tetris_env.rules.scoring import LINES_PER_LEVEL

@routine
def weigh(number):
    return number * LINES_PER_LEVEL + 1
"""


def copy_package(tmp_path):
    """A copy of the package to edit, with the probe beside it."""
    package = tmp_path / "tetris_env"
    shutil.copytree(Path(tetris_env.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "engine" / "game" / "probed.py").write_text(PROBED)
    (tmp_path / "user").mkdir()
    (tmp_path / "user" / "probe.py").write_text(PROBE)
    return package


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def probe(package, bounds_checks=None):
    variables = {"NUMBA_CACHE_DIR": None, "NUMBA_BOUNDSCHECK": bounds_checks, "PYTHONDONTWRITEBYTECODE": 1}
    return run_python("-c", "import user.probe; user.probe.main()", cwd=package.parent, **variables)
