"""The first screen, where a player picks the mode, the rules and the difficulty."""

from __future__ import annotations

from tetris_cli.arcade.clock import clock_text
from tetris_cli.play.bindings import Command
from tetris_cli.play.choice import RULES_ON_SCREEN, Choice
from tetris_cli.play.readouts import result_text
from tetris_cli.play.screens.card import Card, Field
from tetris_cli.play.screens.form import Form
from tetris_cli.play.screens.orders import Adjust
from tetris_env import PRESETS
from tetris_env.rules import RULE_FIELDS
from tetris_env.rules.scoring import SCORINGS

PRESET_SUMMARIES = {
    "big": "A wide board, whose walls pass a piece to the other side.",
    "stone": "No preview, and pieces appear anywhere.",
    "compact": "A short board, where pieces drift as they turn.",
    "mini": "A tiny board, where pieces appear already turned.",
    "basic": "The familiar 10 by 20, dealt from a bag.",
    "guideline": "The modern game: hold, wall kicks and T-spins.",
    "research": "The setting of the papers on Tetris agents: no preview.",
    "nes": "The classic game, frame for frame: no hold, no hard drop.",
}
TALLEST = 580


class FirstScreen(Form):
    repeating = (*RULES_ON_SCREEN, "opponent_pace")

    def row_names(self) -> list[str]:
        return [field.name for field in self.fields()]

    def change(self, change: Adjust) -> None:
        self.session.choose(self.session.lobby.choice.adjusted(*change))

    def fields(self) -> list[Field]:
        choice = self.session.lobby.choice
        rules = choice.rules
        fields = [
            Field("mode", "Mode", choice.mode.title, choice.mode.summary),
            _preset_field(choice),
            Field("width", "Width", str(rules.width)),
            Field("height", "Height", str(rules.height)),
            Field(
                "start_level", "Starting level", str(SCORINGS[rules.scoring].lowest_level + rules.start_level)
            ),
            Field("difficulty", "Difficulty", choice.difficulty),
        ]
        if choice.mode.has_opponent:
            note = "" if choice.opponent_nodes else "The agent here is search. For rival, pick guideline."
            fields.append(Field("opponent_pace", "Agent's pace", f"{choice.opponent_pace:g} pieces/s", note))
            if choice.opponent_nodes:
                fields.append(Field("opponent_strength", "Agent's strength", choice.opponent_strength))
        return fields

    def draw(self, card: Card) -> None:
        attempt = self.session.attempt
        card.title("BigTetris")
        for field in self.fields():
            card.field(field, field.name == self.selected)
        would_stop_counting = attempt.progress.table not in ("", attempt.table) and not attempt.assisted
        if would_stop_counting:
            card.line("With this change, the saved game will not count.", card.chrome.accent)
        else:
            card.line(self._status())
        start = card.button_for(Command.START, "Continue" if attempt.begun else "")
        card.buttons(start, *[Command.NEW] * attempt.begun, primary=True)
        card.buttons(Command.RESULTS, Command.SETTINGS, Command.QUIT)
        card.show(card.pen.surface.get_rect().center, TALLEST)

    def _status(self) -> str:
        attempt, storage = self.session.attempt, self.session.storage
        if attempt.begun:
            clock, scene = clock_text(attempt.progress.frames, 0), attempt.scene
            return f"Saved game:  {clock}  ·  Lines {scene.lines:,}  ·  Score {scene.score:,}"
        results = storage.results(attempt)
        return f"Best:  {result_text(attempt.choice.mode, results[0])}" if results else "No result yet"


def _preset_field(choice: Choice) -> Field:
    preset = PRESETS[choice.preset]
    changed = [
        name
        for name in RULE_FIELDS
        if name not in RULES_ON_SCREEN and getattr(choice.rules, name) != getattr(preset, name)
    ]
    if changed:
        others = f", and {len(changed) - 2} more" if len(changed) > 2 else ""
        return Field(
            "preset", "Preset", "custom", f"{choice.preset}, with its own {', '.join(changed[:2])}{others}."
        )
    return Field("preset", "Preset", choice.preset, PRESET_SUMMARIES[choice.preset])
