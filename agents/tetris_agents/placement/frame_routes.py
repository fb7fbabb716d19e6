"""Following, frame by frame, the route to a move that an agent has chosen."""

from collections.abc import Callable
from typing import NamedTuple

from tetris_agents.support.agent_state import PerGame
from tetris_env.engine.api import ROUTE_FIELDS, Records, Spec, State
from tetris_env.game import Game
from tetris_env.snapshot import Snapshot

FASTEST_TAP = 1


class _Situation(NamedTuple):
    """All that a route, or the choice of its move, may depend on."""

    frame: int
    piece: list[int]
    """Its `ROUTE_FIELDS`."""
    board: bytes
    can_hold: bool
    coming: bytes


class _Route(NamedTuple):
    copy: Game
    """Played by moves. The agent chose on it."""
    start: Snapshot
    first: _Situation
    pieces: list[list[int]]
    """Before each frame."""
    buttons: list[int]


class FrameRoutes:
    """Holds a route for each game, and follows it for as long as the game does."""

    def __init__(self) -> None:
        self._routes: PerGame[_Route] = PerGame()

    def is_following(self, game: Game) -> bool:
        return (route := self._routes.get(game)) is not None and _is_on(route, game.call(_situation))

    def buttons_left(self, game: Game, choose_move: Callable[[Game], int]) -> list[int]:
        """Those of each frame until the falling piece locks."""
        route, now = self._followed(game, choose_move)
        return route.buttons[now.frame - route.first.frame :]

    def next_buttons(self, game: Game, choose_move: Callable[[Game], int]) -> int:
        route, now = self._followed(game, choose_move)
        return route.buttons[now.frame - route.first.frame]

    def position_chosen_in(self, game: Game, choose_move: Callable[[Game], int]) -> tuple[Game, bool]:
        """The game by moves as it was when the route began, and whether a hold has followed."""
        route, now = self._followed(game, choose_move)
        route.copy.restore_state(route.start)
        return route.copy, now.can_hold != route.first.can_hold

    def _followed(self, game: Game, choose_move: Callable[[Game], int]) -> tuple[_Route, _Situation]:
        route, now = self._routes.get(game), game.call(_situation)
        if route is None or not _is_on(route, now):
            copy = game.copy_by_moves(game.tap_frames or FASTEST_TAP) if route is None else route.copy
            copy.restore_state(start := game.clone_state())
            rows = copy.route_to(choose_move(copy), holds_down=game.tap_frames is None)
            route = self._routes[game] = _Route(copy, start, now, rows[:, :-1].tolist(), rows[:, -1].tolist())
        return route, now


def _is_on(route: _Route, now: _Situation) -> bool:
    first, played = route.first, now.frame - route.first.frame
    if not 0 <= played < len(route.pieces) or (now.piece, now.board) != (route.pieces[played], first.board):
        return False
    return now.coming == first.coming if now.can_hold == first.can_hold else first.can_hold and played > 0


def _situation(specs: Records[Spec], state: State) -> _Situation:
    games = state.games
    return _Situation(
        frame=games["frame"].item(),
        piece=[games[name].item() for name in ROUTE_FIELDS],
        board=state.cells.tobytes() + games["pieces"].tobytes(),
        can_hold=games["can_hold"].item(),
        coming=games["queue"].tobytes() + games["held"].tobytes(),
    )
