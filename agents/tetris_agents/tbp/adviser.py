"""Asking one of our agents about a position that a frontend has described."""

import dataclasses
import functools

from tetris_agents.agent import Agent, as_action
from tetris_agents.move_agent import MoveAgent
from tetris_agents.tbp.moves import PIECES, Move
from tetris_agents.tbp.position import GUIDELINE, Position
from tetris_agents.user_models.player import what_it_does
from tetris_env.actions import Placement
from tetris_env.env import TetrisEnv
from tetris_env.rules import MAX_PREVIEW, RULE_FIELDS, Rules

MOST_MOVES = 8
"""A suggestion lists so many, in case the frontend's keys cannot reach the first."""

_TRIAL = Position(queue="".join(PIECES * 2), bag=frozenset(PIECES))


class Adviser:
    """The agent is shown only real pieces: its rules have a preview as long as the queue allows."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self._envs: dict[Rules, TetrisEnv] = {}

    def prepare(self) -> None:
        """Compile all that a game needs. Raise `ValueError` if the agent cannot play it."""
        _TRIAL.after(self.moves(_TRIAL)[0])

    def moves(self, position: Position) -> list[Move]:
        """Best first; none if there is no piece, or no room for it."""
        return self._moves(position.with_preview(self._longest_preview)) if position.queue else []

    @functools.cached_property
    def _longest_preview(self) -> int:
        """Some networks take only the length that they learnt with. A user's policy expects guideline's."""
        if self.agent.actions in ("keys", "frames"):
            own = what_it_does(self.agent.actions)
            raise ValueError(f"{self.agent.name} {own}, and a bot must name moves or placements.")
        longest = MAX_PREVIEW if self.agent.adapts_actions else GUIDELINE.preview
        refusals = {}
        for preview in range(longest, 0, -1):
            try:
                self._moves(_TRIAL.with_preview(preview))
            except ValueError as refusal:
                refusals[preview] = refusal
            else:
                return preview
        raise refusals[GUIDELINE.preview]

    def _moves(self, position: Position) -> list[Move]:
        # The engine's hold needs a preview. A held piece gives the same choice there as in the hold.
        if len(position.queue) == 1:
            position = dataclasses.replace(position, queue=position.queue + position.hold, hold="")
        preview = len(position.queue) - 1
        randomizer = "uniform" if position.bag is None else "bag"
        rules = GUIDELINE.replace(preview=preview, hold=preview > 0, randomizer=randomizer)
        if (snapshot := position.snapshot(rules)) is None:
            return []
        env = self._env_for(rules)
        env.restore_state(snapshot)
        return list(dict.fromkeys(map(Move.of, self._ranked(env)[:MOST_MOVES])))

    def _ranked(self, env: TetrisEnv) -> list[Placement]:
        reachable = env.game.placements("moves")
        if isinstance(self.agent, MoveAgent):
            ratings = self.agent.rate_moves(env.game)
            return sorted(reachable, key=lambda each: -ratings[each.action])
        chosen = env.game.decode(as_action(self.agent.name, self.agent.act(env)), env.actions)
        # A straight drop can be out of the keys' reach, behind a high stack.
        return [Move.of(chosen).find_in(reachable) or reachable[0]]

    def _env_for(self, rules: Rules) -> TetrisEnv:
        if rules not in self._envs:
            agent = self.agent
            actions = "moves" if agent.adapts_actions else agent.actions or "moves"
            shown = {k: v for k, v in agent.env_kwargs.items() if k not in {"rules", *RULE_FIELDS}}
            self._envs[rules] = TetrisEnv(rules, actions=actions, **shown)
        return self._envs[rules]
