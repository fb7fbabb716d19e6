"""`--algo value`: fitted value iteration for a small network of the board that a drop leaves.

`placement.value_network` describes the network, and `placement.backups` what it is fitted to.
"""

import dataclasses
from dataclasses import dataclass, field

import torch

from tetris_agents.placement.backups import ExampleGames, Examples
from tetris_agents.placement.models import check_fit, network_model
from tetris_agents.placement.torch_network import TorchNetwork
from tetris_agents.placement.value_inputs import block_count, upgraded_table
from tetris_agents.shipped import shipped_weights
from tetris_agents.training.devices import check_device, torch_threads
from tetris_agents.training.placement_settings import complete_for
from tetris_agents.training.runs import Run
from tetris_agents.training.settings import Machines, Settings, check_ranges, with_options
from tetris_agents.training.trials import measure_briefly
from tetris_agents.training.value_iteration import RoundResult, descend, iterate, seed_learner
from tetris_agents.weights import Weights
from tetris_env.engine.api import BAND, LANES
from tetris_env.rules import Rules
from tetris_env.support.checks import whole_number
from tetris_env.support.memory import require_memory

_BATCH = 512
_BYTES_PER_CODE = 16  # An `int32`, in up to four copies.


@dataclass(frozen=True)
class ValueOptions:
    hidden: int = 64
    """Units in the first layer: a multiple of 32."""
    gamma: float = 0.97
    walkers: int = 1024
    """Games played side by side."""
    n_steps: int = 4
    """The pieces that each game plays between two rounds of updates."""
    n_epochs: int = 3
    td_lambda: float = 0.5
    learning_rate: float = 0.003
    """At the start. It falls in a straight line, to 0 when the budget is spent."""
    malice: float = field(default=1.0, metadata={"name": "adversity"})
    """Each game is dealt pieces in proportion to risk ** a, with its own a from 0 to this adversity.

    At 1 it passes through the boards that lead to a loss, however rare they are in fair play.
    """
    temperature: float = 0.2
    """Each game draws its drops from a softmax of their values, at its own temperature up to this."""
    mirror: bool = True
    """Whether half the examples are flipped from left to right, where the set of pieces allows that."""
    linear_below: int = 0
    """The trained agent plays by the general linear weights while the stack is lower than this."""

    def __post_init__(self) -> None:
        whole_number("walkers", self.walkers, 16, 100_000)
        whole_number("n_steps", self.n_steps, 1, 1000)
        whole_number("n_epochs", self.n_epochs, 1, 100)
        whole_number("linear_below", self.linear_below, 0, BAND)
        check_ranges(self, td_lambda=1)
        for name, value, most in (
            ("gamma", self.gamma, 1),
            ("learning_rate", self.learning_rate, 1),
            ("adversity (or malice)", self.malice, 4),
            ("temperature", self.temperature, 10),
        ):
            if not 0 < value <= most:
                raise ValueError(f"{name} must be above 0 and at most {most}; got {value}.")


def complete(settings: Settings, machines: Machines) -> Settings:
    if machines.workers > 1 or machines.ray_address:
        raise ValueError("--algo value runs in one process; --workers and --ray are for --algo cma.")
    rules, options = settings.task.rules, with_options(ValueOptions(), settings.options)
    if rules.rows > BAND:
        raise ValueError(
            f"--algo value takes grids of up to {BAND} rows, and this one has {rules.rows}. "
            "Try --task research-10x10, or --algo cma."
        )
    weights = TorchNetwork(rules, whole_number("hidden", options.hidden, 1, 4096)).weights()
    check_fit(weights, rules)
    network_model(weights)
    codes = options.walkers * options.n_steps * block_count(rules.width) * LANES
    require_memory("A round of examples", codes * _BYTES_PER_CODE, "Use fewer walkers or n_steps.")
    check_device(machines.device)
    return complete_for("placements", settings, options)


@torch_threads(1)  # The batches are too small to share.
def train(run: Run) -> None:
    task, options = run.settings.task, with_options(ValueOptions(), run.settings.options)
    generator = seed_learner(run)
    network = TorchNetwork(task.rules, options.hidden).to(run.machines.device)
    network.restore(run.saved_state and _upgraded(run.saved_state, task.rules))
    optimizer = torch.optim.Adam(network.parameters(), options.learning_rate, fused=True)
    games = ExampleGames(task.rules, options.walkers, options.malice, options.temperature, generator)

    def play(pieces: int) -> Examples:
        return games.play(network_model(network.weights()), pieces, options.gamma, options.td_lambda)

    def weights() -> Weights:
        return _with_linear(network.weights(), options.linear_below)

    measured_at, squared_errors = run.steps, 0.0

    def learn_round() -> RoundResult:
        nonlocal squared_errors
        examples = play(options.n_steps)
        for _ in range(options.n_epochs):
            squared_errors += _fit(network, optimizer, games.shuffled(examples, options.mirror))
        return RoundResult(options.walkers * options.n_steps)

    def take_measures() -> dict[str, float]:
        nonlocal measured_at, squared_errors
        steps = run.steps - measured_at
        loss = squared_errors / steps / options.n_epochs
        measured_at, squared_errors = run.steps, 0.0
        return measure_briefly(weights(), task, generator, steps // 2) | {"loss": loss}

    # These compile the kernels, before the clock starts.
    network(*play(2)[:2])
    measure_briefly(weights(), task, generator, 1)
    iterate(run, network, optimizer, learn_round, take_measures, weights)


def _fit(network: TorchNetwork, optimizer: torch.optim.Optimizer, examples: Examples) -> float:
    """Take one pass over the examples, and return the sum of their squared errors."""
    total = 0.0
    for start in range(0, len(examples.targets), _BATCH):
        codes, dense, targets = (array[start : start + _BATCH] for array in examples)
        values = network(codes, dense)
        loss = torch.nn.functional.mse_loss(values, torch.as_tensor(targets).to(values), reduction="sum")
        descend(optimizer, loss / _BATCH)
        total += loss.item()
    return total


def _upgraded(state: Weights, rules: Rules) -> Weights:
    """A run of release 1.0.0 has a smaller table of codes."""
    codes = upgraded_table(state.array("codes", (None, None)), rules.width, rules.height)
    return dataclasses.replace(state, arrays={**state.arrays, "codes": codes})


def _with_linear(network: Weights, linear_below: int) -> Weights:
    if not linear_below:
        return network
    linear = shipped_weights("general")
    settings = {**network.settings, **linear.settings, "linear_below": linear_below}
    return Weights(network.kind, {**network.arrays, **linear.arrays}, settings)
