"""The replay of a match: its seeds, and both players' actions in every turn."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from tetris_env.game import action_kind
from tetris_env.render import Theme
from tetris_env.replays.documents import MATCH_ENVIRONMENT, header, naming, read_header
from tetris_env.replays.format import LIMIT_BYTES, VERSION, Replay, replay_of
from tetris_env.replays.live_matches import LiveMatchReplay
from tetris_env.rules import Rules
from tetris_env.support.checks import choose, whole_number
from tetris_env.support.files import read_document, write_document

MOST_TURNS = 1_000_000
"""So many fit in a file."""

_Value = TypeVar("_Value")


class SeatRecord(NamedTuple):
    name: str
    """Only a label: it is never loaded."""
    seed: int
    lines: int
    attack: int
    lost: bool
    forfeit: str | None
    """The reason, if it gave up after the last turn."""
    actions: tuple[int, ...]


@dataclass(frozen=True)
class MatchReplay:
    rules: Rules
    theme: Theme
    actions: str
    max_pieces: int
    players: tuple[SeatRecord, SeatRecord]

    @property
    def turns(self) -> int:
        return len(self.players[0].actions)


def write_match_replay(path: Path, replay: MatchReplay) -> None:
    body = {
        **header(replay.rules, replay.theme, MATCH_ENVIRONMENT),
        "actions": replay.actions,
        "max_pieces": replay.max_pieces,
        "players": [player._asdict() for player in replay.players],
    }
    write_document(path, "replay", VERSION, body, LIMIT_BYTES)


def read_any_replay(path: Path) -> Replay | MatchReplay | LiveMatchReplay:
    document = read_document(path, "replay", VERSION, LIMIT_BYTES)
    with naming(path):
        if document.get("environment") == MATCH_ENVIRONMENT:
            return _match_replay_of(document)
        replay = replay_of(document)
    return replay if (opponent := replay.opening.opponent) is None else LiveMatchReplay(replay, opponent)


def _match_replay_of(document: Mapping[str, Any]) -> MatchReplay:
    rules, theme = read_header(document, [MATCH_ENVIRONMENT])
    actions = choose("actions", document.get("actions"), ("moves", "placements"))
    cap = whole_number("max_pieces", document.get("max_pieces"), 1, MOST_TURNS)
    players = document.get("players")
    if not (isinstance(players, list) and len(players) == 2):
        raise ValueError(f"players must be a list of two; got {reprlib.repr(players)}.")
    first, second = (_seat_record(each, action_kind(actions).count(rules), cap) for each in players)
    if len(first.actions) != len(second.actions):
        raise ValueError("each player must have an action for every turn.")
    return MatchReplay(rules, theme, actions, cap, (first, second))


def _seat_record(player: object, choices: int, cap: int) -> SeatRecord:
    if not isinstance(player, dict):
        raise ValueError(f"A player must be an object; got {reprlib.repr(player)}.")

    def field(key: str, kind: type[_Value], words: str) -> _Value:
        if not isinstance(value := player.get(key), kind):
            raise ValueError(f"A player's {key} must be {words}; got {reprlib.repr(value)}.")
        return value

    if len(actions := field("actions", list, "a list")) > cap:
        raise ValueError(f"A player has {len(actions):,} actions, and max_pieces is {cap:,}.")
    seed, lines, attack = (
        whole_number(f"A player's {key}", player.get(key), 0) for key in ("seed", "lines", "attack")
    )
    return SeatRecord(
        field("name", str, "text"),
        seed,
        lines,
        attack,
        field("lost", bool, "true or false"),
        None if player.get("forfeit") is None else field("forfeit", str, "text or null"),
        tuple(whole_number("An action", action, 0, choices - 1) for action in actions),
    )
