"""The replay format: how a game began, and every move since."""

from __future__ import annotations

import reprlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tetris_env.core.step_config import checked_tap_frames
from tetris_env.game import Game
from tetris_env.render import Theme
from tetris_env.replays.documents import (
    ENVIRONMENT,
    FRAMES_ENVIRONMENT,
    MATCH_ENVIRONMENT,
    header,
    naming,
    read_header,
    table,
)
from tetris_env.replays.reading import Cursor
from tetris_env.replays.words import (
    FRAME,
    checked_moves,
)
from tetris_env.rules import Rules
from tetris_env.scene import Scene
from tetris_env.snapshot import Snapshot, contents_of
from tetris_env.support.checks import choose, whole_number
from tetris_env.support.files import read_document, write_document

VERSION = 2
LIMIT_BYTES = 32 << 20
MODES = ("marathon", "sprint", "score-attack", "dig", "match")
"""Of the keyboard game."""


class Totals(NamedTuple):
    lines: int
    score: int
    pieces: int

    @classmethod
    def of(cls, game: Game | Scene) -> Totals:
        return cls(game.lines, game.score, game.pieces)

    def __str__(self) -> str:
        return f"lines {self.lines:,}, score {self.score:,}, pieces {self.pieces:,}"


class Opponent(NamedTuple):
    """The second seat of a match in real time."""

    name: str
    """Only a label: it is never loaded."""
    seed: int
    state: Snapshot | None = None


@dataclass(frozen=True)
class Opening:
    """Where a game's moves start from: its seed, or the state in which it was resumed."""

    rules: Rules
    theme: Theme
    seed: int
    state: Snapshot | None = None
    tap_frames: int | None = None
    """The list of moves, which the words index, depends on it."""
    mode: str | None = None
    opponent: Opponent | None = None

    def new_game(self) -> Game:
        game = Game(self.rules, self.seed, tap_frames=self.tap_frames)
        if self.state is not None:
            game.restore_state(self.state)
        return game


@dataclass(frozen=True)
class Replay:
    opening: Opening
    moves: str
    result: Totals

    @property
    def mode(self) -> str | None:
        """That of the keyboard game; `None` for an agent's game."""
        return self.opening.mode

    def timed_moves(self) -> Iterator[tuple[float, str]]:
        """Each move, after the milliseconds to wait for it."""
        cursor = Cursor()
        while (cursor := cursor.following(self.moves)).word:
            yield cursor.wait_ms, cursor.word

    def check_result(self, path: Path, game: Game) -> None:
        """`game` has played every move."""
        if Totals.of(game) != self.result:
            raise ValueError(f"{path} was changed or damaged: it says that it ends with {self.result}.")


def write_replay(path: Path, replay: Replay) -> None:
    opening = replay.opening
    body = {
        **header(opening.rules, opening.theme, FRAMES_ENVIRONMENT if FRAME in replay.moves else ENVIRONMENT),
        "seed": opening.seed,
        "start": _start_fields(opening.state),
        **({"tap_frames": opening.tap_frames} if opening.tap_frames else {}),
        **({"mode": opening.mode} if opening.mode else {}),
        **({"opponent": _opponent_fields(opening.opponent)} if opening.opponent else {}),
        "result": replay.result._asdict(),
        "moves": replay.moves,
    }
    write_document(path, "replay", VERSION, body)


def _start_fields(state: Snapshot | None) -> dict[str, Any] | None:
    return None if state is None else state.to_dict()


def _opponent_fields(opponent: Opponent) -> dict[str, Any]:
    return {"name": opponent.name, "seed": opponent.seed, "start": _start_fields(opponent.state)}


def read_replay(path: Path) -> Replay:
    """Read a replay, having checked every word of it."""
    document = read_document(path, "replay", VERSION, LIMIT_BYTES)
    with naming(path):
        if document.get("environment") == MATCH_ENVIRONMENT or document.get("opponent") is not None:
            raise ValueError("it is the replay of a match, and not of one game.")
        return replay_of(document)


def replay_of(document: Mapping[str, Any]) -> Replay:
    rules, theme = read_header(document)
    mode = None if document.get("mode") is None else choose("mode", document["mode"], MODES)
    opponent = None if document.get("opponent") is None else _opponent_of(table(document, "opponent"), rules)
    tap_frames = checked_tap_frames(document.get("tap_frames"), rules)
    opening = Opening(rules, theme, *_seed_and_start(document, rules), tap_frames, mode, opponent)
    result = table(document, "result")
    totals = Totals(*(whole_number(f"result's {name}", result.get(name), 0) for name in Totals._fields))
    return Replay(opening, checked_moves(document.get("moves"), rules, opponent is not None), totals)


def _seed_and_start(fields: Mapping[str, Any], rules: Rules) -> tuple[int, Snapshot | None]:
    seed = whole_number("seed", fields.get("seed"), 0)
    state = None if fields.get("start") is None else Snapshot.from_dict(fields["start"])
    if state is not None:
        contents_of(state, rules)  # refuses a state from other rules
    return seed, state


def _opponent_of(fields: Mapping[str, Any], rules: Rules) -> Opponent:
    if not isinstance(name := fields.get("name"), str):
        raise ValueError(f"The opponent's name must be text; got {reprlib.repr(name)}.")
    return Opponent(name, *_seed_and_start(fields, rules))
