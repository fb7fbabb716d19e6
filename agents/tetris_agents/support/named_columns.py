"""What an observation space says about the afterstate features in it."""

from typing import Any

from gymnasium import spaces

from tetris_env.features import COLUMNS_ATTRIBUTE


def has_slots(space: Any) -> bool:
    """Whether it is that of "afterstates"."""
    return isinstance(space, spaces.Dict) and {"features", "valid"} <= space.spaces.keys()


def named_columns(space: Any) -> dict[str, Any]:
    """The keywords that named its columns; none for the usual ten, or for any other observation."""
    return dict(getattr(space["features"], COLUMNS_ATTRIBUTE, {})) if has_slots(space) else {}
