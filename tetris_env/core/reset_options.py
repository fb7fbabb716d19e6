"""`reset(options=...)`: a given board, queue and position, checked before any game changes."""

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.state import State, new_state
from tetris_env.engine.game.tables import build_spec
from tetris_env.engine.positions import (
    MAX_SCRIPT,
    begin_games,
    piece_fits,
    refuse_full_rows,
    set_grid,
    set_position,
)
from tetris_env.rules import Rules
from tetris_env.rules.board_text import read_board
from tetris_env.scene import GARBAGE
from tetris_env.snapshot import Snapshot, snapshot_of
from tetris_env.support.checks import choose

OPTIONS = ("board", "queue", "position")


def gives_no_options(options: object) -> bool:
    return options is None or (isinstance(options, Mapping) and not options)


class ResetOptions:
    """How a game is to begin. An option that is `None` counts as not given."""

    def __init__(self, rules: Rules, options: object) -> None:
        if not isinstance(options, Mapping):
            raise ValueError(
                f"options must be a dict with any of {', '.join(OPTIONS)}; got {reprlib.repr(options)}."
            )
        given: dict[str, Any] = {
            choose("A reset option", key, OPTIONS): value for key, value in options.items()
        }
        self._rules = rules
        self._grid = None if given.get("board") is None else _read_board(rules, given["board"])
        self._script = _read_queue(rules, "" if given.get("queue") is None else given["queue"])
        self.position = given.get("position")

    @property
    def garbage_rows(self) -> int:
        """The garbage rows that rise before the first piece. A given board replaces them."""
        return self._rules.garbage_rows if self._grid is None else 0

    def before_dealing(self) -> State:
        """Return one game with the board and the script, for `begin_game` to start."""
        state = new_state(self._rules, 1)._replace(script=self._script)
        state.games[0].script_end = self._script.size
        if self._grid is not None:
            set_grid(state, 0, self._grid)
        return state

    def begin(self, rng_key: int, last_episode: int) -> Snapshot:
        """Return one new game, the episode after `last_episode` of this key."""
        rules, state = self._rules, self.before_dealing()
        game = state.games[0]
        game.rng_key, game.episode = rng_key, last_episode
        begin_games(build_spec(rules), state, self.garbage_rows)
        if self.position is not None:
            set_position(rules, game, game.form // 4, self.position)
            game.lowest, game.over = game.y, False
        self._require_fit(state)
        return snapshot_of(rules, state)

    def require_fit_for_every_seed(self) -> None:
        """Try each piece that can come first, wherever it can appear. Garbage rows count as full."""
        rules, state, spec = self._rules, self.before_dealing(), build_spec(self._rules)[0]
        game = state.games[0]
        if self.position is None and game.stack_height <= spec.spawn_y[: 4 * spec.piece_count].min():
            return
        if self.garbage_rows:
            grid = np.zeros((rules.rows, rules.width), np.uint8)
            grid[-self.garbage_rows :] = GARBAGE
            set_grid(state, 0, grid)
        for piece in self._script[0, :1].tolist() or range(spec.piece_count):
            if self.position is not None:
                set_position(rules, game, piece, self.position)
                self._require_fit(state)
                continue
            for form in range(4 * piece, 4 * piece + spec.spawn_orientations):
                for x in range(spec.spawn_x[form], spec.spawn_x[form] + spec.spawn_x_choices[form]):
                    game.form, game.y = form, spec.spawn_y[form]
                    game.x = max(0, min(x, rules.width - spec.form_width[form]))
                    self._require_fit(state)

    def to_dict(self) -> dict[str, Any]:
        """The options as plain data, which is equal for any two ways of writing them."""
        options: dict[str, Any] = {}
        if self._grid is not None:
            stack = self._grid[self._grid.any(axis=1).argmax() if self._grid.any() else -1 :]
            options["board"] = ["".join("#" if cell else "." for cell in row) for row in stack.tolist()]
        if self._script.size:
            options["queue"] = "".join(self._rules.piece_names[piece] for piece in self._script[0].tolist())
        if self.position is not None:
            options["position"] = [int(number) for number in self.position]
        return options

    def _require_fit(self, state: State) -> None:
        if not piece_fits(self._rules, state):
            name = self._rules.piece_names[state.games[0].form // 4]
            where = "where it appears" if self.position is None else f"at position {self.position}"
            raise ValueError(f"The first piece, {name}, does not fit {where}.")


def _read_board(rules: Rules, picture: object) -> NDArray[np.uint8]:
    rows = read_board("board", picture, rules.piece_names)
    if len(rows) > rules.rows:
        raise ValueError(f"board has {len(rows)} rows, and the grid has {rules.rows}, hidden ones included.")
    grid = np.zeros((rules.rows, rules.width), np.uint8)
    for number, row in enumerate(rows):
        if len(row) != rules.width:
            raise ValueError(f"board has {len(row)} cells in row {number}, and the width is {rules.width}.")
        grid[rules.rows - len(rows) + number] = [GARBAGE * (mark == "#") for mark in row]
    refuse_full_rows(grid)
    return grid


def _read_queue(rules: Rules, queue: object) -> NDArray[np.uint8]:
    names = rules.piece_names
    if isinstance(queue, Sequence) and len(queue) > MAX_SCRIPT:
        raise ValueError(f"queue is longer than the limit of {MAX_SCRIPT:,} pieces.")
    if not isinstance(queue, Sequence) or not all(isinstance(letter, str) for letter in queue):
        raise ValueError(f"queue must be letters of {names}; got {reprlib.repr(queue)}.")
    letters = "".join("".join(queue).upper().split())
    if unknown := set(letters) - set(names):
        raise ValueError(f"queue has {min(unknown)!r}; the pieces of these rules are {names}.")
    return np.array([[names.index(letter) for letter in letters]], np.uint8)
