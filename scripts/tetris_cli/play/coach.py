"""The built-in agent's two jobs in the keyboard game: hinting, and taking over."""

from __future__ import annotations

from concurrent.futures import Future
from typing import TYPE_CHECKING

import tetris_agents
from tetris_cli.play.match import Match
from tetris_env import Action, Game, Rules
from tetris_env.support.interrupts import in_background

if TYPE_CHECKING:
    from tetris_agents.agent import Agent, Suggestion

AGENT = "best"
KEY_MS = 80


class Coach:
    def __init__(self) -> None:
        self.hinting = False
        self.driving = False
        self.hint: Suggestion | None = None
        self._agents: dict[Rules, Future[Agent]] = {}
        self._hinted = False
        self._owed_ms = 0.0

    def is_loading(self, match: Match) -> bool:
        """Whether the agent is wanted and not ready yet."""
        return (self.hinting or self.driving) and not self._agent_for(match).done()

    def toggle_hint(self) -> None:
        self.hinting = not self.hinting
        self.reconsider()

    def reconsider(self) -> None:
        """Drop the hint, since the piece has changed."""
        self.hint, self._hinted = None, False

    def advance(self, match: Match, ms: float) -> None:
        if self.driving:
            match.assisted = True
            self._owed_ms += ms
            while self._owed_ms >= KEY_MS and not match.scene.over:
                self._owed_ms -= KEY_MS
                agent = self._agent_for(match).result()
                # Any key ends an entry delay.
                match.press_key(
                    Action(agent.act(match.game)) if match.game.has_piece else Action.NOOP, KEY_MS
                )
        if self.hinting and not self._hinted and match.game.has_piece:
            suggestions = self._agent_for(match).result().suggest(match.game, 1)
            self.hint, self._hinted = next(iter(suggestions), None), True

    def _agent_for(self, match: Match) -> Future[Agent]:
        rules = match.game.rules
        if rules not in self._agents:  # Its first use may compile, and the window must answer meanwhile.
            self._agents[rules] = in_background(lambda: _load_agent(rules))
        return self._agents[rules]


def _load_agent(rules: Rules) -> Agent:
    agent, warm_up = tetris_agents.load(AGENT), Game(rules)
    agent.suggest(warm_up, 1)
    warm_up.press(agent.act(warm_up))
    agent.reset()
    return agent
