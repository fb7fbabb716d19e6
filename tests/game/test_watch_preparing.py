"""The window of `watch` and `replay` while the agent loads and the game compiles."""

import json
import signal
import subprocess
import sys
import threading
import time

import pytest
from game_rig import FIXTURES, post

from tetris_agents.agent import RandomAgent
from tetris_cli.arcade.keys import SCANCODES
from tetris_cli.arcade.pictures import picture_size
from tetris_cli.watch import preparing, timeline
from tetris_cli.watch.controls import Control
from tetris_env.render.backend import pygame
from tetris_env.render.painter import surface_pixels
from tetris_env.support.interrupts import call_interruptibly

FOR_EVER = 600


class Slow(RandomAgent):
    """It does `loading` as it is made, and knows nothing of any window."""

    loading = None
    threads = None

    def __init__(self):
        super().__init__()
        Slow.loading()

    def act(self, env):
        Slow.threads.add(threading.current_thread())
        return super().act(env)


SLOW = f"{__name__}:Slow"


@pytest.fixture
def while_loading(monkeypatch):
    monkeypatch.setattr(Slow, "threads", set())
    return lambda function: monkeypatch.setattr(Slow, "loading", function)


@pytest.fixture
def drawn(monkeypatch):
    """The pointer and the `Waiting` of each frame of the preparing window."""
    frames, draw = [], preparing.draw_waiting

    def spy(surface, pointer, waiting, seconds):
        draw(surface, pointer, waiting, seconds)
        frames.append((pointer, waiting))

    monkeypatch.setattr(preparing, "draw_waiting", spy)
    return frames


def test_it_moves_while_the_agent_loads_on_the_main_thread_and_then_has_the_shows_size(
    spectate, while_loading, drawn
):
    pictures, sizes = set(), []

    def load():
        signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))  # Only the main thread may.
        sizes.append(pygame.display.get_window_size())
        while len(pictures) < 3:
            pictures.add(surface_pixels(pygame.display.get_surface()).tobytes())

    while_loading(load)
    person = spectate("watch", SLOW, "--rules", "mini")
    person.wait(200)
    assert (drawn[0][1].work, drawn[0][1].theme.name) == ("Loading the agent", "mini")
    assert Slow.threads == {threading.main_thread()}
    width, height = pygame.display.get_window_size()
    assert sizes[0][0] / sizes[0][1] == pytest.approx(width / height, abs=0.01)


def test_the_show_keeps_a_size_that_the_user_gave_the_window(spectate, while_loading, drawn):
    def load():
        pygame.display.set_mode((400, 640))
        frames = len(drawn)
        while len(drawn) == frames:
            time.sleep(0.01)

    while_loading(load)
    spectate("watch", SLOW)
    assert pygame.display.get_window_size() == (400, 640)


@pytest.mark.parametrize(
    "arguments",
    [
        ["watch", "bcts"],
        ["watch", "bcts", "--opponent", "dt10"],
        ["replay", FIXTURES / "replay-v2-frames.json"],
    ],
)
def test_the_window_is_opened_for_the_size_of_the_shows_picture(spectate, arguments):
    app = spectate(*arguments).app
    width, height = picture_size(app.playback.picture())
    assert app.window.needed_size == (width, height + timeline.HEIGHT * (arguments[0] == "replay"))


def click_quit(pointer):
    [(rect, control)] = pointer.buttons
    assert control is Control.QUIT
    post(pygame.MOUSEBUTTONDOWN, pos=rect.center, button=1, touch=False)


@pytest.mark.parametrize(
    ("end", "status"),
    [
        (lambda _: post(pygame.KEYDOWN, scancode=SCANCODES["esc"], key=0, mod=0), 0),
        (lambda _: post(pygame.QUIT), 0),
        (click_quit, 0),
        (lambda _: signal.raise_signal(signal.SIGTERM), 0),
        (lambda _: signal.raise_signal(signal.SIGINT), 130),
    ],
    ids=["Esc", "close", "button", "SIGTERM", "Ctrl-C"],
)
def test_it_can_be_closed_in_the_midst_of_loading(bigtetris, while_loading, drawn, tmp_path, end, status):
    def load():
        end(drawn[-1][0])
        for _ in range(FOR_EVER * 10):
            time.sleep(0.1)
        raise AssertionError("The loading was not cut short.")

    while_loading(load)
    finished = bigtetris("watch", SLOW, "--record", tmp_path / "game.gif")
    assert (finished.status, finished.out, "stopped" in finished.err) == (status, "", True)
    assert not pygame.display.get_init() and not list(tmp_path.iterdir())
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_ctrl_c_as_the_window_opens_is_a_plain_interrupt(bigtetris, interrupt_a_thread_start):
    handlers = {number: signal.getsignal(number) for number in signal.valid_signals()}
    threads = interrupt_a_thread_start()
    finished = bigtetris("watch", "random")
    assert (finished.status, finished.err) == (130, "bigtetris: stopped by Ctrl-C.\n")
    assert [thread.is_alive() for thread in threads] == [False]
    assert {number: signal.getsignal(number) for number in handlers} == handlers


@pytest.mark.skipif(sys.platform == "win32", reason="nothing ends a sleep there")
@pytest.mark.parametrize("answer", [None, ImportError("initialization failed")])
def test_an_agent_that_sleeps_and_swallows_the_interruption_is_not_shown(bigtetris, while_loading, answer):
    def load():
        try:
            post(pygame.QUIT)
            time.sleep(FOR_EVER)
        except BaseException:
            if answer:
                raise answer from None

    while_loading(load)
    finished = bigtetris("watch", SLOW)
    assert (finished.status, finished.err) == (0, "bigtetris: stopped before the game began.\n")


def test_an_agent_may_quit_pygame_as_it_loads(bigtetris, while_loading):
    while_loading(lambda: (pygame.quit(), time.sleep(0.2)))
    assert "pieces 1" in bigtetris("watch", SLOW, "--max-pieces", 1, "--speed", "max").out


@pytest.mark.parametrize(("error", "status"), [(ValueError("no weights"), 2), (KeyError("no weights"), 1)])
def test_an_error_in_loading_closes_the_window_and_reaches_the_terminal(
    bigtetris, while_loading, error, status
):
    def load():
        assert pygame.display.get_surface() is not None
        raise error

    while_loading(load)
    finished = bigtetris("watch", SLOW)
    assert (finished.status, "no weights" in finished.err) == (status, True)
    assert not pygame.display.get_init()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["watch", "btcs"], "Did you mean 'bcts'?"),
        (["watch", "bcts", "--opponent", "btcs"], "Did you mean 'bcts'?"),
        (["watch", "tbp:no-such-bot"], "cannot be started"),
        (["watch", "--actions", "kyes"], "Did you mean 'keys'?"),
        (["watch", "--opponent", "bcts", "--actions", "keys"], "one of moves, placements"),
        (["watch", "--opponent", "bcts", "--preview", 0], "hold with preview=0"),
        (["watch", "--opponent", "bcts", "--max-pieces", 10**7], "from 1 to 1000000"),
        (["watch", "--wrapper", "my_wrapper"], "as module:attribute"),
        (["watch", SLOW, "--obs-type", "bord"], "Did you mean 'board'?"),
        (["watch", SLOW, "--width", 1], "width"),
        (["watch", SLOW, "--theme", "stones"], "Did you mean 'stone'?"),
        (["watch", SLOW, "--task", "versus"], "needs an opponent"),
        (["watch", SLOW, "--speed", 0], "--speed must be"),
        (["watch", SLOW, "--record", "game.avi"], "--record needs"),
        (["replay", "no-such.json"], "no-such.json"),
        (["replay", FIXTURES / "data-v1/profile.json"], "not a BigTetris replay"),
        (["replay", FIXTURES / "replay-v1-keys.json", "--theme", "stones"], "Did you mean 'stone'?"),
    ],
)
def test_errors_that_need_no_agent_come_before_any_window(bigtetris, while_loading, drawn, arguments, words):
    while_loading(lambda: None)
    finished = bigtetris(*arguments)
    assert (finished.status, words in finished.err, drawn) == (2, True, [])


class CompilesLate(RandomAgent):
    compile = None

    def act(self, env):
        if env.unwrapped.game.pieces == 2:
            call_interruptibly(CompilesLate.compile, lambda _: None)
        return super().act(env)


def test_the_window_answers_while_a_users_agent_compiles_in_the_show(bigtetris, monkeypatch, drawn, tmp_path):
    released = threading.Event()

    def compile_until_the_user_leaves():
        while not any(waiting.work == "Compiling" for _, waiting in drawn):
            time.sleep(0.01)
        post(pygame.QUIT)
        released.wait(FOR_EVER)

    monkeypatch.setattr(CompilesLate, "compile", compile_until_the_user_leaves)
    finished = bigtetris(
        "watch", f"{__name__}:CompilesLate", "--speed", "max", "--record", tmp_path / "a.json"
    )
    released.set()
    assert (finished.status, "stopped: lines 0, score 0, pieces 2" in finished.out) == (0, True)
    assert json.loads((tmp_path / "a.json").read_text())["result"]["pieces"] == 2


USE_THE_WINDOW = """
import json, sys
from tetris_cli.arcade.keys import SCANCODES
from tetris_cli.main import run
from tetris_cli.watch import present
from tetris_env.engine.jit import progress
from tetris_env.render.backend import pygame

def use(app, title):
    progress.call_interruptibly = lambda *_: sys.exit("A kernel was first used in the show.")
    app.playback.speed = 8
    for key in ("up", "o", "n", "end", "left"):
        app.handle(pygame.event.Event(pygame.KEYDOWN, scancode=SCANCODES[key]))
        for _ in range(40):
            app.advance(16)
            app.playback.picture()

present.run_window = use
sys.exit(run(json.loads(sys.argv[1])))
"""


@pytest.mark.parametrize(
    "arguments",
    [
        ["watch", "ppo", "--no-overlay"],
        *(
            pytest.param(arguments, marks=pytest.mark.slow)
            for arguments in (
                ["watch", "bcts", "--wrapper", "gymnasium:Wrapper", "--obs-type=features", "--actions=moves"],
                ["watch", "dt10", "--opponent", "bcts", "--no-overlay"],
                ["replay", str(FIXTURES / "replay-v1-placements.json")],
            )
        ),
    ],
)
def test_nothing_is_left_to_compile_once_the_show_begins(arguments):
    """In a process of its own, where a kernel's first use is seen even if the cache has it."""
    command = [sys.executable, "-c", USE_THE_WINDOW, json.dumps(arguments)]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=FOR_EVER)
    assert finished.returncode == 0, finished.stderr
