"""The game's window: keys, mouse and fingers in, pictures out."""

from __future__ import annotations

from collections.abc import Hashable

from tetris_cli.arcade.keys import key_of
from tetris_cli.arcade.pointer import Pointer
from tetris_cli.play.bindings import Bindings, Command
from tetris_cli.play.menu import FIELDS, Adjust
from tetris_cli.play.repeats import Repeats
from tetris_cli.play.screen import draw_screen
from tetris_cli.play.session import Session, State
from tetris_env import Action
from tetris_env.render.backend import pygame

_SIDEWAYS = {Command.LEFT: Action.LEFT, Command.RIGHT: Action.RIGHT}
_MENU_STEPS = {Command.LEFT: -1, Command.RIGHT: 1}
_MENU_MOVES = {Command.TURN: -1, Command.DOWN: 1}
_MENU_REPEAT = (350, 25)  # the delay in milliseconds, and repeats a second


class PlayApp:
    def __init__(self, session: Session, bindings: Bindings, repeats: Repeats) -> None:
        self.session = session
        self.pointer: Pointer[Command | Adjust] = Pointer(self._press, self._release)
        self.menu_field = FIELDS[0]
        self._bindings = bindings
        self._commands = {key: command for command, keys in bindings.items() for key in keys}
        self._repeats = repeats
        self._menu_repeats = Repeats(*_MENU_REPEAT)
        self._pieces = 0

    @property
    def done(self) -> bool:
        return self.session.done

    @property
    def moving(self) -> bool:
        session = self.session
        fading = session.flash.rows or session.callout or session.notices.text
        return session.state is State.PLAYING or bool(fading or self._menu_repeats)

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.QUIT:
            self.session.done = True
        elif event.type in (pygame.WINDOWFOCUSLOST, pygame.WINDOWMINIMIZED):
            self.session.pause()
            self._menu_repeats.release_all()
        elif event.type == pygame.KEYDOWN and (key := key_of(event)) in self._commands:
            if not getattr(event, "repeat", False):
                self._press(self._commands[key], key)
        elif event.type == pygame.KEYUP:
            self._release(key_of(event))
        self.pointer.handle(event)
        self._forget_stale_keys()

    def advance(self, ms: float) -> None:
        self._menu_repeats.advance(ms)
        self._repeats.advance(ms)
        self.session.advance(ms)
        self._forget_stale_keys()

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
            return
        # Held before it acts, so that a lock which this very press causes delays it too.
        if order in _SIDEWAYS:
            self._repeats.hold(source, "sideways", lambda: self._slide(order))
        elif order is Command.DOWN and session.match.theme.rush_ms is None:
            self._repeats.hold(source, "down", self._sink)
        session.do(order)

    def _adjust(self, change: Adjust, source: Hashable) -> None:
        if self.session.state is State.READY:
            self.menu_field = change.field
            self.session.adjust(change)
            if change.field in ("width", "height"):
                self._menu_repeats.hold(source, "menu", lambda: self.session.adjust(change))

    def _release(self, source: Hashable) -> None:
        self._repeats.release(source)
        self._menu_repeats.release(source)

    def _slide(self, command: Command) -> None:
        """A held key stops at the wall: only a fresh press jumps to the other one."""
        if not self.session.match.against_wall(_SIDEWAYS[command]):
            self.session.do(command)

    def _sink(self) -> None:
        self.session.do(Command.DOWN)
        self._forget_stale_keys()

    def _forget_stale_keys(self) -> None:
        """A held key acts only in the state that it was pressed in. Down waits again for each new piece."""
        session = self.session
        if session.state is not State.PLAYING:
            self._repeats.release_all()
        if session.state is not State.READY:
            self._menu_repeats.release_all()
        if session.match.scene.pieces != self._pieces:
            self._pieces = session.match.scene.pieces
            self._repeats.delay("down")
