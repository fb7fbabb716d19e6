"""The agent, and what it reads from a search."""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_agents.move_agent import MoveAgent, ratings_by_depth
from tetris_agents.rival.inputs import check_fit
from tetris_agents.rival.network import network_of
from tetris_agents.rival.search import MAX_DEPTH, Workspace, new_workspace, search_game
from tetris_agents.weights import Weights
from tetris_env.engine.api import call_kernel
from tetris_env.game import Game
from tetris_env.support.checks import whole_number

DEFAULT_NODES = 20_000
MAX_NODES = 4_000_000
_OPPONENTS_SHARE = 10
"""One node in so many goes to foreseeing the opponent's attack."""
_SPIN_BONUS = 3.0
"""In rows. Long combos pay so well that, without it, the agent passes over a T-spin double that is ready."""


class Rival(MoveAgent):
    def __init__(self, name: str, weights: Weights, nodes: int | None = None) -> None:
        self.name = name
        self.nodes = DEFAULT_NODES if nodes is None else whole_number("nodes", nodes, 1, MAX_NODES)
        self._weights = weights
        self._network = network_of(weights)
        self._local = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, self._weights, self.nodes)

    def rate_moves(self, game: Game) -> NDArray[np.float64]:
        check_fit(game.rules)
        opponent, incoming, nodes = game.opponent, np.zeros(MAX_DEPTH, np.int64), self.nodes
        if opponent is not None and not opponent.over:
            nodes -= self.nodes // _OPPONENTS_SHARE
            incoming = _attacks_of_best_line(self._search(opponent, incoming, self.nodes - nodes))
        mask = game.action_masks("moves")
        return np.where(mask, _ratings(self._search(game, incoming, nodes), len(mask)), -np.inf)

    def _search(self, game: Game, incoming: NDArray[np.int64], nodes: int) -> Workspace:
        if not hasattr(self._local, "work"):
            self._local.work = new_workspace(self._network, self.nodes)
        work: Workspace = self._local.work
        work.searches["incoming"], work.searches["spin_bonus"] = incoming, _SPIN_BONUS
        game.call(lambda *batch: call_kernel(search_game, *batch, work, nodes))
        return work


def _attacks_of_best_line(work: Workspace) -> NDArray[np.int64]:
    """The rows that it sends in each turn."""
    search, sent = work.searches[0], np.zeros(MAX_DEPTH, np.int64)
    slot = search.order[0]
    for depth in range(search.reached, 0, -1):
        sent[depth - 1], slot = work.nodes[depth, slot].last_sent, work.nodes[depth, slot].parent
    return sent


def _ratings(work: Workspace, count: int) -> NDArray[np.float64]:
    search = work.searches[0]
    return ratings_by_depth(search.action_values, search.action_depths[: search.actions], count)
