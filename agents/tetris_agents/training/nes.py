"""`--algo nes`: fitted value iteration for the network that `best` and `search` play NES Tetris with.

`nes.games` plays the games, and backs each position up by one piece.
"""

import dataclasses
from dataclasses import dataclass

import numpy as np
import torch

from tetris_agents.nes.games import TrainingGames
from tetris_agents.nes.inputs import CODE_COUNT, HEIGHT_CODES, check_fit
from tetris_agents.nes.network import KIND, WITH_PREVIEW, network_of, output_for
from tetris_agents.sparse.torch_network import TorchNetwork
from tetris_agents.training.devices import torch_threads
from tetris_agents.training.runs import Run
from tetris_agents.training.settings import Machines, Settings, with_options
from tetris_agents.training.trials import complete_for
from tetris_agents.training.value_iteration import Examples, Schedule, fit
from tetris_agents.weights import Weights
from tetris_env.support.checks import whole_number

_GAMES = 1024


@dataclass(frozen=True)
class NesOptions:
    updates: int = 1
    """For each piece of all the games."""
    learning_rate: float = 0.0015
    """At the start. It falls in a straight line, to 0 when the budget is spent."""
    temperature: float = 0.15
    """Each game adds noise to the values of its moves, at its own scale up to this."""
    drought: float = 0.5
    """Each game has its own share of the I pieces dealt again, up to this."""

    def __post_init__(self) -> None:
        whole_number("updates", self.updates, 1, 1000)
        for name, limit in {"learning_rate": 1, "temperature": 10, "drought": 1}.items():
            if not 0 <= getattr(self, name) <= limit:
                raise ValueError(f"{name} must be from 0 to {limit}; got {getattr(self, name)}.")


def complete(settings: Settings, machines: Machines) -> Settings:
    if machines != Machines():
        raise ValueError("--algo nes runs on one core, so it takes no --workers, --ray or --device.")
    try:
        check_fit(settings.task.rules)
    except ValueError as error:
        raise ValueError(f"{error} Try --task nes.") from None
    options = with_options(NesOptions(), settings.options)
    return dataclasses.replace(complete_for("moves", settings), options=vars(options))


@torch_threads(1)  # The batches are too small to share.
def train(run: Run) -> None:
    options = with_options(NesOptions(), run.settings.options)
    generator = np.random.default_rng([run.settings.seed, run.steps])
    torch.manual_seed(run.settings.seed)
    games = TrainingGames(run.settings.task, _GAMES, options.temperature, options.drought, generator)

    def play_round(weights: Weights) -> Examples:
        codes, pieces, values = games.play(network_of(weights))
        return codes, np.column_stack([pieces, pieces + WITH_PREVIEW]), output_for(values)

    schedule = Schedule(_GAMES, options.updates, 2 * _GAMES, 8 * _GAMES, options.learning_rate)
    fit(
        run,
        TorchNetwork(KIND, CODE_COUNT, HEIGHT_CODES),
        play_round,
        games.take_measures,
        schedule,
        generator,
    )
