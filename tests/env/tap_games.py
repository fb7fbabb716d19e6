"""Random timings and positions for `tap_frames`, and what trying every press in every frame reaches."""

import copy
import math
import random

from tetris_env import PRESETS, Button, Game, Rules, Timing
from tetris_env.engine.api import board_of, spin_of

from .random_games import buried_t, rough_stack, rubble

SHIFTS, TURNS = (0, Button.LEFT, Button.RIGHT), (0, Button.CW, Button.CCW)
PRESSES = {int(shift | turn) for shift in SHIFTS for turn in TURNS} - {0} | {4, 32, 64}
_FIELDS = ["form", "x", "y", "kick", "buttons", "fall_ticks", "rest_frames", "restarts", "lowest"]
_FIELDS += ["dropping", "down_was_pressed", "can_hold"]


def any_timing(rng):
    """A lock is followed by an entry delay, in which the piece that locked can still be read."""
    soft_drop, gravity = rng.choice(["repeat", "exclusive", "rush"]), rng.random() < 0.9
    return Timing(
        gravity=gravity,
        frames_per_row=(rng.choice([0.05, 0.4, 0.75, 1, 1, 1.5, 2, 2.25, 3, 4.5]),),
        falls_into_view=rng.random() < 0.5,
        wall_charge=rng.random() < 0.5,
        left_and_right=rng.choice(["latest", "right"]),
        shift_delay=rng.choice([0, 1, 5]),
        soft_drop=soft_drop,
        soft_drop_delay=rng.choice([0, 2]),
        soft_drop_period=rng.choice([0.25, 1, 1.5]),
        hard_drop=rng.random() < 0.5 or (not gravity and soft_drop == "exclusive"),
        lock_delay=rng.choice([0, 0, 0, 1, 2, 4]),
        start_delay=rng.choice([0, 0, 0, 3, 7]),
        entry_delay=1,
        ledge_reset=rng.random() < 0.5,
    )


def small_rules(rng):
    if rng.random() < 0.3:  # Like `nes`, whose poses fall in step.
        speed = rng.choice([0.3, 0.5, 1, 1, 1.4, 2, 3, 3.7])
        timing = PRESETS["nes"].resolved_timing.replace(
            frames_per_row=speed, start_delay=rng.choice([0, 0, 4]), ledge_reset=rng.random() < 0.2
        )
        size = {"width": rng.choice([5, 7, 10, 15, 16]), "height": rng.randint(5, 9)}
        return PRESETS["nes"].replace(timing=timing, hold=rng.random() < 0.2, **size)
    return Rules(
        width=rng.randint(4, 7),
        height=rng.randint(4, 7),
        hidden_rows=rng.choice([0, 1, 2, 4]),
        teleport=rng.random() < 0.3,
        rotation=rng.choice(["srs", "srs", "srs", "corner", "top_corner", "centroid", "pivot", "box", "nes"]),
        spawn=rng.choice(["random", "center", "center", "left", "scatter"]),
        preview=1,
        hold=rng.random() < 0.4,
        top_out=rng.choice(["block_out", "lock_out"]),
        scoring="guideline",
        soft_drop_rows=rng.choice([1, 1, 2, 100]),
        piece_set=rng.choice(["IOTSZJL", "T", "TL"]),
        timing=any_timing(rng),
    )


def any_position(seed, rules=None):
    """A game with `tap_frames` in which a piece is falling. In some, frames have left it on its way."""
    rng = random.Random(seed)
    rules = rules or small_rules(rng)
    game = Game(rules, seed, tap_frames=rng.choice([1, 2, 2, 3, 4, 7]))
    while True:
        stack = rng.choice([rough_stack, rubble])(rng, rules.width, rng.randint(1, rules.height - 2))
        is_buried = "T" in rules.piece_set and rules.rotation == "srs" and rng.random() < 0.2
        try:
            game.reset(rng.randrange(10**6), buried_t(rng, rules) if is_buried else {"board": stack})
        except ValueError:  # The piece has no room.
            continue
        for _ in range(rng.choice([0, 0, 1, 3])):
            game.frame(rng.randrange(game.action_count("frames")))
        if game.has_piece:
            return game


def last_lock(game, board, could_hold):
    """As a row of `Game.listed_moves`. `board` is the one that the piece locked on."""

    def read(specs, state):
        spec, own = specs[0], state.games[0]
        form = own.form // 4 * 4 + spec.canonical[own.form]
        return tuple(
            map(int, (could_hold and not own.can_hold, form, own.x, own.y, spin_of(spec, own, board)))
        )

    return game.call(read)


def board_and_hold(game):
    return game.call(lambda _, state: (copy.deepcopy(board_of(state, 0)), bool(state.games[0].can_hold)))


def locks_by_trying(game, most_states):
    """Every lock of the falling piece, or `None` if there are too many states to try."""
    start, (board, can_hold) = game.clone_state(), board_and_hold(game)
    record, hang = game.call(lambda _, state: state.games), game.rules.resolved_timing.start_delay
    view = record[_FIELDS]
    # While the first piece hangs, the moment of a hold would matter. The list goes by the first.
    last_hold = record["frame"].item() + bool(record["buttons"].item() & Button.HOLD) if hang else math.inf
    presses = [press for press in PRESSES if press < game.action_count("frames")]
    locks, seen, untried = set(), set(), [(start, 0)]
    while untried and len(seen) <= most_states:
        snapshot, wait = untried.pop()
        for buttons in [0] if wait else [0, *presses]:
            game.restore_state(snapshot)
            frame = record["frame"].item()
            if buttons & record["buttons"].item() or (buttons == Button.HOLD and frame > last_hold):
                continue
            outcome, next_wait = game.frame(buttons), game.tap_frames - 1 if buttons else max(wait - 1, 0)
            if outcome.locked:
                locks.add(last_lock(game, board, can_hold))
            elif not outcome.over and (key := (view.item(), min(frame, hang + 1), next_wait)) not in seen:
                seen.add(key)
                untried.append((game.clone_state(), next_wait))
    game.restore_state(start)
    return None if untried else locks
