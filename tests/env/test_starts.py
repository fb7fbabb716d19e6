"""`starts` and `set_starts`."""

import copy
import pickle
import random
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from tetris_env import Button, Game

from .pairs import IDS_WITH_EXTRAS
from .pictures import FRAMES, KEYS, PLACEMENTS, bare
from .random_games import rough_stack, rules_and_seeds

BASIC = {"rules": "basic"}


def stack_of(height):
    return {"board": ["#........."] * height}


def played_snapshot():
    game = Game("basic", seed=1)
    game.reset(options={"queue": "O" * 5 + "IIIT" + "L" * 20})
    for action in (0, 2, 4, 6, 8, 10, 10):
        game.place(action)
    assert (game.lines, game.pieces) == (2, 7)
    return game.clone_state()


def test_a_start_gives_the_game_that_its_reset_options_give():
    seen = Counter()
    for rules, seed in rules_and_seeds(80):
        rng, options = random.Random(seed), {}
        if rng.random() < 0.7:
            options["board"] = rough_stack(rng, rules.width, rng.randint(0, rules.rows))
        if rng.random() < 0.5:
            options["queue"] = "".join(rng.choices(rules.piece_names, k=rng.randint(1, 12)))
        if rng.random() < 0.3:
            options["position"] = (rng.randrange(4), rng.randrange(3), rng.randrange(2))
        plain = bare(rules=rules)
        try:
            env = bare(rules=rules, starts=[options])
        except ValueError:
            seen.update(refused=1)
            continue
        for episode in range(6):
            for each, given_options in ((env, None), (plain, options)):
                each.reset(seed=None if episode else seed, options=given_options)
            assert env.clone_state() == plain.clone_state()
            for action in (6, 1, 3, 6):
                np.testing.assert_equal(env.step(action), plain.step(action))
        seen.update(options.keys())
    assert min(seen[name] for name in ("refused", "board", "queue", "position")) >= 5, seen


@pytest.mark.parametrize("env_id", IDS_WITH_EXTRAS)
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_a_batch_begins_each_episode_as_single_environments_do(env_id, mode):
    starts = [stack_of(9) | {"queue": "SZ" * 9}, played_snapshot(), None]
    keywords = BASIC | {"starts": starts, "max_pieces": 2}
    native = gym.make_vec(env_id, 5, autoreset_mode=mode, num_threads=2, **keywords)
    singles = gym.make_vec(env_id, 5, "sync", vector_kwargs={"autoreset_mode": mode}, **keywords)
    np.testing.assert_equal(native.reset(seed=3), singles.reset(seed=3))
    heights = set()
    for step in range(60):
        if step == 40:
            for batch in (native, singles):
                batch.call("set_starts", [stack_of(5)])
        action = Button.DROP * (step % 2) if env_id == FRAMES else 6
        (found, *_, info), (expected, *_) = (batch.step(np.full(5, action)) for batch in (native, singles))
        np.testing.assert_equal(found, expected)
        heights |= set(info["stack_height"][info["pieces"] == 0].tolist())
    assert heights == {9, 8, 0, 5}


def test_starts_are_drawn_evenly_and_whatever_is_played():
    def drawn(action):
        env = bare(PLACEMENTS, starts=[stack_of(height) for height in range(1, 5)], **BASIC)
        env.reset(seed=0)
        return [(env.step(action), env.reset()[1]["stack_height"])[1] for _ in range(2_000)]

    assert (heights := drawn(0)) == drawn(15)
    assert sorted(Counter(heights).values()) == pytest.approx([500] * 4, abs=70)


def test_a_snapshot_gives_its_position_with_new_totals_and_the_games_own_future():
    snapshot = played_snapshot()
    env, futures = bare(PLACEMENTS, starts=[snapshot], max_pieces=3, **BASIC), set()
    for seed in (0, None, 1):
        _, info = env.reset(seed=seed)
        assert (info["lines"], info["score"], info["pieces"], info["locked"]) == (0, 0, 0, False)
        found, given_state = env.clone_state().to_dict(), snapshot.to_dict()
        for name in ("board", "piece", "position", "queue", "scripted", "bag"):
            assert found[name] == given_state[name]
        futures.add(tuple(found["streams"]))
        assert [env.step(4)[3] for _ in range(3)] == [False, False, True]
    assert len(futures) == 3


def test_options_win_and_a_game_in_progress_goes_on():
    env = bare(starts=[stack_of(3)], **BASIC)
    assert env.reset(options=stack_of(1))[1]["stack_height"] == 1
    env.set_starts([stack_of(4)])
    assert env.step(0)[4]["stack_height"] == 1
    assert env.reset()[1]["stack_height"] == 4
    env.set_starts(None)
    assert env.reset()[1]["stack_height"] == 0


def test_copies_keep_their_starts_and_the_callers_list_is_not_read_again():
    board = np.eye(10)[:2]
    env = bare(**BASIC)
    env.set_starts([{"board": board, "queue": "t", "position": np.array([1, 5, 0])}, played_snapshot()])
    board[:] = 0
    copies = [env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    boards = set()
    for seed in range(8):
        assert len({(each.reset(seed=seed), each.clone_state())[1] for each in copies}) == 1
        boards.add(tuple(env.clone_state().to_dict()["board"]))
    assert boards == {("#.........", ".#........"), tuple(played_snapshot().to_dict()["board"])}


def lost_game():
    game = Game("basic", seed=0)
    while not game.over:
        game.place(0)
    return game.clone_state()


@pytest.mark.parametrize(
    ("starts", "message"),
    [
        (list, "one or more"),
        (lambda: stack_of(1), "must be a list"),
        (lambda: [None, {"board": ["#"]}], r"starts\[1\]: board has 1 cells"),
        (lambda: [{"bord": ""}], "Did you mean 'board'"),
        (lambda: ["#........."], r"starts\[0\]: A start is a dict"),
        (lambda: [{"board": ["......#..."] * 22}], "first piece, I, does not fit"),
        (lambda: [{"position": (0, 0, 7)}], "For I to fit"),
        (lambda: [Game("big").clone_state()], "other rules"),
        (lambda: [lost_game()], "is over"),
    ],
)
def test_bad_starts_are_refused_and_change_nothing(starts, message):
    batch = gym.make_vec(KEYS, 2, starts=[stack_of(2)], **BASIC)
    with pytest.raises(ValueError, match=message):
        batch.set_starts(starts())
    assert batch.reset()[1]["stack_height"].tolist() == [2, 2]


def test_a_high_board_is_taken_once_its_first_piece_is_known_to_fit():
    env = bare(starts=[{"board": ["......#..."] * 22, "queue": "O"}], **BASIC)
    assert env.reset()[1]["stack_height"] == 22
