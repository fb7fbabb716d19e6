"""`--algo nes`: fitted value iteration for the network that `best` and `search` play NES Tetris with.

`nes.games` plays the games, and backs each position up by one piece.
"""

import dataclasses
from dataclasses import dataclass

import numpy as np
import torch

from tetris_agents.nes.games import TrainingGames
from tetris_agents.nes.inputs import check_fit
from tetris_agents.nes.network import WITH_PREVIEW, network_of, output_for
from tetris_agents.nes.torch_network import TorchNetwork
from tetris_agents.sparse.replay import Replay
from tetris_agents.training.devices import torch_threads
from tetris_agents.training.parameters import arrays_of, restore
from tetris_agents.training.runs import Run
from tetris_agents.training.settings import Machines, Settings, with_options
from tetris_agents.training.trials import complete_for
from tetris_agents.weights import Weights
from tetris_env.support.checks import whole_number

_GAMES, _BATCH = 1024, 2048
_REPLAY = 8 * _GAMES
"""A target looks one piece ahead, so values spread only as fast as old targets are forgotten."""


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
    network = TorchNetwork()
    restore(network, run.saved_state)
    optimizer = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.99), fused=True)
    games = TrainingGames(run.settings.task, _GAMES, options.temperature, options.drought, generator)
    replay = Replay(_REPLAY, generator)
    # This compiles the kernels, before the clock starts.
    torch.autograd.backward(network(games.play(network_of(network.weights()))[0]).sum())
    while not run.finished:
        codes, pieces, values = games.play(network_of(network.weights()))
        replay.add(codes, pieces[:, None] + [0, WITH_PREVIEW], output_for(values))
        optimizer.param_groups[0]["lr"] = options.learning_rate * (1 - run.share_used)
        for _ in range(options.updates):
            codes, outputs, targets = replay.sample(_BATCH)
            found = network(codes).gather(1, torch.from_numpy(outputs))
            loss = torch.nn.functional.huber_loss(found, torch.from_numpy(targets))
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()
        run.advance(_GAMES)
        if run.record_due:
            # Keep the latest weights: these games explore, so their measures are no fair test.
            measures = games.take_measures() | {"loss": loss.item()}
            state = Weights("nes-state", arrays_of(network))
            run.record(measures, merit=run.steps, weights=network.weights(), state=state, save_may_wait=True)
        elif run.save_due:
            run.save(weights=network.weights(), state=Weights("nes-state", arrays_of(network)))
