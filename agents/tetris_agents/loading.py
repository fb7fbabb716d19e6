"""From a name or a path to an agent."""

import os
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path

from tetris_agents.agent import Agent, RandomAgent, as_agent
from tetris_agents.placement.compiled import CompiledAgent
from tetris_agents.placement.published import PUBLISHED
from tetris_agents.shipped.best import ShippedBest
from tetris_agents.support.importing import import_attribute, names_an_attribute
from tetris_agents.tbp import names_a_bot
from tetris_agents.weights import BEST_FILE, LATEST_FILE, load_weights
from tetris_env.support.checks import flag, nearest_hint
from tetris_env.support.extras import require

_BUILT_IN: Mapping[str, Callable[[str], Agent]] = {
    "random": lambda name: RandomAgent(),
    **dict.fromkeys(PUBLISHED, lambda name: CompiledAgent(name, PUBLISHED[name])),
    "best": lambda name: ShippedBest(name),
    "search": lambda name: ShippedBest(name, looks_ahead=True),
    "ppo": lambda name: _shipped_ppo(name),
}
_RIVAL = "rival"
AGENT_NAMES = (*_BUILT_IN, _RIVAL)


def is_built_in(agent: object) -> bool:
    return isinstance(agent, str) and agent.strip().lower() in AGENT_NAMES


def load(
    name_or_path: str | os.PathLike[str],
    *,
    trust_pickle: bool = False,
    nodes: int | None = None,
    think_ms: float | None = None,
) -> Agent:
    """Return a built-in agent, that of a weights file or a training run's folder, or `module:attribute`.

    A built-in name wins over a file of that name; write `./best` for the file. With `trust_pickle`, the
    file may be an SB3 `.zip`. `nodes` is the budget of `rival`, and `think_ms` that of `tbp:COMMAND`,
    an outside bot.
    """
    text, trust_pickle = os.fspath(name_or_path), flag("trust_pickle", trust_pickle)
    if is_built_in(name_or_path):
        name = text.strip().lower()
        return _shipped_rival(name, nodes) if name == _RIVAL else _BUILT_IN[name](name)
    if names_a_bot(name_or_path):
        from tetris_agents.tbp.outside_bot import load_bot

        return load_bot(text, think_ms)
    path = Path(os.path.expanduser(text))
    if text and os.path.isdir(path):
        for file in (path / BEST_FILE, path / LATEST_FILE):
            if file.exists():
                return _from_file(text, file, nodes)
        raise ValueError(f"{text} holds no weights: a training run's folder has best.json or latest.json.")
    if os.path.isfile(path):
        return (
            _from_zip(text, path, trust_pickle)
            if path.suffix.lower() == ".zip"
            else _from_file(text, path, nodes)
        )
    if names_an_attribute(text):
        agent = as_agent(import_attribute("agent", text))
        agent.name = text
        return agent
    raise ValueError(
        f"Unknown agent {text!r}. Give one of {', '.join(AGENT_NAMES)}, a training run's folder, a weights "
        f"file, module:attribute or tbp:COMMAND.{nearest_hint(text, AGENT_NAMES)}"
    )


def _shipped_ppo(name: str) -> Agent:
    from tetris_agents.shipped.ppo import ShippedPPO  # The other agents start without the networks' code.

    return ShippedPPO(name)


def _shipped_rival(name: str, nodes: int | None) -> Agent:
    from tetris_agents.shipped.rival import ShippedRival

    return ShippedRival(name, nodes)


def _from_zip(name: str, path: Path, trust_pickle: bool) -> Agent:
    if not trust_pickle:
        raise ValueError(
            f"{path} looks like an SB3 checkpoint, which holds pickles: opening it can run any code. If you "
            "trust its maker, add --trust-pickle, or trust_pickle=True in Python."
        )
    agent: Agent = require("tetris_agents.sb3.saved", "train").SavedModelAgent(name, path)
    return agent


def _from_file(name: str, path: Path, nodes: int | None) -> Agent:
    if path.suffix.lower() in (".pt", ".pth") and zipfile.is_zipfile(path):
        raise ValueError(
            f"{path} looks like a torch file, which does not say how to play. Export the network with "
            "tetris_agents.save_network, or give a function that uses it as module:attribute."
        )
    weights = load_weights(path)
    try:
        if weights.kind in CompiledAgent.KINDS:
            return CompiledAgent(name, weights)
        if weights.kind == _RIVAL:
            from tetris_agents.rival.agent import Rival

            return Rival(name, weights, nodes)
        if weights.kind == "nes":
            from tetris_agents.nes.agent import NesAgent

            return NesAgent(name, weights)
        if weights.kind == "dig":
            from tetris_agents.dig.agent import DigAgent

            return DigAgent(name, weights)
        from tetris_agents.networks import network_agent

        return network_agent(name, weights)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
