"""A network applied to one game."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_agents.networks.afterstate_view import AfterstateView
from tetris_agents.networks.board_view import BoardView
from tetris_agents.networks.frame_view import FrameView
from tetris_agents.networks.key_table import KeyTable
from tetris_agents.networks.layers import run_layers
from tetris_agents.networks.move_view import MoveView
from tetris_agents.networks.network import Network, PixelParts
from tetris_agents.networks.pixel_view import IMAGE, PixelView
from tetris_agents.networks.scorer_inputs import INVALID_SCORE, Floats, ScorerInputs, View
from tetris_env import Rules
from tetris_env.env import TetrisEnv
from tetris_env.game import Game, action_kind


class Actor:
    """Computes what the SB3 policy did, under one set of rules."""

    def __init__(self, network: Network, rules: Rules) -> None:
        self.rules = rules
        self._network = network
        self._layers = network.layers_for(rules)
        self._view: View | None = None
        keys = action_kind(network.actions).steers
        if network.obs_type == "afterstates":
            space: Any = TetrisEnv(rules, actions=network.actions, obs_type="afterstates").observation_space
            slots = space["valid"].n
            self._view = AfterstateView(slots, keys=keys, hold=rules.hold)
        elif network.obs_type == "board" and network.actions == "moves":
            self._view = MoveView(len(rules.piece_names))
        elif network.obs_type == "board":
            self._view = BoardView(len(rules.piece_names), KeyTable(rules) if keys else None)
        if self._view is not None and network.actions == "frames":
            self._view = FrameView(self._view, action_kind("frames").count(rules))
        if network.pixel_parts is not None:
            self._view = PixelView(rules)

    def scores(self, game: Game) -> tuple[Floats, NDArray[np.int64] | None]:
        """A score for each action; or, from a scorer that steers, for each drop, with its first action."""
        observation = game.observe(self._network.obs_type, self._network.actions)
        if self._view is None:
            if self._network.obs_type == "pixels":
                observation = observation.transpose(2, 0, 1) / np.float32(255)
            return run_layers(self._layers, observation), None
        if (parts := self._network.pixel_parts) is not None:
            return self._logits_of_best_drop(self._view.drops({IMAGE: observation[None]}), parts), None
        drops = self._view.drops({name: part[None] for name, part in observation.items()})
        scores = run_layers(self._layers, drops.inputs[0])
        if drops.own_outputs is not None:
            scores = np.take_along_axis(scores, drops.own_outputs[0][:, None], 1)
        scores = (scores if drops.outputs is None else scores.T[drops.outputs[0]]).ravel()
        if drops.offsets is not None:
            scores = scores + drops.offsets[0]
        if "moves" in observation:
            unlisted = len(observation["moves"]) - len(scores)
            scores = np.concatenate([scores, np.full(unlisted, INVALID_SCORE, np.float32)])
        return scores, None if drops.first_keys is None else drops.first_keys[0]

    def _logits_of_best_drop(self, drops: ScorerInputs, parts: PixelParts) -> Floats:
        assert drops.shapes is not None and drops.offsets is not None and drops.first_keys is not None
        scores = drops.shapes[0] @ parts.shape_weight @ run_layers(self._layers, drops.inputs[0]).T
        logits: Floats = parts.route_logits[drops.first_keys[0, (scores.ravel() + drops.offsets[0]).argmax()]]
        return logits
