import dataclasses

import numpy as np
import pytest

from tetris_agents.evaluation import GameResult, compare, plot_evaluations
from tetris_agents.evaluation.summaries import summarise
from tetris_agents.support.intervals import half_width_95, poisson_interval_95, win_rate_interval_95
from tetris_env import TASKS


def evaluation_of(lines, endings=None, task="sz", agent="agent"):
    endings = endings or ["game_over"] * len(lines)
    results = [
        GameResult(game, count, 100 - count, 3 * count, 6 * count, ending)
        for game, (count, ending) in enumerate(zip(lines, endings, strict=True))
    ]
    return summarise(agent, TASKS[task], 0, results, seconds=2.0, partial="unfinished" in endings)


@pytest.mark.parametrize(
    ("count", "t"), [(2, 12.706), (3, 4.303), (5, 2.776), (6, 2.571), (11, 2.228), (31, 2.042), (1001, 1.962)]
)
def test_the_interval_follows_students_table(count, t):
    values = np.arange(count, dtype=float) ** 2
    standard_error = values.std(ddof=1) / count**0.5
    assert half_width_95(values.tolist()) / standard_error == pytest.approx(t, abs=0.001)


def test_a_summary_counts_endings_apart():
    summary = evaluation_of([1, 2, 3, 10], ["game_over", "game_over", "capped", "unfinished"])
    assert (summary.games, summary.game_overs, summary.capped, summary.unfinished) == (4, 2, 1, 1)
    assert (summary.lines_mean, summary.lines_median, summary.pieces_mean) == (4, 2.5, 12)
    assert (summary.score_mean, summary.score_median) == (96, 97.5)
    assert summary.lines_ci95 == pytest.approx(6.496, abs=0.001)
    assert summary.decisions_per_second == 48


@pytest.mark.parametrize(
    ("count", "low", "high"),  # Halves of the chi-squared quantiles at 2 count and 2 count + 2 degrees.
    [
        (0, 0, 3.688879),
        (1, 0.02531781, 5.571643),
        (2, 0.2422093, 7.224688),
        (10, 4.795389, 18.390356),
        (100, 81.36399, 121.62679),
        (10_000, 9804.952, 10197.952),
    ],
)
def test_the_interval_of_a_count_is_garwoods(count, low, high):
    assert poisson_interval_95(count) == pytest.approx((low, high), rel=1e-6)


def survival(summary):
    return summary.lines_per_game_over_low, summary.lines_per_game_over, summary.lines_per_game_over_high


def test_lines_per_game_over_counts_the_lines_of_every_game():
    summary = evaluation_of([10, 20, 60, 10], ["game_over", "game_over", "capped", "unfinished"])
    assert survival(summary) == pytest.approx((100 / 7.224688, 50, 100 / 0.2422093))


def test_without_a_game_over_there_is_only_a_lower_bound():
    assert survival(evaluation_of([40, 60], ["capped"] * 2)) == (pytest.approx(100 / 3.688879), None, None)
    assert survival(evaluation_of([])) == (None, None, None)


def test_a_match_has_no_lines_per_game_over():
    summary = evaluation_of([4, 6], task="versus")
    assert survival(summary) == (None, None, None)
    assert "lines_per_game_over" not in summary.to_dict()


def test_too_few_games_give_no_figure():
    assert (evaluation_of([7]).mean, evaluation_of([7]).ci95) == (7, None)
    assert (evaluation_of([]).mean, evaluation_of([]).lines_median) == (None, None)


def test_the_mean_is_of_the_tasks_measure():
    assert evaluation_of([1, 3], task="big").mean == 2
    assert evaluation_of([1, 3], task="big-score").mean == 98


def test_pairing_removes_the_luck_of_the_games():
    ahead, behind = evaluation_of([11, 51, 91]), evaluation_of([10, 50, 90])
    pair = compare(ahead, behind)
    assert ahead.ci95 > 90
    assert (pair.difference_mean, pair.difference_ci95, pair.wins) == (1, 0, 3)


def test_only_games_that_both_finished_are_paired():
    ours = evaluation_of([5, 5, 5, 5, 0], ["game_over", "capped", "game_over", "game_over", "unfinished"])
    theirs = evaluation_of([1, 5, 6, 0, 9], ["game_over", "capped", "game_over", "unfinished", "game_over"])
    pair = compare(ours, theirs)
    assert (pair.games, pair.wins, pair.ties, pair.losses, pair.difference_mean) == (3, 1, 1, 1, 1)


@pytest.mark.parametrize("change", [{"seed": 1}, {"max_pieces": 5}, {"rules": {}}, {"measure": "score"}])
def test_other_games_cannot_be_paired(change):
    with pytest.raises(ValueError, match=f"differ in {next(iter(change))}"):
        compare(evaluation_of([1]), dataclasses.replace(evaluation_of([1]), **change))


def test_the_plot_has_each_agents_mean_and_games():
    figure = plot_evaluations([evaluation_of([2, 4], agent="a"), evaluation_of([30, 10], agent="b")])
    means, reached = figure.axes
    assert [label.get_text() for label in means.get_yticklabels()] == ["a", "b"]
    assert [bar.get_width() for bar in means.patches] == [3, 20]
    assert reached.lines[1].get_xydata().tolist() == [[0, 100], [10, 50], [30, 0]]


@pytest.mark.parametrize(("wins", "matches"), [(81, 263), (0, 20), (7, 7)])
def test_the_ends_of_a_win_rates_interval_solve_wilsons_equation(wins, matches):
    low, high = win_rate_interval_95([[1]] * wins + [[0]] * (matches - wins))
    assert low <= wins / matches <= high and low < high
    for end in (low, high):
        assert (wins / matches - end) ** 2 == pytest.approx(1.95996**2 * end * (1 - end) / matches, rel=1e-4)


@pytest.mark.parametrize("rate", [0.5, 0.7, 0.9])
@pytest.mark.parametrize("agreement", [0, 0.5, 1])
def test_the_win_rates_interval_covers_it_however_alike_a_seeds_two_matches_are(rate, agreement):
    generator = np.random.default_rng(0)
    points = (generator.random((1500, 20, 2)) < rate).astype(float)
    alike = generator.random((1500, 20)) < agreement
    points[alike, 1] = points[alike, 0]
    ends = np.array([win_rate_interval_95(pairs) for pairs in points.tolist()])
    assert 0.93 <= np.mean((ends[:, 0] <= rate) & (rate <= ends[:, 1])) <= 0.985
