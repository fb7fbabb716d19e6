"""What users stored with each release opens, and means what it meant."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from tetris_agents import evaluate, make_sb3_vec_env
from tetris_env import Game
from tetris_env.versus import Match, MatchSnapshot

from .stored import CUSTOM, MODELS, VERSUS, actions_of, judgements, lines_of, opened, play_on, step_on

# They need kernels that no quick test compiles.
SLOW = ("rival-run", "dig-run", "nes-run", "moves-afterstates", "versus-afterstates")


def stored(*patterns):
    """Run the test on each release's files that match."""
    paths = sorted(path for pattern in patterns for path in Path(__file__).parent.glob(f"*.*.*/{pattern}"))
    assert paths
    cases = [
        pytest.param(
            path, id=f"{path.parent.name}-{path.stem}", marks=[pytest.mark.slow] * (path.stem in SLOW)
        )
        for path in paths
    ]
    return pytest.mark.parametrize("path", cases)


def expected(path):
    return json.loads(path.with_name("expected.json").read_text())[path.stem]


@stored(*(f"{name}.zip" for name in MODELS))
def test_an_sb3_model_judges_as_it_did_and_can_be_evaluated_and_trained(path):
    algorithm, env_id, keywords = MODELS[path.stem]
    model = algorithm.load(path, device="cpu")
    np.testing.assert_allclose(judgements(model, path.stem), expected(path), rtol=1e-3, atol=1e-5)
    task = {"task": "versus", "opponent": "bcts"} if env_id == VERSUS else {}
    assert evaluate(model, games=2, max_pieces=2, env_kwargs=keywords, **task).pieces_mean == 2
    before = model.num_timesteps
    model.set_env(make_sb3_vec_env(env_id, 4, seed=0, **keywords))
    assert model.learn(1, reset_num_timesteps=False).num_timesteps == before + 128


@stored("rules.pickle")
def test_pickled_rules(path):
    rules = pickle.loads(path.read_bytes())
    assert {rules, CUSTOM} == {CUSTOM}
    assert rules.replace(width=9).to_dict() == CUSTOM.to_dict() | {"width": 9}


@stored("snapshot.pickle")
def test_a_pickled_snapshot_goes_on_as_its_game_did(path):
    game = Game(CUSTOM)
    game.restore_state(pickle.loads(path.read_bytes()))
    assert play_on(game) == expected(path)


@pytest.mark.slow
@stored("*-envs.pickle")
def test_a_pickled_environment_and_batch_go_on_as_they_did(path):
    assert [step_on(env) for env in pickle.loads(path.read_bytes())] == expected(path)


@stored("match-snapshot.json")
def test_the_snapshot_of_a_match_goes_on_as_its_match_did(path):
    match = Match(seed=0)
    match.restore_state(MatchSnapshot.from_dict(json.loads(path.read_text())))
    match.play(9, 20)
    assert [game.scene().cells[-12:].tolist() for game in match.games] == expected(path)


@stored("*-replay.json")
def test_a_replay_reaches_its_stored_result(bigtetris, path, tmp_path):
    finished = bigtetris("replay", path, "--headless", "--record", tmp_path / "again.json")
    assert (finished.status, finished.err) == (0, "")
    before, again = json.loads(path.read_text()), json.loads((tmp_path / "again.json").read_text())
    key = "players" if "players" in before else "result"
    assert again[key] == before[key]


@stored("config.toml")
def test_a_config(bigtetris, path):
    report = json.loads(bigtetris("evaluate", "bcts", "--config", path, "--json").out)
    assert report["rules"] == CUSTOM.to_dict()
    assert [report[key] for key in ("seed", "games", "max_pieces", "actions")] == [7, 2, 30, "placements"]


@stored("match-config.toml")
def test_a_config_with_a_timing_and_an_opponent(bigtetris, path):
    report = json.loads(bigtetris("evaluate", "bcts", "--config", path, "--json").out)
    rules = report["rules"]
    assert (report["opponent"], report["games"], rules["start_level"]) == ("bcts", 2, 3)
    assert (rules["timing"]["frames_per_row"], rules["timing"]["shift_period"]) == ([30, 20, 10], 0)


@stored("*-run")
def test_a_run_plays_as_it_did_and_resumes(bigtetris, tmp_path, path):
    run = opened(path, tmp_path)
    assert lines_of(run) == expected(path)
    before = (run / "progress.csv").read_text()
    assert bigtetris("train", "--resume", "--out", run, "--steps", 1).status == 0
    after = (run / "progress.csv").read_text()
    assert after.startswith(before) and after != before


@stored("*-run.actions")
def test_a_run_chooses_the_actions_that_it_chose(tmp_path, path):
    assert actions_of(opened(path.with_suffix(""), tmp_path)) == json.loads(path.read_text())
