"""The game's window: keys, mouse and fingers in, pictures out."""

from __future__ import annotations

from collections.abc import Hashable

from tetris_cli.arcade.keys import key_of
from tetris_cli.arcade.pointer import Pointer
from tetris_cli.arcade.widgets import ARROW_KEYS
from tetris_cli.play.bindings import BUTTONS, Command
from tetris_cli.play.repeats import Repeats
from tetris_cli.play.review import Review
from tetris_cli.play.screens.boards import draw_boards, draw_notice
from tetris_cli.play.screens.card import Card
from tetris_cli.play.screens.dialogs import draw_dialog
from tetris_cli.play.screens.first import FirstScreen
from tetris_cli.play.screens.orders import Adjust, KeySlot, Order
from tetris_cli.play.screens.results import draw_results
from tetris_cli.play.screens.settings import SettingsScreen
from tetris_cli.play.session import RUNNING, Session, State
from tetris_cli.play.window import PlayWindow
from tetris_env.render.backend import pygame

_ARROWS = {Command.LEFT: "left", Command.RIGHT: "right", Command.TURN: "up", Command.DOWN: "down"}
_LEAVE_RESULTS = ("esc", "enter", "kp_enter")


class PlayApp:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.pointer: Pointer[Order] = Pointer(self._press, self._release)
        self.window = PlayWindow(session.attempt, session.preferences)
        self._repeats = Repeats()
        self.first_screen = FirstScreen(session, self._repeats)
        self.settings: SettingsScreen | None = None
        self.shows_results = False
        self.review: Review | None = None

    @property
    def done(self) -> bool:
        return self.session.done

    @property
    def moving(self) -> bool:
        session = self.session
        if self.review is not None:
            return self.review.moving
        return (
            session.state in RUNNING
            or session.feedback.is_fading
            or bool(session.notices.text or self._repeats)
        )

    def handle(self, event: pygame.event.Event) -> None:
        before = self.session.state, self.settings, self.shows_results
        if event.type == pygame.QUIT:
            self.session.done = True
        elif self.review is not None:
            self._hand_to_review(self.review, event)
            return
        elif event.type in (pygame.WINDOWFOCUSLOST, pygame.WINDOWMINIMIZED):
            self.session.lose_focus()
            self._repeats.release_all()
        elif event.type == pygame.KEYDOWN and (key := key_of(event)) and not getattr(event, "repeat", False):
            self._key(key)
        elif event.type == pygame.KEYUP:
            self._release(key_of(event))
        self.pointer.handle(event)
        if before != (self.session.state, self.settings, self.shows_results):
            self._repeats.release_all()
            if self.session.state in RUNNING:  # Not on the first screen, whose arrows must stay put.
                self.window.fit(self.session.attempt)

    def advance(self, ms: float) -> None:
        if self.review is not None:
            self.review.advance(ms)
        self._repeats.advance(ms)
        self.session.advance(ms)

    def draw(self, surface: pygame.Surface) -> None:
        session = self.session
        self.window.note_size(surface.get_size())
        if self.review is not None:
            return self.review.draw(surface)
        pen, layout = draw_boards(surface, session, self.pointer)
        if session.state not in RUNNING:
            pen.shade(surface.get_rect(), pen.chrome.backdrop, 0.6)
            card = Card(pen, self.pointer, session.preferences.bindings)
            if self.settings is not None:
                self.settings.draw(card)
            elif self.shows_results:
                draw_results(card, session)
            elif session.state is State.READY:
                self.first_screen.draw(card)
            else:
                draw_dialog(card, session, layout.well.center)
        draw_notice(pen, layout, session)

    def close(self) -> None:
        self.window.remember_size()
        self.session.close()

    def _hand_to_review(self, review: Review, event: pygame.event.Event) -> None:
        review.handle(event)
        if review.done:
            self.review = None

    def _key(self, key: str) -> None:
        bindings = self.session.preferences.bindings
        command = next((command for command, keys in bindings.items() if key in keys), None)
        if self.settings is not None:
            if command in (Command.FULLSCREEN, Command.SETTINGS) and not self.settings.awaits_key:
                self._press(command, key)
            elif not self.settings.key(key):
                self._press(Command.SETTINGS, key)
        elif self.shows_results and key in _LEAVE_RESULTS:
            self.shows_results = False
        elif self.session.state is State.READY and not self.shows_results and key in ARROW_KEYS:
            self.first_screen.arrow(key, key)
        else:
            self._press(command, key)

    def _press(self, order: Order, source: Hashable) -> None:
        session = self.session
        if order is Command.FULLSCREEN:
            self.window.toggle_fullscreen()
        elif self.settings is not None:
            self._press_in_settings(self.settings, order, source)
        elif self.shows_results:
            self.shows_results = order is not Command.RESULTS
        elif order in (Command.SETTINGS, Command.RESULTS):
            session.pause()
            self.settings = SettingsScreen(session, self._repeats) if order is Command.SETTINGS else None
            self.shows_results = order is Command.RESULTS
        elif order is Command.REPLAY:
            if session.state is State.OVER and (replay := session.game_recorder.replay()):
                self.review = Review(replay, self.window)
                self.pointer.held.clear()  # The releases will go to the replay.
                session.lose_focus()
        elif isinstance(order, Adjust) and session.state is State.READY:
            self.first_screen.adjust(order, source)
        elif isinstance(order, Command):
            if order in _ARROWS and session.state is State.READY:
                self.first_screen.arrow(_ARROWS[order], source)
            elif order in BUTTONS:
                session.steer(order, source)
            else:
                session.do(order)

    def _press_in_settings(self, settings: SettingsScreen, order: Order, source: Hashable) -> None:
        if isinstance(order, Adjust):
            settings.adjust(order, source)
        elif isinstance(order, KeySlot):
            settings.pick(order)
        elif order is Command.SETTINGS:
            self.settings = None
            self.session.choose(self.session.lobby.choice)

    def _release(self, source: Hashable) -> None:
        self.session.release(source)
        self._repeats.release(source)
