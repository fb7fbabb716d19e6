"""Pins the installed release in a new folder: `python -m release.record release/VERSION`, from tests/."""

import json
import os
import pickle
import shutil
import sys
from pathlib import Path

from tetris_agents import KeyPolicy, PlacementPolicy, evaluate, make_sb3_vec_env
from tetris_cli.main import run
from tetris_env import Game

from .interface import describe
from .stored import CUSTOM, KEYS, MODELS, SMALL, judgements, play_on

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
TRAININGS = {
    "cma": "--steps 20000 --set games=2 --set population=6",
    "value": "--steps 20000 --set walkers=64 --set hidden=32",
}


def record_models():
    for name, (algorithm, env_id, keywords) in MODELS.items():
        policy = KeyPolicy if env_id == KEYS else PlacementPolicy
        policy_kwargs = {"rules": CUSTOM, "net_arch": [8]} if "custom" in name else {}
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


def record_runs():
    for algo, flags in TRAININGS.items():
        words = f"train --algo {algo} --task research-10x10 --width 6 --height 8 {flags} --out {algo}-run"
        sys.argv = ["bigtetris", *words.split()]
        assert run(words.split()) == 0
        # The log's file is named after the machine, and neither it nor the picture is ever read.
        shutil.rmtree(f"{algo}-run/tensorboard")
        os.remove(f"{algo}-run/curve.png")
        Path(f"{algo}-run/.lock").unlink(missing_ok=True)
        results = evaluate(f"{algo}-run", "research-10x10", games=5, env_kwargs=SMALL).results
        yield f"{algo}-run", [result.lines for result in results]


def write_table(name, table):
    rows = ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in table.items())
    Path(name).write_text(f"{{\n{rows}\n}}\n")


if __name__ == "__main__":
    os.mkdir(sys.argv[1])
    os.chdir(sys.argv[1])
    Path("config.toml").write_text(CONFIG)
    write_table("interface.json", describe())
    write_table("expected.json", dict([*record_models(), *record_pickles(), *record_runs()]))
