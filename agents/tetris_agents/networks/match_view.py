"""The "afterstates" observation of a match, as a list of drops with both players' state."""

from collections.abc import Mapping

import numpy as np

from tetris_agents.networks.afterstate_view import AfterstateView
from tetris_agents.networks.scorer_inputs import (
    INVALID_SCORE,
    Floats,
    Observations,
    ScorerInputs,
    slots_in_use,
)

# Of a summary's stack height, pending rows, combo and back-to-back. They bring the usual values near 0.
_SCALES, _SHIFTS = np.array([[10, 10, 4, 1], [-2, 0, 0, 0]], np.float32)


class MatchView(AfterstateView):
    """A drop's own features are not enough here: clearing one row wastes a low stack, and saves a high one.

    A drop's inputs are its features less their mean; the piece that it leaves in hold; the features of the
    mean drop; each player's stack height and status; and 1.
    """

    def __init__(self, slots: int, lowest: Floats | None, parts: Mapping[str, list[int]]) -> None:
        """`parts` says where things are in a player's summary."""
        super().__init__(slots, keys=False, hold=bool(parts["held"]), lowest=lowest)
        self._kept = np.array([parts["held"], parts["piece"] if parts["held"] else []], np.int64)
        self._status = parts["stack_height"] + parts["status"]
        self.summary_size = len(parts["held"]) + self.feature_count + 2 * len(self._status)
        self.input_size = self.feature_count + self.summary_size + 1

    def drops(self, observations: Observations) -> ScorerInputs:
        """Arrange a batch of observations. It leaves out the end of the list that no game uses."""
        games, slots = observations["valid"].shape
        used = slots_in_use(observations["valid"])
        valid = observations["valid"][:, :used].astype(np.float32)
        features = observations["features"].reshape(games, slots, -1)[:, :used]
        means = (valid / np.maximum(valid.sum(axis=1, keepdims=True), 1))[:, None] @ features
        if "moves" in observations:
            holds = observations["moves"][:, :used, 0] == 1
        else:
            holds = np.arange(used) >= slots // 2
        inputs = self._shared_inputs(observations, means)[np.arange(games)[:, None], holds.astype(np.int64)]
        inputs[..., : self.feature_count] = (features - means) / 2
        return ScorerInputs(inputs, None, np.where(valid, np.float32(0), np.float32(INVALID_SCORE)), None)

    def _shared_inputs(self, observations: Observations, means: Floats) -> Floats:
        """For each game, those of its drops without a hold, and those of its drops with one."""
        statuses = [observations[name][:, None, self._status] for name in ("player", "opponent")]
        roots = np.copysign(np.sqrt(np.abs(means)), means) / 2 - 1
        common = np.concatenate([roots, *(each * _SCALES + _SHIFTS for each in statuses)], axis=2)
        inputs = np.ones((len(means), 2, self.input_size), np.float32)
        after_kept = self.feature_count + self._kept.shape[1]
        inputs[..., self.feature_count : after_kept] = observations["player"][:, self._kept]
        inputs[..., after_kept:-1] = common
        return inputs

    def summary(self, drops: ScorerInputs) -> Floats:
        return drops.inputs[:, 0, self.feature_count : -1]
