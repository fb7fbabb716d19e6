"""The cursor and the length agree with a plain reading of the moves."""

import random

import pytest

from tetris_env.replays import format as replays
from tetris_env.replays import words
from tetris_env.replays.reading import Cursor, length_ms

WORDS = ("L", "F", "P17", "M3", "B0", "B5*12", "B32*1", "+0", "+80", "+60000", "@0,1,4,7,0")


def read_plainly(moves):
    timed, wait_ms = [], 0
    for word in moves.split():
        if word.startswith("+"):
            wait_ms = int(word)
        elif word.startswith("B"):
            frame, _, run = word.partition("*")
            timed += [(words.FRAME_MS, frame)] * int(run or 1)
        else:
            timed.append((wait_ms, word))
    return timed


@pytest.mark.parametrize("count", [0, 1, 2, 3, 200])
def test_the_cursor_and_the_length(monkeypatch, count):
    monkeypatch.setattr(words, "_BATCH_CHARACTERS", 9)
    generator = random.Random(count)
    moves = "".join(generator.choice(WORDS) + generator.choice([" ", "\n", " \t "]) for _ in range(count))
    expected = read_plainly(moves)
    cursor, found = Cursor(), []
    while (cursor := cursor.following(moves)).word:
        assert read_plainly(cursor.preceding(moves)) == found
        found.append((cursor.wait_ms, cursor.word))
    assert found == expected == list(replays.Replay(None, moves, None).timed_moves())
    assert length_ms(moves) == pytest.approx(sum(wait for wait, _ in expected))
