"""One turn of one match, and the kernels of a batch of matches.

Such a batch has every first seat, and then every second seat. A player is an index into it.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.drops import Drops
from tetris_env.engine.game.locking import NOTHING_CLEARED, LockFacts, lock_piece
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState, State, board_of
from tetris_env.engine.game.streams import draw_for_turn
from tetris_env.engine.game.versus import settle_turn
from tetris_env.engine.jit.compiler import inlined, kernel, named_kernel, routine
from tetris_env.engine.jit.records import Records
from tetris_env.engine.observe.summary import write_summary
from tetris_env.engine.params import StepParams
from tetris_env.engine.reports import ATTACK, BACK_TO_BACK, COMBO, SPIN
from tetris_env.engine.results import ENDED, ILLEGAL, LOCKED, TERMINATED, TRUNCATED
from tetris_env.engine.scratch import Scratch
from tetris_env.engine.step import ApplyAction, Before, begin_step, check_limits, reward_of

RESIGN, SIT_OUT = -1, -2
"""Given in place of an action. The first loses the match, and with the second its turn is skipped."""


class Outcomes(NamedTuple):
    """What a turn did. Each array starts at 0, and its last axis is the player's."""

    rewards: NDArray[np.float64]
    flags: NDArray[np.bool_]
    """As `Results.flags`."""
    facts: NDArray[np.int64]
    """Its rows are numbered as the extra columns of `reports`."""


class Lock(NamedTuple):
    """One player's half of a turn."""

    before: Before
    attack_before: int
    illegal: bool
    facts: LockFacts


@routine
def _lock_action(
    spec: Spec, game: GameState, board: Board, drops: Drops, action: int, apply_action: ApplyAction
) -> Lock:
    """Play an action of a kind in which a step is a piece, as far as `lock_piece`."""
    before, attack_before = begin_step(game), game.attack
    locks, illegal = apply_action(spec, game, board, drops, action)
    return Lock(before, attack_before, illegal, lock_piece(spec, game, board) if locks else NOTHING_CLEARED)


@routine
def play_turn(
    spec: Spec,
    first: GameState,
    first_board: Board,
    first_action: int,
    second: GameState,
    second_board: Board,
    second_action: int,
    drops: Drops,
    apply_action: ApplyAction,
) -> tuple[Lock, Lock]:
    """A whole turn of a match in which neither game is over."""
    first_lock = _lock_action(spec, first, first_board, drops, first_action, apply_action)
    second_lock = _lock_action(spec, second, second_board, drops, second_action, apply_action)
    settle_turn(spec, first, first_board, first_lock.facts, second, second_board, second_lock.facts)
    return first_lock, second_lock


@functools.cache
def turn_kernel(apply_action: ApplyAction) -> Callable[..., int]:
    def play_turns(
        specs: Records[Spec],
        state: State,
        all_params: Records[StepParams],
        actions: NDArray[np.int64],
        outcomes: Outcomes,
        scratches: Records[Scratch],
        start: int,
        stop: int,
    ) -> int:
        """Play a turn in the matches from `start` to `stop`, and return how many have ended."""
        spec, params, drops = specs[0], all_params[0], scratches[0].drops
        ended = 0
        for one in range(start, stop):
            other = one + len(actions) // 2
            if actions[one] == SIT_OUT:
                continue
            first, second = state.games[one], state.games[other]
            was_decided = first.over | second.over
            if was_decided or min(actions[one], actions[other]) == RESIGN:
                _pass_turn(first, actions[one] == RESIGN and not was_decided)
                _pass_turn(second, actions[other] == RESIGN and not was_decided)
            else:
                first_board, second_board = board_of(state, one), board_of(state, other)
                first_lock, second_lock = play_turn(
                    spec,
                    first,
                    first_board,
                    actions[one],
                    second,
                    second_board,
                    actions[other],
                    drops,
                    apply_action,
                )
                _write_lock(spec, params, first, first_lock, outcomes, one)
                _write_lock(spec, params, second, second_lock, outcomes, other)
            if not was_decided:
                prize = params.reward.win * (int(second.over) - int(first.over))
                outcomes.rewards[one] += prize
                outcomes.rewards[other] -= prize
            ended += _end_turn(params, first, second, outcomes.flags, one, other)
        return ended

    return named_kernel(play_turns, apply_action)


@routine
def _pass_turn(game: GameState, resigns: bool) -> None:
    begin_step(game)
    game.over |= resigns


@routine
def _write_lock(
    spec: Spec, params: StepParams, game: GameState, lock: Lock, outcomes: Outcomes, player: int
) -> None:
    attack, facts = game.attack - lock.attack_before, outcomes.facts
    reward = reward_of(spec, params.reward, game, lock.facts, lock.before)
    outcomes.rewards[player] = reward + params.reward.attack * attack
    outcomes.flags[LOCKED, player], outcomes.flags[ILLEGAL, player] = game.locked, lock.illegal
    facts[ATTACK, player], facts[SPIN, player] = attack, lock.facts.spin
    facts[COMBO, player], facts[BACK_TO_BACK, player] = lock.facts.combo, lock.facts.back_to_back


@inlined
def _end_turn(
    params: StepParams, first: GameState, second: GameState, flags: NDArray[np.bool_], one: int, other: int
) -> bool:
    """The match ends for both seats at once. As in `TimeLimit`, the step limit applies, decided or not."""
    decided = first.over | second.over
    capped = check_limits(params, first) | check_limits(params, second)
    truncated = (capped & (not decided)) | (first.steps >= params.max_steps)
    first.ended = second.ended = flags[ENDED, one] = flags[ENDED, other] = decided | truncated
    flags[TERMINATED, one] = flags[TERMINATED, other] = decided
    flags[TRUNCATED, one] = flags[TRUNCATED, other] = truncated
    return decided | truncated


@kernel
def summarize(
    specs: Records[Spec], state: State, players: NDArray[np.int64], out: NDArray[np.float32]
) -> None:
    for row in range(len(players)):
        write_summary(specs[0], state.games[players[row]], board_of(state, players[row]), out[row])


@kernel
def choose_at_random(state: State, masks: NDArray[np.bool_], actions: NDArray[np.int64]) -> None:
    """Any unmasked action for each game. The choice follows from its state, so a snapshot repeats it."""
    for index in range(len(actions)):
        mask, unmasked = masks[index], 0
        for action in range(len(mask)):
            unmasked += mask[action]
        to_skip, action = draw_for_turn(state.games[index], unmasked), -1
        while to_skip >= 0:
            action += 1
            to_skip -= mask[action]
        actions[index] = action
