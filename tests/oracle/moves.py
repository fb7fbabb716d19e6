"""The same game, played by moves: they are found by pressing every key in every pose."""

import copy
from types import SimpleNamespace
from typing import NamedTuple

from oracle import placements, shapes
from oracle.game import LEFT, RIGHT, ROTATE_CCW, ROTATE_CW, SOFT_DROP

SPINS = [None, "mini", "full"]


class Move(NamedTuple):
    holds: bool
    piece: str
    cells: frozenset
    spin: str | None


def locks_within_reach(game):
    """{(cells, spin): the kick of a last turn that gives it}, with time standing still."""
    still = copy.copy(game)
    still.rules = SimpleNamespace(**vars(game.rules) | {"gravity_steps": 0, "lock_delay_steps": 0})
    start = (game.cells, game.orientation, game.last_kick)
    waiting, kicks = [start], {start[:2]: {game.last_kick}}
    while waiting:
        pose = waiting.pop()
        for key in (LEFT, RIGHT, ROTATE_CW, ROTATE_CCW, SOFT_DROP):
            still.cells, still.orientation, still.last_kick = pose
            if key != SOFT_DROP or not still.rests():
                still.press(key)
            if (still.cells, still.orientation) not in kicks:
                waiting.append((still.cells, still.orientation, still.last_kick))
            kicks.setdefault((still.cells, still.orientation), set()).add(still.last_kick)
    locks = {}
    falling = {pose for pose in kicks if still.fits(shapes.shift(pose[0], 1, 0))}
    for (still.cells, orientation), last_kicks in kicks.items():
        if not still.rests():
            if (
                shapes.shift(still.cells, 1, 0),
                orientation,
            ) not in falling:  # Else that pose gives the same.
                locks[still.ghost(), None] = None
            continue
        for still.last_kick in last_kicks:
            locks[still.cells, still.spin()] = still.last_kick
    return locks


class _Draws:
    """Stands in for the stream of spawns, and gives these numbers as far as they are in range."""

    def __init__(self, *numbers):
        self.numbers = list(numbers)

    def draw(self, count):
        return self.numbers.pop() % count


def _locks_after_hold(game):
    """Those that every spawn leads to."""
    name, searched, reached, locks = game.held or game.upcoming(1)[0], set(), [], None
    for first in range(max(4, game.rules.width)):
        for second in range(4):
            trial = copy.copy(game)
            trial.spawn_stream = _Draws(second, first)
            trial.spawn(name)
            if trial.over:
                return {}
            # To save time: a spawn one shift from one that was searched leads to the same places.
            beside = (shapes.shift(trial.cells, 0, -1), trial.orientation) in searched
            if not beside and (trial.cells, trial.orientation) not in searched:
                reached.append(locks := locks_within_reach(trial))
            searched.add((trial.cells, trial.orientation))
    return {lock: kick for lock, kick in locks.items() if all(lock in each for each in reached)}


def row_of(game, move):
    """(hold, orientation, row, column, spin), as the observation has it."""
    kind = game.kinds[move.piece]
    turned = [shapes.put(kind.shape(orientation), 0, 0) for orientation in range(4)]
    orientation = turned.index(shapes.put(move.cells, 0, 0))
    return [move.holds, orientation, shapes.top(move.cells), shapes.left(move.cells), SPINS.index(move.spin)]


def moves(game):
    """{move: kick}, in the order of the actions."""
    if game.over:
        return {}
    found = {Move(False, game.piece, *lock): kick for lock, kick in locks_within_reach(game).items()}
    if game.can_hold:
        name = game.held or game.upcoming(1)[0]
        found |= {Move(True, name, *lock): kick for lock, kick in _locks_after_hold(game).items()}

    def place_in_list(move):
        holds, orientation, row, column, spin = row_of(game, move)
        if not spin and move.cells == placements.dropped(game.board, move.cells, column):
            return 0, holds, orientation, column
        return 1, holds, orientation, -row, column, spin

    return {move: found[move] for move in sorted(found, key=place_in_list)}


def afterstate(game, move):
    return placements.afterstate_of(game, move.holds, move.piece, move.cells, move.spin)


def play(game, action):
    game.cleared = 0
    if game.over:
        return
    listed = list(moves(game).items())
    move, kick = listed[action % len(listed)]
    if move.holds:
        game.spawn(game.swap())
    game.cells, game.last_kick = move.cells, kick
    game.lock()
