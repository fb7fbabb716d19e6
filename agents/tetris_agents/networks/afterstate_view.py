"""The "afterstates" observation as a list of drops."""

import numpy as np

from tetris_agents.networks.drops import (
    INVALID_SCORE,
    PRESS_COST,
    Drops,
    Floats,
    Observations,
    is_valid,
    rescaled,
    routes,
)
from tetris_env import AFTERSTATE_FEATURES, Action
from tetris_env.engine.game.dealing import piece_after_hold
from tetris_env.engine.observe.afterstates import after_turns, columns_away
from tetris_env.game import Game

_FEATURES = len(AFTERSTATE_FEATURES)


class AfterstateView:
    """Each drop is a site whose inputs are its ten features.

    A linear scorer sees only differences between drops, and they are alike on boards of every size.
    """

    input_size = _FEATURES
    output_size = 1
    summary_size = _FEATURES

    def __init__(self, slots: int, *, keys: bool, hold: bool) -> None:
        self._first_keys = None
        self._offsets = np.zeros(slots, np.float32)
        self._if_invalid = np.full(slots, INVALID_SCORE, np.float32)
        if keys:
            rows = 8 if hold else 4
            row, column = np.divmod(np.arange(slots), slots // rows)
            first_keys, presses = routes(row % 4, column - slots // rows // 2)
            self._first_keys = np.where(row < 4, first_keys, Action.HOLD)[None]
            self._offsets -= PRESS_COST * (presses + (row >= 4))
            self._if_invalid[slots // rows // 2] *= 0.9  # A piece that has fallen past every drop is dropped.

    def check(self, observations: Observations) -> None:
        if not observations["features"].min() >= 0:
            raise rescaled("features", "counts")

    def drops(self, observations: Observations) -> Drops:
        """Arrange a batch of observations."""
        valid = observations["valid"]
        inputs = observations["features"].reshape(len(valid), -1, _FEATURES)
        return Drops(inputs, None, np.where(valid, self._offsets, self._if_invalid), self._first_keys)

    def summary(self, drops: Drops) -> Floats:
        """The features of the mean drop, on a logarithmic scale."""
        assert drops.offsets is not None
        shares = is_valid(drops.offsets).astype(np.float32)
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
        summary: Floats = np.log1p(shares[:, None] @ drops.inputs)[:, 0] / 2
        return summary


def placements_of_slots(game: Game, scores: Floats) -> Floats:
    """Rearrange the scores of the keys' slots, which go by turns and columns away, by placement action."""
    spec, record, rules = game.games.specs[0], game.games.state.games[0], game.rules
    slots = scores.reshape(8 if rules.hold else 4, -1)
    placements = np.full((len(slots), rules.width), INVALID_SCORE, np.float32)
    for turns, row_scores in enumerate(slots):
        if turns < 4:
            form, start, _ = after_turns(spec, record, turns)
            row = spec.twin[form]
        else:
            row, form = turns, 4 * max(piece_after_hold(spec, record), 0) + turns % 4
            start = (rules.width - spec.form_width[form] + 1) // 2
        for x in range(rules.width - spec.form_width[form] + 1):
            score = row_scores[len(row_scores) // 2 + columns_away(spec, form, start, x)]
            placements[row, x] = max(placements[row, x], score)
    return placements.ravel()
