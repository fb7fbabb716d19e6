"""Seeds, the randomizers, spawn columns and garbage gaps."""

import random
from collections import Counter
from itertools import pairwise, permutations, product

import numpy as np
import pytest

from tetris_env import Action

from .pictures import IDS, KEYS, PLACEMENTS, bare
from .trajectories import assert_same, differ, random_steps, tidy_placement

LETTERS = "IOTSZJL"


def is_uniform(samples, outcomes):
    """Pearson's chi-squared test; a fair source fails about once in 30,000 seeds."""
    counts, outcomes = Counter(samples), list(outcomes)
    expected = counts.total() / len(outcomes)
    assert expected >= 10, "too few samples to judge"
    statistic = sum((counts[outcome] - expected) ** 2 / expected for outcome in outcomes)
    spread = 2 / (9 * (len(outcomes) - 1))  # Wilson and Hilferty's normal approximation
    z = ((statistic / (len(outcomes) - 1)) ** (1 / 3) - 1 + spread) / spread**0.5
    return counts.keys() <= set(outcomes) and z < 4


def dealt(count, **keywords):
    """The first `count` pieces of one game, on a board so big that it lasts."""
    env = bare(PLACEMENTS, width=256, height=512, **keywords)
    env.reset(seed=3)
    pieces = []
    for number in range(count):
        pieces.append(env.rules.piece_names[env.game.scene().piece])
        assert not env.game.place(4 * number % 256).over
    return pieces


def looks_independent(pieces):
    return is_uniform(pieces, LETTERS) and is_uniform(pairwise(pieces), product(LETTERS, repeat=2))


def looks_like_shuffled_bags(pieces):
    bags = [tuple(pieces[start : start + 4]) for start in range(0, len(pieces), 4)]
    firsts = [bag[0] for bag in bags]
    return is_uniform(bags, permutations("IOTS")) and is_uniform(pairwise(firsts), product("IOTS", repeat=2))


def test_uniform_draws_are_fair_and_independent():
    assert looks_independent(dealt(4_000, randomizer="uniform"))


def test_bags_come_in_every_order_equally_often():
    assert looks_like_shuffled_bags(dealt(4_000, randomizer="bag", piece_set="IOTS"))


def test_every_bag_has_all_the_pieces():
    pieces = dealt(700, randomizer="bag")
    assert all(sorted(pieces[start : start + 7]) == sorted(LETTERS) for start in range(0, 700, 7))


def test_wrong_randomizers_would_fail():
    rng = random.Random(0)

    def bags(letters, shuffle):
        return [piece for _ in range(4_000 // len(letters)) for piece in shuffle(list(letters))]

    def never_in_place(bag):
        for index in range(len(bag) - 1, 0, -1):
            other = rng.randrange(index)
            bag[index], bag[other] = bag[other], bag[index]
        return bag

    assert looks_independent(rng.choices(LETTERS, k=4_000))
    assert not looks_independent([LETTERS[rng.randrange(8) % 7] for _ in range(4_000)])
    assert not looks_independent(rng.choices(LETTERS[:-1], k=4_000))
    assert not looks_independent(bags(LETTERS, lambda bag: rng.sample(bag, 7)))
    assert looks_like_shuffled_bags(bags("IOTS", lambda bag: rng.sample(bag, 4)))
    assert not looks_like_shuffled_bags(rng.choices("IOTS", k=4_000))
    assert not looks_like_shuffled_bags(bags("IOTS", never_in_place))
    assert not looks_like_shuffled_bags(bags("IOTS", lambda bag: bag))


def first_observations(count, **keywords):
    env = bare(**keywords)
    env.reset(seed=0)
    return [env.reset()[0] for _ in range(count)]


def test_the_first_piece_of_an_episode_is_uniform_too():
    assert is_uniform([int(seen["piece"]) for seen in first_observations(1_000)], range(7))


def test_random_spawn_uses_every_column_inside_the_walls_equally():
    columns = [int(seen["position"][1]) for seen in first_observations(1_000, piece_set="T")]
    assert is_uniform(columns, range(18))


def test_scatter_draws_an_orientation_and_one_of_four_pivot_columns():
    pivot_from_left = [1, 0, 1, 1]  # a T's centre, by orientation
    spawns = [
        (int(seen["orientation"]), int(seen["position"][1]) + pivot_from_left[seen["orientation"]])
        for seen in first_observations(1_000, rules="mini", piece_set="T")
    ]
    assert is_uniform(spawns, product(range(4), [3, 4, 5, 6]))


def test_garbage_gaps_are_uniform_and_independent():
    boards = [seen["board"] for seen in first_observations(60, width=5, garbage_rows=30)]
    gaps = [int(gap) for board in boards for gap in np.argmin(board[-30:], axis=1)]
    assert is_uniform(pairwise(gaps), product(range(5), repeat=2))


@pytest.mark.parametrize("randomizer", ["uniform", "bag"])
def test_the_pieces_depend_on_the_seed_alone(randomizer):
    def pieces(env_id, act, **keywords):
        env = bare(env_id, randomizer=randomizer, height=200, **keywords)
        observation, info = env.reset(seed=11)
        seen = {}
        while len(seen) < 30:
            seen[info["pieces"]] = int(observation["piece"])
            observation, _, _, _, info = env.step(act(env))
        return seen

    expected = pieces(KEYS, lambda env: Action.HARD_DROP)
    rng = random.Random(0)
    assert pieces(KEYS, lambda env: rng.randrange(7), spawn="scatter", preview=7) == expected
    assert pieces(PLACEMENTS, tidy_placement, spawn="left", garbage_rows=3, garbage_every=2) == expected
    assert pieces(PLACEMENTS, lambda env: 0, preview=0, width=7, rotation="srs") == expected


@pytest.mark.parametrize("seed", [0, 2**70])
@pytest.mark.parametrize("env_id", IDS)
def test_a_seed_gives_the_same_games_in_a_fresh_env_and_a_used_one(env_id, seed):
    keywords = {"rules": "guideline", "spawn": "random", "garbage_every": 3}
    fresh, used = bare(env_id, **keywords), bare(env_id, **keywords)
    expected = [fresh.reset(seed=seed), random_steps(fresh, 200)]
    used.reset(seed=5, options={"board": ["#########."], "queue": "SZSZ"})
    random_steps(used, 150, seed=9)
    for _ in range(2):
        assert_same([used.reset(seed=seed), random_steps(used, 200)], expected)
    assert differ([used.reset(seed=seed + 2**64), random_steps(used, 200)], expected)


def test_later_episodes_do_not_depend_on_how_earlier_ones_went():
    idle, busy = bare(preview=7), bare(preview=7)
    first = idle.reset(seed=4)
    busy.reset(seed=4)
    for _ in range(9):
        busy.step(Action.HARD_DROP)
    second = idle.reset()
    assert_same(busy.reset(), second)
    assert differ(first, second)


def test_unseeded_envs_play_different_games():
    assert differ(*(bare(garbage_rows=20).reset() for _ in range(2)))
