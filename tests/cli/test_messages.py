"""Every failure prints its cause, a user's text stays text, and printed commands can be pasted."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import mslex
import pytest
import typer

import tetris_agents
from tetris_agents.playing.run_rules import config_advice, task_flags
from tetris_agents.shipped import SHIPPED_FOLDER
from tetris_agents.training import Settings, folders
from tetris_cli.messages import shell_command
from tetris_env import PRESETS, TASKS

QUICK = ("--games", 2, "--max-pieces", 3)
ON_POSIX = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX file names or pipes")


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def weights_named(name):
    return shutil.copy(SHIPPED_FOLDER / "general.json", name)


@pytest.mark.parametrize(
    ("error", "status", "cause"),
    [
        (EOFError("Ran out of input"), 1, "EOFError('Ran out of input')"),
        (typer.Abort(), 1, "Abort"),
        (typer.Exit(3), 1, "Exit"),
        (SystemExit(0), 1, "SystemExit(0)"),
        (KeyError("\x1b[2J"), 1, "KeyError"),
        (OSError(), 2, "OSError"),
        (BrokenPipeError(32, "Broken pipe"), 2, "Broken pipe"),
        (MemoryError(), 2, "MemoryError"),
        (KeyboardInterrupt(), 130, "Ctrl-C"),
    ],
)
def test_no_way_out_is_silent(bigtetris, monkeypatch, error, status, cause):
    def fail(*_):
        raise error

    monkeypatch.setattr("tetris_cli.rules._as_toml", fail)
    finished = bigtetris("rules", "big")
    assert finished.status == status and cause in finished.err.splitlines()[-1]
    assert ("Traceback" in finished.err) == (status == 1) and "\x1b" not in finished.err


@ON_POSIX
@pytest.mark.parametrize("arguments", [["rules"], ["--help"]])
def test_output_that_nobody_reads_is_reported_once(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "tetris_cli", *arguments]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (done.returncode, done.stderr) == (2, "bigtetris: error: [Errno 32] Broken pipe\n")


@ON_POSIX
def test_a_crash_in_compiled_code_says_where_it_was():
    Path("crash.py").write_text("import ctypes; ctypes.string_at(0)")
    command = [sys.executable, "-m", "tetris_cli", "evaluate", "crash:agent"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode < 0 and "Segmentation fault" in done.stderr and "crash.py" in done.stderr


@ON_POSIX
@pytest.mark.parametrize("name", ["a\x1b]0;title\x07.json", "two\nlines\u202e.json", "\udcff.json"])
def test_control_codes_in_a_name_do_not_reach_the_terminal(bigtetris, name):
    weights_named(name)
    for finished, status in [
        (bigtetris("evaluate", name, "bcts", *QUICK, "--plot", "plot.png"), 0),
        (bigtetris("watch", name, "--headless", "--max-pieces", 1, "--record", f"{name}.gif"), 0),
        (bigtetris("replay", name), 2),
        (bigtetris("rules", "--config", f"missing-{name}"), 2),
    ]:
        shown = finished.out + finished.err
        assert finished.status == status and ascii(name)[1:-1] in shown and name not in shown


@pytest.mark.parametrize("name", ["a$_$b.json", "_first.json", "$x$.json"])
def test_a_plot_draws_a_name_as_it_is(bigtetris, name):
    import matplotlib

    weights_named(name)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        assert bigtetris("evaluate", name, "bcts", *QUICK, "--plot", "plot.svg").status == 0
    assert Path("plot.svg").read_text().count(f">{name}</text>") == 2


@pytest.mark.parametrize("word", ["runs/first", "my run", r"C:\runs\a b", "R&D (1)", "it's", "a^b", "rün"])
def test_a_printed_command_suits_both_kinds_of_shell(word):
    command = shell_command(["evaluate", word])
    assert shlex.split(command) == mslex.split(command) == ["evaluate", word]


@pytest.mark.parametrize(("platform", "shell"), [("linux", shlex), ("win32", mslex)])
@pytest.mark.parametrize("word", ["$HOME", "100%PATH%", 'a "b"', "`a`", "\\\\server\\a b\\"])
def test_other_words_are_quoted_for_this_system(monkeypatch, platform, shell, word):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        command = shell_command(["evaluate", word])
    assert shell.split(command) == ["evaluate", word]


@pytest.mark.parametrize("out", ["my run", "best", "-x"])
def test_the_command_printed_after_training_plays_the_run_on_its_own_game(bigtetris, out):
    trained = bigtetris(
        "train", "--algo", "cma", "--rules", "mini", "--height", 6, "--steps", 1, f"--out={out}"
    )
    assert max(map(len, (trained.out + trained.err).splitlines())) <= 80
    _, *words = shlex.split(trained.out.splitlines()[1])
    finished = bigtetris(*words, *QUICK, "--json")
    report = json.loads(finished.out)
    assert Path(report["agent"]) == Path(out) and report["agent"] != "best"
    assert report["rules"] == PRESETS["mini"].replace(height=6).to_dict() and "warning" not in finished.err


@pytest.fixture
def small_run():
    Path("run").mkdir()
    folders.write_settings(Path("run"), Settings(task=TASKS["research-10x10"]), "")
    weights_named("run/best.json")


@pytest.mark.parametrize("agent", ["run", "run/best.json"])
def test_evaluating_a_run_on_another_game_says_so(bigtetris, small_run, agent):
    finished = bigtetris("evaluate", agent, *QUICK)
    assert "Task big" in finished.out and "its own game: --task research-10x10" in finished.err
    assert "warning" not in bigtetris("evaluate", agent, *QUICK, "--task", "research-10x10").err
    with pytest.warns(UserWarning, match="trained on other rules"):
        tetris_agents.evaluate(Path(agent), games=1, max_pieces=1)


@pytest.mark.parametrize("command", [("evaluate", *QUICK), ("watch", "--headless", "--max-pieces", 1)])
def test_a_run_with_damaged_settings_plays_with_a_warning(bigtetris, small_run, command):
    Path("run/settings.json").write_text("{")
    finished = bigtetris(*command, "run")
    assert finished.status == 0 and "trained on are unknown" in finished.err


def test_the_flags_for_a_task_are_the_fewest():
    big, small = TASKS["big"], TASKS["research-10x10"]
    assert task_flags(big) == []
    assert task_flags(big.with_rules(big.rules.replace(teleport=False))) == ["--no-teleport"]
    assert task_flags(big.with_rules(big.rules.replace(timing="nes"))) == ["--timing", "nes"]
    assert "--rules nes" not in " ".join(task_flags(big.with_rules(PRESETS["nes"].replace(timing=None))))
    assert "the [timing] that" in config_advice(big.with_rules(big.rules.replace(timing={})))
    assert task_flags(big.with_rules(PRESETS["basic"])) == ["--rules", "basic"]
    assert task_flags(small.with_rules(small.rules.replace(width=6))) == [
        "--task",
        small.name,
        "--width",
        "6",
    ]


@pytest.mark.parametrize("line", ["{} = 1", "[{}]", "[[{}]]", "x = {{ {} = 1 }}"])
@pytest.mark.parametrize("part", ["a.", '"a" . ', "'#'."])
def test_a_key_of_thousands_of_parts_is_refused_before_it_is_parsed(bigtetris, monkeypatch, line, part):
    monkeypatch.delattr("tomllib.loads")
    Path("config.toml").write_text("# it's\n" + line.format(part * 20_000 + "a"))
    finished = bigtetris("rules", "--config", "config.toml")
    assert finished.status == 2 and "limit of 16 dotted parts" in finished.err


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_dots_in_strings_and_comments_are_no_keys(bigtetris, quote):
    dots = "a." * 50
    Path("config.toml").write_text(f"# {dots}\nout = {quote}{dots}{quote}\nwidth = 7")
    assert "width = 7" in bigtetris("rules", "--config", "config.toml").out


def test_watch_warns_of_keys_taken_for_placements_however_the_flag_is_spelled(bigtetris, monkeypatch):
    class Dropper(tetris_agents.Agent):
        actions = "keys"

        def act(self, env):
            return 6

    monkeypatch.setattr("tetris_agents.playing.entrants.load", lambda *_, **__: Dropper())
    finished = bigtetris("watch", "mine", "--actions", "Placements", "--headless", "--max-pieces", 1)
    assert finished.status == 0 and "presses keys" in finished.err
