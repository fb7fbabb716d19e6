"""Comparing training runs: those that differ only in the seed form a group."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_agents.support.intervals import half_width_95
from tetris_agents.training import folders, history
from tetris_agents.training.settings import Settings
from tetris_env.rules import RULE_FIELDS
from tetris_env.support.checks import choose

_SHORTEST_SHARE = 0.9
"""Of the steps of a group's longest run. A shorter run gets a warning."""
_OF_A_TASK = (*RULE_FIELDS, "max_pieces", "max_lines", "tap_frames", "measure")
_OF_ANY_RUN = ("algo", "task", *_OF_A_TASK)


@dataclass(frozen=True, kw_only=True)
class RunGroup:
    """Runs of one setting. Its figures are those at the last step that all of them reached."""

    label: str
    """The settings in which it differs from the other groups."""
    folders: tuple[Path, ...]
    seeds: tuple[int, ...]
    measure: str
    steps: int
    values: tuple[float, ...]
    """One for each run."""
    mean: float
    ci95: float | None
    """Half the width of Student's 95% interval across the runs; `None` for one run."""
    histories: tuple[Sequence[history.Row], ...] = field(repr=False)


def compare_runs(runs: Iterable[str | os.PathLike[str]], measure: str | None = None) -> list[RunGroup]:
    """Group these run folders. `measure` is a column of their progress.csv; by default each group's first."""
    if isinstance(runs, str | os.PathLike):
        raise ValueError(f"runs must be a list of folders; got {runs!r}.")
    paths = {Path(run).expanduser().resolve(): Path(run).expanduser() for run in runs}.values()
    if not paths:
        raise ValueError("runs must be a list of at least one folder.")
    groups: list[tuple[Settings, list[tuple[Path, int]]]] = []
    for path in paths:
        settings = folders.read_settings(path)[0]
        members = next((members for first, members in groups if _flat(first) == _flat(settings)), None)
        if members is None:
            groups.append((settings, members := []))
        members.append((path, settings.seed))
    labels = _labels([_flat(settings) for settings, _ in groups])
    return [_group(label, members, measure) for label, (_, members) in zip(labels, groups, strict=True)]


def _flat(settings: Settings) -> dict[str, Any]:
    """All but the seed."""
    task, reward = settings.task, settings.reward
    flat: dict[str, Any] = {"algo": settings.algo, "task": task.name, **task.rules.to_dict()}
    if isinstance(timing := flat.setdefault("timing", None), Mapping):
        flat |= {"timing": "own", **{f"timing.{name}": value for name, value in timing.items()}}
    flat |= {"max_pieces": task.max_pieces, "max_lines": task.max_lines, "tap_frames": task.tap_frames}
    flat |= {"measure": task.measure}
    flat |= {"actions": settings.actions, "obs_type": settings.obs_type, "reward": reward}
    if isinstance(reward, Mapping):
        flat |= {"reward": "shaped", **{f"reward.{name}": weight for name, weight in reward.items()}}
    return flat | dict(settings.options)


def _labels(groups: Sequence[Mapping[str, Any]]) -> list[str]:
    """Name each group by the settings in which it differs from the others."""
    labels = []
    for own in groups:
        # An algorithm's settings are named only beside another run of it. A task's name implies its rules.
        alike = [other for other in groups if other["algo"] == own["algo"]]
        names = [
            name
            for name, value in own.items()
            if (own["task"] == "custom" or name not in _OF_A_TASK)
            and any(other.get(name, value) != value for other in (groups if name in _OF_ANY_RUN else alike))
        ]
        labels.append(", ".join(f"{name}={own[name]}" for name in names or ("algo", "task")))
    repeated = {label for label, count in Counter(labels).items() if count > 1}
    return [f"{label} ({n})" if label in repeated else label for n, label in enumerate(labels, 1)]


def _group(label: str, members: Sequence[tuple[Path, int]], measure: str | None) -> RunGroup:
    paths, seeds = zip(*members, strict=True)
    histories = tuple(map(_read_history, paths))
    shared = shared_measures(histories)
    if not shared:
        raise ValueError(f"The runs of {label} have no measure in common.")
    measure = shared[0] if measure is None else choose(f"The measure, for {label},", measure, shared)
    if len(set(seeds)) < len(seeds):
        warnings.warn(f"Runs of {label} share a seed, so its interval may be too narrow.", stacklevel=1)
    ends = [history.curve_of(rows, measure)[0][-1] for rows in histories]
    if min(ends) < _SHORTEST_SHARE * max(ends):
        warnings.warn(
            f"The runs of {label} are compared at step {min(ends):,.0f}, where {paths[np.argmin(ends)]} "
            f"ends; the longest goes on to {max(ends):,.0f}.",
            stacklevel=1,
        )
    steps, curves = aligned_curves(histories, measure)
    if not len(steps):
        raise ValueError(f"{paths[np.argmin(ends)]} ends before another run of {label} has its first record.")
    values = tuple(curves[:, -1].tolist())
    return RunGroup(
        label=label,
        folders=paths,
        seeds=seeds,
        measure=measure,
        steps=int(steps[-1]),
        values=values,
        mean=float(np.mean(values)),
        ci95=half_width_95(values),
        histories=histories,
    )


def _read_history(folder: Path) -> list[history.Row]:
    path = folder / history.PROGRESS_FILE
    if not (path.is_file() and (rows := history.read_csv(path))):
        raise ValueError(f"{folder} has no records yet: its {history.PROGRESS_FILE} is missing or empty.")
    return rows


def shared_measures(histories: Sequence[Sequence[history.Row]]) -> list[str]:
    first, *others = map(history.measures_of, histories)
    return [name for name in first if all(name in names for names in others)]


def aligned_curves(
    histories: Sequence[Sequence[history.Row]], measure: str
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The recorded steps that lie within every run, and each run's values there, by linear interpolation."""
    curves = [history.curve_of(rows, measure) for rows in histories]
    steps = np.unique(np.concatenate([steps for steps, _ in curves]))
    first, last = max(steps[0] for steps, _ in curves), min(steps[-1] for steps, _ in curves)
    steps = steps[(steps >= first) & (steps <= last)]
    return steps, np.array([np.interp(steps, *curve) for curve in curves])
