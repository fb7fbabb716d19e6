"""The sections on one core: key steps, placements and a playing agent."""

from typing import NamedTuple

from tetris_cli.bench import workloads
from tetris_cli.bench.rows import Row
from tetris_cli.bench.timing import Bench, Workload
from tetris_cli.bench.workloads import GAMES, KEYS, PLACEMENTS
from tetris_env import Rules

COPY, CARTPOLE, CARTPOLES = "NumPy copying the boards", "CartPole", "CartPole's batch"


class _Board(NamedTuple):
    rules: Rules
    width: int
    height: int
    """In the board's name, and for the peers, which have no hidden rows."""

    def __str__(self) -> str:
        return f"{self.width}×{self.height}"


def _boards(bench: Bench) -> tuple[_Board, _Board]:
    """The game itself, and the same rules on the board that most other environments have."""
    classic = bench.rules.replace(width=10, height=20, garbage_rows=0)
    return _Board(bench.rules, bench.rules.width, bench.rules.rows), _Board(classic, 10, 20)


def keys(bench: Bench) -> list[Row]:
    chosen, classic = _boards(bench)
    return [
        *_keys(bench, chosen, COPY, workloads.copying(chosen.rules, GAMES), 0.3),
        *_keys(bench, classic, CARTPOLES, workloads.batch("CartPole-v1", GAMES, bench.seed), 2),
    ]


def _keys(bench: Bench, board: _Board, baseline: str, baseline_work: Workload, target: float) -> list[Row]:
    batch, single = f"1,024 games, keys, {board}", f"one game, keys, {board}"
    jax, plain = f"tetris-gymnasium, JAX batch, {board}", f"tetris-gymnasium, {board}"
    rates = bench.race(
        {
            batch: workloads.batch(KEYS, GAMES, bench.seed, rules=board.rules),
            baseline: baseline_work,
            single: workloads.single(KEYS, bench.seed, rules=board.rules),
            CARTPOLE: workloads.single("CartPole-v1", bench.seed),
            **_peers(bench, board, {jax: "jax_batch", plain: "plain"}),
        }
    )
    rows = [rates.row(batch, baseline, bench.target(target)), rates.row(single, CARTPOLE, bench.target(1))]
    return [*rows, rates.row(batch, jax), rates.row(single, plain)] if bench.peers else rows


def placements(bench: Bench) -> list[Row]:
    chosen, classic = _boards(bench)
    return [*_placements(bench, chosen, bench.target(30), bench.target(3)), *_placements(bench, classic)]


def _placements(
    bench: Bench, board: _Board, target: float | None = None, features_target: float | None = None
) -> list[Row]:
    batch, features = f"1,024 games, placements, {board}", f"1,024 games, placements with features, {board}"
    single = f"one game, placements with features, {board}"
    jumanji, grouped = f"Jumanji, {board}", f"tetris-gymnasium with features, {board}"
    rates = bench.race(
        {
            batch: workloads.batch(PLACEMENTS, GAMES, bench.seed, rules=board.rules),
            features: workloads.batch(
                PLACEMENTS, GAMES, bench.seed, rules=board.rules, obs_type="afterstates"
            ),
            single: workloads.single(PLACEMENTS, bench.seed, rules=board.rules, obs_type="afterstates"),
            **_peers(bench, board, {jumanji: "jumanji", grouped: "grouped"}),
        }
    )
    return [
        rates.row(batch, jumanji, target),
        rates.row(features, jumanji, features_target),
        rates.row(single, grouped),
    ]


def agent(bench: Bench) -> list[Row]:
    name = "evaluate bcts, research-10x10"
    games = max(1, round(30 * bench.effort))
    rates = bench.race(
        {
            name: workloads.evaluating("bcts", "research-10x10", games, bench.seed),
            CARTPOLE: workloads.single("CartPole-v1", bench.seed),
        }
    )
    return [rates.row(name, CARTPOLE, 7.5)]


def _peers(bench: Bench, board: _Board, kinds: dict[str, str]) -> dict[str, Workload]:
    if bench.peers is None:
        return {}
    return {
        name: bench.peers.workload(kind, board.width, board.height, bench.seed)
        for name, kind in kinds.items()
    }
