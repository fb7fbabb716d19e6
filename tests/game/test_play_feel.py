"""Whole pieces, callouts, the countdown, sliding and soft drops."""

import numpy as np
import pytest

from tetris_cli.play.bindings import LABELS, Command
from tetris_env import PRESETS
from tetris_env.render import THEMES

GUIDELINE = ("--rules", "guideline")
T_SLOT = ["####......", "###...####", "####.#####"]


@pytest.mark.parametrize(
    ("preset", "piece"), [("big", "I"), ("basic", "L"), ("guideline", "S"), ("research", "I")]
)
def test_a_new_piece_is_whole_from_its_first_picture(play, preset, piece):
    player = play("--rules", preset, "--no-ghost", "--no-guide-line")
    player.set_up(queue=piece + "O" * 6)
    color = THEMES[preset].piece_color(PRESETS[preset], player.scene.piece)

    def area():
        return (player.look() == np.array(color)).all(axis=2).sum()

    at_once = area()
    player.wait(5000, frame_ms=100)
    assert player.top >= PRESETS[preset].hidden_rows
    assert at_once == area() >= 4 * 50


@pytest.mark.parametrize(
    ("board", "piece", "position", "keys", "lines"),
    [
        (["#########."] * 5, "I", (1, 36, 9), "", ("Tetris   +800",)),
        (T_SLOT, "T", (1, 37, 4), "up", ("T-spin double   +1,200",)),
        (["####......", "###...###.", "####.####."], "T", (1, 37, 4), "up", ("T-spin   +400",)),
        ([".#########"], "T", (0, 37, 0), "up", ("Mini T-spin single   +200",)),
        (["######...."], "I", (0, 39, 6), "", ("Single   +900", "Perfect clear")),
        (["########.."] * 3, "O", (0, 38, 8), "", ("Double   +300",)),
    ],
)
def test_a_callout_names_what_the_lock_did(play, board, piece, position, keys, lines):
    player = play(*GUIDELINE)
    player.set_up(board=board, queue=piece, position=position)
    player.tap(f"{keys} space")
    assert player.session.feedback.callout.lines == lines
    assert set(lines) <= set(player.words())
    player.wait(1200)
    assert not any("+" in words for words in player.words())


def test_streaks_are_called_out_and_summed_up(play):
    player = play(*GUIDELINE)
    player.set_up(board=["#####.####"] * 12, queue="III")
    callouts = []
    for _ in range(3):
        player.tap("up space")
        callouts.append(player.session.feedback.callout.lines[1:])
    assert callouts == [
        (),
        ("Back-to-back", "Combo 1"),
        ("Back-to-back", "Combo 2", "Perfect clear", "Level 2"),
    ]
    player.lose()
    words = player.words()
    assert [words[words.index(label) + 1] for label in ("TETRISES", "T-SPINS", "BEST COMBO")] == [
        "3",
        "0",
        "2",
    ]


@pytest.mark.parametrize("keys", ["enter", "enter space p p", "enter space n n", "enter space n y"])
def test_a_countdown_comes_before_every_start_and_resume(play, keys):
    player = play("--countdown")
    *earlier, last = keys.split()
    for key in earlier:
        player.tap(key)
        player.wait(1800)
    player.tap(last)
    before, numbers = (player.snapshot(), player.readouts), []
    for _ in range(3):
        assert player.state == "COUNTDOWN"
        numbers.append(player.words()[-1])
        player.tap("space up left")
        player.wait(600)
    assert (numbers, player.state, player.snapshot(), player.readouts) == (
        ["3", "2", "1"],
        "PLAYING",
        *before,
    )


def test_a_direction_held_through_the_countdown_takes_effect(play):
    player = play(*GUIDELINE, "--countdown")
    player.set_up(queue="O")
    player.hold("right")
    player.hold("left")
    player.hold("space")
    player.wait(900)
    player.let_go("right")
    player.wait(900)
    player.frames(1)
    assert (player.left, player.scene.pieces) == (3, 0)
    player.frames(20)
    assert player.left == 0


def test_the_countdown_can_be_paused_and_then_begins_again(play):
    player = play("--countdown")
    player.tap("enter")
    player.wait(1700)
    player.tap("p")
    player.wait(1000)
    player.tap("p")
    player.wait(1700)
    assert player.state == "COUNTDOWN"


@pytest.mark.parametrize("rate", [30, 200, "instant"])
@pytest.mark.parametrize("soft_drop", [(), ("--soft-drop-rate", 5), ("--soft-drop-rate", "instant")])
def test_a_slide_with_down_held_drops_into_the_gap_that_it_passes(play, rate, soft_drop):
    player = play(*GUIDELINE, "--repeat-rate", rate, *soft_drop)
    player.set_up(board=["#####..###"] * 2, queue="O", position=(0, 36, 0))
    player.hold("down")
    player.hold("right")
    player.frames(34)
    assert (player.top, player.left) == (38, 5)


def test_instant_repeat_slides_to_the_wall_in_one_frame_and_leaves_the_soft_drop_alone(play):
    player = play(*GUIDELINE, "--width", 40, "--repeat-rate", "Instant", "--repeat-delay", 50)
    player.set_up(queue="O", position=(0, 22, 20))
    player.hold("left")
    player.frames(2)
    assert player.left == 19
    player.frames(1)
    assert player.left == 0
    player.hold("down")
    player.frames(3)
    assert player.top == 24


@pytest.mark.parametrize(
    ("preset", "rate", "rows"),
    [
        ("guideline", 10, 3),
        ("guideline", 60, 13),
        ("guideline", "instant", 18),
        ("big", 30, 6),
        ("stone", 60, 3),
    ],
)
def test_the_soft_drop_has_a_speed_of_its_own(play, preset, rate, rows):
    player = play("--rules", preset, "--soft-drop-rate", rate)
    start = PRESETS[preset].hidden_rows
    player.set_up(queue="O", position=(0, start, 4))
    player.hold("down")
    player.frames(12)
    assert (player.top - start, player.scene.pieces) == (rows, 0)


def test_a_command_has_one_name_on_every_screen(play):
    player, words = play(*GUIDELINE), set()
    for keys in ("", "enter space", "p", "o right", "esc enter" + " space" * 20):
        player.tap(keys)
        words |= set(player.words())
    assert player.state == "OVER"
    assert words >= {LABELS[Command.NEW], LABELS[Command.MENU]} == {"New game", "Menu"}
    assert not words & {"Restart", "Play again", "Boards"}
