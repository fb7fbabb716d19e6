"""What the command prints fits 80 columns, and no number or name is split across lines."""

import re

import pytest
from rich.cells import cell_len

from tetris_agents.evaluation import GameResult
from tetris_agents.evaluation.games import GameDetails
from tetris_agents.evaluation.summaries import summarise
from tetris_agents.training import Settings, folders
from tetris_cli.bench import report as bench_report
from tetris_cli.bench.rows import Row
from tetris_cli.evaluate.report import as_text
from tetris_cli.main import COMMANDS
from tetris_cli.tables import fitted
from tetris_env import PRESETS, TASKS
from tetris_env.rules import RULE_FIELDS

DEFAULT_FOLDER = "runs/ppo-big-seed0-20260101-120000"
LONG_PATH = "/home/student/My Documents/reinforcement learning/runs/second try/best.json"


def too_wide(text):
    return [line for line in text.splitlines() if cell_len(line) > 80]


def cells_of(text):
    """Each cell of the Markdown tables, by the names of its row and its column."""
    cells = {}
    for table in re.findall(r"(?:^\|.*\n?)+", text, re.MULTILINE):
        assert len({cell_len(line) for line in table.splitlines()}) == 1
        header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
        for name, *row in rows:
            cells |= {(name, title): cell for title, cell in zip(header[1:], row, strict=True)}
    return cells


def evaluation(agent, task, totals=(10, 20, 60), partial=False, actions=None, **labels):
    """Each game has its total as its lines, score and attack. All but the last are lost."""
    task = TASKS[task] if actions is None else TASKS[task].with_actions(actions, True)
    endings = ["game_over"] * (len(totals) - 1) + ["capped"]
    results = [GameResult(game, n, n, 2 * n, 2 * n, endings[game]) for game, n in enumerate(totals)]
    details = [GameDetails(n, outcome="win" if task.is_match else None) for n in totals]
    return summarise(agent, task, 0, results, 1.0, partial, details=details, **labels)


def test_the_report_of_two_agents():
    assert as_text([evaluation("bcts", "sz"), evaluation("runs/first", "sz", (30, 40, 50))]).split("\n") == [
        "Task sz, no cap, seed 0.",
        "3 games, by placements. ± is the 95% interval of the mean.",
        "",
        "| agent      |       lines | median | game overs | capped | decisions/s |",
        "| ---------- | ----------: | -----: | ---------: | -----: | ----------: |",
        "| bcts       | 30.0 ± 65.7 |   20.0 |          2 |      1 |         180 |",
        "| runs/first | 40.0 ± 24.8 |   40.0 |          2 |      1 |         240 |",
        "",
        "| agent      | lines per game over | 95% interval |",
        "| ---------- | ------------------: | -----------: |",
        "| bcts       |                  45 |    12 to 372 |",
        "| runs/first |                  60 |    17 to 495 |",
        "",
        "That estimates games without a cap, if the risk of losing is constant.",
        "",
        "Compared with bcts, game by game:",
        "",
        "| agent      | difference in lines | wins | ties | losses |",
        "| ---------- | ------------------: | ---: | ---: | -----: |",
        "| runs/first |         10.0 ± 43.0 |    2 |    0 |      1 |",
        "",
        "bcts        " + "-" * 16 + "o" + "-" * 34 + " 30.0",
        "runs/first  " + "#" * 8 + "-" * 13 + "o" + "-" * 13 + " 40.0",
    ]


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("partial", [False, True])
def test_long_names_and_huge_numbers_stay_whole(task, partial):
    match = {"opponent": f"tbp:{LONG_PATH[-60:]}", "opponent_budget": {"think_ms": 1e6}}
    labels = {"budget": {"nodes": 10**9}, **(match if TASKS[task].is_match else {})}
    totals = (10**11, 2 * 10**11, 6 * 10**11)
    names = [DEFAULT_FOLDER, LONG_PATH, "俄罗斯方块的第一个智能体.json"]
    text = as_text([evaluation(name, task, totals, partial, **labels) for name in names])
    assert too_wide(text) == []
    assert f"[1] {LONG_PATH}" in text.splitlines()
    measure, cells = TASKS[task].measure, cells_of(text)
    for name in (DEFAULT_FOLDER, "[1]", names[2]):
        if measure == "win_rate":
            assert (cells[name, "win rate"], cells[name, "attack/turn"]) == ("100.0%", "0.500")
        else:
            assert re.fullmatch(r"300,000,000,000\.0 ± 657,2\d\d,\d{3},\d{3}\.\d", cells[name, measure])
            assert cells[name, "decisions/s"] == "1,800,000,000,000"
    assert ("  [2]: --think-ms 1000000" in text) == TASKS[task].is_match


def test_what_differs_between_the_agents_gets_a_column():
    text = as_text([evaluation("a", "big"), evaluation("b", "big", (1, 2), actions="placements")])
    cells = cells_of(text)
    assert [cells[name, title] for name in "ab" for title in ("by", "games")] == [
        "keys",
        "3",
        "placements",
        "2",
    ]
    assert text.splitlines()[1] == "± is the 95% interval of the mean."


def test_a_table_of_exactly_80_columns_is_whole_and_a_wider_one_is_split():
    def tables(width):
        return fitted([["row", "one", "two"], ["x" * width, "1", "2"]]).split("\n\n")

    assert [len(table.splitlines()[0]) for table in tables(64)] == [80]
    assert [list(cells_of(table).values()) for table in tables(65)] == [["1"], ["2"]]


def test_compare_spells_out_long_labels_below_the_table(bigtetris, tmp_path, monkeypatch):
    monkeypatch.setattr("tetris_cli.compare.save_chart", lambda *_: None)
    monkeypatch.setattr("tetris_agents.training.plot_runs", lambda _: None)
    names = ("learning_rate", "entropy_coefficient", "hidden_units", "minibatch_size", "clip_range")
    for number in (1, 2):
        (folder := tmp_path / str(number)).mkdir()
        folders.write_settings(folder, Settings(options=dict.fromkeys(names, number / 8)), "")
        (folder / "progress.csv").write_text(f"steps,seconds,cpu_seconds,score\n{10**12},1,1,{number}e12")
    text = bigtetris("compare", tmp_path / "1", tmp_path / "2").out
    assert too_wide(text) == []
    assert cells_of(text)["[2]", "score"] == "2,000,000,000,000.000"
    assert text.split("[2]")[-1].replace(",", "").split() == [f"{name}=0.25" for name in names]


def test_the_presets_are_listed_whole(bigtetris):
    text, listed = bigtetris("rules").out, {}
    assert too_wide(text) == []
    for table in text.split("\n\n")[:-1]:
        (_, *presets), _, *rows = map(str.split, table.splitlines())
        for field, *values in rows:
            listed |= {(preset, field): value for preset, value in zip(presets, values, strict=True)}
    assert listed == {
        (name, field): str(getattr(rules, field)) for name, rules in PRESETS.items() for field in RULE_FIELDS
    }


def test_the_benchmark_has_a_form_for_terminals_and_one_for_documents():
    longest = "1,024 games, frames, guideline, new random buttons each frame"
    rows = [
        Row(longest, 6.48e6, "steps/s", "keys", 9.32e6, 0.701, (0.65, 0.717), at_least=1, section="frames"),
        Row("a start", 1.4, "s", at_most=1.5, section="startup"),
    ]
    text = bench_report.as_text(rows)
    assert too_wide(text) == []
    assert [" ".join(line.split()) for line in text.splitlines()[:10]] == [
        *("frames", "------", f"{longest} 6.48 M/s", "beside keys 9.32 M/s"),
        *("ratio 0.701 (0.65 to 0.717); target at least 1: MISSED", ""),
        *("startup", "-------", "a start 1.4 s", "target at most 1.5 s: met"),
    ]
    assert cells_of(bench_report.as_markdown(rows)) == {
        (longest, "Beside"): "keys",
        (longest, "Result"): "6.48 M/s",
        (longest, "Theirs"): "9.32 M/s",
        (longest, "Ratio (range)"): "0.701 (0.65 to 0.717)",
        (longest, "Target"): "at least 1: MISSED",
        ("a start", "Result"): "1.4 s",
        ("a start", "Target"): "at most 1.5 s: met",
    }


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=str)
def test_help_fits_and_shows_no_types(bigtetris, command):
    text = bigtetris(*command, "--help").out
    assert text.startswith(" ".join(["Usage: bigtetris", *command]))
    assert too_wide(text) == []
    assert re.findall(r"<\w+|\w-$", text, re.MULTILINE) == []


def test_help_names_a_flags_value_and_its_default(bigtetris):
    text = " ".join(bigtetris("evaluate", "--help").out.split())
    assert "--workers N Spread the games over this many processes. Default: 1. --ray ADDRESS" in text
    assert "--json Print one JSON object in place of the tables. --config FILE" in text
    assert "Rules: --rules NAME" in text and "--hold, --no-hold A piece can" in text
