"""The example scripts run as they are, and learn."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from stable_baselines3 import PPO

from tetris_env import Game

SCRIPTS = Path(__file__).parents[2] / "scripts"


def output_of(folder, script, *arguments):
    command, env = [sys.executable, SCRIPTS / script, *arguments], os.environ | {"OMP_NUM_THREADS": "1"}
    return subprocess.run(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True, check=True).stdout


@pytest.mark.slow
def test_plain_sb3_learns_to_clear_rows_by_keys(tmp_path):
    printed = output_of(tmp_path, "train_ppo.py", "600000")
    assert int(re.search(r"(\d+) of 100 possible lines", printed)[1]) > 80
    assert PPO.load(tmp_path / "ppo_bigtetris.zip").num_timesteps == 74 * 256 * 32  # whole rollouts


@pytest.mark.slow
@pytest.mark.parametrize("actions", ["keys", "placements"])
def test_the_stock_script_trains_and_reports(tmp_path, actions):
    printed = output_of(
        tmp_path, "train_stock_ppo.py", "--actions", actions, "--minutes", "0.02", "--games", "2"
    )
    assert re.fullmatch(r"[1-9][\d,]+ steps: [\d.]+ \S+ [\d.]+ lines\n", printed)


@pytest.mark.slow
def test_the_launcher_records_the_command(tmp_path):
    output_of(tmp_path, "train.py", "--steps", "1", "--out", "run")
    assert '"command": "bigtetris train --steps 1 --out run"' in (tmp_path / "run" / "best.json").read_text()


def numbers_in(text):
    return [float(number.replace(",", "")) for number in re.findall(r"\d[\d,]*(?:\.\d+)?", text)]


@pytest.mark.slow
def test_the_dqn_learns_and_its_result_can_be_watched(tmp_path, bigtetris):
    printed = output_of(tmp_path, "train_dqn.py", "--updates", "2000", "--minutes", "60", "--games", "3")
    assert numbers_in(re.search(r".* of 2,000 possible", printed)[0])[0] > 200
    with (
        Image.open(tmp_path / "runs/dqn/game.gif") as gif,
        Image.open(tmp_path / "runs/dqn/curve.png") as curve,
    ):
        assert (gif.n_frames, curve.format) == (100, "PNG")
    watched = bigtetris("watch", tmp_path / "runs/dqn", "--headless", "--max-pieces", 50, "--seed", 0)
    assert int(re.search(r"lines (\d+)", watched.out)[1]) >= 16


def test_a_seed_gives_the_same_dqn_under_any_time_limit_that_is_not_reached():
    train = runpy.run_path(str(SCRIPTS / "train_dqn.py"))["train"]
    limited, unlimited = (train(10, minutes, seed=0)[0].state_dict() for minutes in (3, float("inf")))
    torch.testing.assert_close(limited, unlimited, rtol=0, atol=0)


@pytest.mark.slow
def test_the_search_loses_less_often_than_its_rating(tmp_path):
    printed = output_of(tmp_path, "beam_search.py", "--games", "12", "--max-pieces", "300")
    alone, searching = map(int, re.findall(r"lost (\d+)", printed))
    assert searching < alone - 2


def test_the_search_sees_nothing_beyond_the_preview():
    agent, game = (
        runpy.run_path(str(SCRIPTS / "beam_search.py"))["BeamSearch"](8, 4),
        Game("research", seed=0),
    )
    for _ in range(10):
        root, choices = game.clone_state(), set()
        for future in range(5):
            game.restore_state(root, seed=future)
            agent.reset(0)
            choices.add(agent.act(game))
        (choice,) = choices
        game.place(choice)


@pytest.mark.slow
def test_the_expert_is_cloned_from_a_dataset_that_the_environment_reproduces(tmp_path, monkeypatch):
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))
    printed = output_of(tmp_path, "clone_expert.py", "--episodes", "16", "--games", "2")
    assert numbers_in(re.search(r"clears \S+", printed)[0])[0] > 500
    dataset = minari.load_dataset("bigtetris/basic-v0")
    env, episode = dataset.recover_environment(), dataset[3]
    observation, _ = env.reset(seed=3)
    for step, action in enumerate(episode.actions):
        np.testing.assert_equal(observation, {key: rows[step] for key, rows in episode.observations.items()})
        observation, reward, _, truncated, _ = env.step(action)
        assert (reward, truncated) == (episode.rewards[step], episode.truncations[step])
    assert truncated and dataset.total_episodes == 16


@pytest.mark.slow
def test_the_curriculum_teaches_digging(tmp_path):
    stages = output_of(tmp_path, "train_curriculum.py", "--steps", "4000", "--games", "3").splitlines()
    assert [numbers_in(stage)[0] for stage in stages] == [2, 6, 10, 14] and numbers_in(stages[-1])[1] > 25


@pytest.mark.slow
def test_the_wrapped_model_is_watched_as_its_script_says(tmp_path, bigtetris, monkeypatch):
    assert "ppo_wrapped.zip clears" in output_of(tmp_path, "train_wrapped.py", "--steps", "1", "--games", "1")
    monkeypatch.syspath_prepend(SCRIPTS)
    command = re.search(r"bigtetris watch MODEL.zip (.*)", (SCRIPTS / "train_wrapped.py").read_text())[1]
    watched = bigtetris(
        "watch", tmp_path / "ppo_wrapped.zip", *command.split(), "--headless", "--max-pieces", 4
    )
    assert "pieces 4" in watched.out, watched.err


@pytest.mark.slow
def test_the_text_script_takes_any_function(tmp_path):
    assert numbers_in(output_of(tmp_path, "play_text.py", "--max-pieces", "30"))[0] >= 6
    (tmp_path / "mine.py").write_text("def answer(prompt):\n    return 'Good question.'\n")
    assert "6 of 6 answers" in output_of(
        tmp_path, "play_text.py", "mine:answer", "--games", "1", "--max-pieces", "2"
    )


@pytest.mark.slow
def test_the_seeds_script_compares_two_groups(tmp_path):
    printed = output_of(tmp_path, "compare_seeds.py", "--steps", "8192", "--seeds", "2")
    assert re.findall(r"learning_rate=(\S+): \S+ ± \d", printed) == ["0.01", "0.001"]
    with Image.open(tmp_path / "runs/seeds/compare.png") as picture:
        assert picture.size == (1000, 650)  # Four panels, and a legend of two lines.


@pytest.mark.slow
def test_self_play_learns_to_attack_and_is_watched_as_its_script_says(tmp_path, bigtetris, monkeypatch):
    printed = output_of(tmp_path, "train_selfplay.py", "--steps", "800000", "--games", "2")
    assert numbers_in(re.search(r"\S+ attack per piece", printed)[0])[0] > 0.2
    monkeypatch.chdir(tmp_path)
    command = re.search(r"bigtetris (watch .*)", (SCRIPTS / "train_selfplay.py").read_text())[1]
    watched = bigtetris(*command.split(), "--headless", "--max-pieces", 4)
    assert watched.status == 0 and "bcts" in watched.out, watched.err
