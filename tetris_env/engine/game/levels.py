"""The level, which follows from the lines."""

from tetris_env.engine.game.spec import Spec
from tetris_env.engine.jit.compiler import inlined
from tetris_env.rules.scoring import LINES_PER_LEVEL


@inlined
def levels_above_lowest(spec: Spec, lines: int) -> int:
    return spec.start_level + max(lines - spec.first_rise + LINES_PER_LEVEL, 0) // LINES_PER_LEVEL


@inlined
def level_of(spec: Spec, lines: int) -> int:
    """The level as it is shown."""
    return spec.lowest_level + levels_above_lowest(spec, lines)
