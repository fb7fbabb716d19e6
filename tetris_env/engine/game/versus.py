"""Two players: what becomes of their attacks once both have locked a piece."""

from typing import Protocol

from tetris_env.engine.game.board import push_garbage
from tetris_env.engine.game.locking import LockFacts, attack_of, judge_and_spawn
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState
from tetris_env.engine.game.streams import GARBAGE_GAPS, draw
from tetris_env.engine.jit.compiler import inlined, routine

_CHANCES = 2**30


class _Target(Protocol):
    pending: int


@inlined
def cancel_pending(game: _Target, attack: int) -> int:
    """Cancel the game's own pending rows, one for one. Return what is left of the attack."""
    cancelled = min(attack, game.pending)
    game.pending -= cancelled
    return attack - cancelled


@inlined
def rising_rows(spec: Spec, pending: int, rows_cleared: int) -> int:
    """How many of these pending rows rise after a lock."""
    return 0 if rows_cleared else min(pending, spec.garbage_cap)


@routine
def take_garbage(spec: Spec, game: GameState, board: Board, rows: int) -> None:
    """Let so many of the pending rows rise. The game is over if they push cells off the top."""
    if game.over:
        return
    game.pending -= rows
    gap = 0
    for row in range(rows):
        if row == 0 or draw(game, GARBAGE_GAPS, _CHANCES) < spec.gap_change * _CHANCES:
            gap = draw(game, GARBAGE_GAPS, spec.width)
        if push_garbage(spec, game, board, gap):
            game.over = True


@routine
def settle_turn(
    spec: Spec,
    first: GameState,
    first_board: Board,
    first_facts: LockFacts,
    second: GameState,
    second_board: Board,
    second_facts: LockFacts,
) -> None:
    """The rest of a turn, after `lock_piece` in both games. A lock that loses sends nothing."""
    first_attack = 0 if first.over else attack_of(spec, first_facts)
    second_attack = 0 if second.over else attack_of(spec, second_facts)
    first_attack = cancel_pending(first, first_attack)
    second_attack = cancel_pending(second, second_attack)
    met = min(first_attack, second_attack)  # What is left of the two attacks cancels too.

    take_garbage(spec, first, first_board, rising_rows(spec, first.pending, first_facts.rows))
    take_garbage(spec, second, second_board, rising_rows(spec, second.pending, second_facts.rows))
    second.pending += first_attack - met
    first.pending += second_attack - met

    _judge_and_spawn(spec, first, first_board)
    _judge_and_spawn(spec, second, second_board)


@routine
def settle_against(spec: Spec, game: GameState, board: Board, facts: LockFacts, incoming: int) -> int:
    """One player's side of `settle_turn`, where the opponent has so much attack left after cancelling.

    Return the rows that it sends.
    """
    attack = cancel_pending(game, 0 if game.over else attack_of(spec, facts))
    take_garbage(spec, game, board, rising_rows(spec, game.pending, facts.rows))
    game.pending += max(incoming - attack, 0)
    _judge_and_spawn(spec, game, board)
    return max(attack - incoming, 0)


@routine
def _judge_and_spawn(spec: Spec, game: GameState, board: Board) -> None:
    """Not inlined, so that it is compiled once for both players."""
    judge_and_spawn(spec, game, board)
