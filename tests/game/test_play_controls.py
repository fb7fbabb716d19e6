"""Keys, held keys, buttons and switches."""

from dataclasses import replace

import pytest
from game_rig import post

from tetris_cli.play.bindings import Command
from tetris_env import Action, Game, Snapshot
from tetris_env.render.backend import pygame

WIDE = ("--rules", "guideline", "--width", 40, "--gravity-steps", 0)


def after(player, *actions):
    """What these keys do from here in the engine itself, with time standing still."""
    game = Game(player.session.attempt.game.rules.replace(gravity_steps=0, lock_delay_steps=1000))
    game.restore_state(Snapshot.from_dict(player.snapshot() | {"rules": game.rules.to_dict()}))
    for action in actions:
        game.press(action)
    return replace(game.scene(), rules=player.scene.rules)


@pytest.mark.parametrize(
    ("keys", "button", "action"),
    [
        ("left a", Command.LEFT, Action.LEFT),
        ("right d", Command.RIGHT, Action.RIGHT),
        ("up x w", Command.TURN, Action.ROTATE_CW),
        ("z", Command.TURN_BACK, Action.ROTATE_CCW),
        ("down s", Command.DOWN, Action.SOFT_DROP),
        ("space", Command.DROP, Action.HARD_DROP),
        ("c lshift rshift", Command.HOLD, Action.HOLD),
    ],
)
def test_each_key_and_button_is_its_action(play, keys, button, action):
    for key in [*keys.split(), None]:
        player = play(*WIDE, "--no-save")
        player.tap("enter")
        expected = after(player, action)
        assert expected != player.scene
        player.tap(key) if key else player.click(button)
        assert player.scene == expected


def test_up_turns_the_other_way_in_compact(play):
    player = play("--rules", "compact")
    player.set_up(queue="T", position=(0, 5, 4))
    expected = after(player, Action.ROTATE_CCW)
    player.tap("up")
    assert player.scene == expected


def test_hold_does_nothing_where_the_rules_have_none(play):
    player = play()
    player.tap("enter")
    before = player.scene
    player.tap("c")
    player.frames(1)
    assert (player.scene.hold, player.scene.piece) == (None, before.piece)


def test_nes_offers_no_drop_no_hold_and_at_first_no_ghost(play):
    player = play("--rules", "nes")
    player.tap("enter space c")
    player.frames(3)
    player.look()
    offered = {order for _, order in player.app.pointer.buttons}
    assert (player.scene.pieces, player.scene.level, offered & {Command.DROP, Command.HOLD}) == (0, 0, set())
    assert not player.session.view.ghost
    player.tap("g")
    assert player.session.view.ghost and play("--rules", "nes", "--ghost").session.view.ghost


@pytest.mark.parametrize(("symbol", "modifiers"), [("ф", 0), ("q", 0), ("a", pygame.KMOD_CAPS)])
def test_keys_go_by_position(play, symbol, modifiers):
    player = play(*WIDE)
    player.tap("enter")
    column = player.left
    player.hold("a", key=ord(symbol), mod=modifiers)
    assert player.left == column - 1


def test_a_key_without_a_position_goes_by_its_symbol(play):
    player = play()
    player.send(pygame.KEYDOWN, key=pygame.K_RETURN)
    assert player.state == "PLAYING"


def test_switching_windows_does_not_hand_the_game_over(play):
    player = play()
    player.hold("tab", mod=pygame.KMOD_LALT)
    assert not player.session.coach.driving


@pytest.mark.parametrize(
    ("flags", "delay_frames", "in_300_more"),
    [((), 11, 9), (("--repeat-delay", 50, "--repeat-rate", 10), 3, 3), (("--repeat-rate", 50), 11, 15)],
)
@pytest.mark.parametrize(("key", "axis"), [("right", "left"), ("down", "top")])
def test_a_held_key_repeats_after_the_delay_at_the_rate(play, flags, delay_frames, in_300_more, key, axis):
    player = play(*WIDE, *flags)
    player.tap("enter")
    start = getattr(player, axis)
    player.hold(key)
    player.frames(delay_frames - 1)
    assert getattr(player, axis) == start + 1
    player.frames(1)
    assert getattr(player, axis) == start + 2
    player.wait(300)
    assert getattr(player, axis) == start + 2 + in_300_more
    player.let_go(key)
    player.wait(500)
    assert getattr(player, axis) == start + 2 + in_300_more


@pytest.mark.parametrize(
    ("events", "actions"),
    [
        ("left", "LEFT"),
        ("left left left", "LEFT LEFT LEFT"),
        ("+left +a -left -a", "LEFT LEFT"),
        ("+left +right +a -left -right -a", "LEFT RIGHT LEFT"),
        ("+up +w +z", "ROTATE_CW ROTATE_CW ROTATE_CCW"),
        ("up left down down space", "ROTATE_CW LEFT SOFT_DROP SOFT_DROP HARD_DROP"),
        ("+space +left +up -left", "HARD_DROP LEFT ROTATE_CW"),
        ("+down +space -down", "SOFT_DROP HARD_DROP"),
        ("+left +c -left", "LEFT HOLD"),
        ("+space +c space", "HARD_DROP HOLD HARD_DROP"),
    ],
)
@pytest.mark.parametrize("then", ["", "p", "n", "b", "esc"])
def test_no_press_within_one_frame_is_lost_even_if_the_clock_then_stops(play, events, actions, then):
    player = play(*WIDE, "--no-save")
    player.set_up(queue="TLJSZ")
    expected = after(player, *(Action[name] for name in actions.split()))
    player.at_once(f"{events} {then}")
    player.frames(10)
    assert player.scene == expected


def test_a_key_repeats_until_the_last_of_its_two_keys_is_let_go(play):
    player = play(*WIDE)
    player.tap("enter")
    start = player.left
    player.hold("left")
    player.tap("a")
    player.frames(11)
    assert player.left == start - 3


def test_a_click_and_a_finger_within_one_frame_each_count(play):
    player = play(*WIDE)
    player.tap("enter")
    expected = after(player, Action.LEFT, Action.LEFT, Action.LEFT)
    x, y = player.button(Command.LEFT)
    width, height = pygame.display.get_surface().get_size()
    post(pygame.FINGERDOWN, touch_id=1, finger_id=0, x=x / width, y=y / height)
    for kind in [pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP] * 2:
        post(kind, pos=(x, y), button=1, touch=False)
    player.lift(0)
    assert player.scene == expected


def test_the_later_of_two_held_keys_wins_until_it_is_let_go(play):
    player = play(*WIDE)
    player.tap("enter")
    start = player.left
    player.hold("left")
    player.hold("right")
    player.frames(11)
    assert player.left == start + 1
    player.let_go("right")
    player.frames(2)
    assert player.left == start


def test_drop_and_turns_never_repeat(play):
    player = play(*WIDE)
    player.tap("enter")
    expected = after(player, Action.HARD_DROP, Action.ROTATE_CW)
    player.hold("space")
    player.hold("up")
    player.hold("space", repeat=True)
    player.wait(2000)
    assert player.scene == expected


def test_a_held_key_stops_at_the_wall_and_a_fresh_press_jumps(play):
    player = play()
    player.set_up(queue="O", position=(0, 5, 5))
    player.hold("left")
    player.wait(1000)
    assert player.left == 0
    player.let_go("left")
    player.tap("left")
    assert player.left == 18


def test_a_held_down_key_spares_the_next_piece_for_a_moment(play):
    player = play("--rules", "stone")
    player.tap("enter")
    player.hold("down")
    while not player.scene.pieces:
        player.wait(10)
    player.wait(150)
    assert player.top == 0
    player.wait(100)
    assert player.top == 3


def test_the_buttons_run_the_states(play):
    player = play()
    for button, state in [
        (Command.START, "PLAYING"),
        (Command.PAUSE, "PAUSED"),
        (Command.START, "PLAYING"),
        (Command.DROP, "PLAYING"),
        (Command.NEW, "ASKING"),
        (Command.YES, "PLAYING"),
    ]:
        player.click(button)
        assert player.state == state
    assert player.scene.pieces == 0


def test_two_fingers_work_at_once_and_each_counts_once(play):
    player = play(*WIDE)
    player.tap("enter")
    expected = after(player, Action.LEFT, Action.ROTATE_CW, Action.LEFT)
    player.touch(Command.LEFT, finger=0)
    player.touch(Command.TURN, finger=1)
    player.lift(1)
    player.frames(10)
    player.lift(0)
    player.wait(500)
    assert player.scene == expected


@pytest.mark.parametrize(
    ("key", "flag"), [("g", "--no-ghost"), ("l", "--no-guide-line"), ("v", "--show-hidden")]
)
def test_each_switch_has_a_key_and_a_flag(play, key, flag):
    flagged = play("--no-save", flag)
    flagged.tap("enter")
    switched = flagged.look()
    player = play("--no-save")
    player.tap("enter")
    usual = player.look()
    assert (usual != switched)[:, :600].any()  # left of the sidebar, which shows the switch itself
    player.tap(key)
    assert (player.look() == switched).all()
    player.tap(key)
    assert (player.look() == usual).all()


def test_the_config_file_rebinds_keys(play, config):
    usual = play(*WIDE).look()
    player = play(*WIDE, *config('[keys]\nLeft = ["J", ","]\ndrop = "a"\nturn-back = []'))
    assert (player.look() != usual).any()
    player.tap("enter")
    expected = after(player, Action.LEFT, Action.LEFT, Action.HARD_DROP)
    player.tap("left z j comma a")
    assert player.scene == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[keys]\ndorp = "x"', "Did you mean 'drop'?"),
        ('[keys]\ndrop = "spcae"', "Did you mean 'space'?"),
        ('[keys]\ndrop = "x"\nhold = "X"', "both drop and hold"),
        ('[colors]\nT = "purple"', '"#1E90FF"'),
        ('[colors]\nQ = "#fff"', "a piece in [colors]"),
    ],
)
def test_bad_tables_are_refused_by_name(bigtetris, config, text, words):
    finished = bigtetris("play", *config(text))
    assert finished.status == 2
    assert words in finished.err


def test_a_config_file_may_name_a_key_as_the_window_does(play, config):
    bindings = play(*config('[keys]\ndrop = "Shift"')).session.preferences.bindings
    assert (bindings[Command.DROP], bindings[Command.HOLD]) == (("lshift", "rshift"), ("c",))
