"""Training examples for a value network: boards, each with a better estimate of its value.

The risk of a board is the chance of losing from it, discounted by `gamma` for each piece that passes first:

    risk(board) = gamma * mean over pieces of the least risk(board after a drop),    risk(lost) = 1

The network learns -log(risk), which tells safe boards apart as finely as dangerous ones.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_agents.placement.rated_drops import (
    CODES_PER_COLUMN,
    RatedDrops,
    best_drop,
    new_rated_drops,
    rate_drops,
)
from tetris_agents.placement.value_network import (
    DENSE_INPUTS,
    ValueNetwork,
    encode_afterstate,
    rate_by_network,
)
from tetris_env.engine.api import (
    GROUPS,
    NO_PIECE,
    Drop,
    Records,
    Spec,
    State,
    add_due_garbage,
    board_of,
    build_spec,
    inlined,
    kernel,
    new_games,
    restart,
    try_drop,
)
from tetris_env.rules import Rules
from tetris_env.support.seeds import take_key


class Examples(NamedTuple):
    """A row for each board."""

    codes: NDArray[np.int64]
    dense: NDArray[np.float32]
    estimates: NDArray[np.float32]
    """Without `gamma`."""


class _Exploration(NamedTuple):
    """By game."""

    adversity: NDArray[np.float64]
    """Pieces are dealt in proportion to risk ** adversity."""
    temperature: NDArray[np.float64]
    """Of the softmax that drops are drawn from."""


class _ByPiece(NamedTuple):
    rated: Records[RatedDrops]
    values: NDArray[np.float64]
    """Of the piece's best drop."""
    chances: NDArray[np.float64]


class ExampleGames:
    """Games that are played side by side, each with its own adversity and temperature, up to those given."""

    def __init__(
        self, rules: Rules, count: int, adversity: float, temperature: float, generator: np.random.Generator
    ) -> None:
        pieces = len(rules.piece_names)
        self._generator = generator
        self._specs = build_spec(rules)
        self._state = new_games(rules, [take_key(generator) for _ in range(count)])
        drawn = generator.uniform((0, 0.01), (1, 1), (count, 2))
        self._exploration = _Exploration(drawn[:, 0] * adversity, drawn[:, 1] * temperature)
        self._by_piece = _ByPiece(new_rated_drops(pieces), np.zeros(pieces), np.zeros(pieces))
        self._examples = Examples(
            np.zeros((count, CODES_PER_COLUMN * rules.width), np.int64),
            np.zeros((count, DENSE_INPUTS), np.float32),
            np.zeros(count, np.float32),
        )
        self._has_inputs = np.zeros(count, np.bool_)

    def step(self, network: ValueNetwork) -> Examples:
        """Play a piece in each game, and return the boards that they stood on, but for starting boards."""
        examples, known = self._examples, self._has_inputs.copy()
        codes, dense = examples.codes[known], examples.dense[known]
        draws = self._generator.random((len(known), 2))
        _back_up_and_play(
            self._specs,
            self._state,
            self._by_piece,
            network,
            self._exploration,
            draws,
            examples,
            self._has_inputs,
        )
        return Examples(codes, dense, examples.estimates[known])


@inlined
def _draw_drop(rated: RatedDrops, best: float, temperature: float, uniform: float) -> Drop:
    """A safe drop, each with a chance in proportion to exp(rating / temperature)."""
    drops, weights = rated.drops, rated.spare
    weight_sum, chosen = 0.0, Drop(0, 0)
    for group in range(GROUPS):
        for x in range(drops.count[group]):
            weights[group, x] = np.exp((rated.ratings[group, x] - best) / temperature)
            weight_sum += weights[group, x]
    left = uniform * weight_sum
    for group in range(GROUPS):
        for x in range(drops.count[group]):
            if left >= 0 and drops.safe[group, x]:
                chosen = Drop(group, x)
                left -= weights[group, x]
    return chosen


@kernel
def _back_up_and_play(
    specs: Records[Spec],
    state: State,
    by_piece: _ByPiece,
    network: ValueNetwork,
    exploration: _Exploration,
    draws: NDArray[np.float64],
    out: Examples,
    goes_on: NDArray[np.bool_],
) -> None:
    """Estimate each game's board from one piece ahead. Then play a piece, and encode the new board.

    Of a game's two uniform `draws`, one picks the piece and one the drop. A lost game starts again.
    """
    spec, values, chances = specs[0], by_piece.values, by_piece.chances
    for index in range(len(goes_on)):
        game, board = state.games[index], board_of(state, index)
        risk = chance_sum = 0.0
        for piece in range(spec.piece_count):
            rated = by_piece.rated[piece]
            rate_drops(spec, game, board, rated, rate_by_network, network, piece, NO_PIECE)
            group, x = best_drop(rated)
            values[piece] = rated.ratings[group, x]
            risk += np.exp(-max(values[piece], 0.0))
            chances[piece] = np.exp(-exploration.adversity[index] * values[piece])
            chance_sum += chances[piece]
        out.estimates[index] = -np.log(risk / spec.piece_count)

        piece, left = 0, draws[index, 0] * chance_sum - chances[0]
        while left > 0 and piece < spec.piece_count - 1:
            piece += 1
            left -= chances[piece]
        rated = by_piece.rated[piece]
        goes_on[index] = rated.drops.any_safe
        if not rated.drops.any_safe:
            restart(spec, game, board)
            continue
        drop = _draw_drop(rated, values[piece], exploration.temperature[index], draws[index, 1])
        encode_afterstate(spec, rated, drop)
        for kind in range(CODES_PER_COLUMN):
            for column in range(spec.width):
                out.codes[index, kind * spec.width + column] = rated.network.codes[kind, column]
        for feature in range(DENSE_INPUTS):
            out.dense[index, feature] = rated.network.dense[feature]
        try_drop(spec, game, board, rated.drops, drop)
        add_due_garbage(spec, game, board)
