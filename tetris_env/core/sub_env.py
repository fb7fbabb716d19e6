"""One game of a batch, as Gymnasium's `call` and `get_attr` and SB3's `env_method` see a sub-environment."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from tetris_env.actions import Placement
from tetris_env.core.batch_state import BatchState
from tetris_env.core.step_config import StepConfig
from tetris_env.core.stepper import Stepper
from tetris_env.rules.read_only import ReadOnlySettings
from tetris_env.snapshot import Snapshot
from tetris_env.support.checks import nearest_hint
from tetris_env.support.seeds import key_for

_SPACES = ("observation_space", "action_space")
_WHOLE_BATCH_ONLY = ("np_random", "np_random_seed")


class _VectorEnv(Protocol):
    num_envs: int
    render_mode: str | None

    def render_games(self, indices: Iterable[int]) -> Any: ...


class SubEnv(ReadOnlySettings):
    """Has the single environment's attributes and methods, but is stepped and reset only with its batch."""

    _READ_ONLY = (
        *("rules", "obs_type", "actions", "ended", "game", "num_envs", "autoreset_mode", "num_threads"),
        *("max_moves", "tap_frames", "agent_tap_frames"),
        *("render_mode", "metadata", "spec", *_SPACES, *_WHOLE_BATCH_ONLY),
    )

    _env: _VectorEnv
    _batch: BatchState
    _config: StepConfig
    _index: int

    def __init__(self, env: _VectorEnv, stepper: Stepper, index: int) -> None:
        vars(self).update(_env=env, _batch=stepper.batch, _config=stepper.config, _index=index, _built=True)

    def __getattr__(self, name: str) -> Any:
        """The settings that all games share are read from the vector environment."""
        if not name.startswith("_") and name not in _WHOLE_BATCH_ONLY:
            value = getattr(self._env, f"single_{name}" if name in _SPACES else name, self)
            if value is not self and not callable(value):
                return value
        own = [each for each in dir(type(self)) if not each.startswith("_")]
        raise AttributeError(
            f"One game of a batch has no {name!r}; it has the batch's settings, and {', '.join(own)}."
            f"{nearest_hint(name, own)}"
        )

    @property
    def unwrapped(self) -> Self:
        return self

    @property
    def ended(self) -> bool:
        return bool(self._batch.field(self._index, "ended"))

    def get_wrapper_attr(self, name: str) -> Any:
        return getattr(self, name)

    def has_wrapper_attr(self, name: str) -> bool:
        return hasattr(self, name)

    def action_masks(self) -> NDArray[np.bool_]:
        with self._batch.only(self._index) as one:
            return one.masks(self._config.kind).reshape(-1)

    def clone_state(self) -> Snapshot:
        return self._batch.snapshots([self._index])[0]

    def restore_state(self, snapshot: Snapshot, seed: int | None = None) -> None:
        self._batch.require_started()  # The other games must have begun too.
        rng_key = None if seed is None else key_for(seed)
        self._batch.restore([self._index], [snapshot], [rng_key])

    def render(self) -> Any:
        frames = self._env.render_games([self._index])
        return None if frames is None else frames[0]


class AfterstateSubEnv(SubEnv):
    def placements(self) -> list[Placement]:
        return self._batch.placements(self._index, self._config.kind)

    def afterstate_features(self, names: Sequence[str] | None = None) -> NDArray[np.float32]:
        with self._batch.only(self._index) as one:
            features: NDArray[np.float32] = Stepper(one, self._config).afterstate_features(names)[0]
        return features

    def afterstate_boards(self) -> NDArray[np.uint8]:
        with self._batch.only(self._index) as one:
            boards: NDArray[np.uint8] = one.afterstate_boards(self._config.kind)[0]
        return boards


class SubEnvs:
    """A batch's games by index. It keeps the attributes that the caller has set on each."""

    def __init__(self, env: _VectorEnv, stepper: Stepper, attributes: dict[int, dict[str, Any]]) -> None:
        self._env, self._stepper, self._attributes = env, stepper, attributes

    def __getitem__(self, index: int) -> SubEnv:
        index = range(self._env.num_envs)[index]
        game = self._sub_env_class()(self._env, self._stepper, index)
        vars(game).update(self._attributes.get(index, {}))
        return game

    def _sub_env_class(self) -> type[SubEnv]:
        return AfterstateSubEnv if hasattr(self._env, "afterstate_features") else SubEnv

    def call(self, name: str, /, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        with self._stepper.batch.lock:
            found = [getattr(self[index], name) for index in range(self._env.num_envs)]
            return tuple(each(*args, **kwargs) if callable(each) else each for each in found)

    def set_attr(self, name: str, values: Mapping[int, Any]) -> None:
        """Set an attribute of the games with these indices. If one refuses, none changes."""
        indices = range(self._env.num_envs)
        values = {indices[index]: value for index, value in values.items()}
        if name == "render_mode" and len(values) == len(indices) and len(set(values.values())) == 1:
            self._env.render_mode = values[0]
            return
        for index, value in values.items():
            if hasattr(type(self[index]), name):
                raise AttributeError(f"{name} cannot be replaced in one game of a batch.")
            setattr(self[index], name, value)
        for index, value in values.items():
            self._attributes.setdefault(index, {})[name] = value
