"""What users stored with release 1.0.0 opens, and means what it meant."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

from tetris_agents import evaluate, make_sb3_vec_env
from tetris_env import Game

from .stored import CUSTOM, MODELS, SMALL, judgements, play_on

FOLDER = Path(__file__).parent / "1.0.0"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.parametrize("name", MODELS)
def test_an_sb3_model_judges_as_it_did_and_can_be_evaluated_and_trained(name):
    algorithm, env_id, keywords = MODELS[name]
    model = algorithm.load(FOLDER / f"{name}.zip", device="cpu")
    np.testing.assert_allclose(judgements(model, name), EXPECTED[name], rtol=1e-3, atol=1e-5)
    assert evaluate(model, games=1, max_pieces=3, env_kwargs=keywords).pieces_mean == 3
    before = model.num_timesteps
    model.set_env(make_sb3_vec_env(env_id, 4, seed=0, **keywords))
    assert model.learn(1, reset_num_timesteps=False).num_timesteps == before + 128


def test_pickled_rules():
    rules = pickle.loads((FOLDER / "rules.pickle").read_bytes())
    assert {rules, CUSTOM} == {CUSTOM}
    assert rules.replace(width=9).to_dict() == CUSTOM.to_dict() | {"width": 9}


def test_a_pickled_snapshot_goes_on_as_its_game_did():
    game = Game(CUSTOM)
    game.restore_state(pickle.loads((FOLDER / "snapshot.pickle").read_bytes()))
    assert play_on(game) == EXPECTED["snapshot"]


def test_a_config(bigtetris):
    report = json.loads(bigtetris("evaluate", "bcts", "--config", FOLDER / "config.toml", "--json").out)
    assert report["rules"] == CUSTOM.to_dict()
    assert [report[key] for key in ("seed", "games", "max_pieces", "actions")] == [7, 2, 30, "placements"]


@pytest.mark.parametrize("name", ["cma-run", "value-run"])
def test_a_run_plays_as_it_did_and_resumes(bigtetris, tmp_path, name):
    run = shutil.copytree(FOLDER / name, tmp_path / name)
    results = evaluate(run, "research-10x10", games=5, env_kwargs=SMALL).results
    assert [result.lines for result in results] == EXPECTED[name]
    before = (run / "progress.csv").read_text()
    assert bigtetris("train", "--resume", "--out", run, "--steps", 1).status == 0
    after = (run / "progress.csv").read_text()
    assert after.startswith(before) and after != before
