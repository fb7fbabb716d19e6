"""`--algo dig`: relative value iteration for the network that `best` and `search` play `big-storm` with.

`dig.games` plays the games, and backs each stack up by one piece.
"""

import dataclasses
from dataclasses import dataclass

import numpy as np
import torch

from tetris_agents.dig.games import TrainingGames
from tetris_agents.dig.inputs import CODE_COUNT, COMMON_CODES
from tetris_agents.dig.rating import KIND, dig_model
from tetris_agents.shipped import is_a_storm
from tetris_agents.sparse.torch_network import TorchNetwork
from tetris_agents.training.devices import torch_threads
from tetris_agents.training.runs import Run
from tetris_agents.training.settings import Machines, Settings, with_options
from tetris_agents.training.trials import complete_for
from tetris_agents.training.value_iteration import Examples, Schedule, fit
from tetris_agents.weights import Weights

_GAMES = 512
_FIRST_HEIGHT_COST, _FADING_STEPS = 0.05, 700_000
"""A beginner digs nothing, whatever it does. This cost, which soon fades, teaches it to stack."""


@dataclass(frozen=True)
class DigOptions:
    learning_rate: float = 0.002
    """At the start. It falls in a straight line, to 0 when the budget is spent."""
    temperature: float = 0.02
    """Each game adds noise to the ratings of its drops, at its own scale up to this."""
    height_cost: float = 0.002
    """In rows dug: what each piece pays for each row of the pile on the garbage."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 <= value <= 1:
                raise ValueError(f"{name} must be from 0 to 1; got {value}.")


def complete(settings: Settings, machines: Machines) -> Settings:
    if machines != Machines():
        raise ValueError("--algo dig runs on one core, so it takes no --workers, --ray or --device.")
    if not is_a_storm(settings.task.rules):
        raise ValueError("--algo dig learns only the game of big-storm. Give --task big-storm.")
    options = with_options(DigOptions(), settings.options)
    return dataclasses.replace(complete_for("placements", settings), options=vars(options))


@torch_threads(1)  # The batches are too small to share.
def train(run: Run) -> None:
    options = with_options(DigOptions(), run.settings.options)
    generator = np.random.default_rng([run.settings.seed, run.steps])
    torch.manual_seed(run.settings.seed)
    games = TrainingGames(_GAMES, options.temperature, generator)

    def play_round(weights: Weights) -> Examples:
        height_cost = options.height_cost + _FIRST_HEIGHT_COST * max(0, 1 - run.steps / _FADING_STEPS)
        codes, pieces, values = games.play(dig_model(weights), height_cost)
        return codes, pieces[:, None], values[:, None]

    schedule = Schedule(_GAMES, 1, 2 * _GAMES, 16 * _GAMES, options.learning_rate)
    fit(
        run,
        TorchNetwork(KIND, CODE_COUNT, COMMON_CODES),
        play_round,
        games.take_measures,
        schedule,
        generator,
    )
