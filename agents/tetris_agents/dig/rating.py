"""Rating a drop: the garbage rows that it removes, plus the network's value of the stack that it leaves.

A value counts how many more rows will be dug from a stack, in the long run, than from an average one. The
network has an output for each piece that may come next, and the value is their mean.
"""

from typing import Annotated, NamedTuple

import numpy as np

from tetris_agents.dig.inputs import CODE_COUNT, Position, encode
from tetris_agents.dig.stack import WIDTH, lock_on_stack, read_stack
from tetris_agents.placement.rated_drops import RatedDrops, clear_ratings
from tetris_agents.sparse.changes import Change, apply_change
from tetris_agents.sparse.network import HIDDEN, MIDDLE, Network, outputs_of_hidden, read_network
from tetris_agents.weights import Weights
from tetris_env.engine.api import (
    GROUPS,
    Board,
    Drop,
    Drops,
    Float32s,
    GameState,
    Record,
    Records,
    Spec,
    inlined,
    is_unmasked,
    lanes,
    new_records,
    routine,
)

KIND = "dig"
PIECES = 7
HOPELESS = -6.0
"""The value of a stack too high to recover from. Drops that the network does not rate come below it."""
BEFORE, AFTER = range(2)
_MOST_NEW_HOLES = 1
"""A drop that makes more and removes no row is hardly ever the best. Leaving them out halves the work."""


class _Layers(Record):
    change: Change
    sums: Annotated[Float32s, HIDDEN]  # the first layer, before the drop
    hidden: Annotated[Float32s, HIDDEN]
    middle: Annotated[Float32s, MIDDLE]


class DigModel(NamedTuple):
    """A network, and the memory in which one thread uses it."""

    network: Network
    positions: Records[Position]
    """`BEFORE` and `AFTER` a drop."""
    layers: Records[_Layers]


def dig_model(weights: Weights) -> DigModel:
    return DigModel(read_network(weights, CODE_COUNT), new_records(Position, 2), new_records(_Layers))


@inlined
def _read_position(spec: Spec, game: GameState, board: Board, model: DigModel) -> None:
    position, layers = model.positions[BEFORE], model.layers[0]
    read_stack(spec, game, board, position.stack)
    position.codes[:] = 0
    layers.sums[:] = 0
    encode(position, layers.change, 0, WIDTH)
    apply_change(model.network.codes, layers.change, layers.sums, -np.inf, layers.sums)


@routine
def play_drop(spec: Spec, drops: Drops, model: DigModel, drop: Drop) -> int:
    """Write the position `AFTER` the drop, and return the garbage rows that it removes."""
    model.positions[AFTER] = model.positions[BEFORE]
    after, form = model.positions[AFTER], drops.form[drop.group]
    first, end = drop.x, drop.x + spec.form_width[form]
    if lock_on_stack(spec, after.stack, form, drop.x, drops.landing[drop.group, drop.x]):
        first, end = 0, WIDTH
    encode(after, model.layers[0].change, first, end)
    return model.positions[BEFORE].stack.garbage - after.stack.garbage


@inlined
def _value_after(model: DigModel) -> float:
    layers = model.layers[0]
    apply_change(model.network.codes, layers.change, layers.sums, 0.0, layers.hidden)
    outputs = outputs_of_hidden(model.network, layers.hidden, layers.middle)
    return float(lanes.total(lanes.where(lanes.lane_numbers() < PIECES, outputs, 0.0)) / PIECES)


@inlined
def _new_holes(spec: Spec, board: Board, drops: Drops, drop: Drop) -> int:
    form, holes = drops.form[drop.group], 0
    for offset in range(spec.form_width[form]):
        bottom = drops.landing[drop.group, drop.x] + spec.column_bottom[form, offset]
        holes += bottom - board.heights[drop.x + offset]
    return holes


@routine
def rate_by_digging(spec: Spec, game: GameState, board: Board, rated: RatedDrops, model: DigModel) -> None:
    drops = rated.drops
    _read_position(spec, game, board, model)
    clear_ratings(rated)
    for group in range(GROUPS):
        for x in range(drops.count[group]):
            holes = _new_holes(spec, board, drops, Drop(group, x))
            if drops.safe[group, x] and (holes <= _MOST_NEW_HOLES or drops.full_rows[group, x]):
                rated.move_ratings[group, x] = dug = play_drop(spec, drops, model, Drop(group, x))
                rated.ratings[group, x] = dug + _value_after(model)
            elif is_unmasked(drops, group, x):
                rated.ratings[group, x] = HOPELESS - holes - drops.landing[group, x]
