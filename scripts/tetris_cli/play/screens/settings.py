"""The settings screen: a page for the handling, and one for the keys."""

from __future__ import annotations

import functools
import math
from collections.abc import Hashable

from tetris_cli.arcade.keys import key_label
from tetris_cli.arcade.widgets import ARROW_KEYS
from tetris_cli.play.bindings import LABELS, Command
from tetris_cli.play.rates import INSTANT, USUAL_REPEAT_DELAY, USUAL_REPEAT_RATE
from tetris_cli.play.screens.card import Button, Card, Field
from tetris_cli.play.screens.form import STEPS, Form
from tetris_cli.play.screens.orders import Adjust, KeySlot
from tetris_cli.play.settings import HANDLING
from tetris_env.render.backend import pygame

SLOTS = 3
KEY_ROW_HEIGHT = 21
RESET = Adjust("reset", 1)
_USUAL = {"repeat_delay": USUAL_REPEAT_DELAY, "repeat_rate": USUAL_REPEAT_RATE, "soft_drop_rate": 0}
_VALUES: dict[str, tuple[float, ...]] = {
    "repeat_delay": tuple(range(0, 501, 10)),
    "repeat_rate": (5, 10, 15, 20, 30, 40, 60, 120, 200, math.inf),
    "soft_drop_rate": (0, 5, 10, 20, 30, 60, 120, 300, math.inf),  # 0 stands for the usual one
}


class SettingsScreen(Form):
    repeating = ("repeat_delay",)
    shows_keys = False
    place = 0
    """Among the keys of the selected command."""
    awaits_key = False

    def row_names(self) -> list[str]:
        return [
            "page",
            *(map(str, Command) if self.shows_keys else (*HANDLING, "countdown", "sound")),
            RESET.field,
        ]

    def key(self, key: str) -> bool:
        """Return whether the screen stays open. Its own keys are fixed, so that no binding can lock it."""
        is_key_row = self.selected in list(Command)
        if self.awaits_key:
            self.awaits_key = False
            if key != "esc":
                self._bind([key])
        elif key in ARROW_KEYS:
            self.arrow(key, key)
        elif key in ("backspace", "delete") and is_key_row:
            self._bind([])
        elif key in ("enter", "kp_enter"):
            self.awaits_key = is_key_row
            if self.selected == RESET.field:
                self.change(RESET)
            return is_key_row or self.selected == RESET.field
        else:
            return key != "esc"
        return True

    def arrow(self, direction: str, source: Hashable) -> None:
        if direction in STEPS and self.selected in list(Command):
            self.place = (self.place + STEPS[direction]) % SLOTS
        elif direction not in STEPS or self.selected != RESET.field:
            super().arrow(direction, source)

    def pick(self, slot: KeySlot) -> None:
        if self.shows_keys:
            self.selected, self.place, self.awaits_key = slot.command, slot.place, True

    def change(self, change: Adjust) -> None:
        preferences, self.awaits_key = self.session.preferences, False
        if change.field == "page":
            self.shows_keys = not self.shows_keys
        elif change.field == "countdown":
            preferences.change(countdown=not preferences.current.countdown)
        elif change.field == "sound":  # A narrow window has no room for its switch.
            self.session.do(Command.SOUND)
        elif change == RESET and self.shows_keys:
            preferences.reset_keys()
        elif change == RESET:
            preferences.change(countdown=True, **dict.fromkeys(HANDLING))
            if not preferences.current.sound:
                self.session.do(Command.SOUND)
        else:
            present, values = self._value(change.field), _VALUES[change.field][:: change.step]
            value = next((each for each in values if (each - present) * change.step > 0), present)
            preferences.change(**{change.field: None if value == _USUAL[change.field] else value})

    def draw(self, card: Card) -> None:
        card.title("Settings", 40)
        card.field(Field("page", "Page", "Keys" if self.shows_keys else "Handling"), self.selected == "page")
        if self.shows_keys:
            for command in Command:
                card.add(KEY_ROW_HEIGHT, functools.partial(self._draw_keys, card, command))
            advice = "Enter or a click sets a key. Delete clears it."
            card.line("Press the new key, or Esc." if self.awaits_key else advice, height=26)
        else:
            for field in self._handling_fields():
                card.field(field, field.name == self.selected)
            if self.session.attempt.choice.rules.timing is not None:
                card.line("These rules keep a handling of their own.", card.chrome.accent)
        is_selected = self.selected == RESET.field
        reset = Button(RESET, "Reset this page", "Enter" * is_selected)
        card.buttons(reset, Button(Command.SETTINGS, "Back", "Esc"), primary=is_selected)
        card.show(card.pen.surface.get_rect().center)

    def _value(self, name: str) -> float:
        value: float | None = getattr(self.session.preferences.current, name)
        return _USUAL[name] if value is None else value

    def _handling_fields(self) -> list[Field]:
        delay, repeat, soft_drop = map(self._value, HANDLING)
        settings = self.session.preferences.current
        countdown, sound = ("on" if on else "off" for on in (settings.countdown, settings.sound))
        return [
            Field(
                "repeat_delay",
                "Repeat delay",
                f"{delay} ms",
                "How long a held key waits before it repeats (DAS).",
            ),
            Field("repeat_rate", "Repeat rate", _rate_text(repeat), "How fast it repeats then (ARR)."),
            Field("soft_drop_rate", "Soft drop", _rate_text(soft_drop), "How fast Down lowers the piece."),
            Field("countdown", "Countdown", countdown, "Before a game starts or goes on."),
            Field("sound", "Sound", sound),
        ]

    def _bind(self, keys: list[str]) -> None:
        """Put them, one or none, in the selected slot."""
        command, preferences = Command(self.selected), self.session.preferences
        bound = list(preferences.bindings[command])
        bound[self.place : self.place + 1] = keys
        preferences.rebind(command, bound)

    def _draw_keys(self, card: Card, command: Command, row: pygame.Rect) -> None:
        pen, is_selected = card.pen, self.selected == command
        labels = [*map(_full_label, self.session.preferences.bindings[command]), *[""] * SLOTS]
        card.highlight(row, is_selected)
        pen.text(LABELS[command], row.midleft, 13, card.chrome.text if is_selected else card.chrome.muted)
        for place in range(SLOTS):
            rect = pen.part(row, 104 + 77 * place, 1, 74, KEY_ROW_HEIGHT - 2)
            is_chosen = is_selected and place == self.place
            card.panel.button(rect, KeySlot(command, place), primary=is_chosen)
            label = "?" if is_chosen and self.awaits_key else labels[place]
            card.centered(label, rect, 12, card.chrome.backdrop if is_chosen else None, bold=True)


def _rate_text(rate: float) -> str:
    return INSTANT if rate == math.inf else f"{rate:g} a second" if rate else "usual"


def _full_label(key: str) -> str:
    """Here the two Shift keys must be told apart."""
    label = key_label(key)
    return f"{key[0].upper()} {label}" if key[1:] == label.lower() else label
