"""The cards that explain a spectated game: who plays, the key just pressed, and the best placements."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass
from pathlib import PurePath
from typing import TYPE_CHECKING

from tetris_agents.tbp import PREFIX, names_a_bot
from tetris_cli.arcade.icons import draw_icon
from tetris_cli.arcade.widgets import SIDEBAR_WIDTH, columns
from tetris_env import Action, Rules
from tetris_env.render.backend import pygame
from tetris_env.render.layout import CARD_GAP
from tetris_env.render.pen import Pen
from tetris_env.render.well import rank_color
from tetris_env.replays.format import keys_in
from tetris_env.rules.shapes import Shape, size
from tetris_env.support.text import shortened

if TYPE_CHECKING:
    from tetris_agents.agent import Suggestion

SUGGESTIONS = 3
SUGGESTION_HEIGHT = 38
LONGEST_NAME = 32
NOTE_LINES, NOTE_COLUMNS = 7, 28  # as much as fits in place of the suggestions
KEY_ICONS = {
    Action.LEFT: "left",
    Action.RIGHT: "right",
    Action.ROTATE_CCW: "turn_back",
    Action.ROTATE_CW: "turn",
    Action.SOFT_DROP: "down",
    Action.HARD_DROP: "drop",
    Action.HOLD: "hold",
}


@dataclass(frozen=True)
class Commentary:
    player: str
    seed: int
    last_move: str = ""
    suggestions: tuple[Suggestion, ...] = ()
    notes: tuple[str, ...] = ()  # on how the game ended


@dataclass(frozen=True)
class MatchCommentary:
    players: tuple[str, ...]
    seed: int
    turns: int
    last_moves: tuple[str, ...]
    suggestions: tuple[Suggestion, ...]  # of the first player
    notes: tuple[str, ...]


def short_name(name: str) -> str:
    """Only the last part of a path, or of each path in a bot's command."""
    paths = name.lstrip()[len(PREFIX) :].split() if names_a_bot(name) else [name]
    return shortened(" ".join(PurePath(path).name or path for path in paths), LONGEST_NAME)


def draw_commentary(pen: Pen, column: pygame.Rect, commentary: Commentary, rules: Rules) -> None:
    card = pen.part(column, 0, 0, SIDEBAR_WIDTH, 128)
    pen.box(card, pen.chrome.card)
    pen.heading("Player", card)
    left, room = card.x + pen.px(14), card.width - pen.px(28)
    pen.text(commentary.player, (left, card.y + pen.px(41)), 22, pen.chrome.accent, bold=True, fit=room)
    pen.text(f"Seed {commentary.seed}", (left, card.y + pen.px(66)), 13, pen.chrome.muted, fit=room)
    _draw_keys(pen, pen.part(card, 14, 86, SIDEBAR_WIDTH - 28, 28), commentary.last_move, rules)
    _draw_second_card(pen, column, 128 + CARD_GAP, commentary)


def draw_match_commentary(pen: Pen, column: pygame.Rect, commentary: MatchCommentary, rules: Rules) -> None:
    card = pen.part(column, 0, 0, SIDEBAR_WIDTH, 190)
    pen.box(card, pen.chrome.card)
    pen.heading("Turns", card)
    left, room = card.x + pen.px(14), card.width - pen.px(28)
    pen.text(f"{commentary.turns:,}", (left, card.y + pen.px(41)), 22, pen.chrome.accent, bold=True)
    pen.text(f"Seed {commentary.seed}", (left, card.y + pen.px(64)), 13, pen.chrome.muted, fit=room)
    for top, player, last_move in zip((98, 150), commentary.players, commentary.last_moves, strict=True):
        pen.text(player, (left, card.y + pen.px(top - 11)), 13, fit=room)
        _draw_keys(pen, pen.part(card, 14, top, SIDEBAR_WIDTH - 28, 28), last_move, rules)
    _draw_second_card(pen, column, 190 + CARD_GAP, commentary)


def _draw_second_card(
    pen: Pen, column: pygame.Rect, top: int, commentary: Commentary | MatchCommentary
) -> None:
    card = pen.part(column, 0, top, SIDEBAR_WIDTH, 40 + SUGGESTIONS * SUGGESTION_HEIGHT)
    if commentary.notes:
        _draw_notes(pen, card, commentary.notes)
    elif commentary.suggestions:
        _draw_suggestions(pen, card, commentary.suggestions)


def _draw_notes(pen: Pen, card: pygame.Rect, notes: tuple[str, ...]) -> None:
    """The terminal gets them in full."""
    pen.box(card, pen.chrome.card)
    pen.heading("Result", card)
    lines = [line for note in notes for line in textwrap.wrap(shortened(note, 1_000), NOTE_COLUMNS)]
    if len(lines) > NOTE_LINES:
        lines[NOTE_LINES - 1 :] = ["(the rest is in the terminal)"]
    for place, line in enumerate(lines):
        pen.text(
            line, (card.x + pen.px(14), card.y + pen.px(40 + 16 * place)), 12, fit=card.width - pen.px(28)
        )


def _draw_keys(pen: Pen, row: pygame.Rect, last_move: str, rules: Rules) -> None:
    actions = [action for action in KEY_ICONS if rules.hold or action != Action.HOLD]
    for action, cap in zip(actions, columns(pen, row, len(actions), gap=3), strict=True):
        lit = action in keys_in(last_move)
        pen.box(cap, pen.chrome.accent if lit else pen.chrome.raised, 6)
        draw_icon(pen, KEY_ICONS[action], cap.center, 14, pen.chrome.backdrop if lit else pen.chrome.muted)


def _draw_suggestions(pen: Pen, card: pygame.Rect, suggestions: tuple[Suggestion, ...]) -> None:
    pen.box(card, pen.chrome.card)
    pen.heading("Best placements", card)
    for rank, suggestion in enumerate(suggestions[:SUGGESTIONS]):
        line = pen.part(card, 14, 32 + rank * SUGGESTION_HEIGHT, SIDEBAR_WIDTH - 28, SUGGESTION_HEIGHT)
        _draw_shape(pen, pen.part(line, 0, 3, 32, 32), suggestion.cells, rank)
        where = f"column {min(column for _, column in suggestion.cells)}"
        label = f"hold, {where}" if suggestion.hold else where
        pen.text(label, (line.x + pen.px(42), line.centery), 12, pen.chrome.muted, fit=pen.px(76))
        value = f"{suggestion.value:,.1f}" if abs(suggestion.value) >= 100 else f"{suggestion.value:.2f}"
        pen.text(value, line.midright, 15, align="midright", bold=rank == 0, fit=pen.px(58))


def _draw_shape(pen: Pen, slot: pygame.Rect, cells: Shape, rank: int) -> None:
    top, left = map(min, zip(*cells, strict=True))
    shape = tuple((row - top, column - left) for row, column in cells)
    height, width = size(shape)
    side = slot.width // max(4, height, width)
    x, y = slot.centerx - width * side // 2, slot.centery - height * side // 2
    for row, column in shape:
        cell = pygame.Rect(x + column * side, y + row * side, side - 1, side - 1)
        pygame.draw.rect(pen.surface, rank_color(pen.chrome, rank), cell)
