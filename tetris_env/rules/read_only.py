"""Refusing an assignment such as `env.width = 10`, which would not change the game."""

from typing import ClassVar

from tetris_env.rules import RULE_FIELDS
from tetris_env.support.subclasses import is_users_subclass

_KEYWORDS = frozenset(
    (
        *RULE_FIELDS,
        *("reward", "extra_info", "starts", "theme", "ansi_color", "attack_table"),
        *("max_pieces", "max_lines", "max_steps_per_piece", "max_episode_steps"),
    )
)
_MISSING = object()


class ReadOnlySettings:
    """For an object whose settings are built into the engine's tables by its constructor."""

    _READ_ONLY: ClassVar[tuple[str, ...]] = ()
    _built = False
    """The constructor sets this last."""

    def __setattr__(self, name: str, value: object) -> None:
        # A user's subclass may well have a `width` or a `reward` of its own.
        fixed = name in self._READ_ONLY or (name in _KEYWORDS and not is_users_subclass(self))
        if fixed and self._built and not self._already_is(name, value):
            raise AttributeError(
                f"{name} is read-only: setting it would not change the game. For other settings, make a new "
                "one, as in gymnasium.make(id, rules=rules.replace(width=10)). For another position, use "
                "reset(options=...), restore_state() or set_starts()."
            )
        super().__setattr__(name, value)

    def _already_is(self, name: str, value: object) -> bool:
        owner = getattr(self, "rules", None) if name in RULE_FIELDS else self
        present = getattr(owner, name, _MISSING)
        return isinstance(value, type(present)) and present == value
