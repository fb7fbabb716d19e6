"""A replay's moves as text.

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
from collections.abc import Iterator
from typing import NamedTuple

from tetris_env.actions import Action, Button
from tetris_env.game import Game, Outcome, action_kind
from tetris_env.live import Lock
from tetris_env.rules import Rules
from tetris_env.rules.timing import FRAMES_PER_SECOND

LONGEST_WAIT_MS = 60_000
LONGEST_RUN = 3_600
"""Of frames in one word: a minute, as for a wait."""
FRAME_MS = 1000 / FRAMES_PER_SECOND

KEY_WORDS = dict(zip(Action, "NLRCASDH", strict=True))
KEYS = {word: action for action, word in KEY_WORDS.items()}
FALL = "F"
OPPONENT_LOCK = "@"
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


def checked_moves(moves: object, rules: Rules, is_match: bool) -> str:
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
