"""A person at the window: real pygame events go in, and time passes only when a test says so."""

import time
from pathlib import Path

from tetris_cli.arcade.keys import SCANCODES
from tetris_cli.arcade.loop import run_frame
from tetris_env import Button
from tetris_env.render.backend import pygame
from tetris_env.render.painter import surface_pixels
from tetris_env.replays.format import FRAME_MS

FIXTURES = Path(__file__).parent / "fixtures"


def post(kind, **attributes):
    pygame.event.post(pygame.event.Event(kind, attributes))


class Person:
    def __init__(self, app):
        self.app = app
        self._draw = app.draw
        app.draw = lambda surface: None  # Most tests never look, and drawing is most of a frame's cost.

    def send(self, kind, **attributes):
        post(kind, **attributes)
        run_frame(self.app, 0)

    def hold(self, key, /, **attributes):
        self.send(pygame.KEYDOWN, **{"scancode": SCANCODES[key], "key": 0, "mod": 0, **attributes})

    def let_go(self, key):
        self.send(pygame.KEYUP, scancode=SCANCODES[key], key=0, mod=0)

    def tap(self, keys):
        for key in keys.split():
            self.hold(key)
            self.let_go(key)

    def wait(self, ms, frame_ms=10):
        while ms > 0:
            run_frame(self.app, min(ms, frame_ms))
            ms -= frame_ms

    def look(self):
        surface = pygame.display.get_surface()
        self._draw(surface)
        return surface_pixels(surface)

    def button(self, order):
        self.look()
        return next(rect.center for rect, other in reversed(self.app.pointer.buttons) if other == order)

    def click(self, order, hold_ms=0):
        position = self.button(order)
        self.send(pygame.MOUSEBUTTONDOWN, pos=position, button=1, touch=False)
        self.wait(hold_ms)
        self.send(pygame.MOUSEBUTTONUP, pos=position, button=1, touch=False)

    def touch(self, order, finger):
        """Put a finger down. SDL also reports it as a click."""
        x, y = self.button(order)
        width, height = pygame.display.get_surface().get_size()
        self.send(pygame.FINGERDOWN, touch_id=1, finger_id=finger, x=x / width, y=y / height)
        self.send(pygame.MOUSEBUTTONDOWN, pos=(x, y), button=1, touch=True)

    def lift(self, finger):
        self.send(pygame.FINGERUP, touch_id=1, finger_id=finger, x=0, y=0)


class Player(Person):
    """At `bigtetris play`."""

    def send(self, kind, **attributes):
        """A press that steers also takes the frames that it needs: one, or two for the same key again."""
        super().send(kind, **attributes)
        while self.session.match.controller.has_presses and not self.app.done:
            self.frames(1)

    def frames(self, count):
        for _ in range(count):
            run_frame(self.app, FRAME_MS)

    def at_once(self, events):
        """Within one frame, and with no time after them: "+a" presses, "-a" releases, and "a" does both."""
        for event in events.split():
            kinds = {"+": [pygame.KEYDOWN], "-": [pygame.KEYUP]}.get(event[0], [pygame.KEYDOWN, pygame.KEYUP])
            for kind in kinds:
                post(kind, scancode=SCANCODES[event.lstrip("+-")], key=0, mod=0)
        run_frame(self.app, 0)

    @property
    def session(self):
        return self.app.session

    @property
    def state(self):
        return self.session.state.name

    @property
    def scene(self):
        return self.session.match.scene

    @property
    def top(self):
        return min(row for row, _ in self.scene.falling)

    @property
    def left(self):
        return min(column for _, column in self.scene.falling)

    @property
    def row_ms(self):
        return self.session.match.game.observe(actions="frames")["timers"][0] * FRAME_MS

    def snapshot(self):
        return self.session.match.game.clone_state().to_dict()

    def set_up(self, **options):
        """Put a board, a queue or a position into the present match, and start it."""
        match = self.session.match
        match.game.reset(0, options)
        match.scene = match.game.scene()
        self.tap("enter")

    def wait_for_agent(self):
        while self.session.coach.is_loading(self.session.match):
            time.sleep(0.01)
        run_frame(self.app, 0)

    def drop(self):
        """Lock the piece by Space, or where there is no hard drop by holding Down, and wait for the next."""
        if self.session.match.has_button(Button.DROP):
            return self.tap("space")
        pieces = self.scene.pieces
        self.hold("down")
        while self.state == "PLAYING" and (self.scene.pieces == pieces or self.scene.piece is None):
            self.frames(1)
        self.let_go("down")

    def lose(self):
        while self.state == "PLAYING":
            self.drop()

    def quit(self):
        self.tap("esc")
        assert self.app.done
        self.session.close()
