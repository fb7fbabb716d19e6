"""Locking a piece: write it, judge the game's end, remove rows, score, add garbage, spawn."""

from typing import NamedTuple, Protocol

from tetris_env.engine.game.board import cell_index, count_bumpiness, remove_full_rows, write_piece
from tetris_env.engine.game.dealing import spawn_next
from tetris_env.engine.game.garbage import add_due_garbage
from tetris_env.engine.game.levels import levels_above_lowest
from tetris_env.engine.game.spec import FULL_SPIN, MINI_SPIN, NO_SPIN, PERFECT_CLEAR, Spec
from tetris_env.engine.game.state import NOT_TURNED, Board, GameState
from tetris_env.engine.jit.compiler import as_int64, inlined, routine
from tetris_env.rules.attack import LONGEST_COMBO

_LAST_SRS_KICK = 4


class LockFacts(NamedTuple):
    """What a lock achieved. The score, the attack and the reward are computed from it."""

    rows: int
    spin: int
    """`NO_SPIN`, `MINI_SPIN` or `FULL_SPIN`."""
    combo: int
    """How many locks in a row cleared rows just before this one did; 0 if this one did not."""
    back_to_back: bool
    """Both this clear and the last one were of four rows or more, or by a spin."""
    perfect_clear: bool


class Streaks(Protocol):
    """As in `GameState`."""

    combo: int
    back_to_back: bool


NOTHING_CLEARED = LockFacts(rows=0, spin=NO_SPIN, combo=0, back_to_back=False, perfect_clear=False)


@routine
def _spin_of_turned_t(spec: Spec, game: GameState, board: Board) -> int:
    """Judge a T that was last moved by a turn by the corners around its centre."""
    filled = by_the_point = 0
    for corner in range(4):
        x = game.x + spec.spin_corners[game.form % 4, corner, 0]
        y = game.y + spec.spin_corners[game.form % 4, corner, 1]
        if x < 0 or x >= spec.width or y < 0 or (y < spec.rows and board.cells[cell_index(spec, x, y)] != 0):
            filled += 1
            by_the_point += corner < 2
    return spin_by_corners(filled, by_the_point, game.kick)


@inlined
def spin_of(spec: Spec, game: GameState, board: Board) -> int:
    """The label of the falling piece, were it to lock where it is."""
    if game.form // 4 == spec.spin_piece and game.kick != NOT_TURNED:
        return _spin_of_turned_t(spec, game, board)
    return NO_SPIN


@inlined
def spin_by_corners(filled: int, by_the_point: int, kick: int) -> int:
    if filled < 3 or kick == NOT_TURNED:
        return NO_SPIN
    return FULL_SPIN if by_the_point == 2 or kick == _LAST_SRS_KICK else MINI_SPIN


@inlined
def kick_for(spin: int) -> int:
    """A `GameState.kick` that gives this label in a place that can be reached with it."""
    return NOT_TURNED if spin == NO_SPIN else _LAST_SRS_KICK if spin == FULL_SPIN else 0


@inlined
def _is_difficult(rows: int, spin: int) -> bool:
    return rows >= 4 or spin != NO_SPIN


@inlined
def facts_of(game: Streaks, rows: int, spin: int, stack_height: int) -> LockFacts:
    """The facts of a lock that removes so many rows and leaves this stack. Call `update_streaks` later."""
    if rows == 0:
        return LockFacts(0, spin, 0, False, False)
    back_to_back = _is_difficult(rows, spin) and game.back_to_back
    return LockFacts(rows, spin, as_int64(game.combo), back_to_back, stack_height == 0)


@inlined
def update_streaks(game: Streaks, facts: LockFacts) -> None:
    game.combo = game.combo + 1 if facts.rows else 0
    if facts.rows:
        game.back_to_back = _is_difficult(facts.rows, facts.spin)


@inlined
def attack_of(spec: Spec, facts: LockFacts) -> int:
    if facts.perfect_clear:
        return spec.perfect_clear_attack
    combo = spec.combo_attack[min(facts.combo, LONGEST_COMBO)] * (facts.rows > 0)
    return int(spec.attack[facts.spin, facts.rows] + spec.back_to_back_attack * facts.back_to_back + combo)


@inlined
def points_of(spec: Spec, facts: LockFacts, lines_before: int) -> int:
    points: int = spec.points[facts.spin, facts.rows]
    if facts.back_to_back:
        points = points * spec.back_to_back_percent // 100
    if facts.perfect_clear:
        points += spec.points[PERFECT_CLEAR, facts.rows]
    points += spec.combo_points * facts.combo
    if spec.uses_levels:
        points *= 1 + levels_above_lowest(spec, lines_before + spec.level_after_clear * facts.rows)
    return points


@inlined
def locks_out(spec: Spec, form: int, y: int) -> bool:
    """Whether locking so high ends the game at once, with no row removed."""
    return bool(y + spec.form_height[form] > spec.top_limit or y >= spec.bottom_limit)


@inlined
def lock_piece(spec: Spec, game: GameState, board: Board) -> LockFacts:
    """The part of a lock that a player can foresee: it draws nothing from the random streams."""
    spin = spin_of(spec, game, board)
    write_piece(spec, game, board)
    game.locked = True
    game.landing = game.y
    game.pieces += 1
    game.piece_steps = 0
    game.over = locks_out(spec, game.form, game.y)
    if game.over:
        return NOTHING_CLEARED
    rows = remove_full_rows(spec, game, board)
    facts = facts_of(game, rows, spin, game.stack_height)
    update_streaks(game, facts)
    game.score += points_of(spec, facts, game.lines)
    game.lines += facts.rows
    game.attack += attack_of(spec, facts)
    return facts


@inlined
def judge_and_spawn(spec: Spec, game: GameState, board: Board) -> None:
    """What follows `lock_piece`: the row of `garbage_every`, top-out, and the next piece if it is due."""
    if not game.over:
        game.over = add_due_garbage(spec, game, board) or game.stack_height > spec.stack_limit
    count_bumpiness(spec, game, board)
    if game.over:
        game.entry_wait = 0
    elif game.entry_wait == 0:
        spawn_next(spec, game, board)


@inlined
def lock_and_spawn(spec: Spec, game: GameState, board: Board) -> LockFacts:
    facts = lock_piece(spec, game, board)
    judge_and_spawn(spec, game, board)
    return facts
