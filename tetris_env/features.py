"""The names of the afterstate features."""

from tetris_env.support.checks import choose_several

AFTERSTATE_FEATURES: tuple[str, ...] = (
    "landing_height",
    "eroded_cells",
    "row_transitions",
    "column_transitions",
    "holes",
    "wells",
    "hole_depth",
    "rows_with_holes",
    "diversity",
    "well_runs",
)
"""The ten that are given unless others are named, in their order."""

FEATURE_NAMES = (
    *AFTERSTATE_FEATURES,
    "lines",
    "height_sum",
    "max_height",
    "bumpiness",
    "game_over",
    "reward",
    "attack",
)
"""All that can be named."""

COLUMNS_ATTRIBUTE = "bigtetris_columns"
"""A "features" space with named columns has this attribute, with the keywords that give the same columns.

A saved model keeps its observation space, and so says what it must be shown.
"""

PARTS_ATTRIBUTE = "bigtetris_parts"
"""The space of a player's summary in a match has this attribute, with the indices of some parts by name."""


def checked_features(names: object) -> tuple[str, ...]:
    """Return the features that a list names; `None` stands for the usual ten."""
    if names is None:
        return AFTERSTATE_FEATURES
    if not (features := choose_several("afterstate_features", names, FEATURE_NAMES)):
        raise ValueError(f"afterstate_features must name at least one of {', '.join(FEATURE_NAMES)}.")
    return features
