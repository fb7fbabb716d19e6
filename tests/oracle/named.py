"""The afterstate features beyond the ten, and what a player can see of a position."""

from statistics import fmean
from types import SimpleNamespace

from oracle import boards, rewards, scoring, shapes
from oracle.features import heights_of


def further_features(result):
    heights = heights_of(result.board)
    return {
        "lines": len(result.removed),
        "height_sum": sum(heights),
        "max_height": max(heights),
        "bumpiness": rewards.bumpiness_of(result.board),
        "game_over": result.loses,
    }


def foreseen_attack(game, result):
    if shapes.top(result.cells) < 0 or boards.locks_out(game.rules, result.cells):
        return 0
    emptied = all(map(boards.is_blank, result.board))
    return scoring.facts(game.locks, len(result.removed), result.spin, emptied)["attack"]


def foreseen_reward(game, result, weights):
    """The mean over the gap of any garbage that follows. `weights` may have one for "score"."""
    rules, locks = game.rules, shapes.top(result.cells) >= 0
    goes_on = locks and not boards.locks_out(rules, result.cells)
    endings, points = [result.board], 0
    if goes_on:
        emptied = all(map(boards.is_blank, result.board))
        points = scoring.points(rules, game.locks, len(result.removed), result.spin, emptied)
        if game.garbage_due(game.pieces + 1):
            endings = [boards.with_garbage(result.board, gap) for gap in range(rules.width)]

    def reward(board):
        after = SimpleNamespace(
            rules=rules, board=board, over=result.loses, cleared=len(result.removed), last_locked=result.cells
        )
        quantities = rewards.quantities(after, game.board, locks) | {"score": points}
        return sum(weights.get(name, 0) * value for name, value in quantities.items())

    return fmean(map(reward, endings))


def position(game):
    clears = [lock for lock in game.locks if lock[0]]
    return (
        tuple(tuple(mark != boards.EMPTY for mark in row) for row in game.board),
        None if game.over else (game.piece, game.orientation, frozenset(game.cells)),
        tuple(game.upcoming(game.rules.preview)),
        (game.held, game.can_hold),
        scoring.facts(game.locks, 1, None, False)["combo"],
        bool(clears and scoring.difficult(*clears[-1])),
    )
