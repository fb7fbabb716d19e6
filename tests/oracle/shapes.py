"""Pieces and their turns, worked out by geometry each time."""

from fractions import Fraction
from functools import cache
from math import floor

LYING = {
    "I": "####",
    "O": "##/##",
    "T": ".#./###",
    "S": ".##/##.",
    "Z": "##./.##",
    "J": "#../###",
    "L": "..#/###",
}
STANDING = LYING | {"I": "#/#/#/#", "T": "###/.#.", "J": ".#/.#/##", "L": "#./#./##"}
# Each state of a piece, in clockwise order. "@" is the pivot.
NES_STATES = {
    "T": ["#@#/.#.", ".#/#@/.#", ".#./#@#", "#./@#/#."],
    "J": ["#@#/..#", ".#/.@/##", "#../#@#", "##/@./#."],
    "Z": ["#@./.##", ".#/@#/#."],
    "O": ["#@/##"],
    "S": [".@#/##.", "#./@#/.#"],
    "L": ["#@#/#..", "##/.@/.#", "..#/#@#", "#./@./##"],
    "I": ["##@#", "#/#/@/#"],
}
SPAWN_SHAPES = {
    "corner": STANDING,
    "top_corner": STANDING,
    "centroid": LYING,
    "pivot": LYING | {"J": STANDING["J"], "L": STANDING["L"]},
    "box": LYING,
    "srs": LYING,
    "nes": {name: states[0].replace("@", "#") for name, states in NES_STATES.items()},
}
PIVOTS = {"I": (0, 1), "O": (1, 1), "T": (1, 1), "L": (1, 0), "J": (1, 1), "S": (1, 1), "Z": (1, 1)}

# (right, up), for the clockwise turn out of each orientation.
KICKS = [
    [(-1, 0), (-1, 1), (0, -2), (-1, -2)],
    [(1, 0), (1, -1), (0, 2), (1, 2)],
    [(1, 0), (1, 1), (0, -2), (1, -2)],
    [(-1, 0), (-1, -1), (0, 2), (-1, 2)],
]
I_KICKS = [
    [(-2, 0), (1, 0), (-2, -1), (1, 2)],
    [(-1, 0), (2, 0), (-1, 2), (2, -1)],
    [(2, 0), (-1, 0), (2, 1), (-1, -2)],
    [(1, 0), (-2, 0), (1, -2), (-2, 1)],
]


def top(cells):
    return min(row for row, _ in cells)


def bottom(cells):
    return max(row for row, _ in cells)


def left(cells):
    return min(column for _, column in cells)


def right(cells):
    return max(column for _, column in cells)


def height(cells):
    return bottom(cells) - top(cells) + 1


def width(cells):
    return right(cells) - left(cells) + 1


def shift(cells, down, across):
    return frozenset((row + down, column + across) for row, column in cells)


def put(cells, row, column):
    """The same shape with its topmost cell in `row` and its leftmost in `column`."""
    return shift(cells, row - top(cells), column - left(cells))


def turn_about(cells, center, clockwise):
    r0, c0 = center
    if clockwise:
        return frozenset((int(r0 - c0 + c), int(r0 + c0 - r)) for r, c in cells)
    return frozenset((int(r0 + c0 - c), int(c0 - r0 + r)) for r, c in cells)


def marked(rows, marks):
    return {(r, c) for r, row in enumerate(rows) for c, mark in enumerate(row) if mark in marks}


def nes_state(name, orientation):
    """The cells, with the pivot at (0, 0)."""
    rows = NES_STATES[name][orientation % len(NES_STATES[name])].split("/")
    ((row, column),) = marked(rows, "@")
    return shift(marked(rows, "#@"), -row, -column)


class Piece:
    """One kind of piece under one rotation system. `rows` draws a custom piece."""

    def __init__(self, name, system, rows=None):
        self.name, self.system, self.custom = name, system, rows is not None
        rows = rows or SPAWN_SHAPES[system][name].split("/")
        # Four clockwise turns in open space, from the top-left corner (0, 0).
        self.poses = [put(marked(rows, "#"), 0, 0)]
        for orientation in range(3):
            self.poses.append(self._turn_pose(orientation, clockwise=True))
        # The tests ask the same many times.
        self.shape, self.turns, self._turn_pose = map(cache, (self.shape, self.turns, self._turn_pose))

    def shape(self, orientation):
        return put(self.poses[orientation], 0, 0)

    def pivot_column(self, orientation):
        """Counted from the leftmost cell."""
        if self.system == "pivot" and not self.custom:
            return PIVOTS[self.name][1] - left(self.poses[orientation])
        if self.system == "nes" and not self.custom:
            return -left(nes_state(self.name, orientation))
        return width(self.poses[orientation]) // 2

    def turns(self, cells, orientation, clockwise):
        """Where a turn may put the piece, in the order tried."""
        pose = self.poses[orientation]
        turned = shift(
            self._turn_pose(orientation, clockwise), top(cells) - top(pose), left(cells) - left(pose)
        )
        offsets = [(0, 0)]
        if self.system == "corner":
            offsets += [(-columns, 0) for columns in range(1, width(turned) - width(cells) + 1)]
        elif self.system == "srs" and not self.custom and self.name != "O":
            table = I_KICKS if self.name == "I" else KICKS
            offsets += table[orientation] if clockwise else [(-x, -y) for x, y in table[orientation - 1]]
        return [shift(turned, -up, across) for across, up in offsets]

    def _turn_pose(self, orientation, clockwise):
        cells = self.poses[orientation]
        if self.system == "corner":
            turned = turn_about(cells, (0, 0), clockwise)
            return put(turned, bottom(cells) - height(turned) + 1, left(cells))
        if self.system == "top_corner":
            return put(turn_about(cells, (0, 0), clockwise), top(cells), left(cells))
        if self.system == "centroid":
            mean = [Fraction(sum(values), len(cells)) for values in zip(*cells, strict=True)]
            return turn_about(cells, [floor(value + Fraction(1, 2)) for value in mean], clockwise)
        if self.system == "pivot" and not self.custom:
            if self.name == "O":
                return cells
            if self.name in "ISZ":
                clockwise = (self.name == "I") == (orientation % 2 == 0)
            return turn_about(cells, PIVOTS[self.name], clockwise)
        if self.system == "nes" and not self.custom:
            now, then = (nes_state(self.name, orientation + turn) for turn in (0, 1 if clockwise else -1))
            return shift(then, top(cells) - top(now), left(cells) - left(now))
        rows, columns = height(self.poses[0]), width(self.poses[0])
        size = max(rows, columns)
        middle = Fraction(size - 1, 2)
        return turn_about(cells, (middle - (size - rows) // 2, middle - (size - columns) // 2), clockwise)


def pieces_of(piece_set, system):
    """Name -> piece, in the order of the set."""
    if isinstance(piece_set, str):
        return {name: Piece(name, system) for name in piece_set}
    return {name: Piece(name, system, list(rows)) for name, rows in piece_set.items()}
