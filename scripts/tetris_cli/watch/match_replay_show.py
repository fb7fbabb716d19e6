"""The replay of a match by turns."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Self

from tetris_cli.watch.match_shows import MatchShow
from tetris_cli.watch.rewinder import Rewindable
from tetris_cli.watch.shows import STEP_MS
from tetris_env.game import Outcome
from tetris_env.replays.matches import MatchReplay
from tetris_env.versus import Match

TURN_MS = 6 * STEP_MS["keys"]
"""However many keys it has, so that the length is known without finding them all."""


class MatchReplayShow(MatchShow, Rewindable):
    """Its moves are the turns, and after them any forfeit."""

    def __init__(self, replay: MatchReplay) -> None:
        first, second = replay.players
        match = Match(replay.rules, replay.actions, 0, max_pieces=replay.max_pieces)
        super().__init__(match, (first.name, second.name), replay.max_pieces, replay.theme)
        self.seeds, self.forfeits = (first.seed, second.seed), (None, None)
        self._replay, self._reasons = replay, (first.forfeit, second.forfeit)
        self._move_count = replay.turns + (self._reasons != (None, None))
        self.moves_made, self.length_ms = 0, self._move_count * TURN_MS
        match.reset(self.seeds)
        self._begin_turn()

    @property
    def finished(self) -> bool:
        return self.match.ended or self.moves_made >= self._move_count

    @property
    def ms(self) -> float:
        in_turn = STEP_MS["keys"] + (self.poses_shown - 1) * self.wait_ms if self.poses_shown else 0
        return self.moves_made * TURN_MS + in_turn

    @property
    def wait_ms(self) -> float:
        """The first pose takes the usual time, and the others and the lock share the rest."""
        if self._chosen is None or not self.poses_shown:
            return STEP_MS["keys"]
        return (TURN_MS - STEP_MS["keys"]) / self._pose_count(self._chosen)

    @property
    def next_move_ms(self) -> float:
        return (self.moves_made + 1) * TURN_MS

    def skip(self) -> None:
        self.step(steer=False)

    def show_poses(self, count: int | None) -> None:
        """Go to that pose of this turn; `None` is the last."""
        if self.moves_made < self._replay.turns and (chosen := self._choice()):
            self.poses_shown = self._pose_count(chosen) if count is None else count

    def state(self) -> Any:
        return self.match.clone_state(), self.moves_made, self.forfeits

    def restore(self, state: Any) -> None:
        snapshot, self.moves_made, self.forfeits = state
        self.match.restore_state(snapshot)
        self._begin_turn()

    def twin(self) -> Self:
        return type(self)(self._replay)

    def check_result(self, path: Path) -> None:
        if self.replay() != self._replay:
            raise ValueError(f"{path} was changed or damaged: its actions do not lead to its result.")

    def _choose(self) -> tuple[int, int] | None:
        first, second = self._replay.players
        if self.moves_made < self._replay.turns:
            return first.actions[self.moves_made], second.actions[self.moves_made]
        self.moves_made, self.forfeits = self.moves_made + 1, self._reasons
        self.match.resign(*(seat for seat, reason in enumerate(self._reasons) if reason is not None))
        return None

    def _play_turn(self, actions: tuple[int, int]) -> tuple[Outcome, Outcome]:
        self.moves_made += 1
        return self.match.play(*actions)

    def _actions_of(self, seat: int) -> tuple[int, ...]:
        return self._replay.players[seat].actions[: self.moves_made]
