"""Whatever weights or a run folder hold, the answer is a refusal that names them, or a working agent."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest

from tetris_agents import load
from tetris_agents.networks.layers import Layer, check_layers
from tetris_agents.training import Budget, Settings, folders, train
from tetris_env import Game

FIXTURES = Path(__file__).parent / "fixtures"
ODD_VALUES = [None, True, -1, 0, 3, 1e38, -1e38, 2**70, 0.5, "", "board", [], [0], [[1]], {}, {"a": 1}]


def places_in(node):
    """Each (container, key) of a document, but only the first few of a long list."""
    for key in list(node) if isinstance(node, dict) else range(min(len(node), 3)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places_in(node[key])


def mutate(source, target, generator):
    document = json.loads(source.read_text())
    container, key = generator.choice(list(places_in(document)))
    if generator.random() < 0.2:
        del container[key]
    else:
        container[key] = generator.choice(ODD_VALUES)
    target.write_text(json.dumps(document))


@pytest.fixture
def run(tmp_path, no_curve):
    return shutil.copytree(FIXTURES / "run-v1", tmp_path / "rün 1")


@pytest.mark.filterwarnings("ignore:overflow", "ignore:invalid value")
@pytest.mark.parametrize(
    "name", ["afterstates-keys", "board-placements", "features-placements", "pixels-placements"]
)
def test_mutated_weights_are_refused_by_name_or_play(tmp_path, name):
    generator, path, refused = random.Random(0), tmp_path / "mutated.json", 0
    for _ in range(120):
        mutate(FIXTURES / f"{name}-v1.json", path, generator)
        game = Game(seed=0)
        try:
            key = load(path).act(game)
        except ValueError as error:
            assert str(path) in str(error)
            refused += 1
        else:
            assert key in range(7)
    assert 60 < refused < 120


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda file: file["arrays"]["weight0"].update(shape=[2, 5]), "'bias0' must have the shape"),
        (lambda file: file["settings"].update(obs_type="board"), "does not suit inputs of"),
        (lambda file: file["settings"]["layers"][0].update(activation="rellu"), "Did you mean 'relu'"),
        (lambda file: file.update(kind="netwrok"), "Did you mean 'network'"),
        (lambda file: file.update(version=2), "Upgrade BigTetris"),
    ],
)
def test_damaged_weights_name_the_cause(tmp_path, change, message):
    document = json.loads((FIXTURES / "afterstates-keys-v1.json").read_text())
    change(document)
    (tmp_path / "weights.json").write_text(json.dumps(document))
    with pytest.raises(ValueError, match=message):
        load(tmp_path / "weights.json")


def test_a_version_1_run_plays_and_resumes(bigtetris, run):
    assert load(run).actions == "keys"
    before = (run / "progress.csv").read_text()
    assert bigtetris("train", "--resume", "--out", run, "--steps", 64).status == 0
    assert (run / "progress.csv").read_text().startswith(before + "192,")


def test_from_python_a_version_1_run_resumes_with_the_defaults_of_its_time(run):
    stored = folders.read_settings(run)[0]
    assert train(run, Settings(seed=stored.seed), Budget(steps=1), resume=True).settings == stored


def test_a_run_resumes_after_an_editor_saved_its_settings(bigtetris, run):
    settings = run / "settings.json"
    settings.write_bytes(settings.read_text().replace("\n", " \r\n\r\n").encode("utf-16"))
    assert bigtetris("train", "--resume", "--out", run, "--steps", 64).status == 0


@pytest.mark.parametrize("name", ["settings.json", "checkpoint.json"])
def test_a_mutated_run_resumes_or_is_refused_with_its_weights_kept(bigtetris, run, name):
    generator, statuses = random.Random(0), set()
    for _ in range(40):
        shutil.copytree(FIXTURES / "run-v1", run, dirs_exist_ok=True)
        mutate(FIXTURES / "run-v1" / name, run / name, generator)
        finished = bigtetris("train", "--resume", "--out", run, "--steps", 64)
        statuses.add(finished.status)
        if finished.status:
            assert str(run) in finished.err
            assert (run / "latest.json").read_bytes() == (FIXTURES / "run-v1" / "latest.json").read_bytes()
    assert statuses == {0, 2}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("checkpoint.json", None, "no checkpoint.json"),
        ("checkpoint.json", '{"format": "bigtetris-weights", "vers', "not valid JSON"),
        ("settings.json", '{"format": "bigtetris-run", "version": 2}', "Upgrade BigTetris"),
        ("settings.json", " " * 1_000_001, "larger than the limit"),
    ],
    ids=["missing", "cut short", "newer", "huge"],
)
def test_a_broken_run_names_the_cause_and_still_plays(bigtetris, run, name, content, message):
    (run / name).unlink() if content is None else (run / name).write_text(content)
    finished = bigtetris("train", "--resume", "--out", run, "--steps", 64)
    assert finished.status == 2 and message in finished.err
    assert load(run).actions == "keys"


def test_a_small_file_of_many_costly_layers_is_refused():
    convolution = Layer(np.zeros((4, 4, 1, 1)), np.zeros(4), "none", 1)
    with pytest.raises(ValueError, match=r"limit of .* multiplications"):
        check_layers([convolution] * 1_000, (4, 2_000, 1_000), 7)
