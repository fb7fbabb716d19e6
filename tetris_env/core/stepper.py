"""Stepping many games with one kernel call, on plain arrays. The Gymnasium and SB3 adapters wrap this."""

import functools
import operator
import reprlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.core.batch_state import Games
from tetris_env.core.reset_options import ResetOptions
from tetris_env.core.step_config import Setting
from tetris_env.core.threads import Crew
from tetris_env.engine import step as stepping
from tetris_env.engine.jit.compiler import entry_point
from tetris_env.engine.queries import all_below
from tetris_env.engine.results import FLAGS, TERMINATED, TRUNCATED, Results, info_of
from tetris_env.engine.step import LOOK, RESET
from tetris_env.features import AFTERSTATE_FEATURES

Transition = tuple[Any, float, bool, bool, dict[str, Any]]


class Batch:
    """Its methods take `games.lock`. So must a caller that goes on to read `finals` or `replaced`."""

    def __init__(self, games: Games, setting: Setting, num_threads: int = 1) -> None:
        self.games = games
        self.setting = setting
        self.num_threads = min(num_threads, games.count)
        self.replaced = 0
        """How many games the last step ended and reset at once."""
        same_step = setting.terms["autoreset"][0] == stepping.SAME_STEP
        self.finals = self._new_results(games.count if same_step else 1)[:2]
        """Those games' last rows of `images` and `numbers`, until a later step overwrites them."""
        self._kernel: Callable[..., int] | None = None
        self._crew = Crew(self.num_threads) if self.num_threads > 1 else None
        # One game is stepped through arrays that are made once, as allocating costs more than the step.
        self._one_action = np.zeros(1, np.int64)
        self.kept = self._new_results(1)
        """Where `step_one` leaves its results."""
        self._kept_row = self.first_row(self.kept)

    def __reduce__(self) -> tuple[Any, ...]:
        return Batch, (self.games, self.setting, self.num_threads)

    def reset(
        self,
        keys: Sequence[int | None],
        options: object = None,
        mask: Any = None,
        own_options: Mapping[int, object] | None = None,
    ) -> Results:
        """Start new games, all or those of the mask. A game without a key goes on to its next episode.

        `own_options` gives some games, by index, other options than the rest.
        """
        games = self.games
        chosen = range(games.count) if mask is None else np.flatnonzero(mask).tolist()
        starts = {}
        if not (options is None or (isinstance(options, dict) and not options)):
            starts = dict.fromkeys(chosen, ResetOptions(games.rules, options))
        for index, own in (own_options or {}).items():
            starts[index] = ResetOptions(games.rules, own)
        with games.lock:
            # All that may fail, or be slow enough for Ctrl-C, comes before any game changes.
            kernel, records = self._kernel or self._entry_point(), games.state.games
            states = {
                index: start.begin(records["key"][index], records["episode"][index])
                if (key := keys[index]) is None
                else start.begin(key, -1)
                for index, start in starts.items()
            }
            actions = np.full(games.count, LOOK, np.int64)
            actions[slice(None) if mask is None else chosen] = RESET
            if keyed := [index for index in chosen if keys[index] is not None]:
                records["key"][keyed] = np.array([keys[index] for index in keyed], np.uint64)
                records["episode"][keyed] = -1
            for index, state in states.items():
                games.load(index, state)
                records["steps"][index], actions[index] = 0, LOOK
            results = self._run(actions, kernel)
            games.started, self._kernel = True, kernel
            return results

    def step(self, actions: object) -> Results:
        """Check the actions, step every game, and return fresh arrays."""
        return self._run(self._checked(actions))

    def final_observation(self, index: int) -> Any:
        """The last observation of a game that the last step ended and reset."""
        (images, numbers), observation = self.finals, self.setting.observation
        return observation.of_one(observation.image_of(images, index), numbers[index])

    def look(self) -> Results:
        """Observe every game as it stands."""
        return self._run(np.full(self.games.count, LOOK, np.int64))

    def step_one(self, action: Any) -> Transition:
        """Check the action, step a batch of one game, and return what Gymnasium's `step` does."""
        if type(action) is not int or not 0 <= action < self.setting.action_count:
            action = self.checked_action(action)
        with self.games.lock:
            self.step_one_unchecked(action)
            return self.transition(*self._kept_row)

    def checked_action(self, action: Any) -> int:
        try:
            number = operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < self.setting.action_count:
            last = self.setting.action_count - 1
            raise ValueError(f"action must be a whole number from 0 to {last}; got {reprlib.repr(action)}.")
        return number

    def step_one_unchecked(self, action: int) -> None:
        """The caller holds `games.lock`."""
        games, actions, kernel = self.games, self._one_action, self._kernel or self._compile()
        actions[0] = action
        terms, kept, finals = self.setting.terms, self.kept, self.finals
        kernel(games.specs, terms, games.state, games.sheets, actions, kept, finals, 0, 1)

    def first_row(self, results: Results) -> tuple[Any, ...]:
        """Views of the first game's part, as `transition` takes them."""
        images, numbers, rewards, flags = results
        return self.setting.observation.image_of(images, 0), numbers[0], rewards[:1], flags[:, 0]

    def transition(self, image: Any, numbers: Any, reward: Any, flag_column: Any) -> Transition:
        """Turn one game's part of the results into Python's own types, sharing no memory with it."""
        setting, flags = self.setting, flag_column.tolist()
        observation, info = (
            setting.observation.of_one(image, numbers),
            info_of(numbers.tolist(), flags, setting.actions),
        )
        return observation, reward.item(), flags[TERMINATED], flags[TRUNCATED], info

    @functools.cached_property
    def _afterstate_viewer(self) -> "Batch":
        return Batch(self.games, Setting(self.games.rules, "placements", "afterstates"))

    def afterstate_features(self) -> NDArray[np.float32]:
        viewer = self._afterstate_viewer
        features: NDArray[np.float32] = viewer.setting.observation.of_batch(*viewer.look()[:2])["features"]
        return features.reshape(self.games.count, -1, len(AFTERSTATE_FEATURES))

    def close(self) -> None:
        if self._crew is not None:
            with self.games.lock:
                self._crew.dismiss()

    @functools.cached_property
    def _all_below(self) -> Callable[[NDArray[np.int64], int], bool]:
        return entry_point(all_below, self._one_action, 1)

    def _checked(self, actions: object) -> NDArray[np.int64]:
        count, limit = self.games.count, self.setting.action_count
        try:
            array = np.asarray(actions)
        except ValueError:
            array = np.empty(0)
        if array.shape == (count,) and array.dtype.kind in "iu":
            array = array.astype(np.int64, order="C")  # A copy, which no other thread can change.
            if self._all_below(array, limit):
                return array
        raise ValueError(
            f"actions must be {count} whole numbers from 0 to {limit - 1}; got {reprlib.repr(actions)}."
        )

    def _new_results(self, count: int) -> Results:
        observation = self.setting.observation
        return (
            np.empty((count, observation.length), observation.dtype),
            np.empty((count, self.setting.number_count), np.int64),
            np.empty(count, np.float64),
            np.empty((FLAGS, count), np.bool_),
        )

    def _compile(self) -> Callable[..., int]:
        self.games.require_started()
        self._kernel = self._entry_point()
        return self._kernel

    def _entry_point(self) -> Callable[..., int]:
        games, setting = self.games, self.setting
        return entry_point(
            stepping.step_kernel(setting.actions, setting.observation.write),
            games.specs,
            setting.terms,
            games.state,
            games.sheets,
            self._one_action,
            self.kept,
            self.finals,
            0,
            0,
        )

    def _run(self, actions: NDArray[np.int64], kernel: Callable[..., int] | None = None) -> Results:
        step, games, terms = kernel or self._kernel or self._compile(), self.games, self.setting.terms
        results = self._new_results(games.count)
        with games.lock:
            if self._crew is None:
                self.replaced = step(
                    games.specs,
                    terms,
                    games.state,
                    games.sheets,
                    actions,
                    results,
                    self.finals,
                    0,
                    games.count,
                )
            else:
                self.replaced = self._crew.share(
                    lambda sheets, start, stop: step(
                        games.specs, terms, games.state, sheets, actions, results, self.finals, start, stop
                    ),
                    games.count,
                )
        return results
