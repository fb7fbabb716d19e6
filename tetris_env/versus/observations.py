"""What a player of a match observes: their game as if alone, the opponent's, and the status of each."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from tetris_env.engine.jit.compiler import call_kernel
from tetris_env.engine.observe import pixels
from tetris_env.engine.observe.summary import STATUS, summary_length, summary_parts
from tetris_env.engine.turns import summarize
from tetris_env.features import PARTS_ATTRIBUTE
from tetris_env.rules import Rules
from tetris_env.versus.state import MatchState

HIGHEST_COUNT = 9_999
"""A "board" observation clips the pending rows and the combo to this."""

Players = NDArray[np.int64]


class MatchObservation(ABC):
    space: spaces.Space[Any]
    shows_both = False
    """Whether it is made from the usual observation of the opponent's game too."""

    @abstractmethod
    def __init__(self, rules: Rules, usual: Any) -> None:
        """`usual` is the space of one game."""

    @abstractmethod
    def of_players(self, state: MatchState, players: Players, own: Any, other: Any) -> Any:
        """`own` has the usual observations of these players, and `other` those of their opponents."""


class _Board(MatchObservation):
    shows_both = True

    def __init__(self, rules: Rules, usual: spaces.Dict) -> None:
        def parts_of(prefix: str) -> dict[str, spaces.Space[Any]]:
            status = {name: spaces.Box(0, HIGHEST_COUNT, (1,), np.int64) for name in STATUS[:2]}
            parts = usual.spaces | status | {STATUS[2]: spaces.Discrete(2)}
            return {prefix + name: part for name, part in parts.items() if not prefix or name != "moves"}

        self.space = spaces.Dict(parts_of("") | parts_of("opponent_"))

    def of_players(self, state: MatchState, players: Players, own: Any, other: Any) -> Any:
        theirs = other | _status(state, state.opponent_of(players))
        theirs.pop("moves", None)
        return own | _status(state, players) | {f"opponent_{name}": part for name, part in theirs.items()}


def _status(state: MatchState, players: Players) -> dict[str, NDArray[np.int64]]:
    games = state.arrays.games
    status = {
        name: np.minimum(games[name][players, None], HIGHEST_COUNT, dtype=np.int64) for name in STATUS[:2]
    }
    return status | {STATUS[2]: games[STATUS[2]][players].astype(np.int64)}


def _summaries(state: MatchState, players: Players) -> NDArray[np.float32]:
    rows = np.empty((len(players), summary_length(state.rules)), np.float32)
    call_kernel(summarize, state.specs, state.arrays, players, rows)
    return rows


class _Features(MatchObservation):
    def __init__(self, rules: Rules, usual: spaces.Box) -> None:
        self.space = spaces.Box(-1, 1, (usual.shape[0] + len(STATUS) + summary_length(rules),), np.float32)

    def of_players(self, state: MatchState, players: Players, own: Any, other: Any) -> Any:
        status = _summaries(state, players)[:, -len(STATUS) :]
        return np.concatenate([own, status, _summaries(state, state.opponent_of(players))], axis=1)


class _Afterstates(MatchObservation):
    def __init__(self, rules: Rules, usual: spaces.Dict) -> None:
        shape = (summary_length(rules),)
        summaries = {name: spaces.Box(-1, 1, shape, np.float32) for name in ("player", "opponent")}
        setattr(summaries["player"], PARTS_ATTRIBUTE, summary_parts(rules))
        self.space = spaces.Dict(usual.spaces | summaries)

    def of_players(self, state: MatchState, players: Players, own: Any, other: Any) -> Any:
        opponents = state.opponent_of(players)
        return own | {"player": _summaries(state, players), "opponent": _summaries(state, opponents)}


class _Pixels(MatchObservation):
    shows_both = True

    def __init__(self, rules: Rules, usual: spaces.Box) -> None:
        height, width, _ = usual.shape
        self._scale = pixels.layout(rules.width, rules.rows, rules.preview + rules.hold)[2]
        self._cells_below = np.arange(height)[::-1, None] // self._scale
        self.space = spaces.Box(0, 255, (height, 2 * (width + len(STATUS) * self._scale), 3), np.uint8)

    def of_players(self, state: MatchState, players: Players, own: Any, other: Any) -> Any:
        opponents = state.opponent_of(players)
        return np.concatenate([own, self._bars(state, players), other, self._bars(state, opponents)], axis=2)

    def _bars(self, state: MatchState, players: Players) -> NDArray[np.uint8]:
        """A red, a green and a blue bar, as many cells high as each number of `STATUS`."""
        heights = np.stack([state.arrays.games[name][players] for name in STATUS], axis=1)
        lit = self._cells_below < heights[:, None]
        bars: NDArray[np.uint8] = lit[..., None] * (255 * np.eye(3, dtype=np.uint8))
        return bars.repeat(self._scale, axis=2)


MATCH_OBSERVATIONS: Mapping[str, type[MatchObservation]] = {
    "board": _Board,
    "features": _Features,
    "afterstates": _Afterstates,
    "pixels": _Pixels,
}
"""By `obs_type`."""
