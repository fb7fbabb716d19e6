"""The state of some games under one set of rules, and all that can be read from it without a step."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from tetris_env.core.action_kinds import ActionKind, action_kind
from tetris_env.engine import queries
from tetris_env.engine.game.state import NOTHING_HELD, Board, State, new_state
from tetris_env.engine.game.streams import start_streams
from tetris_env.engine.game.tables import build_spec
from tetris_env.engine.jit.compiler import entry_point
from tetris_env.engine.positions import cells_of, grid_of
from tetris_env.engine.scratch import new_scratch
from tetris_env.rules import Rules
from tetris_env.rules.scoring import LINES_PER_LEVEL
from tetris_env.scene import Scene
from tetris_env.snapshot import Snapshot, state_of
from tetris_env.support.memory import require_memory


class BatchState:
    """Kernels release the GIL and trust their arrays, so whoever uses `arrays` or `scratch` holds `lock`."""

    def __init__(self, rules: Rules, count: int) -> None:
        self.rules = rules
        self.count = count
        self.started = False
        self.lock = threading.RLock()
        self.specs = build_spec(rules)
        self.arrays = new_state(rules, count)
        self.scratch = new_scratch()

    def __reduce__(self) -> tuple[Any, ...]:
        """The games travel as snapshots: kernels would misread arrays that another release had laid out."""
        with self.lock:
            snapshots = [self.snapshot(index) for index in range(self.count)] if self.started else []
            return BatchState, (self.rules, self.count), (snapshots, self.arrays.games["steps"].tolist())

    def __setstate__(self, stored: tuple[list[Snapshot], list[int]]) -> None:
        snapshots, self.arrays.games["steps"] = stored
        for index, snapshot in enumerate(snapshots):
            self.load(index, state_of(snapshot, self.rules))

    def require_started(self) -> None:
        if not self.started:
            raise ResetNeeded("There is no game yet: call reset() first.")

    def field(self, index: int, name: str) -> Any:
        """A field of one game's `GameState`, as a Python value."""
        with self.lock:
            return self.arrays.games[name].item(index)

    @contextlib.contextmanager
    def only(self, index: int) -> Iterator["BatchState"]:
        """One of the games, on the same memory, to be read within the block."""
        with self.lock:
            arrays = State._make(array[index : index + 1] for array in self.arrays)
            one = BatchState.__new__(BatchState)
            vars(one).update(vars(self), count=1, arrays=arrays)
            yield one

    def snapshot(self, index: int) -> Snapshot:
        self.require_started()
        with self.lock:
            return Snapshot(self.rules, State._make(array[index : index + 1].copy() for array in self.arrays))

    def load(self, index: int, source: State, rng_key: int | None = None) -> None:
        """Replace a game with that of `source`, but keep its count of steps. A key redraws its future."""
        with self.lock:
            if (missing := source.script.shape[1] - self.arrays.script.shape[1]) > 0:
                self.arrays = self.arrays._replace(script=np.pad(self.arrays.script, ((0, 0), (0, missing))))
            games = self.arrays.games
            steps = games["steps"][index]
            games[index : index + 1] = source.games
            games["steps"][index] = steps
            for name in Board._fields:
                array, one = getattr(self.arrays, name), getattr(source, name)
                array[index, : one.shape[1]] = one[0]
            if rng_key is not None:
                games["rng_key"][index] = rng_key
                start_streams(games[index])
            self.started = True

    def masks(self, kind: ActionKind) -> NDArray[np.bool_]:
        self.require_started()
        masks = np.zeros((self.count, kind.count(self.rules)), np.bool_)
        with self.lock:
            arguments = self.specs, self.arrays, self.scratch, masks
            entry_point(queries.mask_kernel(kind.write_mask), *arguments)(*arguments)
        return masks

    def afterstate_boards(self) -> NDArray[np.uint8]:
        self.require_started()
        rules = self.rules
        shape = self.count, action_kind("placements").count(rules), rules.rows * rules.width
        require_memory("afterstate_boards()", shape[0] * shape[1] * shape[2])
        boards = np.zeros(shape, np.uint8)
        with self.lock:
            queries.afterstate_boards(self.specs, self.arrays, self.scratch, new_state(rules, 1), boards)
        return boards.reshape(*shape[:2], rules.rows, rules.width)

    def scene(self, index: int) -> Scene:
        self.require_started()
        with self.lock:
            return self._scene(index)

    def _scene(self, index: int) -> Scene:
        spec, game = self.specs[0], self.arrays.games[index]
        form, x, lines, over = int(game["form"]), int(game["x"]), int(game["lines"]), bool(game["over"])
        return Scene(
            rules=self.rules,
            cells=grid_of(self.arrays, index, self.rules).copy(),
            piece=None if over else form // 4,
            falling=() if over else cells_of(spec, form, x, int(game["y"])),
            ghost=() if over else cells_of(spec, form, x, queries.find_ghost(self.specs, self.arrays, index)),
            queue=tuple(game["queue"][: self.rules.preview].tolist()),
            hold=None if game["held"] == NOTHING_HELD else int(game["held"]),
            can_hold=bool(game["can_hold"]),
            lines=lines,
            score=int(game["score"]),
            level=1 + lines // LINES_PER_LEVEL,
            pieces=int(game["pieces"]),
            over=over,
        )
