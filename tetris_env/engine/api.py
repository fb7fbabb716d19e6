"""All of the engine that code outside `tetris_env` may import: what a compiled agent is written with.

    @kernel
    def drop_distance(specs: Records[Spec], state: State) -> int:
        game = state.games[0]
        return game.y - ghost_y(specs[0], game, board_of(state, 0))

    Game().call(drop_distance)

It serves the agents of this project, and may change between releases.
"""

from tetris_env.engine.features.afterstates import measure_drops
from tetris_env.engine.features.board import measure_afterstate
from tetris_env.engine.features.records import (
    BAND,
    ERODED_CELLS,
    FEATURE_COUNT,
    LANDING_HEIGHT,
    MARGIN,
    ROW_TRANSITIONS,
    Features,
    prepare_features,
)
from tetris_env.engine.game.board import ghost_y, landing_from_above
from tetris_env.engine.game.dealing import NO_PIECE, piece_after_hold, restart
from tetris_env.engine.game.drops import (
    DROP_TABLE_SHAPE,
    FIRST_HOLD_GROUP,
    GROUPS,
    Drop,
    Drops,
    action_of,
    is_unmasked,
    list_drops,
)
from tetris_env.engine.game.frames import gravity_ticks
from tetris_env.engine.game.garbage import add_due_garbage
from tetris_env.engine.game.keys import apply_key, move_by_key
from tetris_env.engine.game.locking import lock_piece, spin_of
from tetris_env.engine.game.move_generator import add_moves_of_new_piece, begin_list, end_list
from tetris_env.engine.game.move_list import MAX_MOVES, Move, Moves, move_at, unpacked
from tetris_env.engine.game.moves import is_unmasked_move, list_current_moves, take_move
from tetris_env.engine.game.placements import apply_placement, try_drop
from tetris_env.engine.game.reach import key_distances
from tetris_env.engine.game.sketch import (
    LOST,
    Sketch,
    column_heights,
    lock_on_sketch,
    play_on_sketch,
    read_sketch,
    row_of,
    sketch_game,
)
from tetris_env.engine.game.sketch_moves import list_moves_on_sketch
from tetris_env.engine.game.spec import FULL_SPIN, NO_SPIN, TICKS, Spec
from tetris_env.engine.game.state import NOTHING_HELD, Board, GameState, State, board_of, copy_game, new_state
from tetris_env.engine.game.tables import SpecOptions, build_spec
from tetris_env.engine.game.versus import settle_against, take_garbage
from tetris_env.engine.jit import lanes
from tetris_env.engine.jit.cache import CACHE_REPORT
from tetris_env.engine.jit.compiler import (
    as_int64,
    call_kernel,
    entry_point,
    inlined,
    kernel,
    named_kernel,
    routine,
)
from tetris_env.engine.jit.lanes import LANES, Lanes
from tetris_env.engine.jit.records import (
    Bool,
    Float32s,
    Float64,
    Float64s,
    Int32,
    Int32s,
    Int64,
    Int64s,
    Record,
    Records,
    aligned_zeros,
    dtype_of,
    new_records,
)
from tetris_env.engine.observe.slots import find_slots, slot_layout
from tetris_env.engine.params import StepParams
from tetris_env.engine.positions import cells_of, new_games
from tetris_env.engine.step import play_action
from tetris_env.engine.tap_routes import ROUTE_FIELDS
from tetris_env.engine.turns import play_turn

__all__ = [
    "BAND",
    "CACHE_REPORT",
    "DROP_TABLE_SHAPE",
    "ERODED_CELLS",
    "FEATURE_COUNT",
    "FIRST_HOLD_GROUP",
    "FULL_SPIN",
    "GROUPS",
    "LANDING_HEIGHT",
    "LANES",
    "LOST",
    "MARGIN",
    "MAX_MOVES",
    "NOTHING_HELD",
    "NO_PIECE",
    "NO_SPIN",
    "ROUTE_FIELDS",
    "ROW_TRANSITIONS",
    "TICKS",
    "Board",
    "Bool",
    "Drop",
    "Drops",
    "Features",
    "Float32s",
    "Float64",
    "Float64s",
    "GameState",
    "Int32",
    "Int32s",
    "Int64",
    "Int64s",
    "Lanes",
    "Move",
    "Moves",
    "Record",
    "Records",
    "Sketch",
    "Spec",
    "SpecOptions",
    "State",
    "StepParams",
    "action_of",
    "add_due_garbage",
    "add_moves_of_new_piece",
    "aligned_zeros",
    "apply_key",
    "apply_placement",
    "as_int64",
    "begin_list",
    "board_of",
    "build_spec",
    "call_kernel",
    "cells_of",
    "column_heights",
    "copy_game",
    "dtype_of",
    "end_list",
    "entry_point",
    "find_slots",
    "ghost_y",
    "gravity_ticks",
    "inlined",
    "is_unmasked",
    "is_unmasked_move",
    "kernel",
    "key_distances",
    "landing_from_above",
    "lanes",
    "list_current_moves",
    "list_drops",
    "list_moves_on_sketch",
    "lock_on_sketch",
    "lock_piece",
    "measure_afterstate",
    "measure_drops",
    "move_at",
    "move_by_key",
    "named_kernel",
    "new_games",
    "new_records",
    "new_state",
    "piece_after_hold",
    "play_action",
    "play_on_sketch",
    "play_turn",
    "prepare_features",
    "read_sketch",
    "restart",
    "routine",
    "row_of",
    "settle_against",
    "sketch_game",
    "slot_layout",
    "spin_of",
    "take_garbage",
    "take_move",
    "try_drop",
    "unpacked",
]
