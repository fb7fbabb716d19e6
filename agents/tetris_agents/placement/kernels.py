"""The kernels of the built-in placement agents. Each is compiled for one kind of model and of search."""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tetris_agents.placement.lookahead import Workspace
from tetris_agents.placement.rated_drops import Rate, best_drop, rate_drops
from tetris_env.engine.api import (
    GROUPS,
    Drop,
    Records,
    Spec,
    State,
    StepParams,
    action_of,
    apply_placement,
    board_of,
    inlined,
    named_kernel,
    piece_after_hold,
    play_action,
)

Search = Callable[[Spec, State, int, Workspace, Rate], None]


@inlined
def _rate_current_drops(
    spec: Spec, state: State, index: int, work: Workspace, rate: Rate, search: Search
) -> None:
    game, board = state.games[index], board_of(state, index)
    rate_drops(
        spec, game, board, work.rated[0], rate, work.model, game.form // 4, piece_after_hold(spec, game)
    )
    search(spec, state, index, work, rate)


@functools.cache
def rating_kernel(rate: Rate, search: Search) -> Callable[..., None]:
    def rate_games(
        specs: Records[Spec],
        state: State,
        work: Workspace,
        ratings: NDArray[np.float64],
        choices: NDArray[np.int64],
    ) -> None:
        """Write the rating of each placement action, as (games, actions), and each game's best action.

        An empty array is left out. So is the choice of a game that is over.
        """
        spec, rated = specs[0], work.rated[0]
        for index in range(len(state.games)):
            _rate_current_drops(spec, state, index, work, rate, search)
            if len(choices) and not state.games[index].over:
                choices[index] = action_of(spec, best_drop(rated))
            if len(ratings):
                row = ratings[index]
                row[:] = -np.inf
                for group in range(GROUPS):
                    for x in range(rated.drops.count[group]):
                        row[action_of(spec, Drop(group, x))] = rated.baseline + rated.ratings[group, x]

    return named_kernel(rate_games, rate, search)


@functools.cache
def playing_kernel(rate: Rate, search: Search) -> Callable[..., int]:
    def play(
        specs: Records[Spec], state: State, work: Workspace, params: Records[StepParams], max_steps: int
    ) -> int:
        """Play the best placements until the episode ends or `max_steps` are taken. Return how many were."""
        spec, game, board, rated = specs[0], state.games[0], board_of(state, 0), work.rated[0]
        steps = 0
        while steps < max_steps and not game.ended:
            _rate_current_drops(spec, state, 0, work, rate, search)
            action = action_of(spec, best_drop(rated))
            play_action(spec, params[0], game, board, rated.drops, action, apply_placement)
            steps += 1
        return steps

    return named_kernel(play, rate, search)
