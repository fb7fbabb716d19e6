"""The same game, played a piece at a time."""

from dataclasses import dataclass
from itertools import takewhile

from oracle import boards, shapes
from oracle.features import board_features


@dataclass
class Afterstate:
    """What dropping one piece leaves, before garbage."""

    holds: bool
    cells: frozenset
    board: list
    removed: list
    loses: bool
    spin: str | None = None

    def features(self, hidden_rows):
        lowest = len(self.board) - 1 - shapes.bottom(self.cells)
        landing_height = lowest + (shapes.height(self.cells) - 1) / 2
        eroded_cells = len(self.removed) * sum(r in self.removed for r, _ in self.cells)
        return [landing_height, eroded_cells, *board_features(self.board, hidden_rows)]


def dropped(board, shape, column):
    """Where a shape rests after falling from above the grid. Rows above the grid are negative."""
    cells = shapes.put(shape, -shapes.height(shape), min(column, len(board[0]) - shapes.width(shape)))
    fall = 1 + len(list(takewhile(boards.is_blank, board)))
    while all(
        r + fall < 0 or (r + fall < len(board) and board[r + fall][c] == boards.EMPTY) for r, c in cells
    ):
        fall += 1
    return shapes.shift(cells, fall - 1, 0)


def decode(game, action):
    """(whether it holds first, orientation, column)."""
    row, column = divmod(action, game.rules.width)
    return row >= 4, row % 4, column


def afterstate(game, holds, orientation, column):
    name = (game.held or game.upcoming(1)[0]) if holds else game.piece
    cells = dropped(game.board, game.kinds[name].shape(orientation), column)
    return afterstate_of(game, holds, name, cells)


def afterstate_of(game, holds, name, cells, spin=None):
    rules = game.rules
    if shapes.top(cells) < 0:
        return Afterstate(holds, cells, game.board, [], loses=True)
    board = boards.with_cells(game.board, cells, name)
    if boards.locks_out(rules, cells):
        return Afterstate(holds, cells, board, [], loses=True)
    removed = boards.full_rows(board)
    board = boards.without_rows(board, removed)
    if game.garbage_due(game.pieces + 1):
        loses = not boards.is_blank(board[0]) or boards.touches_ceiling(rules, boards.with_garbage(board, 0))
    else:
        loses = boards.touches_ceiling(rules, board)
    return Afterstate(holds, cells, board, removed, loses, spin)


def afterstates(game):
    """One for each action, masked or not."""
    count = (8 if game.rules.hold else 4) * game.rules.width
    return [afterstate(game, *decode(game, action)) for action in range(count)]


def placement_mask(game, results):
    """`results` are the game's `afterstates`."""
    if game.over:
        return [action == 0 for action in range(len(results))]
    all_lose = all(result.loses for result in results)
    mask, seen = [], set()
    for result in results:
        mask.append((result.holds, result.cells) not in seen and (all_lose or not result.loses))
        seen.add((result.holds, result.cells))
    return mask


def place(game, action):
    game.cleared = 0
    if game.over:
        return
    holds, orientation, column = decode(game, action)
    if holds:
        game.piece = game.swap()
    game.cells = dropped(game.board, game.kinds[game.piece].shape(orientation), column)
    game.last_kick = None
    if shapes.top(game.cells) < 0:
        game.over = True
    else:
        game.lock()
