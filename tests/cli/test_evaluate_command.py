import json
import os
import signal
import subprocess
import sys
import time

import pytest
from PIL import Image

import tetris_agents


def report_of(finished):
    assert finished.status == 0, finished.err
    return json.loads(finished.out)


def table_rows(text):
    lines = [line for line in text.splitlines() if line.startswith("|") and "---" not in line]
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]


def test_json_has_the_figures_of_the_python_call(bigtetris):
    start = time.perf_counter()
    report = report_of(bigtetris("evaluate", "BCTS", "--task", "SZ", "--games", 9, "--seed", 3, "--json"))
    seconds, expected = time.perf_counter() - start, tetris_agents.evaluate("bcts", "sz", 9, 3)
    assert report.pop("decisions_per_second") > sum(result.decisions for result in expected.results) / seconds
    assert report.pop("results")["lines"] == [result.lines for result in expected.results]
    assert (report.pop("format"), report.pop("version")) == ("bigtetris-evaluation", 1)
    del report["release"]
    assert report == {name: getattr(expected, name) for name in report}
    assert report.keys() == {
        *("agent", "task", "measure", "actions", "max_pieces", "seed", "rules", "partial"),
        *("games", "game_overs", "capped", "unfinished", "pieces_mean"),
        *("lines_mean", "lines_ci95", "lines_median", "score_mean", "score_ci95", "score_median"),
        *("lines_per_game_over", "lines_per_game_over_low", "lines_per_game_over_high"),
    }


def test_capped_games_add_a_table_of_lines_per_game_over(bigtetris):
    arguments = ["evaluate", "bcts", "random", "--task", "research-10x20", "--games", 3, "--max-pieces", 500]
    safe, lost = report_of(bigtetris(*arguments, "--json"))["agents"]
    assert (safe["game_overs"], lost["game_overs"]) == (0, 3)
    assert (safe["lines_per_game_over"], safe["lines_per_game_over_high"]) == (None, None)
    assert table_rows(bigtetris(*arguments).out)[3:5] == [
        ["agent", "lines per game over", "95% interval"],
        ["bcts", "-", f"above {sum(safe['results']['lines']) / 3.6889:.0f}"],
    ]


def test_several_agents_are_paired_and_plotted(bigtetris, tmp_path):
    arguments = ["evaluate", "random", "bcts", "--task", "sz", "--games", 5]
    report = report_of(bigtetris(*arguments, "--json"))
    weak, strong = report["agents"]
    [pair] = report["comparisons"]
    assert (pair["agent"], pair["baseline"], pair["wins"]) == ("bcts", "random", 5)
    assert pair["difference_mean"] == pytest.approx(strong["lines_mean"] - weak["lines_mean"])

    text = bigtetris(*arguments, "--plot", tmp_path / "two agents.PNG").out
    _, _, row, _, paired = table_rows(text)
    interval = f"{strong['lines_mean']:.1f} ± {strong['lines_ci95']:.1f}"
    assert row[:5] == ["bcts", interval, f"{strong['lines_median']:.1f}", "5", "0"]
    assert paired[2:] == ["5", "0", "0"]
    with Image.open(tmp_path / "two agents.PNG") as picture:
        assert picture.format == "PNG"


def test_rule_flags_keep_the_cap_and_are_labelled_custom(bigtetris, tmp_path):
    (tmp_path / "run.toml").write_text("task = 'big-flood'\nwidth = 6\ngames = 7\njson = true")
    report = report_of(bigtetris("evaluate", "random", "--config", tmp_path / "run.toml", "--games", 2))
    assert (report["task"], report["max_pieces"], report["games"]) == ("custom", 50_000, 2)
    assert (report["rules"]["width"], report["rules"]["garbage_every"]) == (6, 10)


def test_another_cap_is_pointed_out(bigtetris):
    assert "not the task's own cap" in bigtetris("evaluate", "random", "--games", 1, "--max-pieces", 9).out


def test_ones_own_policy_gets_the_observation_type_that_it_asks_for(bigtetris, tmp_path, monkeypatch):
    (tmp_path / "vectors.py").write_text("policy = lambda seen: 5 + seen.ndim")
    monkeypatch.syspath_prepend(tmp_path)
    report = report_of(bigtetris("evaluate", "vectors:policy", "--obs-type", "features", "--json"))
    assert (report["agent"], report["game_overs"]) == ("vectors:policy", 20)


def test_what_ones_own_policy_prints_goes_to_standard_error(bigtetris, tmp_path, monkeypatch):
    (tmp_path / "talker.py").write_text("policy = lambda seen: print('thinking') or 6")
    monkeypatch.syspath_prepend(tmp_path)
    finished = bigtetris("evaluate", "talker:policy", "--games", 1, "--max-pieces", 3, "--json")
    assert (report_of(finished)["capped"], finished.err.splitlines()[0]) == (1, "thinking")


@pytest.mark.slow
def test_what_it_prints_in_a_worker_stays_out_of_the_json(tmp_path):
    (tmp_path / "mine.py").write_text("print('loading')\ndef policy(seen):\n    print(seen)\n    return 6")
    command = ["evaluate", "mine:policy", "--games", "2", "--workers", "2", "--json"]
    finished = subprocess.run(
        [sys.executable, "-P", "-m", "tetris_cli", *command], cwd=tmp_path, capture_output=True, text=True
    )
    assert finished.returncode == 0, finished.stderr
    assert json.loads(finished.stdout)["game_overs"] == 2


ENDLESS = """
import pathlib, tetris_agents

class Endless(tetris_agents.Agent):
    name, actions, expert, steps = "endless", "placements", tetris_agents.load("dt20"), 0

    def act(self, env):
        self.steps += 1
        if self.steps == 200:
            pathlib.Path("playing").touch()
        return self.expert.act(env)

agent = Endless()
"""


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("workers", ["1", pytest.param("2", marks=pytest.mark.slow)])
def test_ctrl_c_in_an_endless_game_prints_a_partial_result(tmp_path, workers):
    (tmp_path / "endless.py").write_text(ENDLESS)
    command = ["evaluate", "endless:agent", "--task", "research-10x20", "--workers", workers, "--json"]
    with subprocess.Popen(
        [sys.executable, "-m", "tetris_cli", *command],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            while not (tmp_path / "playing").exists() and process.poll() is None:
                time.sleep(0.05)
            os.killpg(process.pid, signal.SIGINT)  # As a terminal does: to the workers too.
            report = json.loads(process.communicate(timeout=60)[0])
        finally:
            process.kill()
    assert (process.returncode, report["partial"], report["game_overs"]) == (130, True, 0)
    assert report["unfinished"] == report["games"] >= 1
    assert max(report["results"]["lines"]) >= 70
