"""The engine's state for some games under one set of rules, and all that can be asked of it."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from tetris_env.engine import queries
from tetris_env.engine.game.drops import new_drops
from tetris_env.engine.game.keys import mask_keys
from tetris_env.engine.game.placements import mask_placements
from tetris_env.engine.game.spec import build_spec
from tetris_env.engine.game.state import NOTHING_HELD, Board, State, grid_of, new_state
from tetris_env.engine.game.streams import start_streams
from tetris_env.rules import Rules
from tetris_env.rules.scoring import LINES_PER_LEVEL
from tetris_env.rules.shapes import Shape
from tetris_env.scene import Scene
from tetris_env.snapshot import Snapshot, state_of
from tetris_env.support.memory import require_memory

_MASKS = {"keys": mask_keys, "placements": mask_placements}


def action_count(rules: Rules, actions: str) -> int:
    return 7 + rules.hold if actions == "keys" else (8 if rules.hold else 4) * rules.width


class Games:
    """`specs`, `state` and `sheets` are the first arguments of the engine's kernels.

    Kernels release the GIL and trust their arrays, so whoever uses `state` or `sheets` holds `lock`.
    """

    def __init__(self, rules: Rules, count: int) -> None:
        self.rules = rules
        self.count = count
        self.started = False
        self.lock = threading.RLock()
        self.specs = build_spec(rules)
        self.state = new_state(rules, count)
        self.sheets = new_drops()

    def __reduce__(self) -> tuple[Any, ...]:
        """Games travel as snapshots: kernels would misread arrays that another release had laid out."""
        with self.lock:
            snapshots = [self.snapshot(index) for index in range(self.count)] if self.started else []
            return Games, (self.rules, self.count), (snapshots, self.state.games["steps"].tolist())

    def __setstate__(self, stored: tuple[list[Snapshot], list[int]]) -> None:
        snapshots, self.state.games["steps"] = stored
        for index, snapshot in enumerate(snapshots):
            self.load(index, state_of(snapshot, self.rules))

    def require_started(self) -> None:
        if not self.started:
            raise ResetNeeded("There is no game yet: call reset() first.")

    @contextlib.contextmanager
    def only(self, index: int) -> Iterator["Games"]:
        """One of the games, on the same memory, to be read within the block."""
        with self.lock:
            state = State._make(array[index : index + 1] for array in self.state)
            one = Games.__new__(Games)
            vars(one).update(vars(self), count=1, state=state)
            yield one

    def snapshot(self, index: int) -> Snapshot:
        self.require_started()
        with self.lock:
            return Snapshot(self.rules, State._make(array[index : index + 1].copy() for array in self.state))

    def load(self, index: int, source: State, key: int | None = None) -> None:
        """Replace a game with that of `source`, but keep its count of steps. A key redraws its future."""
        with self.lock:
            if (missing := source.script.shape[1] - self.state.script.shape[1]) > 0:
                self.state = self.state._replace(script=np.pad(self.state.script, ((0, 0), (0, missing))))
            state = self.state
            steps = state.games["steps"][index]
            state.games[index : index + 1] = source.games
            state.games["steps"][index] = steps
            for name in Board._fields:
                array, one = getattr(state, name), getattr(source, name)
                array[index, : one.shape[1]] = one[0]
            if key is not None:
                state.games["key"][index] = key
                start_streams(state.games[index])
            self.started = True

    def masks(self, actions: str) -> NDArray[np.bool_]:
        self.require_started()
        masks = np.zeros((self.count, action_count(self.rules, actions)), np.bool_)
        with self.lock:
            queries.mask_kernel(_MASKS[actions])(self.specs, self.state, self.sheets, masks)
        return masks

    def afterstate_boards(self) -> NDArray[np.uint8]:
        self.require_started()
        rules = self.rules
        shape = self.count, action_count(rules, "placements"), rules.rows * rules.width
        require_memory("afterstate_boards()", shape[0] * shape[1] * shape[2])
        boards = np.zeros(shape, np.uint8)
        with self.lock:
            queries.afterstate_boards(self.specs, self.state, self.sheets, new_state(rules, 1), boards)
        return boards.reshape(*shape[:2], rules.rows, rules.width)

    def cells_of(self, form: int, x: int, y: int) -> Shape:
        """The (row, column) of each cell of a form that is at the engine's (x, y)."""
        spec = self.specs[0]
        count = spec["cell_count"][form]
        rows, columns = (
            self.rules.rows - 1 - y - spec["cell_y"][form, :count],
            x + spec["cell_x"][form, :count],
        )
        return tuple(zip(rows.tolist(), columns.tolist(), strict=True))

    def scene(self, index: int) -> Scene:
        self.require_started()
        with self.lock:
            return self._scene(index)

    def _scene(self, index: int) -> Scene:
        game = self.state.games[index]
        form, x, lines, over = int(game["form"]), int(game["x"]), int(game["lines"]), bool(game["over"])
        return Scene(
            rules=self.rules,
            cells=grid_of(self.state, index, self.rules).copy(),
            piece=None if over else form // 4,
            falling=() if over else self.cells_of(form, x, int(game["y"])),
            ghost=() if over else self.cells_of(form, x, queries.find_ghost(self.specs, self.state, index)),
            queue=tuple(game["queue"][: self.rules.preview].tolist()),
            hold=None if game["held"] == NOTHING_HELD else int(game["held"]),
            can_hold=bool(game["can_hold"]),
            lines=lines,
            score=int(game["score"]),
            level=1 + lines // LINES_PER_LEVEL,
            pieces=int(game["pieces"]),
            over=over,
        )
