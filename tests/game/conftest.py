"""Runs the real commands up to the point where their window would open, on SDL's invisible drivers."""

import os
import shutil
import subprocess

import pytest
from desktop_rig import Desktop
from game_rig import Person, Player, SlowAgents

from tetris_agents.workers.pool import ThisProcess
from tetris_cli.arcade import loop
from tetris_cli.play import agent_process, launch
from tetris_cli.play.app import PlayApp
from tetris_cli.watch import present
from tetris_cli.watch.playback import Playback
from tetris_env.render.backend import pygame
from tetris_env.render.window import close_window, open_window


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.setattr(launch, "data_folder", lambda: tmp_path / "data")
    yield tmp_path / "data"
    pygame.mixer.quit()
    close_window()


@pytest.fixture
def app_of(bigtetris):
    """Runs a command, and returns its app with the window open and nothing closed yet."""

    def start(*arguments):
        apps = []

        def keep(app, title):
            open_window(app.window.size, title)
            pygame.event.clear()
            apps.append(app)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(loop, "run_window", keep)
            patch.setattr(present, "run_window", keep)
            patch.setattr(PlayApp, "close", lambda self: None)
            patch.setattr(Playback, "close", lambda self: None)
            finished = bigtetris(*arguments)
        assert finished.status == 0, finished.err
        return apps[0], finished.err

    return start


@pytest.fixture
def play(app_of, monkeypatch):
    """`play("--rules", "mini")` is a `Player` at that game; `.told` is what the terminal said.

    Agents answer at once, in this process. With `plain`, no flag is added that could beat a setting.
    """
    monkeypatch.setattr(agent_process, "start_process", ThisProcess)

    def start(*arguments, seed=1, sound=False, plain=False):
        usual = () if plain else ("--no-countdown", "--sound" if sound else "--mute")
        app, told = app_of("play", "--seed", seed, *usual, *arguments)
        player = Player(app)
        player.told = told
        return player

    return start


@pytest.fixture
def slow_agents(play, monkeypatch):
    agents = SlowAgents()
    monkeypatch.setattr(agent_process, "start_process", lambda: agents)
    monkeypatch.setattr(agent_process, "SLOW_SECONDS", -1)
    return agents


@pytest.fixture
def spectate(app_of):
    return lambda *arguments: Person(app_of(*arguments)[0])


@pytest.fixture
def config(tmp_path):
    """`config(text)` gives the two arguments that name a config file with that text."""

    def write(text):
        (tmp_path / "config.toml").write_text(text, encoding="utf-8")
        return "--config", tmp_path / "config.toml"

    return write


@pytest.fixture
def desktop(tmp_path):
    if missing := [name for name in ("Xvfb", "xdotool") if not shutil.which(name)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{' and '.join(missing)} must be installed")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        desktop = Desktop(server.stdout.readline().strip(), tmp_path)
        yield desktop
        for process in desktop.processes:
            process.kill()
            process.wait()
        server.terminate()
