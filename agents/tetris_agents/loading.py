"""From a name or a path to an agent."""

import importlib
import os
import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from tetris_agents.agent import Agent, RandomAgent, as_agent
from tetris_agents.placement.compiled import CompiledAgent
from tetris_agents.placement.published import PUBLISHED
from tetris_agents.shipped import best_weights
from tetris_agents.weights import BEST_FILE, LATEST_FILE, load_weights
from tetris_env.support.checks import nearest_hint

_BUILT_IN: Mapping[str, Callable[[str], Agent]] = {
    "random": lambda name: RandomAgent(),
    **dict.fromkeys(PUBLISHED, lambda name: CompiledAgent(name, PUBLISHED[name])),
    "best": lambda name: CompiledAgent(name, best_weights),
    "search": lambda name: CompiledAgent(name, best_weights, looks_ahead=True),
    "ppo": lambda name: _shipped_ppo(name),
}
AGENT_NAMES = tuple(_BUILT_IN)


def is_built_in(agent: object) -> bool:
    return isinstance(agent, str) and agent.strip().lower() in _BUILT_IN


def load(name_or_path: str | os.PathLike[str]) -> Agent:
    """Return a built-in agent, that of a weights file or a training run's folder, or `module:attribute`.

    A built-in name wins over a file of that name; write `./best` for the file.
    """
    text = os.fspath(name_or_path)
    if is_built_in(name_or_path):
        name = text.strip().lower()
        return _BUILT_IN[name](name)
    path = Path(os.path.expanduser(text))
    if text and os.path.isdir(path):
        for file in (path / BEST_FILE, path / LATEST_FILE):
            if file.exists():
                return _from_file(text, file)
        raise ValueError(f"{text} holds no weights: a training run's folder has best.json or latest.json.")
    if os.path.isfile(path):
        return _from_file(text, path)
    if re.fullmatch(r"\w[\w.]*:\w[\w.]*", text):
        return _from_module(text)
    raise ValueError(
        f"Unknown agent {text!r}. Give one of {', '.join(AGENT_NAMES)}, a training run's folder, a weights "
        f"file or module:attribute.{nearest_hint(text, AGENT_NAMES)}"
    )


def _shipped_ppo(name: str) -> Agent:
    from tetris_agents.shipped.ppo import ShippedPPO  # The other agents start without the networks' code.

    return ShippedPPO(name)


def _from_file(name: str, path: Path) -> Agent:
    if path.suffix.lower() == ".zip":
        raise ValueError(
            f"{path} looks like an SB3 checkpoint, which holds pickles and is not opened here. If it is your "
            "own, load it in a module and give module:attribute."
        )
    weights = load_weights(path)
    try:
        if weights.kind in CompiledAgent.KINDS:
            return CompiledAgent(name, weights)
        from tetris_agents.networks import network_agent

        return network_agent(name, weights)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _from_module(text: str) -> Agent:
    module_name, _, attributes = text.partition(":")
    if os.getcwd() not in sys.path:  # As `python -m` would have it; an installed command does not.
        sys.path.append(os.getcwd())
    try:
        found: object = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        raise ValueError(f"The agent {text!r} cannot be imported: {error}.") from None
    for attribute in attributes.split("."):
        if not hasattr(found, attribute):
            raise ValueError(f"The agent {text!r} has no {attribute!r}.{nearest_hint(attribute, dir(found))}")
        found = getattr(found, attribute)
    agent = as_agent(found)
    agent.name = text
    return agent
