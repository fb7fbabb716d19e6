"""A person at the window: real pygame events go in, and time passes only when a test says so."""

from concurrent.futures import Future
from pathlib import Path

import pytest

import tetris_agents
from tetris_cli.arcade.keys import SCANCODES
from tetris_cli.arcade.loop import run_frame
from tetris_env import Button, Game, Snapshot
from tetris_env.render.backend import pygame
from tetris_env.render.painter import surface_pixels
from tetris_env.render.pen import Pen
from tetris_env.replays.words import FRAME_MS

FIXTURES = Path(__file__).parent / "fixtures"

PREPARING = "Preparing the agent (slow the first time)"


class SlowAgents:
    """In place of the agents' process: it answers only when a test says so."""

    def __init__(self):
        self.questions = []

    def submit(self, function, job):
        self.questions.append((Future(), function, job))
        return self.questions[-1][0]

    def answer(self):
        while self.questions:
            future, function, job = self.questions.pop(0)
            future.set_result(function(job))

    def fail(self, error):
        self.questions.pop(0)[0].set_exception(error)

    def close(self):
        self.questions.clear()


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
        while self.session.attempt.controller.has_presses and not self.app.done:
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
        return self.session.attempt.scene

    @property
    def top(self):
        return min(row for row, _ in self.scene.falling)

    @property
    def left(self):
        return min(column for _, column in self.scene.falling)

    @property
    def row_ms(self):
        return self.session.attempt.game.observe(actions="frames")["timers"][0] * FRAME_MS

    def snapshot(self):
        return self.session.attempt.game.clone_state().to_dict()

    def set_up(self, **options):
        """Put a board, a queue or a position into the present game, and start it."""
        attempt = self.session.attempt
        attempt.game.reset(0, options)
        attempt.scene = attempt.game.scene()
        self.tap("enter")

    @property
    def readouts(self):
        picture = self.session.picture()
        return dict(getattr(picture, "seats", [picture])[0].marks.readouts)

    def words(self):
        """All that the window writes."""
        written, text, pill = [], Pen.text, Pen.pill
        with pytest.MonkeyPatch.context() as patch:
            for name, real in (("text", text), ("pill", pill)):

                def write(pen, words, *arguments, real=real, **keywords):
                    written.append(words)
                    return real(pen, words, *arguments, **keywords)

                patch.setattr(Pen, name, write)
            self.look()
        return written

    def drop(self):
        """Lock the piece by Space, or where there is no hard drop by holding Down, and wait for the next."""
        if self.session.attempt.has_button(Button.DROP):
            return self.tap("space")
        pieces = self.scene.pieces
        self.hold("down")
        while self.state == "PLAYING" and (self.scene.pieces == pieces or self.scene.piece is None):
            self.frames(1)
        self.let_go("down")

    def play_well(self, pieces=None):
        """Press the keys that `bcts` would, until the game ends or has so many pieces."""
        agent, keys = tetris_agents.load("bcts"), ["", "left", "right", "up", "z", "down", "space", "c"]
        rules = self.scene.rules.replace(gravity_steps=0, lock_delay_steps=1000)
        while self.state == "PLAYING" and self.scene.pieces != pieces:
            game = Game(rules)
            game.restore_state(Snapshot.from_dict(self.snapshot() | {"rules": rules.to_dict()}))
            while not game.press(action := agent.act(game)).locked:
                self.tap(keys[action])
            self.tap("space")

    def lose(self):
        while self.state == "PLAYING":
            self.drop()

    def quit(self):
        self.tap("esc")
        assert self.app.done
        self.app.close()
