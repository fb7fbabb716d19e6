"""One match of a batch, as Gymnasium's `call` and `get_attr` and SB3's `env_method` see a sub-environment."""

from collections.abc import Mapping
from typing import Any

from tetris_env.core.sub_env import AfterstateSubEnv, SubEnv, SubEnvs
from tetris_env.snapshot.match import MatchSnapshot


class MatchSubEnv(AfterstateSubEnv):
    _env: Any

    @property
    def opponent(self) -> object:
        return self._env.opponent

    def clone_state(self) -> MatchSnapshot:  # type: ignore[override]
        snapshot: MatchSnapshot = self._env.clone_state([self._index])[0]
        return snapshot

    def restore_state(self, snapshot: MatchSnapshot, seed: int | None = None) -> None:  # type: ignore[override]
        self._env.restore_state([snapshot], [seed], [self._index])


class MatchSubEnvs(SubEnvs):
    _env: Any

    def _sub_env_class(self) -> type[SubEnv]:
        return MatchSubEnv

    def set_attr(self, name: str, values: Mapping[int, Any]) -> None:
        if name != "opponent":
            return super().set_attr(name, values)
        if len(values) != self._env.num_envs or len(set(map(id, values.values()))) != 1:
            raise ValueError("The matches of a batch share one opponent: set the same for all of them.")
        self._env.set_opponent(next(iter(values.values())))
