"""Reading a key's name from free text."""

import re

from tetris_env.actions import Action
from tetris_env.game import Game
from tetris_env.wrappers.answers import Mention, UnreadableError, chosen_move, plain_text

_TURN = (
    r"(?:rotate|rotating|rotation|turn|spin)(?: it| (?:the|this|my)(?: \w)?[ -]piece)?"
    r"(?: once| 90\S?(?: degrees)?)?"
)
_SIDE = r"(?<!all )(?<!'s )(?<!on the )(?<!at the ){}(?! (?:side|wall|edge|column|corner|half|now|away)\b)"
# Where two begin at the same place, the earlier wins.
_SPELLINGS = {
    Action.ROTATE_CCW: rf"(?:{_TURN}\W{{0,2}})?(?:(?:counter|anti)[ -]?clockwise|ccw)"
    rf"|{_TURN}[ -](?:to the )?left",
    Action.ROTATE_CW: rf"(?:{_TURN}\W{{0,2}})?(?:clockwise|cw)|{_TURN}[ -](?:to the )?right|rotate",
    Action.SOFT_DROP: r"soft[ -]?drop|down",
    Action.HARD_DROP: r"(?:hard[ -]?)?drop(?: it| the piece)?(?: straight)?(?: down)?",
    Action.LEFT: _SIDE.format("left"),
    Action.RIGHT: _SIDE.format("right"),
    Action.HOLD: r"hold(?! on)|swap",
    Action.NOOP: r"no[ -]?op|do nothing|wait(?!,)",
}
_KEY = re.compile(
    r"\b(?:{})\b".format("|".join(f"(?P<{key.name}>{text})" for key, text in _SPELLINGS.items()))
)


def read_key(answer: object, game: Game) -> int:
    """A key that would do nothing just now is still pressed."""
    text = plain_text(answer)
    mentions = [Mention(*match.span(), Action[str(match.lastgroup)]) for match in _KEY.finditer(text)]
    key = chosen_move(text, mentions)
    if key is None:
        raise UnreadableError("it named no key. Give one of the legal keys.")
    if key == Action.HOLD and not game.rules.hold:
        raise UnreadableError("this game has no hold. Give one of the legal keys.")
    return key
