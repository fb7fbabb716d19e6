"""`starts`: the positions that episodes begin from, checked once and laid out for the step kernel."""

import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from tetris_env.core.reset_options import ResetOptions
from tetris_env.engine.game.starts import Start, StartTable
from tetris_env.engine.game.state import State, bytes_per_game, new_state, pack, unpack
from tetris_env.engine.jit.records import new_records
from tetris_env.rules import Rules
from tetris_env.snapshot import Snapshot, contents_of, state_of
from tetris_env.support.memory import require_memory

_COUNTS = (
    *("lines", "score", "pieces", "steps", "piece_steps", "ended", "attack"),
    *("cleared", "cleared_bits", "landing", "locked", "moved"),
)
"""An episode that begins from a snapshot counts these from 0."""


class Starts:
    """`None` gives no starts, so that episodes begin as usual."""

    def __init__(self, rules: Rules, starts: object) -> None:
        given = [] if starts is None else _checked_list(starts)
        advice = "Give fewer starts."
        require_memory(f"A list of {len(given):,} starts", 2 * len(given) * bytes_per_game(rules), advice)
        self._rules = rules
        self.plain: list[Snapshot | dict[str, Any]] = []
        """Each start as a snapshot, or as the plain form of its options."""
        state, records, scripts = new_state(rules, len(given)), new_records(Start, len(given)), []
        for index, start in enumerate(given):
            try:
                game = self._add(start, records[index])
            except ValueError as error:
                raise ValueError(f"starts[{index}]: {error}") from None
            unpack(pack(game, [0]), state, [index])
            scripts.append(game.script[0, : game.games[0].script_end])
        for name in _COUNTS:
            state.games[name] = 0
        self.longest_script = max(map(len, scripts), default=0)
        require_memory("The queues of the starts", len(given) * self.longest_script, advice)
        state = state._replace(script=np.zeros((len(given), self.longest_script), np.uint8))
        for index, script in enumerate(scripts):
            state.script[index, : len(script)] = script
        self.table = StartTable(state, records)

    def __reduce__(self) -> tuple[Any, ...]:
        return Starts, (self._rules, self.plain or None)

    def _add(self, start: object, record: Start) -> State:
        """Check a start, fill in its record, and return its game."""
        if isinstance(start, Snapshot):
            contents_of(start, self._rules)
            if (state := state_of(start)).games[0].over:
                raise ValueError("The snapshot's game is over.")
            self.plain.append(start)
            return state
        if not (start is None or isinstance(start, Mapping)):
            raise ValueError(f"A start is a dict of reset options or a Snapshot; got {reprlib.repr(start)}.")
        options = ResetOptions(self._rules, start or {})
        options.require_fit_for_every_seed()
        self.plain.append(options.to_dict())
        record.deals, record.garbage_rows = True, options.garbage_rows
        if options.position is not None:
            record.places = True
            record.orientation, record.row, record.column = options.position
        return options.before_dealing()


def _checked_list(starts: object) -> list[object]:
    if not (isinstance(starts, list | tuple) and starts):
        raise ValueError(
            "starts must be a list of one or more reset options or snapshots, or None for the usual start; "
            f"got {reprlib.repr(starts)}."
        )
    return list(starts)


def plain_starts(rules: Rules, starts: object) -> tuple[Snapshot | dict[str, Any], ...]:
    """Check the starts, and return them in a form that is equal for any two ways of writing them."""
    return tuple(Starts(rules, starts).plain)
