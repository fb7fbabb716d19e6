"""What every subcommand shares: help, launchers, and the answer to bad input."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from tetris_cli.main import COMMANDS, _program_with

ROOT = Path(__file__).parents[2]


def python(*arguments, **variables):
    return subprocess.run(
        [sys.executable, *map(str, arguments)], env=os.environ | variables, capture_output=True, text=True
    )


def test_help_and_rules_load_neither_numba_nor_torch():
    finished = python(
        "-c",
        "import sys\n"
        "from tetris_cli.main import COMMANDS, run\n"
        "for arguments in [['--help'], ['rules'], *([name, '--help'] for name in COMMANDS)]:\n"
        "    assert run(arguments) == 0\n"
        "sys.exit(', '.join({'numba', 'torch', 'pygame', 'matplotlib', 'ray'} & set(sys.modules)) or 0)",
    )
    assert (finished.returncode, finished.stderr) == (0, "")


def test_no_arguments_list_every_subcommand(bigtetris):
    finished = bigtetris()
    first_words = {line.strip().split(" ")[0] for line in finished.out.splitlines()}
    assert finished.status == 0
    assert first_words >= {"play", "watch", "train", "evaluate", "replay", "rules", "bench"}


def test_every_flag_is_explained_and_names_its_value():
    program = _program_with(COMMANDS)
    for parameter in (each for command in program.commands.values() for each in command.params):
        assert parameter.help.endswith("."), parameter.name
        assert (parameter.metavar is None) == getattr(parameter, "is_flag", False), parameter.name


def test_the_version_is_the_one_to_cite(bigtetris):
    _, number = bigtetris("--version").out.split()
    assert f"\nversion: {number}\n" in (ROOT / "CITATION.cff").read_text()


@pytest.mark.parametrize("script", ["train", "play", "watch", "evaluate", "benchmark"])
def test_a_launcher_runs_its_subcommand(script, monkeypatch):
    calls = []
    monkeypatch.setattr("tetris_cli.main.main", calls.append)
    monkeypatch.setattr(sys, "argv", [script, "--seed", "3"])
    runpy.run_path(str(ROOT / "scripts" / f"{script}.py"), run_name="__main__")
    assert calls == [[script.removesuffix("mark"), "--seed", "3"]]


def test_output_survives_a_code_page_that_lacks_a_sign():
    finished = python("-m", "tetris_cli", "--help", PYTHONIOENCODING="cp437")
    assert finished.returncode == 0
    assert "20?40" in finished.stdout


@pytest.mark.parametrize(
    ("arguments", "causes"),
    [
        ("ruels", ["ruels", "rules"]),
        ("rules gideline", ["gideline", "Did you mean 'guideline'?"]),
        ("rules --widht 5", ["--widht", "--width"]),
        ("rules --width", ["--width"]),
        ("rules --width ten", ["--width", "integer"]),
        ("rules --width 3", ["width", "from 4 to 256", "3"]),
        ("rules --rotation sr", ["rotation", "Did you mean 'srs'?"]),
        ("rules --piece-set SZQ", ["piece_set", "'Q'"]),
        ("rules mini --garbage-rows 9", ["garbage_rows", "height=12"]),
        ("rules --config missing.toml", ["missing.toml: No such file"]),
        ("evaluate", ["AGENT"]),
        ("evaluate btcs", ["btcs", "bcts"]),
        ("evaluate bcts --task big-scor", ["task", "Did you mean 'big-score'?"]),
        ("evaluate bcts --games 0", ["games", "from 1"]),
        ("evaluate bcts --seed -1", ["seed", "from 0"]),
        ("evaluate bcts --max-pieces 0", ["max_pieces", "at least 1"]),
        ("evaluate bcts --workers 0", ["--workers"]),
        ("evaluate bcts --actions key", ["actions", "Did you mean 'keys'?"]),
        ("evaluate bcts --ray nowhere", ["HOST:PORT", "nowhere"]),
        ("evaluate bcts --ray auto --workers 2", ["either workers or a Ray address"]),
        ("evaluate bcts --plot results.txt", ["results.txt", ".png"]),
        ("evaluate bcts --plot missing/results.png", ["no folder missing"]),
        ("bench kees", ["kees", "Did you mean 'keys'?"]),
        ("bench --effort 0", ["--effort"]),
        ("bench --effort nan", ["effort"]),
        ("bench startup --chart rates.png", ["--chart", "keys"]),
    ],
)
def test_bad_input_gets_one_line_and_status_2(bigtetris, monkeypatch, tmp_path, arguments, causes):
    monkeypatch.chdir(tmp_path)
    finished = bigtetris(*arguments.split())
    assert (finished.status, finished.out) == (2, "")
    [message] = finished.err.splitlines()
    assert message.startswith("bigtetris: error: ")
    assert [cause for cause in causes if cause not in message] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_every_subcommand_checks_its_config_file(bigtetris, tmp_path, name):
    (tmp_path / "game.toml").write_text("widht = 12")
    finished = bigtetris(name, "--config", tmp_path / "game.toml")
    assert finished.status == 2
    assert "unknown key 'widht'. Did you mean 'width'?" in finished.err
