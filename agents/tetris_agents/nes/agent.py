"""The agent that plays NES Tetris by a network's values."""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_agents.move_agent import MoveAgent, ratings_by_depth
from tetris_agents.nes.expansion import MOST_MOVES, Workspace, new_workspace
from tetris_agents.nes.inputs import MOST_LINES, check_fit
from tetris_agents.nes.network import network_of
from tetris_agents.nes.search import search_game
from tetris_agents.weights import Weights
from tetris_env.engine.api import call_kernel
from tetris_env.game import Game

_NO_CAP = 2**30


class NesAgent(MoveAgent):
    def __init__(self, name: str, weights: Weights, looks_ahead: bool = True) -> None:
        """Unless it `looks_ahead`, it does not see the preview."""
        self.name = name
        self._weights, self._looks_ahead = weights, looks_ahead
        self._network = network_of(weights)
        self._local = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return NesAgent, (self.name, self._weights, self._looks_ahead)

    def rate_moves(self, game: Game) -> NDArray[np.float64]:
        work = self._workspace(game)
        lines_left = _NO_CAP if game.max_lines is None else min(max(game.max_lines - game.lines, 1), _NO_CAP)
        uses_preview = self._looks_ahead and game.rules.preview > 0
        values, depths = np.zeros(MOST_MOVES), np.zeros(MOST_MOVES, np.int64)
        game.call(
            lambda *batch: call_kernel(search_game, *batch, work, lines_left, uses_preview, values, depths)
        )
        return ratings_by_depth(values, depths, game.action_count("moves"))

    def rate_placements(self, game: Game) -> NDArray[np.float64]:
        """As `PlacementAgent.rate`. A drop that no move matches comes after those that one does."""
        by_move = self.rate_moves(game)
        by_cells = {each.cells: by_move[each.action] for each in game.placements("moves")}
        ratings = np.full(game.action_count("placements"), -np.inf)
        for each in game.placements():
            ratings[each.action] = max(by_cells.get(each.cells, -np.inf), -2.0 * MOST_LINES)
        return ratings

    def _workspace(self, game: Game) -> Workspace:
        """This thread's."""
        if getattr(self._local, "rules", None) is not game.rules:
            check_fit(game.rules)
            self._local.work, self._local.rules = new_workspace(self._network, game.rules), game.rules
        work: Workspace = self._local.work
        work.scratches["only_drops"] = game.actions == "placements"
        return work
