"""Fitted value iteration: what `value`, `rival`, `nes` and `dig` share.

A round plays some pieces in many games, computes targets for their positions with the network as it is, and
fits the network to those targets.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from tetris_agents.sparse.replay import Replay
from tetris_agents.sparse.torch_network import CodeNetwork, TorchNetwork
from tetris_agents.training.runs import Run
from tetris_agents.weights import Weights


class RoundResult(NamedTuple):
    steps: int
    measures: Mapping[str, float] = {}
    """Of this round alone. They are recorded if a record follows it."""


def seed_learner(run: Run) -> np.random.Generator:
    """Seed torch, and return a generator for the games. A resumed run gets new games."""
    torch.manual_seed(run.settings.seed)
    return np.random.default_rng([run.settings.seed, run.steps])


def descend(optimizer: torch.optim.Optimizer, loss: torch.Tensor) -> None:
    """Take one step of gradient descent."""
    optimizer.zero_grad()
    torch.autograd.backward(loss)
    optimizer.step()


def iterate(
    run: Run,
    network: CodeNetwork,
    optimizer: torch.optim.Optimizer,
    learn_round: Callable[[], RoundResult],
    take_measures: Callable[[], dict[str, float]],
    agent_weights: Callable[[], Weights] | None = None,
) -> None:
    """Learn until the run is finished, while the optimizer's learning rate falls in a straight line to 0.

    `take_measures` sums up the rounds since its last call. `agent_weights` gives the weights to save, where
    those are not just the network's.
    """
    weights = agent_weights or network.weights
    while not run.finished:
        optimizer.param_groups[0]["lr"] = optimizer.defaults["lr"] * (1 - run.share_used)
        result = learn_round()
        run.advance(result.steps)
        if run.record_due:
            measures = {**take_measures(), **result.measures}
            # Keep the latest weights: the measures come from games that explore, or from too few games.
            run.record(
                measures, merit=run.steps, weights=weights(), state=network.state(), save_may_wait=True
            )
        elif run.save_due:
            run.save(weights=weights(), state=network.state())


Examples = tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.float32]]
"""A row for each position: its codes, which of the network's outputs to fit, and their targets."""


class Schedule(NamedTuple):
    games: int
    """A round plays one piece in each."""
    gradient_steps: int
    """For each round."""
    batch: int
    replay: int
    """A target looks one piece ahead, so values spread only as fast as old targets are forgotten."""
    learning_rate: float


def iterate_by_piece(
    run: Run,
    network: TorchNetwork,
    play_round: Callable[[Weights], Examples],
    take_measures: Callable[[], dict[str, float]],
    schedule: Schedule,
    generator: np.random.Generator,
) -> None:
    """`iterate` for a network with an output for each piece, from the run's saved state if it has one."""
    network.restore(run.saved_state)
    optimizer = torch.optim.AdamW(network.parameters(), schedule.learning_rate, (0.9, 0.99), fused=True)
    replay = Replay(schedule.replay, generator)

    def learn_round() -> RoundResult:
        replay.add(*play_round(network.weights()))
        for _ in range(schedule.gradient_steps):
            codes, outputs, targets = replay.sample(schedule.batch)
            found = network(codes).gather(1, torch.from_numpy(outputs))
            loss = torch.nn.functional.huber_loss(found, torch.from_numpy(targets))
            descend(optimizer, loss)
        return RoundResult(schedule.games, {"loss": loss.item()})

    # This compiles the kernels, before the clock starts.
    torch.autograd.backward(network(play_round(network.weights())[0]).sum())
    iterate(run, network, optimizer, learn_round, take_measures)
