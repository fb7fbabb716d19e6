"""The "features" observation: one vector of numbers from -1 to 1, for a plain multi-layer network.

docs/observations.md lists its parts and their scales.
"""

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.features.outlines import gaps_under, outline_of, roughness, snug_drops, sum_columns
from tetris_env.engine.game.board import ghost_y, landing_from_above
from tetris_env.engine.game.dealing import NO_PIECE, piece_after_hold
from tetris_env.engine.game.reach import after_turns
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import NOTHING_HELD, Board, GameState, has_piece
from tetris_env.engine.jit.compiler import as_int64, inlined, routine
from tetris_env.engine.observe.timers import SCALED_LENGTH, write_scaled_timers
from tetris_env.engine.params import StepParams
from tetris_env.engine.scratch import Scratch
from tetris_env.rules import Rules

_PER_DROP = 4
_WORST = np.iinfo(np.int64).max
_SIDES = 3


def features_length(rules: Rules, steers: bool, action_count: int) -> int:
    pieces = len(rules.piece_names)
    shared = rules.width + 2 + pieces * (rules.preview + rules.hold)
    if steers:
        return shared + 4 * pieces + 3 + 4 * _SIDES * _PER_DROP
    return shared + pieces + action_count


@inlined
def _scaled(value: float, limit: float) -> float:
    return max(-1.0, min(1.0, value / limit))


@inlined
def _gaps_under(spec: Spec, board: Board, form: int, x: int, y: int) -> int:
    """How many cells the form leaves empty below itself when it rests at (x, y)."""
    gaps = 0
    for column in range(spec.form_width[form]):
        gaps += y + spec.column_bottom[form, column] - board.heights[x + column]
    return gaps


@routine
def _write_shared(
    spec: Spec, game: GameState, board: Board, out: NDArray[np.float32], x: int, y: float
) -> int:
    """Heights relative to y from column x on, the stack, the preview and hold. Return the length written."""
    out[:] = 0
    at = spec.width
    for column in range(at):
        out[column - x + at * (column < x)] = _scaled(board.heights[column] - y, 4.0)
    out[at] = game.stack_height / spec.rows
    out[at + 1] = game.holes / (spec.rows * spec.width)
    at += 2
    for slot in range(spec.preview):
        out[at + game.queue[slot]] = 1
        at += spec.piece_count
    if game.held != NOTHING_HELD:
        out[at + game.held] = 1
    return int(at + spec.hold * spec.piece_count)


@inlined
def write_stack_and_pieces(spec: Spec, game: GameState, board: Board, out: NDArray[np.float32]) -> int:
    """The vector's start where the piece is not steered. Return the length written."""
    at = _write_shared(spec, game, board, out, 0, game.height_sum / spec.width)
    out[at + game.form // 4] = 1
    return at + spec.piece_count


@routine
def observe_for_keys(
    spec: Spec, params: StepParams, game: GameState, board: Board, scratch: Scratch, out: NDArray[np.float32]
) -> None:
    ghost = ghost_y(spec, game, board) if has_piece(game) else game.y
    at = _write_shared(spec, game, board, out, game.x, float(ghost))
    out[at + game.form] = 1
    at += 4 * spec.piece_count
    out[at] = game.x / spec.width
    out[at + 1] = (game.y - ghost) / spec.rows
    out[at + 2] = game.can_hold
    at += 3
    sums, mean_height = scratch.sums, game.height_sum / spec.width
    sum_columns(spec, board, sums)
    for turns in range(4):
        form, start, _ = after_turns(spec, game, turns)
        outline = outline_of(spec, form)
        places = spec.width - outline.width + 1
        left, right = snug_drops(spec, board, sums, outline, start)
        for away in (left, as_int64(0), right):
            x = start + away
            x += places * (int(x < 0) - int(x >= places))
            y = landing_from_above(spec, board, form, x)
            out[at] = _scaled(gaps_under(sums, outline, x, y), 2.0)
            out[at + 1] = _scaled(y - mean_height, 4.0)
            out[at + 2] = _scaled(roughness(spec, board, sums, outline, x, y), 6.0)
            out[at + 3] = _scaled(away, 8.0)
            at += _PER_DROP


@routine
def observe_for_frames(
    spec: Spec, params: StepParams, game: GameState, board: Board, scratch: Scratch, out: NDArray[np.float32]
) -> None:
    at = len(out) - SCALED_LENGTH
    observe_for_keys(spec, params, game, board, scratch, out[:at])
    write_scaled_timers(spec, game, out[at:])


@routine
def _write_best_fits(spec: Spec, board: Board, piece: int, out: NDArray[np.float32], at: int) -> None:
    """Only the drops with the fewest gaps are not 0, so a network soon finds each action's input."""
    fewest = lowest = _WORST
    for form in range(4 * piece, 4 * piece + 4):
        for x in range(spec.width - spec.form_width[form] + 1):
            y = landing_from_above(spec, board, form, x)
            gaps = _gaps_under(spec, board, form, x, y)
            if gaps < fewest or (gaps == fewest and y < lowest):
                fewest, lowest = gaps, y
    for form in range(4 * piece, 4 * piece + 4):
        if spec.canonical[form] == form % 4:
            for x in range(spec.width - spec.form_width[form] + 1):
                y = landing_from_above(spec, board, form, x)
                if _gaps_under(spec, board, form, x, y) == fewest:
                    out[at + form % 4 * spec.width + x] = 1 / (1 + y - lowest)


@routine
def observe_for_placements(
    spec: Spec, params: StepParams, game: GameState, board: Board, scratch: Scratch, out: NDArray[np.float32]
) -> None:
    at = write_stack_and_pieces(spec, game, board, out)
    _write_best_fits(spec, board, game.form // 4, out, at)
    if piece_after_hold(spec, game) != NO_PIECE:
        _write_best_fits(spec, board, piece_after_hold(spec, game), out, at + 4 * spec.width)
