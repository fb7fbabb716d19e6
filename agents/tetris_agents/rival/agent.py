"""The agent, and the kernel that rates the moves of one game."""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_agents.move_agent import MoveAgent
from tetris_agents.rival.inputs import check_fit
from tetris_agents.rival.network import network_of
from tetris_agents.rival.search import MAX_DEPTH, Workspace, new_workspace, run_search, set_root
from tetris_agents.weights import Weights
from tetris_env.engine.api import Records, Spec, State, board_of, call_kernel, kernel
from tetris_env.game import Game
from tetris_env.support.checks import whole_number

DEFAULT_NODES = 20_000
MAX_NODES = 4_000_000
_OPPONENTS_SHARE = 10
"""One node in so many goes to foreseeing the opponent's attack."""
_LOSES = -1e6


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
            _, incoming = self._search(opponent, incoming, self.nodes - nodes)
        ratings, _ = self._search(game, incoming, nodes)
        return np.where(game.action_masks("moves"), ratings, -np.inf)

    def _search(
        self, game: Game, incoming: NDArray[np.int64], nodes: int
    ) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """The rating of each action, and the rows that the best line sends in each turn."""
        if not hasattr(self._local, "work"):
            self._local.work = new_workspace(self._network, self.nodes)
        work, ratings = self._local.work, np.full(game.action_count("moves"), _LOSES)
        work.searches["incoming"] = incoming
        sent = np.zeros(MAX_DEPTH, np.int64)
        game.call(lambda *batch: call_kernel(_rate_moves, *batch, work, nodes, ratings, sent))
        return ratings, sent


@kernel
def _rate_moves(
    specs: Records[Spec],
    state: State,
    work: Workspace,
    nodes: int,
    ratings: NDArray[np.float64],
    sent: NDArray[np.int64],
) -> None:
    spec, game, board, search = specs[0], state.games[0], board_of(state, 0), work.searches[0]
    set_root(spec, game, board, work, MAX_DEPTH)
    run_search(spec, game, board, work, nodes, ratings)
    slot = search.order[0]
    for depth in range(search.reached, 0, -1):
        sent[depth - 1], slot = work.nodes[depth, slot].last_sent, work.nodes[depth, slot].parent
