"""A game as the picture that the window or a movie shows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tetris_cli.arcade.pictures import AnyPicture, MatchPicture, Picture
from tetris_cli.play.attempt import Attempt
from tetris_cli.play.feedback import Feedback
from tetris_cli.play.readouts import figures, opponent_readouts, result_text
from tetris_cli.play.settings import Settings
from tetris_cli.play.storage import Storage
from tetris_env.render import Theme
from tetris_env.render.match import Seat
from tetris_env.render.view import Readouts, View, verdicts

if TYPE_CHECKING:
    from tetris_agents.agent import Suggestion


def view_of(theme: Theme, settings: Settings) -> View:
    ghost = theme.ghost if settings.ghost is None else settings.ghost
    guide_line = theme.guide_line if settings.guide_line is None else settings.guide_line
    return View(theme, settings.show_hidden, ghost, guide_line, headroom=True, portrait=True)


def picture_of(
    attempt: Attempt, view: View, feedback: Feedback, hint: Suggestion | None, storage: Storage, decimals: int
) -> AnyPicture:
    shown = figures(attempt, 2 if attempt.ended else decimals)
    readouts = tuple((label, shown[label]) for label in attempt.choice.mode.readouts) + _best(
        attempt, storage
    )
    marks = feedback.flashes[0].marks(() if hint is None else (hint.cells,), readouts)
    if (seat := attempt.opponent) is None:
        return Picture(attempt.scene, view, marks)
    opponent_marks = feedback.flashes[1].marks((), opponent_readouts(attempt, seat.scene))
    ours, theirs = verdicts((attempt.scene, seat.scene))
    return MatchPicture(
        (Seat(attempt.scene, "You", ours, marks), Seat(seat.scene, seat.name, theirs, opponent_marks)), view
    )


def _best(attempt: Attempt, storage: Storage) -> Readouts:
    results, old = storage.results(attempt), storage.old_best_score(attempt.choice)
    if old is not None and not (results and results[0].score >= old):
        return (("Best in 1.0", f"{old:,}"),)
    return (("Best", result_text(attempt.choice.mode, results[0]) if results else "-"),)
