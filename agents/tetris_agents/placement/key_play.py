"""Playing rated placements by keys, with no Python between a piece's keys."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tetris_agents.placement.path_finder import PathFinder, route_memory
from tetris_agents.placement.routes import RouteMemory, search_route
from tetris_env.actions import Action
from tetris_env.engine.api import (
    FIRST_HOLD_GROUP,
    Drops,
    Records,
    Spec,
    State,
    StepParams,
    apply_key,
    board_of,
    call_kernel,
    kernel,
    new_records,
    play_action,
)
from tetris_env.env import TetrisEnv
from tetris_env.game import Game

_HARD_DROP = int(Action.HARD_DROP)
_UNUSED_DROPS = new_records(Drops)
"""Every kind of action is handed these, and keys leave them alone."""


def play_by_keys(
    env: TetrisEnv, finder: PathFinder, rate: Callable[[Game], NDArray[np.float64]], max_steps: int
) -> int:
    """Press the keys that `finder` would plan, until the episode ends or `max_steps`. Return how many."""
    game, rules = env.game, env.rules
    ranks, memory = np.zeros(game.action_count("placements"), np.int64), route_memory(rules.width, rules.rows)

    def play_best(specs: Records[Spec], state: State, ratings: NDArray[np.float64], most: int) -> int:
        best = int(ratings.argmax())
        return call_kernel(
            _play_route, specs, state, env.step_params, _UNUSED_DROPS, memory, ranks, best, most
        )

    steps = env.play_actions(finder.keys_left(game)[:max_steps])
    while steps < max_steps and not env.ended:
        ratings, left = rate(game), max_steps - steps
        # The kernel plays the usual case, and leaves the others to the path finder.
        steps += game.call(play_best, ratings, left) or env.play_actions(finder.plan(game, ratings)[:left])
    return steps


@kernel
def _play_route(
    specs: Records[Spec],
    state: State,
    params: Records[StepParams],
    drops: Records[Drops],
    memory: RouteMemory,
    ranks: NDArray[np.int64],
    placement: int,
    max_steps: int,
) -> int:
    """Return the keys pressed: none if the placement needs a hold, is out of reach or takes too many."""
    spec, game, board = specs[0], state.games[0], board_of(state, 0)
    if placement >= FIRST_HOLD_GROUP * spec.width:
        return 0
    ranks[placement] = 1
    length, rank = search_route(spec, state, ranks, False, 1, memory)
    ranks[placement] = 0
    if rank == 0 or length > max_steps:
        return 0
    for step in range(1, length + 1):
        key = memory.nodes[memory.route[step]].key if step < length else _HARD_DROP
        play_action(spec, params[0], game, board, drops[0], key, apply_key)
        if game.locked or game.ended:
            return step
    return length
