"""A batch of `BigTetris-Versus-v0`: one kernel call plays a turn of every match, in both seats."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from tetris_env.core.batch_arguments import Seeds, seeds_of
from tetris_env.core.batch_info import with_masks
from tetris_env.core.keywords import refuse_unknown_keywords
from tetris_env.core.reuse import ReusedCopies
from tetris_env.core.step_config import StepConfig
from tetris_env.core.stepper import EndedEpisode, Stepper
from tetris_env.core.sub_env import SubEnvs
from tetris_env.engine.params import DISABLED
from tetris_env.engine.results import ENDED, TERMINATED, TRUNCATED, Results
from tetris_env.engine.turns import SIT_OUT
from tetris_env.env import StartList, TetrisEnv
from tetris_env.rewards import Reward, resolve_match_reward
from tetris_env.rules import Rules
from tetris_env.rules.attack import AttackTable, resolve_attack_table
from tetris_env.snapshot.match import MatchSnapshot
from tetris_env.support.memory import require_memory
from tetris_env.support.seeds import keys_for, take_key
from tetris_env.vector import AfterstateVectorEnv, Indices, TetrisVectorEnv
from tetris_env.versus.env import BigTetrisVersusEnv
from tetris_env.versus.opponent import SELF, Opponent, is_self
from tetris_env.versus.seats import keys_for_seats, names_players, options_for_seats
from tetris_env.versus.stepper import MatchStepper, Report
from tetris_env.versus.sub_env import MatchSubEnvs

_ODD, _OTHER_ODD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)
"""Multipliers that mix the pending rows and the opponent's position into a hash."""


class _Turn(NamedTuple):
    report: Report
    ended: NDArray[np.int64]
    """The games that were reset within the step."""
    finals: Report | None
    """The last observations and infos of those games."""
    forfeits: dict[int, str]


class BigTetrisVersusVectorEnv(AfterstateVectorEnv):
    """`num_envs` matches that behave as a `SyncVectorEnv` of `BigTetris-Versus-v0` does, with one opponent.

    With `opponent="self"` you play both seats of half as many matches: game i meets game i + `num_envs` / 2.
    """

    _READ_ONLY = (*TetrisVectorEnv._READ_ONLY, "max_moves")

    def __init__(
        self,
        num_envs: int = 1,
        rules: str | Rules | Mapping[str, Any] = "guideline",
        *,
        actions: str = "moves",
        opponent: object = None,
        reward: Reward = "win",
        attack_table: AttackTable | Mapping[str, Any] | None = None,
        **keywords: Any,
    ) -> None:
        refuse_unknown_keywords(BigTetrisVersusVectorEnv.__init__, keywords, TetrisVectorEnv.__init__)
        self._attack_table = resolve_attack_table(attack_table)
        self._has_both_seats = is_self(opponent)
        self._opponent: Opponent | None = None
        self._reused = ReusedCopies()
        super().__init__(num_envs, rules, actions=actions, reward=resolve_match_reward(reward), **keywords)
        self.single_observation_space = self._matches.observation.space
        self._players = range(self.num_envs)
        """Each game's index among the players of `_matches`."""
        if not self._has_both_seats:
            self._opponent = Opponent(opponent, self._matches)

    def _new_stepper(self, config: StepConfig, starts: StartList) -> Stepper:
        if self._has_both_seats and self.num_envs % 2:
            raise ValueError(
                f"With opponent={SELF!r} a match is two games, so num_envs must be even; got {self.num_envs}."
            )
        count = self.num_envs // 2 if self._has_both_seats else self.num_envs
        require_memory(f"num_envs={self.num_envs:,}", 2 * count * config.bytes_per_game)
        config = config.remake(autoreset=DISABLED)  # `_turn` resets both seats together.
        self._matches = MatchStepper.new(config, self._attack_table, count, self.num_threads)
        self._matches.set_starts(starts)
        return self._matches if self._has_both_seats else self._matches.seats[0]

    @property
    def opponent(self) -> object:
        """As it was given. Setting it is `set_opponent`."""
        return SELF if self._opponent is None else self._opponent.given

    @opponent.setter
    def opponent(self, opponent: object) -> None:
        self.set_opponent(opponent)

    def set_opponent(self, opponent: object) -> None:
        """Let another play the second seats, from the next step on."""
        if self._opponent is None:
            raise ValueError(
                f"This batch was made with opponent={SELF!r}, so it has no seat for an opponent."
            )
        with self.step_lock:
            replaced, self._opponent = self._opponent, Opponent(opponent, self._matches)
        replaced.close()

    @property
    def sub_envs(self) -> SubEnvs:
        return MatchSubEnvs(self, self._stepper, self._sub_env_attributes)

    def _begin(self, seed: Seeds, mask: Any, options: object, own_options: Mapping[int, object]) -> Any:
        matches, count = self._matches, self._matches.batch.count
        keys = self._keys(seeds_of(seed, range(self.num_envs)), self._players)
        rng_keys = [keys.get(player) for player in range(count)]
        if not matches.batch.started:
            rng_keys, mask = [take_key(self.np_random) if key is None else key for key in rng_keys], None
        if mask is not None and self._has_both_seats and (mask != np.roll(mask, count // 2)).any():
            raise ValueError(
                "reset_mask must be the same for games i and i + num_envs / 2: they are one match."
            )
        by_player: list[object] = [None] * count
        for index in self._players:
            own = own_options.get(index, options)
            by_player[index] = options_for_seats(own)[index >= count // 2] if names_players(own) else own
            if names_players(own) and not self._has_both_seats:
                by_player[index + count // 2] = options_for_seats(own)[1]
        matches.begin(rng_keys, by_player, None if mask is None else np.resize(mask, count))
        if self._opponent is not None and mask is None:
            self._opponent.reset()
        report = matches.report(self._players)
        info = with_masks(report.info, np.ones(self.num_envs, np.bool_) if mask is None else mask)
        return self._reused_unless_copied(report.observations), info

    def _keys(self, seeds: Sequence[int | None], players: Sequence[int]) -> dict[int, int]:
        """Return random keys by player. A seed also keys the opponent, unless that has a seed of its own."""
        pairs = {
            player: keys_for_seats(seed)
            for player, seed in zip(players, seeds, strict=True)
            if seed is not None
        }
        others = {self._matches.batch.opponent_of(player): keys[1] for player, keys in pairs.items()}
        return others | {player: keys[0] for player, keys in pairs.items()}

    def step(self, actions: Any) -> tuple[Any, NDArray[np.float64], Any, Any, dict[str, Any]]:
        report, ended, finals, forfeits = self._turn(actions)
        info = last_info = with_masks(report.info, np.ones(self.num_envs, np.bool_))
        if finals is not None:
            mask, observations = report.results.ended, np.full(self.num_envs, None, object)
            for row, index in enumerate(ended.tolist()):
                observations[index] = finals.observation_of(row)
            last_info = {name: np.zeros_like(values) for name, values in report.info.items()}
            for name, values in finals.info.items():
                last_info[name][ended] = values
            last_info = with_masks(last_info, mask)
            info |= with_masks({"final_obs": observations, "final_info": last_info}, mask)
        if forfeits:
            reasons = np.array([forfeits.get(index) for index in range(self.num_envs)], object)
            last_info |= with_masks({"forfeit": reasons}, np.isin(range(self.num_envs), list(forfeits)))
        flags = report.results.flags
        return report.observations, report.results.rewards, flags[TERMINATED], flags[TRUNCATED], info

    def step_arrays(self, actions: Any) -> tuple[Any, Results, list[EndedEpisode]]:
        report, ended, finals, forfeits = self._turn(actions)
        episodes = []
        for row, index in enumerate(ended.tolist()):
            assert finals is not None
            observation, _, terminated, _, info = finals.transition_of(row)
            info |= {"forfeit": forfeits[index]} if index in forfeits else {}
            episodes.append((index, terminated, observation, info, report.info_of(index)))
        return report.observations, report.results, episodes

    def _turn(self, actions: Any) -> _Turn:
        matches, ended, finals = self._matches, np.empty(0, np.int64), None
        forfeits: dict[int, str] = {}
        with self.step_lock:
            chosen = self._stepper.checked_actions(actions)
            matches.batch.require_started()
            resets_now = self.autoreset_mode == AutoresetMode.NEXT_STEP
            restarts = matches.batch.in_either_seat("ended") & resets_now
            if self._opponent is not None:
                playing = ~(restarts | matches.batch.in_either_seat("over"))[: self.num_envs]
                others, forfeits = self._opponent.choose_for_batch(self._second_seats, playing)
                chosen = np.concatenate([chosen, others])
            chosen[restarts] = SIT_OUT
            outcomes = shown = matches.play(chosen)
            if self.autoreset_mode == AutoresetMode.SAME_STEP:
                restarts = outcomes.flags[ENDED]
                if len(ended := np.flatnonzero(restarts[: self.num_envs])):
                    finals = matches.report(ended, outcomes)
                    shown = outcomes._replace(
                        flags=outcomes.flags & ~restarts, facts=outcomes.facts * ~restarts
                    )
            matches.begin_next(np.flatnonzero(restarts))
            report = matches.report(self._players, shown)
            observations = self._reused_unless_copied(report.observations)
        if self.render_mode == "human":
            self.render()
        results = report.results._replace(flags=outcomes.flags[:, : self.num_envs])
        return _Turn(Report(observations, results, report.info), ended, finals, forfeits)

    def _reused_unless_copied(self, observations: Any) -> Any:
        return observations if self._copy else self._reused.holding(observations)

    @functools.cached_property
    def _second_seats(self) -> Self:
        """The batch as the opponent sees it, for an agent's `act`. It is never stepped, and owns nothing."""
        seats = type(self).__new__(type(self))
        players = range(self.num_envs, 2 * self.num_envs)
        vars(seats).update(vars(self), _stepper=self._matches.seats[1], _players=players)
        vars(seats).update(_opponent=None, _renderer=None, closed=True)
        return seats

    def observe(self) -> Any:
        """Return the observations of the present positions."""
        return self._matches.report(self._players).observations

    def single_envs(self, reused: Sequence[TetrisEnv] = ()) -> Sequence[TetrisEnv]:
        return super().single_envs(reused or [self.new_single_env() for _ in self._players])

    def new_single_env(self) -> BigTetrisVersusEnv:
        """Return one with these settings, whose match has not begun."""
        stepper = MatchStepper.new(self._single_config, self._attack_table, beside=self._matches.batch)
        return BigTetrisVersusEnv.of(stepper)

    @functools.cached_property
    def _single_config(self) -> StepConfig:
        return self._matches.config.remake(max_episode_steps=None)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        if name == "set_opponent":
            self.set_opponent(*args, **kwargs)
            return (None,) * self.num_envs
        return super().call(name, *args, **kwargs)

    def set_starts(self, starts: StartList) -> None:
        """Each seat draws its own start."""
        self._matches.set_starts(starts)

    def clone_state(self, indices: Indices | None = None) -> tuple[MatchSnapshot, ...]:  # type: ignore[override]
        """Return a snapshot of each game's match, with that game first."""
        return tuple(
            self._matches.snapshots([self._players[i] for i in self._chosen(indices, distinct=False)])
        )

    def _restore(self, chosen: Sequence[int], snapshots: Sequence[object], seed: Seeds) -> None:
        rng_keys = self._keys(seeds_of(seed, chosen), chosen)
        self._matches.restore(dict(zip(chosen, snapshots, strict=True)), rng_keys)

    def _copy_games(self, sources: NDArray[np.int64], targets: NDArray[np.int64], seed: int | None) -> None:
        """A game is copied with its opponent's."""
        batch = self._matches.batch
        pairs = np.concatenate([[targets, sources], batch.opponent_of(np.array([targets, sources]))], axis=1)
        targets, sources = map(np.ascontiguousarray, np.unique(pairs, axis=1))
        if len(np.unique(targets)) < len(targets):
            raise ValueError("targets has both games of a match, and their sources are not one match.")
        batch.copy_games(sources, targets, keys_for(seed, len(targets)))

    def position_hashes(self) -> NDArray[np.uint64]:
        """Return a hash for each game, equal where its player sees the same of both seats."""
        batch, players = self._matches.batch, np.array(self._players)
        with self.step_lock:
            hashes = batch.position_hashes() + _ODD * batch.arrays.games["pending"].astype(np.uint64)
        mixed: NDArray[np.uint64] = hashes[players] + _OTHER_ODD * hashes[batch.opponent_of(players)]
        return mixed

    def render_games(self, indices: Iterable[int]) -> Any:
        if self.render_mode is None:
            return None
        with self.step_lock:
            scenes = [self._matches.scenes(self._players[index]) for index in indices]
        return self._render(scenes)

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "_matches"):  # Unless the constructor refused its arguments.
            self._matches.close()
            if self._opponent is not None:
                self._opponent.close()
        super().close_extras(**kwargs)
