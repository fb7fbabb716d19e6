"""The agents that one evaluation or show loads, with their budgets."""

import contextlib
import copy
import os
import warnings

from tetris_agents.agent import Agent, as_agent
from tetris_agents.loading import load
from tetris_env.support.checks import finite_number, whole_number
from tetris_env.support.subclasses import is_users_subclass

_USERS_OF_BUDGETS = {"nodes": "rival", "think_ms": "a tbp: bot"}


def budget_of(agent: Agent) -> dict[str, float] | None:
    """Its "nodes" or "think_ms". A user's own agent has none, since there the names may mean anything."""
    names = () if is_users_subclass(agent) else _USERS_OF_BUDGETS
    return {name: getattr(agent, name) for name in names if hasattr(agent, name)} or None


class Entrants:
    """Turns policies into agents, and closes them all."""

    def __init__(self, trust_pickle: bool, nodes: int | None, think_ms: float | None) -> None:
        self._agents: list[Agent] = []
        self._trust_pickle = trust_pickle
        self._nodes = None if nodes is None else whole_number("nodes", nodes, 1)
        self._think_ms = None if think_ms is None else finite_number("think_ms", think_ms)
        self._used_budgets: set[str] = set()

    def add(self, policy: object) -> Agent:
        if isinstance(policy, str | os.PathLike):
            agent = load(policy, trust_pickle=self._trust_pickle, nodes=self._nodes, think_ms=self._think_ms)
            self._used_budgets.update(budget_of(agent) or ())
        else:
            agent = as_agent(policy)
        self._agents.append(agent)
        return agent

    def add_opponent(self, policy: object) -> Agent:
        """An agent that meets itself is copied, since it may remember things of its game."""
        agent = self.add(policy)
        if any(agent is other for other in self._agents[:-1]):
            try:
                self._agents[-1] = copy.deepcopy(agent)
            except Exception as error:
                raise ValueError(
                    f"{agent.name} cannot be copied to play against itself ({error}). Make two of it."
                ) from error
        return self._agents[-1]

    def close(self) -> None:
        with contextlib.ExitStack() as stack:  # The others are closed even if one fails.
            for agent in self._agents:
                stack.callback(agent.close)

    def warn_of_unused_budgets(self) -> None:
        for name, value in (("nodes", self._nodes), ("think_ms", self._think_ms)):
            if value is not None and name not in self._used_budgets:
                warnings.warn(
                    f"{name}={value:g} has no effect here: it is for {_USERS_OF_BUDGETS[name]}, "
                    "where that is given by name.",
                    stacklevel=1,
                )
