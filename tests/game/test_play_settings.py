"""The settings screen, and what the game remembers."""

import json
import math

import pytest

from tetris_cli.play.bindings import DEFAULT_BINDINGS, Command
from tetris_cli.play.screens.orders import Adjust, KeySlot
from tetris_cli.play.screens.settings import RESET
from tetris_cli.play.settings import Settings
from tetris_env import TIMINGS
from tetris_env.render.backend import pygame

GUIDELINE = ("--rules", "guideline")


def timing(player):
    timing = player.scene.rules.resolved_timing
    return timing.shift_delay, timing.shift_period, timing.soft_drop_period


def settings(player):
    return player.session.preferences.current


def resize(player, size):
    player.look()
    pygame.display.set_mode(size)
    player.look()


def test_the_handling_changes_a_paused_game_and_is_remembered(play):
    player = play(*GUIDELINE, plain=True)
    player.tap("o down down down down right esc enter space o")
    assert (player.state, player.scene.pieces) == ("PAUSED", 1)
    player.tap("down" + " left" * 7 + " down" + " right" * 9 + " down" + " right" * 5)
    assert {"100 ms", "instant", "60 a second", "off"} <= set(player.words())
    player.tap("esc enter")
    assert (player.state, timing(player), player.session.attempt.counts) == ("PLAYING", (6, 0, 1), True)
    later = play("--rules", "basic", plain=True)
    later.tap("enter")
    assert (later.state, timing(later)) == ("PLAYING", (6, 0, 1))


def test_rules_with_a_timing_of_their_own_keep_their_handling(play):
    play().tap("o down left esc")
    player = play("--rules", "nes")
    player.tap("o")
    assert player.scene.rules.resolved_timing == TIMINGS["nes"]
    assert "These rules keep a handling of their own." in player.words()


def test_the_switches_are_remembered(play):
    play(plain=True).tap("m h g l v f11")
    expected = Settings(False, True, True, ghost=False, guide_line=False, show_hidden=True, fullscreen=True)
    player = play(plain=True)
    assert (settings(player), player.session.audio.on, player.session.view.ghost) == (expected, False, False)


@pytest.mark.parametrize("by_config", [False, True])
def test_flags_and_the_config_file_win_and_are_not_remembered(play, config, by_config):
    play(plain=True).tap("m g v f11 o down left down right down right down right")
    remembered = settings(play(plain=True))
    given = {"repeat-delay": 50, "repeat-rate": "instant", "soft-drop-rate": 7}
    switches = ["sound", "ghost", "no-show-hidden", "no-fullscreen", "countdown"]
    lines = [
        f"{name} = {json.dumps(value)}" for name, value in (given | dict.fromkeys(switches, True)).items()
    ]
    flags = [f"--{name}={value}" for name, value in given.items()] + [f"--{name}" for name in switches]
    player = play(*(config("\n".join(lines)) if by_config else flags), plain=True)
    assert settings(player) == Settings(ghost=True, repeat_delay=50, repeat_rate=math.inf, soft_drop_rate=7)
    player.tap("enter esc")
    player.app.close()
    assert settings(play(plain=True)) == remembered
    assert (remembered.repeat_delay, remembered.repeat_rate, remembered.soft_drop_rate) == (160, 40, 5)


def test_a_key_is_set_by_pressing_it_and_leaves_the_command_that_had_it(play):
    player = play(*GUIDELINE)
    player.tap("o right down right enter")
    assert "Press the new key, or Esc." in player.words()
    player.tap("o")
    player.click(KeySlot(Command.DROP, 2))
    player.tap("c")
    player.click(KeySlot(Command.QUIT, 0))
    player.tap("esc delete esc")
    for game in (player, play(*GUIDELINE, "--new")):
        assert game.session.preferences.bindings == DEFAULT_BINDINGS | {
            Command.LEFT: ("left", "o"),
            Command.DROP: ("space", "c"),
            Command.HOLD: ("lshift", "rshift"),
            Command.SETTINGS: (),
            Command.QUIT: (),
        }
        game.set_up(queue="O")
        game.tap("o c esc")
        assert (game.scene.cells[-1].nonzero()[0].tolist(), game.app.done) == ([3, 4], False)


def test_the_config_files_keys_win_over_remembered_ones(play, config):
    play().tap("o right down enter j down enter k")
    player = play(*config('[keys]\ndrop = "j"'))
    player.tap("o right down down down enter i")
    keys = [Command.LEFT, Command.RIGHT, Command.TURN, Command.DROP]
    assert [player.session.preferences.bindings[command][0] for command in keys] == ["a", "k", "i", "j"]
    assert [play().session.preferences.bindings[command][0] for command in keys] == ["j", "k", "i", "space"]


def test_each_page_can_be_reset(play):
    player = play(plain=True)
    player.click(Command.SETTINGS)
    player.click(Adjust("repeat_delay", 1), hold_ms=500)
    assert settings(player).repeat_delay == 220
    player.click(Adjust("sound", 1))
    assert not player.session.audio.on
    player.click(RESET)
    player.click(Adjust("page", 1))
    player.tap("down enter j up up left")
    assert settings(player).keys == {"left": ["j", "a"]}
    player.tap("enter")
    assert settings(play(plain=True)) == Settings()


def test_no_key_or_click_reaches_the_game_behind_a_screen(play):
    player = play(*GUIDELINE)
    player.tap("enter space")
    for screen in "ot":
        player.tap(f"{screen} space p n y tab b")
        player.click(Command.START)
        player.tap("esc")
        assert (player.state, player.scene.pieces, player.session.coach.driving) == ("PAUSED", 1, False)


def test_the_windows_size_is_remembered_once_the_player_has_changed_it(play):
    player = play()
    player.look()
    player.quit()
    assert settings(play()).window is None
    player = play()
    resize(player, (500, 640))
    player.tap("f11")
    player.look()
    player.quit()
    assert play().app.window.size == (500, 640)


def test_f11_fills_the_screen_and_goes_back(play):
    player = play()
    resize(player, (500, 640))
    player.tap("f11")
    assert pygame.display.get_surface().get_size() == pygame.display.get_desktop_sizes()[0]
    player.tap("f11")
    assert pygame.display.get_surface().get_size() == (500, 640)


def test_the_window_takes_the_shape_of_a_match_unless_the_player_has_sized_it(play):
    def shape_after(keys):
        player.tap(keys)
        height, width, _ = player.look().shape
        return width / height

    player = play(*GUIDELINE)
    alone = shape_after("")
    assert shape_after("left") == alone < shape_after("enter")
    assert shape_after("b right enter") == alone
    resize(player, (500, 1000))
    assert shape_after("b left enter") == 0.5


def test_two_windows_keep_each_others_settings(play):
    first, second = play(plain=True), play(plain=True)
    first.tap("g")
    second.tap("v")
    assert settings(play(plain=True)) == Settings(ghost=False, show_hidden=True)


def test_no_save_remembers_no_setting(play, data_folder):
    player = play("--no-save")
    player.tap("g o down left esc")
    assert (settings(player).repeat_delay, data_folder.exists()) == (160, False)
