"""Callouts: the words, such as "T-spin double +1,200", that a lock earns."""

from __future__ import annotations

from dataclasses import dataclass, replace

from tetris_env.actions import SPINS
from tetris_env.live import LockFacts
from tetris_env.render.layout import Layout
from tetris_env.render.pen import Pen
from tetris_env.scene import Scene

SHOWN_MS = 1_100
RISE = 24
LINE_HEIGHT = 30
_ROWS = ("", "single", "double", "triple", "Tetris", "quintuple")
_SPINS = {"none": "", "mini": "mini T-spin", "full": "T-spin"}


@dataclass(frozen=True)
class Callout:
    lines: tuple[str, ...]
    """The lock's name and points, and then whatever else it achieved."""
    depth: float
    """The share of the well above it. It keeps clear of the stack's surface, where the player looks."""
    age_ms: float = 0.0

    @classmethod
    def of(cls, facts: LockFacts, before: Scene, after: Scene) -> Callout | None:
        """Of a move that has locked; `None` for a lock that achieved nothing."""
        if not (facts.rows or facts.spin):
            return None
        name = f"{_SPINS[SPINS[facts.spin]]} {_ROWS[facts.rows]}".strip()
        extras = {
            "Back-to-back": facts.back_to_back,
            f"Combo {facts.combo}": facts.combo,
            "Perfect clear": facts.perfect_clear,
            f"Level {after.level}": after.level > before.level,
        }
        first = f"{name[0].upper()}{name[1:]}   +{after.score - before.score:,}"
        is_high = after.cells[: after.rules.rows - after.rules.height // 2].any()
        return cls((first, *(words for words, earned in extras.items() if earned)), 0.85 if is_high else 0.3)

    def aged(self, ms: float) -> Callout | None:
        return replace(self, age_ms=self.age_ms + ms) if self.age_ms + ms < SHOWN_MS else None


def draw_callout(pen: Pen, layout: Layout, callout: Callout) -> None:
    lift = pen.px(LINE_HEIGHT * (len(callout.lines) - 1) / 2 + RISE * (callout.age_ms / SHOWN_MS) ** 0.5)
    top = layout.well.top + round(callout.depth * layout.well.height) - lift
    for place, words in enumerate(callout.lines):
        center = layout.well.centerx, top + pen.px(LINE_HEIGHT * place)
        pen.pill(words, center, 13 if place else 16, pen.chrome.text if place else pen.chrome.accent)
