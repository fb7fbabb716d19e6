"""With an empty cache: the notice, Ctrl-C, quitting, and `bigtetris compile`."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

NOTICE = "BigTetris is compiling"

# The compile never ends, so a command that waited for it would not either. Workers import this file too.
STUCK = """
import os, sys, threading
from tetris_cli.main import main
from tetris_env.engine.jit import pipeline, progress

def never_ends(self):
    threading.Event().wait()

pipeline.KernelCompiler.define_pipelines = never_ends
progress.QUIET_SECONDS = 0
if __name__ == "__main__":
    main()
"""
SHORT_COMPILES = """
import logging, numpy as np
from tetris_env.engine.jit import progress, spin_wait
from tetris_env.engine.queries import copy_actions

progress.QUIET_SECONDS = 0
{silence}
numbers = np.zeros(1, np.int64)
print(spin_wait.spin_until(numbers, 0), copy_actions(numbers, numbers, 1))
"""
COMPILE_ONE_KERNEL = """
import numpy as np
from tetris_agents import warm_up
from tetris_cli.main import main
from tetris_env.engine.jit import spin_wait

warm_up.warm_ups = lambda: {"a small one": lambda: spin_wait.spin_until(np.zeros(1, np.int64), 0)}
main(["compile"])
"""


@pytest.fixture
def python(tmp_path):
    inherited = {name: value for name, value in os.environ.items() if name != "BIGTETRIS_QUIET"}
    variables = inherited | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "XDG_DATA_HOME": str(tmp_path)}
    variables |= {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
    processes = []

    def start(program, *arguments, **more):
        (tmp_path / "program.py").write_text(program)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "program.py", *arguments]
        processes.append(subprocess.Popen(command, cwd=tmp_path, env=variables | more, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def test_a_long_compile_says_so_once_and_the_next_start_does_not(python):
    for notices in (1, 0):
        out, err = python(SHORT_COMPILES.format(silence="")).communicate(timeout=120)
        assert (out, err.count(NOTICE), len(err.splitlines())) == ("True True\n", notices, notices)


@pytest.mark.parametrize(
    ("silence", "variables"),
    [
        ("", {"BIGTETRIS_QUIET": "1"}),
        pytest.param("logging.getLogger('tetris_env').setLevel(logging.ERROR)", {}, marks=pytest.mark.slow),
        pytest.param("progress.QUIET_SECONDS = 1000", {}, marks=pytest.mark.slow),
    ],
    ids=["variable", "logger", "short"],
)
def test_the_notice_can_be_silenced(python, silence, variables):
    process = python(SHORT_COMPILES.format(silence=silence), **variables)
    assert process.communicate(timeout=120) == ("True True\n", "")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize(
    "command",
    [
        "evaluate bcts",
        "watch --headless",
        pytest.param("evaluate bcts --workers 2", marks=pytest.mark.slow),
        pytest.param("bench keys", marks=pytest.mark.slow),
        pytest.param("train --algo cma", marks=pytest.mark.slow),
        pytest.param("train", marks=pytest.mark.slow),
    ],
)
def test_ctrl_c_ends_a_command_that_is_compiling(python, command):
    process = python(STUCK, *command.split())
    assert any(NOTICE in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=60) == 130
    rest = process.stderr.read()
    assert NOTICE not in rest and "Traceback" not in rest


def test_the_game_needs_no_kernel_and_quitting_does_not_wait_for_the_agent(python):
    player = """
from tetris_cli.arcade import loop
from tetris_cli.play.bindings import Command

def frame(app, ms, run_frame=loop.run_frame):
    session = app.session
    session.do(Command.START)
    if session.attempt.scene.pieces < 2:
        session.steer(Command.DROP, "key")
        session.release("key")
        session.attempt.finish_presses()
    elif not session.preferences.current.hint:
        session.do(Command.HINT)
    run_frame(app, ms)
    if session.attempt.progress.frames > 120:
        print(session.attempt.scene.pieces, session.coach.is_preparing)
        session.do(Command.QUIT)

loop.run_frame = frame
"""
    process = python(player + STUCK, "play", "--no-countdown")
    assert (process.communicate(timeout=60)[0], process.returncode) == ("2 True\n", 0)


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"NUMBA_CACHE_DIR": "program.py/cache", "XDG_CACHE_HOME": os.devnull}, "cannot be cached"),
        ({"NUMBA_DISABLE_JIT": "1"}, "NUMBA_DISABLE_JIT"),
    ],
)
@pytest.mark.skipif(sys.platform != "linux", reason="sets the user's cache folder")
def test_compile_fails_where_it_cannot_fill_a_cache(python, variables, cause):
    process = python(COMPILE_ONE_KERNEL, **variables)
    out, err = process.communicate(timeout=300)
    assert (process.returncode, out) == (2, "") and cause in err.splitlines()[-1]


@pytest.mark.slow
def test_compile_names_each_job_and_the_cache(python, tmp_path):
    out, err = python(COMPILE_ONE_KERNEL).communicate(timeout=120)
    (_, folder) = out.splitlines()
    assert (err, Path(folder.strip()).is_relative_to(tmp_path / "cache")) == ("[1/1] a small one\n", True)


@pytest.mark.slow
def test_after_compile_no_kernel_is_left_to_compile(bigtetris, tmp_path):
    """It uses the suite's cache. A new process loads only the kernels that it calls, cached or not."""
    finished = bigtetris("compile")
    assert finished.status == 0 and max(map(len, finished.err.splitlines())) <= 80
    program = """
import gc, importlib, pkgutil, numba, tetris_agents, tetris_env
from env.test_compilation import use_every_kernel
from tetris_cli.main import run

def kernels():
    found = [each for each in gc.get_objects() if issubclass(type(each), numba.core.dispatcher.Dispatcher)]
    return [each for each in found if each.py_func.__module__.startswith("tetris_")]

assert run(["compile"]) == 0
cached = {each: len(each.signatures) for each in kernels() if each.signatures and not each.stats.cache_misses}
for package in (tetris_env, tetris_agents):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        importlib.import_module(module.name)
use_every_kernel()
for task in ("big", "sz"):
    for actions in ("keys", "placements"):
        assert run(f"watch search --task {task} --actions {actions} --headless --max-pieces 3".split()) == 0
assert run("train --algo value --task sz --steps 2000".split()) == 0
print(len(cached) > 20, [each for each in kernels() if cached.get(each) != len(each.signatures)])
"""
    paths = os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])
    done = subprocess.run(
        [sys.executable, "-c", program],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        text=True,
    )
    assert done.stdout.splitlines()[-1:] == ["True []"], done.stderr
