"""Ready, playing, paused, asking and game over, and the ready screen's choices."""

import random

import pytest

from tetris_cli.play.bindings import DEFAULT_BINDINGS, Command
from tetris_cli.play.modes import MODES
from tetris_cli.play.screens.first import PRESET_SUMMARIES
from tetris_cli.play.screens.orders import Adjust
from tetris_env import PRESETS
from tetris_env.render.backend import pygame


def test_nothing_moves_before_enter(play):
    player = play()
    before = player.snapshot()
    player.tap("space z c p")
    player.wait(3000)
    assert (player.state, player.snapshot()) == ("READY", before)
    player.tap("enter space")
    assert (player.state, player.scene.pieces) == ("PLAYING", 1)


@pytest.mark.parametrize(("pause", "resume"), [("p", "p"), ("r", "r"), ("p", "enter")])
def test_a_paused_game_stands_still(play, pause, resume):
    player = play("--rules", "stone")
    player.tap("enter")
    player.frames(29)
    player.tap(pause)
    before = player.snapshot()
    player.tap("left up down space")
    player.wait(3000)
    assert (player.state, player.snapshot()) == ("PAUSED", before)
    player.tap(resume)
    player.frames(1)
    assert player.top == 1


def test_a_paused_game_draws_only_for_an_event(play):
    player = play()
    frames = []
    player.app.draw = frames.append
    player.tap("enter")
    frames.clear()
    player.wait(100)
    assert len(frames) == 10
    player.tap("p")
    frames.clear()
    player.wait(1000)
    assert not frames
    player.send(pygame.WINDOWEXPOSED)
    assert len(frames) == 1


def test_losing_focus_pauses_and_lets_go_of_the_keys(play):
    player = play("--rules", "basic")
    player.tap("enter")
    player.hold("left")
    player.send(pygame.WINDOWFOCUSLOST)
    player.send(pygame.WINDOWFOCUSGAINED)
    assert player.state == "PAUSED"
    column = player.left
    player.tap("enter")
    player.wait(400)
    assert player.left == column > 0


@pytest.mark.parametrize("no", ["n", "esc"])
def test_a_new_game_asks_first(play, no):
    player = play()
    player.tap("enter space n")
    before = player.snapshot()
    player.wait(2000)
    assert player.state == "ASKING"
    player.tap(no)
    assert (player.state, player.snapshot(), player.app.done) == ("PLAYING", before, False)


@pytest.mark.parametrize("yes", ["y", "enter"])
def test_restart_resets_the_score_and_the_speed(play, yes):
    player = play("--width", 4)
    player.set_up(board=["###."] * 4, queue="I", position=(0, 10, 3))
    player.tap("space")
    assert (player.scene.score, round(player.row_ms)) == (4, 396)
    player.tap(f"n {yes}")
    assert (player.state, player.scene.score, player.scene.pieces) == ("PLAYING", 0, 0)
    assert round(player.row_ms) == 400
    assert player.readouts["Best"] == "4"


def test_game_over_waits_for_enter(play):
    player = play("--rules", "guideline")
    player.tap("enter")
    player.lose()
    score = player.scene.score
    player.tap("space p left")
    player.wait(2000)
    assert (player.state, player.scene.score, "A new best!" in player.words()) == ("OVER", score, True)
    player.tap("enter")
    assert (player.state, player.scene.score) == ("PLAYING", 0)
    player.lose()  # the same seed gives the same game, which equals the record without beating it
    assert (player.scene.score, "Number 2 of your best" in player.words()) == (score, True)


def test_escape_and_the_close_button_quit(play):
    for leave in (lambda player: player.tap("esc"), lambda player: player.send(pygame.QUIT)):
        player = play("--no-save")
        player.tap("enter")
        assert not player.app.done
        leave(player)
        assert player.app.done


def test_the_ready_screen_offers_every_preset_in_its_own_theme_and_says_what_it_is(play):
    player = play()
    player.tap("down")
    for name in [*list(PRESETS)[1:], "big"]:
        player.tap("right")
        assert (player.session.attempt.choice.rules, player.session.attempt.theme.name) == (
            PRESETS[name],
            name,
        )
        assert PRESET_SUMMARIES[name] in player.words()


def test_the_ready_screen_sets_size_level_and_difficulty(play):
    player = play()
    player.tap("down right down right right s a down right right down right enter")
    attempt = player.session.attempt
    assert (attempt.choice.rules, round(player.row_ms)) == (
        PRESETS["stone"].replace(width=12, height=19, start_level=2),
        250,
    )


def test_the_ready_screen_works_by_mouse_and_stops_at_the_limits(play):
    player = play()
    arrow = player.button(Adjust("preset", 1))
    for _ in range(3):
        player.click(Adjust("preset", -1))
    assert player.button(Adjust("preset", 1)) == arrow
    player.click(Adjust("width", -1), hold_ms=1000)
    player.click(Command.START)
    assert (player.state, player.session.attempt.choice.rules) == (
        "PLAYING",
        PRESETS["guideline"].replace(width=4),
    )


def test_a_look_at_other_boards_loses_nothing_even_without_saves(play):
    player = play("--no-save")
    player.tap("enter space space b down")
    before = player.snapshot()
    player.tap("right enter space b left")
    assert (player.state, player.snapshot()) == ("READY", before)


@pytest.mark.parametrize("preset", ["big", "guideline", "nes"])
def test_each_state_has_its_own_picture(play, preset):
    player = play("--rules", preset)
    pictures = [player.look().tobytes()]
    for keys in ("enter left", "p", "n"):
        player.tap(keys)
        pictures.append(player.look().tobytes())
    player.tap("y")
    player.lose()
    assert len({*pictures, player.look().tobytes()}) == 5


@pytest.mark.parametrize("size", [(1, 1), (320, 700), (1366, 400), (1920, 1080)])
def test_the_buttons_follow_a_resized_window(play, size):
    player = play("--rules", "guideline")
    window = pygame.display.set_mode(size).get_rect()
    assert player.look().shape == (size[1], size[0], 3)
    if size != (1, 1):
        assert all(window.contains(rect) for rect, _ in player.app.pointer.buttons)
        player.click(Command.START)
        player.click(Command.DROP)
        assert player.scene.pieces == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--difficulty", "hrad"], "Did you mean 'hard'?"),
        (["--theme", "stones"], "Did you mean 'stone'?"),
        (["--record", "game.avi"], ".gif, .mp4 or .json"),
        (["--repeat-rate", 0], "--repeat-rate"),
        (["--soft-drop-rate", "fast"], "1 to 1,000, or instant"),
        (["--mode", "sprnt"], "Did you mean 'sprint'?"),
        (["--mode", "dig", "--height", 4], "no room for garbage"),
        (["--mode", "match", "--preview", 0], "hold and preview=0"),
        (["--opponent-pace", "nan"], "opponent's pace"),
        (["--opponent-pace", 11], "0.25 to 10 pieces a second"),
        (["--opponent-strength", "hard"], "light, medium, full"),
        (["--save-file", "."], "needs a plain file"),
        (["--save-file", "a.json", "--record", "a.json"], "a file each"),
    ],
)
def test_bad_flags_are_refused_by_name(bigtetris, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    finished = bigtetris("play", *arguments)
    assert finished.status == 2
    assert words in finished.err
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(len(MODES)))
def test_random_fumbling_breaks_nothing_and_leaves_files_that_open(play, bigtetris, tmp_path, capsys, seed):
    generator = random.Random(seed)
    unwanted = ("esc", "m", "f11")
    keys = [key for keys in DEFAULT_BINDINGS.values() for key in keys if key not in unwanted] + ["space"] * 9
    player = play("--rules", "mini", "--mode", list(MODES)[seed], "--record", tmp_path / "game.json")
    states = set()
    for _ in range(1500):
        generator.choice((player.tap, player.tap, player.hold, player.let_go))(generator.choice(keys))
        player.wait(generator.choice((0, 16, 100)), frame_ms=100)
        states.add(player.state)
        chance = generator.random()
        while chance < 0.1 and (player.app.settings or player.app.shows_results or player.app.review):
            player.tap("esc")
        if chance < 0.01:
            player.look()
            player.send(pygame.WINDOWFOCUSLOST)
            player.tap("enter" + " space" * 30)
    player.session.close()
    assert states >= {"READY", "PLAYING", "PAUSED", "ASKING", "OVER"}
    assert capsys.readouterr().err + play().told == ""
    recordings = sorted(tmp_path.glob("game*.json"))
    assert {bigtetris("replay", path, "--headless").status for path in recordings} == {0}
