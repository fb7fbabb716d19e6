"""Shares an evaluation's games out among workers and gathers the results."""

import contextlib
import functools
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

from tetris_agents.evaluation.games import MAX_GAMES, MAX_SEED, Job, Played, Player, play_games
from tetris_agents.evaluation.players import match_player, solo_player
from tetris_agents.evaluation.results import Evaluation
from tetris_agents.evaluation.summaries import summarise
from tetris_agents.playing.entrants import Entrants, budget_of
from tetris_agents.playing.match_play import check_opponent
from tetris_agents.playing.run_rules import warn_of_other_rules
from tetris_agents.playing.wrapped_play import Wrapper, checked_wrappers
from tetris_agents.workers import Workers
from tetris_agents.workers.jobs import Closing
from tetris_env.env import StartList
from tetris_env.rules import RULE_FIELDS
from tetris_env.support.checks import choose, whole_number
from tetris_env.support.interrupts import WaitInterrupted, long_wait, stop_request
from tetris_env.tasks import TASKS, Task

DEFAULT_GAMES = 20
_MOST_GAMES_IN_A_JOB = 50
_FEWEST_JOBS_FOR_A_WORKER = 50


class EvaluationInterrupted(KeyboardInterrupt):
    """Ctrl-C during an evaluation. `evaluations` has what was played until then, marked as partial."""

    def __init__(self, evaluations: list[Evaluation]) -> None:
        super().__init__()
        self.evaluations = evaluations


def evaluate(
    policy: object, task: str | Task = "big", games: int = DEFAULT_GAMES, seed: int = 0, **options: Any
) -> Evaluation:
    """Play `games` seeded games of a task. They are the same for every policy and any number of workers.

    `policy` is an agent, a name or path that `load` takes, a function of the observation, or anything with
    SB3's `predict`. The keywords are those of `evaluate_all`: `opponent`, `actions`, `max_pieces`,
    `env_kwargs`, `starts`, `wrappers`, `trust_pickle`, `nodes`, `think_ms`, `workers`, `ray_address` and
    `progress`.
    """
    if misplaced := sorted(options.keys() & {"rules", "obs_type", *RULE_FIELDS}):
        raise TypeError(f"evaluate() takes no keyword {misplaced[0]!r}: give it in env_kwargs.")
    return evaluate_all([policy], task, games, seed, **options)[0]


def evaluate_all(
    policies: Sequence[object],
    task: str | Task = "big",
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    *,
    opponent: object = None,
    actions: str | None = None,
    max_pieces: int | None = None,
    env_kwargs: Mapping[str, Any] | None = None,
    starts: StartList = None,
    wrappers: Sequence[Wrapper | str] | None = None,
    trust_pickle: bool = False,
    nodes: int | None = None,
    think_ms: float | None = None,
    workers: int = 1,
    ray_address: str | None = None,
    progress: bool = False,
) -> list[Evaluation]:
    """Evaluate several policies on the same games, taking turns, so that an early stop leaves pairs.

    Args:
        opponent: the other policy of the task "versus". An odd number of matches is rounded up, since each
            pair of seeds is played from both seats.
        actions: "keys", "placements", "moves" or "frames", in place of the task's own.
        max_pieces: a cap in place of the task's own.
        env_kwargs: keywords for the environment, such as `obs_type`. Rules among them make the task "custom".
        starts: reset options or snapshots that the games begin from. They make the task "custom" too.
        wrappers: callables that wrap the environment, as in training; the first is the innermost.
        trust_pickle: whether a path may be an SB3 `.zip`, which can run any code.
        nodes: the budget for each move of `rival`, where it is given by name.
        think_ms: the time for each move of an outside bot, where it is given by name.
        workers: processes to spread the games over.
        ray_address: a Ray cluster to spread them over instead.
        progress: whether to draw a progress bar on standard error.

    Raises:
        EvaluationInterrupted: on Ctrl-C, with the results so far.
    """
    games = whole_number("games", games, 1, MAX_GAMES)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    if isinstance(policies, str) or not policies:
        raise ValueError(f"policies must be a list of at least one policy; got {policies!r}.")
    env_kwargs = dict(env_kwargs or {})
    if max_pieces is not None:
        env_kwargs["max_pieces"] = max_pieces
    if starts is not None:
        env_kwargs["starts"] = starts
    wrapping = checked_wrappers(wrappers)
    if not isinstance(task, Task):
        task = TASKS[choose("task", task, TASKS)]
    check_opponent(task, opponent, wrapping)

    played: list[Played] = []
    with contextlib.ExitStack() as stack:
        entrants = stack.enter_context(contextlib.closing(Entrants(trust_pickle, nodes, think_ms)))
        agents = [entrants.add(policy) for policy in policies]
        labels: dict[str, Any] = {}
        if task.is_match:
            other = entrants.add_opponent(opponent)
            players: list[Player] = [match_player(each, other, task, actions, env_kwargs) for each in agents]
            warn_of_other_rules(opponent, other, players[0].task)
            labels = {"opponent": other.name, "opponent_budget": budget_of(other)}
            games += games % 2
        else:
            players = [solo_player(each, task, actions, env_kwargs, wrapping) for each in agents]
        for policy, player in zip(policies, players, strict=True):
            warn_of_other_rules(policy, player.agent, player.task)
        entrants.warn_of_unused_budgets()
        play = Closing(functools.partial(play_games, players), entrants.close)
        for player in players:
            stack.callback(player.close)
        pool = stack.enter_context(Workers(workers, ray_address))
        interrupted = stack.enter_context(stop_request(pool.stop))
        advance = stack.enter_context(_progress_bar(games * len(players), progress))
        warm_ups = [Job(index, seed, range(0)) for index in range(len(players))] * pool.count
        with contextlib.suppress(WaitInterrupted):
            with long_wait():  # The workers may have to compile.
                list(pool.map(play, warm_ups))
            advance(0)
            start = time.perf_counter()
            for batch in pool.map(play, _jobs(len(players), games, seed, pool.count)):
                played.append(batch)
                advance(len(batch.games))
        seconds = time.perf_counter() - start if played else 0.0

    # The players took turns, so each is charged its share of the wall clock.
    wall_share = seconds / sum(batch.seconds for batch in played) if played else 0.0
    evaluations = []
    for index, player in enumerate(players):
        own = [batch for batch in played if batch.player_index == index]
        results = [result for batch in own for result, _ in batch.games]
        own_seconds = wall_share * sum(batch.seconds for batch in own)
        evaluations.append(
            summarise(
                player.agent.name,
                player.task,
                seed,
                results,
                own_seconds,
                interrupted.is_set(),
                player.env_kwargs,
                [details for batch in own for _, details in batch.games],
                budget=budget_of(player.agent),
                **labels,
            )
        )
    if interrupted.is_set():
        raise EvaluationInterrupted(evaluations)
    return evaluations


def _jobs(players: int, games: int, seed: int, workers: int) -> Iterator[Job]:
    size = max(1, min(_MOST_GAMES_IN_A_JOB, games // (workers * _FEWEST_JOBS_FOR_A_WORKER)))
    for first in range(0, games, size):
        for index in range(players):
            yield Job(index, seed, range(first, min(first + size, games)))


@contextlib.contextmanager
def _progress_bar(games: int, visible: bool) -> Iterator[Callable[[int], None]]:
    """Yields a function that counts finished games. Until its first call, the bar says why nothing moves."""
    times = (TimeElapsedColumn(), TimeRemainingColumn())
    columns = (BarColumn(), MofNCompleteColumn(), "games", *times, "{task.description}")
    with Progress(*columns, console=Console(stderr=True), disable=not visible, refresh_per_second=4) as bar:
        row = bar.add_task("starting", total=games)
        yield lambda finished: bar.update(row, advance=finished, description="")
