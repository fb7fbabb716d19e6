"""Beam search in Python on a batch of games, made for copying: python scripts/beam_search.py

It plays fair: it sees the preview, and beyond that only pieces that it has drawn for itself.
"""

import argparse
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

import tetris_agents
from tetris_env import Game

# Dellacherie's weights. The first two rate the move, and the others the board that it leaves.
FEATURES = ["landing_height", "eroded_cells", "row_transitions", "column_transitions", "holes", "wells"]
WEIGHTS = np.array([-1, 1, -1, -1, -4, -1])
RULES = {"rules": "basic", "height": 6}  # So low that good players lose, and can be told apart.


class BeamSearch(tetris_agents.Agent):
    """At depth 1 it is the rating alone."""

    actions = "placements"

    def __init__(self, width: int = 32, depth: int = 2) -> None:
        self.name, self.width, self.depth = f"depth {depth}", width, depth
        self.generator = np.random.default_rng()
        self.beam: Any = None

    def reset(self, seed: int | None = None) -> None:
        self.generator = np.random.default_rng(None if seed is None else [seed, 1])  # Not the game's stream.

    def act(self, env: Any) -> int:
        game = env if isinstance(env, Game) else env.unwrapped.game
        beam = self.beam_at(game)
        alive = np.arange(self.width) == 0
        totals, first_actions = np.zeros(self.width), np.zeros(self.width, int)
        for level in range(self.depth):
            features = beam.afterstate_features([*FEATURES, "game_over"])
            # A line of play is worth the ratings of all its moves, and that of its last board.
            move_totals = totals[:, None] + features[..., :2] @ WEIGHTS[:2]
            values = move_totals + features[..., 2:6] @ WEIGHTS[2:] - 1e6 * features[..., 6]
            values[~(beam.action_masks() & alive[:, None])] = -np.inf
            best = np.argsort(-values, axis=None, kind="stable")[: self.width]
            parents, actions = np.unravel_index(np.resize(best, self.width), values.shape)
            first_actions = actions if level == 0 else first_actions[parents]
            if level == self.depth - 1:
                break
            beam.copy_games(parents, np.arange(self.width))
            _, _, lost, _, _ = beam.step(actions)
            totals = move_totals[parents, actions]
            alive = np.isfinite(values[parents, actions]) & ~lost & is_first(beam.position_hashes())
            if not alive.any():
                break
        return int(first_actions[0])

    def beam_at(self, game: Game) -> Any:
        """A batch whose first game is in this position, with its unseen pieces drawn anew."""
        if self.beam is None or self.beam.rules != game.rules:
            never_reset: dict[str, Any] = {"autoreset_mode": "disabled", "max_episode_steps": -1}
            self.beam = gym.make_vec("BigTetris-Placement-v0", self.width, rules=game.rules, **never_reset)
            self.beam.reset(seed=0)
        self.beam.restore_state([game.clone_state()], seed=int(self.generator.integers(2**62)), indices=[0])
        return self.beam


def is_first(hashes: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """Of the games that have reached one position, only the first, which is the best, goes on."""
    return np.isin(np.arange(len(hashes)), np.unique(hashes, return_index=True)[1])


def main(width: int, depth: int, games: int, max_pieces: int, seed: int) -> None:
    for agent in (BeamSearch(1, 1), BeamSearch(width, depth)):
        result = tetris_agents.evaluate(
            agent, games=games, seed=seed, max_pieces=max_pieces, env_kwargs=RULES
        )
        print(
            f"{agent.name}: lost {result.game_overs} of {games} games, {result.lines_mean:.1f} lines a game"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--width", type=int, default=32)
    parser.add_argument("--depth", type=int, default=2)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--max-pieces", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
