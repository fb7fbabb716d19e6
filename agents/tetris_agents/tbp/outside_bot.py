"""The agent `tbp:COMMAND`: another program, which speaks the protocol on its standard input and output."""

import os
import shlex
import shutil
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_agents.agent import Forfeit
from tetris_agents.move_agent import MoveAgent, every_move
from tetris_agents.support.agent_state import PerGame
from tetris_agents.tbp import PREFIX
from tetris_agents.tbp.client import Client
from tetris_agents.tbp.moves import Move
from tetris_agents.tbp.position import Position, check_rules, randomizer_of
from tetris_env.actions import Placement
from tetris_env.game import Game
from tetris_env.support.checks import finite_number
from tetris_env.support.interrupts import long_wait

DEFAULT_THINK_MS = 14
MAX_THINK_MS = 3_600_000


class _Answer(NamedTuple):
    position: Position
    moves: list[Move]
    """The legal ones, best first."""


class OutsideBot(MoveAgent):
    """The program starts at the first move, and again after a forfeit or `close`."""

    def __init__(self, name: str, command: Sequence[str], think_ms: float | None = None) -> None:
        self.name = name
        self.command = command
        self.think_ms = DEFAULT_THINK_MS if think_ms is None else finite_number("think_ms", think_ms)
        if not 0 <= self.think_ms <= MAX_THINK_MS:
            raise ValueError(f"think_ms must be from 0 to {MAX_THINK_MS:,}; got {think_ms}.")
        self._lock = threading.RLock()
        self._client: Client | None = None
        self._last_move: Move | None = None
        self._answers: PerGame[_Answer] = PerGame()

    def __reduce__(self) -> tuple[Any, ...]:
        return OutsideBot, (self.name, self.command, self.think_ms)

    def reset(self, seed: int | None = None) -> None:
        with self._lock:
            self._last_move = None
            self._answers.clear()

    def close(self) -> None:
        client, self._client = self._client, None
        if client is not None:
            client.process.close()

    def rate_moves(self, game: Game) -> NDArray[np.float64]:
        """The bot's legal moves count down to 1."""
        check_rules(game.rules)
        if game.actions == "placements":
            raise ValueError(
                f"{self.name} plays by moves or by keys: the protocol cannot keep a bot to straight drops."
            )
        placements, ratings = list(every_move(game)), np.full(game.action_count("moves"), -np.inf)
        for rank, move in enumerate(reversed(self._moves(game, placements)), 1):
            if placement := move.find_in(placements):
                ratings[placement.action] = rank
        return ratings

    def _ranked(self, game: Game) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """A bot is not told what loses here. If each move that it names does, it tops out on the first."""
        actions, ratings = super()._ranked(game)
        if ratings[actions[0]] == -np.inf < ratings.max():
            actions = np.insert(actions, 0, ratings.argmax())
        return actions, ratings

    def _moves(self, game: Game, placements: list[Placement]) -> list[Move]:
        """It is asked once about a position, so that `suggest` and `act` agree."""
        position = Position.of(game)
        with self._lock, long_wait():
            answer = self._answers.get(game)
            if answer is None or answer.position != position:
                try:
                    answer = self._answers[game] = self._ask(game, position, placements)
                except BaseException:  # After Ctrl-C too, nobody knows what the bot is about to say.
                    self.close()
                    raise
        return answer.moves

    def _ask(self, game: Game, position: Position, placements: list[Placement]) -> _Answer:
        client = self._client_for(randomizer_of(game.rules))
        named = client.suggestion(position, self._last_move, self.think_ms / 1000)
        # The piece may have left its spawn, or have too little time, which the bot cannot be told.
        if game.actions == "keys" or game.tap_frames:
            coming = {position.queue[0], position.hold or position.queue[1]}
            placements = [each for piece in coming for each in position.moves_of(piece)]
        moves = _legal_moves(named, placements)
        self._last_move = moves[0]
        return _Answer(position, moves)

    def _client_for(self, randomizer: str) -> Client:
        client = self._client
        if client is None or not client.process.is_usable or client.randomizer != randomizer:
            self.close()
            client = self._client = Client(self.command, randomizer)
            client.greet()
        return client


def _legal_moves(named: Sequence[object], placements: list[Placement]) -> list[Move]:
    """Each with the spin that it counts as."""
    legal: dict[Placement, Move] = {}
    faults = []
    for data in named:
        try:
            move = Move.from_json(data)
        except ValueError as error:
            faults.append(str(error).rstrip("."))
            continue
        if placement := move.find_in(placements):
            legal.setdefault(placement, move._replace(spin=placement.spin))
        else:
            faults.append(f"{move} is not a move that keys can reach")
    if not legal:
        raise Forfeit(f"the bot names only illegal moves: {faults[0]}")
    return list(legal.values())


def load_bot(name: str, think_ms: float | None) -> OutsideBot:
    program, *arguments = _words_of(name)
    program = os.path.expanduser(program)
    if shutil.which(program) is None:
        if os.path.dirname(program):
            cause = "it is not an executable file"
        elif os.path.isfile(program):
            cause = f"it is not on the PATH. Write {os.path.join(os.curdir, program)} for the file here"
        else:
            cause = "it is not on the PATH"
        raise ValueError(f"The bot {program!r} cannot be started: {cause}.")
    return OutsideBot(name, [program, *arguments], think_ms)


def _words_of(name: str) -> list[str]:
    """Quotes group words, as in a shell. Nothing else of a shell applies."""
    text = name.lstrip()[len(PREFIX) :]
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.name == "nt":  # A backslash separates folders there.
        lexer.escape = ""
    try:
        words = list(lexer)
    except ValueError as error:
        raise ValueError(f"The command in {name!r} cannot be read: {error}.") from None
    if not words or "\0" in text:
        raise ValueError(f"{name!r} names no command. Give one, as in {PREFIX}./cold-clear-2.")
    return words
