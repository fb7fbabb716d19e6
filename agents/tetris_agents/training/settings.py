"""What a run trains, for how long, and on which machines."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from tetris_env.rules import Rules
from tetris_env.support.checks import choose, finite_number, flag, whole_number
from tetris_env.tasks import TASKS, Task

MAX_SEED = 2**32 - 1  # NumPy's legacy generator, which SB3 and cma seed, takes no more

_REQUIRED_SETTINGS = ("algo", "task", "actions", "obs_type", "reward", "seed", "options")
_REQUIRED_TASK_FIELDS = ("name", "rules", "max_pieces", "measure", "actions")

Options = TypeVar("Options")


@dataclass(frozen=True)
class Settings:
    """Everything that a resumed run must share with its start. `None` leaves it to the algorithm."""

    algo: str = "ppo"
    task: Task = TASKS["big"]
    actions: str | None = None
    obs_type: str | None = None
    reward: str | Mapping[str, float] | None = None
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)
    """The algorithm's own settings, by name."""

    def __post_init__(self) -> None:
        whole_number("seed", self.seed, 0, MAX_SEED)
        if self.task.is_match:
            raise ValueError(
                "train plays games alone, so it cannot take the task versus. Train by self-play with "
                "scripts/train_selfplay.py, or on BigTetris-Versus-v0; or take the task attack."
            )
        if not isinstance(self.options, Mapping):
            raise ValueError(f"options must map names to values; got {self.options!r}.")

    def with_actions(self, actions: str) -> "Settings":
        """A task that loses its speed limit by these actions is stored as it is played."""
        task = self.task.with_actions(actions) if self.task.tap_frames else self.task
        return dataclasses.replace(self, task=task, actions=actions)

    def to_dict(self) -> dict[str, Any]:
        task = {name: getattr(self.task, name) for name in _REQUIRED_TASK_FIELDS}
        task |= {"rules": self.task.rules.to_dict(), **self.task.limits()}
        return {**vars(self), "task": task, "options": dict(self.options)}

    @classmethod
    def from_dict(cls, fields: object) -> "Settings":
        """The reverse of `to_dict`. The algorithm's `complete` checks what is its own."""
        fields = _with_keys("settings", fields, cls, _REQUIRED_SETTINGS)
        task = dict(_with_keys("task", fields["task"], Task, _REQUIRED_TASK_FIELDS))
        task["name"] = choose("task", task["name"], [*TASKS, "custom"])
        task["rules"] = Rules.from_dict(task["rules"])
        if task["max_pieces"] is not None:
            whole_number("max_pieces", task["max_pieces"], 1)
        return cls(**{**fields, "task": Task(**task)})

    def differences(self, other: "Settings") -> list[str]:
        """Name each setting that `other` changes, such as "width is 20, not 12"."""
        ours, theirs = self._flat(), other._flat()
        return [
            f"{name} is {value!r}, not {theirs.get(name)!r}"
            for name, value in ours.items()
            if value != theirs.get(name)
        ]

    def _flat(self) -> dict[str, Any]:
        fields = self.to_dict()
        task, options = fields.pop("task"), fields.pop("options")
        limits = {name: task.get(name) for name in ("max_pieces", "max_lines", "tap_frames")}
        return {"timing": None, **task["rules"], **limits, **fields, **options}


@dataclass(frozen=True)
class Budget:
    """Training stops at whichever limit comes first. A resumed run gets this much more."""

    minutes: float | None = None
    steps: int | None = None

    def __post_init__(self) -> None:
        if self.minutes is None and self.steps is None:
            raise ValueError("A budget needs minutes, steps or both.")
        if self.minutes is not None and finite_number("minutes", self.minutes) <= 0:
            raise ValueError(f"minutes must be above 0; got {self.minutes}.")
        if self.steps is not None:
            whole_number("steps", self.steps, 1)

    def share_used(self, seconds: float, steps: int) -> float:
        """From 0 at the start to 1 when it is time to stop."""
        of_time = seconds / (60 * self.minutes) if self.minutes else 0.0
        return min(1.0, max(of_time, steps / self.steps if self.steps else 0.0))


@dataclass(frozen=True)
class Machines:
    """Where the work is done. A resumed run may change any of it."""

    device: str = "cpu"
    workers: int = 1
    ray_address: str | None = None


def with_options(defaults: Options, options: Mapping[str, Any]) -> Options:
    """An algorithm's dataclass of settings, changed by `options`; each must have its default's type.

    A field keeps the name under which run folders store it. Its metadata may give it a second "name".
    """
    known = vars(defaults)
    fields = dataclasses.fields(defaults)  # type: ignore[arg-type]
    names = {name: each.name for each in fields for name in (each.metadata.get("name", each.name), each.name)}
    changes = {names[choose("An option", name, names)]: value for name, value in options.items()}
    checked = {name: _like(known[name], name, value) for name, value in changes.items()}
    return dataclasses.replace(defaults, **checked)  # type: ignore[type-var]


def check_ranges(options: object, **highest: float) -> None:
    """Raise `ValueError` unless each of the named options is from 0 to its highest value."""
    for name, limit in highest.items():
        if not 0 <= (value := getattr(options, name)) <= limit:
            raise ValueError(f"{name} must be from 0 to {limit}; got {value}.")


def _like(default: object, name: str, value: Any) -> Any:
    """`value`, as the type that `default` has."""
    if isinstance(default, bool):
        return flag(name, value)
    if isinstance(default, int):
        return whole_number(name, value, 0)
    if isinstance(default, float):
        return finite_number(name, value)
    if isinstance(default, tuple):
        return tuple(value) if isinstance(value, list | tuple) else (value,)
    if not isinstance(value, type(default)):
        raise ValueError(f"{name} must be of the same type as {default!r}; got {value!r}.")
    return value


def _with_keys(what: str, fields: object, kind: type, required: Sequence[str]) -> dict[str, Any]:
    """A field that is not required may be missing, as it is from runs stored before it was added."""
    names = [entry.name for entry in dataclasses.fields(kind)]
    if not isinstance(fields, dict) or not set(required) <= set(fields) <= set(names):
        raise ValueError(f"The {what} must have exactly the keys {', '.join(names)}.")
    return fields
