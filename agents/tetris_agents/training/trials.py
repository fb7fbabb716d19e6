"""Playing training games with a placement agent's weights: what `cma` and `value` share."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tetris_agents.placement.base import PLACEMENTS
from tetris_agents.placement.compiled import CompiledAgent
from tetris_agents.training.settings import Settings
from tetris_agents.weights import Weights
from tetris_agents.workers import stop_requested
from tetris_env.env import BigTetrisPlacementEnv
from tetris_env.support.checks import choose
from tetris_env.tasks import ENV_IDS, Task

TRAINING_SEEDS = 2**63
"""Training games have seeds below this. Evaluation's start at 2**64."""
_SLICE_PIECES = 2_000  # A kernel cannot be interrupted, so each call is short.


class TrialResult(NamedTuple):
    games: int
    lines: int
    score: int
    pieces: int
    attack: int = 0

    def means(self) -> dict[str, float]:
        return {name: getattr(self, name) / self.games for name in ("lines", "score", "pieces")}


def complete_for(actions: str, settings: Settings) -> Settings:
    """For an algorithm that plays by these actions, sees the game itself and has an aim of its own."""
    PLACEMENTS.check_rules(settings.task.rules)
    for flag, value, own in (
        ("--actions", settings.actions and choose("actions", settings.actions, ENV_IDS), actions),
        ("--obs-type", settings.obs_type, None),
        ("--reward", settings.reward, None),
    ):
        if value not in (None, own):
            raise ValueError(f"--algo {settings.algo} cannot take {flag} {value}; that is for --algo ppo.")
    return settings.with_actions(actions)


def play(weights: Weights, task: Task, seeds: Iterable[int], most_pieces: int = 2**62) -> TrialResult:
    """Play a game for each seed, or fewer if `most_pieces` are placed in all, or the workers are stopped."""
    agent, env = (
        CompiledAgent("trial", weights),
        BigTetrisPlacementEnv(task.rules, max_pieces=task.max_pieces, max_lines=task.max_lines),
    )
    games = lines = score = steps = attack = 0
    for seed in seeds:
        env.reset(seed=seed)
        while not (env.ended or steps >= most_pieces or stop_requested()):
            steps += agent.play_out(env, min(most_pieces - steps, _SLICE_PIECES))
        games, lines, score = games + env.ended, lines + env.game.lines, score + env.game.score
        attack += env.game.attack
        if steps >= most_pieces or stop_requested():
            break
    return TrialResult(max(games, 1), lines, score, steps, attack)


def measure_briefly(
    weights: Weights, task: Task, generator: np.random.Generator, pieces: int
) -> dict[str, float]:
    """The mean totals of the games that ended within so many pieces. If none did, they are a lower bound."""
    seeds = generator.integers(TRAINING_SEEDS, size=200).tolist()
    return play(weights, task, seeds, pieces).means()
