"""One step of one game: apply the action, lock, compute the reward, check the limits, reset, observe."""

from collections.abc import Callable
from typing import Any, NamedTuple

from tetris_env.engine.game.applied import Applied
from tetris_env.engine.game.dealing import end_entry_delay
from tetris_env.engine.game.drops import Drops
from tetris_env.engine.game.locking import NOTHING_CLEARED, LockFacts, lock_and_spawn
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState, State, board_of
from tetris_env.engine.jit.compiler import inlined
from tetris_env.engine.observe.memo import Memo
from tetris_env.engine.params import (
    NEXT_STEP,
    SAME_STEP,
    LockEffect,
    RewardFactors,
    StepParams,
    lock_reward,
    step_reward,
)
from tetris_env.engine.reports import Report
from tetris_env.engine.results import ENDED, ILLEGAL, LOCKED, TERMINATED, TRUNCATED, Finals, Results
from tetris_env.engine.scratch import Scratch

ApplyAction = Callable[[Spec, GameState, Board, Drops, int], Applied]
BeginEpisode = Callable[[Spec, State, int, Any], None]
"""One of the two in `game.starts`."""

OBSERVE_ONLY, RESET = -1, -2
"""Given in place of a game's action. So a batch can reset some of its games, with no second kernel."""


class Played(NamedTuple):
    reward: float
    truncated: bool
    illegal: bool
    facts: LockFacts


class Before(NamedTuple):
    """What the reward compares the game with after a step."""

    score: int
    holes: int
    bumpiness: int
    height_sum: int


@inlined
def step_game(
    spec: Spec,
    params: StepParams,
    state: State,
    index: int,
    scratch: Scratch,
    memo: Memo,
    starts: Any,
    action: int,
    apply_action: ApplyAction,
    begin_episode: BeginEpisode,
    report: Report,
    results: Results,
    finals: Finals,
) -> bool:
    """Fill the game's part of `results`, where rewards and flags start at 0.

    Return whether the episode ended and was reset, so that its last observation is in `finals`.
    """
    game, board = state.games[index], board_of(state, index)
    has_final, facts = False, NOTHING_CLEARED
    if action == OBSERVE_ONLY:
        results.flags[TERMINATED, index] = results.flags[ENDED, index] = game.over
        resets = False
    else:
        resets = action == RESET or (game.ended and params.autoreset == NEXT_STEP)
        if not resets:
            played = play_action(spec, params, game, board, scratch.drops, action, apply_action)
            _write_outcome(game, played, results, index)
            facts = played.facts
            resets = has_final = game.ended and params.autoreset == SAME_STEP
    observation = results.observations[index]
    if has_final:  # By way of the game's own row, which is the only one that a memo may describe.
        report(spec, params, game, board, scratch, memo, facts, observation, finals.scalars[index])
        for at in range(len(observation)):
            finals.observations[index, at] = observation[at]
    if resets:
        begin_episode(spec, state, index, starts)
        facts = NOTHING_CLEARED
    report(spec, params, game, board, scratch, memo, facts, observation, results.scalars[index])
    return has_final


@inlined
def play_action(
    spec: Spec,
    params: StepParams,
    game: GameState,
    board: Board,
    drops: Drops,
    action: int,
    apply_action: ApplyAction,
) -> Played:
    """The step as far as the limits. Once the game is over, only action 0 is legal, and nothing changes."""
    before = begin_step(game)
    reward, illegal, facts = 0.0, action != 0, NOTHING_CLEARED
    if not game.over:
        if game.entry_wait and not params.by_frames:  # Time stands still by other actions.
            end_entry_delay(spec, game, board)
            locks = False
        else:
            locks, illegal = apply_action(spec, game, board, drops, action)
        facts = lock_and_spawn(spec, game, board) if locks else NOTHING_CLEARED
        reward = reward_of(spec, params.reward, game, facts, before)
    return Played(reward, check_limits(params, game), illegal, facts)


@inlined
def begin_step(game: GameState) -> Before:
    """Count the step, and forget what the last one did."""
    game.locked = game.moved = False
    game.cleared = game.cleared_bits = 0
    game.steps += 1
    game.piece_steps += 1
    return Before(game.score, game.holes, game.bumpiness, game.height_sum)


@inlined
def reward_of(spec: Spec, factors: RewardFactors, game: GameState, facts: LockFacts, before: Before) -> float:
    reward = step_reward(factors, game.score - before.score, game.over)
    if game.locked:
        holes, bumpiness = float(game.holes - before.holes), float(game.bumpiness - before.bumpiness)
        height = game.landing - before.height_sum / spec.width
        reward += lock_reward(factors, LockEffect(facts.rows, holes, bumpiness, height))
    return reward


@inlined
def has_reached_a_cap(params: StepParams, game: GameState) -> bool:
    return (game.pieces >= params.max_pieces) | (game.lines >= params.max_lines)


@inlined
def is_within_limits(params: StepParams, game: GameState) -> bool:
    """Whether the episode goes on through a step that locks no piece."""
    in_time = (game.steps + 1 < params.max_steps) & (game.piece_steps + 1 < params.max_steps_per_piece)
    return in_time & (not (has_reached_a_cap(params, game) | game.ended))


@inlined
def check_limits(params: StepParams, game: GameState) -> bool:
    """Return whether the episode is truncated. As in `TimeLimit`, the step limit applies, lost or not."""
    capped = has_reached_a_cap(params, game) | (game.piece_steps >= params.max_steps_per_piece)
    truncated = (capped & (not game.over)) | (game.steps >= params.max_steps)
    game.ended = game.over | truncated
    return truncated


@inlined
def _write_outcome(game: GameState, played: Played, results: Results, index: int) -> None:
    flags = results.flags
    results.rewards[index] = played.reward
    flags[TERMINATED, index], flags[TRUNCATED, index] = game.over, played.truncated
    flags[LOCKED, index], flags[ILLEGAL, index] = game.locked, played.illegal
    flags[ENDED, index] = game.ended
