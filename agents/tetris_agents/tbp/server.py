"""The bot's side of the conversation: one of our agents answers a frontend."""

import warnings
from collections.abc import Callable
from typing import IO

from tetris_agents.agent import Agent, Forfeit
from tetris_agents.tbp.adviser import Adviser
from tetris_agents.tbp.messages import Message, decode, encode, one_of, read_line
from tetris_agents.tbp.moves import PIECES, Move
from tetris_agents.tbp.position import Position


def serve(agent: Agent, requests: IO[bytes], replies: IO[bytes]) -> None:
    """Answer a frontend that has been sent `info`, until `quit` or the end of its messages."""
    server = _Server(agent)
    for number, line in enumerate(iter(lambda: read_line(requests), b""), 1):
        try:
            message = decode(line)
        except ValueError as error:
            warnings.warn(f"Line {number} from the frontend is skipped: {error}.", stacklevel=1)
            continue
        if message is not None and message["type"] == "quit":
            return
        if message is not None and (reply := server.handle(message)):
            replies.write(reply)
            replies.flush()


class _Server:
    def __init__(self, agent: Agent) -> None:
        self._adviser = Adviser(agent)
        self._position: Position | None = None
        self._suggested: tuple[Position | None, list[Move]] = (None, [])

    def handle(self, message: Message) -> bytes | None:
        handlers: dict[str, Callable[[Message], bytes | None]] = {
            "rules": self._rules,
            "start": self._start,
            "suggest": self._suggest,
            "play": self._play,
            "new_piece": self._new_piece,
            "stop": self._stop,
        }
        if (kind := message["type"]) not in handlers:
            return None
        try:
            return handlers[kind](message)
        except (ValueError, Forfeit) as error:
            self._position = None  # It would be a guess from here on.
            reason = f"{kind}: {str(error).rstrip('.')}"
            warnings.warn(f"Cannot follow the frontend's {reason}.", stacklevel=1)
            return encode("error", reason="unsupported_rules" if kind == "rules" else reason)

    def _rules(self, message: Message) -> bytes:
        """Any randomizer will do: one that is no bag of seven is taken for uniform."""
        self._adviser.prepare()
        return encode("ready")

    def _start(self, message: Message) -> None:
        self._position, self._suggested = Position.from_start(message), (None, [])
        self._adviser.agent.reset()

    def _suggest(self, message: Message) -> bytes:
        """A frontend may ask many times about one position."""
        if self._position != self._suggested[0]:
            self._suggested = self._position, self._adviser.moves(self._position or Position())
        return encode("suggestion", moves=[move.to_json() for move in self._suggested[1]])

    def _play(self, message: Message) -> None:
        if self._position is not None:
            self._position = self._position.after(Move.from_json(message.get("move")))

    def _new_piece(self, message: Message) -> None:
        if self._position is not None:
            self._position = self._position.with_new_piece(one_of("piece", message.get("piece"), PIECES))

    def _stop(self, message: Message) -> None:
        self._position = None
