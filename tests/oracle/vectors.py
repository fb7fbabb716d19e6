"""The "features" observation, by keys and by placements."""

from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from oracle import nearby, placements, shapes
from oracle.features import heights_of, holes_of


class Fit(NamedTuple):
    gaps: int
    height: int
    added_bumpiness: int


def scaled(value, scale):
    return max(-1, min(1, value / scale))


def fit_of(board, before, shape, column):
    """`before` has the heights of the board's columns."""
    cells = placements.dropped(board, shape, column)
    after, gaps = list(before), 0
    for c in {c for _, c in cells}:
        rows = [r for r, each in cells if each == c]
        gaps += len(board) - 1 - max(rows) - before[c]
        after[c] = len(board) - min(rows)
    old, new = (sum(abs(a - b) for a, b in pairwise(heights)) for heights in (before, after))
    return Fit(gaps, len(board) - 1 - shapes.bottom(cells), new - old)


def one_hot(game, name):
    return [each == name for each in game.kinds]


def stack_and_coming_pieces(game, first_column, level):
    rules, heights, rows = game.rules, heights_of(game.board), len(game.board)
    numbers = [scaled(height - level, 4) for height in heights[first_column:] + heights[:first_column]]
    numbers += [max(heights) / rows, len(holes_of(game.board)) / (rows * rules.width)]
    for name in game.upcoming(rules.preview) + [game.held] * rules.hold:
        numbers += one_hot(game, name)
    return numbers


def by_keys(game):
    rules, rows, column = game.rules, len(game.board), shapes.left(game.cells)
    numbers = stack_and_coming_pieces(game, column, rows - 1 - shapes.bottom(game.ghost()))
    numbers += [(name, k) == (game.piece, game.orientation) for name in game.kinds for k in range(4)]
    rows_to_fall = shapes.bottom(game.ghost()) - shapes.bottom(game.cells)
    numbers += [column / rules.width, rows_to_fall / rows, game.can_hold]
    mean = fmean(heights := heights_of(game.board))
    for turns in range(4):
        cells = nearby.after_turns(game, turns)
        places = rules.width - shapes.width(cells) + 1
        fits = {
            nearby.columns_away(rules, shapes.left(cells), c, places): fit_of(game.board, heights, cells, c)
            for c in range(places)
        }
        ranked = sorted(fits, key=lambda away: (fits[away].gaps, fits[away].height, abs(away)))
        for side in (-1, 0, 1):
            away = next((each for each in ranked if each * side > 0), 0)
            gaps, height, bumpiness = fits[away]
            numbers += [scaled(gaps, 2), scaled(height - mean, 4), scaled(bumpiness, 6), scaled(away, 8)]
    return numbers


def snug_drops(game, name):
    """A number for each of the piece's placement actions."""
    width, turned = game.rules.width, [game.kinds[name].shape(orientation) for orientation in range(4)]
    heights = heights_of(game.board)
    fits = {
        turned.index(shape) * width + column: fit_of(game.board, heights, shape, column)
        for shape in turned
        for column in range(width - shapes.width(shape) + 1)
    }
    best = min(fits.values())
    snug = {
        action: 1 / (1 + fit.height - best.height) for action, fit in fits.items() if fit.gaps == best.gaps
    }
    return [snug.get(action, 0) for action in range(4 * width)]


def by_placements(game):
    numbers = stack_and_coming_pieces(game, 0, fmean(heights_of(game.board))) + one_hot(game, game.piece)
    numbers += snug_drops(game, game.piece)
    return numbers + (snug_drops(game, game.held or game.upcoming(1)[0]) if game.rules.hold else [])
