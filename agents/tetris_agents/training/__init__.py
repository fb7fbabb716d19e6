"""Training runs. Each algorithm's libraries are imported only when it is used."""

from tetris_agents.training.algorithms import ALGORITHMS, train
from tetris_agents.training.comparison import RunGroup, compare_runs
from tetris_agents.training.curves import plot_runs
from tetris_agents.training.runs import Run
from tetris_agents.training.settings import Budget, Machines, Settings

__all__ = [
    "ALGORITHMS",
    "Budget",
    "Machines",
    "Run",
    "RunGroup",
    "Settings",
    "compare_runs",
    "plot_runs",
    "train",
]
