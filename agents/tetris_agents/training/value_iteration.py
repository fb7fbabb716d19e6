"""The loop of fitted value iteration that `nes` and `dig` share."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from tetris_agents.sparse.replay import Replay
from tetris_agents.sparse.torch_network import TorchNetwork
from tetris_agents.training.parameters import arrays_of, restore
from tetris_agents.training.runs import Run
from tetris_agents.weights import Weights

Examples = tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.float32]]
"""A row for each position: its codes, which of the network's outputs to fit, and their targets."""


class Schedule(NamedTuple):
    games: int
    """A round plays one piece in each."""
    updates: int
    """For each round."""
    batch: int
    replay: int
    """A target looks one piece ahead, so values spread only as fast as old targets are forgotten."""
    learning_rate: float


def fit(
    run: Run,
    network: TorchNetwork,
    play_round: Callable[[Weights], Examples],
    take_measures: Callable[[], dict[str, float]],
    schedule: Schedule,
    generator: np.random.Generator,
) -> None:
    """Learn until the run is finished, from its saved state if it has one."""
    restore(network, run.saved_state)
    optimizer = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.99), fused=True)
    replay = Replay(schedule.replay, generator)

    def state() -> Weights:
        return Weights(f"{network.kind}-state", arrays_of(network))

    # This compiles the kernels, before the clock starts.
    torch.autograd.backward(network(play_round(network.weights())[0]).sum())
    while not run.finished:
        replay.add(*play_round(network.weights()))
        optimizer.param_groups[0]["lr"] = schedule.learning_rate * (1 - run.share_used)
        for _ in range(schedule.updates):
            codes, outputs, targets = replay.sample(schedule.batch)
            found = network(codes).gather(1, torch.from_numpy(outputs))
            loss = torch.nn.functional.huber_loss(found, torch.from_numpy(targets))
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()
        run.advance(schedule.games)
        if run.record_due:
            # Keep the latest weights: these games explore, so their measures are no fair test.
            measures = take_measures() | {"loss": loss.item()}
            run.record(
                measures, merit=run.steps, weights=network.weights(), state=state(), save_may_wait=True
            )
        elif run.save_due:
            run.save(weights=network.weights(), state=state())
