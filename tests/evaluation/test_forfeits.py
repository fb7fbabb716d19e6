"""Agents that give up, and agents that must be closed."""

import os
import signal
import time

import gymnasium as gym
import pytest

import tetris_agents
from tetris_agents.agent import RandomAgent
from tetris_agents.evaluation import EvaluationInterrupted
from tetris_cli.evaluate.report import as_text


class Quitter(RandomAgent):
    name = "quitter"

    def act(self, env):
        if env.unwrapped.game.pieces == 3:
            raise tetris_agents.Forfeit("too \x1b[31mhard")
        return super().act(env)


@pytest.mark.parametrize("wrappers", [None, [gym.Wrapper]])
def test_a_forfeit_loses_the_game_and_its_reason_is_reported(wrappers):
    evaluation = tetris_agents.evaluate(Quitter, "attack", games=2, wrappers=wrappers)
    assert [result[3:] for result in evaluation.results] == [(3, 3, "game_over")] * 2
    assert evaluation.to_dict()["forfeits"] == [
        {"game": game, "player": "agent", "reason": "too \x1b[31mhard"} for game in (0, 1)
    ]
    assert as_text([evaluation]).endswith(r"quitter forfeited game 0 and 1 more: too \x1b[31mhard")


def holder(folder, on_move):
    """An agent that has a file in the folder, in each process, from its first move until it is closed."""

    class Holder(tetris_agents.Agent):
        def act(self, env):
            (folder / f"open-{os.getpid()}").touch()
            on_move()
            return 0

        def close(self):
            if (file := folder / f"open-{os.getpid()}").exists():
                time.sleep(0.3 * (file == min(folder.glob("open-*"), default=None)))  # One of them is slow.
                file.replace(folder / f"closed-{os.getpid()}")

    return Holder()


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
@pytest.mark.parametrize("way_out", ["the end", "an error", "Ctrl-C"])
def test_agents_are_closed_on_every_way_out(tmp_path, workers, way_out):
    parent = os.getpid()

    def on_move():
        if way_out == "an error":
            raise KeyError("broken")
        if way_out == "Ctrl-C":
            try:
                (tmp_path / "sent").touch(exist_ok=False)
            except FileExistsError:
                return
            os.kill(parent, signal.SIGINT)

    def run():
        tetris_agents.evaluate(holder(tmp_path, on_move), "sz", games=8, workers=workers)

    if way_out == "the end":
        run()
    else:
        with pytest.raises(KeyError if way_out == "an error" else EvaluationInterrupted):
            run()
    assert list(tmp_path.glob("closed-*"))
    assert not list(tmp_path.glob("open-*"))
