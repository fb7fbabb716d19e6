"""Pins the installed release in a new folder: `python -m release.record release/VERSION`, from tests/."""

import json
import os
import pickle
import shutil
import sys
import tempfile
from pathlib import Path

import gymnasium as gym
from stable_baselines3 import PPO

from tetris_agents import KeyPolicy, PlacementPolicy, make_sb3_vec_env
from tetris_cli.main import run
from tetris_env import Game
from tetris_env.versus import Match

from .interface import describe
from .stored import CUSTOM, MODELS, PICKLED, RUNS, actions_of, judgements, lines_of, opened, play_on, step_on

CONFIG = """\
# One file for every subcommand.
rules = "Guideline"
width = 8
height = 12
hidden-rows = 4
garbage_every = 7
seed = 7
difficulty = "hard"
mute = true
games = 2
max_pieces = 30
actions = "placements"
set = ["gamma=0.5"]

[piece_set]
P = \"\"\"
    XX
    XX
    X_
\"\"\"
v = ["#.", "##"]
1 = "###"

[colors]
P = "#F80"

[keys]
hold = ["lshift", "c"]
"""
MATCH_CONFIG = """\
task = "versus"
opponent = "bcts"
opponent-pace = 1.5
mode = "sprint"
start-level = 3
games = 2
max_pieces = 10

[timing]
frames_per_row = [30, 20, 10]
shift_period = 0
"""
TRAININGS = {
    "cma": "--width 6 --height 8 --steps 20000 --set games=2 --set population=6",
    "value": "--width 6 --height 8 --steps 20000 --set walkers=64 --set hidden=32",
    "ppo": "--steps 250000",
    **dict.fromkeys(("rival", "nes", "dig"), "--steps 1"),
}
REPLAYS = {
    "moves": "search --task nes --actions moves --max-pieces 12",
    "match": "bcts --task versus --opponent search --max-pieces 12",
}
LARGEST_STORED_RUN = 100_000


def record_models():
    for name, (algorithm, env_id, keywords) in MODELS.items():
        policy = KeyPolicy if algorithm is PPO else PlacementPolicy
        policy_kwargs = {"rules": CUSTOM, "net_arch": [8]} if "custom" in name else {}
        if "pixels" in name:
            policy_kwargs = {"rules": keywords["rules"]}
        env = make_sb3_vec_env(env_id, 4, seed=0, **keywords)
        model = algorithm(
            policy, env, 0.01, n_steps=32, batch_size=64, seed=0, device="cpu", policy_kwargs=policy_kwargs
        )
        model.learn(2_000).save(f"{name}.zip")
        yield name, judgements(model, name)


def record_pickles():
    game = Game(CUSTOM)
    game.reset(seed=3, options={"board": ["##.#####"], "queue": "PV1PPV1V"})
    for key in (7, 3, 1, 6, 2, 5):
        game.press(key)
    Path("rules.pickle").write_bytes(pickle.dumps(CUSTOM))
    Path("snapshot.pickle").write_bytes(pickle.dumps(game.clone_state()))
    yield "snapshot", play_on(game)


def record_environments():
    for name, (env_id, keywords) in PICKLED.items():
        envs = [gym.make(env_id, **keywords).unwrapped, gym.make_vec(env_id, 2, **keywords)]
        for env in envs:
            env.reset(seed=2)
            step_on(env)
        Path(f"{name}-envs.pickle").write_bytes(pickle.dumps(envs))
        yield f"{name}-envs", [step_on(env) for env in envs]


def record_match():
    match = Match(seed=4)
    for turn in range(5):
        match.play(turn, 2 * turn)
    Path("match-snapshot.json").write_text(json.dumps(match.clone_state().to_dict()))
    match.play(9, 20)
    yield "match-snapshot", [game.scene().cells[-12:].tolist() for game in match.games]


def command(words):
    sys.argv = ["bigtetris", *words.split()]
    assert run(words.split()) == 0


def record_runs():
    for algo, flags in TRAININGS.items():
        folder = Path(f"{algo}-run")
        command(f"train --algo {algo} --task {RUNS[algo][0]} {flags} --out {folder}")
        # The log's file is named after the machine, and neither it nor the picture is ever read.
        shutil.rmtree(folder / "tensorboard")
        (folder / "curve.png").unlink()
        (folder / ".lock").unlink(missing_ok=True)
        if (folder / "latest.json").stat().st_size > LARGEST_STORED_RUN:
            keep_only_shapes(folder)
        with tempfile.TemporaryDirectory() as scratch:
            filled = opened(folder, Path(scratch))
            Path(f"{folder}.actions").write_text(json.dumps(actions_of(filled)))
            yield folder.name, lines_of(filled)


def keep_only_shapes(folder):
    for name in ("best", "latest", "checkpoint"):
        document = json.loads((folder / f"{name}.json").read_text())
        document["arrays"] = {key: {"shape": array["shape"]} for key, array in document["arrays"].items()}
        (folder / f"{name}.json").write_text(json.dumps(document))


def write_table(name, table):
    rows = ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in table.items())
    Path(name).write_text(f"{{\n{rows}\n}}\n")


if __name__ == "__main__":
    os.mkdir(sys.argv[1])
    os.chdir(sys.argv[1])
    Path("config.toml").write_text(CONFIG)
    Path("match-config.toml").write_text(MATCH_CONFIG)
    for name, flags in REPLAYS.items():
        command(f"watch {flags} --seed 5 --headless --record {name}-replay.json")
    write_table("interface.json", describe())
    recorders = record_models, record_pickles, record_environments, record_match, record_runs
    write_table("expected.json", dict(row for recorder in recorders for row in recorder()))
