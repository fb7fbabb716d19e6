"""The same game in real time: one frame of held buttons at a time, with lengths as exact fractions."""

from fractions import Fraction
from math import floor
from types import SimpleNamespace

from oracle import shapes
from oracle.game import RESTARTS, Game

LEFT, RIGHT, DOWN, CW, CCW, DROP, HOLD = BUTTONS = [1, 2, 4, 8, 16, 32, 64]
FRACTIONAL = ["shift_delay", "shift_period", "soft_drop_delay", "soft_drop_period"]


def rounded(frames):
    return Fraction(round(Fraction(frames) * 60_000), 60_000)


def entry(table, index):
    return table[min(index, len(table) - 1)]


def buttons_of(action):
    return {button for button in BUTTONS if action & button}


class RealTimeGame(Game):
    """`timing` has every field of the timing in force."""

    def __init__(self, fields, timing, seed, **options):
        self.timing = SimpleNamespace(**timing | {name: rounded(timing[name]) for name in FRACTIONAL})
        self.frame_number, self.down = 0, set()
        self.latest_side, self.shift_charge = RIGHT, 0
        self.down_was_pressed = False
        self.over_gap = False  # whether the last frame's shifts ended over a gap
        self.appears_at = None  # during an entry delay, the frame at whose end the next piece comes
        super().__init__(fields, seed, **options)

    def spawn(self, name, position=None):
        super().spawn(name, position)
        self.fall_timer, self.dropping, self.drop_charge = 0, False, 0
        self.has_been_in_view = self.in_view()

    def has_piece(self):
        return not self.over and self.appears_at is None

    def in_view(self):
        return shapes.bottom(self.cells) >= self.rules.hidden_rows

    def frame(self, action):
        self.cleared = 0
        if self.over:
            return
        self.frame_number += 1
        pressed, self.down = buttons_of(action) - self.down, buttons_of(action)
        if pressed & {LEFT, RIGHT}:
            self.latest_side = RIGHT if RIGHT in pressed else LEFT
        if self.appears_at is not None:
            return self.bring_next_if_due()

        if HOLD in pressed and self.can_hold:
            self.spawn(self.swap())
            if self.over:
                return
        self.over_gap = False
        self.shift(pressed)
        if pressed & {CW, CCW}:
            rested = self.rests()
            self.turn(clockwise=CW in pressed)
            if rested and not self.rests():
                self.step_off_ledge()
        if DROP in pressed and self.timing.hard_drop:
            self.descend(len(self.board), points_a_row=2)
            return self.lock()
        self.down_was_pressed |= DOWN in pressed
        if self.hangs_in(self.frame_number):
            self.fall_timer = min(self.fall_timer + 1, max(0, self.frames_per_row() - 1))
            return
        blocked = self.fall(pressed)
        self.has_been_in_view |= self.in_view()
        if self.timing.lock_delay:
            if self.rests():
                self.fall_timer = 0
            self.count_rest(self.timing.lock_delay)
            return
        if shapes.bottom(self.cells) > self.lowest:
            self.lowest, self.restarts = shapes.bottom(self.cells), 0
        if blocked:
            self.lock()

    def step_off_ledge(self):
        if self.timing.ledge_reset and not self.timing.lock_delay and self.restarts < RESTARTS:
            self.fall_timer, self.restarts = 0, self.restarts + 1

    def acting_side(self):
        """LEFT, RIGHT or None."""
        if self.down >= {LEFT, RIGHT}:
            return self.latest_side if self.timing.left_and_right == "latest" else RIGHT
        return next(iter(self.down & {LEFT, RIGHT}), None)

    def shift(self, pressed):
        timing, side = self.timing, self.acting_side()
        if side is None or (timing.soft_drop == "exclusive" and DOWN in self.down):
            return
        almost_due = timing.shift_delay - 1
        if pressed & {LEFT, RIGHT}:
            self.shift_charge = 0
            if not self.shift_once(side, side in pressed, DOWN in self.down) and timing.wall_charge:
                self.shift_charge = almost_due
            return
        self.shift_charge += 1
        heads_down = DOWN in self.down or (timing.soft_drop == "rush" and self.dropping)
        while self.shift_charge >= timing.shift_delay:
            self.shift_charge -= timing.shift_period
            if not self.shift_once(side, False, heads_down):
                self.shift_charge = almost_due if timing.wall_charge else min(self.shift_charge, almost_due)
                break
            if self.over_gap:
                self.shift_charge = min(self.shift_charge, almost_due)
                break

    def shift_once(self, side, may_jump, heads_down):
        """Whether the piece moved."""
        direction = -1 if side == LEFT else 1
        cells = self.moved(self.cells, direction)
        if cells is None or not (may_jump or cells == shapes.shift(self.cells, 0, direction)):
            return False
        rested = self.rests()
        self.cells, self.last_kick = cells, None
        self.restart_delay()
        if rested and not self.rests():
            self.step_off_ledge()
            self.over_gap = heads_down
        return True

    def hangs_in(self, frame_number):
        return self.pieces == 0 and not self.down_was_pressed and frame_number <= self.timing.start_delay

    def frames_per_row(self):
        """0 if the piece does not fall by itself."""
        timing, speeds = self.timing, []
        if timing.gravity:
            levels_up = self.level() - (0 if self.rules.scoring == "nes" else 1)
            index = self.lines if timing.speed_by == "lines" else levels_up
            speeds.append(rounded(entry(timing.frames_per_row, index)))
        if timing.soft_drop == "rush" and self.dropping:
            speeds.append(timing.soft_drop_period)
        return min(speeds, default=0)

    def soft_drops(self, pressed):
        """The rows of each soft drop that down calls for in this frame."""
        timing, rows = self.timing, self.rules.soft_drop_rows
        if timing.soft_drop == "rush":
            if DOWN in pressed and not self.dropping:
                self.dropping, self.fall_timer = True, 0
            return []
        if DOWN not in self.down or (timing.soft_drop == "exclusive" and self.down & {LEFT, RIGHT}):
            self.dropping = False
            return []
        if DOWN in pressed:
            self.dropping, self.drop_charge = True, 0
            return [rows] if timing.soft_drop == "repeat" else []
        if not self.dropping:
            if timing.soft_drop == "exclusive":
                return []
            self.dropping = True
            self.drop_charge = min(0, timing.soft_drop_delay - timing.soft_drop_period)
        if timing.soft_drop_period == 0 and self.drop_charge + 1 >= timing.soft_drop_delay:
            return [rows] * (len(self.board) + 1)
        self.drop_charge += 1
        drops = []
        while self.drop_charge >= timing.soft_drop_delay:
            self.drop_charge -= timing.soft_drop_period
            drops.append(rows)
        return drops

    def fall(self, pressed):
        """Whether something that would lock a piece without lock delay was blocked."""
        timing, drops, by_gravity = self.timing, self.soft_drops(pressed), 0
        if period := self.frames_per_row():
            self.fall_timer += 1
            by_gravity = floor(self.fall_timer / period)
            self.fall_timer -= by_gravity * period
        if drops:
            self.fall_timer = 0
        into_view = 0
        if timing.gravity and timing.falls_into_view and not self.has_been_in_view:
            into_view = self.rules.hidden_rows - shapes.bottom(self.cells)

        start, blocked = shapes.bottom(self.cells), False
        for rows in drops:
            blocked |= self.rests()
            self.descend(rows, points_a_row=1)
        unpaid = max(by_gravity, into_view, 1 if self.over_gap else 0)
        self.descend(max(0, start + unpaid - shapes.bottom(self.cells)), points_a_row=0)
        return blocked or shapes.bottom(self.cells) < start + by_gravity

    def await_next(self):
        timing, row = self.timing, shapes.bottom(self.cells)
        if self.rules.rotation == "nes" and not self.kinds[self.piece].custom:
            row -= shapes.bottom(shapes.nes_state(self.piece, self.orientation))
        self.appears_at = self.frame_number + entry(timing.entry_delay, len(self.board) - 1 - row)
        if self.cleared:
            self.appears_at += timing.clear_delay
            while self.appears_at % timing.clear_cycle != timing.clear_phase:
                self.appears_at += 1
        self.bring_next_if_due()

    def bring_next_if_due(self):
        if self.frame_number == self.appears_at:
            self.appears_at = None
            self.bring_next()

    def timers(self):
        timing, period = self.timing, self.frames_per_row()
        soft_dropping = self.dropping and timing.soft_drop != "rush"
        timers = {
            "frames_per_row": period,
            "fall_wait": period - self.fall_timer,
            "shift_wait": timing.shift_delay - self.shift_charge,
            "leftward": self.acting_side() == LEFT,
            "soft_drop_wait": timing.soft_drop_delay - self.drop_charge if soft_dropping else 0,
            "dropping": self.dropping,
            "lock_wait": timing.lock_delay - self.rest,
            "restarts": self.restarts,
            "entry_wait": 0 if self.appears_at is None else self.appears_at - self.frame_number,
            "start_wait": timing.start_delay - self.frame_number if self.hangs_in(self.frame_number) else 0,
            "cycle": self.frame_number % timing.clear_cycle,
        }
        return {name: max(0, value) for name, value in timers.items()}

    def action_count(self):
        return 128 if self.rules.hold else 64 if self.timing.hard_drop else 32

    def button_mask(self):
        count = self.action_count()
        if self.over:
            return [action == 0 for action in range(count)]
        useful = {LEFT, RIGHT, DOWN}
        if self.has_piece():
            useful |= {CW, CCW, DROP if self.timing.hard_drop else None, HOLD if self.can_hold else None}
        return [
            held <= useful and not held >= {LEFT, RIGHT} and not held >= {CW, CCW}
            for held in map(buttons_of, range(count))
        ]
