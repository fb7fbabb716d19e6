"""Seeded games that are the same for every agent, and statistics over them."""

from tetris_agents.evaluation.games import GameDetails, GameResult, game_seed
from tetris_agents.evaluation.plot import plot_evaluations
from tetris_agents.evaluation.results import Comparison, Evaluation
from tetris_agents.evaluation.running import EvaluationInterrupted, evaluate, evaluate_all
from tetris_agents.evaluation.summaries import compare

__all__ = [
    "Comparison",
    "Evaluation",
    "EvaluationInterrupted",
    "GameDetails",
    "GameResult",
    "compare",
    "evaluate",
    "evaluate_all",
    "game_seed",
    "plot_evaluations",
]
