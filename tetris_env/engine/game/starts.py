"""Beginning an episode from one of the positions that the user has given."""

from typing import NamedTuple

from tetris_env.engine.game.dealing import begin_game, restart
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import State, board_of, copy_game_and_script
from tetris_env.engine.game.streams import draw_start, start_streams
from tetris_env.engine.jit.compiler import inlined, routine
from tetris_env.engine.jit.records import Bool, Int64, Record, Records


class Start(Record):
    """What is left to do once a start's game has been copied."""

    deals: Bool  # reset options leave the first pieces to be dealt; a snapshot has them
    garbage_rows: Int64
    places: Bool  # whether the first piece goes to the position below
    orientation: Int64
    row: Int64
    column: Int64


class StartTable(NamedTuple):
    """A game and a `Start` for each. With none, episodes begin as usual."""

    state: State
    starts: Records[Start]


@inlined
def begin_as_usual(spec: Spec, state: State, index: int, table: StartTable | None) -> None:
    restart(spec, state.games[index], board_of(state, index))


@routine
def begin_from_starts(spec: Spec, state: State, index: int, table: StartTable) -> None:
    """The game keeps its own key and goes on to its next episode, so that its future is its own."""
    game, board = state.games[index], board_of(state, index)
    if len(table.starts) == 0:
        restart(spec, game, board)
        return
    chosen, rng_key, episode = draw_start(game, len(table.starts)), game.rng_key, game.episode
    copy_game_and_script(table.state, chosen, state, index)
    game.rng_key, game.episode = rng_key, episode
    start = table.starts[chosen]
    if start.deals:
        begin_game(spec, game, board, start.garbage_rows)
    else:
        game.episode += 1
        start_streams(game)
    if start.places:
        game.form = game.form // 4 * 4 + start.orientation
        game.x, game.over = start.column, False
        game.y = game.lowest = spec.rows - spec.form_height[game.form] - start.row
