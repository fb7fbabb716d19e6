"""The table of best results: on a screen of its own, and in a game's summary."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from tetris_cli.arcade.clock import pace_text
from tetris_cli.play.bindings import Command
from tetris_cli.play.readouts import result_text
from tetris_cli.play.results import TABLE_LENGTH
from tetris_cli.play.screens.card import Button, Card
from tetris_cli.play.session import Session
from tetris_env.render.backend import pygame
from tetris_env.render.themes import Color

ROW_HEIGHT = 24
_RIGHT_EDGES = (12, 104, 166, 236, 332)


def draw_results(card: Card, session: Session) -> None:
    choice = session.attempt.choice
    rules = choice.rules
    card.title("Best results")
    card.line(f"{choice.mode.title}  ·  {rules.width} by {rules.height}  ·  {choice.difficulty}", height=24)
    if choice.mode.has_opponent:
        card.line(f"Wins against {choice.opponent_name}, at {choice.opponent_pace:g} pieces/s", height=24)
    card.add(8)
    add_table(card, session)
    card.buttons(Button(Command.RESULTS, "Back", "Esc"), primary=True)
    card.show(card.pen.surface.get_rect().center)


def add_table(card: Card, session: Session) -> None:
    """The present game's row stands out."""
    attempt, storage, chrome = session.attempt, session.storage, card.chrome
    mode, results = attempt.choice.mode, storage.results(attempt)

    def add_row(cells: Sequence[str], size: int, color: Color, is_own: bool = False) -> None:
        card.add(ROW_HEIGHT, functools.partial(_draw_row, card, cells, size, color, is_own))

    add_row(("", mode.measure.upper(), "LINES", "PIECES/S", "DATE"), 11, chrome.muted)
    for rank, result in enumerate(results, 1):
        pace = pace_text(result.pieces, result.frames)
        is_own = rank == storage.rank(attempt)
        cells = str(rank), result_text(mode, result), f"{result.lines:,}", pace, result.date
        add_row(cells, 14, chrome.accent if is_own else chrome.text, is_own)
    for rank in range(len(results), TABLE_LENGTH):
        add_row((str(rank + 1), "-", "", "", ""), 14, chrome.muted)
    if (old := storage.old_best_score(attempt.choice)) is not None:
        card.line(f"Best in release 1.0, at any difficulty:  {old:,}", height=ROW_HEIGHT)
    card.add(6)


def _draw_row(
    card: Card, cells: Sequence[str], size: int, color: Color, is_own: bool, row: pygame.Rect
) -> None:
    pen = card.pen
    card.highlight(row, is_own)
    for words, left, right in zip(cells, (-6, *_RIGHT_EDGES), _RIGHT_EDGES, strict=False):
        at, room = (row.x + pen.px(right), row.centery), max(1, pen.px(right - left - 6))
        pen.text(words, at, size, color, align="midright", fit=room)
