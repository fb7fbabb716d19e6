"""Stepping many games with one kernel call, on plain arrays. The environments and `Game` wrap this."""

import functools
import itertools
import operator
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.core.action_kinds import ActionKind, action_kind, afterstate_kind
from tetris_env.core.batch_info import BatchInfo
from tetris_env.core.batch_state import BatchState
from tetris_env.core.reset_options import ResetOptions, gives_no_options
from tetris_env.core.reuse import ReusedRows
from tetris_env.core.starts import Starts
from tetris_env.core.step_config import StepConfig
from tetris_env.core.threads import StepThreads
from tetris_env.engine.batch import step_kernel
from tetris_env.engine.game.starts import StartTable
from tetris_env.engine.jit.compiler import entry_point
from tetris_env.engine.jit.records import aligned_zeros
from tetris_env.engine.params import SAME_STEP
from tetris_env.engine.queries import copy_actions
from tetris_env.engine.results import ENDED, FLAGS, TERMINATED, TRUNCATED, Finals, Results
from tetris_env.engine.step import OBSERVE_ONLY, RESET
from tetris_env.features import checked_features

Transition = tuple[Any, float, bool, bool, dict[str, Any]]
EndedEpisode = tuple[int, bool, Any, dict[str, Any], dict[str, Any]]
"""An episode that a batch reset within its last step: the game's index, whether it terminated, its last
observation, its last info, and the next episode's first info. A named tuple would slow SB3's batch."""

_INT64 = np.dtype(np.int64)
_NO_FLAGS = (False,) * FLAGS
_MOST_FEATURE_LISTS = 16


class Stepper:
    """Its methods take `batch.lock`. So must a caller that goes on to read `finals` or `final_count`."""

    def __init__(
        self,
        batch: BatchState,
        config: StepConfig,
        num_threads: int = 1,
        starts: Starts | None = None,
        copy: bool = True,
    ) -> None:
        assert batch.action_count(config.kind) == config.action_count  # The kernel trusts both.
        self.batch = batch
        self.config = config
        self.num_threads = min(num_threads, batch.count)
        self.final_count = 0
        """How many games the last step ended and reset at once."""
        self._result_layouts = config.result_layouts(batch.count)
        self.keeps_finals = bool(config.params[0].autoreset == SAME_STEP)
        final_layouts = config.result_layouts(batch.count if self.keeps_finals else 1)
        self.finals = Finals._make(itertools.starmap(np.empty, final_layouts[:2]))
        self.reused = None if copy else ReusedRows(config, batch.count)
        self._writer = config.observation.writer if copy else config.observation.updater
        self._memos = aligned_zeros((batch.count, self._writer.memo_length), np.int64)
        self._kernel: Callable[..., int] | None = None
        self._threads = StepThreads(self.num_threads) if self.num_threads > 1 else None
        self._actions = np.zeros(batch.count, np.int64)
        # One game is stepped through arrays that are made once, as allocating costs more than the step.
        self._one_result = Results._make(itertools.starmap(np.empty, config.result_layouts(1)))
        self._one_result_views = self._first_game_of(self._one_result)
        self._afterstate_steppers: dict[tuple[object, ...], Stepper] = {}
        self._use_starts(starts)

    def __reduce__(self) -> tuple[Any, ...]:
        return Stepper, (self.batch, self.config, self.num_threads, self._starts, self.reused is None)

    def set_starts(self, starts: object) -> None:
        """Check the positions that later episodes are to begin from; `None` brings the usual start back."""
        self._use_starts(None if starts is None else Starts(self.batch.rules, starts))

    def _use_starts(self, starts: Starts | None) -> None:
        # `extra_info` shares the kernel that takes starts.
        used = starts or (Starts(self.batch.rules, None) if self.config.extra_info.names else None)
        with self.batch.lock:
            self.batch.make_room_for_script(used.longest_script if used else 0)
            self._starts, self._kernel = starts, None
            self._start_table: StartTable | None = used.table if used else None
            # On an empty board, every episode begins with the same `info`.
            varies = used or self.batch.rules.garbage_rows or self.config.kind.lists_moves
            self._usual_first_info = None if varies else self.config.empty_info()

    def reset(
        self,
        rng_keys: Sequence[int | None],
        options: object = None,
        mask: Any = None,
        own_options: Mapping[int, object] | None = None,
    ) -> Results:
        """Start new games, all or those of the mask. A game without a key goes on to its next episode.

        `own_options` gives some games, by index, other options than the rest.
        """
        batch = self.batch
        chosen = range(batch.count) if mask is None else np.flatnonzero(mask).tolist()
        given = {}
        if not gives_no_options(options):
            given = dict.fromkeys(chosen, ResetOptions(batch.rules, options))
        for index, own in (own_options or {}).items():
            given[index] = ResetOptions(batch.rules, own)
        with batch.lock:
            # All that may fail, or be slow enough for Ctrl-C, comes before any game changes.
            kernel, games = self._kernel or self._entry_point(), batch.arrays.games
            begun = {
                index: start.begin(games["rng_key"][index], games["episode"][index])
                if (rng_key := rng_keys[index]) is None
                else start.begin(rng_key, -1)
                for index, start in given.items()
            }
            actions = self._actions
            actions[:] = OBSERVE_ONLY
            actions[slice(None) if mask is None else chosen] = RESET
            if seeded := [index for index in chosen if rng_keys[index] is not None]:
                games["rng_key"][seeded] = np.array([rng_keys[index] for index in seeded], np.uint64)
                games["episode"][seeded] = -1
            batch.restore(list(begun), list(begun.values()))
            for index in begun:
                games["steps"][index], actions[index] = 0, OBSERVE_ONLY
            if self.reused and mask is None:  # Draw all anew: PyTorch can write to a read-only array.
                self._memos[:] = 0
            results = self._run(kernel)
            batch.started, self._kernel = True, kernel
            return results

    def step(self, actions: object) -> Results:
        """Check the actions, step every game, and return the results. `copy=False` reuses some arrays."""
        with self.batch.lock:
            self._set_actions(actions)
            return self._run(self._kernel or self._compile())

    def observe(self) -> Results:
        """Observe every game without a step."""
        with self.batch.lock:
            self._actions[:] = OBSERVE_ONLY
            return self._run(self._kernel or self._compile())

    def observations_in(self, results: Results) -> Any:
        """Return the observations of all the games. `results` must be the latest."""
        return self.reused.observations() if self.reused else self.config.observation.of_batch(results)

    def observe_one(self) -> Any:
        """Return the observation of a batch of one game, without a step."""
        return self.config.observation.of_game(self.observe(), 0)

    @functools.cached_property
    def info(self) -> BatchInfo:
        return BatchInfo(self.config, self.batch.count, copy=self.reused is None)

    def ended_episodes(self, results: Results) -> list[EndedEpisode]:
        """Return the episodes that the last step ended and reset. `results` are that step's."""
        if not self.final_count:
            return []
        (rows, all_scalars), episodes = self.finals, []
        observation, info_of, usual = self.config.observation, self.config.info_of_one, self._usual_first_info
        for game in results.flags[ENDED].nonzero()[0].tolist():
            flags, scalars = results.flags[:, game].tolist(), all_scalars[game]
            last = observation.of_one(observation.view_of(rows, game), scalars)
            next_info = usual.copy() if usual else info_of(results.scalars[game], _NO_FLAGS)
            episodes.append((game, flags[TERMINATED], last, info_of(scalars, flags), next_info))
        return episodes

    def step_one(self, action: Any) -> Transition:
        """Check the action, step a batch of one game, and return what Gymnasium's `step` does."""
        if type(action) is not int or not 0 <= action < self.config.action_count:
            action = self.checked_action(action)
        with self.batch.lock:
            self._step_one(action)
            return self._transition(*self._one_result_views)

    def step_one_unchecked(self, action: int) -> Transition:
        """As `step_one`, for an action that is known to be valid, or is the clock's `FALL`."""
        with self.batch.lock:
            self._step_one(action)
            return self._transition(*self._one_result_views)

    def play_one(self, action: int) -> None:
        """Step a batch of one game by an action that is known to be valid."""
        with self.batch.lock:
            self._step_one(action)

    def play_until_ended(self, actions: Iterable[Any]) -> int:
        """Check and take actions in a batch of one game, and return how many."""
        steps = 0
        with self.batch.lock:
            ended = self.batch.arrays.games["ended"]
            for action in actions:
                if ended[0]:
                    break
                self._step_one(self.checked_action(action))
                steps += 1
        return steps

    def checked_action(self, action: Any) -> int:
        try:
            number = operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < self.config.action_count:
            last = self.config.action_count - 1
            raise ValueError(f"action must be a whole number from 0 to {last}; got {reprlib.repr(action)}.")
        return number

    def checked_actions(self, actions: object) -> NDArray[np.int64]:
        """Return a copy of a batch's actions."""
        with self.batch.lock:
            self._set_actions(actions)
            return self._actions.copy()

    def first_transition(self, results: Results) -> Transition:
        return self._transition(*self._first_game_of(results))

    def afterstate_features(self, names: object, kind: ActionKind | None = None) -> NDArray[np.float32]:
        """Return (games, actions, features), for its own kind of action unless another is given."""
        kind = afterstate_kind(kind or self.config.kind)
        columns, steppers = checked_features(names), self._afterstate_steppers
        with self.batch.lock:
            if (key := (kind.name, columns)) not in steppers:
                if len(steppers) >= _MOST_FEATURE_LISTS:
                    steppers.clear()
                steppers[key] = stepper_for(
                    self.batch, kind.name, "afterstates", self.config.reward, afterstate_features=columns
                )
            stepper = steppers[key]
        features: NDArray[np.float32] = stepper.config.observation.of_batch(stepper.observe())["features"]
        return features.reshape(self.batch.count, -1, len(columns))

    def close(self) -> None:
        if self._threads is not None:
            with self.batch.lock:
                self._threads.stop()

    def _step_one(self, action: int) -> None:
        batch, actions, kernel = self.batch, self._actions, self._kernel or self._compile()
        actions[0] = action
        params, starts, results = self.config.params, self._start_table, self._one_result
        specs, scratch, memos = batch.specs, batch.scratch, self._memos
        kernel(specs, batch.arrays, params, scratch, memos, starts, actions, results, self.finals, 0, 1)

    def _first_game_of(self, results: Results) -> tuple[Any, ...]:
        """Return views of the first game's results, as `_transition` takes them."""
        view = self.config.observation.view_of(results.observations, 0)
        return view, results.scalars[0], results.rewards[:1], results.flags[:, 0]

    def _transition(self, view: Any, scalars: Any, reward: Any, flag_column: Any) -> Transition:
        """Turn one game's part of the results into Python's own types, sharing no memory with it."""
        config, flags = self.config, flag_column.tolist()
        observation = config.observation.of_one(view, scalars)
        info = config.info_of_one(scalars, flags)
        return observation, reward.item(), flags[TERMINATED], flags[TRUNCATED], info

    @functools.cached_property
    def _copy_actions(self) -> Callable[[NDArray[np.int64], NDArray[np.int64], int], bool]:
        return entry_point(copy_actions, self._actions, self._actions, 1)

    def _set_actions(self, actions: object) -> None:
        """The kernel gets a copy, which no other thread can change once it is checked."""
        count, limit = self.batch.count, self.config.action_count
        try:
            array = np.asarray(actions)
        except ValueError:
            array = np.empty(0)
        is_whole = array.shape == (count,) and array.dtype.kind in "iu"
        if not (is_whole and self._copy_actions(np.ascontiguousarray(array, _INT64), self._actions, limit)):
            raise ValueError(
                f"actions must be {count} whole numbers from 0 to {limit - 1}; got {reprlib.repr(actions)}."
            )

    def _new_results(self) -> Results:
        return Results._make(itertools.starmap(np.empty, self._result_layouts))

    def _compile(self) -> Callable[..., int]:
        self.batch.require_started()
        self._kernel = self._entry_point()
        return self._kernel

    def _entry_point(self) -> Callable[..., int]:
        batch, config, kind, starts = self.batch, self.config, self.config.kind, self._start_table
        write_mask = None if starts is None else kind.write_mask
        kernel = step_kernel(kind.apply, kind.fast_path, self._writer.routine, write_mask, kind.report)
        inputs = batch.specs, batch.arrays, config.params, batch.scratch, self._memos, starts, self._actions
        return entry_point(kernel, *inputs, self._one_result, self.finals, 0, 0)

    def _run(self, step: Callable[..., int]) -> Results:
        """Step every game by `_actions`, with the lock held."""
        batch, reused = self.batch, self.reused
        results = reused.next_results() if reused else self._new_results()
        before = batch.specs, batch.arrays, self.config.params
        after = self._memos, self._start_table, self._actions, results, self.finals
        if self._threads is None:
            self.final_count = step(*before, batch.scratch, *after, 0, batch.count)
        else:
            self.final_count = self._threads.share(
                lambda scratch, *span: step(*before, scratch, *after, *span), batch.count
            )
        if reused:  # `info` is made of the scalars too, and is the caller's to keep.
            return Results(results.observations, results.scalars.copy(), results.rewards, results.flags)
        return results


def stepper_for(batch: BatchState, actions: str, *arguments: Any, **keywords: Any) -> Stepper:
    """Another way to play or to observe a batch. The arguments are those of `StepConfig`."""
    if action_kind(actions).lists_moves:
        keywords |= {"max_moves": batch.options.max_moves, "tap_frames": batch.options.tap_frames}
    return Stepper(batch, StepConfig(batch.rules, actions, *arguments, **keywords))
