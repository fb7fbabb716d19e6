"""The cards that explain a spectated game: who plays, the key just pressed, and the best placements."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass
from pathlib import PurePath
from typing import TYPE_CHECKING

from tetris_agents.tbp import PREFIX, names_a_bot
from tetris_cli.arcade.icons import draw_icon
from tetris_cli.arcade.widgets import SIDEBAR_WIDTH, columns, is_band
from tetris_env import Action, Rules
from tetris_env.render.backend import pygame
from tetris_env.render.layout import CARD_GAP
from tetris_env.render.pen import Pen
from tetris_env.render.well import rank_color
from tetris_env.replays.words import keys_in
from tetris_env.rules.shapes import Shape, size
from tetris_env.support.text import shortened

if TYPE_CHECKING:
    from tetris_agents.agent import Suggestion

SUGGESTIONS = 3
SUGGESTION_HEIGHT = 38
LONGEST_NAME = 32
NOTE_LINES, NOTE_COLUMNS = 7, 28  # as much as fits in place of the suggestions
COMPACT_NOTE_LINES = 3
NOTE_HEIGHT = 16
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
    is_replay: bool = False


@dataclass(frozen=True)
class MatchCommentary:
    players: tuple[str, ...]
    seed: int
    turns: int
    last_moves: tuple[str, ...]
    suggestions: tuple[Suggestion, ...]  # of the first player
    notes: tuple[str, ...]


AnyCommentary = Commentary | MatchCommentary


def short_name(name: str) -> str:
    """Only the last part of a path, or of each path in a bot's command."""
    paths = name.lstrip()[len(PREFIX) :].split() if names_a_bot(name) else [name]
    return shortened(" ".join(PurePath(path).name or path for path in paths), LONGEST_NAME)


def band_halves(pen: Pen, band: pygame.Rect) -> list[pygame.Rect]:
    """The commentary has the first."""
    return columns(pen, band, 2)


def draw_commentary(pen: Pen, sidebar: pygame.Rect, commentary: AnyCommentary, rules: Rules) -> None:
    if not is_band(sidebar):
        card = pen.part(sidebar, 0, 0, SIDEBAR_WIDTH, 128 if isinstance(commentary, Commentary) else 190)
        _draw_first_card(pen, card, commentary, rules)
        _draw_second_card(pen, (card.left, card.bottom + pen.px(CARD_GAP)), commentary)
    elif isinstance(commentary, Commentary) and commentary.is_replay:  # It never has a second card.
        _draw_first_card(pen, band_halves(pen, sidebar)[0], commentary, rules)
    else:
        _draw_compact_card(pen, band_halves(pen, sidebar)[0], commentary, rules)


def _draw_first_card(pen: Pen, card: pygame.Rect, commentary: AnyCommentary, rules: Rules) -> None:
    pen.box(card, pen.chrome.card)
    left, room = card.x + pen.px(14), card.width - pen.px(28)
    if isinstance(commentary, Commentary):
        heading, headline = "Replay" if commentary.is_replay else "Player", commentary.player
        _draw_keys(
            pen, pygame.Rect(left, card.bottom - pen.px(42), room, pen.px(28)), commentary.last_move, rules
        )
    else:
        heading, headline = "Turns", f"{commentary.turns:,}"
        for top, player, last_move in zip((98, 150), commentary.players, commentary.last_moves, strict=True):
            pen.text(player, (left, card.y + pen.px(top - 11)), 13, fit=room)
            _draw_keys(pen, pen.part(card, 14, top, SIDEBAR_WIDTH - 28, 28), last_move, rules)
    pen.heading(heading, card)
    pen.text(headline, (left, card.y + pen.px(41)), 22, pen.chrome.accent, bold=True, fit=room)
    pen.text(f"Seed {commentary.seed}", (left, card.y + pen.px(65)), 13, pen.chrome.muted, fit=room)


def _draw_second_card(pen: Pen, corner: tuple[int, int], commentary: AnyCommentary) -> None:
    second = pygame.Rect(corner, (pen.px(SIDEBAR_WIDTH), 0))
    if commentary.notes:
        lines = _note_lines(commentary.notes, NOTE_LINES)
        second.height = pen.px(42 + NOTE_HEIGHT * len(lines))
        pen.box(second, pen.chrome.card)
        pen.heading("Result", second)
        _draw_notes(pen, second, 40, lines)
    elif commentary.suggestions:
        second.height = pen.px(40 + SUGGESTIONS * SUGGESTION_HEIGHT)
        _draw_suggestions(pen, second, commentary.suggestions)


def _draw_compact_card(pen: Pen, card: pygame.Rect, commentary: AnyCommentary, rules: Rules) -> None:
    pen.box(card, pen.chrome.card)
    left, width, room = card.x + pen.px(14), card.width / pen.unit - 28, card.width - pen.px(28)
    seed = f"Seed {commentary.seed}"
    if isinstance(commentary, Commentary):
        pen.text(commentary.player, (left, card.y + pen.px(20)), 18, pen.chrome.accent, bold=True, fit=room)
        pen.text(seed, (left, card.y + pen.px(41)), 12, pen.chrome.muted, fit=room)
        key_rows = [(55, commentary.last_move)]
    else:
        y, turn = card.y + pen.px(17), f"Turn {commentary.turns:,}"
        pen.text(turn, (left, y), 16, pen.chrome.accent, bold=True, fit=room * 2 // 5)
        pen.text(seed, (left + room, y), 12, pen.chrome.muted, align="midright", fit=room * 11 // 20)
        key_rows = list(zip((32, 58), commentary.last_moves, strict=True))
    for top, last_move in key_rows:
        _draw_keys(pen, pen.part(card, 14, top, width, 23), last_move, rules)
    _draw_notes(pen, card, 98, _note_lines(commentary.notes, COMPACT_NOTE_LINES))
    places = columns(pen, pen.part(card, 14, 88, width, 32), SUGGESTIONS)
    for rank, (place, suggestion) in enumerate(zip(places, commentary.suggestions, strict=False)):
        slot = pen.part(place, place.width / pen.unit / 2 - 16, 0, 32, 32)
        _draw_shape(pen, slot, suggestion.cells, rank)
        at = place.centerx, place.bottom + pen.px(11)
        pen.text(_value_text(suggestion), at, 13, align="center", bold=rank == 0, fit=place.width)


def _note_lines(notes: tuple[str, ...], most: int) -> list[str]:
    """The terminal gets them in full."""
    lines = [line for note in notes for line in textwrap.wrap(shortened(note, 1_000), NOTE_COLUMNS)]
    return lines if len(lines) <= most else [*lines[: most - 1], "(the rest is in the terminal)"]


def _draw_notes(pen: Pen, card: pygame.Rect, top: int, lines: list[str]) -> None:
    for place, line in enumerate(lines):
        at = card.x + pen.px(14), card.y + pen.px(top + NOTE_HEIGHT * place)
        pen.text(line, at, 12, fit=card.width - pen.px(28))


def _value_text(suggestion: Suggestion) -> str:
    return f"{suggestion.value:,.1f}" if abs(suggestion.value) >= 100 else f"{suggestion.value:.2f}"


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
        pen.text(_value_text(suggestion), line.midright, 15, align="midright", bold=rank == 0, fit=pen.px(58))


def _draw_shape(pen: Pen, slot: pygame.Rect, cells: Shape, rank: int) -> None:
    top, left = map(min, zip(*cells, strict=True))
    shape = tuple((row - top, column - left) for row, column in cells)
    height, width = size(shape)
    side = slot.width // max(4, height, width)
    x, y = slot.centerx - width * side // 2, slot.centery - height * side // 2
    for row, column in shape:
        cell = pygame.Rect(x + column * side, y + row * side, side - 1, side - 1)
        pygame.draw.rect(pen.surface, rank_color(pen.chrome, rank), cell)
