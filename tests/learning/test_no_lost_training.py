"""A training survives other trainings, kills, and files that cannot be written, and keeps to its budget."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from tetris_agents import load
from tetris_agents.shipped import SHIPPED_FOLDER
from tetris_agents.training import Budget, Machines, Run, Settings, folders, history, runs
from tetris_agents.weights import Weights, load_weights, save_weights

TINY = ("--steps", 64, "--set", "n_envs=8", "--set", "n_steps=8", "--set", "batch_size=32")
CMA = ("--algo", "cma", "--task", "research-10x10", "--height", 6)

pytestmark = pytest.mark.usefixtures("no_curve")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def train(bigtetris, folder):
    return lambda *flags: bigtetris("train", "--out", folder, *flags)


@pytest.fixture
def unwritable(monkeypatch):
    """The errors, by file name, with which `os.replace` fails."""
    errors, replace = {}, os.replace

    def replace_unless_refused(source, target):
        if number := errors.get(Path(target).name):
            raise OSError(number, os.strerror(number))
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_unless_refused)
    return errors


def test_a_second_training_is_refused_until_the_first_has_died(train, folder):
    assert train(*TINY).status == 0
    program = (
        "import pathlib, sys; from tetris_agents.training.folders import locked\n"
        "with locked(pathlib.Path(sys.argv[1])): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program, folder], **pipes) as other:
        other.stdout.readline()
        checkpoint = (folder / "checkpoint.json").read_bytes()
        refused = train("--resume", "--steps", 64)
        other.kill()
    assert refused.status == 2 and "Another training is using" in refused.err
    assert (folder / "checkpoint.json").read_bytes() == checkpoint
    assert train("--resume", "--steps", 64).status == 0


def test_a_training_holds_the_lock_before_its_first_record(train, folder, monkeypatch):
    refusals = []
    monkeypatch.setattr("tetris_agents.training.ppo.train", lambda run: refusals.append(train(*TINY).err))
    train(*TINY)
    assert "Another training is using" in refusals[0]


@pytest.mark.parametrize("has_settings", [False, True])
def test_a_run_that_was_killed_as_it_started_starts_again(train, folder, has_settings):
    (folder / "tensorboard").mkdir(parents=True)
    (folder / ".settings.json.0a1b2c3d.tmp").write_text("{")
    if has_settings:
        folders.write_settings(folder, Settings(seed=9), "")
    assert train(*TINY).status == 0
    assert folders.read_settings(folder)[0].seed == 0


def test_a_run_that_started_on_a_full_disk_starts_again(train, unwritable):
    unwritable["settings.json"] = errno.ENOSPC
    refused = train(*TINY)
    assert refused.status == 2 and "settings.json: No space" in refused.err
    unwritable.clear()
    assert train(*TINY).status == 0


@pytest.mark.parametrize("name", ["settings.json", "tensorboard/events"])
def test_a_users_own_files_are_no_leftovers(train, folder, name):
    (folder / name).parent.mkdir(parents=True)
    (folder / name).write_text("{}")
    assert train(*TINY).status == 2
    assert [path.read_text() for path in folder.rglob("*") if path.is_file()] == ["{}"]


def test_cma_resumes_without_the_file_that_it_started_from(train, tmp_path):
    start = Path(shutil.copy(SHIPPED_FOLDER / "general.json", tmp_path))
    assert train(*CMA, "--set", f"start={start}", "--steps", 1).status == 0
    start.unlink()
    assert train("--resume", "--steps", 1).status == 0


def record(run, merit):
    run.advance(1)
    weights = Weights("test", {}, {"merit": merit})
    run.record({"lines": merit}, merit=merit, weights=weights, state=weights)


@pytest.mark.parametrize("number", [errno.EACCES, errno.ENOSPC])
@pytest.mark.parametrize("name", ["progress.csv", "best.json", "checkpoint.json", "latest.json"])
def test_a_failed_write_warns_and_is_made_up_at_the_next_record(tmp_path, unwritable, name, number):
    with Run(tmp_path, Settings(), Budget(steps=9), Machines(), "") as run:
        unwritable[name] = number
        with pytest.warns(UserWarning, match=f"{name} cannot be written"):
            record(run, 5)
        folders.read_checkpoint(tmp_path)  # A kill now would leave a run that resumes.
        unwritable.clear()
        record(run, 3)
        assert load_weights(tmp_path / "best.json").settings["merit"] == 5
        assert load_weights(tmp_path / "latest.json").settings["merit"] == 3
        assert history.curve_of(history.read_csv(tmp_path / "progress.csv"), "lines") == ([1, 2], [5, 3])
        assert folders.read_checkpoint(tmp_path).best_metric == 5


def test_a_failed_write_is_made_up_with_the_weights_of_its_record(tmp_path, unwritable):
    """A network's arrays go on changing after the record, and may overflow."""
    weights = Weights("test", {"values": np.ones(1)})
    with Run(tmp_path, Settings(), Budget(steps=9), Machines(), "") as run:
        unwritable["checkpoint.json"] = errno.ENOSPC
        with pytest.warns(UserWarning, match="cannot be written"):
            run.record({"lines": 0}, merit=0, weights=weights, state=weights)
        unwritable.clear()
        weights.arrays["values"][0] = 2
    assert folders.read_checkpoint(tmp_path).state.arrays["values"].tolist() == [1]


def test_a_file_that_stays_open_elsewhere_is_written_beside_it(train, folder, unwritable):
    unwritable.update({"progress.csv": errno.EACCES, "best.json": errno.EACCES})
    finished = train(*TINY)
    assert finished.status == 0 and "bigtetris: warning:" in finished.err and "best-2.json" in finished.err
    assert (folder / "progress-2.csv").read_text().startswith("steps,")
    assert load(folder / "best-2.json").actions == "keys"


def test_weights_that_cannot_be_saved_at_the_end_are_an_error(train, unwritable):
    unwritable["checkpoint.json"] = errno.ENOSPC
    finished = train(*TINY)
    assert finished.status == 2 and "error: " in finished.err and "Trained for" not in finished.out


def test_a_log_that_cannot_be_written_does_not_end_the_training(tmp_path):
    (tmp_path / "tensorboard").touch()
    run = Run(tmp_path, Settings(), Budget(steps=9), Machines(), "")
    with run, pytest.warns(UserWarning, match="tensorboard cannot be written"):
        record(run, 5)
    assert load_weights(tmp_path / "latest.json").settings["merit"] == 5


def test_a_rollout_that_leaves_a_minibatch_of_one_step_trains(train):
    flags = ("--set", "n_envs=32", "--set", "n_steps=16", "--set", "batch_size=511")
    finished = train("--actions", "placements", "--steps", 1024, *flags)
    assert finished.status == 0, finished.err


@pytest.mark.parametrize(
    "flags",
    [
        (*CMA, "--set", "games=1000000"),
        pytest.param((*CMA, "--set", "games=1000000", "--workers", 2), marks=pytest.mark.slow),
        ("--algo", "cma", "--task", "research-10x20", "--set", "start=best", "--set", f"most_pieces={2**40}"),
        ("--set", "n_epochs=1000000"),
        ("--rules", "mini", "--set", "n_envs=1", "--set", "n_steps=1000000"),
    ],
    ids=["games", "workers", "endless game", "epochs", "rollout"],
)
def test_work_that_would_take_hours_ends_with_the_budget_and_is_saved(train, folder, monkeypatch, flags):
    monkeypatch.setattr(runs, "_GRACE_SECONDS", 0.1)
    finished = train(*flags, "--minutes", 0.001)
    assert finished.status == 0, finished.err
    assert ("nothing was learnt" in finished.err) == ("cma" in flags)
    assert load(folder).actions == ("placements" if "cma" in flags else "keys")
    assert f"Trained for {folders.read_checkpoint(folder).clocks['steps']:,} steps" in finished.out


def test_a_generation_that_is_cut_short_leaves_the_best_weights(train, folder, monkeypatch):
    train(*CMA, "--steps", 1)
    best = (folder / "best.json").read_bytes()
    monkeypatch.setattr(runs, "_GRACE_STEPS", 100)
    assert "nothing was learnt" in train("--resume", "--steps", 1).err
    assert (folder / "best.json").read_bytes() == best


def test_value_gives_torch_its_threads_back(train):
    torch.set_num_threads(2)
    flags = ("--algo", "value", "--rules", "mini", "--actions", "Placements", "--set", "walkers=16")
    assert train(*flags, "--set", "hidden=32", "--steps", 1).status == 0
    assert torch.get_num_threads() == 2
    torch.set_num_threads(1)


@pytest.mark.slow
def test_a_checkpoint_of_hundreds_of_megabytes_is_read(train, folder):
    assert train("--obs-type", "features", "--set", "net_arch=[1800,1800]", *TINY).status == 0
    assert (folder / "checkpoint.json").stat().st_size > 256_000_000
    assert folders.read_checkpoint(folder).history[-1]["steps"] == 64
    shutil.rmtree(folder)


def test_a_network_too_large_to_save_is_refused_at_the_start(train, folder):
    finished = train("--set", f"net_arch={[4096] * 50}")
    assert finished.status == 2 and "smaller network" in finished.err and not folder.exists()


def test_weights_are_read_as_written_or_not_written(tmp_path, monkeypatch):
    path, limits = tmp_path / "weights.json", np.finfo(np.float32)
    values = np.array([limits.max, limits.min, limits.smallest_subnormal])
    save_weights(path, Weights("mine", {"values": values}))
    monkeypatch.setattr("tetris_agents.weights._LIMIT_BYTES", 1_000)
    with pytest.raises(ValueError, match="larger than the limit"):
        save_weights(path, Weights("mine", {"values": np.zeros(1_000)}))
    assert (load_weights(path).arrays["values"] == values).all()


def test_the_kind_and_the_format_ignore_letter_case(tmp_path):
    document = json.loads((SHIPPED_FOLDER / "general.json").read_text())
    (tmp_path / "typed.json").write_text(
        json.dumps(document | {"kind": "Linear", "format": "BigTetris-Weights"})
    )
    assert load(tmp_path / "typed.json").actions == "placements"
