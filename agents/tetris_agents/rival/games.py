"""The games that `rival` trains in: where they start, and the garbage that they are sent."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_agents.rival.examples import VIEWS, Round, play_round
from tetris_agents.rival.inputs import CODES, HEIGHT, UNKNOWN, WIDTH
from tetris_agents.rival.network import Network
from tetris_agents.rival.search import MAX_DEPTH, Workspace, new_workspace
from tetris_env.rules import Rules
from tetris_env.vector import BigTetrisMovesVectorEnv

_MIRROR_IMAGES = str.maketrans("SZJL", "ZSLJ")
_ATTACKS = np.array([1, 1, 1, 2, 2, 3, 4, 4, 4, 5, 5, 5, 5, 5, 6, 7, 10])
"""The rows of an attack by the simulated opponent are drawn from these."""
_MEAN_GAME = 300
"""In pieces. Games end at random, so that the openings are not forgotten."""
_STARTS = 1000
_BEST_LINE_CHANCE = 0.7


class TrainingGames:
    def __init__(
        self, rules: Rules, count: int, garbage_rate: float, well_share: float, generator: np.random.Generator
    ) -> None:
        starts = [_well(generator) if start < well_share * _STARTS else {} for start in range(_STARTS)]
        self._env = BigTetrisMovesVectorEnv(count, rules, starts=starts)
        self._env.reset(seed=generator.integers(2**63, size=count).tolist())
        images = [rules.piece_names.index(name.translate(_MIRROR_IMAGES)) for name in rules.piece_names]
        self._mirrored = np.array([*images, UNKNOWN])
        self._attack_chance = garbage_rate / _ATTACKS.mean()
        self._unseen_rows = np.zeros(count, np.int64)
        self._generator = generator
        self._work: Workspace | None = None
        self._nodes_per_depth = 0
        self._totals = np.zeros(3)

    def play(
        self, network: Network, depth: int, nodes: int, game_over_cost: float
    ) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """Search and play so many pieces in each game. Return the positions' codes and their targets."""
        count, generator = self._env.num_envs, self._generator
        if self._work is None or nodes // depth != self._nodes_per_depth:
            self._nodes_per_depth = nodes // depth
            self._work = new_workspace(network, self._nodes_per_depth, spare=0)
        self._work = self._work._replace(network=network)
        chances = self._attack_chance * generator.uniform(0, 2, (count, 1))  # Attacks come in bursts.
        attacks = generator.random((count, MAX_DEPTH)) < chances
        out = Round(
            incoming=attacks * generator.choice(_ATTACKS, attacks.shape),
            ranks=generator.geometric(_BEST_LINE_CHANCE, count) - 1,
            unseen_rows=self._unseen_rows,
            codes=np.zeros((count, VIEWS, CODES), np.int32),
            values=np.zeros(count),
            attacks=np.zeros(count, np.int64),
        )
        self._env.call_with_state(play_round, self._work, self._mirrored, depth, nodes, out)
        lost = np.isnan(out.values)
        self._totals += [out.attacks.sum(), lost.sum(), count * depth]
        ends = lost | (generator.random(count) < depth / _MEAN_GAME)
        if ends.any():
            self._env.reset(options={"reset_mask": ends})
            self._unseen_rows[ends] = 0
        # Values count from their mean, so that a loss always costs the same.
        values = out.values - out.values[~lost].sum() / max(count - lost.sum(), 1)
        return out.codes.reshape(-1, CODES), np.where(lost, -game_over_cost, values).repeat(VIEWS)

    def take_measures(self) -> dict[str, float]:
        """Since the last call."""
        (attack, lost, pieces), self._totals = self._totals, np.zeros(3)
        return {"attack_per_piece": attack / pieces, "game_overs_per_1000_pieces": 1000 * lost / pieces}


def _well(generator: np.random.Generator) -> dict[str, Any]:
    """Reset options. A long combo takes dozens of pieces to prepare, so play is slow to find its worth."""
    width, depth = generator.integers(2, 5), generator.integers(2, HEIGHT - 2)
    left = generator.integers(WIDTH - width + 1)
    heights = np.maximum(depth - generator.integers(3, size=WIDTH), 1)
    heights[left : left + width] = 0
    for _ in range(width - 1):
        heights[left + generator.integers(width)] += 1
    rows = range(heights.max() - 1, -1, -1)
    return {"board": ["".join("#" if height > y else "." for height in heights) for y in rows]}
