"""One match, without Gymnasium or PettingZoo: what agents, evaluation and the window work on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tetris_env.core.keywords import refuse_unknown_keywords
from tetris_env.core.step_config import StepConfig
from tetris_env.engine.turns import RESIGN
from tetris_env.game import Game, Outcome
from tetris_env.rewards import Reward, resolve_match_reward
from tetris_env.rules import Rules, resolve_rules
from tetris_env.rules.attack import AttackTable, resolve_attack_table
from tetris_env.rules.read_only import ReadOnlySettings
from tetris_env.scene import MatchScene
from tetris_env.snapshot.match import MatchSnapshot
from tetris_env.support.checks import whole_number
from tetris_env.versus.seats import Seed, keys_for_seats, options_for_seats
from tetris_env.versus.stepper import MatchStepper


class SeatGame(Game):
    """One seat of a match. To play on it is to play alone, as a search may between two snapshots."""

    _match: Match
    _seat: int

    @property
    def opponent(self) -> Game:
        return self._match.games[1 - self._seat]

    def env_observation(self) -> Any:
        return self._match.observe(self._seat)

    def env_observation_space(self) -> Any:
        return self._match.stepper.observation.space


class Match(ReadOnlySettings):
    """A match that is ready to play. `games` has a `Game` for each seat, which an agent's `act` takes.

    `seed` is one number, or one for each seat. The keywords mean what they do for `BigTetris-Versus-v0`.
    """

    _READ_ONLY = ("rules", "actions", "obs_type", "games", "max_moves")

    def __init__(
        self,
        rules: str | Rules | Mapping[str, Any] = "guideline",
        actions: str = "moves",
        seed: Seed = None,
        *,
        obs_type: str = "board",
        reward: Reward = "win",
        afterstate_features: Sequence[str] | None = None,
        attack_table: AttackTable | Mapping[str, Any] | None = None,
        max_pieces: int | None = None,
        max_moves: int | None = None,
        **overrides: Any,
    ) -> None:
        refuse_unknown_keywords(Match.__init__, overrides)
        config = StepConfig(
            resolve_rules(rules, **overrides),
            actions,
            obs_type,
            resolve_match_reward(reward),
            afterstate_features=afterstate_features,
            max_pieces=max_pieces,
            max_moves=max_moves,
        )
        self._attach(MatchStepper.new(config, resolve_attack_table(attack_table)))
        self.reset(seed)

    @classmethod
    def of(cls, stepper: MatchStepper) -> Match:
        """Return a view of an environment's one match."""
        match = cls.__new__(cls)
        match._attach(stepper)
        return match

    def _attach(self, stepper: MatchStepper) -> None:
        config = stepper.config
        self.rules, self.actions, self.obs_type = config.rules, config.kind.name, config.obs_type
        self.stepper = stepper
        self.games = SeatGame.of(stepper.seats[0]), SeatGame.of(stepper.seats[1])
        for seat, game in enumerate(self.games):
            vars(game).update(_match=self, _seat=seat)
        self._built = True

    @property
    def attack_table(self) -> AttackTable:
        return self.stepper.batch.options.attack_table

    @property
    def over(self) -> bool:
        """Whether a player has lost, or both."""
        return self.games[0].over or self.games[1].over

    @property
    def ended(self) -> bool:
        """Whether it is over, or has reached a limit such as `max_pieces`."""
        return self.over or bool(self.stepper.batch.field(0, "ended"))

    @property
    def winner(self) -> int | None:
        """The seat that has won; `None` for a draw, and while both play on."""
        first_lost, second_lost = self.games[0].over, self.games[1].over
        return None if first_lost == second_lost else int(first_lost)

    @property
    def turns(self) -> int:
        return max(game.pieces for game in self.games)

    def reset(self, seed: Seed = None, options: Mapping[str, Any] | None = None) -> None:
        """Start a new match: that of the seed, or else the next. Options go by "player_0" and "player_1"."""
        is_keyed = seed is not None or not self.stepper.batch.started
        self.stepper.begin(keys_for_seats(seed) if is_keyed else (None, None), options_for_seats(options))

    def play(self, first: int, second: int) -> tuple[Outcome, Outcome]:
        """Play a turn, with an action for each seat. Once the match is over, nothing changes."""
        actions = np.array(
            [self.stepper.checked_action(first), self.stepper.checked_action(second)], np.int64
        )
        with self.stepper.batch.lock:
            self.stepper.play(actions)
            return self.games[0]._outcome(), self.games[1]._outcome()

    def resign(self, seat: int, *others: int) -> None:
        """Let a seat lose at once, unless the match is over. If both are given, it is a draw."""
        actions = np.zeros(2, np.int64)
        actions[[whole_number("seat", each, 0, 1) for each in (seat, *others)]] = RESIGN
        self.stepper.play(actions)

    def observe(self, seat: int) -> Any:
        """Return what `BigTetris-Versus-v0` would show to this seat."""
        seat = whole_number("seat", seat, 0, 1)
        return self.stepper.report(range(seat, seat + 1)).observation_of(0)

    def scenes(self) -> MatchScene:
        return self.stepper.scenes(0)

    def clone_state(self) -> MatchSnapshot:
        return self.stepper.snapshots([0])[0]

    def restore_state(self, snapshot: MatchSnapshot, seed: Seed = None) -> None:
        """Go back to a snapshot. A seed redraws all that the players cannot see yet."""
        self.stepper.restore({0: snapshot}, {} if seed is None else dict(enumerate(keys_for_seats(seed))))
