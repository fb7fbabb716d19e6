"""`reset(options=...)`: boards as people type them, queues, positions, and what is refused."""

import gymnasium as gym
import numpy as np
import pytest

from tetris_env import Action

from .pictures import KEYS, bare, drawn, shown
from .trajectories import assert_same, random_steps

SMALL = {"rules": "basic", "width": 6, "height": 6, "preview": 3}
BOARD = ["#.....", "##..#.", "###.##"]
TEXT = "\n".join(BOARD)
ARRAY = np.array([[cell == "#" for cell in row] for row in BOARD])

SPELLINGS = {
    "rows": BOARD,
    "tuple": tuple(BOARD),
    "string": TEXT,
    "final newline": TEXT + "\n",
    "byte-order mark": "\ufeff" + TEXT,
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "blank lines": "\n\n" + TEXT.replace("\n", "\n \n") + "\n\n",
    "trailing spaces": TEXT.replace("\n", "  \t\n"),
    "indented": "\n    " + TEXT.replace("\n", "\n    "),
    "X and _": TEXT.replace("#", "X").replace(".", "_"),
    "lower-case x": TEXT.replace("#", "x"),
    "lines of a file": TEXT.splitlines(keepends=True),
    "empty rows on top": ["......"] * 5 + BOARD,
    "bool array": ARRAY,
    "uint8 array": ARRAY.astype(np.uint8),
    "float array": ARRAY.astype(float),
    "column-major array": np.asfortranarray(ARRAY),
    "nested lists": ARRAY.astype(int).tolist(),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_board(spelling):
    observation, info = bare(**SMALL).reset(seed=0, options={"board": SPELLINGS[spelling]})
    assert drawn(observation["board"] == 1) == ["......"] * 5 + BOARD
    assert (info["stack_height"], info["holes"], info["pieces"]) == (3, 0, 0)


def test_a_board_may_use_the_hidden_rows_and_replaces_the_garbage():
    env = bare(**SMALL, garbage_rows=2)
    observation, _ = env.reset(seed=0, options={"board": ["#....."] * 8, "queue": "O"})
    assert drawn(observation["board"] == 1) == ["#....."] * 8
    assert not (env.reset(seed=0, options={"board": []})[0]["board"] == 1).any()
    assert (env.reset()[0]["board"] == 1).sum() == 10


@pytest.mark.parametrize("queue", ["ZZOIT", "zzoit", list("ZZOIT")])
def test_the_randomizer_takes_over_after_the_queue(queue):
    def pieces(options, count):
        env = bare(rules="basic", height=100)
        seen = [env.reset(seed=0, options=options)[0]]
        seen += [env.step(Action.HARD_DROP)[0] for _ in range(count - 1)]
        return "".join(env.rules.piece_names[observation["piece"]] for observation in seen)

    assert pieces({"queue": queue}, 19) == "ZZOIT" + pieces(None, 14)


def test_a_long_queue_is_dealt_in_full():
    letters = "IOTSZJLLJZSTOI" * 20
    env = bare(width=100, height=500, preview=7)
    seen = [env.reset(seed=0, options={"queue": letters})[0]]
    seen += [env.step(Action.HARD_DROP)[0] for _ in letters[1:]]
    assert "".join(env.rules.piece_names[observation["piece"]] for observation in seen) == letters


def test_position_is_the_orientation_and_the_topmost_and_leftmost_cells():
    env = bare(**SMALL)
    observation, _ = env.reset(seed=0, options={"queue": "L", "position": (1, 4, 3)})
    assert shown(env)[4:] == ["...o..", "...o..", "...oo.", "......"]
    assert (observation["orientation"], observation["position"].tolist()) == (1, [4, 3])


REFUSED = [
    ({"board": ["######"]}, "full"),
    ({"board": ["#####"]}, "6"),
    ({"board": ["#.....", "#......"]}, "6"),
    ({"board": ["#....."] * 9}, "8"),
    ({"board": ["#..?.."]}, r"'\?'"),
    ({"board": 5}, "board"),
    ({"board": b"#....."}, "board"),
    ({"board": np.zeros((2, 2, 6))}, "board"),
    ({"board": np.full((1, 6), 7)}, "board"),
    ({"board": np.full((1, 6), np.nan)}, "board"),
    ({"board": [[1, 0], [1]]}, "board"),
    ({"board": ["#" * 10**7]}, "board"),
    ({"board": [".####."] * 8}, "fit"),
    ({"queue": "TQ"}, "'Q'"),
    ({"queue": 3}, "queue"),
    ({"queue": [0, 1]}, "queue"),
    ({"queue": "T" * 10**7}, "queue"),
    ({"queue": "O", "position": (0, 0, 5)}, "fit|position"),
    ({"queue": "O", "position": (0, 7, 0)}, "fit|position"),
    ({"queue": "O", "position": (0, 6, 0), "board": BOARD}, "fit|position"),
    ({"position": (4, 0, 0)}, "orientation"),
    ({"position": (0, -1, 0)}, "row"),
    ({"position": (0, 0, 2**40)}, "column"),
    ({"position": (0, 0.5, 0)}, "row"),
    ({"position": (0, 0)}, "position"),
    ({"position": 1}, "position"),
    ({"bord": BOARD}, "'bord'.*Did you mean 'board'"),
    (["board"], "options"),
]


@pytest.mark.parametrize(("options", "message"), REFUSED, ids=range(len(REFUSED)))
def test_bad_options_are_refused_and_the_game_stays_as_it_was(options, message):
    env, untouched = bare(**SMALL), bare(**SMALL)
    for each in (env, untouched):
        each.reset(seed=1, options={"queue": "IOTSZJL"})
        each.step(1)
    for seed in (None, 2):
        with pytest.raises(ValueError, match=message):
            env.reset(seed=seed, options=options)
    assert_same(random_steps(env, 40), random_steps(untouched, 40))


@pytest.mark.parametrize("options", [{"board": [".####."] * 8}, {"queue": "Q"}, {"bord": BOARD}])
def test_a_batch_refuses_them_too(options):
    batch, untouched = (gym.make_vec(KEYS, 3, **SMALL) for _ in range(2))
    for each in (batch, untouched):
        each.reset(seed=1)
    with pytest.raises(ValueError, match=r"fit|'Q'|'bord'"):
        batch.reset(seed=9, options=options)
    for _ in range(20):
        assert_same(batch.step(np.full(3, 6)), untouched.step(np.full(3, 6)))


def test_a_queue_may_name_only_pieces_of_the_set():
    with pytest.raises(ValueError, match="'T'"):
        bare(piece_set="SZ").reset(options={"queue": "ST"})
