"""Playing training games with a placement agent's weights, for `cma` and `value`."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tetris_agents.placement.compiled import CompiledAgent
from tetris_agents.weights import Weights
from tetris_agents.workers import stop_requested
from tetris_env.env import BigTetrisEnv, BigTetrisPlacementEnv
from tetris_env.tasks import Task

TRAINING_SEEDS = 2**63
"""Training games have seeds below this. Evaluation's start at 2**64."""
_SLICE_STEPS = 2_000  # A kernel cannot be interrupted, so each call is short.


class TrialResult(NamedTuple):
    games: int
    lines: int
    score: int
    pieces: int
    attack: int = 0

    def means(self) -> dict[str, float]:
        return {name: getattr(self, name) / self.games for name in ("lines", "score", "pieces")}


def play(
    weights: Weights, task: Task, seeds: Iterable[int], most_pieces: int = 2**62, actions: str = "placements"
) -> TrialResult:
    """Play a game for each seed, or fewer if `most_pieces` are placed in all, or the workers are stopped."""
    agent = CompiledAgent("trial", weights)
    env_class = BigTetrisEnv if actions == "keys" else BigTetrisPlacementEnv
    env = env_class(task.rules, max_pieces=task.max_pieces, max_lines=task.max_lines)
    games = lines = score = pieces = attack = 0
    for seed in seeds:
        env.reset(seed=seed)
        game, left = env.game, most_pieces - pieces
        while not (env.ended or game.pieces >= left or stop_requested()):
            agent.play_out(env, min(left - game.pieces, _SLICE_STEPS))
        games, lines, score = games + env.ended, lines + game.lines, score + game.score
        pieces, attack = pieces + game.pieces, attack + game.attack
        if pieces >= most_pieces or stop_requested():
            break
    return TrialResult(max(games, 1), lines, score, pieces, attack)


def measure_briefly(
    weights: Weights, task: Task, generator: np.random.Generator, pieces: int
) -> dict[str, float]:
    """Play so many pieces, and divide the totals by the games that ended. If none did, they are too low."""
    seeds = generator.integers(TRAINING_SEEDS, size=200).tolist()
    return play(weights, task, seeds, pieces).means()
