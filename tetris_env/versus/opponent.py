"""Whoever plays the second seat of `BigTetris-Versus-v0`."""

import importlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.turns import RESIGN
from tetris_env.versus.match import Match
from tetris_env.versus.stepper import MatchStepper

SELF = "self"
"""As a batch's `opponent`: the caller plays both seats."""


def is_self(opponent: object) -> bool:
    return isinstance(opponent, str) and opponent.strip().lower() == SELF


class Opponent:
    """Without an agent, it plays a random unmasked action."""

    def __init__(self, given: object, matches: MatchStepper) -> None:
        if is_self(given):
            raise ValueError(
                f"opponent={SELF!r} is for making a batch, as in gymnasium.make_vec. To play both seats of "
                "one match, use tetris_env.versus.parallel_env or Match."
            )
        self.given = given
        self._matches = matches
        self._seated: Any = None
        if given is not None:  # Only then are the agents imported: they are a layer above this package.
            seated_class = importlib.import_module("tetris_agents.opponents").SeatedAgent
            self._seated = seated_class(given)
        if matches.batch.started:
            self.reset()

    def reset(self) -> None:
        """An agent's seed follows from the first match's, but tells it nothing about the pieces."""
        if self._seated is not None:
            seat = self._matches.batch.seats[1]
            seeds = np.random.SeedSequence([seat.field(0, "rng_key"), seat.field(0, "episode")])
            self._seated.reset(int(seeds.generate_state(1)[0]))

    def choose(self, match: Match) -> tuple[int, str | None]:
        """Return the action for the one match, and the reason if that is to resign."""
        if self._seated is None:
            return self._matches.random_actions(1).item(), None
        action, reason = self._seated.choose(match)
        return (action, None) if reason is None else (RESIGN, reason)

    def choose_for_batch(
        self, seats: object, playing: NDArray[np.bool_]
    ) -> tuple[NDArray[np.int64], dict[int, str]]:
        """As `choose`, with the reasons by match. `seats` is the batch as the second seats see it."""
        if self._seated is None:
            return self._matches.random_actions(1), {}
        actions, reasons = self._seated.choose_for_batch(seats, playing)
        actions[list(reasons)] = RESIGN
        return actions, reasons

    def close(self) -> None:
        if self._seated is not None:
            self._seated.close()
