"""The three kinds of replay as they run: a game, a match in real time, and a match by turns."""

from __future__ import annotations

from dataclasses import replace
from typing import TypeVar

from tetris_cli.arcade.clock import clock_text, pace_text
from tetris_cli.arcade.commentary import Commentary, short_name
from tetris_cli.arcade.pictures import MatchPicture, Picture
from tetris_cli.watch.match_playback import MatchPlayback
from tetris_cli.watch.match_replay_show import MatchReplayShow
from tetris_cli.watch.playback import GamePlayback
from tetris_cli.watch.replay_playback import ReplayPlayback
from tetris_cli.watch.replay_shows import LiveMatchReplayShow, ReplayShow
from tetris_env.render.match import Seat
from tetris_env.render.view import MATCH_TOTALS, Readouts, View
from tetris_env.replays.live_matches import seat_of
from tetris_env.rules.timing import frames_in
from tetris_env.scene import Scene

ShownWords = TypeVar("ShownWords", bound=ReplayShow)


class _WordsPlayback(ReplayPlayback[ShownWords]):
    def _end(self) -> None:
        super()._end()
        self.recorder.add_replay(self.show.replay())


class GameReplayPlayback(_WordsPlayback[ReplayShow], GamePlayback[ReplayShow]):
    def picture(self) -> Picture:
        picture, show = super().picture(), self.show
        readouts = _readouts(show, picture.scene, 0, picture.view.totals) if show.is_timed else ()
        return replace(picture, marks=replace(picture.marks, readouts=readouts), commentary=_commentary(show))

    def _step(self) -> None:
        self._show_move(self.show.step())


class LiveMatchPlayback(_WordsPlayback[LiveMatchReplayShow]):
    boards = 2

    def picture(self) -> MatchPicture:
        show = self.show
        names = "Player", short_name(show.opponent_name)
        seats = tuple(
            Seat(
                scene, names[seat], verdict, flash.marks(readouts=_readouts(show, scene, seat, MATCH_TOTALS))
            )
            for seat, (scene, verdict, flash) in enumerate(
                zip(show.match.scenes(), show.verdicts, self.flashes, strict=True)
            )
        )
        return MatchPicture(seats, View.of(show.opening.theme), _commentary(show))

    def _step(self) -> None:
        move = self.show.step()
        if move.outcome.locked:
            seat = seat_of(move.word)
            self.flashes[seat].start(move.outcome.cleared_rows, self.show.match.games[seat].scene())


class MatchReplayPlayback(ReplayPlayback[MatchReplayShow], MatchPlayback[MatchReplayShow]):
    def _step_back(self) -> None:
        if self.show.poses_shown:
            self.show.show_poses(self.show.poses_shown - 1)
        elif self.show.moves_made:
            super()._step_back()
            self.show.show_poses(None)


def _commentary(show: ReplayShow) -> Commentary:
    title = (show.opening.mode or "game").replace("-", " ").capitalize()
    return Commentary(title, show.opening.seed, show.last_word, is_replay=True)


def _readouts(show: ReplayShow, scene: Scene, seat: int, totals: tuple[str, ...]) -> Readouts:
    frames = round(frames_in(show.ms))
    return (
        *((name.capitalize(), f"{getattr(scene, name):,}") for name in totals),
        *([] if seat else [("Time", clock_text(frames, 2 if show.finished else 1))]),
        ("Pieces/s", pace_text(scene.pieces - show.first_pieces[seat], frames, is_running=not show.finished)),
    )
