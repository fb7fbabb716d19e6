"""`--algo value`: fitted value iteration for a small network of the board that a drop leaves.

`placement.value_network` describes the network, and `placement.backups` what it is fitted to.
"""

import dataclasses
import math
from dataclasses import dataclass, field

import numpy as np
import torch
from numpy.typing import NDArray

from tetris_agents.placement.backups import ExampleGames
from tetris_agents.placement.models import check_fit, network_model
from tetris_agents.placement.value_network import DENSE_INPUTS, LEAK, code_count
from tetris_agents.training.devices import check_device, torch_threads
from tetris_agents.training.parameters import arrays_of, restore
from tetris_agents.training.runs import Run
from tetris_agents.training.settings import Machines, Settings, with_options
from tetris_agents.training.trials import complete_for, measure_briefly
from tetris_agents.weights import Weights
from tetris_env.engine.api import BAND, LANES
from tetris_env.rules import Rules
from tetris_env.support.checks import whole_number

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
    malice: float = field(default=1.0, metadata={"name": "adversity"})
    """Each game is dealt pieces in proportion to risk ** a, with its own a from 0 to this adversity.

    At 1 it passes through the boards that lead to a loss, however rare they are in fair play.
    """
    temperature: float = 0.2
    """Each game draws its drops from a softmax of their values, at its own temperature up to this."""

    def __post_init__(self) -> None:
        whole_number("walkers", self.walkers, 16, 100_000)
        for name, value, most in (
            ("gamma", self.gamma, 1),
            ("learning_rate", self.learning_rate, 1),
            ("adversity (or malice)", self.malice, 4),
            ("temperature", self.temperature, 10),
        ):
            if not 0 < value <= most:
                raise ValueError(f"{name} must be above 0 and at most {most}; got {value}.")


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

    def weights(self) -> Weights:
        """In the kernels' layout, with the scaling of the dense inputs folded in."""
        own = arrays_of(self)
        dense = own["dense.weight"].T / _DENSE_SCALES[:, None]
        arrays = {
            "codes": own["codes"],
            "dense": np.vstack([dense, own["dense.bias"] - self._centre @ dense]),
            "second": np.vstack([own["second.weight"].T, own["second.bias"]]),
            "output": np.append(own["output.weight"], own["output.bias"]),
        }
        return Weights("value", arrays, self._size)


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
    network_model(weights)
    check_device(machines.device)
    return dataclasses.replace(complete_for("placements", settings), options=vars(options))


@torch_threads(1)  # The batches are too small to share.
def train(run: Run) -> None:
    task, options = run.settings.task, with_options(ValueOptions(), run.settings.options)
    generator = np.random.default_rng([run.settings.seed, run.steps])
    torch.manual_seed(run.settings.seed)
    network = _Network(task.rules, options.hidden).to(run.machines.device)
    restore(network, run.saved_state)
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    games = ExampleGames(task.rules, options.walkers, options.malice, options.temperature, generator)
    games.step(network_model(network.weights()))
    measure_briefly(network.weights(), task, generator, 1)  # Compiles, before the clock starts.
    recorded_steps = run.steps
    while not run.finished:
        codes, dense, estimates = games.step(network_model(network.weights()))
        targets = torch.as_tensor(estimates - math.log(options.gamma), device=run.machines.device)
        loss = torch.nn.functional.mse_loss(network(codes, dense), targets, reduction="sum") / options.walkers
        optimizer.param_groups[0]["lr"] = options.learning_rate * (1 - run.share_used)
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
        run.advance(options.walkers)
        if run.record_due:
            weights = network.weights()
            measures = measure_briefly(weights, task, generator, run.steps - recorded_steps)
            recorded_steps = run.steps
            # Keep the latest weights: the evaluation is too short to pick the best reliably.
            state = Weights("value-state", arrays_of(network))
            run.record(
                measures | {"loss": loss.item()},
                merit=run.steps,
                weights=weights,
                state=state,
                save_may_wait=True,
            )
        elif run.save_due:
            run.save(weights=network.weights(), state=Weights("value-state", arrays_of(network)))
