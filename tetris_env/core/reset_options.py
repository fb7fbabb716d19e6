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
from tetris_env.support.checks import choose

_OPTIONS = ("board", "queue", "position")


class ResetOptions:
    """How a game is to begin. An option that is `None` counts as not given."""

    def __init__(self, rules: Rules, options: object) -> None:
        if not isinstance(options, Mapping):
            raise ValueError(
                f"options must be a dict with any of {', '.join(_OPTIONS)}; got {reprlib.repr(options)}."
            )
        given: dict[str, Any] = {
            choose("A reset option", key, _OPTIONS): value for key, value in options.items()
        }
        self._rules = rules
        self._grid = None if given.get("board") is None else _read_board(rules, given["board"])
        self._script = _read_queue(rules, "" if given.get("queue") is None else given["queue"])
        self._position = given.get("position")

    def begin(self, rng_key: int, last_episode: int) -> State:
        """Return the state of one new game, the episode after `last_episode` of this key."""
        rules = self._rules
        state = new_state(rules, 1)._replace(script=self._script)
        game = state.games[0]
        game.rng_key, game.episode, game.script_end = rng_key, last_episode, self._script.size
        if self._grid is not None:
            set_grid(state, 0, self._grid)
        begin_games(build_spec(rules), state, rules.garbage_rows if self._grid is None else 0)
        if self._position is not None:
            set_position(rules, game, game.form // 4, self._position)
            game.lowest, game.over = game.y, False
        if not piece_fits(rules, state):
            where = "where it appears" if self._position is None else f"at position {self._position}"
            raise ValueError(f"The first piece, {rules.piece_names[game.form // 4]}, does not fit {where}.")
        return state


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
