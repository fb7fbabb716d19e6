"""The native vector environments behind `gymnasium.make_vec`: one kernel call steps every game."""

import functools
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from tetris_env.core.batch_state import Games
from tetris_env.core.rendering import Rendering
from tetris_env.core.step_config import Setting, refuse_unknown_keywords
from tetris_env.core.stepper import Batch
from tetris_env.core.sub_env import SubEnvs
from tetris_env.engine import step as stepping
from tetris_env.engine.results import TERMINATED, TRUNCATED, info_of
from tetris_env.env import TetrisEnv
from tetris_env.rewards import Reward
from tetris_env.rules import Rules, resolve_rules
from tetris_env.rules.read_only import ReadOnlySettings
from tetris_env.snapshot import Snapshot, state_of
from tetris_env.support.checks import choose, whole_number
from tetris_env.support.memory import require_memory
from tetris_env.support.seeds import generator_for, key_for, take_key

_MAX_THREADS = 1024
_AUTORESET = {
    AutoresetMode.NEXT_STEP: stepping.NEXT_STEP,
    AutoresetMode.SAME_STEP: stepping.SAME_STEP,
    AutoresetMode.DISABLED: stepping.DISABLED,
}

Seeds = int | Sequence[int | None] | None


class TetrisVectorEnv(ReadOnlySettings, Rendering, VectorEnv[Any, Any, Any]):
    """`num_envs` games that behave step for step as a `SyncVectorEnv` of the single environment does.

    It takes the single environment's keywords, and has its methods with a leading batch axis.
    `num_threads` shares each step among threads, with the same results.
    """

    metadata: dict[str, Any] = TetrisEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}
    actions: ClassVar[str]
    _READ_ONLY = ("rules", "obs_type", "actions", "batch", "num_envs", "autoreset_mode", "num_threads")

    def __init__(
        self,
        num_envs: int = 1,
        rules: str | Rules | Mapping[str, Any] = "big",
        *,
        obs_type: str = "board",
        reward: Reward = "shaped",
        max_pieces: int | None = None,
        max_steps_per_piece: int | None = None,
        render_mode: str | None = None,
        theme: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        num_threads: int = 1,
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,  # `make_vec` passes it on; a batch has no checker.
        **overrides: Any,
    ) -> None:
        refuse_unknown_keywords(TetrisVectorEnv.__init__, overrides)
        self._built = False
        self.num_envs = whole_number("num_envs", num_envs, 1)
        self.rules = resolve_rules(rules, **overrides)
        mode = _autoreset_mode(autoreset_mode)
        setting = Setting(
            self.rules,
            self.actions,
            obs_type,
            reward,
            max_pieces=max_pieces,
            max_steps_per_piece=max_steps_per_piece,
            max_episode_steps=None if max_episode_steps == -1 else max_episode_steps,
            autoreset=_AUTORESET[mode],
        )
        num_threads = whole_number("num_threads", num_threads, 1, _MAX_THREADS)
        require_memory(f"num_envs={self.num_envs:,}", self.num_envs * setting.bytes_per_game)
        self._set_up_rendering(render_mode, theme, rules)
        self.autoreset_mode = self.metadata["autoreset_mode"] = mode
        self.num_threads = num_threads
        self.obs_type = setting.obs_type
        self.single_observation_space = setting.observation.space
        self.single_action_space = gym.spaces.Discrete(setting.action_count)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.batch = Batch(Games(self.rules, self.num_envs), setting, num_threads)
        _, numbers, _, flags = self.batch.kept
        self._mask_names = [f"_{name}" for name in info_of(numbers.T, flags, self.actions)]
        self._all_true = np.ones((len(self._mask_names), self.num_envs), np.bool_)
        self._built = True

    @functools.cached_property
    def observation_space(self) -> gym.Space[Any]:  # type: ignore[override]
        """Made when first asked for: its bounds take four times the memory of the observations."""
        return batch_space(self.single_observation_space, self.num_envs)

    @functools.cached_property
    def _sub_env_attributes(self) -> dict[int, dict[str, Any]]:
        return {}

    @property
    def sub_envs(self) -> SubEnvs:
        return SubEnvs(self, self._sub_env_attributes)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Game i gets `seed + i`, or `seed[i]`. `options["reset_mask"]` chooses which games start again."""
        return self.reset_games(seed, options, {})

    def reset_games(
        self, seed: Seeds, options: object, own_options: Mapping[int, object]
    ) -> tuple[Any, dict[str, Any]]:
        """As `reset`, where some games, by index, have options of their own."""
        keys, mask = self._keys(seed), None
        if isinstance(options, Mapping) and "reset_mask" in options:
            mask = self._checked_mask(options["reset_mask"])
            options = {name: value for name, value in options.items() if name != "reset_mask"}
        with self.batch.games.lock:
            if not self.batch.games.started:
                keys, mask = [take_key(self.np_random) if key is None else key for key in keys], None
            images, numbers, _, flags = self.batch.reset(keys, options, mask, own_options)
        if isinstance(seed, int):
            self._np_random, self._np_random_seed = generator_for(seed), seed
        if self.render_mode == "human":
            self.render()
        return self.batch.setting.observation.of_batch(images, numbers), self._info(numbers, flags, mask)

    def step(self, actions: Any) -> tuple[Any, NDArray[np.float64], Any, Any, dict[str, Any]]:
        batch = self.batch
        with batch.games.lock:
            images, numbers, rewards, flags = batch.step(actions)
            terminated, truncated = flags[TERMINATED], flags[TRUNCATED]
            if batch.replaced:
                ended = terminated | truncated
                info = self._info(numbers, flags & ~ended) | self._finals(flags, ended)
            else:
                info = self._info(numbers, flags)
        if self.render_mode == "human":
            self.render()
        return batch.setting.observation.of_batch(images, numbers), rewards, terminated, truncated, info

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Call a method of each game, or read its attribute, as `SyncVectorEnv` does."""
        with self.batch.games.lock:
            games = self.sub_envs
            found = [getattr(games[index], name) for index in range(self.num_envs)]
            return tuple(each(*args, **kwargs) if callable(each) else each for each in found)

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
        return self.batch.games.masks(self.actions)

    def clone_state(self) -> tuple[Snapshot, ...]:
        """Return a snapshot of each game."""
        with self.batch.games.lock:
            return tuple(map(self.batch.games.snapshot, range(self.num_envs)))

    def restore_state(self, snapshots: Sequence[Snapshot], seed: Seeds = None) -> None:
        """Give each game a snapshot, which may be a single environment's. Seeds are dealt as by `reset`."""
        if not isinstance(snapshots, Sequence) or len(snapshots) != self.num_envs:
            raise ValueError(
                f"Expected a sequence of {self.num_envs} snapshots; got {reprlib.repr(snapshots)}."
            )
        states, keys = [state_of(snapshot, self.rules) for snapshot in snapshots], self._keys(seed)
        with self.batch.games.lock:
            for index, state in enumerate(states):
                self.batch.games.load(index, state, keys[index])

    def render(self) -> Any:
        return self.render_games(
            range(min(self.num_envs, 16) if self.render_mode == "human" else self.num_envs)
        )

    def render_games(self, indices: Iterable[int]) -> Any:
        if self.render_mode is None:
            return None
        with self.batch.games.lock:
            scenes = [self.batch.games.scene(index) for index in indices]
        return self._render(scenes)

    def close_extras(self, **kwargs: Any) -> None:
        if not hasattr(self, "batch"):  # The constructor refused its arguments.
            return
        self.batch.close()
        self._close_renderer()

    def _keys(self, seed: Any) -> list[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if not isinstance(seed, list | tuple | range | np.ndarray):
            first = whole_number("seed", seed, 0)
            seed = range(first, first + self.num_envs)
        if len(seed) != self.num_envs:
            raise ValueError(
                f"A list of seeds must have {self.num_envs}, one for each game; got {len(seed)}."
            )
        return [None if each is None else key_for(each) for each in seed]

    def _checked_mask(self, mask: object) -> NDArray[np.bool_]:
        if not isinstance(mask, np.ndarray) or mask.shape != (self.num_envs,) or mask.dtype != np.bool_:
            raise ValueError(
                f"reset_mask must be a bool array of length {self.num_envs}; got {reprlib.repr(mask)}."
            )
        return mask

    def _info(self, numbers: NDArray[np.int64], flags: NDArray[np.bool_], mask: Any = None) -> dict[str, Any]:
        info = info_of(numbers.T, flags, self.actions)
        masks = self._all_true.copy() if mask is None else self._all_true & mask
        # The names end the walk: an array's own end costs an exception.
        info.update(zip(self._mask_names, masks, strict=False))
        return info

    def _finals(self, flags: NDArray[np.bool_], ended: NDArray[np.bool_]) -> dict[str, Any]:
        _, numbers = self.batch.finals
        observations = np.full(self.num_envs, None, object)
        for index in np.flatnonzero(ended).tolist():
            observations[index] = self.batch.final_observation(index)
        final_numbers = np.zeros_like(numbers)
        final_numbers[ended] = numbers[ended]
        info = self._info(final_numbers, flags & ended, ended)
        return {
            "final_obs": observations,
            "_final_obs": ended,
            "final_info": info,
            "_final_info": ended.copy(),
        }


def _autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    if isinstance(mode, AutoresetMode):
        return mode
    modes = {each.value: each for each in AutoresetMode}
    spelling = mode.replace("_", "").replace("-", "") if isinstance(mode, str) else mode
    return modes[choose("autoreset_mode", spelling, modes)]


class BigTetrisVectorEnv(TetrisVectorEnv):
    """A batch of `BigTetris-v0`."""

    actions = "keys"


class BigTetrisPlacementVectorEnv(TetrisVectorEnv):
    """A batch of `BigTetris-Placement-v0`."""

    actions = "placements"

    def afterstate_features(self) -> NDArray[np.float32]:
        return self.batch.afterstate_features()

    def afterstate_boards(self) -> NDArray[np.uint8]:
        return self.batch.games.afterstate_boards()
