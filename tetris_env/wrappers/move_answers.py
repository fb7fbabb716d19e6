"""Reading the number of a move from free text."""

import re

from tetris_env.game import Game
from tetris_env.wrappers.answers import Mention, UnreadableError, chosen_move, plain_text

_NUMBER = r"(\d{1,9})(?!\w|[.-]\d)"
_NAMED = rf"\b(?:move|action|option)(?: number| no\.| is)?[ \"'*:=#]{{0,6}}{_NUMBER}"
_BARE = (
    rf"(?:^|\b(?:answer|choice)(?: is)?|<answer>|boxed)[ \"'*:=#`{{(\[]{{0,6}}{_NUMBER}(?=[^\w\n]*(?:$|</))"
)
_MOVE = re.compile(f"{_NAMED}|{_BARE}", re.MULTILINE)


def read_move(answer: object, game: Game) -> int:
    """Columns and rows are numbers too, so one counts only after "move" or the like, or where it is alone."""
    text = plain_text(answer)
    mentions = [Mention(*found.span(), int(found[1] or found[2])) for found in _MOVE.finditer(text)]
    action = chosen_move(text, mentions)
    if action is None:
        raise UnreadableError('it did not give the number of a move, as in "move 3".')
    mask = game.action_masks("moves")
    if action >= len(mask) or not mask[action]:
        raise UnreadableError("that number is not among the legal moves.")
    return action
