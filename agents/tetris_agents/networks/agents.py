"""The agents that play a trained network."""

import functools

import numpy as np
from numpy.typing import NDArray

from tetris_agents.agent import Agent, Playable, Suggestion, game_of
from tetris_agents.move_agent import MoveAgent
from tetris_agents.networks import afterstate_network
from tetris_agents.networks.actor import Actor
from tetris_agents.networks.afterstate_view import placements_of_slots
from tetris_agents.networks.frame_view import TAPS
from tetris_agents.networks.network import SCORED, Network
from tetris_agents.networks.scorer_inputs import is_valid
from tetris_agents.placement import PlacementAgent
from tetris_agents.placement.base import best_suggestions
from tetris_agents.placement.path_finder import PathFinder
from tetris_agents.support.agent_state import PerThread, agent_generator
from tetris_agents.weights import Weights
from tetris_env.actions import Action
from tetris_env.game import Game, action_kind
from tetris_env.rules import Rules

_SPARE_KEYS = 8
"""Beyond one for each column. A network that takes more keys for a piece is going round in circles."""
_KEYS_OF_TAPS = {int(button): key for key, button in TAPS.items()}


def network_agent(name: str, weights: Weights) -> Agent:
    """Return the agent of weights of kind "network" or "afterstate". Damaged ones raise `ValueError`."""
    if weights.kind == afterstate_network.KIND:
        return afterstate_network.AfterstateAgent(name, weights)
    network = Network.from_weights(weights)
    agents = {"keys": _KeyAgent, "frames": _ButtonAgent, "moves": _MoveRatingAgent}
    agent: Agent = agents.get(network.actions, _RatingAgent)(name, network)
    return agent


class _NetworkAgent(Agent):
    def __init__(self, name: str, network: Network) -> None:
        self.name = name
        self.network = network
        self._actor: Actor | None = None

    def actor_for(self, game: Game) -> Actor:
        actor, rules = self._actor, game.rules
        if actor is None or (actor.rules is not rules and actor.rules != rules):
            try:
                actor = self._actor = Actor(self.network, rules)
            except ValueError as error:
                raise ValueError(f"{self.name} cannot play this game: {str(error).rstrip('.')}.") from None
        return actor


class _MoveRatingAgent(_NetworkAgent, MoveAgent):
    """Plays the move that the network scores highest."""

    def rate_moves(self, game: Game) -> NDArray[np.float32]:
        actor, outputs = self.actor_for(game), len(self.network.layers[-1].bias)
        if self.network.obs_type not in SCORED and outputs != (count := game.action_count("moves")):
            raise ValueError(
                f"{self.name} cannot play this game: it learnt max_moves {outputs}, not {count}."
            )
        return np.nan_to_num(actor.scores(game)[0])


class _RatingAgent(_NetworkAgent, PlacementAgent):
    """Plays the placement that the network scores highest."""

    def rate(self, game: Game) -> NDArray[np.float32]:
        scores, _ = self.actor_for(game).scores(game)
        unmasked = game.action_masks("placements")
        if action_kind(self.network.actions).steers:
            if self.network.obs_type == "afterstates":
                scores = placements_of_slots(game, scores)
            unmasked &= is_valid(scores)
        return np.where(unmasked, np.nan_to_num(scores), -np.inf)


class _KeyAgent(Agent):
    """The network chooses the keys: a scorer takes the first of its best drop, and any other draws one.

    A scorer's keys assume open space. Where they get nowhere, the path finder takes the piece to the best
    drop within reach.
    """

    actions = "keys"

    def __init__(self, name: str, network: Network) -> None:
        self.name = name
        self._rater = _RatingAgent(name, network)
        self._finder = PathFinder()
        self._generator = PerThread(agent_generator(None))

    def reset(self, seed: int | None = None) -> None:
        self._generator.set(agent_generator(seed))

    def act(self, env: Playable) -> int:
        game = game_of(env)
        if game.actions != self.actions:
            raise ValueError(
                f"{self.name} presses keys, so it plays BigTetris-v0, and not by {game.actions}."
            )
        if keys := self._finder.keys_left(game):
            return keys[0]
        scores, first_keys = self._rater.actor_for(game).scores(game)
        if first_keys is None:
            return self._sample(scores)
        key = int(first_keys[scores.argmax()])
        if key == Action.HARD_DROP:
            return key
        is_circling = game.step_counts()[1] >= game.rules.width + _SPARE_KEYS
        if is_circling or not game.action_masks()[key]:
            return self._finder.plan(game, self._rater.rate(game))[0]
        return key

    def _sample(self, logits: NDArray[np.float32]) -> int:
        """The likeliest action tends to move back and forth."""
        return int((logits + self._generator.get().gumbel(size=len(logits))).argmax())

    def suggest(self, env: Playable, count: int = 3) -> list[Suggestion]:
        game = game_of(env)
        if not game.has_piece or self._rater.network.obs_type not in SCORED:
            return []
        ratings = self._finder.ratings_followed(game)
        return best_suggestions(game, self._rater.rate(game) if ratings is None else ratings, count)


class _ButtonAgent(_KeyAgent):
    """The same by frames, where a key is a tap of its button."""

    actions = "frames"

    def act(self, env: Playable) -> int:
        game = game_of(env)
        if game.actions != self.actions:
            raise ValueError(
                f"{self.name} holds buttons, so it plays BigTetris-Frames-v0, and not by {game.actions}."
            )
        if self._rater.is_on_a_route_by_frames(game):
            return self._rater.act(game)
        scores, first_buttons = self._rater.actor_for(game).scores(game)
        if first_buttons is None:
            return self._sample(scores)
        buttons = int(first_buttons[scores.argmax()])
        if (key := _KEYS_OF_TAPS.get(buttons)) is None:
            return buttons
        is_circling = game.step_counts()[1] >= _most_frames(game.rules)
        return self._rater.act(game) if is_circling or not game.action_masks("keys")[key] else buttons


@functools.lru_cache
def _most_frames(rules: Rules) -> int:
    """From one lock to the last tap of the next piece, if it does not go round in circles."""
    timing = rules.resolved_timing
    return max(timing.entry_delay) + timing.clear_delay + timing.clear_cycle + 2 * (rules.width + _SPARE_KEYS)
