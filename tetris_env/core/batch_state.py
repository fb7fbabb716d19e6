"""The state of some games under one set of rules, and all that can be read from it without a step."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from tetris_env.actions import Placement
from tetris_env.core.action_kinds import ActionKind, Position, afterstate_kind
from tetris_env.core.action_kinds.moves import listed_moves
from tetris_env.engine import queries, search
from tetris_env.engine.game.board import ghost_y
from tetris_env.engine.game.levels import level_of
from tetris_env.engine.game.state import (
    NOTHING_HELD,
    State,
    board_of,
    has_piece,
    new_memory,
    new_state,
    pack,
    state_in,
    unpack,
)
from tetris_env.engine.game.tables import USUAL_OPTIONS, SpecOptions, build_spec
from tetris_env.engine.jit.compiler import call_kernel
from tetris_env.engine.jit.records import Records
from tetris_env.engine.positions import cells_of, grid_of
from tetris_env.engine.scratch import Scratch, new_scratch
from tetris_env.rules import Rules
from tetris_env.scene import Scene
from tetris_env.snapshot import Snapshot, contents_of
from tetris_env.support.memory import require_memory

Indices = Sequence[int] | NDArray[np.int64]
"""Indices of games, which are known to be in range."""
_Result = TypeVar("_Result")


class BatchState:
    """Kernels release the GIL and trust their arrays, so whoever uses `arrays` or `scratch` holds `lock`."""

    def __init__(
        self,
        rules: Rules,
        count: int,
        beside: "BatchState | None" = None,
        options: SpecOptions = USUAL_OPTIONS,
    ) -> None:
        """To save memory, it shares the scratch and the lock of the batch `beside`, if one is given."""
        self.rules = rules
        self.options = options
        self.count = count
        self.started = False
        self.lock: threading.RLock = beside.lock if beside else threading.RLock()
        self.scratch: Records[Scratch] = beside.scratch if beside else new_scratch()
        self.specs = build_spec(rules) if options == USUAL_OPTIONS else build_spec(rules, options)
        memory = new_memory(rules, count)
        self.arrays = state_in(memory, rules, count)
        # One game is cloned and restored through these, at a tenth of what NumPy's calls cost.
        self._memory, self._steps = memory.data, self.arrays.games["steps"].data
        self._spare: State | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """The games travel as snapshots: kernels would misread arrays that another release had laid out."""
        with self.lock:
            snapshots = self.snapshots(range(self.count)) if self.started else []
            arguments = self.rules, self.count, None, self.options
            return BatchState, arguments, (snapshots, self.arrays.games["steps"].tolist())

    def __setstate__(self, stored: tuple[list[Snapshot], list[int]]) -> None:
        snapshots, self.arrays.games["steps"] = stored
        self.restore(range(len(snapshots)), snapshots)

    def require_started(self) -> None:
        if not self.started:
            raise ResetNeeded("There is no game yet: call reset() first.")

    def field(self, index: int, name: str) -> Any:
        """A field of one game's `GameState`, as a Python value."""
        with self.lock:
            return self.arrays.games[name].item(index)

    def has_piece(self, index: int) -> bool:
        """As the engine's `has_piece`. Interpreted on a record, that takes longer than an agent's choice."""
        games = self.arrays.games
        with self.lock:
            return not (games["over"].item(index) or games["entry_wait"].item(index))

    def call(self, function: Callable[..., _Result], *arguments: Any) -> _Result:
        """Return `function(specs, arrays, *arguments)`, with the lock held."""
        self.require_started()
        with self.lock:
            return function(self.specs, self.arrays, *arguments)

    @contextlib.contextmanager
    def only(self, index: int) -> Iterator["BatchState"]:
        """One of the games, on the same memory, for masks, placements and afterstates within the block."""
        with self.lock:
            arrays = State._make(array[index : index + 1] for array in self.arrays)
            one = BatchState.__new__(BatchState)
            vars(one).update(vars(self), count=1, arrays=arrays, _memory=None)
            yield one

    def snapshot_one(self) -> Snapshot:
        """As `snapshots`, but faster, for a batch of one game."""
        self.require_started()
        with self.lock:
            return Snapshot(self.rules, self._memory.tobytes(), self.arrays.script.tobytes())

    def restore_one(self, snapshot: Snapshot, rng_key: int | None = None) -> None:
        """As `restore`, for a batch of one game."""
        packed, script = contents_of(snapshot, self.rules)
        if script or rng_key is not None:
            return self.restore([0], [snapshot], [rng_key])
        with self.lock:
            steps = self._steps[0]
            self._memory[:] = packed
            self._steps[0], self.started = steps, True

    def snapshots(self, indices: Indices) -> list[Snapshot]:
        self.require_started()
        with self.lock:
            packed, scripts = pack(self.arrays, indices), self.arrays.script.take(indices, 0)
        return [
            Snapshot(self.rules, game.tobytes(), script.tobytes())
            for game, script in zip(packed, scripts, strict=True)
        ]

    def restore(
        self, indices: Indices, snapshots: Sequence[object], rng_keys: Sequence[int | None] = ()
    ) -> None:
        """Replace these games, but keep their counts of steps. A key redraws a game's future."""
        if not len(indices):
            return
        games, scripts = zip(*(contents_of(snapshot, self.rules) for snapshot in snapshots), strict=True)
        indices = np.asarray(indices, np.int64)
        keyed = [place for place, rng_key in enumerate(rng_keys) if rng_key is not None]
        keys = np.array([rng_keys[place] for place in keyed], np.uint64)
        with self.lock:
            if keyed:  # It compiles now, so that Ctrl-C cannot leave the true future in place.
                call_kernel(search.redraw_futures, self.arrays, indices, keys[:0])
            self.make_room_for_script(max(map(len, scripts)))
            arrays, steps = self.arrays, self.arrays.games["steps"][indices]
            unpack(np.frombuffer(b"".join(games), np.uint8).reshape(len(games), -1), arrays, indices)
            arrays.games["steps"][indices] = steps
            for index, script in zip(indices.tolist(), scripts, strict=True):
                if script:
                    arrays.script[index, : len(script)] = np.frombuffer(script, np.uint8)
            if keyed:
                call_kernel(search.redraw_futures, arrays, indices[keyed], keys)
            self.started = True

    def make_room_for_script(self, length: int) -> None:
        if (missing := length - self.arrays.script.shape[1]) > 0:
            require_memory(f"A queue of {length:,} pieces for each game", self.count * length)
            self.arrays = self.arrays._replace(script=np.pad(self.arrays.script, ((0, 0), (0, missing))))
            self._spare = None

    def copy_games(
        self, sources: NDArray[np.int64], targets: NDArray[np.int64], rng_keys: NDArray[np.uint64]
    ) -> None:
        """The targets must differ. There is a key for each of them, or none at all."""
        self.require_started()
        with self.lock:
            if self._spare is None:
                script = np.zeros_like(self.arrays.script)
                self._spare = new_state(self.rules, self.count)._replace(script=script)
            marks = np.zeros(self.count, np.uint8)
            call_kernel(search.copy_games, self.arrays, self._spare, marks, sources, targets, rng_keys)

    def position_hashes(self) -> NDArray[np.uint64]:
        self.require_started()
        hashes = np.empty(self.count, np.uint64)
        with self.lock:
            call_kernel(search.hash_positions, self.specs, self.arrays, hashes)
        return hashes

    def action_count(self, kind: ActionKind) -> int:
        return (
            self.options.max_moves if kind.lists_moves and self.options.max_moves else kind.count(self.rules)
        )

    def decode(self, kind: ActionKind, actions: Sequence[int]) -> list[Any]:
        """What some actions, which are known to be in range, stand for in the first game."""
        self.require_started()
        with self.lock:
            return kind.decode(Position(self.rules, self.specs, self.arrays, self.scratch), actions)

    def listed_moves(self) -> NDArray[np.int64]:
        """A row for each of the first game's moves."""
        self.require_started()
        with self.lock:
            return listed_moves(Position(self.rules, self.specs, self.arrays, self.scratch))

    def masks(self, kind: ActionKind) -> NDArray[np.bool_]:
        self.require_started()
        masks = np.zeros((self.count, self.action_count(kind)), np.bool_)
        with self.lock:
            kernel = queries.mask_kernel(kind.write_mask, kind.by_frames)
            call_kernel(kernel, self.specs, self.arrays, self.scratch, masks)
        return masks

    def placements(self, index: int, kind: ActionKind) -> list[Placement]:
        """One for each unmasked action of a game; none while no piece is falling."""
        with self.only(index) as one:
            unmasked = np.flatnonzero(one.masks(kind)).tolist()
            return one.decode(kind, unmasked) if one.has_piece(0) else []

    def afterstate_boards(self, kind: ActionKind) -> NDArray[np.uint8]:
        self.require_started()
        rules = self.rules
        shape = self.count, self.action_count(afterstate_kind(kind)), rules.rows * rules.width
        require_memory("afterstate_boards()", shape[0] * shape[1] * shape[2])
        boards = np.zeros(shape, np.uint8)
        kernel = queries.move_afterstate_boards if kind.lists_moves else queries.afterstate_boards
        with self.lock:
            kernel(self.specs, self.arrays, self.scratch, new_state(rules, 1), boards)
        return boards.reshape(*shape[:2], rules.rows, rules.width)

    def scene(self, index: int) -> Scene:
        self.require_started()
        with self.lock:
            return self._scene(index)

    def _scene(self, index: int) -> Scene:
        spec, game = self.specs[0], self.arrays.games[index]
        form, x, lines, over = int(game["form"]), int(game["x"]), int(game["lines"]), bool(game["over"])
        falls = has_piece(game)
        return Scene(
            rules=self.rules,
            cells=grid_of(self.arrays, index, self.rules).copy(),
            piece=form // 4 if falls else None,
            falling=cells_of(spec, form, x, int(game["y"])) if falls else (),
            ghost=cells_of(spec, form, x, ghost_y(spec, game, board_of(self.arrays, index))) if falls else (),
            queue=tuple(game["queue"][: self.rules.preview].tolist()),
            hold=None if game["held"] == NOTHING_HELD else int(game["held"]),
            can_hold=bool(game["can_hold"]),
            lines=lines,
            score=int(game["score"]),
            level=int(level_of(spec, lines)),
            pieces=int(game["pieces"]),
            over=over,
            pending=int(game["pending"]),
            attack=int(game["attack"]),
        )
