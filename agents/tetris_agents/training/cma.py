"""`--algo cma`: the CMA evolution strategy over a linear controller's weights."""

import dataclasses
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cma
import numpy as np
from numpy.typing import NDArray

from tetris_agents.loading import load
from tetris_agents.placement.compiled import CompiledAgent
from tetris_agents.placement.models import LINEAR_FEATURES, linear_model, linear_weights
from tetris_agents.training.placement_settings import complete_for
from tetris_agents.training.runs import Run
from tetris_agents.training.settings import Machines, Settings, with_options
from tetris_agents.training.trials import TRAINING_SEEDS, TrialResult, play
from tetris_agents.weights import Weights
from tetris_agents.workers import Workers
from tetris_env.support.checks import choose, whole_number
from tetris_env.tasks import ENV_IDS, TASKS, Task

_LENGTH = 10.0
"""Only the direction of the weights matters. They start at this length, and are kept near it."""
_GAMES_IN_A_JOB = 100


@dataclass(frozen=True)
class CMAOptions:
    start: str = "dellacherie"
    """The linear agent to start from, as `load` takes it, or "zero"."""
    features: tuple[str, ...] = LINEAR_FEATURES
    """Those that get a weight."""
    sigma: float = 1.0
    """The spread of the first generation, around weights of length 10."""
    population: int = 24
    games: int = 8
    """For each member. All members of a generation play the same games."""
    most_pieces: int = 20_000
    """The cap of a training game, where the task's own is higher or it has none."""

    def __post_init__(self) -> None:
        names = tuple(dict.fromkeys(choose("A feature", name, LINEAR_FEATURES) for name in self.features))
        object.__setattr__(self, "features", names)
        whole_number("The number of features", len(names), 2)
        whole_number("population", self.population, 4, 10_000)
        whole_number("games", self.games, 1, 1_000_000)
        whole_number("most_pieces", self.most_pieces, 1, 2**40)
        if not 0 < self.sigma <= 100:
            raise ValueError(f"sigma must be above 0 and at most 100; got {self.sigma}.")


def complete(settings: Settings, machines: Machines) -> Settings:
    if machines.device != "cpu":
        raise ValueError("--algo cma runs on the CPU; --device is for the algorithms that use torch.")
    options = with_options(CMAOptions(), settings.options)
    return complete_for(_actions_for(settings), settings, options)


def _actions_for(settings: Settings) -> str:
    """Placements are much faster, but they ignore gravity, which is part of what makes big-storm hard."""
    if settings.actions:
        return "keys" if choose("actions", settings.actions, ENV_IDS) == "keys" else "placements"
    return "keys" if settings.task == TASKS["big-storm"].with_rules(settings.task.rules) else "placements"


def check_start(settings: Settings) -> None:
    _first_mean(with_options(CMAOptions(), settings.options), settings.task)


def _first_mean(options: CMAOptions, task: Task) -> NDArray[np.float64]:
    if options.start.lower() == "zero":
        return np.zeros(len(options.features))
    agent = load(options.start)
    weights = agent.weights_for(task.rules) if isinstance(agent, CompiledAgent) else None
    if weights is None or not (weights.kind == "linear" or weights.settings.get("linear_below")):
        raise ValueError(
            f'start must be a linear agent, such as bcts, or "zero"; {options.start} is not one.'
        )
    by_name = dict(zip(LINEAR_FEATURES, linear_model(weights), strict=True))
    mean = np.array([by_name[name] for name in options.features], np.float64)
    return mean * _LENGTH / (float(np.linalg.norm(mean)) or 1.0)


def _strategy(run: Run, options: CMAOptions, generator: np.random.Generator) -> Any:
    """A resumed run keeps the mean and each weight's spread; how they vary together is learnt again."""
    shape = (len(options.features),)
    if saved := run.saved_state:
        mean, spreads = saved.array("mean", shape), np.clip(saved.array("spreads", shape), 1e-3, 100)
    else:
        mean = _first_mean(options, run.settings.task).astype(np.float32)
        spreads = np.full(shape, options.sigma)
    settings = {
        "popsize": options.population,
        "CMA_stds": spreads.astype(float),
        "randn": lambda *shape: generator.standard_normal(shape),
        "seed": np.nan,  # Leaves NumPy's global generator alone.
        "verbose": -9,
    }
    return cma.CMAEvolutionStrategy(mean.astype(float), 1.0, settings)


def _trial(job: tuple[Weights, Task, list[int], int, str]) -> TrialResult:
    return play(*job)


def _play_generation(
    run: Run, workers: Workers, task: Task, members: Sequence[Weights], seeds: list[int]
) -> list[TrialResult]:
    """Each member's totals. They are incomplete if the run is overdue afterwards."""
    seconds, pieces = run.hard_limits
    chunks = [seeds[first : first + _GAMES_IN_A_JOB] for first in range(0, len(seeds), _GAMES_IN_A_JOB)]
    most_pieces, actions = int(min(pieces, 2**62)), str(run.settings.actions)
    jobs = ((member, task, chunk, most_pieces, actions) for member in members for chunk in chunks)
    sums = np.zeros((len(members), len(TrialResult._fields)), np.int64)
    with workers.stopping_after(seconds + 0.1):  # A little late, so that the run is surely overdue by then.
        for index, totals in enumerate(workers.map(_trial, jobs)):
            sums[index // len(chunks)] += totals
            run.advance(totals.pieces)
            if run.overdue:
                break
    return [TrialResult(*row) for row in sums.tolist()]


def _costs(
    members: Sequence[Any], measures: NDArray[np.float64], totals: Sequence[TrialResult]
) -> list[float]:
    """What the strategy minimises: a low measure, and weights that stray from their length."""
    # Before any row is cleared, lasting longer is all that tells members apart.
    fitness = np.log1p(measures + [1e-3 * each.pieces / each.games for each in totals])
    length_errors = np.log(np.linalg.norm(members, axis=1) / _LENGTH) ** 2
    costs: list[float] = (fitness.std() * length_errors - fitness).tolist()
    return costs


def train(run: Run) -> None:
    options = with_options(CMAOptions(), run.settings.options)
    task = run.settings.task
    task = dataclasses.replace(
        task, max_pieces=min(task.max_pieces or options.most_pieces, options.most_pieces)
    )
    generator = np.random.default_rng([run.settings.seed, run.steps])
    strategy = _strategy(run, options, generator)

    def weights_of(vector: NDArray[np.float64]) -> Weights:
        return linear_weights(dict(zip(options.features, vector.tolist(), strict=True)))

    def state() -> Weights:
        return Weights("cma-state", {"mean": strategy.mean, "spreads": strategy.stds})

    def record(measure: float, merit: float) -> None:
        shown = {task.measure: measure, "spread": float(np.mean(strategy.stds))}
        run.record(shown, merit=merit, weights=weights_of(strategy.mean), state=state())

    def record_cut_short(totals: Sequence[TrialResult], last_measure: float | None) -> None:
        """The generation that was being played is dropped."""
        if last_measure is not None:
            record(last_measure, merit=last_measure)
            return
        played = TrialResult(*map(sum, zip(*totals, strict=True)))
        record(getattr(played, task.measure) / max(played.games, 1), merit=-1)  # best.json must stay.
        warnings.warn(
            "The budget ended before a generation did, so nothing was learnt. Give it more time, or lower "
            "population, games or most_pieces.",
            stacklevel=1,
        )

    with Workers(run.machines.workers, run.machines.ray_address) as workers:
        # Compiles here, and then loads in each worker, before the clock starts.
        warm_up = weights_of(strategy.mean), task, [0], 1, str(run.settings.actions)
        _trial(warm_up)
        list(workers.map(_trial, [warm_up] * workers.count))
        mean_measure = None
        while not run.finished:
            members, seeds = strategy.ask(), generator.integers(TRAINING_SEEDS, size=options.games).tolist()
            totals = _play_generation(run, workers, task, [weights_of(member) for member in members], seeds)
            if run.overdue:
                record_cut_short(totals, mean_measure)
                return
            measures = np.array([getattr(each, task.measure) / each.games for each in totals])
            strategy.tell(members, _costs(members, measures, totals))
            mean_measure = float(measures.mean())
            if run.record_due:
                record(mean_measure, merit=mean_measure)
            elif run.save_due:
                run.save(weights=weights_of(strategy.mean), state=state())
