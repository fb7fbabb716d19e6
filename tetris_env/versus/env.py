"""`BigTetris-Versus-v0`: one seat of a match, for Gymnasium."""

from collections.abc import Iterable, Mapping
from typing import Any, cast

import numpy as np

from tetris_env.core.keywords import refuse_unknown_keywords
from tetris_env.core.step_config import StepConfig
from tetris_env.core.stepper import Stepper
from tetris_env.engine.turns import Outcomes
from tetris_env.env import AfterstateEnv, StartList, TetrisEnv
from tetris_env.rewards import Reward, resolve_match_reward
from tetris_env.rules import Rules
from tetris_env.rules.attack import AttackTable, resolve_attack_table
from tetris_env.snapshot.match import MatchSnapshot
from tetris_env.support.seeds import generator_for
from tetris_env.versus.match import Match
from tetris_env.versus.opponent import Opponent
from tetris_env.versus.seats import Seed, names_players, options_for_seats, take_keys
from tetris_env.versus.stepper import MatchStepper

_FIRST_SEAT = range(1)


class BigTetrisVersusEnv(AfterstateEnv):
    """The first seat of a match. In a step, you and the opponent each lock a piece.

    ## Actions
    Those of `BigTetris-Moves-v0`, or with `actions="placements"` those of `BigTetris-Placement-v0`.

    ## Observation
    By `obs_type`, as in those environments, with the opponent's side and with each player's pending rows,
    combo and back-to-back.

    ## Reward
    1 for a win and -1 for a loss. Any other `reward` than "win" is added to that: a dict of weights may
    have "attack", and those that it leaves out are 0.

    ## Episode end
    Terminated when a player tops out, or the opponent forfeits; `info["result"]` is then 1, -1, or 0 for a
    draw. `max_pieces` and `max_lines` truncate.

    ## Arguments
    `opponent` is an agent, its name, a function of the observation, or a model with `predict`; by default it
    plays any unmasked action. `attack_table` replaces some or all of `AttackTable`. `TetrisEnv` has the rest.
    """

    _READ_ONLY = (*TetrisEnv._READ_ONLY, "match", "max_moves")

    def __init__(
        self,
        rules: str | Rules | Mapping[str, Any] = "guideline",
        *,
        actions: str = "moves",
        opponent: object = None,
        reward: Reward = "win",
        attack_table: AttackTable | Mapping[str, Any] | None = None,
        **keywords: Any,
    ) -> None:
        refuse_unknown_keywords(BigTetrisVersusEnv.__init__, keywords, TetrisEnv.__init__)
        self._attack_table = resolve_attack_table(attack_table)
        super().__init__(rules, actions=actions, reward=resolve_match_reward(reward), **keywords)
        self.set_opponent(opponent)

    def _new_stepper(self, config: StepConfig, starts: StartList) -> Stepper:
        stepper = MatchStepper.new(config, self._attack_table)
        stepper.set_starts(starts)
        return stepper

    def _attach(self, stepper: Stepper) -> None:
        self._matches = matches = cast(MatchStepper, stepper)
        self._opponent = Opponent(None, matches)
        self.match = Match.of(matches)
        super()._attach(matches.seats[0])
        vars(self).update(game=self.match.games[0], observation_space=matches.observation.space)

    @property
    def opponent(self) -> object:
        """As it was given. Setting it is `set_opponent`."""
        return self._opponent.given

    @opponent.setter
    def opponent(self, opponent: object) -> None:
        self.set_opponent(opponent)

    def set_opponent(self, opponent: object) -> None:
        """Let another play the second seat, from the next step on."""
        with self._matches.batch.lock:
            replaced, self._opponent = self._opponent, Opponent(opponent, self._matches)
        replaced.close()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start a match. `options` are the usual ones for your seat, or go by "player_0" and "player_1"."""
        with self._matches.batch.lock:
            generator = self.np_random if seed is None else generator_for(seed)
            self._matches.begin(
                (None, None) if generator is self._keyed_by else take_keys(generator),
                options_for_seats(options) if names_players(options) else (options, None),
            )
            if seed is not None:
                self._np_random, self._np_random_seed = generator, int(seed)
            self._keyed_by = generator
            self._opponent.reset()
            report = self._matches.report(_FIRST_SEAT)
        if self.render_mode == "human":
            self.render()
        return report.observation_of(0), report.info_of(0)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        with self._matches.batch.lock:
            outcomes, forfeit = self._play_turn(action)
            transition = self._matches.report(_FIRST_SEAT, outcomes).transition_of(0)
        if forfeit is not None:
            transition[-1]["forfeit"] = forfeit
        if self.render_mode == "human":
            self.render()
        return transition

    def _play_turn(self, action: Any) -> tuple[Outcomes, str | None]:
        own = self._stepper.checked_action(action)
        self.game.require_started()
        other, forfeit = (0, None) if self.match.over else self._opponent.choose(self.match)
        return self._matches.play(np.array([own, other], np.int64)), forfeit

    def play_actions(self, actions: Iterable[Any]) -> int:
        steps = 0
        with self._matches.batch.lock:
            for action in actions:
                if self.ended:
                    break
                self._play_turn(action)
                steps += 1
        return steps

    def set_starts(self, starts: StartList) -> None:
        """Each seat draws its own start."""
        self._matches.set_starts(starts)

    def clone_state(self) -> MatchSnapshot:  # type: ignore[override]
        """Return a snapshot of both games. It holds nothing that an agent in the other seat remembers."""
        return self.match.clone_state()

    def restore_state(self, snapshot: MatchSnapshot, seed: Seed = None) -> None:  # type: ignore[override]
        self.match.restore_state(snapshot, seed)
        self._keyed_by = self.np_random

    def render(self) -> Any:
        frames = None if self.render_mode is None else self._render([self.match.scenes()])
        return None if frames is None else frames[0]

    def close(self) -> None:
        self._opponent.close()
        super().close()
