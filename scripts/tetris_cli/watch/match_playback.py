"""Runs a match: its pictures, and its replay."""

from __future__ import annotations

import math

from tetris_cli.arcade.commentary import MatchCommentary, short_name
from tetris_cli.arcade.flash import Flash
from tetris_cli.arcade.pictures import MatchPicture
from tetris_cli.watch.match_shows import MatchShow
from tetris_cli.watch.playback import Playback
from tetris_env.render.match import Seat
from tetris_env.render.view import Marks, View


class MatchPlayback(Playback[MatchShow]):
    def step(self) -> None:
        if self.show.finished:
            return
        if outcomes := self.show.step(steer=self.paused or self.speed < math.inf):
            self._suggestions = None
            for flash, outcome in zip(self.flashes, outcomes, strict=True):
                flash.start(outcome.cleared_rows)

    def picture(self) -> MatchPicture:
        show = self.show
        suggestions = self._shown_suggestions()
        names, poses = [short_name(name) for name in show.names], show.poses()
        outlines = tuple(best.cells for best in suggestions), ()
        seats = tuple(
            Seat(pose.scene, name, verdict, Marks(cells, flash.rows, flash.strength))
            for pose, name, verdict, cells, flash in zip(
                poses, names, show.verdicts, outlines, self.flashes, strict=True
            )
        )
        keys, notes = tuple(pose.key for pose in poses), show.notes(names)
        commentary = MatchCommentary(tuple(names), show.seeds[0], show.match.turns, keys, suggestions, notes)
        return MatchPicture(seats, View.of(show.theme), commentary)

    def _begin(self) -> None:
        super()._begin()
        self.flashes = [Flash(), Flash()]

    def _end(self) -> None:
        self.recorder.add_match(self.show.replay())
