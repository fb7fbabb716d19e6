"""Reading a replay's moves from any place, and its length without playing it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tetris_env.replays.words import FRAME, FRAME_MS, WORD, word_batches


class Cursor(NamedTuple):
    """A place in checked moves, before the move `word`. It never changes, so it can be kept."""

    word: str = ""
    """Empty at the end."""
    wait_ms: float = 0
    """Between the move before and this one."""
    repeats: int = 0
    """How many more of this frame follow."""
    usual_wait_ms: int = 0
    """For all but frames."""
    offset: int = 0
    """Where the text goes on."""

    def following(self, moves: str) -> Cursor:
        """`Cursor().following(moves)` is the first move."""
        word, wait_ms, repeats, usual_wait_ms, offset = self
        if repeats:
            return Cursor(word, wait_ms, repeats - 1, usual_wait_ms, offset)
        while match := WORD.search(moves, offset):
            word, offset = match[0], match.end()
            if word[0] == "+":
                usual_wait_ms = int(word)
            elif word[0] == FRAME:
                return Cursor(word.partition("*")[0], FRAME_MS, _frames_in(word) - 1, usual_wait_ms, offset)
            else:
                return Cursor(word, usual_wait_ms, 0, usual_wait_ms, offset)
        return Cursor(offset=offset)

    def preceding(self, moves: str) -> str:
        """The text of the moves before this one."""
        if not self.word:
            return moves
        *head, last = moves[: self.offset].rsplit(maxsplit=1)
        frames = _frames_in(last) - self.repeats - 1
        return " ".join([*head, f"{self.word}*{frames}"] if frames > 0 else head)


def length_ms(moves: str) -> float:
    """The sum of all the waits of checked moves."""
    frames = waited_ms = wait_ms = 0
    for words in word_batches(moves):
        # A wait is negative, a run of frames positive, and any other move 0.
        table = {word: -1 - int(word) if word[0] == "+" else _frames_in(word) for word in set(words)}
        codes = np.array([-1 - wait_ms, *map(table.__getitem__, words)], np.int64)
        waits = -1 - codes[np.maximum.accumulate(np.where(codes < 0, np.arange(len(codes)), 0))]
        frames += int(codes[codes > 0].sum())
        waited_ms += int(waits[codes == 0].sum())
        wait_ms = int(waits[-1])
    return waited_ms + frames * FRAME_MS


def _frames_in(word: str) -> int:
    return int(word.partition("*")[2] or 1) if word[0] == FRAME else 0
