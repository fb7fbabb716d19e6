"""How many turns and shifts lie between the falling piece and a drop, where nothing is in the way."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.keys import ROTATE_CCW, ROTATE_CW
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import GameState
from tetris_env.engine.game.tables import build_spec
from tetris_env.engine.jit.compiler import as_int64, inlined
from tetris_env.rules import Rules

TURNS_BY_KEY_COUNT = (0, 1, 3, 2)
"""Numbers of clockwise turns, those that take the fewest keys first. Three are one counter-clockwise."""


class Turned(NamedTuple):
    form: int
    x: int
    y: int


@inlined
def _turning_keys(turns: int) -> tuple[int, int]:
    """The key that makes so many clockwise turns, and how often it is pressed."""
    return ROTATE_CCW if turns == 3 else ROTATE_CW, 1 if turns == 3 else turns


@inlined
def after_turns(spec: Spec, game: GameState, turns: int) -> Turned:
    """The falling piece after some clockwise turns, kept inside the walls."""
    form, x, y = as_int64(game.form), game.x, as_int64(game.y)
    key, presses = _turning_keys(turns)
    for _ in range(presses):
        x, y = x + spec.move_x[form, key, 0], y + spec.move_y[form, key, 0]
        form = spec.move_form[form, key]
        x = max(0, min(x, spec.width - spec.form_width[form]))
    return Turned(form, x, y)


@inlined
def farthest_shift(width: int, teleport: int) -> int:
    """The most columns that a drop can be away from the falling piece."""
    return width // 2 if teleport else width - 1


@inlined
def shorter_way(away: Any, places: Any) -> Any:
    """With the jump, the places that a piece can stand in form a ring. Half way round counts as right."""
    return away - places * (away > places // 2) + places * (away <= places // 2 - places)


@inlined
def columns_away(spec: Spec, form: int, start: int, x: int) -> int:
    """How far a form must move from `start` to x, the shorter way; negative is left."""
    away = x - start
    if spec.teleport:
        away = shorter_way(away, spec.width - spec.form_width[form] + 1)
    return away


class KeyDistances(NamedTuple):
    """For every piece, and every placement action without a hold."""

    exists: NDArray[np.bool_]
    """By piece and action: whether the orientation is canonical and the piece fits between the walls."""
    turns: NDArray[np.int16]
    """By piece, its present orientation, an axis of length 1, and action: clockwise turns."""
    away: NDArray[np.int16]
    """By piece, its present orientation and column, and action: the shift that is left after those turns."""


def key_distances(rules: Rules) -> KeyDistances:
    """Trained networks rely on two details: turns ignore the walls, and half way round counts as left."""
    spec, pieces, width = build_spec(rules)[0], len(rules.piece_names), rules.width
    canonical = spec.canonical[: 4 * pieces].reshape(pieces, 4)
    orientation, column = np.divmod(np.arange(4 * width), width)
    places = (width + 1 - spec.form_width[: 4 * pieces]).reshape(pieces, 4)[:, orientation]
    exists = (canonical[:, orientation] == orientation) & (column < places)

    turns = np.zeros((pieces, 4, 1, 4 * width), np.int16)
    drift = np.zeros_like(turns)
    for count in reversed(TURNS_BY_KEY_COUNT):
        reached = np.roll(canonical, -count, axis=1)[:, :, None, None] == orientation
        turns[reached] = count
        drifts = [_drift(spec, form, count) for form in range(4 * pieces)]
        np.copyto(drift, np.reshape(drifts, (pieces, 4, 1, 1)), where=reached)
    away = (column - np.arange(width)[:, None]).astype(np.int16) - drift
    if rules.teleport:
        ring = places[:, None, None].astype(np.int16)
        away = -shorter_way(-away % ring, ring)
    return KeyDistances(exists, turns, away)


def _drift(spec: Spec, form: int, turns: int) -> int:
    """How far right a form's leftmost cell moves in so many clockwise turns."""
    drift, (key, presses) = 0, _turning_keys(turns)
    for _ in range(presses):
        drift, form = drift + spec.move_x[form, key, 0], spec.move_form[form, key]
    return drift
