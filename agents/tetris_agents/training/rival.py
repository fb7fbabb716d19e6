"""`--algo rival`: fitted value iteration for the network of `rival`, with its own search as the backup.

`rival.games` plays the games, in which random attacks stand in for an opponent.
"""

from dataclasses import dataclass

import torch

from tetris_agents.rival.games import TrainingGames
from tetris_agents.rival.inputs import check_fit
from tetris_agents.rival.network import network_of
from tetris_agents.rival.torch_network import TorchNetwork
from tetris_agents.sparse.replay import Replay
from tetris_agents.training.devices import torch_threads
from tetris_agents.training.placement_settings import check_one_core, complete_for
from tetris_agents.training.runs import Run
from tetris_agents.training.settings import Machines, Settings, check_ranges, with_options
from tetris_agents.training.value_iteration import RoundResult, descend, iterate, seed_learner
from tetris_env.support.checks import whole_number

_GAMES, _BATCH, _REPLAY = 1024, 2048, 400_000


@dataclass(frozen=True)
class RivalOptions:
    nodes_per_depth: int = 200
    steps_per_depth: int = 2_000_000
    """The search starts one piece deep, which is fast, and goes one deeper after each so many pieces."""
    gradient_steps: int = 5
    """For each search of all the games."""
    learning_rate: float = 0.002
    """At the start. It falls in a straight line, to 0 when the budget is spent."""
    game_over_cost: float = 40.0
    """What a lost game costs, in rows of attack."""
    garbage_rate: float = 0.6
    """The rows that a game is sent for each piece."""
    well_share: float = 0.3
    """Of the games, those that start beside a deep well."""

    def __post_init__(self) -> None:
        whole_number("nodes_per_depth", self.nodes_per_depth, 1, 10_000)
        whole_number("steps_per_depth", self.steps_per_depth, 1)
        whole_number("gradient_steps", self.gradient_steps, 1, 1000)
        check_ranges(self, learning_rate=1, game_over_cost=1000, garbage_rate=2, well_share=1)


def complete(settings: Settings, machines: Machines) -> Settings:
    check_one_core("rival", machines)
    try:
        check_fit(settings.task.rules)
    except ValueError as error:
        raise ValueError(f"{error} Try --task attack.") from None
    return complete_for("moves", settings, with_options(RivalOptions(), settings.options))


@torch_threads(1)  # The batches are too small to share.
def train(run: Run) -> None:
    rules, options = run.settings.task.rules, with_options(RivalOptions(), run.settings.options)
    generator = seed_learner(run)
    network = TorchNetwork()
    network.restore(run.saved_state)
    optimizer = torch.optim.AdamW(network.parameters(), options.learning_rate, weight_decay=0.02, fused=True)
    games = TrainingGames(rules, _GAMES, options.garbage_rate, options.well_share, generator)
    replay = Replay(_REPLAY, generator)

    def learn_round() -> RoundResult:
        depth = min(1 + run.steps // options.steps_per_depth, rules.preview + 1)
        nodes = depth * options.nodes_per_depth
        replay.add(*games.play(network_of(network.weights()), depth, nodes, options.game_over_cost))
        for _ in range(options.gradient_steps):
            codes, targets = replay.sample(_BATCH)
            loss = torch.nn.functional.mse_loss(network(codes), torch.as_tensor(targets).float())
            descend(optimizer, loss)
        return RoundResult(_GAMES * depth, {"depth": depth, "loss": loss.item()})

    # This compiles the kernels, before the clock starts.
    torch.autograd.backward(network(games.play(network_of(network.weights()), 1, 1, 0)[0]).sum())
    iterate(run, network, optimizer, learn_round, games.take_measures)
