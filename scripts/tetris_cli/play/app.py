"""The game's window: keys, mouse and fingers in, pictures out."""

from __future__ import annotations

from collections.abc import Hashable

from tetris_cli.arcade.keys import key_of
from tetris_cli.arcade.pointer import Pointer
from tetris_cli.play.bindings import BUTTONS, Bindings, Command
from tetris_cli.play.menu import FIELDS, Adjust
from tetris_cli.play.repeats import Repeats
from tetris_cli.play.screen import draw_screen
from tetris_cli.play.session import Session, State
from tetris_env.render.backend import pygame

_MENU_STEPS = {Command.LEFT: -1, Command.RIGHT: 1}
_MENU_MOVES = {Command.TURN: -1, Command.DOWN: 1}


class PlayApp:
    def __init__(self, session: Session, bindings: Bindings) -> None:
        self.session = session
        self.pointer: Pointer[Command | Adjust] = Pointer(self._press, self._release)
        self.menu_field = FIELDS[0]
        self._bindings = bindings
        self._commands = {key: command for command, keys in bindings.items() for key in keys}
        self._repeats = Repeats()

    @property
    def done(self) -> bool:
        return self.session.done

    @property
    def moving(self) -> bool:
        session = self.session
        fading = session.flash.rows or session.callout or session.notices.text
        return session.state is State.PLAYING or bool(fading or self._repeats)

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.QUIT:
            self.session.done = True
        elif event.type in (pygame.WINDOWFOCUSLOST, pygame.WINDOWMINIMIZED):
            self.session.pause()
            self._repeats.release_all()
        elif event.type == pygame.KEYDOWN and (key := key_of(event)) in self._commands:
            if not getattr(event, "repeat", False):
                self._press(self._commands[key], key)
        elif event.type == pygame.KEYUP:
            self._release(key_of(event))
        self.pointer.handle(event)
        if self.session.state is not State.READY:
            self._repeats.release_all()

    def advance(self, ms: float) -> None:
        self._repeats.advance(ms)
        self.session.advance(ms)

    def draw(self, surface: pygame.Surface) -> None:
        draw_screen(surface, self.session, self._bindings, self.pointer, self.menu_field)

    def _press(self, order: Command | Adjust, source: Hashable) -> None:
        session = self.session
        if session.state is State.READY:
            if order in _MENU_MOVES:
                self.menu_field = FIELDS[(FIELDS.index(self.menu_field) + _MENU_MOVES[order]) % len(FIELDS)]
            elif order in _MENU_STEPS:
                order = Adjust(self.menu_field, _MENU_STEPS[order])
        if isinstance(order, Adjust):
            self._adjust(order, source)
        elif order in BUTTONS:
            session.steer(order, source)
        else:
            session.do(order)

    def _adjust(self, change: Adjust, source: Hashable) -> None:
        if self.session.state is State.READY:
            self.menu_field = change.field
            self.session.adjust(change)
            if change.field in ("width", "height"):
                self._repeats.hold(source, lambda: self.session.adjust(change))

    def _release(self, source: Hashable) -> None:
        self.session.match.controller.release(source)
        self._repeats.release(source)
