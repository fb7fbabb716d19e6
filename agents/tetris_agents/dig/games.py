"""The games that the network trains in, and its examples: a stack and a piece, and their backed-up value.

Garbage rises faster than any agent can dig, but only up to a limit. So it never ends a game and seldom runs
out, and the rate of digging is a measure with little noise.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_agents.dig.inputs import CODES
from tetris_agents.dig.rating import AFTER, BEFORE, HOPELESS, PIECES, DigModel, play_drop, rate_by_digging
from tetris_agents.placement.rated_drops import RatedDrops, best_drop, new_rated_drops
from tetris_env.engine.api import (
    FIRST_HOLD_GROUP,
    NO_PIECE,
    Records,
    Spec,
    State,
    add_due_garbage,
    board_of,
    build_spec,
    kernel,
    list_drops,
    new_games,
    restart,
    try_drop,
)
from tetris_env.rules import PRESETS
from tetris_env.support.seeds import take_key

_MOST_GARBAGE, _RISE_CHANCE = 12, 0.35
_HIGHEST = 12
"""A game starts again when its own cells are piled higher than this on the garbage."""
_RULES = PRESETS["big"].replace(garbage_rows=_MOST_GARBAGE, garbage_every=1)
_NOISES = 32


class _Round(NamedTuple):
    """One piece in each game. The first axis is the game's."""

    pieces: NDArray[np.int64]
    rises: NDArray[np.bool_]
    """Whether a garbage row rises after the drop."""
    noise: NDArray[np.float32]
    """(games, _NOISES). It is added to the drops' ratings, to explore."""
    values: NDArray[np.float32]
    """The best drop's rating. This and the fields below are the kernel's output."""
    heights: NDArray[np.int64]
    """Of the pile on the garbage, before the drop."""
    dug: NDArray[np.int64]
    """The garbage rows that the drop removed."""
    codes: NDArray[np.int32]
    """(games, CODES), after the drop."""


class TrainingGames:
    def __init__(self, count: int, temperature: float, generator: np.random.Generator) -> None:
        self._generator, self._specs, self._rated = generator, build_spec(_RULES), new_rated_drops(1)
        self._state = new_games(_RULES, [take_key(generator) for _ in range(count)])
        self._temperatures = (temperature * generator.random((count, 1)) ** 2).astype(np.float32)
        self._codes = np.zeros((count, CODES), np.int32)
        self._totals = np.zeros(3)
        self._goes_on = np.zeros(count, np.bool_)

    def play(
        self, model: DigModel, height_cost: float
    ) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.float32]]:
        """Play a piece in each game. Return the codes that the last drops left, the pieces, and the values.

        Those codes are from before any garbage rose, as they are when a drop is rated.
        """
        count, generator, known = len(self._codes), self._generator, self._goes_on
        codes = self._codes[known]
        out = _Round(
            pieces=generator.integers(PIECES, size=count),
            rises=generator.random(count) < _RISE_CHANCE,
            noise=self._temperatures * generator.standard_exponential((count, _NOISES), np.float32),
            values=np.zeros(count, np.float32),
            heights=np.zeros(count, np.int64),
            dug=np.zeros(count, np.int64),
            codes=self._codes,
        )
        _play_round(self._specs, self._state, self._rated, model, out)
        self._goes_on = out.heights <= _HIGHEST
        self._totals += count, out.dug.sum(), out.heights.sum()
        values = np.maximum(out.values - height_cost * out.heights, HOPELESS)
        # Relative value iteration: values count from their mean, so they stay bounded with no discount.
        values = np.where(self._goes_on, values - values.mean(), HOPELESS)
        return codes, out.pieces[known], values[known].astype(np.float32)

    def take_measures(self) -> dict[str, float]:
        """Since the last call."""
        (pieces, dug, heights), self._totals = self._totals, np.zeros(3)
        return {"dug_per_100_pieces": 100 * dug / pieces, "pile_height": heights / pieces}


@kernel
def _play_round(
    specs: Records[Spec], state: State, rated_drops: Records[RatedDrops], model: DigModel, out: _Round
) -> None:
    spec, rated = specs[0], rated_drops[0]
    before, after = model.positions[BEFORE], model.positions[AFTER]
    for index in range(len(out.pieces)):
        game, board = state.games[index], board_of(state, index)
        list_drops(spec, game, board, rated.drops, out.pieces[index], NO_PIECE)
        rate_by_digging(spec, game, board, rated, model)
        group, x = best_drop(rated)
        out.values[index] = rated.ratings[group, x]
        out.heights[index] = before.stack.top - before.stack.garbage
        for group in range(FIRST_HOLD_GROUP):
            for x in range(rated.drops.count[group]):  # The offset gives each orientation other noise.
                rated.ratings[group, x] += out.noise[index, (x + 9 * group) % _NOISES]
        drop = best_drop(rated)
        out.dug[index] = play_drop(spec, rated.drops, model, drop)
        for place in range(CODES):
            out.codes[index, place] = after.codes[place]
        try_drop(spec, game, board, rated.drops, drop)
        if out.heights[index] > _HIGHEST:
            restart(spec, game, board)
        elif out.rises[index] and after.stack.garbage < _MOST_GARBAGE:
            add_due_garbage(spec, game, board)
