"""One game, played by keys."""

from types import SimpleNamespace

from oracle import boards, scoring, shapes, streams
from oracle.shapes import bottom, left, put, right, shift

NOOP, LEFT, RIGHT, ROTATE_CW, ROTATE_CCW, SOFT_DROP, HARD_DROP, HOLD = range(8)
RESTARTS = 15


class Game:
    """`fields` has every field of the rules. The last three arguments are the reset options."""

    def __init__(self, fields, seed, episode=0, board=None, queue="", position=None):
        self.rules = rules = SimpleNamespace(**fields)
        self.kinds = shapes.pieces_of(rules.piece_set, rules.rotation)
        key = streams.key_of(seed)
        piece_stream = streams.Stream(key, episode, streams.PIECES)
        self.dealer = streams.deal(self.kinds, rules.randomizer, piece_stream, queue[-1] if queue else None)
        self.spawn_stream = streams.Stream(key, episode, streams.SPAWN)
        self.garbage_stream = streams.Stream(key, episode, streams.GARBAGE)

        self.board = [boards.EMPTY * rules.width] * (rules.hidden_rows + rules.height)
        if board is None:
            for _ in range(rules.garbage_rows):
                self.push_garbage()
        else:
            self.board = self.board[len(board) :] + list(board)
        self.waiting = list(queue)
        self.held, self.can_hold, self.over = None, rules.hold, False
        self.lines = self.score = self.pieces = self.cleared = 0
        self.locks = []
        self.spawn(self.take_next(), position)

    def upcoming(self, count):
        while len(self.waiting) < count:
            self.waiting.append(next(self.dealer))
        return self.waiting[:count]

    def take_next(self):
        self.upcoming(1)
        return self.waiting.pop(0)

    def spawn(self, name, position=None):
        rules, kind = self.rules, self.kinds[name]
        orientation = self.spawn_stream.draw(4) if rules.spawn == "scatter" else 0
        shape = kind.shape(orientation)
        last_column = rules.width - shapes.width(shape)
        if rules.spawn == "random":
            column = self.spawn_stream.draw(last_column + 1) if last_column else 0
        elif rules.spawn == "center":
            column = last_column // 2
        elif rules.spawn == "left":
            column = 0
        else:
            pivot = rules.width // 2 + (0 if rules.spawn == "nes" else self.spawn_stream.draw(4) - 1)
            column = min(max(pivot - kind.pivot_column(orientation), 0), last_column)
        row = rules.hidden_rows if rules.spawn == "nes" else max(0, rules.hidden_rows - shapes.height(shape))
        if position is not None:
            orientation, row, column = position
        self.piece, self.orientation = name, orientation
        self.cells = put(kind.shape(orientation), row, column)
        self.age = self.rest = self.restarts = 0
        self.lowest = bottom(self.cells)
        self.last_kick = None  # which offset the last turn took; None once the piece has moved otherwise
        self.over = not self.fits(self.cells)

    def level(self):
        return scoring.level(self.rules, self.lines)

    def fits(self, cells):
        return boards.fits(self.board, cells)

    def rests(self):
        return not self.fits(shift(self.cells, 1, 0))

    def ghost(self):
        cells = self.cells
        while self.fits(shift(cells, 1, 0)):
            cells = shift(cells, 1, 0)
        return cells

    def moved(self, cells, direction):
        """`cells` one column aside, or None."""
        target = shift(cells, 0, direction)
        if self.rules.teleport and left(target) < 0:
            target = shift(cells, 0, self.rules.width - 1 - right(cells))
        elif self.rules.teleport and right(target) >= self.rules.width:
            target = shift(cells, 0, -left(cells))
        return target if target != cells and self.fits(target) else None

    def turned(self, clockwise):
        """(the offset's number, the cells) after a turn, or None."""
        tries = self.kinds[self.piece].turns(self.cells, self.orientation, clockwise)
        return next(((kick, cells) for kick, cells in enumerate(tries) if self.fits(cells)), None)

    def key_mask(self):
        mask = [
            True,
            self.moved(self.cells, -1) is not None,
            self.moved(self.cells, 1) is not None,
            self.turned(clockwise=True) is not None,
            self.turned(clockwise=False) is not None,
            not (self.rests() and self.rules.lock_delay_steps),
            True,
        ] + [self.can_hold] * self.rules.hold
        return [action == NOOP for action in range(len(mask))] if self.over else mask

    def press(self, action):
        self.cleared = 0
        if self.over:
            return
        rules = self.rules
        if action in (LEFT, RIGHT):
            if cells := self.moved(self.cells, -1 if action == LEFT else 1):
                self.cells, self.last_kick = cells, None
                self.restart_delay()
        elif action in (ROTATE_CW, ROTATE_CCW):
            self.turn(action == ROTATE_CW)
        elif action == SOFT_DROP:
            if self.rests() and not rules.lock_delay_steps:
                return self.lock()
            self.descend(rules.soft_drop_rows, points_a_row=1)
        elif action == HARD_DROP:
            self.descend(len(self.board), points_a_row=2)
            return self.lock()
        elif action == HOLD and self.can_hold:
            return self.spawn(self.swap())

        self.age += 1
        if rules.gravity_steps and self.age % rules.gravity_steps == 0:
            if self.rests() and not rules.lock_delay_steps:
                return self.lock()
            self.descend(1, points_a_row=0)
        if rules.lock_delay_steps:
            self.count_rest(rules.lock_delay_steps)

    def count_rest(self, lock_delay):
        if bottom(self.cells) > self.lowest:
            self.lowest, self.rest, self.restarts = bottom(self.cells), 0, 0
        if self.rests():
            self.rest += 1
            if self.rest == lock_delay:
                self.lock()

    def turn(self, clockwise):
        if turn := self.turned(clockwise):
            self.last_kick, self.cells = turn
            self.orientation = (self.orientation + (1 if clockwise else -1)) % 4
            self.restart_delay()

    def restart_delay(self):
        if self.rest > 0 and self.restarts < RESTARTS:
            self.rest, self.restarts = 0, self.restarts + 1

    def descend(self, rows, points_a_row):
        while rows and not self.rests():
            self.cells, self.last_kick, rows = shift(self.cells, 1, 0), None, rows - 1
            if self.rules.scoring == "guideline":
                self.score += points_a_row

    def swap(self):
        """Hold the piece and return the one that comes out."""
        name = self.held or self.take_next()
        self.held, self.can_hold = self.piece, False
        return name

    def spin(self):
        """The label of a lock here and now."""
        rules = self.rules
        if (
            self.piece != "T"
            or self.kinds["T"].custom
            or self.last_kick is None
            or rules.scoring != "guideline"
        ):
            return None
        return scoring.t_spin(self.board, self.cells, rules.rotation == "srs" and self.last_kick == 4)

    def lock(self):
        rules, spin = self.rules, self.spin()
        self.board = boards.with_cells(self.board, self.cells, self.piece)
        self.last_facts = scoring.facts([], 0, None, False)
        self.pieces, self.last_locked = self.pieces + 1, self.cells
        if boards.locks_out(rules, self.cells):
            self.over = True
            return
        full = boards.full_rows(self.board)
        self.board = boards.without_rows(self.board, full)
        self.cleared = len(full)
        self.lines += self.cleared
        emptied = all(map(boards.is_blank, self.board))
        self.score += scoring.points(rules, self.locks, self.cleared, spin, emptied)
        self.last_facts = scoring.facts(self.locks, self.cleared, spin, emptied)
        self.locks.append((self.cleared, spin))
        self.after_lock()

    def after_lock(self):
        rules = self.rules
        overflow = self.garbage_due(self.pieces) and self.push_garbage()
        if overflow or boards.touches_ceiling(rules, self.board):
            self.over = True
            return
        self.await_next()

    def await_next(self):
        self.bring_next()

    def bring_next(self):
        self.can_hold = self.rules.hold
        self.spawn(self.take_next())

    def has_piece(self):
        return not self.over

    def garbage_due(self, piece_number):
        return self.rules.garbage_every > 0 and piece_number % self.rules.garbage_every == 0

    def push_garbage(self):
        """True if a cell left the grid."""
        overflow = not boards.is_blank(self.board[0])
        self.board = boards.with_garbage(self.board, self.garbage_stream.draw(self.rules.width))
        return overflow
