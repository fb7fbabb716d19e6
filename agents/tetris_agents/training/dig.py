"""`--algo dig`: relative value iteration for the network that `best` and `search` play `big-storm` with.

`dig.games` plays the games, and backs each stack up by one piece.
"""

from dataclasses import dataclass

from tetris_agents.dig.games import TrainingGames
from tetris_agents.dig.inputs import CODE_COUNT, COMMON_CODES
from tetris_agents.dig.rating import KIND, dig_model
from tetris_agents.shipped import is_a_storm
from tetris_agents.sparse.torch_network import TorchNetwork
from tetris_agents.training.devices import torch_threads
from tetris_agents.training.placement_settings import check_one_core, complete_for
from tetris_agents.training.runs import Run
from tetris_agents.training.settings import Machines, Settings, check_ranges, with_options
from tetris_agents.training.value_iteration import Examples, Schedule, iterate_by_piece, seed_learner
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
        check_ranges(self, learning_rate=1, temperature=1, height_cost=1)


def complete(settings: Settings, machines: Machines) -> Settings:
    check_one_core("dig", machines)
    if not is_a_storm(settings.task.rules):
        raise ValueError("--algo dig learns only the game of big-storm. Give --task big-storm.")
    return complete_for("placements", settings, with_options(DigOptions(), settings.options))


@torch_threads(1)  # The batches are too small to share.
def train(run: Run) -> None:
    options = with_options(DigOptions(), run.settings.options)
    generator = seed_learner(run)
    games = TrainingGames(_GAMES, options.temperature, generator)

    def play_round(weights: Weights) -> Examples:
        height_cost = options.height_cost + _FIRST_HEIGHT_COST * max(0, 1 - run.steps / _FADING_STEPS)
        codes, pieces, values = games.play(dig_model(weights), height_cost)
        return codes, pieces[:, None], values[:, None]

    schedule = Schedule(
        _GAMES, gradient_steps=1, batch=2 * _GAMES, replay=16 * _GAMES, learning_rate=options.learning_rate
    )
    network = TorchNetwork(KIND, CODE_COUNT, COMMON_CODES)
    iterate_by_piece(run, network, play_round, games.take_measures, schedule, generator)
