"""What an evaluation found: means with intervals, and paired comparisons."""

import dataclasses
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tetris_agents.evaluation.games import GameResult
from tetris_agents.intervals import half_width_95
from tetris_env.snapshot import Snapshot
from tetris_env.tasks import Task


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """One agent's games on one task. `*_ci95` is the half-width of the mean's 95% interval.

    Capped and unfinished games count with the totals that they had reached. A figure is `None` where there
    are too few games for it: the interval needs two.
    """

    agent: str
    task: str
    """The task's name, or "custom" where its rules were changed."""
    measure: str
    """What the task ranks by: "lines" or "score"."""
    actions: str
    max_pieces: int | None
    seed: int
    partial: bool
    """Whether the evaluation was interrupted."""
    games: int
    game_overs: int
    capped: int
    unfinished: int
    lines_mean: float | None
    lines_ci95: float | None
    lines_median: float | None
    score_mean: float | None
    score_ci95: float | None
    score_median: float | None
    pieces_mean: float | None
    decisions_per_second: float = field(compare=False)
    """By the wall clock, over all workers, once they have started."""
    rules: dict[str, Any] = field(repr=False)
    results: tuple[GameResult, ...] = field(repr=False)
    """Every game, in order."""
    max_lines: int | None = None
    starts: tuple[Snapshot | dict[str, Any], ...] = field(default=(), repr=False)
    """Those that the games began from; none for the usual start."""

    @property
    def mean(self) -> float | None:
        """The mean of the task's measure."""
        return self.score_mean if self.measure == "score" else self.lines_mean

    @property
    def ci95(self) -> float | None:
        """The half-width of the 95% interval around `mean`."""
        return self.score_ci95 if self.measure == "score" else self.lines_ci95

    def to_dict(self) -> dict[str, Any]:
        """Plain data, fit for JSON. `results` becomes one list for each of `GameResult`'s fields."""
        fields = {entry.name: getattr(self, entry.name) for entry in dataclasses.fields(self)}
        fields["results"] = {name: _column(self.results, name) for name in GameResult._fields}
        fields["starts"] = [each.to_dict() if isinstance(each, Snapshot) else each for each in self.starts]
        return {name: value for name, value in fields.items() if value or name not in ("max_lines", "starts")}


def summarise(
    agent: str,
    task: Task,
    seed: int,
    results: Sequence[GameResult],
    seconds: float,
    partial: bool,
    env_kwargs: Mapping[str, Any] = {},
) -> Evaluation:
    endings = _column(results, "ending")
    lines, scores, pieces = (_column(results, name) for name in ("lines", "score", "pieces"))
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
        decisions_per_second=sum(_column(results, "decisions")) / seconds if seconds else 0.0,
        rules=task.rules.to_dict(),
        results=tuple(results),
        max_lines=env_kwargs.get("max_lines"),
        starts=env_kwargs.get("starts") or (),
    )


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """An agent against a baseline, game by game, in the task's measure."""

    agent: str
    baseline: str
    games: int
    """The games that both finished."""
    difference_mean: float | None
    difference_ci95: float | None
    wins: int
    ties: int
    losses: int


def compare(evaluation: Evaluation, baseline: Evaluation) -> Comparison:
    """Pair two evaluations of the same games. Positive differences favour the first."""
    for name in ("seed", "rules", "max_pieces", "max_lines", "starts", "measure"):
        if getattr(evaluation, name) != getattr(baseline, name):
            raise ValueError(f"Only evaluations of the same games can be paired; these differ in {name}.")
    ours, theirs = _finished_totals(evaluation), _finished_totals(baseline)
    differences = [total - theirs[game] for game, total in ours.items() if game in theirs]
    return Comparison(
        agent=evaluation.agent,
        baseline=baseline.agent,
        games=len(differences),
        difference_mean=_mean(differences),
        difference_ci95=half_width_95(differences),
        wins=sum(difference > 0 for difference in differences),
        ties=differences.count(0),
        losses=sum(difference < 0 for difference in differences),
    )


def _finished_totals(evaluation: Evaluation) -> dict[int, int]:
    finished = (result for result in evaluation.results if result.ending != "unfinished")
    return {result.game: getattr(result, evaluation.measure) for result in finished}


def _column(results: Sequence[GameResult], name: str) -> list[Any]:
    return [getattr(result, name) for result in results]


def _mean(values: Sequence[float]) -> float | None:
    return statistics.fmean(values) if values else None
