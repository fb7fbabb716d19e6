"""What the default game pays for the rules that it does not use.

Kernels read the rules from a record as they run. The baseline is a copy of the package in which the fields
below are constants, so that the compiler drops every test of them and all the code behind those tests.
"""

import contextlib
import dataclasses
import importlib
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

import tetris_env
from tetris_cli.bench import workloads
from tetris_cli.bench.rows import Row
from tetris_cli.bench.timing import Bench
from tetris_cli.bench.workloads import GAMES, KEYS
from tetris_env.engine.game.spec import build_spec

_COPY = "tetris_env_pruned"
_UNUSED_FIELDS = (
    *("hold", "lock_delay_steps", "soft_drop_rows", "uses_bag", "spawn_orientations"),
    *("garbage_rows", "garbage_every", "top_limit", "bottom_limit"),
    *("spin_piece", "back_to_back_percent", "combo_points", "uses_levels"),
    *("soft_drop_points", "hard_drop_points"),
)


def unused_rules(bench: Bench) -> list[Row]:
    name, baseline = "1,024 games, keys, 20×40", "unused rules compiled out"
    with _pruned_environment() as pruned:
        if workloads.digest(KEYS, GAMES, bench.seed) != workloads.digest(pruned, GAMES, bench.seed):
            raise RuntimeError("The engine plays another game without the rules that it should not need.")
        rates = bench.race(
            {
                name: workloads.batch(KEYS, GAMES, bench.seed),
                baseline: workloads.batch(pruned, GAMES, bench.seed),
            }
        )
    return [rates.row(name, baseline, 0.9)]


@contextlib.contextmanager
def _pruned_environment() -> Iterator[EnvSpec]:
    with tempfile.TemporaryDirectory() as folder:
        _write_pruned_copy(Path(folder, _COPY))
        sys.path.insert(0, folder)
        importlib.invalidate_caches()
        try:
            usual = gym.spec(KEYS)
            entry_point = str(usual.vector_entry_point).replace("tetris_env", _COPY)
            yield dataclasses.replace(usual, vector_entry_point=entry_point)
        finally:
            sys.path.remove(folder)
            for module in [module for module in sys.modules if module.partition(".")[0] == _COPY]:
                del sys.modules[module]


def _write_pruned_copy(copy: Path) -> None:
    shutil.copytree(Path(tetris_env.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "__init__.py").write_text("")  # It would register the ids again.
    default = build_spec(tetris_env.Rules())[0]
    field = re.compile(rf"\bspec\.({'|'.join(_UNUSED_FIELDS)})\b")
    replaced: set[str] = set()
    for path in copy.rglob("*.py"):
        source = re.sub(r"\btetris_env\b", _COPY, path.read_text(encoding="utf-8"))
        if "engine" in path.parts and path.name != "spec.py":  # That one fills the record in.
            replaced.update(field.findall(source))
            source = field.sub(lambda match: f"({default[match[1]]})", source)
        path.write_text(source, encoding="utf-8")
    if missing := set(_UNUSED_FIELDS) - replaced:
        raise RuntimeError(f"No kernel reads spec.{min(missing)} any more: bring this list up to date.")
