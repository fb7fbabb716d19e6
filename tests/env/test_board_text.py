"""Boards and pieces, as people type them."""

import numpy as np
import pytest

from tetris_env import Game, Rules

from .pictures import bare, drawn

ROWS = ["#.......##", "###.######"]
BITS = [[int(cell == "#") for cell in row] for row in ROWS]


def floor_of(board):
    observation, _ = bare(rules="basic").reset(seed=0, options={"board": board})
    return drawn(observation["board"])[-2:]


@pytest.mark.parametrize(
    "board",
    [
        "J_______OO\nJJJ_IIIIOO",
        "j.......oo\r\nggg.XXxx##\r\n",
        "1000000011\n1110111111",
        "\ufeff1,0,0,0,0,0,0,0,1,1\r\n1, 1, 1, 0, 1, 1, 1, 1, 1, 1\r\n",
        str(np.array(BITS)),
        [str(row) for row in BITS],
    ],
)
def test_a_board_may_be_in_letters_or_in_zeros_and_ones(board):
    assert floor_of(board) == ROWS


def test_the_rows_of_a_snapshot_are_a_board():
    game = Game("basic", seed=0)
    for action in (0, 4, 7):
        game.place(action)
    env = bare(rules="basic")
    env.reset(options={"board": game.clone_state().to_dict()["board"]})
    assert ((env.game.scene().cells > 0) == (game.scene().cells > 0)).all()


@pytest.mark.parametrize("board", ["#000000011", "1.......00", "10,0,0,0,0,0,0,1,1", "X0000000XX", "1,0,NaN"])
def test_an_ambiguous_board_is_refused_by_name(board):
    with pytest.raises(ValueError, match="board is ambiguous"):
        floor_of(board)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ([" ##", "## "], [".##", "##."]),
        ([" ##", "##"], [".##", "##."]),
        ("\n     #\n    ###\n", [".#.", "###"]),
        (["# #", "###"], ["#.#", "###"]),
        ([" QQ", "QQ "], [".##", "##."]),
        (["011", "110"], [".##", "##."]),
        (["  ##", "  ##"], ["##", "##"]),
        ([" .##", "##. "], [".##", "##."]),
        (["##", "      ##"], ["##", "##"]),
    ],
)
def test_spaces_in_a_piece_are_empty_cells_where_that_makes_sense(typed, meant):
    assert Rules(piece_set={"Q": typed}) == Rules(piece_set={"Q": meant})


def test_a_piece_drawn_with_two_marks_is_ambiguous():
    with pytest.raises(ValueError, match="piece 'Q' is ambiguous"):
        Rules(piece_set={"Q": ["o##", "##o"]})
