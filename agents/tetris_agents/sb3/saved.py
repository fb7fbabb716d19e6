"""A model that SB3 saved as a `.zip`. Opening one runs its pickles."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import sb3_contrib
import stable_baselines3 as sb3
from gymnasium import spaces
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.save_util import json_to_data

from tetris_agents.agent import ModelAgent
from tetris_agents.support.named_columns import has_slots, named_columns

# Each with a setting that only it stores, where several share a policy class. Subclasses come first.
_ALGORITHMS: tuple[tuple[type[BaseAlgorithm], str], ...] = (
    (sb3_contrib.MaskablePPO, "clip_range"),
    (sb3_contrib.RecurrentPPO, "clip_range"),
    (sb3_contrib.TRPO, "cg_max_steps"),
    (sb3.PPO, "clip_range"),
    (sb3.A2C, "n_steps"),
    (sb3_contrib.QRDQN, "exploration_rate"),
    (sb3.DQN, "exploration_rate"),
    (sb3_contrib.ARS, "n_delta"),
)


class SavedModelAgent(ModelAgent):
    """Its algorithm and its observation type are inferred from the file."""

    def __init__(self, name: str, path: Path) -> None:
        super().__init__(_load(path))
        self.name = name
        space = self.player.model.observation_space
        self.env_kwargs = {"obs_type": _likeliest_obs_type(space), **named_columns(space), **self.env_kwargs}


def _likeliest_obs_type(space: spaces.Space[Any]) -> str:
    if isinstance(space, spaces.Dict):
        return "afterstates" if has_slots(space) else "board"
    return "pixels" if len(space.shape or ()) == 3 else "features"


def _load(path: Path) -> BaseAlgorithm:
    try:
        with zipfile.ZipFile(path) as archive:
            data = json_to_data(archive.read("data").decode())
        algorithm = _algorithm_of(data)
        with path.open("rb") as file:
            # Playing needs no replay buffer, which could take gigabytes.
            return algorithm.load(file, device="cpu", custom_objects={"buffer_size": 1})
    except Exception as error:  # A pickle can fail in any way.
        raise ValueError(f"{path} cannot be opened as an SB3 model: {str(error) or repr(error)}") from error


def _algorithm_of(data: Mapping[str, Any]) -> type[BaseAlgorithm]:
    for algorithm, setting in _ALGORITHMS:
        if setting in data and issubclass(data["policy_class"], tuple(algorithm.policy_aliases.values())):
            return algorithm
    names = ", ".join(algorithm.__name__ for algorithm, _ in _ALGORITHMS)
    raise ValueError(f"its algorithm is none of {names}. Load it in a module, and give module:attribute.")
