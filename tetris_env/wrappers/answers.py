"""Finding the one move that an answer chooses, among all that it mentions."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from typing import Generic, NamedTuple, TypeVar

MAX_ANSWER_LENGTH = 8_000
"""In characters. A longer answer loses its middle: a model states its move first or last."""
_HEAD_LENGTH = 2_000

Move = TypeVar("Move", bound=Hashable)

_THOUGHT = re.compile(r"<(think|thinking|reasoning)>.*?(?:</\1>|\Z)|\A.*?</think>", re.DOTALL)
_SENTENCE_END = re.compile(r"[.!?;](?!\w)|[\"'],|\n|\Z")  # A field of JSON counts as one.
_SENTENCE_START = re.compile(r"[.!?\n]\W*(?:move |go |press )?\Z")
_CLAUSE_END = re.compile(rf"{_SENTENCE_END.pattern}|\b(?:but|so|therefore|thus|however|actually)\b")
_MARKER = re.compile(
    r"(?:\b(?:(answer|final \w+)|move|action|key|choice|decision|output)\b[\"'* ]{0,4}(?:[:=]|is\b)"
    r"|(<answer>|boxed\{))\W*"
)
_REFUSED_BEFORE = re.compile(
    r"(?:\b(?:not|never|cannot|no point|avoid|instead of|rather than|better than)|n't)(?: \w+){0,3} \W?\Z"
)
_REFUSED_AFTER = re.compile(r"\W? (?:is|would be|was) (?:blocked|full|bad|worse|illegal|not)\b")
_LATER_OR_WHY = re.compile(
    r"\b(?:because|since|which|then|before|after(?:wards| that)|followed by|so (?:that|i can|we can|it)"
    r"|to (?:prepare|set|line|allow|make|avoid|fill|get|reach|align|keep))\b"
)


class UnreadableError(ValueError):
    """The message is the reply to the model. It never quotes the answer."""


class Mention(NamedTuple, Generic[Move]):
    start: int
    end: int
    move: Move


def plain_text(answer: object) -> str:
    """Return it in lower case, cut to the limit, without hidden reasoning, and `hardDrop` as two words."""
    if not isinstance(answer, str):
        raise UnreadableError("it was not text.")
    if len(answer) > MAX_ANSWER_LENGTH:
        head, tail = answer[:_HEAD_LENGTH], answer[_HEAD_LENGTH - MAX_ANSWER_LENGTH :]
        # Half a word or number could be read as another.
        answer = re.sub(r"\A\w+", "", head[::-1])[::-1] + "\n" + re.sub(r"\A\w+", "", tail)
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", answer)).lower()
    text = text.translate({ord("_"): " ", ord("\r"): "", 0x2019: "'", 0x2212: "-", 0x2013: "-"})
    return re.sub(r"[^\S\n]+", " ", _THOUGHT.sub("\n", text))


def chosen_move(text: str, mentions: Sequence[Mention[Move]]) -> Move | None:
    """The move after the last "Answer:" or the like; else one that stands alone; else the last clause's.

    `None` if there is no move. Where that place has several, it raises `UnreadableError`.
    """
    meant = _meant(text, mentions)
    if not meant:
        return None
    found = _marked(text, meant) or _standing_alone(text, meant) or _in_last_clause(text, meant)
    if len({mention.move for mention in found}) > 1:
        raise UnreadableError("it named more than one move. Give just one.")
    return found[0].move


def _meant(text: str, mentions: Sequence[Mention[Move]]) -> list[Mention[Move]]:
    """Drop the mentions that are turned down, that explain an earlier one, or that are planned for later."""
    kept: list[Mention[Move]] = []
    for mention in mentions:
        before = text[max(mention.start - 40, 0) : mention.start]
        if _REFUSED_BEFORE.search(before) or _REFUSED_AFTER.match(text, mention.end):
            continue
        if kept:
            lead_in = _SENTENCE_END.split(text[kept[-1].end : mention.start][-200:])[-2]
            if _LATER_OR_WHY.search(lead_in) and not _MARKER.search(lead_in):
                continue
        kept.append(mention)
    return kept


def _marked(text: str, mentions: Sequence[Mention[Move]]) -> list[Mention[Move]]:
    # "Answer:" outranks "Move:", wherever they stand.
    markers = sorted(_MARKER.finditer(text), key=lambda marker: marker.lastindex is not None)
    for marker in reversed(markers):
        end = _end_of(_SENTENCE_END, text, marker.end())
        if found := [each for each in mentions if each.end > marker.end() and each.start < end]:
            return found
    return []


def _standing_alone(text: str, mentions: Sequence[Mention[Move]]) -> list[Mention[Move]]:
    """The mentions that are a whole sentence, unless they are a list of options before the last mention."""
    found = [
        each
        for each in mentions
        if _SENTENCE_START.search(f"\n{text}", max(each.start - 20, 0), each.start + 1)
        and not re.search(r"\w", text[each.end : _end_of(_SENTENCE_END, text, each.end)])
    ]
    is_list = len({each.move for each in found}) > 1 and found[-1] is not mentions[-1]
    return [] if is_list else found


def _in_last_clause(text: str, mentions: Sequence[Mention[Move]]) -> list[Mention[Move]]:
    return [each for each in mentions if _end_of(_CLAUSE_END, text, each.end) >= mentions[-1].start]


def _end_of(ending: re.Pattern[str], text: str, start: int) -> int:
    return next(ending.finditer(text, start)).start()
