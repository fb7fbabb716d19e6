"""Playing from a rating of each move."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_agents.agent import Agent, Playable, game_of
from tetris_env.game import Game


class MoveAgent(Agent):
    """A subclass needs only `rate_moves`."""

    actions = "moves"

    @abstractmethod
    def rate_moves(self, game: Game) -> NDArray[np.floating[Any]]:
        """Return a value for each action of `game.action_masks("moves")`, and -inf for a masked one."""

    def act(self, env: Playable) -> int:
        game = game_of(env)
        if game.actions != self.actions:
            raise ValueError(f"{self.name} plays by moves, not by {game.actions}.")
        return 0 if game.over else int(np.argmax(self.rate_moves(game)))
