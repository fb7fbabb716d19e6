"""The "features" observation: one vector of numbers from -1 to 1, for a plain multi-layer network.

docs/environments.md lists its parts and their scales. A drop's gaps are the cells that it leaves empty
below itself, and its roughness is what it adds to the bumpiness.
"""

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.board import ghost_y, landing_from_above
from tetris_env.engine.game.dealing import NO_PIECE, piece_after_hold
from tetris_env.engine.game.reach import after_turns, columns_away
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import NOTHING_HELD, Board, GameState, has_piece
from tetris_env.engine.jit.compiler import inlined, routine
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


@inlined
def _roughness(spec: Spec, board: Board, form: int, x: int, y: int) -> int:
    """What the form adds to the bumpiness when it rests at (x, y), before any row is removed."""
    added = 0
    old_left = new_left = board.heights[max(x - 1, 0)]
    for column in range(x, min(x + spec.form_width[form] + 1, spec.width)):
        old = new = board.heights[column]
        if column < x + spec.form_width[form]:
            new = y
            while spec.column_bits[form, column - x] >> (new - y):
                new += 1
        if column > 0:
            added += abs(new - new_left) - abs(old - old_left)
        old_left, new_left = old, new
    return int(added)


@routine
def write_shared(
    spec: Spec, game: GameState, board: Board, out: NDArray[np.float32], x: int, y: float
) -> int:
    """Heights relative to y from column x on, the stack, the preview and hold. Return the length written."""
    out[:] = 0
    for offset in range(spec.width):
        out[offset] = _scaled(board.heights[(x + offset) % spec.width] - y, 4.0)
    at = spec.width
    out[at] = game.stack_height / spec.rows
    out[at + 1] = game.holes / (spec.rows * spec.width)
    at += 2
    for slot in range(spec.preview):
        out[at + game.queue[slot]] = 1
        at += spec.piece_count
    if game.held != NOTHING_HELD:
        out[at + game.held] = 1
    return int(at + spec.hold * spec.piece_count)


@routine
def _best_drop_on_side(spec: Spec, board: Board, form: int, start: int, side: int) -> int:
    """The x of the drop on one side of `start` with the fewest gaps, then the lowest, then the nearest."""
    best, least = start, _WORST
    for x in range(spec.width - spec.form_width[form] + 1):
        away = side * columns_away(spec, form, start, x)
        if away > 0:
            y = landing_from_above(spec, board, form, x)
            rank = (_gaps_under(spec, board, form, x, y) * (spec.rows + 1) + y) * spec.width + away
            if rank < least:
                best, least = x, rank
    return best


@routine
def observe_for_keys(
    spec: Spec, params: StepParams, game: GameState, board: Board, scratch: Scratch, out: NDArray[np.float32]
) -> None:
    ghost = ghost_y(spec, game, board) if has_piece(game) else game.y
    at = write_shared(spec, game, board, out, game.x, float(ghost))
    out[at + game.form] = 1
    at += 4 * spec.piece_count
    out[at] = game.x / spec.width
    out[at + 1] = (game.y - ghost) / spec.rows
    out[at + 2] = game.can_hold
    at += 3
    for turns in range(4):
        form, start, _ = after_turns(spec, game, turns)
        for side in range(-1, 2):
            x = _best_drop_on_side(spec, board, form, start, side)
            y = landing_from_above(spec, board, form, x)
            out[at] = _scaled(_gaps_under(spec, board, form, x, y), 2.0)
            out[at + 1] = _scaled(y - game.height_sum / spec.width, 4.0)
            out[at + 2] = _scaled(_roughness(spec, board, form, x, y), 6.0)
            out[at + 3] = _scaled(columns_away(spec, form, start, x), 8.0)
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
    at = write_shared(spec, game, board, out, 0, game.height_sum / spec.width)
    out[at + game.form // 4] = 1
    at += spec.piece_count
    _write_best_fits(spec, board, game.form // 4, out, at)
    if piece_after_hold(spec, game) != NO_PIECE:
        _write_best_fits(spec, board, piece_after_hold(spec, game), out, at + 4 * spec.width)
