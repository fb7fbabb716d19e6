"""Random rules, random starting boards, and a careless player who still clears rows."""

import random

import pytest
from oracle import boards, placements, shapes

from tetris_env import Action, Rules

EFFORTS = [1, pytest.param(5, marks=pytest.mark.slow)]
"""How many times its quick share of games a test plays."""


def polyomino(rng, side):
    cells = {(rng.randrange(side), rng.randrange(side))}
    for _ in range(rng.choice([0, 1, 2, 3, 4, 4, 5, 7, 12])):
        touching = {(r + dr, c + dc) for r, c in cells for dr, dc in [(0, 1), (1, 0), (0, -1), (-1, 0)]}
        if free := sorted(cell for cell in touching - cells if min(cell) >= 0 and max(cell) < side):
            cells.add(rng.choice(free))
    return ["".join("#" if (r, c) in cells else "." for c in range(side)) for r in range(side)]


def any_piece_set(rng, side):
    letters = "".join(rng.sample("IOTSZJL", rng.randint(1, 7)))
    custom = {name: polyomino(rng, side) for name in rng.sample("TIPQO7", rng.randint(1, 4))}
    return rng.choice(["IOTSZJL", letters, custom])


def any_rules(rng, widths, heights):
    """Every field is drawn, but for the timing."""
    width, height, hidden_rows = rng.choice(widths), rng.choice(heights), rng.choice([0, 1, 2, 4, 6, 32])
    garbage_rows = rng.choice([0, rng.randint(0, height - 4)])
    spawn = rng.choice(["random", "center", "left", "scatter", "nes"])
    room = height - garbage_rows + (0 if spawn == "nes" else hidden_rows)
    return Rules(
        width=width,
        height=height,
        hidden_rows=hidden_rows,
        teleport=rng.random() < 0.5,
        rotation=rng.choice(["srs", "corner", "top_corner", "centroid", "pivot", "box", "nes"]),
        spawn=spawn,
        randomizer=rng.choice(["uniform", "bag", "nes"]),
        preview=rng.randint(0, 7),
        hold=rng.random() < 0.5,
        top_out=rng.choice(["block_out", "ceiling", "partial_lock_out", "lock_out"]),
        scoring=rng.choice(["guideline", "lines", "squared", "nes"]),
        soft_drop_rows=rng.choice([1, 1, 2, 3, 1_000_000]),
        lock_delay_steps=rng.choice([0, 0, 1, 2, 5]),
        gravity_steps=rng.choice([4, 0, 1, 2, 9]),
        piece_set=any_piece_set(rng, min(5, width, room)),
        garbage_rows=garbage_rows,
        garbage_every=rng.choice([0, 0, 1, 3, 7]),
        start_level=rng.choice([0, rng.randint(0, 29)]),
    )


def rules_and_seeds(count, widths=range(4, 13), heights=range(4, 17)):
    """The same on every run. Each pair is printed, so that a failed test shows the last."""
    rng = random.Random(f"{count} {widths} {heights}")
    for _ in range(count):
        rules, seed = any_rules(rng, widths, heights), rng.getrandbits(rng.choice([16, 70]))
        print(rules, seed)
        yield rules, seed


def rough_stack(rng, width, height):
    """Rows that are nearly full, with shafts to clear them by, holes, overhangs and a ragged top."""
    edges = [c for c in range(width) if c % 16 in (0, 15) or c == width - 1]
    start = rng.choice(edges if rng.random() < 0.5 else range(width))
    shaft = range(max(0, start - rng.choice([0, 1, 2])), start + 1)
    shaft_depth = rng.choice([2, 4, height, rng.randint(0, height)])
    ragged_rows = rng.choice([0, 0, 1, 3, height // 2])
    tops = [rng.randint(0, ragged_rows) for _ in range(width)]
    sparseness = rng.choice([0.02, 0.3])
    rows = []
    for r in range(height):
        gaps = {c for c in range(width) if r < tops[c]}
        gaps |= set(shaft) if r < shaft_depth else {rng.randrange(width)}
        if rng.random() < 0.3:
            gaps |= {c for c in range(width) if rng.random() < sparseness}
        rows.append("".join("." if c in gaps else "#" for c in range(width)))
    return rows


def rubble(rng, width, height):
    """Rows of scattered cells, with many ways under them."""
    density = rng.choice([0.15, 0.3, 0.5])
    gaps = [rng.randrange(width) for _ in range(height)]
    return [
        "".join("#" if c != gap and rng.random() < density else "." for c in range(width)) for gap in gaps
    ]


def buried_t(rng, rules):
    """Reset options: a T anywhere in rubble, with room for it cleared in two orientations."""
    kind, orientation = shapes.Piece("T", rules.rotation), rng.randrange(4)
    shape = kind.shape(orientation)
    row = rng.randint(0, rules.rows - shapes.height(shape))
    column = rng.randint(0, rules.width - shapes.width(shape))
    cells = shapes.put(shape, row, column)
    room = cells | rng.choice(kind.turns(cells, orientation, clockwise=rng.random() < 0.5))
    density = rng.choice([0.5, 0.8, 1])
    board = []
    for r in range(rules.rows):
        gaps = {c for c in range(rules.width) if (r, c) in room or rng.random() > density} or {0}
        board.append("".join("." if c in gaps else "#" for c in range(rules.width)))
    return {"board": board, "queue": "T", "position": (orientation, row, column)}


def tidiness(board, cells):
    """Low and covering nothing."""
    covered = sum((r + 1, c) not in cells and boards.fits(board, [(r + 1, c)]) for r, c in cells)
    return sum(r for r, _ in cells) - 2 * len(cells) * covered


class KeyPlayer:
    """Steers an oracle game's piece to a tidy place, with slips, tucks and late turns on the way."""

    def __init__(self, rng):
        self.rng, self.slips, self.planned_for = rng, rng.choice([0.05, 0.2]), None

    def act(self, game):
        rng = self.rng
        if self.planned_for != (game.pieces, game.piece):
            self.planned_for, self.goal = (game.pieces, game.piece), self.plan(game)
            self.gentle = rng.random() < 0.3
        if rng.random() < self.slips or (game.rests() and self.gentle and rng.random() < 0.7):
            return rng.choice([0, 1, 2, 3, 4, 3, 4, 5] + [Action.HOLD] * game.rules.hold)
        orientation, column = self.goal
        mask = game.key_mask()
        turn = Action.ROTATE_CCW if (orientation - game.orientation) % 4 == 3 else Action.ROTATE_CW
        side = Action.LEFT if column < shapes.left(game.cells) else Action.RIGHT
        patient = game.age < game.rules.width + 12
        if patient and orientation != game.orientation:
            return turn if mask[turn] else rng.choice([Action.SOFT_DROP, side])
        if patient and column != shapes.left(game.cells) and mask[side]:
            return side
        return Action.SOFT_DROP if self.gentle and not game.rests() else Action.HARD_DROP

    def plan(self, game):
        def worth(goal):
            shape = game.kinds[game.piece].shape(goal[0])
            return tidiness(game.board, placements.dropped(game.board, shape, goal[1]))

        widths = [shapes.width(game.kinds[game.piece].shape(k)) for k in range(4)]
        return max(((k, c) for k in range(4) for c in range(game.rules.width - widths[k] + 1)), key=worth)
