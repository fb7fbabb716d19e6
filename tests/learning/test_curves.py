"""A count is never negative, so its axis stops at 0."""

import pytest

from tetris_agents import evaluate
from tetris_agents.evaluation import plot_evaluations
from tetris_agents.training import Settings, compare_runs, folders, history, plot_runs
from tetris_agents.training.curves import plot_run

ROWS = [
    {"steps": steps, "seconds": 1, "cpu_seconds": 1, "game_overs": 0, "lines": lines, "reward": reward}
    for steps, lines, reward in [(1, 0, -1), (100, 20, 3)]
]


@pytest.mark.parametrize("picture", ["run", "comparison"])
def test_only_a_curve_with_negative_values_has_a_negative_axis(tmp_path, picture):
    folders.write_settings(tmp_path, Settings(), "")
    history.write_csv(tmp_path / "progress.csv", ROWS)
    figure = plot_run(ROWS, "title") if picture == "run" else plot_runs(compare_runs([tmp_path]))
    assert {axes.get_title(): axes.get_ylim() for axes in figure.axes} == {
        "game overs": (0, 1),
        "lines": (0, 21),  # Matplotlib's margin is 5%.
        "reward": pytest.approx((-1.2, 3.2)),
    }
    assert [axes.get_xlim()[0] for axes in figure.axes] == [0, 0, 0]
    assert figure.axes[1].lines[0].get_xydata().tolist() == [[1, 0], [100, 20]]


def test_an_evaluation_without_a_line_is_drawn_from_0_to_1():
    figure = plot_evaluations([evaluate("random", games=2, max_pieces=2)])
    assert [axes.get_xlim() for axes in figure.axes] == [(0, 1), (0, 1)]


def test_an_interval_that_reaches_below_0_is_cut_there():
    evaluation = evaluate("dellacherie", "sz", games=2)
    low, high = evaluation.interval
    left, right = plot_evaluations([evaluation]).axes[0].get_xlim()
    assert low < left == 0 and high < right
