"""Runs a match by turns: its pictures, and its replay."""

from __future__ import annotations

import math
from typing import TypeVar

from tetris_cli.arcade.commentary import MatchCommentary, short_name
from tetris_cli.arcade.pictures import MatchPicture
from tetris_cli.watch.match_shows import MatchShow
from tetris_cli.watch.playback import Playback
from tetris_env.render.match import Seat
from tetris_env.render.view import View

ShownMatch = TypeVar("ShownMatch", bound=MatchShow)


class MatchPlayback(Playback[ShownMatch]):
    boards = 2

    def picture(self) -> MatchPicture:
        show = self.show
        suggestions = self._shown_suggestions()
        names, poses = [short_name(name) for name in show.names], show.poses()
        outlines = tuple(best.cells for best in suggestions), ()
        seats = tuple(
            Seat(pose.scene, name, verdict, flash.marks(cells))
            for pose, name, verdict, cells, flash in zip(
                poses, names, show.verdicts, outlines, self.flashes, strict=True
            )
        )
        keys, notes = tuple(pose.key for pose in poses), show.notes(names)
        commentary = MatchCommentary(tuple(names), show.seeds[0], show.match.turns, keys, suggestions, notes)
        return MatchPicture(seats, View.of(show.theme), commentary)

    def _step(self) -> None:
        if outcomes := self.show.step(steer=self.paused or self.speed < math.inf):
            self._suggestions = None
            for flash, outcome, game in zip(self.flashes, outcomes, self.show.match.games, strict=True):
                if outcome.cleared_rows or flash.rows:
                    flash.start(outcome.cleared_rows, game.scene())

    def _end(self) -> None:
        self.recorder.add_match(self.show.replay())
