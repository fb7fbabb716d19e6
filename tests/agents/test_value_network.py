"""The value network and its training examples, beside plain NumPy."""

import dataclasses

import gymnasium as gym
import numpy as np
import pytest
from test_ratings import heights, positions

from tetris_agents.placement.backups import ExampleGames
from tetris_agents.placement.compiled import CompiledAgent
from tetris_agents.placement.models import linear_weights, network_model
from tetris_agents.placement.value_inputs import mirrored_codes
from tetris_agents.weights import Weights
from tetris_env import PRESETS


def column_codes(board, height, cells_under, steepest):
    tops, span = [32, *heights(board), 32], 2 * steepest + 1
    for x, column in enumerate(board[::-1].T):
        left, top, right = tops[x : x + 3]
        below = [y >= 0 and not column[y] for y in range(top - 2, top - 2 - cells_under, -1)]
        left, right = (np.clip(side - top, -steepest, steepest) + steepest for side in (left, right))
        first = x * (2**cells_under + span**2 + height + 1)
        yield first + sum(empty << bit for bit, empty in enumerate(reversed(below)))
        yield first + 2**cells_under + span * left + right
        yield first + 2**cells_under + span**2 + min(top, height)


def codes_of_1_0(board, height):
    """The stored formats' meanings, which no release may change."""
    return list(column_codes(board, height, 4, 3))


def codes_of_1_1(board, height):
    width, tops = board.shape[1], heights(board)
    codes = [1 + code for code in column_codes(board, height, 6, 5)]
    for y, row in enumerate(board[::-1][:height] != 0):
        if row.any():
            has_hole = (~row & (tops > y)).any()
            codes.append(width * (186 + height) + (2 * y + has_hole) * width + row.sum())
    return codes


def random_network(width, height, hidden=64, encode=codes_of_1_1):
    rng = np.random.default_rng(0)
    count = width * (66 + height) if encode is codes_of_1_0 else 1 + width * (186 + 3 * height)
    shapes = {"codes": (count, hidden), "dense": (9, hidden), "second": (hidden + 1, 16), "output": (17,)}
    arrays = {name: rng.normal(0, 0.1, shape).astype(np.float32) for name, shape in shapes.items()}
    arrays["codes"][0] *= encode is codes_of_1_0
    return Weights("value", arrays, {"width": width, "height": height})


def value(weights, codes, dense):
    arrays = weights.arrays
    hidden = np.append(dense, 1) @ arrays["dense"] + arrays["codes"][codes].sum(0)
    second = np.append(np.maximum(hidden, 0), 1) @ arrays["second"]
    return np.append(np.maximum(second, second / 8), 1) @ arrays["output"]


@pytest.mark.parametrize("encode", [codes_of_1_0, codes_of_1_1])
@pytest.mark.parametrize(
    ("width", "height", "hidden", "garbage"),
    [(6, 10, 32, 0), (17, 10, 64, 0), (5, 28, 96, 15), (33, 12, 128, 5)],
)
def test_a_rating_is_the_value_of_the_afterstate(encode, width, height, hidden, garbage):
    weights = random_network(width, height, hidden, encode)
    agent = CompiledAgent("network", weights)
    for env in positions(
        min(30, 400 // width), rules="research", width=width, height=height, garbage_rows=garbage
    ):
        ratings, boards, features = agent.rate(env.game), env.afterstate_boards(), env.afterstate_features()
        assert np.array_equal(ratings > -np.inf, env.action_masks())
        for action in np.flatnonzero(env.action_masks() & ((features[:, 1] > 0) | (ratings > ratings[1]))):
            board = boards[action]
            expected = 0 if board[:4].any() else value(weights, encode(board, height), features[action, 2:])
            assert ratings[action] == pytest.approx(expected, abs=2e-3)


def test_it_refuses_another_board():
    agent = CompiledAgent("network", random_network(10, 10))
    for rules in ({"width": 11, "height": 10}, {"width": 10, "height": 10, "hidden_rows": 30}):
        env = gym.make("BigTetris-Placement-v0", **rules)
        env.reset(seed=0)
        for _ in range(2):
            with pytest.raises(ValueError, match="only width=10 and height=10"):
                agent.act(env)


@pytest.mark.parametrize("damage", [lambda codes: codes[:-1], lambda codes: codes + 1])
def test_it_refuses_a_table_of_neither_release(damage):
    weights = random_network(6, 8)
    arrays = weights.arrays | {"codes": damage(weights.arrays["codes"])}
    with pytest.raises(ValueError, match="1261 rows, the first of them all 0"):
        CompiledAgent("network", dataclasses.replace(weights, arrays=arrays))


def test_linear_weights_rate_a_low_stack_but_not_in_a_search():
    network, linear = random_network(6, 12), linear_weights({"holes": -3, "landing_height": -1})
    both = Weights(
        "value", network.arrays | linear.arrays, network.settings | linear.settings | {"linear_below": 4}
    )
    were_low = set()
    for env in positions(40, rules="research", width=6, height=12):
        is_low = heights(env.game.scene().cells).max() < 4
        were_low.add(is_low)
        for looks_ahead, same in ((False, linear if is_low else network), (True, network)):
            found, expected = (CompiledAgent("", each, looks_ahead).rate(env.game) for each in (both, same))
            assert np.array_equal(found, expected)
    assert were_low == {True, False}


def test_mirrored_codes_are_those_of_the_flipped_board():
    mirrored = mirrored_codes(7, 12)
    for env in positions(40, rules="research", width=7, height=12):
        board = env.afterstate_boards()[env.action_masks().argmax()]
        assert sorted(mirrored[codes_of_1_1(board, 12)]) == sorted(codes_of_1_1(board[:, ::-1], 12))


def example_games(count, **rules):
    rules = PRESETS["research"].replace(**{"width": 6, "height": 8} | rules)
    return ExampleGames(rules, count, 1.0, 1.0, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("pieces", "flips"), [("IOTSZJL", True), ("SZ", True), ("SIO", False), ("TL", False)]
)
def test_examples_are_flipped_only_if_each_piece_has_its_mirror_image(pieces, flips):
    games = example_games(16, piece_set=pieces)
    examples = games.play(network_model(random_network(6, 8)), 4, 0.9, 0.0)

    def boards(codes):
        return sorted(sorted(row) for row in codes.tolist())

    assert boards(games.shuffled(examples, mirror=False).codes) == boards(examples.codes)
    assert (boards(games.shuffled(examples, mirror=True).codes) != boards(examples.codes)) == flips


def test_a_target_adds_the_later_errors_of_its_own_game():
    weights = random_network(6, 8)
    weights.arrays["output"][-1] = 3
    # Of one game, each example but the first leads to the next, unless the game was lost between them.
    plain, traced = (example_games(1).play(network_model(weights), 40, 0.9, each) for each in (0.0, 0.5))
    errors = plain.targets - [
        value(weights, *inputs) for inputs in zip(plain.codes, plain.dense, strict=True)
    ]
    filled = ((plain.codes[:, :32] - 6 * 194 - 1) % 6 + 1).sum(1, where=plain.codes[:, :32] > 0)
    follows = np.append((np.diff(filled) % 6 == 4) & (np.diff(filled) > -15), False)
    later, expected = 0.0, []
    for index in reversed(range(len(errors))):
        later = 0.5 * (errors[index + 1] + later) if follows[index] else 0.0
        expected.insert(0, plain.targets[index] + later)
    assert not follows[:-1].all()
    assert traced.targets == pytest.approx(expected, abs=1e-3)
