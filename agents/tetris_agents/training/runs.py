"""A training run: its budget, its progress bar, and the folder that it fills."""

import dataclasses
import math
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from tetris_agents.training import folders, history
from tetris_agents.training.saving import Saver
from tetris_agents.training.settings import Budget, Machines, Settings
from tetris_agents.weights import Weights

_SHORTEST_INTERVAL, _LONGEST_INTERVAL = 1.0, 30.0  # seconds between two saves
_RECORDS_BY_STEP = 50
_CURVE_INTERVAL = 60.0
# How far past its budget a run may go, to finish an update or a generation.
_GRACE_SECONDS, _GRACE_STEPS = 2.0, 5_000_000


class Run:
    """What an algorithm's `train` is handed. It is used like this:

    state = run.saved_state or fresh_state()
    while not run.finished:
        run.advance(learn_a_little(state))
        if run.record_due:
            run.record({"lines": lines}, merit=lines, weights=..., state=...)
        elif run.save_due:
            run.save(weights=..., state=...)

    With a budget of steps, records go by step, so that a seed gives the same curve. Between two
    that are far apart, `save` keeps the files fresh.
    """

    def __init__(
        self, folder: Path, settings: Settings, budget: Budget, machines: Machines, command: str
    ) -> None:
        """Open `folder`, which already holds these settings, where its checkpoint left off."""
        self.folder = folder
        self.settings = settings
        self.machines = machines
        self._budget = budget
        self._command = command

        checkpoint = folders.read_checkpoint(folder)
        self.saved_state = checkpoint.state if checkpoint else None
        """The `state` of the last save; `None` in a new run."""
        self.history = list(checkpoint.history) if checkpoint else []
        title = ", ".join(
            filter(None, (settings.algo, settings.task.name, settings.actions, settings.obs_type))
        )
        self._saver = Saver(folder, self.history, checkpoint.best_metric if checkpoint else None, title)
        self._before = checkpoint.clocks if checkpoint else dict.fromkeys(history.CLOCKS, 0)
        self.steps = int(self._before["steps"])
        """Steps since the run began, resumed or not."""

        self._started: tuple[float, float] | None = None
        self._next_save = _SHORTEST_INTERVAL
        self._next_curve = _CURVE_INTERVAL
        self._shown_at = 0.0
        self._description = ""
        self._bar = Progress(
            BarColumn(20),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.fields[steps]:,} steps  {task.description}"),
            console=Console(stderr=True),
            refresh_per_second=2,
        )
        self._bar_task = self._bar.add_task("", total=1.0, steps=self.steps)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()
        self._saver.close()

    @property
    def share_used(self) -> float:
        """Of the budget, from 0 to 1. The clock starts when this is first asked, after any set-up."""
        return self._budget.share_used(self._elapsed()[0], self._steps_this_time)

    @property
    def finished(self) -> bool:
        """Whether the budget is spent and the last step is on record."""
        return self.share_used >= 1 and self.steps == self._recorded_steps > self._before["steps"]

    @property
    def hard_limits(self) -> tuple[float, float]:
        """The seconds and the steps from now, after which even unfinished work must be dropped."""
        minutes, steps = self._budget.minutes or math.inf, self._budget.steps or math.inf
        return (
            60 * minutes + _GRACE_SECONDS - self._elapsed()[0],
            steps + _GRACE_STEPS - self._steps_this_time,
        )

    @property
    def overdue(self) -> bool:
        """Whether the run is past its hard limits."""
        return min(self.hard_limits) <= 0

    @property
    def record_due(self) -> bool:
        """Whether to call `record` now; always true once the budget is spent."""
        if self.share_used >= 1:
            return True
        if self._budget.steps is None:
            return self._elapsed()[0] >= self._next_save
        done = self._steps_this_time
        recorded = max(self._recorded_steps - self._before["steps"], 0)
        marks = [steps * _RECORDS_BY_STEP // self._budget.steps for steps in (recorded, done)]
        # A record at each fiftieth of the budget. Before the first, where the curve is steep, also one
        # whenever the steps have doubled.
        return marks[1] > marks[0] or (marks[1] == 0 and done >= max(2 * recorded, 1))

    @property
    def save_due(self) -> bool:
        """Whether to call `save` now, between two records."""
        return bool(self.history) and self._elapsed()[0] >= self._next_save

    @property
    def _steps_this_time(self) -> int:
        """Since the run started or last resumed. The budget counts these."""
        return self.steps - int(self._before["steps"])

    @property
    def _recorded_steps(self) -> float:
        return self.history[-1]["steps"] if self.history else 0

    def advance(self, steps: int) -> None:
        """Count more steps: keys pressed, frames played or pieces placed."""
        self.steps += int(steps)
        self._bar.update(self._bar_task, completed=self.share_used, steps=self.steps)
        if self._elapsed()[0] > self._shown_at + 2 * _LONGEST_INTERVAL:
            self._log_progress()

    def record(
        self,
        measures: Mapping[str, float],
        *,
        merit: float,
        weights: Weights,
        state: Weights,
        save_may_wait: bool = False,
    ) -> None:
        """Add a point to the curves, and save.

        `merit` is the metric that picks the best weights: `weights` become latest.json, and best.json too
        unless an earlier one was higher. `state` is what the algorithm needs to resume. The progress bar
        shows the first measure. Records by step can come faster than large weights are written, so with
        `save_may_wait` the files are written only when that is due, or the run ends.
        """
        row = {**self._clocks(), **{name: float(f"{value:.6g}") for name, value in measures.items()}}
        if not all(math.isfinite(value) for value in (merit, *row.values())):
            raise self.divergence()
        self.history.append(row)
        weights = dataclasses.replace(weights, command=self._command)
        self._saver.offer_best(float(merit), weights)
        name = next(iter(measures))
        self._description = f"{name.replace('_', ' ')} {row[name]:,.2f}"
        self._bar.update(self._bar_task, description=self._description)
        if save_may_wait and not self.save_due and self.share_used < 1:
            self._saver.save_later(self._clocks(), weights, state)
        else:
            self.save(weights=weights, state=state)

    def save(self, *, weights: Weights, state: Weights) -> None:
        """Write the run's files, with no new point on the curves."""
        seconds = self._elapsed()[0]
        self._saver.save(self._clocks(), dataclasses.replace(weights, command=self._command), state)
        self._log_progress()
        # Saves are close together while the curve is steep, and take a tenth of the time at most.
        now = self._elapsed()[0]
        interval = min(max(now / 10, _SHORTEST_INTERVAL), _LONGEST_INTERVAL)
        self._next_save = now + max(interval, 10 * (now - seconds))
        if now >= self._next_curve:
            self._next_curve = now + _CURVE_INTERVAL
            self._saver.draw_curve()

    def divergence(self) -> ValueError:
        """The error to raise when the numbers have overflowed."""
        return ValueError(
            f"Training diverged at step {self.steps:,}; {self.folder} keeps its last record. "
            "Try smaller reward weights or a lower learning rate."
        )

    def _log_progress(self) -> None:
        self._shown_at = self._elapsed()[0]
        if not self._bar.console.is_terminal and not self._bar.console.is_jupyter:  # a log file has no bar
            self._bar.console.print(f"{self.share_used:4.0%}  {self.steps:,} steps  {self._description}")

    def _clocks(self) -> history.Row:
        seconds, cpu_seconds = self._elapsed()
        return {
            "steps": self.steps,
            "seconds": round(self._before["seconds"] + seconds, 2),
            "cpu_seconds": round(self._before["cpu_seconds"] + cpu_seconds, 2),
        }

    def _elapsed(self) -> tuple[float, float]:
        """Seconds on the wall, and of this process's CPU time."""
        now = time.monotonic(), time.process_time()
        self._started = self._started or now
        return now[0] - self._started[0], now[1] - self._started[1]
