"""Random timings, and a player who holds buttons as people and agents do."""

import random

from oracle import shapes
from oracle.frames import CCW, CW, DOWN, DROP, HOLD, LEFT, RIGHT

from tetris_env import TIMINGS, Timing

from .random_games import KeyPlayer

SPEEDS = (3, 1, 2, 7, 20, 2.5, 1.5, 0.5, 1 / 3, 0.05, 0.001)
DELAYS = (3, 0, 1, 2, 6, 0.5, 4.2)
PERIODS = (2, 1, 3, 7, 1.5, 0.5, 0.3, 0.001)


def random_timing(rng, speeds=SPEEDS):
    """Every field is drawn. The lengths are short, so that a few hundred frames hold several pieces."""

    def length(usual):
        """Mostly whole numbers and simple fractions, where ties happen."""
        return rng.choice(usual) if rng.random() < 0.7 else rng.uniform(0.001, max(usual))

    soft_drop, clear_cycle = rng.choice(["repeat", "exclusive", "rush"]), rng.choice([1, 1, 2, 4, 7])
    return Timing(
        gravity=rng.random() < 0.8,
        frames_per_row=[length(speeds) for _ in range(rng.randint(1, 32))],
        speed_by=rng.choice(["level", "lines"]),
        falls_into_view=rng.random() < 0.5,
        shift_delay=length(DELAYS),
        shift_period=length((*PERIODS, 0, 0, 0)),
        wall_charge=rng.random() < 0.5,
        left_and_right=rng.choice(["latest", "right"]),
        soft_drop=soft_drop,
        soft_drop_delay=length(DELAYS),
        soft_drop_period=length(PERIODS if soft_drop == "rush" else (*PERIODS, 0, 0, 0)),
        hard_drop=rng.random() < 0.5,
        lock_delay=rng.choice([0, 0, 0, 1, 2, 5, 12]),
        start_delay=rng.choice([0, 0, 1, 5, 30]),
        entry_delay=rng.choice([0, [rng.randint(0, 6) for _ in range(rng.randint(1, 10))]]),
        clear_delay=rng.choice([0, 0, 1, 5]),
        clear_cycle=clear_cycle,
        clear_phase=rng.randrange(clear_cycle),
        ledge_reset=rng.random() < 0.5,
    )


def timed(rules, seed, speeds=SPEEDS):
    """The rules with a random timing, or now and then with a named one or none."""
    rng = random.Random(f"{rules} {seed}")
    named = rng.choice([None, None, *TIMINGS])
    return rules.replace(timing=random_timing(rng, speeds) if rng.random() < 0.9 else named)


class ButtonPlayer:
    """Changes between noise, buttons that stay held, waiting, fidgeting, and steering to a tidy place."""

    def __init__(self, rng, patience=12):
        self.rng, self.patience = rng, patience
        self.planner, self.planned_for = KeyPlayer(rng), None
        self.styles = [self.noise, self.hold_on, self.wait, self.fidget, self.steer]
        self.weights = [1, 3, 1, 1, rng.choice([2, 10, 40])]
        self.action = self.frames_left = 0

    def __call__(self, game):
        if self.frames_left == 0:
            (self.style,) = self.rng.choices(self.styles, self.weights)
            self.frames_left = self.rng.randint(1, 3 * self.patience)
        self.frames_left -= 1
        self.action = self.style(game) % game.action_count()
        return self.action

    def noise(self, game):
        return self.rng.randrange(128) & (127 if self.rng.random() < 0.2 else 31)

    def hold_on(self, game):
        if self.rng.random() < 2 / self.patience:
            return self.action ^ self.rng.choice([LEFT, RIGHT, DOWN] * 3 + [CW, CCW, DROP, HOLD])
        return self.action

    def wait(self, game):
        return 0

    def fidget(self, game):
        """Spends the restarts of the lock delay."""
        return (RIGHT if self.action & LEFT else LEFT) | self.rng.choice([0, CW, CCW])

    def slide(self, game):
        """From side to side, often with down."""
        if self.action & (LEFT | RIGHT) and self.rng.random() < 0.7:
            return self.action
        return self.rng.choice([LEFT, RIGHT]) | self.rng.choice([0, DOWN, DOWN])

    def steer(self, game):
        if not game.has_piece():
            return self.action & (LEFT | RIGHT | DOWN)
        if self.planned_for != (game.pieces, game.piece):
            self.planned_for, self.goal = (game.pieces, game.piece), self.planner.plan(game)
            self.gives_up_at = game.frame_number + 2 * game.rules.width + 6
            self.gentle = self.rng.random() < 0.5 or not game.timing.hard_drop
        orientation, column = self.goal
        turns, away = (orientation - game.orientation) % 4, column - shapes.left(game.cells)
        taps = [0, CW, CW, CCW][turns] | (0 if away == 0 else LEFT if away < 0 else RIGHT)
        if taps and game.frame_number < self.gives_up_at:
            return taps & ~self.action
        if self.gentle and (game.dropping or self.rng.random() < 0.8):
            return DOWN if game.timing.soft_drop != "repeat" and game.dropping else DOWN & ~self.action
        return DROP & ~self.action if game.timing.hard_drop else 0
