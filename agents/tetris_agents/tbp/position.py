"""What a `start` message says of a game: all that a player sees. The engine plays the moves on it."""

import dataclasses
import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from tetris_agents.move_agent import every_move
from tetris_agents.tbp.messages import Message, excerpt, one_of
from tetris_agents.tbp.moves import PIECES, ROWS, WIDTH, Move
from tetris_env.actions import Action, Placement
from tetris_env.game import Game, Snapshot
from tetris_env.rules import PRESETS, Rules
from tetris_env.rules.pieces import turnings
from tetris_env.rules.shapes import corner, trimmed
from tetris_env.support.checks import flag, whole_number

GUIDELINE = PRESETS["guideline"]
MAX_QUEUE = 10_000
MAX_COMBO = 1_000_000

_FULL_BAG = frozenset(PIECES)
_FIXED_RULES = ("width", "height", "hidden_rows", "rotation", "spawn", "teleport", "hold")
# Where a game is lost is for the frontend to say, so here a lock never is.
_ONE_LOCK = GUIDELINE.replace(hold=False, preview=0, top_out="block_out")


def check_rules(rules: Rules) -> None:
    """Refuse a game that a bot would misunderstand."""
    causes = [
        f"{name} must be {getattr(GUIDELINE, name)!r}, not {getattr(rules, name)!r}"
        for name in _FIXED_RULES
        if getattr(rules, name) != getattr(GUIDELINE, name)
    ]
    if not isinstance(rules.piece_set, str):
        causes.append("the pieces must be standard ones")
    if not rules.preview:
        causes.append("preview must be at least 1, or a hold would bring an unseen piece")
    if causes:
        raise ValueError(
            f"The Tetris Bot Protocol cannot express these rules: {'; '.join(causes)}. "
            "Its game is the preset guideline, as in the tasks attack and versus."
        )


def randomizer_of(rules: Rules) -> str:
    if set(rules.piece_names) != _FULL_BAG:
        return "unknown"
    return {"bag": "seven_bag", "uniform": "uniform"}.get(rules.randomizer, "unknown")


@dataclass(frozen=True)
class Position:
    board: tuple[str, ...] = ()
    """The rows of the stack as a snapshot has them: the top one first, with `.`, `#` and letters."""
    queue: str = ""
    """The falling piece, and those that follow it."""
    hold: str = ""
    combo: int = 0
    back_to_back: bool = False
    bag: frozenset[str] | None = None
    """The pieces that can follow the queue, if it is known that they come from a bag of seven."""

    @classmethod
    def of(cls, game: Game) -> Self:
        """Of a game whose rules have passed `check_rules`."""
        state = game.clone_state().to_dict()
        queue = state["piece"] + state["queue"]
        # Counting the pieces tells a player the bag, but not once some were given to `reset`.
        bag = frozenset(state["bag"]) or _FULL_BAG
        is_known = randomizer_of(game.rules) == "seven_bag" and not state["scripted"] and _rewound(bag, queue)
        # The protocol cannot say that the hold is used up, but to hold the same piece changes nothing.
        hold = state["hold"] if state["can_hold"] else state["piece"]
        return cls(
            tuple(state["board"]),
            queue,
            hold,
            state["combo"],
            state["back_to_back"],
            bag if is_known else None,
        )

    @classmethod
    def from_start(cls, message: Message) -> Self:
        hold = message.get("hold")
        return cls(
            _read_board(message.get("board")),
            _read_pieces("queue", message.get("queue")),
            "" if hold is None else one_of("hold", hold, PIECES),
            whole_number("combo", message.get("combo"), 0, MAX_COMBO),
            flag("back_to_back", message.get("back_to_back")),
            _read_bag(message.get("randomizer")),
        )

    def start_fields(self, randomizer: str) -> Message:
        """`randomizer` is what the `rules` message named."""
        rows = [*reversed(self.board), *["." * WIDTH] * (ROWS - len(self.board))]
        fields = {
            "board": [[{".": None, "#": "G"}.get(mark, mark) for mark in row] for row in rows],
            "queue": list(self.queue),
            "hold": self.hold or None,
            "combo": self.combo,
            "back_to_back": self.back_to_back,
        }
        if self.bag is not None:
            return fields | {"randomizer": {"type": "seven_bag", "bag_state": sorted(self.bag)}}
        return fields if randomizer == "seven_bag" else fields | {"randomizer": {"type": randomizer}}

    def with_new_piece(self, piece: str) -> Self:
        if len(self.queue) >= MAX_QUEUE:
            raise ValueError(f"the queue is longer than the limit of {MAX_QUEUE:,} pieces")
        bag = (self.bag - {piece} or _FULL_BAG) if self.bag and piece in self.bag else None
        return dataclasses.replace(self, queue=self.queue + piece, bag=bag)

    def with_preview(self, most: int) -> Self:
        """Without the pieces that lie beyond a preview of this length."""
        shown, hidden = self.queue[: most + 1], self.queue[most + 1 :]
        return dataclasses.replace(self, queue=shown, bag=self.bag and _rewound(self.bag, hidden))

    def after(self, move: Move) -> Self:
        """The position after any move that rests on free cells, with no new piece yet."""
        if self.queue[:1] == move.piece:
            hold, queue = self.hold, self.queue[1:]
        elif self.queue and (self.hold or self.queue[1:2]) == move.piece:
            hold, queue = self.queue[0], self.queue[1 if self.hold else 2 :]
        else:
            raise ValueError(f"{move.piece} is neither the current piece nor the one that a hold brings")
        state = self._lock(move).clone_state().to_dict()
        combo = min(state["combo"], MAX_COMBO)
        return type(self)(tuple(state["board"]), queue, hold, combo, state["back_to_back"], self.bag)

    def snapshot(self, rules: Rules) -> Snapshot | None:
        """For rules whose preview is as long as this one. `None` if the piece has no room to appear."""
        state, cells = _new_game(rules, self.queue[0])
        return self._snapshot(state) if self._are_free(cells) else None

    def moves_of(self, piece: str) -> list[Placement]:
        """Where keys can take this piece from its spawn."""
        game = self._game_with(piece)
        return [] if game is None else list(every_move(game))

    def _game_with(self, piece: str) -> Game | None:
        snapshot = dataclasses.replace(self, queue=piece, hold="").snapshot(_ONE_LOCK)
        return None if snapshot is None else _game_at(snapshot)

    def _lock(self, move: Move) -> Game:
        game = self._game_with(move.piece)
        if game is not None and (placement := move.find_in(every_move(game))) is not None:
            game.move(placement.action)
            return game
        # Another game's keys reach further than ours, with half turns or a lower spawn.
        if not self._are_free(move.cells):
            raise ValueError(f"{move} overlaps the stack or leaves the board")
        shapes = turnings(GUIDELINE.piece_set, GUIDELINE.rotation)[
            GUIDELINE.piece_names.index(move.piece)
        ].shapes
        cells = tuple(sorted(move.cells))
        state = _new_game(_ONE_LOCK, move.piece)[0] | {
            "position": [shapes.index(trimmed(cells)), *corner(cells)]
        }
        game = _game_at(dataclasses.replace(self, queue=move.piece, hold="")._snapshot(state))  # noqa: SLF001
        if not game.resting:
            raise ValueError(f"{move} rests on nothing")
        game.press(Action.HARD_DROP)
        return game

    def _snapshot(self, state: Mapping[str, Any]) -> Snapshot:
        streaks = {"combo": self.combo, "back_to_back": self.back_to_back}
        coming = {"queue": self.queue[1:], "hold": self.hold}
        return Snapshot.from_dict({**state, "board": self.board, **coming, **streaks, **self._bag_fields()})

    def _bag_fields(self) -> dict[str, object]:
        """With a count of locked pieces that agrees with the bag, for an agent that counts as players do."""
        left = "" if self.bag in (None, _FULL_BAG) else "".join(self.bag or ())
        return {"bag": left, "pieces": -len(self.hold + self.queue + left) % len(PIECES)}

    def _are_free(self, cells: frozenset[tuple[int, int]]) -> bool:
        top = ROWS - len(self.board)
        return all(
            0 <= row < ROWS and 0 <= column < WIDTH and (row < top or self.board[row - top][column] == ".")
            for row, column in cells
        )


@functools.cache
def _new_game(rules: Rules, piece: str) -> tuple[dict[str, Any], frozenset[tuple[int, int]]]:
    """The snapshot of an empty board on which this piece has appeared, and the piece's cells."""
    game = Game(rules, seed=0)
    game.reset(options={"queue": piece})
    return game.clone_state().to_dict(), frozenset(game.scene().falling)


def _game_at(snapshot: Snapshot) -> Game:
    game = Game(snapshot.rules, seed=0)
    game.restore_state(snapshot)
    return game


def _rewound(bag: frozenset[str], dealt: str) -> frozenset[str] | None:
    """The bag before these pieces were dealt from it; `None` if they cannot have been."""
    for piece in reversed(dealt):
        bag = frozenset() if bag == _FULL_BAG else bag
        if piece in bag:
            return None
        bag |= {piece}
    return bag


def _read_board(rows: object) -> tuple[str, ...]:
    if not isinstance(rows, list) or len(rows) != ROWS:
        raise ValueError(f"board must be {ROWS} lists of {WIDTH} cells; got {excerpt(rows)}")
    stack = []
    for y, row in enumerate(rows):
        if not isinstance(row, list) or len(row) != WIDTH or not all(map(_is_cell, row)):
            raise ValueError(f"row {y} of board must be {WIDTH} cells, null or a letter; got {excerpt(row)}")
        if None not in row:
            raise ValueError(f"row {y} of board is full")
        stack.append("".join("." if cell is None else cell if cell in PIECES else "#" for cell in row))
    while stack and stack[-1] == "." * WIDTH:
        stack.pop()
    return tuple(reversed(stack))


def _is_cell(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and len(cell) == 1 and cell.isalpha())


def _read_pieces(name: str, pieces: object) -> str:
    if not isinstance(pieces, list) or len(pieces) > MAX_QUEUE:
        raise ValueError(f"{name} must be a list of up to {MAX_QUEUE:,} pieces; got {excerpt(pieces)}")
    return "".join(one_of(f"each piece of {name}", piece, PIECES) for piece in pieces)


def _read_bag(randomizer: object) -> frozenset[str] | None:
    if not isinstance(randomizer, dict) or randomizer.get("type") != "seven_bag":
        return None
    return frozenset(_read_pieces("bag_state", randomizer.get("bag_state"))) or _FULL_BAG
