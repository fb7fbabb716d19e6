"""Callouts: the words, such as "Double +300", that rise from cleared rows."""

from __future__ import annotations

from dataclasses import dataclass

from tetris_env.render.layout import Layout
from tetris_env.render.pen import Pen
from tetris_env.scene import Scene

SHOWN_MS = 900
RISE = 36
NAMES = ("", "Double", "Triple", "Quadruple", "Quintuple")


@dataclass(frozen=True)
class Callout:
    words: str
    row: int
    age_ms: float = 0.0

    @classmethod
    def of(cls, rows: tuple[int, ...], before: Scene, after: Scene) -> Callout:
        parts = [NAMES[len(rows) - 1], f"+{after.score - before.score:,}"]
        if after.level > before.level:
            parts.append(f"Level {after.level}")
        return cls("   ".join(parts).strip(), min(rows))

    def aged(self, ms: float) -> Callout | None:
        return Callout(self.words, self.row, self.age_ms + ms) if self.age_ms + ms < SHOWN_MS else None


def draw_callout(pen: Pen, layout: Layout, callout: Callout, rows: int) -> None:
    depth = (callout.row - layout.first_row) / (rows - layout.first_row)
    lift = pen.px(24 + RISE * (callout.age_ms / SHOWN_MS) ** 0.5)
    center = (layout.well.centerx, max(pen.px(32), layout.well.y + round(depth * layout.well.height) - lift))
    pen.pill(callout.words, center, 16, pen.chrome.accent)
