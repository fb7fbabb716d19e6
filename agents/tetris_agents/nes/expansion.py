"""Rating every move of one piece: the step that the search and the training share."""

from typing import Annotated, NamedTuple

import numpy as np

from tetris_agents.nes.inputs import MOST_LINES, PIECES, Encoding, encode, find_change
from tetris_agents.nes.network import (
    DISCOUNT,
    PAR,
    WITH_PREVIEW,
    values_of_hidden,
)
from tetris_agents.sparse.changes import Change, apply_change
from tetris_agents.sparse.network import HIDDEN, MIDDLE, Network
from tetris_env.engine.api import (
    LANES,
    LOST,
    NO_SPIN,
    TICKS,
    Bool,
    Float32s,
    Int32s,
    Int64,
    Lanes,
    Moves,
    Record,
    Records,
    Sketch,
    Spec,
    State,
    as_int64,
    board_of,
    gravity_ticks,
    inlined,
    lanes,
    list_moves_on_sketch,
    lock_on_sketch,
    new_records,
    new_state,
    routine,
    unpacked,
)
from tetris_env.rules import Rules

MOST_MOVES = 512
"""A board of this size has fewer places for a piece to rest."""
PLIES = 3
_PAR_WITHOUT, _PAR_WITH = PAR
_FOUR_ROWS = 4
_FASTEST_REPEAT = 2
"""In frames: a button must be let go before it is pressed again."""
_LINES_TO_PREPARE = 12
_LOSS_PENALTY = 4.0
"""Without it, the last lines are worth so little that the agent would top out waiting for an I."""


class Position(Record):
    sketch: Sketch
    lines: Int64  # cleared so far, which set the speed
    lines_left: Int64


class Ply(Record):
    """A position, and the moves of a piece in it."""

    position: Position
    count: Int64
    listed: Annotated[Int32s, MOST_MOVES]
    rows: Annotated[Int32s, MOST_MOVES]  # those that each move removes, or LOST
    values: Annotated[Float32s, (MOST_MOVES, LANES)]  # each move's reward and what follows, by output


class Scratch(Record):
    chances: Annotated[Float32s, (PIECES, LANES)]  # [piece, output]: the chance of that output's piece
    speed: Int64
    only_drops: Bool
    zeros: Annotated[Float32s, HIDDEN]
    sums: Annotated[Float32s, HIDDEN]
    hidden: Annotated[Float32s, HIDDEN]
    middle: Annotated[Float32s, MIDDLE]
    nothing: Encoding
    parent: Encoding
    child: Encoding
    change: Change
    after: Position
    moves: Moves


class Workspace(NamedTuple):
    network: Network
    plies: Records[Ply]
    scratches: Records[Scratch]
    stand_in: State
    """A game that the move generator uses as scratch."""


def new_workspace(network: Network, rules: Rules) -> Workspace:
    return Workspace(network, new_records(Ply, PLIES), new_records(Scratch), new_state(rules, 1))


@routine
def read_chances(spec: Spec, scratch: Scratch) -> None:
    """Read the chance of each next piece from the rules. Unless they depend on the last, all are equal."""
    for last in range(PIECES):
        before, total = 0, spec.weight_sums[1 + last, PIECES - 1] if spec.follows_last else PIECES
        for piece in range(PIECES):
            so_far = spec.weight_sums[1 + last, piece] if spec.follows_last else piece + 1
            scratch.chances[last, piece] = scratch.chances[last, WITH_PREVIEW + piece] = (
                so_far - before
            ) / total
            before = so_far


@inlined
def set_speed(spec: Spec, scratch: Scratch, root: Position) -> None:
    """Set the speed to 0, 1 or 2, as a piece will soon fall up to 3/4, up to 5/4 or more rows between taps.

    It holds for the whole search. Otherwise a clear that raises the speed would look like a loss, and the
    agent would top out to put it off.
    """
    row = gravity_ticks(spec, root.lines + min(_LINES_TO_PREPARE, root.lines_left - 1))
    tap = max(spec.tap_frames, _FASTEST_REPEAT) * TICKS if spec.tap_frames else 0
    scratch.speed = int(4 * tap > 3 * row) + int(4 * tap > 5 * row) if row else 0


@inlined
def _par() -> Lanes:
    return lanes.where(
        lanes.lane_numbers() < WITH_PREVIEW, lanes.spread(_PAR_WITHOUT), lanes.spread(_PAR_WITH)
    )


@inlined
def lost_value(position: Position) -> Lanes:
    """The value of losing: the lines that are left score nothing, and so fall short of par."""
    return _par() * -float(min(position.lines_left, MOST_LINES)) - _LOSS_PENALTY


@inlined
def reward_of(spec: Spec, position: Position, rows: int) -> Lanes:
    points = _FOUR_ROWS * spec.points[NO_SPIN, rows] / spec.points[NO_SPIN, _FOUR_ROWS]
    return _par() * -float(min(rows, position.lines_left)) + points


@inlined
def expected(scratch: Scratch, values: Lanes, piece: int, with_preview: bool) -> float:
    """The mean of a player's values over the pieces that may follow this one."""
    is_own = (lanes.lane_numbers() >= WITH_PREVIEW) == int(with_preview)
    return float(
        lanes.total(lanes.where(is_own, values * lanes.load(scratch.chances, (piece, 0)), lanes.spread(0.0)))
    )


@inlined
def play(spec: Spec, before: Position, move: int, after: Position) -> int:
    """Return the rows removed, or `LOST`."""
    rows = lock_on_sketch(spec, before.sketch, after.sketch, unpacked(as_int64(move)))
    after.lines, after.lines_left = before.lines + rows, before.lines_left - rows
    return rows


@inlined
def take_moves(scratch: Scratch, ply: Ply) -> None:
    ply.count = min(scratch.moves.count, MOST_MOVES)
    for index in range(ply.count):
        ply.listed[index] = scratch.moves.listed[index]


@routine
def list_moves(spec: Spec, work: Workspace, ply: Ply, piece: int) -> None:
    """There are none if the piece has no room to appear."""
    scratch, game, board = work.scratches[0], work.stand_in.games[0], board_of(work.stand_in, 0)
    game.lines = ply.position.lines
    list_moves_on_sketch(spec, ply.position.sketch, game, board, scratch.moves, piece)
    if scratch.only_drops:  # They come first.
        scratch.moves.count = max(scratch.moves.count - scratch.moves.other_count, 0)
    take_moves(scratch, ply)


@routine
def rate_moves(spec: Spec, network: Network, scratch: Scratch, ply: Ply) -> None:
    """Fill in `rows` and `values`. The position's own codes are left in `scratch.parent`."""
    position, after = ply.position, scratch.after
    encode(position.sketch, position.lines_left, scratch.speed, scratch.parent)
    find_change(scratch.nothing, scratch.parent, scratch.change)
    apply_change(network.codes, scratch.change, scratch.zeros, -np.inf, scratch.sums)
    for index in range(ply.count):
        rows = ply.rows[index] = play(spec, position, ply.listed[index], after)
        values = lost_value(position) if rows == LOST else reward_of(spec, position, rows)
        if rows != LOST and after.lines_left > 0:
            encode(after.sketch, after.lines_left, scratch.speed, scratch.child)
            find_change(scratch.parent, scratch.child, scratch.change)
            apply_change(network.codes, scratch.change, scratch.sums, 0.0, scratch.hidden)
            to_come = values_of_hidden(network, scratch.hidden, scratch.middle) * DISCOUNT
            values = values + lanes.larger(to_come, lost_value(after))
        lanes.store(ply.values, (index, 0), values)


@inlined
def best_values(ply: Ply) -> Lanes:
    """For each output, that of its best move: a player with a preview chooses knowing the next piece."""
    best = lost_value(ply.position)
    for index in range(ply.count):
        best = lanes.larger(best, lanes.load(ply.values, (index, 0)))
    return best
