"""`--algo value`: fitted value iteration for a small network of the board that a drop leaves.

`placement.network` describes the network, and `placement.backups` what it is fitted to.
"""

import dataclasses
import math
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from tetris_agents.placement.backups import DRAWS, walk
from tetris_agents.placement.models import check_fit, model_of
from tetris_agents.placement.network import DENSE_INPUTS, LEAK, code_count
from tetris_agents.placement.sheet import CODES_PER_COLUMN, SHEET
from tetris_agents.training.devices import check_device, torch_threads
from tetris_agents.training.runs import Run
from tetris_agents.training.settings import Machines, Settings, with_options
from tetris_agents.training.trials import complete_for_placements, measure_for_a_while
from tetris_agents.weights import Weights
from tetris_env.core.batch_state import Games
from tetris_env.core.step_config import Setting
from tetris_env.core.stepper import Batch
from tetris_env.engine.game.drops import BAND, new_drops
from tetris_env.engine.jit.lanes import LANES
from tetris_env.rules import Rules
from tetris_env.support.checks import whole_number
from tetris_env.support.seeds import take_key

# Typical sizes of the dense inputs, from row transitions to well runs. They are divided by these in training.
_DENSE_SCALES = np.array([16, 8, 4, 16, 16, 4, 2, 16], np.float32)


@dataclass(frozen=True)
class ValueOptions:
    hidden: int = 64
    """Units in the first layer: a multiple of 32."""
    gamma: float = 0.97
    walkers: int = 1024
    """Games played side by side. Each step of them all is one batch."""
    learning_rate: float = 0.004
    """At the start. It falls in a straight line, to 0 when the budget is spent."""
    malice: float = 1.0
    """Each game is dealt pieces in proportion to risk ** m, with its own m from 0 to this.

    At 1 it passes through the boards that lead to a loss, however rare they are in fair play.
    """
    temperature: float = 0.2
    """Each game draws its drops from a softmax of their values, at its own temperature up to this."""

    def __post_init__(self) -> None:
        whole_number("walkers", self.walkers, 16, 100_000)
        for name, most in (("gamma", 1), ("learning_rate", 1), ("malice", 4), ("temperature", 10)):
            if not 0 < getattr(self, name) <= most:
                raise ValueError(f"{name} must be above 0 and at most {most}; got {getattr(self, name)}.")


class _Network(torch.nn.Module):
    def __init__(self, rules: Rules, hidden: int) -> None:
        super().__init__()
        self._size = {"width": rules.width, "height": rules.height}
        self._centre = np.array([2 * rules.height, rules.width, 0, 0, 0, 0, 3, 0], np.float32)
        self.codes = torch.nn.Parameter(0.03 * torch.randn(code_count(rules.width, rules.height), hidden))
        self.dense = torch.nn.Linear(DENSE_INPUTS, hidden)
        self.second = torch.nn.Linear(hidden, LANES)
        self.output = torch.nn.Linear(LANES, 1)
        # Starting switched on, and near the values, keeps the first big steps from killing units.
        torch.nn.init.constant_(self.second.bias, 0.5)
        torch.nn.init.constant_(self.output.bias, 2.0)

    def forward(self, codes: NDArray[np.int64], dense: NDArray[np.float32]) -> torch.Tensor:
        device = self.codes.device
        hidden = torch.nn.functional.embedding_bag(
            torch.as_tensor(codes, device=device), self.codes, mode="sum"
        )
        hidden = hidden + self.dense(torch.as_tensor((dense - self._centre) / _DENSE_SCALES, device=device))
        values: torch.Tensor = self.output(torch.nn.functional.leaky_relu(self.second(hidden.relu()), LEAK))
        return values[:, 0]

    def arrays(self) -> dict[str, NDArray[np.float32]]:
        return {name: value.detach().cpu().numpy() for name, value in self.named_parameters()}

    def weights(self) -> Weights:
        """In the kernels' layout, with the scaling of the dense inputs folded in."""
        own = self.arrays()
        dense = own["dense.weight"].T / _DENSE_SCALES[:, None]
        arrays = {
            "codes": own["codes"],
            "dense": np.vstack([dense, own["dense.bias"] - self._centre @ dense]),
            "second": np.vstack([own["second.weight"].T, own["second.bias"]]),
            "output": np.append(own["output.weight"], own["output.bias"]),
        }
        return Weights("value", arrays, self._size)


class _Walkers:
    def __init__(self, rules: Rules, options: ValueOptions, generator: np.random.Generator) -> None:
        count, pieces = options.walkers, len(rules.piece_names)
        self._generator = generator
        self._games = Games(rules, count)
        Batch(self._games, Setting(rules, "keys")).reset([take_key(generator) for _ in range(count)])
        self._work = new_drops(pieces), np.zeros(pieces, SHEET), np.zeros((2, pieces))
        self._habits = generator.uniform((0, 0.01), (1, 1), (count, 2)) * (
            options.malice,
            options.temperature,
        )
        self._codes = np.zeros((count, CODES_PER_COLUMN * rules.width), np.int64)
        self._dense = np.zeros((count, DENSE_INPUTS), np.float32)
        self._described = np.zeros(count, np.bool_)

    def step(self, weights: Weights) -> tuple[NDArray[np.int64], NDArray[np.float32], NDArray[np.float32]]:
        """Return the inputs of the boards that the games stood on, and their estimates."""
        known = self._described.copy()
        codes, dense, estimates = self._codes[known], self._dense[known], np.empty(len(known), np.float32)
        draws, out = (
            self._generator.random((len(known), DRAWS)),
            (estimates, self._codes, self._dense, self._described),
        )
        walk(self._games.specs, self._games.state, self._work, model_of(weights), self._habits, draws, out)
        return codes, dense, estimates[known]


def complete(settings: Settings, machines: Machines) -> Settings:
    if machines.workers > 1 or machines.ray_address:
        raise ValueError("--algo value runs in one process; --workers and --ray are for --algo cma.")
    rules, options = settings.task.rules, with_options(ValueOptions(), settings.options)
    if rules.rows > BAND:
        raise ValueError(
            f"--algo value takes grids of up to {BAND} rows, and this one has {rules.rows}. "
            "Try --task research-10x10, or --algo cma."
        )
    weights = _Network(rules, whole_number("hidden", options.hidden, 1, 4096)).weights()
    check_fit(weights, rules)
    model_of(weights)
    check_device(machines.device)
    return dataclasses.replace(complete_for_placements(settings), options=vars(options))


@torch_threads(1)  # The batches are too small to share.
def train(run: Run) -> None:
    task, options = run.settings.task, with_options(ValueOptions(), run.settings.options)
    generator = np.random.default_rng([run.settings.seed, run.steps])
    torch.manual_seed(run.settings.seed)
    network = _Network(task.rules, options.hidden).to(run.machines.device)
    if saved := run.saved_state:
        shapes = {name: array.shape for name, array in network.arrays().items()}
        network.load_state_dict(
            {name: torch.tensor(saved.array(name, shape)) for name, shape in shapes.items()}
        )
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    walkers = _Walkers(task.rules, options, generator)
    walkers.step(network.weights())
    measure_for_a_while(network.weights(), task, generator, 1)  # Compiles, before the clock starts.
    recorded_steps = run.steps
    while not run.finished:
        codes, dense, estimates = walkers.step(network.weights())
        targets = torch.as_tensor(estimates - math.log(options.gamma), device=run.machines.device)
        loss = torch.nn.functional.mse_loss(network(codes, dense), targets, reduction="sum") / options.walkers
        optimizer.param_groups[0]["lr"] = options.learning_rate * (1 - run.share_used)
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
        run.advance(options.walkers)
        if run.record_due:
            weights = network.weights()
            measures = measure_for_a_while(weights, task, generator, run.steps - recorded_steps)
            recorded_steps = run.steps
            # So few games would crown a lucky network. The learning rate falls, and the latest is the best.
            state = Weights("value-state", network.arrays())
            run.record(measures | {"loss": loss.item()}, merit=run.steps, weights=weights, state=state)
