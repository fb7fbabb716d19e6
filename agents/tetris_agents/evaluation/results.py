"""What an evaluation found, and a paired comparison of two, as plain records."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tetris_agents.evaluation.games import GameDetails, GameResult
from tetris_env.snapshot import Snapshot

POINTS = {"win": 1.0, "draw": 0.5, "loss": 0.0}
_ATTACK_KEYS = ("attack_mean", "attack_ci95", "attack_median", "attack_per_piece")
_MATCH_KEYS = (
    *("opponent", "win_rate", "win_rate_ci95", "win_rate_low", "win_rate_high"),
    *("wins", "draws", "losses"),
)
SURVIVAL_KEYS = ("lines_per_game_over", "lines_per_game_over_low", "lines_per_game_over_high")
_KEYS_BY_MEASURE = {"attack": _ATTACK_KEYS, "win_rate": (*_ATTACK_KEYS, *_MATCH_KEYS)}
_COLUMNS_BY_MEASURE = {"attack": ("attack",), "win_rate": ("attack", "opponent_attack", "seat", "outcome")}
_KEYS_IF_GIVEN = ("max_lines", "tap_frames", "starts", "attack_table", "budget", "opponent_budget")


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
    """What the task ranks by: "lines", "score", "attack" or "win_rate"."""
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
    tap_frames: int | None = None
    starts: tuple[Snapshot | dict[str, Any], ...] = field(default=(), repr=False)
    """Those that the games began from; none for the usual start."""
    attack_table: dict[str, Any] | None = field(default=None, repr=False)
    """Only if it is not the usual one."""
    budget: dict[str, float] | None = None
    """The agent's "nodes" or "think_ms", if it has such a budget."""
    lines_per_game_over: float | None = None
    """The lines of all games, capped and unfinished ones too, over `game_overs`. `None` if none was lost.

    Where the risk of losing is constant, it estimates the mean of games without a cap.
    """
    lines_per_game_over_low: float | None = None
    lines_per_game_over_high: float | None = None
    """The ends of its 95% Poisson interval. If no game was lost, there is only the low one."""
    attack_mean: float | None = None
    attack_ci95: float | None = None
    attack_median: float | None = None
    attack_per_piece: float | None = None
    opponent: str | None = None
    opponent_budget: dict[str, float] | None = None
    win_rate: float | None = None
    """Over the finished matches, a draw counting half."""
    win_rate_ci95: float | None = None
    """The longer side of the interval from `win_rate_low` to `win_rate_high`, which is not symmetric."""
    win_rate_low: float | None = None
    win_rate_high: float | None = None
    wins: int = 0
    draws: int = 0
    losses: int = 0
    details: tuple[GameDetails, ...] = field(default=(), repr=False)
    """One for each of `results`."""

    @property
    def mean(self) -> float | None:
        """The mean of the task's measure."""
        mean: float | None = self.win_rate if self.is_match else getattr(self, f"{self.measure}_mean")
        return mean

    @property
    def ci95(self) -> float | None:
        """The half-width of the 95% interval around `mean`."""
        half_width: float | None = getattr(self, f"{self.measure}_ci95")
        return half_width

    @property
    def interval(self) -> tuple[float, float] | None:
        """The ends of the 95% interval around `mean`."""
        if self.win_rate_low is not None and self.win_rate_high is not None:
            return self.win_rate_low, self.win_rate_high
        mean, half_width = self.mean, self.ci95
        return None if mean is None or half_width is None else (mean - half_width, mean + half_width)

    @property
    def is_match(self) -> bool:
        return self.measure == "win_rate"

    @property
    def forfeits(self) -> list[dict[str, Any]]:
        """Each has its "game", the "player" that gave up ("agent" or "opponent") and the "reason"."""
        return [
            {"game": result.game, "player": player, "reason": reason}
            for result, details in zip(self.results, self.details, strict=False)
            for player, reason in (("agent", details.forfeit), ("opponent", details.opponent_forfeit))
            if reason is not None
        ]

    def totals(self) -> list[float]:
        """The task's measure for each of `results`: of a match, 1, 0.5 or 0, and NaN if it is unfinished."""
        if self.is_match:
            return [POINTS.get(outcome, math.nan) for outcome in column(self.details, "outcome")]
        return column(self.details if self.measure == "attack" else self.results, self.measure)

    def to_dict(self) -> dict[str, Any]:
        """Plain data, fit for JSON. `results` becomes one list for each of `GameResult`'s fields.

        Only a task that measures attack or wins has the figures of those, and lists from `details`.
        """
        fields = {entry.name: getattr(self, entry.name) for entry in dataclasses.fields(self)}
        fields["results"] = {name: column(self.results, name) for name in GameResult._fields}
        fields["starts"] = [each.to_dict() if isinstance(each, Snapshot) else each for each in self.starts]
        for name in _COLUMNS_BY_MEASURE.get(self.measure, ()):
            fields["results"][name] = column(self.details, name)
        if self.forfeits or self.measure in _KEYS_BY_MEASURE:
            fields["forfeits"] = self.forfeits
        unwanted = {"details", *_ATTACK_KEYS, *_MATCH_KEYS} - set(_KEYS_BY_MEASURE.get(self.measure, ()))
        unwanted |= set(SURVIVAL_KEYS if self.is_match else ())
        unwanted |= {name for name in _KEYS_IF_GIVEN if fields[name] in (None, [])}
        return {name: value for name, value in fields.items() if name not in unwanted}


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


def column(results: Sequence[GameResult | GameDetails], name: str) -> list[Any]:
    return [getattr(result, name) for result in results]
