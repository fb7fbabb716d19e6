"""The frontend's side of the conversation: telling a bot the position, and asking for its moves."""

import contextlib
import threading
import time
import weakref
from collections.abc import Sequence

from tetris_agents.agent import Forfeit
from tetris_agents.tbp.messages import excerpt
from tetris_agents.tbp.moves import Move
from tetris_agents.tbp.position import Position
from tetris_agents.tbp.process import BotProcess

INFO_SECONDS = 20.0
READY_SECONDS = 60.0
"""A bot may have a network to load, or kernels to compile."""
ANSWER_SECONDS = 10.0
EMPTY_SECONDS = 2.0
"""How long past its time a bot may go on answering with no moves."""
IDLE_SECONDS = 2.0
"""A bot that is not asked for so long is sent `stop`. Cold Clear 2 would think until memory ran out."""
MOST_MOVES_READ = 1_000

_SECONDS_BETWEEN_QUESTIONS = 0.002


class Client:
    """One run of a bot. It keeps what the bot believes, and starts it afresh when the game differs."""

    def __init__(self, command: Sequence[str], randomizer: str) -> None:
        self.randomizer = randomizer
        self.process = BotProcess(command)
        self._believed: Position | None = None
        self._lock = threading.Lock()
        self._idle_timer: threading.Timer | None = None

    def greet(self) -> None:
        info = self.process.receive(["info"], INFO_SECONDS)
        self.process.send("rules", randomizer=self.randomizer)
        answer = self.process.receive(["ready", "error"], READY_SECONDS)
        if answer["type"] == "error":
            raise ValueError(
                f"The bot {excerpt(info.get('name'))} refuses these rules: {excerpt(answer.get('reason'))}."
            )

    def suggestion(self, position: Position, last_move: Move | None, think_seconds: float) -> list[object]:
        """The moves that the bot names once its time is up, unchecked."""
        with self._lock:
            if self._idle_timer is not None:
                self._idle_timer.cancel()
            self._tell(position, last_move)
            deadline = time.monotonic() + think_seconds + EMPTY_SECONDS
            moves = self._ask_after(think_seconds)
            while not moves:
                if time.monotonic() > deadline:
                    raise Forfeit("the bot names no move")
                moves = self._ask_after(_SECONDS_BETWEEN_QUESTIONS)
            self._idle_timer = threading.Timer(IDLE_SECONDS, Client._stop_if_idle, [weakref.ref(self)])
            self._idle_timer.daemon = True
            self._idle_timer.start()
        return moves[:MOST_MOVES_READ]

    def _tell(self, position: Position, last_move: Move | None) -> None:
        """Where the game has gone on by `last_move` and nothing else, the bot keeps what it has thought."""
        new_pieces = _pieces_between(self._believed, last_move, position)
        if last_move is not None and new_pieces is not None:
            self.process.send("play", move=last_move.to_json())
            for piece in new_pieces:
                self.process.send("new_piece", piece=piece)
        else:
            self._stop()
            self.process.send("start", **position.start_fields(self.randomizer))
        self._believed = position

    def _ask_after(self, seconds: float) -> list[object]:
        self.process.wait(seconds)
        self.process.send("suggest")
        moves = self.process.receive(["suggestion"], ANSWER_SECONDS).get("moves")
        if not isinstance(moves, list):
            raise Forfeit(f"the bot's suggestion has no list of moves, but {excerpt(moves)}")
        return moves

    def _stop(self) -> None:
        if self._believed is not None:
            self.process.send("stop")
        self._believed = None

    @staticmethod
    def _stop_if_idle(reference: "weakref.ref[Client]") -> None:
        """The reference is weak so that the timer does not keep the bot's process alive."""
        if (self := reference()) is not None:
            with self._lock:
                if self._idle_timer is threading.current_thread():
                    self._stop()


def _pieces_between(before: Position | None, move: Move | None, now: Position) -> str | None:
    """The new pieces that lead to `now` after the move; `None` if more than that has changed."""
    if before is None or move is None:
        return None
    with contextlib.suppress(ValueError):  # The move is from another game.
        expected = before.after(move)
        new_pieces = now.queue[len(expected.queue) :]
        for piece in new_pieces:
            if expected.bag is not None and piece not in expected.bag:
                return None
            expected = expected.with_new_piece(piece)
        if expected == now:
            return new_pieces
    return None
