"""Rating the best few drops again by what can follow them. It sees the preview, and nothing beyond."""

from typing import Any, NamedTuple

import numpy as np

from tetris_agents.placement.rated_drops import MASKED, Rate, RatedDrops, best_drop, rate_drops
from tetris_env.engine.api import (
    FIRST_HOLD_GROUP,
    GROUPS,
    NO_PIECE,
    NOTHING_HELD,
    Records,
    Spec,
    State,
    board_of,
    copy_game,
    inlined,
    try_drop,
)

CANDIDATES = 4


class Scale(NamedTuple):
    """How to read a model's ratings."""

    lost: float
    """The value of a board on which the next piece loses."""
    margin: float
    """A drop is a candidate only if its rating is this near the best."""
    is_log_risk: bool
    """Whether a rating is -log of the risk of losing. It is then the risks that are averaged."""


LINEAR_SCALE = Scale(lost=-1e5, margin=np.inf, is_log_risk=False)
NETWORK_SCALE = Scale(lost=0.0, margin=0.7, is_log_risk=True)  # At most twice the risk of the best.


class Workspace(NamedTuple):
    """A model, and the memory in which one thread rates drops with it."""

    model: Any
    scale: Scale
    rated: Records[RatedDrops]
    """Two: for the game's own board, and for that of `trial`."""
    trial: State
    """One game, on which the look-ahead tries drops."""


@inlined
def _best_value(rated: RatedDrops, scale: Scale) -> float:
    if not rated.drops.any_safe:
        return scale.lost
    group, x = best_drop(rated)
    return float(rated.baseline + rated.ratings[group, x])


@inlined
def _value_over_preview(spec: Spec, work: Workspace, rate: Rate) -> float:
    """Play the previewed pieces on the trial, each at its best drop, and return the value of that line."""
    game, board, rated = work.trial.games[0], board_of(work.trial, 0), work.rated[1]
    for_moves = value = 0.0
    for slot in range(spec.preview):
        rate_drops(spec, game, board, rated, rate, work.model, game.queue[slot], NO_PIECE)
        value = for_moves + _best_value(rated, work.scale)
        if not rated.drops.any_safe:
            break
        drop = best_drop(rated)
        for_moves += rated.move_ratings[drop.group, drop.x]
        try_drop(spec, game, board, rated.drops, drop)
    return value


@inlined
def _expected_value(spec: Spec, work: Workspace, rate: Rate) -> float:
    """The mean, over all next pieces, of the value of the piece's best drop on the trial board."""
    game, board, rated = work.trial.games[0], board_of(work.trial, 0), work.rated[1]
    mean = 0.0
    for piece in range(spec.piece_count):
        rate_drops(spec, game, board, rated, rate, work.model, piece, NO_PIECE)
        value = _best_value(rated, work.scale)
        mean += (np.exp(-value) if work.scale.is_log_risk else value) / spec.piece_count
    return float(-np.log(mean)) if work.scale.is_log_risk else mean


@inlined
def no_look_ahead(spec: Spec, state: State, index: int, work: Workspace, rate: Rate) -> None:
    """Leave the ratings as they are."""


@inlined
def look_ahead(spec: Spec, state: State, index: int, work: Workspace, rate: Rate) -> None:
    """Rate the candidates again, and put the other drops below them in their old order."""
    game, rated, trial = state.games[index], work.rated[0], work.trial
    drops, ratings, new_ratings = rated.drops, rated.ratings, rated.spare
    group, x = best_drop(rated)
    best = ratings[group, x]
    close = 0
    for group in range(GROUPS):
        for x in range(drops.count[group]):
            close += ratings[group, x] > best - work.scale.margin
            new_ratings[group, x] = MASKED
    if close < 2 or not drops.any_safe:
        return
    lowest = np.inf
    for _ in range(min(close, CANDIDATES)):
        group, x = drop = best_drop(rated)
        copy_game(state, index, trial, 0)
        try_drop(spec, trial.games[0], board_of(trial, 0), drops, drop)
        if spec.hold and game.held == NOTHING_HELD and group >= FIRST_HOLD_GROUP:
            trial.games[0].queue[0] = game.form // 4  # The two pieces change places, as a second hold can do.
        value = _value_over_preview(spec, work, rate) if spec.preview else _expected_value(spec, work, rate)
        new_ratings[group, x] = rated.move_ratings[group, x] + value - rated.baseline
        lowest = min(lowest, new_ratings[group, x])
        ratings[group, x] = MASKED
    for group in range(GROUPS):
        for x in range(drops.count[group]):
            ratings[group, x] = max(new_ratings[group, x], ratings[group, x] - best + lowest - 1)
