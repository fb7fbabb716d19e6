"""The cards of a game that is paused, is about to be given up, or has ended."""

from __future__ import annotations

from tetris_cli.play.attempt import Attempt
from tetris_cli.play.bindings import Command
from tetris_cli.play.readouts import figures
from tetris_cli.play.screens.card import Card
from tetris_cli.play.screens.results import add_table
from tetris_cli.play.session import Session, State


def draw_dialog(card: Card, session: Session, center: tuple[int, int]) -> None:
    attempt = session.attempt
    if session.state is State.PAUSED:
        shown = figures(attempt, 0)
        card.title("Paused")
        card.line("  ·  ".join(f"{label} {shown[label]}" for label in attempt.choice.mode.readouts[:2]))
        if not attempt.counts:
            card.line(_why_it_does_not_count(attempt), height=24)
        card.buttons(card.button_for(Command.START, "Continue"), primary=True)
        card.buttons(Command.NEW, Command.MENU, Command.SETTINGS)
    elif session.state is State.ASKING:
        card.title("New game?")
        card.line("The present game will be lost.")
        card.buttons(Command.YES, card.button_for(Command.NEW, "No"), primary=True)
    else:
        _add_summary(card, session)
    card.show(center)


def title_of(attempt: Attempt) -> str:
    """Of a game that has ended."""
    mode = attempt.choice.mode
    if mode.has_opponent:
        return "You win" if attempt.reached_goal else "You lose"
    if not attempt.reached_goal:
        return "Game over"
    return "Time is up" if mode.frames else "Finished"


def _add_summary(card: Card, session: Session) -> None:
    attempt = session.attempt
    shown, mode = figures(attempt, 2), attempt.choice.mode
    measure, other = ("Score", "Time") if mode.measure == "score" else ("Time", "Score")
    card.title(title_of(attempt))
    card.figures([(label, shown[label]) for label in (measure, "Pieces/s")], 30, card.chrome.accent)
    for labels in (
        ("Attack" if mode.has_opponent else other, "Lines", "Pieces"),
        ("Tetrises", "T-spins", "Best combo"),
    ):
        card.figures([(label, shown[label]) for label in labels], 18)
    rank = session.storage.rank(attempt)
    if not attempt.counts:
        card.line(_why_it_does_not_count(attempt))
    elif rank is not None:
        card.line("A new best!" if rank == 1 else f"Number {rank} of your best", card.chrome.accent)
    else:
        card.line("Not among your best" if attempt.result() else "No result this time")
    add_table(card, session)
    card.buttons(card.button_for(Command.START, "New game"), primary=True)
    card.buttons(Command.REPLAY, Command.MENU, Command.QUIT)


def _why_it_does_not_count(attempt: Attempt) -> str:
    cause = "the agent has played" if attempt.assisted else "its pace was changed"
    return f"This game no longer counts: {cause}."
