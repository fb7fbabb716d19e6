"""The interpreted game is the compiled one, and a match in real time has the garbage rules of versus."""

import random

import pytest

from tetris_env import PRESETS, Action, Button, Game, Snapshot
from tetris_env.live import LiveGame, LiveMatch, Lock
from tetris_env.versus import Match

GUIDELINE = PRESETS["guideline"]


def position(seed=0, pending=0, **options):
    game = Game(GUIDELINE, seed)
    game.reset(seed, options)
    return LiveGame(GUIDELINE, seed, Snapshot.from_dict(game.clone_state().to_dict() | {"pending": pending}))


def drop(game):
    return game.frame(Button.DROP)


@pytest.mark.parametrize("preset", PRESETS)
def test_frames_and_keys_give_the_compiled_games_states(preset):
    rules = PRESETS[preset].replace(width=5, garbage_rows=3, garbage_every=7, start_level=18)
    generator, pieces = random.Random(0), 0
    for seed in range(2):
        live, compiled = LiveGame(rules, seed), Game(rules, seed)
        for _ in range(120):
            kind, method = generator.choice([("keys", "press"), ("frames", "frame")])
            action = generator.randrange(compiled.action_count(kind))
            for _ in range(generator.choice((1, 1, 14))):
                assert getattr(live, method)(action) == getattr(compiled, method)(action)
            assert live.clone_state() == compiled.clone_state()
        pieces += live.pieces
    assert pieces >= 6


@pytest.mark.parametrize("seed", range(3))
def test_a_lock_is_a_turn_of_versus_in_which_the_other_seat_sends_nothing(seed):
    match, generator = Match(seed=(seed, 0)), random.Random(seed)
    game = match.games[0]
    game.restore_state(Snapshot.from_dict(game.clone_state().to_dict() | {"pending": 11}))
    live = LiveGame(GUIDELINE, seed, game.clone_state())
    for _ in range(5):
        action = generator.choice(game.placements("moves")).action
        assert live.lock(Lock.of(game, action)) == match.play(action, 0)[0]
        assert live.clone_state() == game.clone_state()
    assert (live.pieces, live.pending, (live.scene().cells != 0).sum()) == (5, 0, 11 * 9 + 5 * 4)


@pytest.mark.parametrize(("pending", "left", "sent"), [(0, 0, 4), (3, 0, 1), (6, 2, 0)])
def test_an_attack_cancels_pending_rows_and_the_rest_is_sent(pending, left, sent):
    first = position(pending=pending, board=["#########."] * 5, queue="I", position=(1, 20, 9))
    match = LiveMatch(first, position())
    match.step(0, drop)
    assert (first.facts.rows, first.pending, match.games[1].pending) == (4, left, sent)
    match.step(0, lambda game: game.frame())
    match.step(1, drop)
    assert (match.games[1].pending, (match.scenes()[1].cells != 0).sum()) == (0, 4 + 9 * sent)


@pytest.mark.parametrize(
    "lock", [Lock(0, 0, 0, 1, 0), Lock(0, 0, 9, 0, 0), Lock(0, 0, 0, 999, 0), Lock(1, 0, 0, 0, 0)]
)
def test_a_lock_where_no_piece_can_rest_is_refused(lock):
    game = position(queue="OO")
    game.press(Action.HOLD)
    before = game.clone_state()
    with pytest.raises(ValueError, match="No piece can lock"):
        game.lock(lock)
    assert game.clone_state() == before
