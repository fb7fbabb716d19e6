"""The game itself: the board or both boards, the sidebar, and the words that appear over the well."""

from __future__ import annotations

from tetris_cli.arcade.pictures import MatchPicture
from tetris_cli.arcade.pointer import Pointer
from tetris_cli.arcade.sidebar import Sidebar, draw_sidebar
from tetris_cli.arcade.widgets import SIDEBAR_WIDTH, KeyRow, Panel
from tetris_cli.play.bindings import BUTTONS, LABELS, Command
from tetris_cli.play.callouts import draw_callout
from tetris_cli.play.screens.orders import Order
from tetris_cli.play.session import RUNNING, Session, State
from tetris_env.render.backend import pygame
from tetris_env.render.layout import Layout
from tetris_env.render.match import draw_match
from tetris_env.render.painter import draw_scene
from tetris_env.render.pen import Pen

_LISTED_WITHOUT_SWITCH = (*BUTTONS, Command.PAUSE, Command.NEW, Command.MENU, Command.SETTINGS, Command.QUIT)


def draw_boards(surface: pygame.Surface, session: Session, pointer: Pointer[Order]) -> tuple[Pen, Layout]:
    """Return a pen, and the layout of the player's board."""
    picture = session.picture()
    if isinstance(picture, MatchPicture):
        pen, place, (layout, _) = draw_match(surface, picture.seats, picture.view, SIDEBAR_WIDTH)
    else:
        pen, layout = draw_scene(surface, picture.scene, picture.view, picture.marks, SIDEBAR_WIDTH)
        place = layout.sidebar
    if session.feedback.callout is not None:
        draw_callout(pen, layout, session.feedback.callout)
    draw_sidebar(Panel(pen, pointer), place, _sidebar(session))
    if session.state is State.COUNTDOWN and not session.awaits_opponent and session.countdown.number:
        pen.pill(str(session.countdown.number), layout.well.center, 44, pen.chrome.accent)
    return pen, layout


def draw_notice(pen: Pen, layout: Layout, session: Session) -> None:
    if words := session.notices.text or agent_notice(session):
        pen.pill(words, (layout.well.centerx, layout.well.top + layout.well.height // 8), 14, pen.chrome.text)


def agent_notice(session: Session) -> str:
    coach = session.coach
    if session.state not in RUNNING:
        return ""
    if session.awaits_opponent or coach.is_preparing:
        return "Preparing the agent (slow the first time)"
    return "Hint: hold first" if coach.hint is not None and coach.hint.hold and not coach.driving else ""


def _sidebar(session: Session) -> Sidebar[Order]:
    attempt = session.attempt
    turns = ("turn", "turn_back") if attempt.theme.up_turns_clockwise else ("turn_back", "turn")
    icons = {Command.HOLD: "hold", Command.TURN_BACK: turns[1], Command.TURN: turns[0], Command.DROP: "drop"}
    return Sidebar(
        main=_main_button(session),
        buttons=[(command, LABELS[command]) for command in (Command.NEW, Command.MENU)],
        pad=[
            [(command, icon) for command, icon in icons.items() if attempt.has_button(BUTTONS[command])],
            [(Command.LEFT, "left"), (Command.DOWN, "down"), (Command.RIGHT, "right")],
        ],
        keys=_key_rows(session),
    )


def _main_button(session: Session) -> tuple[Command, str]:
    if session.state in RUNNING:
        return Command.PAUSE, LABELS[Command.PAUSE]
    if session.state is State.ASKING:
        return Command.NEW, "Continue"
    if session.state is State.OVER:
        return Command.RESULTS, LABELS[Command.RESULTS]
    is_new = session.state is State.READY and not session.attempt.begun
    return Command.START, LABELS[Command.START] if is_new else "Continue"


def _key_rows(session: Session) -> list[tuple[Order, KeyRow]]:
    attempt, view, settings = session.attempt, session.view, session.preferences.current
    rows: dict[Command, bool | None] = dict.fromkeys(_LISTED_WITHOUT_SWITCH)
    rows |= {
        Command.SOUND: settings.sound,
        Command.HINT: settings.hint,
        Command.AGENT: session.coach.driving,
        Command.GHOST: view.ghost,
        Command.GUIDE_LINE: view.guide_line,
        Command.HIDDEN_ROWS: settings.show_hidden,
        Command.FULLSCREEN: settings.fullscreen,
    }
    unused = {command: not attempt.has_button(button) for command, button in BUTTONS.items()}
    unused[Command.HIDDEN_ROWS] = not attempt.scene.rules.hidden_rows
    bindings = session.preferences.bindings
    return [
        (None if command in BUTTONS else command, KeyRow(LABELS[command], bindings[command], on))
        for command, on in rows.items()
        if not unused.get(command)
    ]
