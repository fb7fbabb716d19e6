"""From the games that were played to means with intervals, and to paired comparisons."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from tetris_agents.evaluation.games import GameDetails, GameResult
from tetris_agents.evaluation.results import POINTS, SURVIVAL_KEYS, Comparison, Evaluation, column
from tetris_agents.support.intervals import half_width_95, poisson_interval_95, win_rate_interval_95
from tetris_env.tasks import Task

_SAME_IF_PAIRED = (
    *("seed", "rules", "max_pieces", "max_lines", "tap_frames", "starts", "measure"),
    *("attack_table", "opponent", "opponent_budget"),
)


def summarise(
    agent: str,
    task: Task,
    seed: int,
    results: Sequence[GameResult],
    seconds: float,
    partial: bool,
    env_kwargs: Mapping[str, Any] = {},
    details: Sequence[GameDetails] = (),
    **labels: Any,
) -> Evaluation:
    """The `labels` are further fields that say what was played."""
    attacks = column(details, "attack")
    endings = column(results, "ending")
    lines, scores, pieces = (column(results, name) for name in ("lines", "score", "pieces"))
    return Evaluation(
        agent=agent,
        task=task.name,
        measure=task.measure,
        actions=task.actions,
        max_pieces=task.max_pieces,
        seed=seed,
        partial=partial,
        games=len(results),
        game_overs=endings.count("game_over"),
        capped=endings.count("capped"),
        unfinished=endings.count("unfinished"),
        lines_mean=_mean(lines),
        lines_ci95=half_width_95(lines),
        lines_median=float(statistics.median(lines)) if results else None,
        score_mean=_mean(scores),
        score_ci95=half_width_95(scores),
        score_median=float(statistics.median(scores)) if results else None,
        pieces_mean=_mean(pieces),
        decisions_per_second=sum(column(results, "decisions")) / seconds if seconds else 0.0,
        rules=task.rules.to_dict(),
        results=tuple(results),
        max_lines=task.max_lines,
        tap_frames=task.tap_frames,
        starts=env_kwargs.get("starts") or (),
        attack_table=env_kwargs.get("attack_table"),
        attack_mean=_mean(attacks),
        attack_ci95=half_width_95(attacks),
        attack_median=float(statistics.median(attacks)) if attacks else None,
        attack_per_piece=sum(attacks) / sum(pieces) if attacks and any(pieces) else None,
        details=tuple(details),
        **({} if task.is_match or not results else _survival_figures(sum(lines), endings.count("game_over"))),
        **_match_figures(results, details),
        **labels,
    )


def _survival_figures(lines: int, game_overs: int) -> dict[str, Any]:
    fewest, most = poisson_interval_95(game_overs)
    counts = zip(SURVIVAL_KEYS, (game_overs, most, fewest), strict=True)
    return {name: lines / count for name, count in counts if count}


def _match_figures(results: Sequence[GameResult], details: Sequence[GameDetails]) -> dict[str, Any]:
    games = zip(results, details, strict=False)
    outcomes = {result.game: each.outcome for result, each in games if each.outcome is not None}
    if not outcomes:
        return {}
    points = {game: POINTS[outcome] for game, outcome in outcomes.items()}
    rate, (low, high) = statistics.fmean(points.values()), win_rate_interval_95(_by_seeds(points))
    counts = Counter(outcomes.values())
    return {
        "win_rate": rate,
        "win_rate_ci95": max(rate - low, high - rate),
        "win_rate_low": low,
        "win_rate_high": high,
        "wins": counts["win"],
        "draws": counts["draw"],
        "losses": counts["loss"],
    }


def _by_seeds(values: Mapping[int, float]) -> list[list[float]]:
    """Group the values of matches 0 and 1, 2 and 3 and so on, which are played on the same pieces."""
    pairs: dict[int, list[float]] = defaultdict(list)
    for game, value in values.items():
        pairs[game // 2].append(value)
    return list(pairs.values())


def compare(evaluation: Evaluation, baseline: Evaluation) -> Comparison:
    """Pair two evaluations of the same games. Positive differences favour the first."""
    for name in _SAME_IF_PAIRED:
        if getattr(evaluation, name) != getattr(baseline, name):
            raise ValueError(f"Only evaluations of the same games can be paired; these differ in {name}.")
    ours, theirs = _finished_totals(evaluation), _finished_totals(baseline)
    by_game = {game: total - theirs[game] for game, total in ours.items() if game in theirs}
    samples = differences = list(by_game.values())
    if evaluation.is_match and differences:
        # A few matches may all agree by chance, which would give an interval of no width. So one
        # pseudo-observation is added in each direction.
        samples = [*map(statistics.fmean, _by_seeds(by_game)), 1.0, -1.0]
    return Comparison(
        agent=evaluation.agent,
        baseline=baseline.agent,
        games=len(differences),
        difference_mean=_mean(differences),
        difference_ci95=half_width_95(samples),
        wins=sum(difference > 0 for difference in differences),
        ties=differences.count(0),
        losses=sum(difference < 0 for difference in differences),
    )


def _finished_totals(evaluation: Evaluation) -> dict[int, float]:
    games = zip(evaluation.results, evaluation.totals(), strict=True)
    return {result.game: total for result, total in games if result.ending != "unfinished"}


def _mean(values: Sequence[float]) -> float | None:
    return statistics.fmean(values) if values else None
