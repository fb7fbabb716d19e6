"""A scorer of drops that plays by frames: it taps the button of each key."""

import numpy as np
from numpy.typing import NDArray

from tetris_agents.networks.board_view import whole_numbers
from tetris_agents.networks.scorer_inputs import Floats, Observations, Routes, ScorerInputs, View, rescaled
from tetris_env import Action, Button
from tetris_env.actions import TIMERS

TAPS = {
    Action.LEFT: Button.LEFT,
    Action.RIGHT: Button.RIGHT,
    Action.ROTATE_CW: Button.CW,
    Action.ROTATE_CCW: Button.CCW,
    Action.HOLD: Button.HOLD,
}
_BUTTONS = np.array([TAPS.get(key, 0) for key in Action], np.int64)
_DROPPING, _ENTRY_WAIT = TIMERS.index("dropping"), TIMERS.index("entry_wait")


class FrameView:
    """A view for keys, with the action by frames in place of each drop's first key."""

    def __init__(self, by_keys: View, action_count: int) -> None:
        self._by_keys = by_keys
        self.input_size, self.output_size = by_keys.input_size, by_keys.output_size
        self.summary_size = by_keys.summary_size
        self._buttons = _BUTTONS.copy()
        # With hold, the action space does not say whether there is a hard drop. Down serves if there is none.
        self._buttons[Action.HARD_DROP] = int(Button.DOWN | Button.DROP) % action_count

    def check(self, observations: Observations) -> None:
        self._by_keys.check(observations)
        if (observations["timers"] < 0).any():
            raise rescaled("timers", "frames")

    def drops(self, observations: Observations) -> ScorerInputs:
        drops = self._by_keys.drops(observations)
        assert drops.first_keys is not None
        return drops._replace(first_keys=self._first_buttons(drops.first_keys, observations))

    def routes(self, observations: Observations) -> Routes | None:
        if (routes := self._by_keys.routes(observations)) is None:
            return None
        return routes._replace(first_keys=self._first_buttons(routes.first_keys, observations))

    def summary(self, drops: ScorerInputs) -> Floats:
        return self._by_keys.summary(drops)

    def _first_buttons(self, first_keys: NDArray[np.int64], observations: Observations) -> NDArray[np.int64]:
        """A button that is held must be let go before it can act again, but for down during a soft drop."""
        timers, held = observations["timers"], whole_numbers(observations["buttons"])
        wanted = self._buttons[first_keys]
        needs_release = np.where(timers[:, _DROPPING, None] > 0, held & ~int(Button.DOWN | Button.DROP), held)
        lets_go = (wanted & needs_release != 0) | (timers[:, _ENTRY_WAIT, None] > 0)
        return np.where(lets_go, 0, wanted)
