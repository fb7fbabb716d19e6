"""The strip under a replay: the time, the length, and a track that takes a click or a drag."""

from __future__ import annotations

from tetris_cli.arcade.clock import clock_text
from tetris_cli.arcade.pointer import MOUSE, Pointer
from tetris_cli.watch.controls import Control
from tetris_env.render.backend import pygame
from tetris_env.render.pen import Pen
from tetris_env.render.themes import mix
from tetris_env.rules.timing import frames_in

HEIGHT = 44
NATURAL_SIZE = (440, 724)  # of the window, at one pixel a unit
MARGIN = 12
CARD_HEIGHT = 34
DIGIT_WIDTH = 8.5


def timeline_unit(size: tuple[int, int]) -> float:
    """It has its own, so that it stays large enough to hit under a wide picture."""
    return min(size[0] / NATURAL_SIZE[0], size[1] / NATURAL_SIZE[1])


class Timeline:
    def __init__(self, pointer: Pointer[Control]) -> None:
        self.track = pygame.Rect(0, 0, 0, 0)  # as last drawn
        self._pointer = pointer

    @property
    def is_held(self) -> bool:
        return Control.TIMELINE in self._pointer.held.values()

    def share_of(self, event: pygame.event.Event) -> float | None:
        """How far along the track the event takes the knob, if it does. The pointer has had the event."""
        if event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEMOTION):
            source, x = MOUSE, event.pos[0]
        elif event.type in (pygame.FINGERDOWN, pygame.FINGERMOTION):
            source, x = event.finger_id, event.x * self._pointer.window_size[0]
        else:
            return None
        if self._pointer.held.get(source) is not Control.TIMELINE:
            return None
        return float(min(max((x - self.track.left) / max(1, self.track.width), 0), 1))

    def draw(self, pen: Pen, strip: pygame.Rect, ms: float, shown_ms: float, length_ms: float) -> None:
        """The knob is at `ms`. The bar ends at `shown_ms`, which lags on the way to a far place."""
        chrome = pen.chrome
        card = pen.part(strip, MARGIN, 0, strip.width / pen.unit - 2 * MARGIN, CARD_HEIGHT)
        pen.box(card, chrome.card)
        now, length = (clock_text(round(frames_in(each)), 0) for each in (ms, length_ms))
        room, inset = pen.px(DIGIT_WIDTH * len(length)), pen.px(14)
        pen.text(now, (card.left + inset, card.centery), 14, bold=True)
        pen.text(length, (card.right - inset, card.centery), 14, chrome.muted, align="midright")

        track = self.track = pygame.Rect(0, 0, max(1, card.width - 2 * (room + 2 * inset)), max(1, pen.px(6)))
        track.center = card.center
        grip = pygame.Rect(track.left - inset, strip.top, track.width + 2 * inset, strip.height)
        self._pointer.buttons.append((grip, Control.TIMELINE))
        shown_width, knob_width = (
            round(track.width * min(1, each / length_ms)) if length_ms else 0 for each in (shown_ms, ms)
        )
        pen.box(track, mix(chrome.raised, chrome.muted, 0.2))
        pen.box(pygame.Rect(track.topleft, (shown_width, track.height)), chrome.accent)
        side = 2 * pen.px(9 if self.is_held or grip.collidepoint(self._pointer.position) else 7)
        knob = pygame.Rect(0, 0, side, side)
        knob.center = track.left + knob_width, track.centery
        pen.box(knob, chrome.text)
