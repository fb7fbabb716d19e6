"""The section on matches: what a second player costs."""

from tetris_cli.bench import workloads
from tetris_cli.bench.rows import Row
from tetris_cli.bench.timing import Bench
from tetris_cli.bench.workloads import GAMES
from tetris_env.actions import VERSUS
from tetris_env.tasks import ENV_IDS

_ALONE = "the 2,048 games alone"


def versus(bench: Bench) -> list[Row]:
    """A step is one player's piece, so a turn is two."""
    rows = []
    for actions in ("moves", "placements"):
        name = f"1,024 matches, both seats, {actions}"
        matches = workloads.batch(VERSUS.env_id, 2 * GAMES, bench.seed, actions=actions, opponent="self")
        alone = workloads.batch(ENV_IDS[actions], 2 * GAMES, bench.seed, rules="guideline")
        rows.append(bench.race({name: matches, _ALONE: alone}).row(name, _ALONE))
    return rows
