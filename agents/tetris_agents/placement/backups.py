"""Training examples for a value network: boards, each with a better estimate of its value.

The risk of a board is the chance of losing from it, discounted by `gamma` for each piece that passes first:

    risk(board) = gamma * mean over pieces of the least risk(board after a drop),    risk(lost) = 1

The network learns -log(risk), which tells safe boards apart as finely as dangerous ones. A board's target is
that estimate plus the errors of the network on the boards that followed, weighted as in TD(lambda). Each
error is a mean over all pieces, so the luck of the deal adds little noise.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_agents.placement.rated_drops import RatedDrops, best_drop, new_rated_drops, rate_drops
from tetris_agents.placement.value_inputs import block_count, encode_afterstate, mirrored_codes
from tetris_agents.placement.value_network import DENSE_INPUTS, ValueNetwork, rate_by_network
from tetris_env.engine.api import (
    GROUPS,
    LANES,
    NO_PIECE,
    ROW_TRANSITIONS,
    Drop,
    Records,
    Spec,
    State,
    add_due_garbage,
    board_of,
    build_spec,
    inlined,
    kernel,
    lanes,
    new_games,
    restart,
    try_drop,
)
from tetris_env.rules import Rules
from tetris_env.support.seeds import take_key


class Examples(NamedTuple):
    """A row for each board."""

    codes: NDArray[np.int32]
    dense: NDArray[np.float32]
    targets: NDArray[np.float32]


class _Turn(NamedTuple):
    """One piece of each game."""

    estimates: NDArray[np.float32]
    """The value of the board before the piece, backed up from one piece ahead and without `gamma`."""
    goes_on: NDArray[np.bool_]
    """Whether the game survived the piece. If so, the fields below describe the board after it."""
    codes: NDArray[np.int32]
    dense: NDArray[np.float32]
    values: NDArray[np.float32]


class _Exploration(NamedTuple):
    """A value for each game."""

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
        self._is_symmetric = _has_every_mirror_image(self._specs[0])
        self._mirrored = mirrored_codes(rules.width, rules.height)
        self._state = new_games(rules, [take_key(generator) for _ in range(count)])
        drawn = generator.uniform((0, 0.01), (1, 1), (count, 2))
        self._exploration = _Exploration(drawn[:, 0] * adversity, drawn[:, 1] * temperature)
        self._by_piece = _ByPiece(new_rated_drops(pieces), np.zeros(pieces), np.zeros(pieces))
        self._last = _Turn(
            np.zeros(count, np.float32),
            np.zeros(count, np.bool_),
            np.zeros((count, block_count(rules.width) * LANES), np.int32),
            np.zeros((count, DENSE_INPUTS), np.float32),
            np.zeros(count, np.float32),
        )

    def play(self, network: ValueNetwork, pieces: int, gamma: float, td_lambda: float) -> Examples:
        """Play so many pieces in each game. Return the boards that they fell on, but for starting boards."""
        turns = _Turn._make(np.repeat(last[None], pieces + 1, axis=0) for last in self._last)
        for turn in range(1, pieces + 1):
            self._last = _Turn._make(array[turn] for array in turns)
            draws = self._generator.random((len(self._last.goes_on), 2))
            _back_up_and_play(
                self._specs, self._state, self._by_piece, network, self._exploration, draws, self._last
            )
        targets = turns.estimates[1:] - np.float32(np.log(gamma))
        for turn in range(pieces - 1, 0, -1):
            targets[turn - 1] += td_lambda * turns.goes_on[turn] * (targets[turn] - turns.values[turn])
        known = turns.goes_on[:-1]
        return Examples(turns.codes[:-1][known], turns.dense[:-1][known], targets[known])

    def shuffled(self, examples: Examples, mirror: bool) -> Examples:
        """With `mirror`, half of them are flipped from left to right, if the pieces allow that."""
        order = self._generator.permutation(len(examples.targets))
        shuffled = Examples._make(array.take(order, 0) for array in examples)
        if mirror and self._is_symmetric:
            shuffled.codes[::2] = self._mirrored.take(shuffled.codes[::2])
        return shuffled


def _has_every_mirror_image(spec: Spec) -> bool:
    forms = [spec.column_bits[form, : spec.form_width[form]].tolist() for form in range(4 * spec.piece_count)]
    return sorted(forms) == sorted(columns[::-1] for columns in forms)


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
    out: _Turn,
) -> None:
    """Estimate each game's board from one piece ahead. Then play a piece, and encode the new board.

    Of a game's two uniform `draws`, one picks the piece and one the drop. A lost game starts again.
    """
    spec, values, chances = specs[0], by_piece.values, by_piece.chances
    for index in range(len(draws)):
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
        out.goes_on[index] = rated.drops.any_safe
        if not rated.drops.any_safe:
            restart(spec, game, board)
            continue
        drop = _draw_drop(rated, values[piece], exploration.temperature[index], draws[index, 1])
        encode_afterstate(spec, board, rated.drops, rated.features, drop, rated.network.after)
        for block in range(block_count(spec.width)):
            lanes.store(out.codes, (index, block * LANES), lanes.load(rated.network.after, (block, 0)))
        for feature in range(DENSE_INPUTS):
            out.dense[index, feature] = rated.features.values[drop.group, ROW_TRANSITIONS + feature, drop.x]
        out.values[index] = rated.ratings[drop.group, drop.x]
        try_drop(spec, game, board, rated.drops, drop)
        add_due_garbage(spec, game, board)
