"""The package as a stranger gets it: from a wheel or a git URL, outside the checkout, with an empty home."""

import json
import os
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest
from PIL import Image

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]


def checked(*command, cwd=None):
    finished = subprocess.run([*map(str, command)], cwd=cwd, capture_output=True, text=True, timeout=1800)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


class Install:
    """A new virtual environment with one requirement in it."""

    def __init__(self, folder, requirement):
        venv.create(folder / "venv", with_pip=True)
        self.programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
        self.home = folder / "home"
        self.home.mkdir()
        # Users get the newest pillow: only a development tool holds it back.
        pins = folder / "constraints.txt"
        pins.write_text((ROOT / "constraints.txt").read_text().replace("\npillow==", "\npillow>="))
        checked(self.programs / "python", "-m", "pip", "install", "--no-compile", "-c", pins, requirement)

    def run(self, program, *arguments):
        kept = {
            name: os.environ[name] for name in ("PATH", "SYSTEMROOT", "OMP_NUM_THREADS") if name in os.environ
        }
        return subprocess.run(
            [self.programs / program, *map(str, arguments)],
            cwd=self.home,
            env={**kept, "HOME": str(self.home), "USERPROFILE": str(self.home)},
            capture_output=True,
            text=True,
            timeout=900,
        )

    def output(self, program, *arguments):
        finished = self.run(program, *arguments)
        assert finished.returncode == 0, finished.stderr
        return finished.stdout

    def evaluate(self, *arguments):
        return json.loads(self.output("bigtetris", "evaluate", *arguments, "--json"))


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit of its own, so that what is not committed yet is tested too."""
    folder = tmp_path_factory.mktemp("repository")
    for name in checked(
        "git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT
    ).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "--all"], [*identity, "commit", "--message", "Test"]):
        checked("git", *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """Built from the source archive, which therefore has to be complete as well."""
    folder = tmp_path_factory.mktemp("dist")
    checked(sys.executable, "-m", "build", "--outdir", folder, repository)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def core(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("core")
    yield Install(folder, wheel)
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def with_train(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("train")
    url = repository.as_uri().replace("file://", "git+file://localhost")  # Older pips insist on a host.
    yield Install(folder, f"bigtetris[train,versus] @ {url}")
    shutil.rmtree(folder)


def test_the_wheel_holds_the_three_packages_whole_and_nothing_else(wheel, repository):
    tracked = checked("git", "ls-files", "tetris_env", "agents", "scripts/tetris_cli", cwd=repository)
    expected = {name.removeprefix("agents/").removeprefix("scripts/") for name in tracked.splitlines()}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_the_core_install_steps_without_torch(core):
    printed = core.output(
        "python",
        "-c",
        "import gymnasium, importlib.util, sys\n"
        "env = gymnasium.make('tetris_env:BigTetris-v0')\n"
        "env.reset(seed=0)\n"
        "print(env.step(6)[4]['pieces'], importlib.util.find_spec('torch'), 'pygame' in sys.modules)",
    )
    assert printed.split() == ["1", "None", "False"]


@pytest.mark.parametrize("agent", ["bcts", "best", "search", "ppo"])
def test_the_core_install_evaluates_the_shipped_agents(core, agent):
    report = core.evaluate(agent, "--games", 2, "--max-pieces", 200)
    assert (report["capped"], report["pieces_mean"]) == (2, 200)
    assert report["lines_mean"] >= 25  # of 40


@pytest.mark.parametrize(
    ("arguments", "measure", "least"),
    [
        ("rival --task attack --nodes 2000", "attack_mean", 70),  # `bcts` makes about 7.
        ("rival --task versus --nodes 300 --opponent bcts", "win_rate", 1),
        ("search --task nes", "score_mean", 120_000),  # Single rows would pay 30,000.
        ("best --task big-storm", "lines_mean", 28),  # The pieces alone fill 20 rows.
    ],
)
def test_the_core_install_evaluates_the_agents_of_the_other_games(core, arguments, measure, least):
    assert core.evaluate(*arguments.split(), "--games", 2, "--max-pieces", 100)[measure] >= least


@pytest.mark.parametrize("install", ["core", "with_train"])
def test_an_agent_plays_each_id(request, install):
    program = (
        "import gymnasium, tetris_agents\n"
        "for kind in ('Placement', 'Moves', 'Frames', 'Versus'):\n"
        "    env = gymnasium.make(f'tetris_env:BigTetris-{kind}-v0', rules='guideline', hold=False)\n"
        "    agent, ended = tetris_agents.load('bcts'), [False]\n"
        "    env.reset(seed=0, options={'queue': 'OOOOO'})\n"
        "    while not any(ended):\n"
        "        _, _, *ended, info = env.step(agent.act(env))\n"
        "        ended.append(info['pieces'] == 5)\n"
        "    print(info['lines'])"
    )
    assert request.getfixturevalue(install).output("python", "-c", program).split() == ["2"] * 4


def test_the_git_install_has_the_shipped_networks_and_plays_one(with_train):
    program = (
        "import importlib.resources as resources\n"
        "print(*sorted(file.name for file in resources.files('tetris_agents.shipped').glob('*.json')))"
    )
    shipped = sorted(path.name for path in (ROOT / "agents/tetris_agents/shipped").glob("*.json"))
    assert with_train.output("python", "-c", program).split() == shipped
    report = with_train.evaluate(
        "rival", "--task", "attack", "--nodes", 2000, "--games", 2, "--max-pieces", 100
    )
    assert report["attack_mean"] >= 70


def test_the_core_install_records_and_replays(core):
    core.output("bigtetris", "watch", "--headless", "--max-pieces", 5, "--record", "game.json")
    core.output("bigtetris", "replay", "game.json", "--headless", "--record", "game.gif")
    with Image.open(core.home / "game.gif") as movie:
        assert movie.n_frames > 5


def test_the_core_install_plays(core):
    player = Path(__file__).with_name("scripted_player.py")
    core.output("python", player, "--mute", "--save-file", "save.json")
    assert json.loads((core.home / "save.json").read_text())["pieces"] == 2


@pytest.mark.parametrize(
    ("arguments", "extra"),
    [
        ("train --steps 100", "train"),
        ("train --algo cma --steps 100", "train"),
        ("evaluate bcts --plot results.png", "train"),
        ("evaluate bcts --ray nowhere", "ray"),
        ("watch --headless --max-pieces 1 --record game.mp4", "video"),
    ],
)
def test_a_missing_extra_names_the_command_that_adds_it(core, arguments, extra):
    finished = core.run("bigtetris", *arguments.split())
    assert finished.returncode == 2
    [message] = finished.stderr.splitlines()
    assert f'pip install ".[{extra}]"' in message
    assert not {"runs", "game.mp4", "results.png"} & {path.name for path in core.home.iterdir()}


def test_the_train_extra_trains_an_agent_that_the_core_install_can_run(with_train, core):
    with_train.output("bigtetris", "train", "--actions", "placements", "--steps", 100_000, "--out", "my run")
    run = with_train.home / "my run"
    assert (run / "curve.png").is_file()
    report = core.evaluate(run, "--actions", "placements", "--games", 3, "--max-pieces", 200)
    assert report["lines_mean"] >= 10  # Chance clears none.


def test_only_the_match_for_pettingzoo_needs_the_versus_extra(with_train, core):
    program = (
        "import gymnasium, tetris_env\n"
        "env = gymnasium.make('BigTetris-Versus-v0', opponent='bcts')\n"
        "env.reset(seed=0)\n"
        "print(env.step(0)[0]['opponent_board'].sum())\n"
        "print(*tetris_env.versus.parallel_env().reset(seed=0)[0])"
    )
    assert with_train.output("python", "-c", program).split() == ["4", "player_0", "player_1"]
    finished = core.run("python", "-c", program)
    assert finished.stdout.split() == ["4"]
    assert 'pip install ".[versus]"' in finished.stderr.splitlines()[-1]
