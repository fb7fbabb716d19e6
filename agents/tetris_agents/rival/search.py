"""The beam search. Each depth locks one piece, and has an equal share of the nodes that are left."""

from typing import Annotated, NamedTuple, cast

import numpy as np

from tetris_agents.rival import beam
from tetris_agents.rival.beam import Beam, Node
from tetris_agents.rival.inputs import PIECES, UNKNOWN, Context, Encoding, encode
from tetris_agents.rival.network import DISCOUNT, Network, value_after
from tetris_agents.sparse.changes import Change, apply_change
from tetris_agents.sparse.network import HIDDEN
from tetris_env.engine.api import (
    FULL_SPIN,
    LANES,
    LOST,
    MAX_MOVES,
    NOTHING_HELD,
    Board,
    Float32s,
    Float64,
    Float64s,
    GameState,
    Int32s,
    Int64,
    Int64s,
    Moves,
    Record,
    Records,
    Spec,
    State,
    add_moves_of_new_piece,
    aligned_zeros,
    as_int64,
    begin_list,
    board_of,
    dtype_of,
    end_list,
    inlined,
    kernel,
    list_current_moves,
    move_at,
    new_records,
    play_on_sketch,
    read_sketch,
    routine,
    sketch_game,
)
from tetris_env.rules import MAX_PREVIEW

MAX_DEPTH = MAX_PREVIEW + 1
_FULL_BAG = (1 << PIECES) - 1
_FEWEST_MOVES = 24
"""A typical node has at least so many. It sets the beam's width, so that a depth can use up its budget."""
_NARROWEST = 8


class Search(Record):
    # What is asked.
    incoming: Annotated[Int64s, MAX_DEPTH]  # the rows that the opponent is expected to send in each turn
    spin_bonus: Float64  # for a T-spin that clears rows, beside what it sends
    # What is found.
    depth: Int64  # how many pieces the known ones allow, up to the limit
    reached: Int64  # fewer, if every line loses
    spent: Int64
    kept: Int64
    order: Annotated[Int32s, beam.MAX_WIDTH]  # the slots of the nodes kept at that depth, the best first
    actions: Int64  # how many the root has
    action_depths: Annotated[Int32s, MAX_MOVES]  # how deep each was followed; 0 if it loses
    action_values: Annotated[Float64s, MAX_MOVES]  # the best at that depth
    # Working memory.
    pieces: Annotated[Int64s, MAX_DEPTH + 1]
    bags: Annotated[Int64s, MAX_DEPTH + 1]  # before each of those is dealt
    heights: Annotated[Int32s, 2 * LANES]
    zeros: Annotated[Float32s, HIDDEN]
    sums: Annotated[Float32s, HIDDEN]
    hidden: Annotated[Float32s, HIDDEN]
    nothing: Encoding
    parent: Encoding
    child: Encoding
    change: Change
    beam: Beam
    moves: Moves


class Workspace(NamedTuple):
    network: Network
    searches: Records[Search]
    nodes: Records[Node]
    """By depth and slot. Depth 0 has the root, and then the node that is being made."""


def new_workspace(network: Network, most_nodes: int, spare: int = _NARROWEST) -> Workspace:
    """Each depth keeps enough nodes to spend `most_nodes` on, and `spare` more."""
    width = min(max(spare + most_nodes // _FEWEST_MOVES, _NARROWEST), beam.MAX_WIDTH)
    nodes = aligned_zeros((MAX_DEPTH + 1, width), dtype_of(Node))
    return Workspace(network, new_records(Search), cast(Records[Node], nodes))


@kernel
def search_game(specs: Records[Spec], state: State, work: Workspace, budget: int) -> None:
    """Search one game's position, and leave the results in `work`."""
    spec, game, board = specs[0], state.games[0], board_of(state, 0)
    set_root(spec, game, board, work, MAX_DEPTH)
    run_search(spec, game, board, work, budget)


@inlined
def _context_of(search: Search, node: Node) -> Context:
    return Context(as_int64(node.held), search.pieces[node.dealt], search.bags[node.dealt])


@routine
def set_root(spec: Spec, game: GameState, board: Board, work: Workspace, most_pieces: int) -> None:
    """Read what a player knows. The bag's contents follow from the pieces dealt so far."""
    search, root = work.searches[0], work.nodes[0, 0]
    sketch_game(spec, game, board, root.sketch)
    root.sent, root.dealt, root.held = 0.0, 0, UNKNOWN if game.held == NOTHING_HELD else game.held
    spare = int(spec.hold != 0 and game.held == NOTHING_HELD)  # The first hold takes a piece.
    known = min(spec.preview + 1, most_pieces + spare)
    search.depth = max(known - spare, 1)
    bag = game.bag
    search.pieces[spec.preview + 1], search.bags[spec.preview + 1] = UNKNOWN, bag
    for index in range(spec.preview, -1, -1):
        piece = game.queue[index - 1] if index else game.form // 4
        bag = (bag | 1 << piece) * spec.uses_bag % _FULL_BAG  # A full bag and an empty one are the same.
        search.pieces[index], search.bags[index] = piece if index < known else UNKNOWN, bag


@routine
def run_search(spec: Spec, game: GameState, board: Board, work: Workspace, budget: int) -> None:
    search, nodes = work.searches[0], work.nodes
    search.spent = search.reached = search.order[0] = 0
    search.kept = 1
    for depth in range(1, search.depth + 1):
        share = max(budget - search.spent, 0) // (search.depth + 1 - depth)
        beam.begin_depth(search.beam, min(_NARROWEST + share // _FEWEST_MOVES, nodes.shape[1]))
        limit = search.spent + share
        for rank in range(search.kept):
            if search.spent >= limit and search.beam.count:
                break
            if depth == 1:
                list_current_moves(spec, game, board, search.moves)
                search.actions = search.moves.count
                search.action_depths[: search.actions] = 0
            else:
                _list_moves(spec, search, nodes[depth - 1, search.order[rank]])
            _expand(spec, work, depth, search.order[rank])
        if not search.beam.count:
            break
        beam.sort(search.beam)
        search.reached, search.kept = depth, search.beam.count
        for rank in range(search.kept):
            search.order[rank] = search.beam.slots[rank]


@inlined
def _list_moves(spec: Spec, search: Search, node: Node) -> None:
    moves, piece = search.moves, search.pieces[node.dealt]
    read_sketch(spec, node.sketch, moves.rows, search.heights)
    begin_list(moves)
    add_moves_of_new_piece(spec, moves, search.heights, piece, 0)
    # With no move the piece has no room to appear, and the game is lost before a hold.
    if spec.hold and moves.count + moves.other_count and piece != node.held:
        other = search.pieces[node.dealt + 1] if node.held == UNKNOWN else node.held
        add_moves_of_new_piece(spec, moves, search.heights, other, 1)
    end_list(moves, MAX_MOVES)


@routine
def _expand(spec: Spec, work: Workspace, depth: int, slot: int) -> None:
    """Rate the listed moves of a node, and keep the good ones at this depth."""
    search, network, nodes = work.searches[0], work.network, work.nodes
    parent, child, moves = nodes[depth - 1, slot], nodes[0, 1], search.moves
    encode_whole(search, parent)
    apply_change(network.codes, search.change, search.zeros, -np.inf, search.sums)
    weight = DISCOUNT ** (depth - 1)
    search.spent += moves.count
    for index in range(moves.count):
        move = move_at(moves, index)
        sent = play_on_sketch(spec, parent.sketch, child.sketch, move, search.incoming[depth - 1])
        if sent == LOST:
            continue
        is_spin_clear = move.spin == FULL_SPIN and child.sketch.combo > 0
        child.sent = parent.sent + weight * (sent + search.spin_bonus * is_spin_clear)
        child.held = search.pieces[parent.dealt] if move.holds else parent.held
        child.dealt = parent.dealt + 1 + int(move.holds and parent.held == UNKNOWN)
        if depth > 1 and beam.is_repeat(search.beam, child):
            continue
        encode(child.sketch, _context_of(search, child), search.parent, search.child, search.change)
        value = child.sent + weight * DISCOUNT * value_after(
            network, search.change, search.sums, search.hidden
        )
        action = index if depth == 1 else parent.action
        if depth > search.action_depths[action] or value > search.action_values[action]:
            search.action_depths[action], search.action_values[action] = depth, value
        if beam.has_room_for(search.beam, value):
            child.value, child.action, child.parent, child.move = value, action, slot, moves.listed[index]
            child.last_sent = sent
            nodes[depth, beam.add(search.beam, value)] = child


@routine
def encode_whole(search: Search, node: Node) -> None:
    """Into `search.parent`, with all of its codes in `search.change.new`."""
    search.parent.row_codes[:] = 0  # Empty rows are passed over.
    encode(node.sketch, _context_of(search, node), search.nothing, search.parent, search.change)
