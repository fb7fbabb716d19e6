"""Playing many matches with one kernel call, on plain arrays. `Match` and the environments wrap this."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_env.core.batch_state import BatchState
from tetris_env.core.reset_options import gives_no_options
from tetris_env.core.starts import Starts
from tetris_env.core.step_config import StepConfig
from tetris_env.core.stepper import Stepper, Transition
from tetris_env.engine.game.tables import SpecOptions
from tetris_env.engine.jit.compiler import call_kernel, entry_point
from tetris_env.engine.jit.records import Records
from tetris_env.engine.reports import ATTACK, BACK_TO_BACK, COMBO, SPIN
from tetris_env.engine.results import FLAGS, QUEUE, TERMINATED, TRUNCATED, Results
from tetris_env.engine.scratch import Scratch
from tetris_env.engine.step import OBSERVE_ONLY, RESET
from tetris_env.engine.turns import Outcomes, choose_at_random, turn_kernel
from tetris_env.rules.attack import AttackTable
from tetris_env.scene import MatchScene
from tetris_env.snapshot import Snapshot
from tetris_env.snapshot.match import MatchSnapshot
from tetris_env.support.checks import choose
from tetris_env.versus.observations import MATCH_OBSERVATIONS, Players
from tetris_env.versus.state import MatchState


class Report(NamedTuple):
    """What some players see after a turn. Everything has a row for each of them."""

    observations: Any
    results: Results
    info: dict[str, NDArray[Any]]

    def observation_of(self, row: int) -> Any:
        """It shares no memory with the report."""
        if isinstance(self.observations, dict):
            return {name: part[row].copy() for name, part in self.observations.items()}
        return self.observations[row].copy()

    def transition_of(self, row: int) -> Transition:
        """What Gymnasium's `step` returns."""
        reward, flags = self.results.rewards.item(row), self.results.flags[:, row].tolist()
        return self.observation_of(row), reward, flags[TERMINATED], flags[TRUNCATED], self.info_of(row)

    def info_of(self, row: int) -> dict[str, Any]:
        return {
            name: each.item(row) if each.ndim == 1 else each[row].copy() for name, each in self.info.items()
        }


class MatchStepper(Stepper):
    """It plays the turns. What it inherits resets and observes each player as a game alone."""

    batch: MatchState

    def __init__(
        self, batch: MatchState, config: StepConfig, num_threads: int = 1, starts: Starts | None = None
    ) -> None:
        super().__init__(batch, config, min(num_threads, batch.count // 2), starts)
        self.seats = tuple(Stepper(seat, config) for seat in batch.seats)
        """A stepper for each seat, for what depends on one game alone: masks, placements and afterstates."""
        observation_class = MATCH_OBSERVATIONS[choose("obs_type", config.obs_type, MATCH_OBSERVATIONS)]
        self.observation = observation_class(batch.rules, config.observation.space)

    @classmethod
    def new(
        cls,
        config: StepConfig,
        attack_table: AttackTable,
        matches: int = 1,
        num_threads: int = 1,
        beside: BatchState | None = None,
    ) -> "MatchStepper":
        if config.kind.steers:
            raise ValueError(
                'In a turn of a match each player locks a piece, so actions must be "moves" or "placements"; '
                f"got {config.kind.name!r}."
            )
        if config.tap_frames:
            raise ValueError("A match goes by turns, in which no time passes, so it has no tap_frames.")
        options = SpecOptions(config.max_moves, attack_table)
        return cls(MatchState(config.rules, 2 * matches, beside, options), config, num_threads)

    def __reduce__(self) -> tuple[Any, ...]:
        return MatchStepper, (self.batch, self.config, self.num_threads, self._starts)

    def begin(self, rng_keys: Sequence[int | None], options: Sequence[object], mask: Any = None) -> None:
        """Start new matches, all or those of a mask of players. Each player has a key and options."""
        chosen = range(self.batch.count) if mask is None else np.flatnonzero(mask).tolist()
        given = {player: own for player in chosen if not gives_no_options(own := options[player])}
        self.reset(rng_keys, None, mask, given)

    def begin_next(self, players: Players) -> None:
        """Start these players' next episodes, at a cost that does not grow with the batch."""
        if len(players):
            with self.batch.lock:
                self._run_for(players, RESET, self._new_results())

    def play(self, actions: NDArray[np.int64]) -> Outcomes:
        """Play a turn. There is an action for each player, which is known to be valid."""
        batch, outcomes = self.batch, self.no_outcomes()
        batch.require_started()
        with batch.lock:
            arguments = batch.specs, batch.arrays, self.config.params, actions, outcomes
            kernel = entry_point(turn_kernel(self.config.kind.apply), *arguments, batch.scratch, 0, 0)
            self._share(lambda *span: kernel(*arguments, *span), batch.count // 2)
        return outcomes

    def no_outcomes(self) -> Outcomes:
        count = self.batch.count
        return Outcomes(
            np.zeros(count), np.zeros((FLAGS, count), np.bool_), np.zeros((ATTACK + 1, count), np.int64)
        )

    def random_actions(self, seat: int) -> NDArray[np.int64]:
        """Choose a random unmasked action for this seat of each match."""
        batch = self.batch.seats[seat]
        actions = np.empty(batch.count, np.int64)
        with batch.lock:
            call_kernel(choose_at_random, batch.arrays, batch.masks(self.config.kind), actions)
        return actions

    def report(self, players: range | Players, outcomes: Outcomes | None = None) -> Report:
        """Observe some players. `outcomes` are those of the turn just played."""
        batch, outcomes = self.batch, outcomes or self.no_outcomes()
        indices = np.arange(players.start, players.stop) if isinstance(players, range) else players
        rows = slice(players.start, players.stop) if isinstance(players, range) else players
        opponents, usual = batch.opponent_of(indices), self.config.observation
        with batch.lock:
            seen, other = self._new_results(), None
            if not self.observation.shows_both:
                self._run_for(players, OBSERVE_ONLY, seen)
            else:
                both = range(batch.count) if isinstance(players, range) else np.union1d(players, opponents)
                self._run_for(both, OBSERVE_ONLY, seen)
                other = usual.of_batch(_rows_of(seen, opponents))
            own = _rows_of(seen._replace(rewards=outcomes.rewards, flags=outcomes.flags), rows)
            observations = self.observation.of_players(batch, indices, usual.of_batch(own), other)
            pending, over = batch.arrays.games["pending"][indices], batch.arrays.games["over"]
            result = over[opponents].astype(np.int64) - over[indices]
        if self.config.extra_info.has_facts:  # Observing alone knows of no lock.
            for fact in (SPIN, COMBO, BACK_TO_BACK, ATTACK):
                own.scalars[:, QUEUE + batch.rules.preview + fact] = outcomes.facts[fact, rows]
        info = self.config.info_of_batch(own.scalars, own.flags)
        info |= {"attack": outcomes.facts[ATTACK, rows], "pending": pending, "result": result}
        return Report(observations, own, info)

    def scenes(self, player: int) -> MatchScene:
        """The player's game, and the opponent's."""
        with self.batch.lock:
            return self.batch.scene(player), self.batch.scene(self.batch.opponent_of(player))

    def snapshots(self, players: Sequence[int]) -> list[MatchSnapshot]:
        """Return a snapshot of each player's match, with that player first."""
        with self.batch.lock:
            own = self.batch.snapshots(players)
            other = self.batch.snapshots([self.batch.opponent_of(player) for player in players])
        return [MatchSnapshot(pair) for pair in zip(own, other, strict=True)]

    def restore(self, snapshots: Mapping[int, object], rng_keys: Mapping[int, int]) -> None:
        """Undo `snapshots`, by player. A key redraws a player's future."""
        games: dict[int, Snapshot] = {}
        for player, snapshot in snapshots.items():
            if not isinstance(snapshot, MatchSnapshot):
                raise ValueError(
                    f"Expected a MatchSnapshot from a match's clone_state(); got a {type(snapshot).__name__}."
                )
            for each, game in zip((player, self.batch.opponent_of(player)), snapshot.players, strict=True):
                if games.setdefault(each, game) != game:
                    raise ValueError(f"The snapshots of game {player} and of its opponent disagree.")
        self.batch.restore(list(games), list(games.values()), [rng_keys.get(player) for player in games])

    def _run_for(self, players: range | Players, action: int, results: Results) -> None:
        """Reset or observe only these players, with the lock held."""
        batch, kernel = self.batch, self._kernel or self._compile()
        self._actions[:] = action
        before = batch.specs, batch.arrays, self.config.params
        after = self._memos, self._start_table, self._actions

        def work(scratch: Records[Scratch], start: int, stop: int) -> int:
            return kernel(*before, scratch, *after, results, self.finals, start, stop)

        if isinstance(players, range):
            first = players.start
            self._share(lambda scratch, start, stop: work(scratch, first + start, first + stop), len(players))
        else:
            for player in players.tolist():
                work(batch.scratch, player, player + 1)

    def _share(self, work: Callable[[Records[Scratch], int, int], int], count: int) -> None:
        if self._threads is None:
            work(self.batch.scratch, 0, count)
        else:
            self._threads.share(work, count)


def _rows_of(results: Results, rows: slice | Players) -> Results:
    return Results(
        results.observations[rows], results.scalars[rows], results.rewards[rows], results.flags[:, rows]
    )
