"""Seating any agent in a match, whatever it observes and however it acts."""

import itertools
from collections.abc import Mapping
from typing import Any

from tetris_agents.agent import Agent, Forfeit, ModelAgent, Suggestion
from tetris_agents.move_agent import every_move
from tetris_env.actions import SPINS, Placement
from tetris_env.env import OBS_TYPES, TetrisEnv
from tetris_env.game import Game
from tetris_env.support.checks import whole_number
from tetris_env.tasks import MAX_STEPS_PER_PIECE
from tetris_env.versus import Match, MatchSnapshot


class Seat:
    """An agent that plays on the match itself."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent

    def choose(self, match: Match, seat: int) -> int:
        """Return the action of the match for this turn."""
        return self._ask(self._game_for(match, seat))

    def suggest(self, match: Match, seat: int, count: int) -> list[Suggestion]:
        return self.agent.suggest(self._game_for(match, seat), count)

    def _game_for(self, match: Match, seat: int) -> Game:
        return match.games[seat]

    def _ask(self, game: Game) -> int:
        last = game.action_count(game.actions) - 1
        return whole_number(f"The action of {self.agent.name}", self.agent.act(game), 0, last)


class _SeatAtCopy(Seat):
    """The agent plays on a copy of the position, which has its own observations and actions.

    The copy is a match, or for an agent that knows only games alone, an environment.
    """

    def __init__(self, agent: Agent, copy: Match | TetrisEnv) -> None:
        super().__init__(agent)
        self._copy = copy
        if isinstance(copy, TetrisEnv):  # Only now, so that a copy that `seat_for` rejects compiles nothing.
            copy.reset(seed=0)

    def choose(self, match: Match, seat: int) -> int:
        copy, game = self._game_for(match, seat), match.games[seat]
        if copy.actions == "keys":
            return self._steer(copy, game)
        action = self._ask(copy)
        if copy.actions != game.actions:
            return _move_to(copy.decode(action, copy.actions), game)
        # The list of moves is the same whatever `max_moves` is.
        return action % len(copy.listed_moves()) if copy.actions == "moves" else action

    def _game_for(self, match: Match, seat: int) -> Game:
        own, other = match.games[seat].clone_state(), match.games[1 - seat].clone_state()
        if isinstance(self._copy, Match):
            self._copy.restore_state(MatchSnapshot((own, other)))
            game: Game = self._copy.games[0]
        else:
            self._copy.restore_state(own)
            game = self._copy.game
        # No snapshot has the count of steps, by which a recurrent model knows a new game.
        game.call(lambda _, state: state.games["steps"].fill(match.turns))
        return game

    def _steer(self, copy: Game, game: Game) -> int:
        """Press its keys until the piece locks, and return the move that has the same effect."""
        assert isinstance(self._copy, TetrisEnv)
        start = copy.clone_state()
        for _ in range(MAX_STEPS_PER_PIECE):
            _, _, is_over, _, info = self._copy.step(self._ask(copy))
            if is_over or copy.pieces > game.pieces:
                break
        else:
            raise Forfeit(f"it pressed {MAX_STEPS_PER_PIECE:,} keys and locked no piece")
        steered = _stack_and_pieces(copy)
        for move in every_move(game):
            if move.spin == SPINS[info["spin"]]:
                copy.restore_state(start)
                copy.move(move.action)
                if _stack_and_pieces(copy) == steered:
                    return move.action
        raise Forfeit("its keys lost the game")  # By a hold that brought a piece with no room.


def seat_for(agent: Agent, match: Match, env_kwargs: Mapping[str, Any]) -> Seat:
    """`env_kwargs` say what the agent is shown. A model is shown what it was made for."""
    actions = match.actions if agent.adapts_actions else agent.actions or match.actions
    if actions == "frames":
        raise ValueError(f"{agent.name} holds buttons by frames, and a match goes by turns of one piece.")
    if actions != match.actions and match.actions != "moves":
        raise ValueError(f"{agent.name} plays by {actions}, and so needs a match by moves.")
    if actions == match.actions and not (env_kwargs or isinstance(agent, ModelAgent)):
        return Seat(agent)
    keywords = {"attack_table": match.attack_table, "obs_type": "board", **env_kwargs}
    if not isinstance(agent, ModelAgent):
        return _SeatAtCopy(agent, _copy_of(match, actions, actions == "keys", keywords))
    obs_types = [keywords["obs_type"], *(() if "afterstate_features" in keywords else OBS_TYPES)]
    for obs_type, is_alone in itertools.product(obs_types, (True,) if actions == "keys" else (False, True)):
        copy = _copy_of(match, actions, is_alone, keywords | {"obs_type": obs_type})
        game = copy.games[0] if isinstance(copy, Match) else copy.game
        if agent.player.inputs.fits(game.env_observation_space()):
            return _SeatAtCopy(agent, copy)
    return _SeatAtCopy(agent, _copy_of(match, actions, True, keywords))  # Its first move says what is wrong.


def _copy_of(match: Match, actions: str, is_alone: bool, keywords: dict[str, Any]) -> Match | TetrisEnv:
    if not is_alone:
        return Match(match.rules, actions, **keywords)
    keywords = {name: value for name, value in keywords.items() if name != "attack_table"}
    return TetrisEnv(match.rules, actions=actions, extra_info=["spin"], **keywords)


def _move_to(drop: Placement, game: Game) -> int:
    """The move of a straight drop; or, if a high stack keeps the keys from it, the first unmasked move."""
    lock = drop.hold, drop.cells, drop.spin
    found = (move.action for move in every_move(game) if (move.hold, move.cells, move.spin) == lock)
    return next(found, int(game.action_masks("moves").argmax()))


def _stack_and_pieces(game: Game) -> tuple[object, ...]:
    scene = game.scene()
    return scene.cells.tobytes(), scene.piece, scene.hold, scene.queue
