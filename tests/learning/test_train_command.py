"""`bigtetris train`: its folder, resuming, being stopped, and what it refuses."""

import csv
import importlib
import itertools
import json
import signal
import subprocess
import sys
import time

import pytest
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tetris_agents import evaluate, load
from tetris_agents.training import ALGORITHMS, Budget, Machines, Run, Settings, algorithms, ppo
from tetris_agents.weights import Weights, load_weights
from tetris_env import TASKS
from tetris_env.support.files import write_document
from tetris_env.tasks import ENV_IDS

TINY = ("--set", "n_envs=8", "--set", "n_steps=8", "--set", "batch_size=32")
RIVAL = ("--algo", "rival", "--task", "attack")
NES = ("--algo", "nes", "--task", "nes")
DIG = ("--algo", "dig", "--task", "big-storm")


def rows_of(folder):
    with open(folder / "progress.csv") as file:
        return [{name: float(value) for name, value in row.items()} for row in csv.DictReader(file)]


def size_of_curve(folder):
    with Image.open(folder / "curve.png") as picture:
        return picture.size


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def train(bigtetris, tmp_path):
    def call(*flags, out="run"):
        finished = bigtetris("train", "--out", tmp_path / out, *flags)
        assert finished.status == 0, finished.err
        return tmp_path / out

    return call


def test_a_run_leaves_its_settings_weights_log_and_curve(bigtetris, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = ["train", "--steps", "128", "--seed", "3", "--reward", "holes=-1", *TINY]
    monkeypatch.setattr(sys, "argv", ["bigtetris", *flags])
    finished = bigtetris(*flags)
    (folder,) = (tmp_path / "runs").iterdir()
    assert f"bigtetris evaluate {folder.relative_to(tmp_path)}" in finished.out
    assert "128 steps" in finished.err

    document = json.loads((folder / "settings.json").read_text())
    settings = document["settings"]
    assert (settings["algo"], settings["actions"], settings["obs_type"]) == ("ppo", "keys", "afterstates")
    assert (settings["seed"], settings["options"]["n_envs"]) == (3, 8)
    assert (settings["reward"]["holes"], settings["reward"]["lines"]) == (-1, 1)
    assert {"python", "bigtetris", "torch", "stable-baselines3"} <= set(document["versions"])
    for name in ("best.json", "latest.json"):
        assert load_weights(folder / name).command == " ".join(["bigtetris", *flags])
    logged = EventAccumulator(str(folder / "tensorboard")).Reload().Tensors("keys_per_piece")[-1]
    last = rows_of(folder)[-1]
    assert logged.step == last["steps"] == 128
    assert logged.tensor_proto.float_val[0] == pytest.approx(last["keys_per_piece"])
    assert size_of_curve(folder) == (1000, 600)  # Four panels, each 500 by 300.


@pytest.mark.slow
def test_the_curve_has_the_attack_where_the_task_measures_it(train, no_curve):
    """O pieces clear two rows at a time, which send 1, or 10 if they empty the board."""
    rows = rows_of(train("--task", "attack", "--width", 4, "--piece-set", "O", "--steps", 640, *TINY))
    assert sum(row["attack_per_piece"] for row in rows) > 0
    for row in rows:
        clears = row["lines_per_100_pieces"] / 200
        assert 0.99 * clears <= row["attack_per_piece"] <= 10.01 * clears


@pytest.mark.parametrize(
    ("actions", "obs_type"),
    [
        *itertools.product(ENV_IDS, ["afterstates", "board", "features"]),
        ("keys", "pixels"),
        ("frames", "pixels"),
        # The files of SB3's CNN take seconds to write.
        *(pytest.param(actions, "pixels", marks=pytest.mark.slow) for actions in ("placements", "moves")),
    ],
)
def test_each_observation_trains_resumes_and_plays(train, no_curve, actions, obs_type):
    rules = ("--rules", "mini", "--hold", "--preview", 1)
    folder = train("--actions", actions, "--obs-type", obs_type, *rules, "--steps", 64, *TINY)
    first = load_weights(folder / "latest.json")
    train("--resume", "--steps", 64)
    second = load_weights(folder / "latest.json")
    assert (second.settings["actions"], second.settings["obs_type"]) == (actions, obs_type)
    assert (first.arrays["weight0"] != second.arrays["weight0"]).any()
    result = evaluate(folder, games=1, max_pieces=2, env_kwargs={"rules": second.settings["rules"]})
    assert result.pieces_mean == 2


def test_the_first_frames_of_a_game_do_not_pick_the_best_weights(train, no_curve):
    """No piece locks in them, so they cost nothing, and an untrained policy would seem the best."""
    folder = train("--actions", "frames", "--rules", "nes", "--start-level", 19, "--steps", 1600, *TINY)
    assert all(row["frames_per_piece"] < 1000 and row["reward_per_piece"] for row in rows_of(folder))
    best, latest = (load_weights(folder / name).arrays["weight0"] for name in ("best.json", "latest.json"))
    assert best.tolist() == latest.tolist()


def test_the_default_batch_size_shrinks_to_fit_a_small_rollout(train, no_curve):
    folder = train("--steps", 16, "--set", "n_envs=2", "--set", "n_steps=8")
    assert json.loads((folder / "settings.json").read_text())["settings"]["options"]["batch_size"] == 16


def test_a_seed_and_a_step_count_fix_the_weights(train, no_curve):
    def weights(out, seed):
        folder = train("--steps", 192, "--seed", seed, *TINY, out=out)
        return load_weights(folder / "latest.json").arrays["weight0"].tolist()

    assert weights("a", 1) == weights("b", 1) != weights("c", 2)


def test_resuming_continues_the_steps_the_curve_and_the_optimizer(train, no_curve):
    folder = train("--steps", 128, "--width", 12, *TINY)
    before = rows_of(folder)
    train("--resume", "--steps", 64)
    after = rows_of(folder)
    assert after[: len(before)] == before
    assert after[-1]["steps"] == 192 and after[-1]["seconds"] >= before[-1]["seconds"]
    assert load_weights(folder / "checkpoint.json").arrays["scorer.layers.0.weight:step"] == 192 / 32
    assert load_weights(folder / "latest.json").settings["rules"]["width"] == 12


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((), "already holds a run. Add --resume"),
        (("--resume", "--width", 12), "width is 20, not 12"),
        (("--resume", "--rules", "guideline"), "rotation is 'corner', not 'srs'"),
        (("--resume", "--obs-type", "board"), "obs_type is 'afterstates', not 'board'"),
        (("--resume", "--set", "gamma=0.1"), "gamma is 0.7, not 0.1"),
        (("--resume", "--algo", "cma"), "algo is 'ppo', not 'cma'"),
    ],
)
def test_a_run_is_neither_overwritten_nor_resumed_as_another(bigtetris, train, no_curve, flags, message):
    folder = train("--steps", 64, *TINY)
    files = files_of(folder)
    finished = bigtetris("train", "--out", folder, "--steps", 64, *flags)
    assert finished.status == 2 and message in finished.err
    assert files_of(folder) == files


def test_a_folder_of_other_files_is_left_alone(bigtetris, tmp_path):
    (tmp_path / "latest.json").write_text("mine")
    for flags, message in (((), "not an empty folder"), (("--resume",), "not a training run")):
        finished = bigtetris("train", "--out", tmp_path, *flags)
        assert finished.status == 2 and message in finished.err
    assert files_of(tmp_path) == {tmp_path / "latest.json": b"mine"}


def test_of_two_runs_that_start_together_one_is_refused(bigtetris, train, no_curve, monkeypatch):
    folder = train("--steps", 64, *TINY)
    files = files_of(folder)
    monkeypatch.setattr(algorithms, "_check_unused", lambda _: None)  # As if both had found it empty.
    assert "Another run has just taken" in bigtetris("train", "--out", folder, "--steps", 64).err
    assert files_of(folder) == files


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--algo", "pop"), "Did you mean 'ppo'"),
        (("--obs-type", "bord"), "Did you mean 'board'"),
        (("--actions", "key"), "Did you mean 'keys'"),
        (("--task", "bigg"), "Did you mean 'big'"),
        (("--reward", "hole=-1"), "Did you mean 'holes'"),
        (("--reward", "holes=much"), "holes must be a finite number"),
        (("--set", "gama=0.5"), "Did you mean 'gamma'"),
        (("--set", "gamma"), "NAME=VALUE"),
        (("--set", "gamma=2"), "gamma must be from 0 to 1"),
        (("--set", "net_arch=[0]"), "net_arch"),
        (("--set", "n_envs=1000000", "--set", "n_steps=1000000"), "GiB of memory"),
        (("--minutes", 0), "minutes must be above 0"),
        (("--minutes", "nan"), "minutes must be a finite number"),
        (("--steps", -5), "steps must be"),
        (("--seed", 2**32), "seed must be"),
        (("--device", "abacus"), "cannot use the device 'abacus'"),
        (("--device", "cuda:99"), "cannot use the device 'cuda:99'"),
        (("--workers", 2), "no --workers or --ray"),
        (("--actions", "placements", "--hold", "--preview", 0), "hold with preview=0"),
        (("--algo", "rival"), "Try --task attack"),
        ((*RIVAL, "--actions", "keys"), "--actions keys"),
        ((*RIVAL, "--workers", 2), "--algo rival runs on one core"),
        ((*RIVAL, "--set", "well_share=2"), "well_share must be from 0 to 1"),
        ((*RIVAL, "--set", "gradient_steps=0"), "gradient_steps must be"),
        (("--algo", "nes"), "Try --task nes"),
        ((*NES, "--reward", "lines"), "--reward lines"),
        ((*NES, "--device", "cuda"), "--algo nes runs on one core"),
        ((*NES, "--set", "i_redeal_share=2"), "i_redeal_share must be from 0 to 1"),
        (("--algo", "dig"), "Give --task big-storm"),
        ((*DIG, "--width", 10), "Give --task big-storm"),
        ((*DIG, "--obs-type", "board"), "--obs-type board"),
        ((*DIG, "--workers", 2), "--algo dig runs on one core"),
        ((*DIG, "--set", "height_cost=2"), "height_cost must be from 0 to 1"),
    ],
)
def test_bad_flags_are_named_before_any_file_is_written(bigtetris, tmp_path, flags, message):
    finished = bigtetris("train", "--out", tmp_path / "run", *flags)
    assert finished.status == 2 and message in finished.err
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("algo", "task", "names"),
    [
        (
            "ppo",
            "big",
            "n_envs n_steps batch_size n_epochs learning_rate gamma gae_lambda ent_coef clip_range key_cost "
            "net_arch",
        ),
        ("cma", "big", "start features sigma population games most_pieces"),
        (
            "value",
            "sz",
            "hidden gamma walkers n_steps n_epochs td_lambda learning_rate malice temperature mirror "
            "linear_below",
        ),
        (
            "rival",
            "attack",
            "nodes_per_depth steps_per_depth gradient_steps learning_rate "
            "game_over_cost garbage_rate well_share",
        ),
        ("nes", "nes", "gradient_steps learning_rate temperature i_redeal_share"),
        ("dig", "big-storm", "learning_rate temperature height_cost"),
    ],
    ids=["ppo", "cma", "value", "rival", "nes", "dig"],
)
def test_the_names_that_set_takes_and_run_folders_store_stay(algo, task, names):
    completed = importlib.import_module(ALGORITHMS[algo]).complete(Settings(algo, TASKS[task]), Machines())
    assert list(completed.options) == names.split()


@pytest.mark.parametrize(
    ("flags", "measures"),
    [
        pytest.param(
            RIVAL, ["attack_per_piece", "game_overs_per_1000_pieces", "depth", "loss"], marks=pytest.mark.slow
        ),
        (NES, ["four_row_share", "game_overs_per_1000_pieces", "loss"]),
        pytest.param(DIG, ["dug_per_100_pieces", "pile_height", "loss"], marks=pytest.mark.slow),
    ],
    ids=["rival", "nes", "dig"],
)
def test_value_iteration_resumes_from_the_stored_parameters(train, no_curve, flags, measures):
    folder = train(*flags, "--set", "learning_rate=0", "--steps", 1)
    checkpoint = json.loads((folder / "checkpoint.json").read_text())
    checkpoint["arrays"]["second.bias"]["values"][0] = 7
    (folder / "checkpoint.json").write_text(json.dumps(checkpoint))
    train("--resume", "--steps", 1)
    assert load_weights(folder / "latest.json").arrays["second"][-1, 0] == 7
    assert list(rows_of(folder)[-1]) == ["steps", "seconds", "cpu_seconds", *measures]


def test_the_device_reaches_torch(train, no_curve, monkeypatch):
    models, make_model = [], ppo._make_model
    monkeypatch.setattr(ppo, "_make_model", lambda *given: models.append(make_model(*given)) or models[0])
    train("--steps", 64, "--device", "cpu:0", *TINY)
    assert str(models[0].device) == "cpu:0"


def record(folder, *merits):
    with Run(folder, Settings(), Budget(steps=9), Machines(), "") as run:
        for merit in merits:
            run.advance(1)
            weights = Weights("test", {}, {"merit": merit})
            run.record({"lines": merit}, merit=merit, weights=weights, state=weights)


def best_and_latest(folder):
    return [load_weights(folder / name).settings["merit"] for name in ("best.json", "latest.json")]


def test_best_keeps_the_highest_merit_across_a_resume_and_divergence_loses_nothing(tmp_path, no_curve):
    record(tmp_path, 1, 5, 2)
    record(tmp_path, 4)
    assert best_and_latest(tmp_path) == [5, 4]
    with pytest.raises(ValueError, match="diverged at step 5"):
        record(tmp_path, float("nan"))
    assert best_and_latest(tmp_path) == [5, 4]


@pytest.mark.parametrize(
    ("unwritten", "best"), [("best.json", 3), ("checkpoint.json", 3), ("latest.json", 5)]
)
def test_a_stop_between_the_files_of_a_record_does_not_freeze_best(
    tmp_path, no_curve, monkeypatch, unwritten, best
):
    def write_until_stopped(path, *contents):
        if path.name == unwritten:
            raise KeyboardInterrupt
        write_document(path, *contents)

    record(tmp_path, 1)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("tetris_agents.weights.write_document", write_until_stopped)
        record(tmp_path, 5)
    record(tmp_path, 3)
    assert best_and_latest(tmp_path) == [best, 3]


@pytest.mark.slow
@pytest.mark.parametrize("stop", ["ctrl-c", "kill"])
@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_a_stopped_run_can_be_played_and_resumed(train, no_curve, entry_point, tmp_path, stop):
    folder = tmp_path / "run"
    command = [sys.executable, *entry_point, "train", "--minutes", "10", "--out", str(folder), *TINY]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (folder / "progress.csv").exists():
            time.sleep(0.05)
        process.send_signal(signal.SIGINT if stop == "ctrl-c" else signal.SIGKILL)
        errors = process.communicate(timeout=120)[1]
    if stop == "ctrl-c":
        assert process.returncode == 130 and "--resume" in errors and "Traceback" not in errors
        assert size_of_curve(folder) == (1000, 600)
    assert load(folder).actions == "keys"
    before = rows_of(folder)
    train("--resume", "--steps", 64)
    after = rows_of(folder)
    assert after[: len(before)] == before and after[-1]["steps"] >= before[-1]["steps"] + 64
