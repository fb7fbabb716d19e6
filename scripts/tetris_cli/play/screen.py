"""The game's picture: the scene, the sidebar of buttons and keys, and any dialog or notice."""

from __future__ import annotations

from tetris_cli.arcade.pointer import Pointer
from tetris_cli.arcade.widgets import SIDEBAR_WIDTH, KeyRow, Panel, columns
from tetris_cli.play.bindings import BUTTONS, Bindings, Command
from tetris_cli.play.callouts import draw_callout
from tetris_cli.play.dialogs import draw_dialog
from tetris_cli.play.menu import Adjust
from tetris_cli.play.session import Session, State
from tetris_env import PRESETS
from tetris_env.render import THEMES
from tetris_env.render.backend import pygame
from tetris_env.render.layout import natural_size
from tetris_env.render.painter import draw_scene
from tetris_env.render.view import View

_MAIN_BUTTONS = {
    State.READY: (Command.START, "Start"),
    State.PLAYING: (Command.PAUSE, "Pause"),
    State.PAUSED: (Command.START, "Continue"),
    State.ASKING: (Command.NEW, "Continue"),
    State.OVER: (Command.START, "Play again"),
}


def window_size(session: Session) -> tuple[int, int]:
    """Wide enough for this game and for every preset, so that picking one shrinks nothing."""
    games = [(rules, View(THEMES[name], hidden_rows=False)) for name, rules in PRESETS.items()]
    return max(natural_size(*game, SIDEBAR_WIDTH) for game in [*games, (session.match.rules, session.view)])


def draw_screen(
    surface: pygame.Surface,
    session: Session,
    bindings: Bindings,
    pointer: Pointer[Command | Adjust],
    menu_field: str,
) -> None:
    picture = session.picture()
    pen, layout = draw_scene(surface, picture.scene, picture.view, picture.marks, SIDEBAR_WIDTH)
    if session.callout is not None:
        draw_callout(pen, layout, session.callout, picture.scene.rules.rows)
    panel = Panel(pen, pointer)
    _draw_buttons(panel, layout.sidebar, session)
    panel.key_list(layout.sidebar, 218, _key_rows(session, bindings))
    if session.state is not State.PLAYING:
        draw_dialog(panel, layout, session, bindings, menu_field)
    if words := session.notices.text or _coach_words(session):
        pen.pill(words, (layout.well.centerx, layout.info.top + pen.px(92)), 14, pen.chrome.text)


def _draw_buttons(panel: Panel[Command | Adjust], sidebar: pygame.Rect, session: Session) -> None:
    def row(top: int, height: int, count: int) -> list[pygame.Rect]:
        return columns(panel.pen, panel.pen.part(sidebar, 0, top, SIDEBAR_WIDTH, height), count)

    resumes = session.state is State.READY and session.match.begun
    panel.button(row(0, 42, 1)[0], *_MAIN_BUTTONS[State.PAUSED if resumes else session.state])
    restart, sound = row(50, 36, 2)
    panel.button(restart, Command.NEW, "Restart")
    panel.button(sound, Command.SOUND, "Sound on" if session.audio.on else "Sound off")

    turns = ("turn", "turn_back") if session.match.theme.up_turns_clockwise else ("turn_back", "turn")
    upper = [
        (Command.HOLD, "hold"),
        (Command.TURN_BACK, turns[1]),
        (Command.TURN, turns[0]),
        (Command.DROP, "drop"),
    ]
    upper = [(command, icon) for command, icon in upper if session.match.has_button(BUTTONS[command])]
    lower = [(Command.LEFT, "left"), (Command.DOWN, "down"), (Command.RIGHT, "right")]
    for top, pad in ((98, upper), (156, lower)):
        for rect, (command, icon) in zip(row(top, 50, len(pad)), pad, strict=True):
            panel.button(rect, command, icon=icon)


def _key_rows(session: Session, bindings: Bindings) -> list[tuple[Command | Adjust | None, KeyRow]]:
    rules, view, coach = session.match.rules, session.view, session.coach
    rows: dict[Command, tuple[str, bool | None]] = {
        Command.LEFT: ("Left", None),
        Command.RIGHT: ("Right", None),
        Command.TURN: ("Turn", None),
        Command.TURN_BACK: ("Turn back", None),
        Command.DOWN: ("Down", None),
        Command.DROP: ("Drop", None),
        Command.HOLD: ("Hold", None),
        Command.PAUSE: ("Pause", None),
        Command.NEW: ("New game", None),
        Command.MENU: ("Boards", None),
        Command.QUIT: ("Quit", None),
        Command.SOUND: ("Sound", session.audio.on),
        Command.HINT: ("Hint", coach.hinting),
        Command.AGENT: ("Agent plays", coach.driving),
        Command.GHOST: ("Ghost", view.ghost),
        Command.GUIDE_LINE: ("Guide line", view.guide_line),
        Command.HIDDEN_ROWS: ("Hidden rows", session.switches.hidden_rows),
    }
    unused = {command: not session.match.has_button(button) for command, button in BUTTONS.items()}
    unused[Command.HIDDEN_ROWS] = not rules.hidden_rows
    return [
        (None if on is None else command, KeyRow(label, bindings[command], on))
        for command, (label, on) in rows.items()
        if not unused.get(command)
    ]


def _coach_words(session: Session) -> str:
    coach = session.coach
    if session.state is not State.PLAYING:
        return ""
    if coach.is_loading(session.match):
        return "Loading the agent (slow the first time)"
    return "Hint: hold first" if coach.hint is not None and coach.hint.hold and not coach.driving else ""
