"""Times workloads in turns, so that a machine's slow moments fall on a figure and its baseline alike."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from tetris_cli.bench.rows import Row
from tetris_env.rules import Rules

Workload = Callable[[float], float]
"""Works for about that many seconds, and returns the steps that it made each second."""

ROUNDS = 7
SECONDS_A_TURN = 0.2


class PeerWorkloads(Protocol):
    def workload(self, kind: str, width: int, height: int, seed: int) -> Workload: ...


@dataclass(frozen=True)
class Bench:
    """What every section needs to know."""

    rules: Rules
    seed: int
    effort: float
    peers: PeerWorkloads | None

    def target(self, ratio: float) -> float | None:
        """Targets are set for the default game only."""
        return ratio if self.rules == Rules() else None

    def race(self, workloads: Mapping[str, Workload]) -> "Rates":
        """Give each workload a turn in each round, after one round that compiles and warms up."""
        seconds = SECONDS_A_TURN * self.effort
        rounds = [{name: work(seconds) for name, work in workloads.items()} for _ in range(1 + ROUNDS)]
        return Rates({name: [rates[name] for rates in rounds[1:]] for name in workloads})


@dataclass(frozen=True)
class Rates:
    """Each workload's rate in each round."""

    by_name: Mapping[str, Sequence[float]]

    def row(
        self, name: str, baseline: str | None = None, at_least: float | None = None, unit: str = "steps/s"
    ) -> Row:
        """The workload's row. A baseline that did not run is left out, and its target with it."""
        ours = self.by_name[name]
        if baseline is None or baseline not in self.by_name:
            return Row(name, statistics.median(ours), unit)
        theirs = self.by_name[baseline]
        ratios = [rate / other for rate, other in zip(ours, theirs, strict=True)]
        return Row(
            name,
            statistics.median(ours),
            unit,
            baseline,
            statistics.median(theirs),
            statistics.median(ratios),
            (min(ratios), max(ratios)),
            at_least,
        )
