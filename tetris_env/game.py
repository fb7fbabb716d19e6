"""One game, without Gymnasium: what the keyboard game, replays and agents work on."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from tetris_env.core.batch_state import Games
from tetris_env.core.step_config import Setting
from tetris_env.core.stepper import Batch
from tetris_env.engine.game.keys import FALL
from tetris_env.rules import Rules, resolve_rules
from tetris_env.rules.piece_sets import MAX_SIDE
from tetris_env.rules.read_only import ReadOnlySettings
from tetris_env.scene import Scene
from tetris_env.snapshot import Snapshot, state_of
from tetris_env.support.seeds import key_for

__all__ = ["Game", "Outcome", "Snapshot"]


class Outcome(NamedTuple):
    """What one move did."""

    moved: bool
    """The piece moved, turned or was swapped."""
    locked: bool
    cleared_rows: tuple[int, ...]
    """The rows that were removed, numbered as they stood before, from the top."""
    over: bool


class Game(ReadOnlySettings):
    """A game that is ready to play. The same seed gives the same game as `reset(seed=...)` on either id."""

    _READ_ONLY = ("rules", "actions", "obs_type", "games", "over", "lines", "score", "pieces", "resting")
    actions = "keys"
    """With `obs_type`, how an agent plays this game: as its environment is played, if it has one."""
    obs_type = "board"

    def __init__(self, rules: str | Rules = "big", seed: int | None = None) -> None:
        self._attach(Games(resolve_rules(rules), 1))
        self._batch().reset([key_for(seed)])

    @classmethod
    def of(cls, games: Games, actions: str, obs_type: str) -> Game:
        """Return a view of an environment's one game."""
        game = cls.__new__(cls)
        game.actions, game.obs_type = actions, obs_type
        game._attach(games)
        return game

    def _attach(self, games: Games) -> None:
        self._built = False
        self.games = games
        self._batches: dict[tuple[str, str], Batch] = {}
        self._built = True

    def _batch(self, actions: str = "keys", obs_type: str = "board") -> Batch:
        if (actions, obs_type) not in self._batches:
            self._batches[actions, obs_type] = Batch(self.games, Setting(self.rules, actions, obs_type))
        return self._batches[actions, obs_type]

    def _field(self, name: str) -> Any:
        with self.games.lock:
            return self.games.state.games[name].item()

    @property
    def rules(self) -> Rules:
        return self.games.rules

    @property
    def over(self) -> bool:
        return bool(self._field("over"))

    @property
    def lines(self) -> int:
        return int(self._field("lines"))

    @property
    def score(self) -> int:
        return int(self._field("score"))

    @property
    def pieces(self) -> int:
        """How many pieces have locked."""
        return int(self._field("pieces"))

    @property
    def resting(self) -> bool:
        """Whether there is a falling piece, and it can fall no further."""
        scene = self.scene()
        return not scene.over and scene.falling == scene.ghost

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Start a new game: that of the seed, or else the next episode. Options are the environments'."""
        self._batch().reset([key_for(seed) if seed is not None or not self.games.started else None], options)

    def press(self, action: int) -> Outcome:
        """Play one step of `BigTetris-v0`."""
        batch = self._batch()
        return self._play(batch, batch.checked_action(action))

    def fall(self) -> Outcome:
        """Let the piece fall one row, as gravity does. With `gravity_steps=0`, a clock can call this."""
        return self._play(self._batch(), FALL)

    def place(self, action: int) -> Outcome:
        """Play one step of `BigTetris-Placement-v0`."""
        batch = self._batch("placements")
        return self._play(batch, batch.checked_action(action))

    def _play(self, batch: Batch, action: int) -> Outcome:
        with self.games.lock:
            batch.step_one_unchecked(action)
            return self._outcome()

    def _outcome(self) -> Outcome:
        game = self.games.state.games[0]
        bits, landing_row = int(game["cleared_bits"]), self.rules.rows - 1 - int(game["landing"])
        rows = (
            tuple(landing_row - rise for rise in reversed(range(MAX_SIDE)) if bits >> rise & 1)
            if bits
            else ()
        )
        return Outcome(bool(game["moved"]), bool(game["locked"]), rows, bool(game["over"]))

    def observe(self, obs_type: str = "board", actions: str = "keys") -> Any:
        """Return what an environment with this `obs_type`, played by "keys" or "placements", would show."""
        batch = self._batch(actions, obs_type)
        image, numbers, _, _ = batch.first_row(batch.look())
        return batch.setting.observation.of_one(image, numbers)

    def scene(self) -> Scene:
        return self.games.scene(0)

    def clone_state(self) -> Snapshot:
        return self.games.snapshot(0)

    def restore_state(self, snapshot: Snapshot, seed: int | None = None) -> None:
        """Go back to a snapshot. A seed redraws the pieces beyond the preview, the spawns and the garbage."""
        self.games.load(0, state_of(snapshot, self.rules), None if seed is None else key_for(seed))
