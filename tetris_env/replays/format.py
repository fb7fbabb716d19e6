"""The replay format: how a game began, and every move since.

Moves are words: a letter for each key, ``F`` for a fall of the clock, ``P17`` for placement 17, ``M17``
for entry 17 of the list of moves, and ``B5`` for a frame with the buttons 5 held; ``B5*12`` is twelve of
them. The word ``+120`` says that each move from there on, but for frames, comes 120 milliseconds after the
one before. In a match in real time, ``@0,1,4,7,0`` is a `Lock` by the opponent.
"""

from __future__ import annotations

import io
import itertools
import re
import reprlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tetris_env.actions import Action, Button
from tetris_env.core.step_config import checked_tap_frames
from tetris_env.game import Game, Outcome, action_kind
from tetris_env.live import Lock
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
from tetris_env.rules import Rules
from tetris_env.rules.timing import FRAMES_PER_SECOND
from tetris_env.scene import Scene
from tetris_env.snapshot import Snapshot, contents_of
from tetris_env.support.checks import choose, whole_number
from tetris_env.support.files import read_document, write_document

VERSION = 2
LIMIT_BYTES = 32 << 20
LONGEST_WAIT_MS = 60_000
LONGEST_RUN = 3_600
"""Of frames in one word: a minute, as for a wait."""
FRAME_MS = 1000 / FRAMES_PER_SECOND

KEY_WORDS = dict(zip(Action, "NLRCASDH", strict=True))
KEYS = {word: action for action, word in KEY_WORDS.items()}
FALL = "F"
OPPONENT_LOCK = "@"
MODES = ("marathon", "sprint", "score-attack", "dig", "match")
"""Of the keyboard game."""
FRAME = "B"
_PREFIXES = {"placements": "P", "moves": "M", "frames": FRAME}
_KEY_BUTTONS = {
    Action.LEFT: Button.LEFT,
    Action.RIGHT: Button.RIGHT,
    Action.ROTATE_CW: Button.CW,
    Action.ROTATE_CCW: Button.CCW,
    Action.SOFT_DROP: Button.DOWN,
    Action.HARD_DROP: Button.DROP,
    Action.HOLD: Button.HOLD,
}
_KINDS = {prefix: actions for actions, prefix in _PREFIXES.items()}
_LOCK = re.compile(rf"{OPPONENT_LOCK}[01],[0-3],[0-9]{{1,3}},[0-9]{{1,3}},[0-2]")
WORD = re.compile(r"\S+")  # not `split`, whose list would take twenty times the memory of a long replay
_SPACE = re.compile(r"\s")
_BATCH_CHARACTERS = 1 << 18


def word_batches(moves: str) -> Iterator[list[str]]:
    """The words, a part of the text at a time: `split` is several times as fast as a search for each."""
    start = 0
    while start < len(moves):
        space = _SPACE.search(moves, start + _BATCH_CHARACTERS)
        end = space.start() if space else len(moves)
        yield moves[start:end].split()
        start = end


def action_word(game: Game, actions: str, action: int) -> str:
    """The word for an action of this kind, which the game has yet to play."""
    if actions == "keys":
        return KEY_WORDS[Action(action)]
    if actions == "moves":  # The word must not depend on the `max_moves` of the game's environment.
        action %= max(len(game.listed_moves()), 1)
    return f"{_PREFIXES[actions]}{int(action)}"


def read_word(word: str) -> tuple[str, int]:
    """The kind of action that a checked word is, and the action. A fall is a `NOOP`."""
    if word in KEYS or word == FALL:
        return "keys", int(KEYS.get(word, Action.NOOP))
    return _KINDS[word[0]], int(word[1:])


def lock_word(lock: Lock) -> str:
    return OPPONENT_LOCK + ",".join(map(str, lock))


def read_lock(word: str) -> Lock:
    return Lock(*map(int, word.removeprefix(OPPONENT_LOCK).split(",")))


def keys_in(word: str) -> set[Action]:
    """The key that a word presses, or those of the buttons that it holds."""
    if word.startswith(FRAME):
        return {key for key, button in _KEY_BUTTONS.items() if int(word[1:]) & button}
    return {KEYS[word]} if word in KEYS else set()


def apply_move(game: Game, word: str) -> Outcome:
    if word == FALL:
        return game.fall()
    actions, action = read_word(word)
    players = {"keys": game.press, "placements": game.place, "moves": game.move, "frames": game.frame}
    return players[actions](action)


class Move(NamedTuple):
    """A move that was made, ``wait_ms`` after the one before."""

    word: str
    wait_ms: float
    outcome: Outcome


class MoveWriter:
    """Collects moves as the text of a replay."""

    def __init__(self) -> None:
        self._text = io.StringIO()
        self._wait_ms = 0
        self._frame, self._run = "", 0  # not written yet, since more of the same may follow

    def __len__(self) -> int:
        return self._text.tell()

    def add(self, move: Move) -> None:
        if move.word != self._frame or self._run == LONGEST_RUN:
            self._end_run()
        if move.word.startswith(FRAME):
            self._frame, self._run = move.word, self._run + 1
            return
        wait_ms = min(round(move.wait_ms), LONGEST_WAIT_MS)
        self._text.write(f"{move.word} " if wait_ms == self._wait_ms else f"+{wait_ms} {move.word} ")
        self._wait_ms = wait_ms

    def text(self) -> str:
        self._end_run()
        return self._text.getvalue().rstrip()

    def _end_run(self) -> None:
        if self._run:
            self._text.write(f"{self._frame} " if self._run == 1 else f"{self._frame}*{self._run} ")
            self._run = 0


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
        wait_ms = 0
        for match in WORD.finditer(self.moves):
            if match[0].startswith("+"):
                wait_ms = int(match[0])
            elif match[0].startswith(FRAME):
                word, _, run = match[0].partition("*")
                yield from itertools.repeat((FRAME_MS, word), int(run or 1))
            else:
                yield wait_ms, match[0]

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
    return Replay(opening, _checked_moves(document.get("moves"), rules, opponent is not None), totals)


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


def _checked_moves(moves: object, rules: Rules, is_match: bool) -> str:
    if not isinstance(moves, str):
        raise ValueError(f"moves must be text; got {reprlib.repr(moves)}.")
    moves, kinds = moves.upper(), {prefix: action_kind(actions) for prefix, actions in _KINDS.items()}
    letters = {FALL, *(word for action, word in KEY_WORDS.items() if rules.hold or action != Action.HOLD)}
    highest = {"+": LONGEST_WAIT_MS} | {prefix: kind.count(rules) - 1 for prefix, kind in kinds.items()}
    for word in sorted(set(itertools.chain.from_iterable(word_batches(moves))) - letters):
        if is_match and _LOCK.fullmatch(word):
            continue
        parts = re.fullmatch(r"[+PMB]([0-9]{1,9})|B([0-9]{1,9})\*([0-9]{1,9})", word)
        if (
            not parts
            or int(parts[1] or parts[2]) > highest[word[0]]
            or not 1 <= int(parts[3] or 1) <= LONGEST_RUN
        ):
            raise ValueError(
                f"{reprlib.repr(word)} is not a move under its rules. Moves are "
                f"{', '.join(sorted(letters))}, P0 to P{highest['P']}, M0 to M{highest['M']}, "
                f"frames B0 to B{highest['B']} with an optional *1 to *{LONGEST_RUN}, "
                f"and waits +0 to +{LONGEST_WAIT_MS}."
            )
    if is_match and (strays := {FALL, "P", "M"}.intersection(moves)):
        raise ValueError(f"a match in real time has only frames, keys and locks; got a move {min(strays)}.")
    for prefix, kind in kinds.items():
        if prefix in moves:
            kind.check_rules(rules)
    return moves
