"""Reading a rotation and a column from free text."""

import itertools
import re
from typing import NamedTuple

from tetris_env.game import Game
from tetris_env.rules.pieces import turnings
from tetris_env.wrappers.answers import Mention, UnreadableError, chosen_move, plain_text
from tetris_env.wrappers.prompts import columns_in_words

_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_VALUES = {word: value for value, word in enumerate(_WORDS)} | {"once": 1, "twice": 2, "thrice": 3, "none": 0}
_NUMBER = rf"(?:(?<!\w)-)?\d{{1,9}}(?!\d|\.\d|-\d|st\b|nd\b|rd\b|th\b)|\b(?:{'|'.join(_WORDS)})\b"
_GAP = r"(?:[^\w\n,.;]|(?:of|is|to|by|it|the piece|index|number|no\.|at)\b){0,10}?"
_WAY = r"(?:(?:counter|anti)[ -]?)?clockwise|c?cw"
_COLUMN = rf"(?<![a-z])(?:column|col\.?|c(?=[\d=:])|x(?= ?[=:\"'])){_GAP}(?P<column>{_NUMBER})"
_ROTATIONS = (
    r"\b(?:(?:no|without(?: any)?) (?:rotati\w+|turn\w*)|(?:not|don't) (?:rotate|turn)|unrotated)\b",
    rf"(?<![a-z])(?:rotations?|rotated?|rot\.?|orientation|turns?|r(?=[\d=:])){_GAP}(?:(?:{_WAY}) )?{_GAP}"
    rf"(?P<count>{_NUMBER}|once|twice|thrice|none)(?: ?(?:°|degrees?|times?))?"
    rf"(?:\W{{1,2}}(?:{_WAY}|left|right)\b)?",
    rf"(?<![\w.])(?P<count_first>{_NUMBER})[ -]?"
    rf"(?:°|degrees?\b|(?:(?:{_WAY}) )?(?:rotations?|turns?)\b(?!\W{{0,4}}\d))"
    rf"(?: (?:{_WAY}))?",
    rf"\b(?P<single>(?:rotate|turn)(?: it| the piece)? (?:{_WAY}|left|right))\b",
)
_PART = re.compile("|".join((_COLUMN, *_ROTATIONS)))
_BARE_PAIR = re.compile(
    r"(?:^|[:=>{(\[]|\bis )[^\w\n-]{0,4}(([0-3])(?: ?, ?| )(\d{1,3}))(?=[^\w\n]*(?:$|</))", re.M
)
_HOLD = re.compile(
    r"(?P<without>(?:\b(?:no|not|without|could|might|may|can)|n't)(?: use| using)? )?"
    r"\b(?:hold(?:ing)?|swap)\b(?! on\b)"
    r"(?P<false>[\"'*]{0,2} ?[:=] ?[\"'* ]{0,3}(?:false|no|none|null|0)\b)?"
)
_FARTHEST_PART, _FARTHEST_HOLD = 120, 40
"""In characters: between a rotation and its column, and between them and a hold."""
_FORM = 'Give both, as in "rotation 0, column 3".'


class _Move(NamedTuple):
    hold: bool
    rotation: int | None
    column: int


def read_placement(answer: object, game: Game) -> int:
    text = plain_text(answer)
    move = chosen_move(text, _mentions(text))
    if move is None:
        raise UnreadableError(f"it did not name a rotation and a column. {_FORM}")
    return _legal_action(move, game)


def _mentions(text: str) -> list[Mention[_Move]]:
    parts = list(_PART.finditer(text))
    found: list[tuple[int, int, int | None, int]] = [
        (*pair.span(1), int(pair[2]), int(pair[3])) for pair in _BARE_PAIR.finditer(text)
    ]
    for first, second in _nearest_pairs(text, parts):
        turn, column = (second, first) if first["column"] else (first, second)
        found.append((first.start(), second.end(), _rotation(turn), _number(column["column"])))
    if not found and all(part["column"] for part in parts):
        found = [(*part.span(), None, _number(part["column"])) for part in parts]
    return [
        Mention(start, end, _Move(_holds(text, start, end), rotation, column))
        for start, end, rotation, column in sorted(found, key=lambda each: each[0])
    ]


def _nearest_pairs(text: str, parts: list[re.Match[str]]) -> list[tuple[re.Match[str], re.Match[str]]]:
    """Join each rotation to a column beside it: in the same sentence or line, if there is one."""

    def distance(pair: tuple[re.Match[str], re.Match[str]]) -> tuple[int, int, int]:
        gap = text[pair[0].end() : pair[1].start()]
        return len(re.findall(r"[.!?;]", gap)), gap.count("\n"), len(gap)

    neighbours = [
        (first, second)
        for first, second in itertools.pairwise(parts)
        if bool(first["column"]) != bool(second["column"]) and second.start() - first.end() <= _FARTHEST_PART
    ]
    pairs, taken = [], set[int]()
    for first, second in sorted(neighbours, key=distance):
        if not taken & (starts := {first.start(), second.start()}):
            pairs.append((first, second))
            taken |= starts
    return pairs


def _number(word: str) -> int:
    return _VALUES[word] if word in _VALUES else int(word)


def _rotation(part: re.Match[str]) -> int:
    """In clockwise turns. A number that is neither turns nor degrees stays out of range."""
    count = _number(part["count"] or part["count_first"] or ("1" if part["single"] else "0"))
    if count % 90 == 0:
        count = count // 90 % 4
    elif re.search("°|degree", part[0]):
        return -1
    return -count % 4 if re.search("counter|anti|ccw|left", part[0]) and 0 <= count < 4 else count


def _holds(text: str, start: int, end: int) -> bool:
    """After the move, only its own sentence or a field such as `hold: true` counts."""
    after = re.split(r"[.!?;]|\n(?!\W*hold\W{0,2}[:=])", text[end : end + _FARTHEST_HOLD])[0]
    before = re.split(r"\d|answer|\bbut\b|instead", text[max(start - _FARTHEST_HOLD, 0) : start])[-1]
    words = list(_HOLD.finditer(before + text[start:end] + after))
    return bool(words) and not (words[-1]["without"] or words[-1]["false"])


def _legal_action(move: _Move, game: Game) -> int:
    rules = game.rules
    legal = [each for each in game.placements() if each.hold == move.hold]
    if not legal:
        raise UnreadableError("you cannot hold now." if move.hold else "only moves that hold are legal now.")
    shapes = turnings(rules.piece_set, rules.rotation)[rules.piece_names.index(legal[0].piece)].shapes
    if move.rotation is None and len(set(shapes)) > 1:
        raise UnreadableError(f"it named a column, but no rotation. {_FORM}")
    if not 0 <= (rotation := move.rotation or 0) < 4:
        raise UnreadableError("a rotation is 0, 1, 2 or 3.")
    # A rotation that repeats the shape of a lower one is not listed, but means the same.
    turned = [each for each in legal if each.action // rules.width % 4 == shapes.index(shapes[rotation])]
    for each in turned:
        if each.action % rules.width == move.column:
            return each.action
    allowed = f"only {columns_in_words(turned, rules.width)}" if turned else "no column"
    raise UnreadableError(f"rotation {rotation} is legal in {allowed}.")
