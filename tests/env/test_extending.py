"""The recipes of docs/architecture.md, followed in a copy of the package."""

import json
import re
import textwrap
from pathlib import Path

import pytest

from tetris_cli.play.saves import read_save
from tetris_env import Game
from tetris_env.engine import api

from .children import run_python
from .pictures import OBS_TYPES
from .probes import edit

TESTS = Path(__file__).parents[1]


def follow_recipe(package, heading):
    """A block's first line names a new file, or a table that the block is a row of."""
    page = (TESTS.parent / "docs" / "architecture.md").read_text(encoding="utf-8")
    section = page.split(f"## {heading}\n")[1].split("\n## ")[0]
    for table, path, code in re.findall(r"(?s)```py\n# (?:in (\w+), in )?(\S+)\n(.*?)```", section):
        file = package.parent / path
        if table:
            text = file.read_text(encoding="utf-8")
            edit(file, rows := re.search(rf"(?s)\n{table}:.*?\n(?=}})", text)[0], rows + code)
        else:
            file.write_text(code, encoding="utf-8")


def play(package, program, jit):
    imports = "import gymnasium as gym, numpy as np, tetris_env, tetris_agents\n"
    return run_python(
        "-c", imports + program, cwd=package.parent, NUMBA_DISABLE_JIT=int(not jit)
    ).splitlines()


@pytest.mark.slow
@pytest.mark.parametrize(("jit", "obs_types"), [(False, OBS_TYPES), (True, ["board"])])
def test_an_action_kind_is_one_file_and_one_row(package, jit, obs_types):
    follow_recipe(package, "Adding an action kind")
    program = f"""
from gymnasium.utils.env_checker import check_env

for obs_type in {obs_types}:
    check_env(gym.make("BigTetris-Columns-v0", obs_type=obs_type).unwrapped, skip_render_check=True)
env = gym.make("BigTetris-Columns-v0", width=4, piece_set="O")
env.reset(seed=0)
core = env.unwrapped
print(env.action_space, core.action_masks().tolist(), core.game.placements("columns")[2].cells)
print([env.step(column)[4]["lines"] for column in (0, 2)])
envs = gym.make_vec("BigTetris-Columns-v0", 2, width=4, piece_set="O")
envs.restore_state([env.unwrapped.clone_state()] * 2)
print([envs.step(columns)[4]["lines"].tolist() for columns in ([0, 0], [2, 0])])
print(tetris_agents.evaluate("random", games=1, max_pieces=3, actions="columns").results[0].decisions)
"""
    assert play(package, program, jit) == [
        "Discrete(4) [True, True, True, False] ((38, 2), (38, 3), (39, 2), (39, 3))",
        "[0, 2]",
        "[[2, 2], [4, 2]]",
        "3",
    ]


@pytest.mark.slow
def test_an_observation_is_one_routine_and_one_row(package):
    follow_recipe(package, "Adding an observation")
    edit(package / "core" / "observations.py", "board, features,", "board, features, heights,")
    program = """
keywords, options = {"obs_type": "heights", "width": 4}, {"board": ["#...", "##.."]}
print((40 * gym.make("BigTetris-v0", **keywords).reset(options=options)[0]).tolist())
print((40 * gym.make_vec("BigTetris-Placement-v0", 2, **keywords).reset(options=options)[0]).tolist())
"""
    heights = [2.0, 1.0, 0.0, 0.0]
    assert play(package, program, jit=True) == [str(heights), str([heights] * 2)]


@pytest.mark.slow
def test_stored_games_survive_a_new_rule_and_a_new_counter(package):
    edit(
        package / "rules" / "__init__.py", "    width: int = 20\n", "    width: int = 20\n    wind: int = 3\n"
    )
    edit(package / "engine/game/spec.py", "    width: Int64\n", "    width: Int64\n    wind: Int64\n")
    edit(package / "engine/game/state.py", "    episode: Int64\n", "    episode: Int64\n    gusts: Int64\n")
    edit(package / "snapshot/format.py", '"episode": (', '"gusts": (0, 9), "episode": (')
    (save,) = (TESTS / "game/fixtures/data-v1/saves").iterdir()
    program = f"""
import json, pickle
from pathlib import Path
from tetris_cli.play.results import rules_key
from tetris_cli.play.saves import read_save
from tetris_env.engine.api import build_spec

match, pickled = read_save(Path({str(save)!r})), Path({str(TESTS / "release/1.0.0/snapshot.pickle")!r})
rules = match.choice.rules
print(rules_key(rules), build_spec(rules)[0].wind, pickle.loads(pickled.read_bytes()).rules.wind)
print(json.dumps(stored := match.game.clone_state().to_dict()))
print(tetris_env.Snapshot.from_dict(stored | {{"gusts": 5}}).to_dict()["gusts"])
"""
    names, stored, gusts = play(package, program, jit=False)
    assert names == f"{save.stem} 3 3"
    assert json.loads(stored) == read_save(save).game.clone_state().to_dict()
    assert gusts == "5"


def test_the_example_of_the_engines_api():
    example = textwrap.dedent("\n".join(line for line in api.__doc__.splitlines() if line.startswith("    ")))
    definition, _, call = example.rpartition("\n")
    names = vars(api) | {"Game": Game, "__name__": __name__}
    exec(definition, names)
    assert eval(call, names) == 36
