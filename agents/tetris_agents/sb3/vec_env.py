"""The native batch of games as an SB3 `VecEnv`."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvObs, VecEnvStepReturn

from tetris_env.actions import VERSUS
from tetris_env.env import StartList
from tetris_env.rules.read_only import ReadOnlySettings
from tetris_env.support.checks import choose, whole_number
from tetris_env.support.moved import renamed
from tetris_env.tasks import ENV_IDS
from tetris_env.vector import TetrisVectorEnv

_BATCHED = (
    *("action_masks", "afterstate_features", "afterstate_boards", "clone_state", "render"),
    *("set_starts", "set_opponent"),
)


class PlayCounts(NamedTuple):
    """Of all the games since the last `reset`, finished or not."""

    lines: int = 0
    score: int = 0
    pieces: int = 0
    steps: int = 0
    game_overs: int = 0
    reward: float = 0.0


class _Statistics:
    """Since the last `reset`. They are kept apart, as the environment's own attributes are slower to set."""

    def __init__(self, count: int) -> None:
        self.start_time = time.monotonic()
        self.steps = 0
        self.locked = np.zeros(count, np.bool_)
        self.first_steps = [0] * count
        self.returns = np.zeros(count)
        self.running = np.zeros((1, 3), np.int64)
        # Of the episodes that have ended.
        self.lines = self.score = self.pieces = self.game_overs = 0
        self.reward = 0.0

    def end_episode(self, index: int, terminated: bool, info: dict[str, Any]) -> dict[str, float]:
        """Count it, and return what `Monitor` would say of it."""
        reward, length = self.returns.item(index), self.steps - self.first_steps[index]
        self.returns[index], self.first_steps[index] = 0.0, self.steps
        self.lines += info["lines"]
        self.score += info["score"]
        self.pieces += info["pieces"]
        self.reward += reward
        self.game_overs += terminated
        return {"r": reward, "l": length, "t": time.monotonic() - self.start_time}


def make_sb3_vec_env(
    env_id: str = "BigTetris-v0", n_envs: int = 1, seed: int | None = None, **kwargs: Any
) -> "BigTetrisVecEnv":
    """Return `n_envs` games for SB3, all stepped by one kernel call. Game i gets `seed + i`.

    The keywords are those of `gymnasium.make_vec`, but for `autoreset_mode`: SB3 has its own.
    """
    env_id = choose("env_id", str(env_id).removeprefix("tetris_env:"), (*ENV_IDS.values(), VERSUS.env_id))
    n_envs = whole_number("n_envs", n_envs, 1)
    if "autoreset_mode" in kwargs:
        raise TypeError("make_sb3_vec_env takes no autoreset_mode: SB3 always resets within the step.")
    first_seed = None if seed is None else whole_number("seed", seed, 0)
    vector_env = gym.make_vec(
        env_id, n_envs, "vector_entry_point", autoreset_mode=AutoresetMode.SAME_STEP, **kwargs
    )
    env = BigTetrisVecEnv(cast(TetrisVectorEnv, vector_env))
    if first_seed is not None:
        env.seed(first_seed)
    return env


class BigTetrisVecEnv(ReadOnlySettings, VecEnv):
    """Like a `DummyVecEnv` of `Monitor`s, but an info has only `extra_info` until its episode ends."""

    _READ_ONLY = ("vector_env", "rules", "obs_type", "num_envs", "autoreset_mode", "num_threads")

    def __init__(self, vector_env: TetrisVectorEnv) -> None:
        if not vector_env.copy:
            raise ValueError(
                "SB3 cannot use copy=False: it keeps an observation across the step that overwrites it."
            )
        self.vector_env = vector_env
        self.rules = vector_env.rules
        super().__init__(
            vector_env.num_envs, vector_env.single_observation_space, vector_env.single_action_space
        )
        self.metadata = vector_env.metadata
        self._actions: object = None
        self._statistics = _Statistics(self.num_envs)
        self._built = True

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(renamed(attributes, games="vector_env"), _built=True)
        vars(self).setdefault("_statistics", _Statistics(self.num_envs))

    def __setattr__(self, name: str, value: Any) -> None:
        """The batch does the rendering, so it has the one copy of these."""
        if name == "opponent":
            return self.set_opponent(value)
        if name in ("render_mode", "metadata") and self._built:
            setattr(self.vector_env, name, value)
            value = getattr(self.vector_env, name)
        super().__setattr__(name, value)

    @property
    def locked(self) -> NDArray[np.bool_]:
        """In which games the last step locked a piece."""
        return self._statistics.locked

    def set_options(self, options: list[dict[str, Any]] | dict[str, Any] | None = None) -> None:
        """Options for the next `reset`: the same for every game, or a list with each game's own."""
        if isinstance(options, list | tuple) and len(options) != self.num_envs:
            raise ValueError(
                f"Expected {self.num_envs} sets of options, one for each game; got {len(options)}."
            )
        super().set_options(options)

    def set_starts(self, starts: StartList) -> None:
        """Begin each later episode from one of these reset options or snapshots, or as usual with `None`."""
        self.vector_env.set_starts(starts)

    def set_opponent(self, opponent: object) -> None:
        """Of `BigTetris-Versus-v0`: let another play the second seats, from the next step on."""
        self.env_method("set_opponent", opponent)

    def reset(self) -> VecEnvObs:
        options = self._options
        self._reset_options()
        with self.vector_env.step_lock:
            if all(each is options[0] for each in options):
                observations, info = self.vector_env.reset(seed=self._seeds, options=options[0])
            else:
                own = {index: each for index, each in enumerate(options) if each}
                observations, info = self.vector_env.reset_games(self._seeds, None, own)
            columns = {
                name: values.tolist() if values.ndim == 1 else values
                for name, values in info.items()
                if not name.startswith("_")
            }
            self.reset_infos = [
                dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
            ]
            self._reset_seeds()
            self._statistics = _Statistics(self.num_envs)
        return cast(VecEnvObs, observations)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        return self._step(self._actions)

    def step(self, actions: NDArray[Any]) -> VecEnvStepReturn:
        if type(self) is not BigTetrisVecEnv:  # A subclass may have its own `step_async` or `step_wait`.
            with self.vector_env.step_lock:
                return super().step(actions)
        return self._step(actions)

    def _step(self, actions: object) -> VecEnvStepReturn:
        batch = self.vector_env
        with batch.step_lock:
            observations, results, episodes = batch.step_arrays(actions)
            statistics, rewards = self._statistics, results.rewards
            statistics.locked, statistics.running = results.locked, results.totals
            statistics.steps += 1
            statistics.returns += rewards
            infos = batch.extra_infos(results) or [{} for _ in range(self.num_envs)]
            for index, terminated, observation, info, next_info in episodes:
                info["episode"] = statistics.end_episode(index, terminated, info)
                info["TimeLimit.truncated"], info["terminal_observation"] = not terminated, observation
                infos[index], self.reset_infos[index] = info, next_info
        return observations, rewards.astype(np.float32), results.ended, infos

    def totals(self) -> PlayCounts:
        """What has been played so far. A good policy's episodes are too long to wait for."""
        statistics = self._statistics
        finished = statistics.lines, statistics.score, statistics.pieces
        lines, score, pieces = np.add(statistics.running.sum(axis=0), finished).tolist()
        reward = statistics.reward + float(statistics.returns.sum())
        steps = statistics.steps * self.num_envs
        return PlayCounts(lines, score, pieces, steps, statistics.game_overs, reward)

    def close(self) -> None:
        self.vector_env.close()

    def get_images(self) -> Sequence[NDArray[np.uint8] | None]:
        return self.env_method("render") if self.render_mode == "rgb_array" else [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        sub_envs = self.vector_env.sub_envs
        return [getattr(sub_envs[index], attr_name) for index in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self.vector_env.sub_envs.set_attr(attr_name, dict.fromkeys(self._get_indices(indices), value))
        self.render_mode = self.vector_env.render_mode

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **method_kwargs: Any
    ) -> list[Any]:
        if method_name in _BATCHED and indices is None:  # MaskablePPO asks for the masks at every step.
            results = getattr(self.vector_env, method_name)(*method_args, **method_kwargs)
            return [None] * self.num_envs if results is None else list(results)
        return [method(*method_args, **method_kwargs) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(
        self, wrapper_class: type[gym.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        """True of `Monitor`, whose "episode" statistics the infos hold."""
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]
