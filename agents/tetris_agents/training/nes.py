"""`--algo nes`: fitted value iteration for the network that `best` and `search` play NES Tetris with.

`nes.games` plays the games, and backs each position up by one piece.
"""

from dataclasses import dataclass

import numpy as np

from tetris_agents.nes.games import TrainingGames
from tetris_agents.nes.inputs import CODE_COUNT, HEIGHT_CODES, check_fit
from tetris_agents.nes.network import KIND, WITH_PREVIEW, network_of, output_for
from tetris_agents.sparse.torch_network import TorchNetwork
from tetris_agents.training.devices import torch_threads
from tetris_agents.training.placement_settings import check_one_core, complete_for
from tetris_agents.training.runs import Run
from tetris_agents.training.settings import Machines, Settings, check_ranges, with_options
from tetris_agents.training.value_iteration import Examples, Schedule, iterate_by_piece, seed_learner
from tetris_agents.weights import Weights
from tetris_env.support.checks import whole_number

_GAMES = 1024


@dataclass(frozen=True)
class NesOptions:
    gradient_steps: int = 1
    """For each piece of all the games."""
    learning_rate: float = 0.0015
    """At the start. It falls in a straight line, to 0 when the budget is spent."""
    temperature: float = 0.15
    """Each game adds noise to the values of its moves, at its own scale up to this."""
    i_redeal_share: float = 0.5
    """Each game has its own share of the I pieces dealt again, up to this."""

    def __post_init__(self) -> None:
        whole_number("gradient_steps", self.gradient_steps, 1, 1000)
        check_ranges(self, learning_rate=1, temperature=10, i_redeal_share=1)


def complete(settings: Settings, machines: Machines) -> Settings:
    check_one_core("nes", machines)
    try:
        check_fit(settings.task.rules)
    except ValueError as error:
        raise ValueError(f"{error} Try --task nes.") from None
    return complete_for("moves", settings, with_options(NesOptions(), settings.options))


@torch_threads(1)  # The batches are too small to share.
def train(run: Run) -> None:
    options = with_options(NesOptions(), run.settings.options)
    generator = seed_learner(run)
    games = TrainingGames(run.settings.task, _GAMES, options.temperature, options.i_redeal_share, generator)

    def play_round(weights: Weights) -> Examples:
        codes, pieces, values = games.play(network_of(weights))
        return codes, np.column_stack([pieces, pieces + WITH_PREVIEW]), output_for(values)

    schedule = Schedule(
        _GAMES,
        options.gradient_steps,
        batch=2 * _GAMES,
        replay=8 * _GAMES,
        learning_rate=options.learning_rate,
    )
    network = TorchNetwork(KIND, CODE_COUNT, HEIGHT_CODES)
    iterate_by_piece(run, network, play_round, games.take_measures, schedule, generator)
