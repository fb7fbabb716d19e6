"""A game's state as plain data. Reading checks every field, since kernels trust the result."""

import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.actions import button_sums
from tetris_env.engine.game.spec import TICKS
from tetris_env.engine.game.state import (
    MAX_RESTARTS,
    NOT_TURNED,
    NOTHING_HELD,
    GameState,
    State,
    new_state,
    packed_game,
)
from tetris_env.engine.game.tables import build_spec
from tetris_env.engine.positions import (
    MAX_SCRIPT,
    grid_of,
    piece_fits,
    refuse_full_rows,
    set_grid,
    set_position,
)
from tetris_env.rules import Rules
from tetris_env.rules.randomizers import RANDOMIZERS
from tetris_env.rules.timing import MAX_FRAMES, MAX_LOCK_DELAY
from tetris_env.scene import GARBAGE
from tetris_env.support.checks import flag, whole_number
from tetris_env.support.files import NewerVersionError

VERSION = 1

# What every snapshot has. A rule, flag or counter that is not listed may be missing, as it is from those
# stored before it was added: a rule then has its default, a flag is false, and a counter is 0.
_REQUIRED_RULES = (
    *("width", "height", "hidden_rows", "teleport", "rotation", "spawn", "randomizer", "preview", "hold"),
    *("top_out", "scoring", "soft_drop_rows", "lock_delay_steps", "gravity_steps", "piece_set"),
    *("garbage_rows", "garbage_every"),
)
_REQUIRED_FIELDS = (
    *("over", "ended", "can_hold", "back_to_back", "score", "pieces", "piece_steps", "lines", "combo"),
    *("kick", "gravity", "rest", "restarts", "lowest", "episode"),
)

_FLAGS = ("over", "ended", "can_hold", "back_to_back")


def _counters(rules: Rules, over: bool) -> dict[str, tuple[int, int]]:
    """The fields of `GameState` that are stored unchanged, with their limits."""
    return {
        **dict.fromkeys(("score", "pieces", "piece_steps"), (0, 2**62)),
        "lines": (0, 2**36),  # These two multiply into the score, which must not overflow.
        "combo": (0, 2**20),
        "kick": (NOT_TURNED, 4),
        "gravity": (0, max(rules.gravity_steps - 1, 0)),
        "rest": (0, max(rules.lock_delay_steps - (not over), 0)),
        "restarts": (0, MAX_RESTARTS),
        "lowest": (0, rules.rows),
        "episode": (0, 2**60),
        **dict.fromkeys(("attack", "pending"), (0, 2**60)),
        "last_dealt": (0, len(rules.piece_names) if RANDOMIZERS[rules.randomizer].weights else 0),
    } | _frame_counters(rules, over)


def _frame_counters(rules: Rules, over: bool) -> dict[str, tuple[int, int]]:
    """Within these, observations stay inside their space. The fall and the rest may be from another pace."""
    timing = rules.resolved_timing
    return {
        "frame": (0, 2**60),
        "buttons": (0, button_sums(rules) - 1),
        "entry_wait": (0, 0 if over else max(timing.longest_entry_delay, 1)),
        "rest_frames": (0, MAX_LOCK_DELAY),
        "fall_ticks": (0, TICKS * MAX_FRAMES),
        "shift_charge": _charge_limits(timing.shift_delay, timing.shift_period),
        "drop_charge": _charge_limits(timing.soft_drop_delay, timing.soft_drop_period),
        **dict.fromkeys(("leftward", "dropping", "down_was_pressed"), (0, 1)),
    }


def _charge_limits(delay: float, period: float) -> tuple[int, int]:
    highest = round(TICKS * delay)
    return min(highest - round(TICKS * max(period, 1)), 0), highest


def _is_stored(game: GameState, counter: str) -> bool:
    return counter in _REQUIRED_FIELDS or bool(game[counter])


def _stored_rules(rules: Rules) -> dict[str, Any]:
    """A later rule is left out at its default, so the games that do not use it keep their stored form."""
    return {
        name: value
        for name, value in rules.to_dict().items()
        if name in _REQUIRED_RULES or getattr(rules, name) != getattr(Rules, name)
    }


def _marks(rules: Rules) -> dict[int, str]:
    return {0: ".", GARBAGE: "#"} | dict(enumerate(rules.piece_names, 1))


def write_state(rules: Rules, state: State) -> dict[str, Any]:
    game, names, marks = state.games[0], rules.piece_names, _marks(rules)
    stack = grid_of(state, 0, rules)[rules.rows - game.stack_height :]
    piece_height = build_spec(rules)[0].form_height[game.form]
    return {
        "version": VERSION,
        "rules": _stored_rules(rules),
        "board": [row.tobytes().decode("ascii").translate(marks) for row in stack],
        "piece": names[game.form // 4],
        "position": [int(game.form % 4), int(rules.rows - game.y - piece_height), int(game.x)],
        "queue": "".join(names[piece] for piece in game.queue[: rules.preview]),
        "scripted": "".join(names[piece] for piece in state.script[0, game.script_next : game.script_end]),
        "hold": "" if game.held == NOTHING_HELD else names[game.held],
        "bag": "".join(name for piece, name in enumerate(names) if game.bag >> piece & 1),
        **{name: bool(game[name]) for name in _FLAGS},
        **{name: int(game[name]) for name in _counters(rules, game.over) if _is_stored(game, name)},
        "key": int(game.rng_key),
        "streams": game.streams.tolist(),
    }


def check_version(data: object, newest: int) -> Mapping[str, Any]:
    """Return the data, if it is a mapping of a version that this release can read."""
    if not isinstance(data, Mapping):
        raise ValueError(f"A snapshot must be a mapping, as to_dict() gives; got {reprlib.repr(data)}.")
    version = whole_number("The snapshot's version", data.get("version"), 1)
    if version > newest:
        raise NewerVersionError(
            f"The snapshot has version {version}, and this release reads up to version {newest}. "
            "Upgrade BigTetris to open it."
        )
    return data


def read_state(data: object) -> tuple[Rules, bytes, bytes]:
    """Return the arguments of `Snapshot`."""
    data = check_version(data, VERSION)
    if "players" in data:
        raise ValueError(
            "The snapshot is of a match: read it with tetris_env.versus.MatchSnapshot.from_dict."
        )
    try:
        rules = Rules.from_dict(data.get("rules"))
        if missing := [name for name in _REQUIRED_RULES if name not in data["rules"]]:
            raise ValueError(f"its rules lack {missing[0]}.")
        return rules, *packed_game(_read_game(rules, data))
    except ValueError as error:
        raise ValueError(f"The snapshot is damaged: {error}") from None


def _read_game(rules: Rules, data: Mapping[str, Any]) -> State:
    script = _read_pieces(rules, data, "scripted", 0, MAX_SCRIPT)
    state = new_state(rules, 1)._replace(script=np.array([script], np.uint8))
    game = state.games[0]
    game.script_end = len(script)
    for name in _FLAGS:
        if name in data or name in _REQUIRED_FIELDS:
            game[name] = flag(name, data.get(name))
    for name, limits in _counters(rules, game.over).items():
        if name in data or name in _REQUIRED_FIELDS:
            game[name] = whole_number(name, data.get(name), *limits)
    game.rng_key = whole_number("key", data.get("key"), 0, 2**64 - 1)
    _read_coming_pieces(rules, data, game)
    grid = _read_board(rules, data.get("board"))
    set_grid(state, 0, grid)
    set_position(rules, game, _read_pieces(rules, data, "piece", 1, 1)[0], data.get("position"))
    if game.over:
        game.ended = True
    else:
        refuse_full_rows(grid)
        if not game.entry_wait and not piece_fits(rules, state):
            raise ValueError("the falling piece overlaps the board.")
    return state


def _read_coming_pieces(rules: Rules, data: Mapping[str, Any], game: GameState) -> None:
    game.queue[: rules.preview] = _read_pieces(rules, data, "queue", rules.preview, rules.preview)
    (game.held,) = _read_pieces(rules, data, "hold", 0, int(rules.hold)) or [NOTHING_HELD]
    game.bag = sum(1 << piece for piece in set(_read_pieces(rules, data, "bag", 0, len(rules.piece_names))))
    if game.can_hold and not rules.hold:
        raise ValueError("can_hold is true, but the rules have no hold.")
    streams = data.get("streams")
    if not isinstance(streams, list | tuple) or len(streams) != len(game.streams):
        raise ValueError(f"streams must be a list of {len(game.streams)} whole numbers.")
    for stream, value in enumerate(streams):
        game.streams[stream] = whole_number("each of the streams", value, 0, 2**64 - 1)


def _read_pieces(rules: Rules, data: Mapping[str, Any], key: str, fewest: int, most: int) -> list[int]:
    letters, names = data.get(key), rules.piece_names
    if not isinstance(letters, str) or not fewest <= len(letters) <= most or set(letters) - set(names):
        count = most if fewest == most else f"up to {most:,}"
        raise ValueError(f"{key} must be {count} of the letters {names}; got {reprlib.repr(letters)}.")
    return [names.index(letter) for letter in letters]


def _read_board(rules: Rules, rows: object) -> NDArray[np.uint8]:
    values = {mark: value for value, mark in _marks(rules).items()}
    if not isinstance(rows, list | tuple) or len(rows) > rules.rows:
        raise ValueError(f"board must be a list of up to {rules.rows} rows.")
    grid = np.zeros((rules.rows, rules.width), np.uint8)
    for number, row in enumerate(rows):
        if not isinstance(row, str) or len(row) != rules.width or set(row) - values.keys():
            raise ValueError(
                f"row {number} of board must be {rules.width} of the marks {''.join(values)}; "
                f"got {reprlib.repr(row)}."
            )
        grid[rules.rows - len(rows) + number] = [values[mark] for mark in row]
    return grid
