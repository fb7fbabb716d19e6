"""A rollout for `KeyPolicy`, stored as its network takes it."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.common.type_aliases import RolloutBufferSamples

from tetris_agents.networks.scorer_inputs import Floats, Routes, ScorerInputs
from tetris_agents.sb3.buffers import PieceBuffer
from tetris_agents.sb3.scorer import Arranged, Scorer


class _Table:
    """Named arrays that grow by rows. Clearing keeps their memory, as new pages cost more than the copy."""

    def __init__(self) -> None:
        self.count = 0
        self._arrays: dict[str, NDArray[Any]] = {}

    def append(self, parts: Mapping[str, NDArray[Any] | None]) -> None:
        start = self.count
        for name, part in parts.items():
            if part is not None:
                self.count = start + len(part)
                array = self._arrays.get(name, part[:0])
                if len(array) < self.count:
                    self._arrays[name] = np.empty((2 * self.count, *part.shape[1:]), part.dtype)
                    self._arrays[name][:start] = array[:start]
                self._arrays[name][start : self.count] = part

    def last(self, name: str, count: int) -> NDArray[Any]:
        return self._arrays[name][self.count - count : self.count]

    def take(self, rows: NDArray[np.int64]) -> dict[str, NDArray[Any]]:
        return {name: array.take(rows, axis=0) for name, array in self._arrays.items()}


class ArrangedBuffer(PieceBuffer):
    """Keeps no observations. The steps of a piece may share one row of inputs, and then one minibatch."""

    def __init__(self, buffer_size: int, _: spaces.Space[Any], *args: Any, **kwargs: Any) -> None:
        self._inputs, self._routes = _Table(), _Table()
        self._fixed_keys: NDArray[np.int64] | None = None
        super().__init__(buffer_size, spaces.Discrete(1), *args, **kwargs)
        self._rows = np.zeros((self.buffer_size, self.n_envs), np.int64)
        self._current_rows = np.zeros(self.n_envs, np.int64)

    def reset(self) -> None:
        super().reset()
        self._inputs.count = self._routes.count = 0

    def add_inputs(self, games: NDArray[np.int64], drops: ScorerInputs, summaries: Floats) -> ScorerInputs:
        """Store the inputs for these games' next steps. Return them as stored, which spares torch a copy."""
        self._current_rows[games] = self._inputs.count + np.arange(len(games))
        self._inputs.append(
            {"inputs": drops.inputs, "outputs": drops.outputs, "shapes": drops.shapes, "summaries": summaries}
        )
        return drops._replace(inputs=self._inputs.last("inputs", len(games)))

    def add_routes(self, routes: Routes) -> None:
        """Store the routes of all games, once before each `add_step`."""
        self._rows[self.pos] = self._current_rows
        is_fixed = len(routes.first_keys) < self.n_envs
        self._fixed_keys = routes.first_keys if is_fixed else None
        self._routes.append(
            {"offsets": routes.offsets, "first_keys": None if is_fixed else routes.first_keys}
        )

    def add_step(self, actions: NDArray[np.int64], rewards: Floats, starts: Any, log_probs: Floats) -> None:
        """In place of `add`."""
        step = self.pos
        self.actions[step, :, 0], self.rewards[step], self.log_probs[step] = actions, rewards, log_probs
        self.episode_starts[step], self._locked[step] = starts, self._env.locked
        self.pos += 1

    def set_values(self, scorer: Scorer) -> None:
        """Compute the values of the whole rollout in one pass: no step needs them sooner."""
        values = scorer.values(self._inputs.last("summaries", self._inputs.count))
        self.values = values.cpu().numpy()[self._rows, 0]

    def get(self, batch_size: int | None = None) -> Iterator[RolloutBufferSamples]:  # type: ignore[override]
        """Shuffle the rows of inputs, and cut the steps that follow from that order into minibatches."""
        order = np.random.permutation(self._inputs.count)
        places = np.argsort(order)[self._rows.ravel()]  # where each step's row of inputs is in that order
        shuffled, size = np.argsort(places), batch_size or len(places)
        columns = self.actions, self.values, self.log_probs, self.advantages, self.returns
        for start in range(0, len(places), size):
            steps = shuffled[start : start + size]
            first, last = places[steps[0]], places[steps[-1]]
            inputs, routes = self._inputs.take(order[first : last + 1]), self._routes.take(steps)
            drops = ScorerInputs(
                inputs["inputs"],
                inputs.get("outputs"),
                routes["offsets"],
                routes.get("first_keys", self._fixed_keys),
                shapes=inputs.get("shapes"),
            )
            rows = None if len(drops.inputs) == len(steps) else places[steps] - first
            arranged: Any = Arranged(drops, inputs["summaries"], rows)
            yield RolloutBufferSamples(arranged, *(self.to_torch(each.ravel()[steps]) for each in columns))
