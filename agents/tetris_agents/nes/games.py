"""The games that the network trains in, and its examples: a position and a piece, and their backed-up value.

A target is a mean over the next piece, by the randomizer's true chances. So the games need not deal fairly:
some get fewer I pieces, to reach the tall stacks that are otherwise rare.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_agents.nes.expansion import (
    Position,
    Workspace,
    best_values,
    expected,
    list_moves,
    lost_value,
    new_workspace,
    play,
    rate_moves,
    read_chances,
    set_speed,
)
from tetris_agents.nes.inputs import CODES, MOST_LINES, PIECES
from tetris_agents.nes.network import WITH_PREVIEW
from tetris_agents.sparse.network import Network
from tetris_env.engine.api import LOST, Records, Spec, SpecOptions, build_spec, kernel, lanes, new_records
from tetris_env.tasks import Task

_NOISES = 32
_SHARE_WITHOUT_PREVIEW = 0.25
_LATE, _SHARE_LATE = 1000, 0.05
"""This share of the games starts with so many lines already cleared, to learn the highest speed."""


class Round(NamedTuple):
    """One piece in each game. The first axis is the game's."""

    pieces: NDArray[np.int64]
    previews: NDArray[np.int64]
    """The next piece, or -1 where it is not seen."""
    noise: NDArray[np.float32]
    """(games, _NOISES). It is added to the moves' values, to explore."""
    codes: NDArray[np.int32]
    """(games, CODES). This and the fields below are the kernel's output."""
    values: NDArray[np.float32]
    """(games, 2): without and with a preview."""
    rows: NDArray[np.int64]
    """Those that the move removed, or `LOST`."""


class TrainingGames:
    def __init__(
        self,
        task: Task,
        count: int,
        temperature: float,
        i_redeal_share: float,
        generator: np.random.Generator,
    ) -> None:
        self._rules, self._generator = task.rules, generator
        self._specs = build_spec(task.rules, SpecOptions(tap_frames=task.tap_frames))
        self._has_preview = generator.random(count) >= _SHARE_WITHOUT_PREVIEW
        self._temperatures = (temperature * generator.random((count, 1)) ** 2).astype(np.float32)
        self._redeal_shares = i_redeal_share * generator.random(count) ** 2
        self._next = self._deal()
        self._positions = new_records(Position, count)
        self._positions["lines_left"] = generator.integers(1, MOST_LINES + 1, count)  # At different stages.
        self._positions["lines"] = MOST_LINES - self._positions["lines_left"]
        self._work: Workspace | None = None
        self._moves_by_rows = np.zeros(6)  # Those that lose, and those that clear 0 to 4 rows.

    def _deal(self) -> NDArray[np.int64]:
        first, second = self._generator.integers(PIECES, size=(2, len(self._has_preview)))
        is_withheld = (first == self._rules.piece_names.index("I")) & (
            self._generator.random(len(first)) < self._redeal_shares
        )
        pieces: NDArray[np.int64] = np.where(is_withheld, second, first)
        return pieces

    def play(self, network: Network) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.float32]]:
        """Play a piece in each game. Return the positions' codes, the pieces, and the two values of each."""
        count, pieces, self._next = len(self._next), self._next, self._deal()
        self._work = (self._work or new_workspace(network, self._rules))._replace(network=network)
        out = Round(
            pieces=pieces,
            previews=np.where(self._has_preview, self._next, -1),
            noise=self._temperatures * self._generator.standard_exponential((count, _NOISES), np.float32),
            codes=np.zeros((count, CODES), np.int32),
            values=np.zeros((count, 2), np.float32),
            rows=np.zeros(count, np.int64),
        )
        _play_round(self._specs, self._work, self._positions, out)
        ended = np.flatnonzero((out.rows == LOST) | (self._positions["lines_left"] <= 0))
        self._positions["sketch"][ended] = 0
        self._positions["lines_left"][ended] = MOST_LINES
        self._positions["lines"][ended] = _LATE * (self._generator.random(len(ended)) < _SHARE_LATE)
        self._moves_by_rows += np.bincount(out.rows - LOST, minlength=6)
        return out.codes, pieces, out.values

    def take_measures(self) -> dict[str, float]:
        """Since the last call."""
        counts, self._moves_by_rows = self._moves_by_rows, np.zeros(6)
        lines = counts[1:] * np.arange(5)
        return {
            "four_row_share": lines[4] / max(lines.sum(), 1),
            "game_overs_per_1000_pieces": 1000 * counts[0] / counts.sum(),
        }


@kernel
def _play_round(specs: Records[Spec], work: Workspace, positions: Records[Position], out: Round) -> None:
    spec, scratch, ply = specs[0], work.scratches[0], work.plies[0]
    read_chances(spec, scratch)
    for game in range(len(out.rows)):
        piece, preview = out.pieces[game], out.previews[game]
        ply.position = positions[game]
        set_speed(spec, scratch, ply.position)
        list_moves(spec, work, ply, piece)
        rate_moves(spec, work.network, scratch, ply)
        best_blind = expected(scratch, lost_value(ply.position), piece, False)
        chosen, best = -1, -np.inf
        for index in range(ply.count):
            blind = expected(scratch, lanes.load(ply.values, (index, 0)), piece, False)
            best_blind = max(best_blind, blind)
            value = blind if preview < 0 else ply.values[index, WITH_PREVIEW + preview]
            value += out.noise[game, index % _NOISES]
            if value > best:
                chosen, best = index, value
        for start in range(0, CODES, lanes.LANES):
            lanes.store(out.codes, (game, start), lanes.load(scratch.parent.codes, start))
        out.values[game, 0] = best_blind
        out.values[game, 1] = expected(scratch, best_values(ply), piece, True)
        out.rows[game] = LOST if chosen < 0 else play(spec, ply.position, ply.listed[chosen], positions[game])
