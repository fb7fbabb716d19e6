"""The agents that one evaluation or show loads, with their budgets."""

import contextlib
import os
import warnings

from tetris_agents.agent import Agent, as_agent
from tetris_agents.loading import load
from tetris_env.support.checks import finite_number, whole_number
from tetris_env.support.subclasses import is_users_subclass

_USERS_OF_BUDGETS = {"nodes": "rival", "think_ms": "a tbp: bot"}


def budget_of(agent: Agent) -> dict[str, float] | None:
    """Its "nodes" or "think_ms". In a user's own agent, those names may mean anything."""
    names = () if is_users_subclass(agent) else _USERS_OF_BUDGETS
    return {name: getattr(agent, name) for name in names if hasattr(agent, name)} or None


class Entrants(contextlib.ExitStack):
    """A context manager that turns policies into agents, and closes them at its end."""

    def __init__(self, trust_pickle: bool, nodes: int | None, think_ms: float | None) -> None:
        super().__init__()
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
        self.callback(agent.close)
        return agent

    def warn_of_unused_budgets(self) -> None:
        for name, value in (("nodes", self._nodes), ("think_ms", self._think_ms)):
            if value is not None and name not in self._used_budgets:
                warnings.warn(
                    f"{name}={value:g} has no effect here: it is for {_USERS_OF_BUDGETS[name]}, "
                    "where that is given by name.",
                    stacklevel=1,
                )
