"""The "pixels" observation, with one colour for each cell."""

from math import ceil

from oracle import boards, shapes

EMPTY, HIDDEN, WALL, LOCKED, FALLING = (0, 0, 0), (64, 0, 0), (64, 64, 64), (0, 128, 255), (255, 255, 255)
NEXT, HELD, HELD_USED = (0, 255, 0), (255, 255, 0), (128, 128, 0)
BOX = 6


def colours(game):
    """Rows of (red, green, blue)."""
    rules = game.rules
    boxes = [(name, NEXT) for name in game.upcoming(rules.preview)]
    boxes += [(game.held, HELD if game.can_hold else HELD_USED)] * rules.hold
    rows = max(len(game.board), BOX)
    painted = {(r, rules.width): WALL for r in range(len(game.board))}
    for r, row in enumerate(game.board):
        empty = HIDDEN if r < rules.hidden_rows else EMPTY
        painted |= {(r, c): empty if mark == boards.EMPTY else LOCKED for c, mark in enumerate(row)}
    painted |= dict.fromkeys(game.cells if game.has_piece() else (), FALLING)
    for number, (name, colour) in enumerate(boxes):
        if name is not None:
            shape, (across, down) = game.kinds[name].shape(0), divmod(number, rows // BOX)
            top = BOX * (down + 1) - 1 - shapes.height(shape)
            painted |= dict.fromkeys(shapes.put(shape, top, rules.width + 2 + BOX * across), colour)
    columns = rules.width + 1 + BOX * ceil(len(boxes) / (rows // BOX))
    return [[painted.get((r, c), EMPTY) for c in range(columns)] for r in range(rows)]
