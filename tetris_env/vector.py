"""The native vector environments behind `gymnasium.make_vec`: one kernel call steps every game."""

import functools
import reprlib
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, TypeVar

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from tetris_env.actions import Placement
from tetris_env.core.batch_arguments import (
    AUTORESET,
    Seeds,
    checked_autoreset_mode,
    checked_reset_mask,
    rng_keys_of,
)
from tetris_env.core.batch_state import BatchState
from tetris_env.core.keywords import refuse_unknown_keywords, take_actions
from tetris_env.core.rendering import Rendering
from tetris_env.core.step_config import StepConfig
from tetris_env.core.stepper import EndedEpisode, Stepper
from tetris_env.core.sub_env import SubEnvs
from tetris_env.engine.params import DISABLED
from tetris_env.engine.results import TERMINATED, TRUNCATED, Results
from tetris_env.env import (
    BigTetrisEnv,
    BigTetrisFramesEnv,
    BigTetrisMovesEnv,
    BigTetrisPlacementEnv,
    StartList,
    TetrisEnv,
)
from tetris_env.rewards import Reward
from tetris_env.rules import Rules, resolve_rules
from tetris_env.rules.read_only import ReadOnlySettings
from tetris_env.snapshot import Snapshot
from tetris_env.support.checks import checked_indices, flag, whole_number
from tetris_env.support.memory import require_memory
from tetris_env.support.moved import renamed
from tetris_env.support.seeds import generator_for, keys_for, take_key

__all__ = [
    "BigTetrisFramesVectorEnv",
    "BigTetrisMovesVectorEnv",
    "BigTetrisPlacementVectorEnv",
    "BigTetrisVectorEnv",
    "EndedEpisode",
    "TetrisVectorEnv",
]

_MAX_THREADS = 1024
_MAX_GAMES_IN_WINDOW = 16

Indices = Sequence[int] | NDArray[np.integer[Any]]
_Result = TypeVar("_Result")


class TetrisVectorEnv(ReadOnlySettings, Rendering, VectorEnv[Any, Any, Any]):
    """`num_envs` games that behave step for step as a `SyncVectorEnv` of the single environment does.

    It takes the single environment's keywords, and has its methods with a leading batch axis.
    `num_threads` shares each step among threads, with the same results. With `copy=False` the observation's
    arrays are read-only, and the next step or reset overwrites them.
    """

    metadata: dict[str, Any] = TetrisEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}
    actions: str
    _copy = True
    _SINGLE_CLASS = TetrisEnv
    _READ_ONLY: ClassVar[tuple[str, ...]] = (
        *("rules", "obs_type", "actions"),
        *("num_envs", "autoreset_mode", "num_threads"),
    )

    def __init__(
        self,
        num_envs: int = 1,
        rules: str | Rules | Mapping[str, Any] = "big",
        *,
        obs_type: str = "board",
        reward: Reward = "shaped",
        afterstate_features: Sequence[str] | None = None,
        extra_info: Sequence[str] | None = None,
        starts: StartList = None,
        max_pieces: int | None = None,
        max_lines: int | None = None,
        max_steps_per_piece: int | None = None,
        max_moves: int | None = None,
        tap_frames: int | None = None,
        agent_tap_frames: int | None = None,
        render_mode: str | None = None,
        theme: str | None = None,
        ansi_color: bool = False,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        num_threads: int = 1,
        copy: bool = True,
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,  # `make_vec` passes it on; a batch has no checker.
        **overrides: Any,
    ) -> None:
        self._built = False
        self.actions = take_actions(self, overrides)
        refuse_unknown_keywords(TetrisVectorEnv.__init__, overrides)
        self.num_envs = whole_number("num_envs", num_envs, 1)
        self.rules = resolve_rules(rules, **overrides)
        mode = checked_autoreset_mode(autoreset_mode)
        config = StepConfig(
            self.rules,
            self.actions,
            obs_type,
            reward,
            afterstate_features=afterstate_features,
            extra_info=extra_info,
            max_pieces=max_pieces,
            max_lines=max_lines,
            max_steps_per_piece=max_steps_per_piece,
            max_moves=max_moves,
            tap_frames=tap_frames,
            agent_tap_frames=agent_tap_frames,
            max_episode_steps=None if max_episode_steps == -1 else max_episode_steps,
            autoreset=AUTORESET[mode],
        )
        num_threads = whole_number("num_threads", num_threads, 1, _MAX_THREADS)
        self._copy = flag("copy", copy)
        require_memory(f"num_envs={self.num_envs:,}", self.num_envs * config.bytes_per_game)
        self._set_up_rendering(render_mode, theme, rules, ansi_color)
        self.autoreset_mode = self.metadata["autoreset_mode"] = mode
        self.num_threads = num_threads
        self.obs_type = config.obs_type
        self.single_observation_space = config.observation.space
        self.single_action_space = config.new_action_space()
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._stepper = self._new_stepper(config, starts)
        self._built = True

    def _new_stepper(self, config: StepConfig, starts: StartList) -> Stepper:
        batch = BatchState(self.rules, self.num_envs, options=config.spec_options)
        stepper = Stepper(batch, config, self.num_threads, copy=self._copy)
        stepper.set_starts(starts)
        return stepper

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(renamed(attributes, batch="_stepper"), _built=True)

    @property
    def copy(self) -> bool:
        return self._copy

    @property
    def step_lock(self) -> "threading.RLock":
        """An adapter holds this across calls that no other thread may come between."""
        return self._stepper.batch.lock

    @property
    def bytes_per_game(self) -> int:
        return self._stepper.config.bytes_per_game

    @functools.cached_property
    def observation_space(self) -> gym.Space[Any]:  # type: ignore[override]
        """Made when first asked for: its bounds take four times the memory of the observations."""
        return batch_space(self.single_observation_space, self.num_envs)

    @functools.cached_property
    def _sub_env_attributes(self) -> dict[int, dict[str, Any]]:
        return {}

    @property
    def sub_envs(self) -> SubEnvs:
        return SubEnvs(self, self._stepper, self._sub_env_attributes)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Game i gets `seed + i`, or `seed[i]`. `options["reset_mask"]` chooses which games start again."""
        return self.reset_games(seed, options, {})

    def reset_games(
        self, seed: Seeds, options: object, own_options: Mapping[int, object]
    ) -> tuple[Any, dict[str, Any]]:
        """As `reset`, where some games, by index, have options of their own."""
        mask = None
        if isinstance(options, Mapping) and "reset_mask" in options:
            mask = checked_reset_mask(options["reset_mask"], self.num_envs)
            options = {name: value for name, value in options.items() if name != "reset_mask"}
        with self._stepper.batch.lock:
            observations, info = self._begin(seed, mask, options, own_options)
        if isinstance(seed, int):
            self._np_random, self._np_random_seed = generator_for(seed), seed
        if self.render_mode == "human":
            self.render()
        return observations, info

    def _begin(self, seed: Seeds, mask: Any, options: object, own_options: Mapping[int, object]) -> Any:
        """Return the observations and the info, with the lock held."""
        rng_keys = rng_keys_of(seed, range(self.num_envs))
        if not self._stepper.batch.started:
            rng_keys, mask = [take_key(self.np_random) if key is None else key for key in rng_keys], None
        results = self._stepper.reset(rng_keys, options, mask, own_options)
        observations = self._stepper.observations_in(results)
        return observations, self._stepper.info.of(results.scalars, results.flags, mask)

    def step(self, actions: Any) -> tuple[Any, NDArray[np.float64], Any, Any, dict[str, Any]]:
        stepper = self._stepper
        if stepper.keeps_finals:
            with stepper.batch.lock:  # Another thread's step would overwrite `finals`.
                results = stepper.step(actions)
                info = stepper.info.with_finals(results, stepper.finals) if stepper.final_count else None
        else:
            results, info = stepper.step(actions), None
        if self.render_mode == "human":
            self.render()
        observations, flags = stepper.observations_in(results), results.flags
        info = info or stepper.info.of(results.scalars, flags)
        return observations, results.rewards, flags[TERMINATED], flags[TRUNCATED], info

    def step_arrays(self, actions: Any) -> tuple[Any, Results, list[EndedEpisode]]:
        """As `step`, for an adapter to another interface: it builds no `info` for the whole batch."""
        stepper = self._stepper
        with stepper.batch.lock:
            results = stepper.step(actions)
            episodes = stepper.ended_episodes(results)
        if self.render_mode == "human":
            self.render()
        return stepper.observations_in(results), results, episodes

    def extra_infos(self, results: Results) -> list[dict[str, Any]]:
        """For such an adapter: each game's `extra_info`, or no list at all if none was asked for."""
        extra_info = self._stepper.config.extra_info
        return list(map(extra_info.of_one, results.scalars)) if extra_info.names else []

    def call_with_state(self, function: Callable[..., _Result], *arguments: Any) -> _Result:
        """As `Game.call`, with the state of all the games."""
        return self._stepper.batch.call(function, *arguments)

    def single_envs(self, reused: Sequence[TetrisEnv] = ()) -> Sequence[TetrisEnv]:
        """Return a single environment with a copy of each game. Those of an earlier call can be reused."""
        batch = self._stepper.batch
        if not reused:
            config = self._stepper.config.remake(max_episode_steps=None, autoreset=DISABLED)
            steppers = (
                Stepper(BatchState(self.rules, 1, batch, batch.options), config) for _ in range(self.num_envs)
            )
            reused = list(map(self._SINGLE_CLASS.of, steppers))
        with batch.lock:
            steps = batch.arrays.games["steps"].tolist()
            for env, snapshot, count in zip(reused, self.clone_state(), steps, strict=True):
                env.mirror(snapshot, count)
        return reused

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Call a method of each game, or read its attribute, as `SyncVectorEnv` does."""
        if name == "set_starts":  # The games share their starts.
            self.set_starts(*args, **kwargs)
            return (None,) * self.num_envs
        return self.sub_envs.call(name, *args, **kwargs)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Give each game an attribute: its own from a list or a tuple, or else the same value."""
        if not isinstance(values, list | tuple):
            values = [values] * self.num_envs
        if len(values) != self.num_envs:
            raise ValueError(f"Expected {self.num_envs} values, one for each game; got {len(values)}.")
        self.sub_envs.set_attr(name, dict(enumerate(values)))

    def action_masks(self) -> NDArray[np.bool_]:
        return self._stepper.batch.masks(self._stepper.config.kind)

    def set_starts(self, starts: StartList) -> None:
        """Begin each later episode from one of these reset options or snapshots, or as usual with `None`."""
        self._stepper.set_starts(starts)

    def clone_state(self, indices: Indices | None = None) -> tuple[Snapshot, ...]:
        """Return a snapshot of each game, or of those with these indices."""
        return tuple(self._stepper.batch.snapshots(self._chosen(indices, distinct=False)))

    def restore_state(
        self, snapshots: Sequence[Snapshot], seed: Seeds = None, indices: Indices | None = None
    ) -> None:
        """Give each game, or each of `indices`, a snapshot. `seed` is taken as by `reset`."""
        chosen = self._chosen(indices, distinct=True)
        if not isinstance(snapshots, Sequence) or len(snapshots) != len(chosen):
            raise ValueError(
                f"Expected a sequence of {len(chosen)} snapshots; got {reprlib.repr(snapshots)}."
            )
        if len(chosen) < self.num_envs:  # The other games must have begun too.
            self._stepper.batch.require_started()
        self._restore(chosen, snapshots, seed)

    def _restore(self, chosen: Sequence[int], snapshots: Sequence[object], seed: Seeds) -> None:
        self._stepper.batch.restore(chosen, snapshots, rng_keys_of(seed, chosen))

    def copy_games(self, sources: Indices | int, targets: Indices, seed: int | None = None) -> None:
        """Make game `targets[i]` a copy of game `sources[i]`, as it was before any was copied.

        One source may stand for all. A seed gives each copy an unseen future of its own.
        """
        to_games = checked_indices("targets", targets, self.num_envs, distinct=True)
        if isinstance(sources, int | np.integer):
            sources = np.full(len(to_games), whole_number("sources", sources, 0, self.num_envs - 1))
        from_games = checked_indices("sources", sources, self.num_envs)
        if len(from_games) != len(to_games):
            raise ValueError(
                f"sources and targets must have the same length; got {len(from_games)} and {len(to_games)}."
            )
        self._copy_games(from_games, to_games, seed)

    def _copy_games(self, sources: NDArray[np.int64], targets: NDArray[np.int64], seed: int | None) -> None:
        self._stepper.batch.copy_games(sources, targets, keys_for(seed, len(targets)))

    def position_hashes(self) -> NDArray[np.uint64]:
        """Return a hash for each game, equal where a player sees the same position."""
        return self._stepper.batch.position_hashes()

    def render(self) -> Any:
        count = min(self.num_envs, _MAX_GAMES_IN_WINDOW) if self.render_mode == "human" else self.num_envs
        return self.render_games(range(count))

    def render_games(self, indices: Iterable[int]) -> Any:
        if self.render_mode is None:
            return None
        with self._stepper.batch.lock:
            scenes = [self._stepper.batch.scene(index) for index in indices]
        return self._render(scenes)

    def close_extras(self, **kwargs: Any) -> None:
        if not hasattr(self, "_stepper"):  # The constructor refused its arguments.
            return
        self._stepper.close()
        self._close_renderer()

    def _chosen(self, indices: Indices | None, *, distinct: bool) -> Sequence[int]:
        if indices is None:
            return range(self.num_envs)
        chosen: list[int] = checked_indices("indices", indices, self.num_envs, distinct=distinct).tolist()
        return chosen


class BigTetrisVectorEnv(TetrisVectorEnv):
    """A batch of `BigTetris-v0`."""

    actions = "keys"
    _SINGLE_CLASS = BigTetrisEnv


class BigTetrisFramesVectorEnv(TetrisVectorEnv):
    """A batch of `BigTetris-Frames-v0`."""

    actions = "frames"
    metadata = TetrisVectorEnv.metadata | BigTetrisFramesEnv.metadata
    _SINGLE_CLASS = BigTetrisFramesEnv
    _READ_ONLY = (*TetrisVectorEnv._READ_ONLY, "agent_tap_frames")


class AfterstateVectorEnv(TetrisVectorEnv):
    """What the batches share in which a step is a piece."""

    def placements(self) -> list[list[Placement]]:
        batch, kind = self._stepper.batch, self._stepper.config.kind
        with batch.lock:
            return [batch.placements(index, kind) for index in range(self.num_envs)]

    def afterstate_features(self, names: Sequence[str] | None = None) -> NDArray[np.float32]:
        return self._stepper.afterstate_features(names)

    def afterstate_boards(self) -> NDArray[np.uint8]:
        return self._stepper.batch.afterstate_boards(self._stepper.config.kind)


class BigTetrisPlacementVectorEnv(AfterstateVectorEnv):
    """A batch of `BigTetris-Placement-v0`."""

    actions = "placements"
    _SINGLE_CLASS = BigTetrisPlacementEnv


class BigTetrisMovesVectorEnv(AfterstateVectorEnv):
    """A batch of `BigTetris-Moves-v0`."""

    actions = "moves"
    _SINGLE_CLASS = BigTetrisMovesEnv
    _READ_ONLY = (*TetrisVectorEnv._READ_ONLY, "max_moves", "tap_frames")

    @property
    def max_moves(self) -> int:
        return self._stepper.config.action_count

    @property
    def tap_frames(self) -> int | None:
        return self._stepper.config.tap_frames
