"""The "afterstates" observation as a list of drops."""

import numpy as np

from tetris_agents.networks.scorer_inputs import (
    INVALID_SCORE,
    PRESS_COST,
    Floats,
    Observations,
    ScorerInputs,
    is_valid,
    rescaled,
    routes,
    slots_in_use,
)
from tetris_env import AFTERSTATE_FEATURES, Action
from tetris_env.engine.api import find_slots, slot_layout
from tetris_env.game import Game, action_kind

_FEATURES = len(AFTERSTATE_FEATURES)


class AfterstateView:
    """Each drop is a site whose inputs are its features: the usual ten, or those that were named.

    A linear scorer sees only differences between drops, and they are alike on boards of every size.
    """

    input_size = _FEATURES
    output_size = 1
    summary_size = _FEATURES

    def __init__(self, slots: int, *, keys: bool, hold: bool, lowest: Floats | None = None) -> None:
        """`lowest` has the least value of each feature."""
        self._lowest = np.zeros(_FEATURES, np.float32) if lowest is None else lowest
        self.input_size = self.summary_size = len(self._lowest)
        self._first_keys = None
        distinct = slots if keys else 1  # Placements and moves share one offset, whatever their number.
        self._offsets = np.zeros(distinct, np.float32)
        self._if_invalid = np.full(distinct, INVALID_SCORE, np.float32)
        if keys:
            holds, turns, away = slot_layout(slots, hold)
            first_keys, presses = routes(turns, away)
            self._first_keys = np.where(holds, Action.HOLD, first_keys)[None]
            self._offsets -= PRESS_COST * (presses + holds)
            # Where no slot is valid, the piece has fallen past every drop, and is dropped where it is.
            self._if_invalid[self._first_keys[0] == Action.HARD_DROP] *= 0.9

    @property
    def feature_count(self) -> int:
        return len(self._lowest)

    def check(self, observations: Observations) -> None:
        features = observations["features"]
        if not (features.min() >= 0 or (features.reshape(-1, self.feature_count) >= self._lowest).all()):
            raise rescaled("features", "counts")

    def drops(self, observations: Observations) -> ScorerInputs:
        """Arrange a batch of observations. By moves, it leaves out the end of the list that no game uses."""
        valid = observations["valid"]
        inputs = observations["features"].reshape(len(valid), -1, self.input_size)
        if "moves" in observations:
            count = slots_in_use(valid)
            inputs, valid = inputs[:, :count], valid[:, :count]
        return ScorerInputs(inputs, None, np.where(valid, self._offsets, self._if_invalid), self._first_keys)

    def routes(self, observations: Observations) -> None:
        """The slots move with the piece."""

    def summary(self, drops: ScorerInputs) -> Floats:
        """The features of the mean drop, on a logarithmic scale."""
        assert drops.offsets is not None
        valid = is_valid(drops.offsets).astype(np.float32)
        counts = valid @ np.ones((valid.shape[1], 1), np.float32)  # several times as fast as `sum`
        means = (valid[:, None] @ drops.inputs)[:, 0] / np.maximum(counts, 1)
        summary: Floats = np.copysign(np.log1p(np.abs(means)), means) / 2
        return summary


def placements_of_slots(game: Game, scores: Floats) -> Floats:
    """Rearrange the scores of the keys' slots, which go by turns and columns away, by placement action."""
    slots = np.empty(action_kind("placements").count(game.rules), np.int64)
    game.call(find_slots, slots)
    return np.where(slots < 0, np.float32(INVALID_SCORE), scores[slots])
