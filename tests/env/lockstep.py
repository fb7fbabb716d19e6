"""An environment and the oracle playing one game side by side, compared after every step."""

import math
from collections import Counter

import numpy as np
import oracle
import pytest
from oracle import boards, features, moves, named, nearby, pixels, placements, rewards, shapes, vectors

from tetris_env.features import AFTERSTATE_FEATURES, FEATURE_NAMES
from tetris_env.scene import GARBAGE

from .pictures import KEYS, MOVES, PLACEMENTS, bare
from .random_games import KeyPlayer, tidiness

# The oracle is slow, so on a big board each comparison takes only some of the actions.
CELLS_PER_COMPARISON = 2_500
WEIGHTS = {
    "lines": 1.1,
    "multi_line": 2.3,
    "piece": 0.7,
    "holes": -1.3,
    "bumpiness": -0.17,
    "landing_height": -0.19,
    "game_over": -29,
}


def start(env_id, rules, seed, options):
    """The environment, the oracle's game and the first observation; None if the first piece does not fit."""
    env, game = bare(env_id, rules=rules, reward=WEIGHTS), oracle.Game(rules.to_dict(), seed, **options)
    try:
        observation, info = env.reset(seed=seed, options=options)
    except ValueError:
        assert game.over, "the environment refused a game that the oracle can start"
        return None
    assert not game.over
    compare_state(env, game, observation, info)
    return env, game


def compare_board(env, game):
    """Returns the scene."""
    names, scene = list(game.kinds), env.game.scene()
    marks = np.array([".", *names, *"?" * (GARBAGE - len(names) - 1), "#"])
    assert ["".join(row) for row in marks[scene.cells].tolist()] == game.board
    assert (scene.over, scene.level) == (game.over, game.level())
    assert set(scene.falling) == (game.cells if game.has_piece() else set())
    return scene


def compare_state(env, game, observation, info):
    rules, names, scene = env.rules, list(game.kinds), compare_board(env, game)
    assert (info["lines"], info["score"], info["pieces"]) == (game.lines, game.score, game.pieces)
    assert info["cleared"] == game.cleared
    if info["locked"] or game.pieces == 0:
        assert info["holes"] == len(features.holes_of(game.board))
        assert info["stack_height"] == max(features.heights_of(game.board))
        assert observation in env.observation_space

    by_keys = env.spec.id == KEYS
    board = (scene.cells > 0).astype(np.uint8)
    if by_keys and not game.over:
        board[tuple(zip(*game.cells, strict=True))] = 2
    assert np.array_equal(observation["board"], board)
    if game.over:
        return

    expected = {"piece": names.index(game.piece)}
    if rules.preview:
        expected["queue"] = [names.index(name) for name in game.upcoming(rules.preview)]
    if rules.hold:
        expected["hold"] = names.index(game.held) if game.held else len(names)
    if by_keys:
        assert set(scene.ghost) == game.ghost()
        expected["orientation"] = game.orientation
        expected["position"] = [shapes.top(game.cells), shapes.left(game.cells)]
        timers = [game.age % rules.gravity_steps] if rules.gravity_steps else []
        if timers := timers + ([game.rest, game.restarts] if rules.lock_delay_steps else []):
            expected["timers"] = timers
        if rules.hold:
            expected["can_hold"] = game.can_hold
    parts = observation.keys() - {"board", "moves"}
    assert {key: np.asarray(observation[key]).tolist() for key in parts} == expected


def step_both(env, game, action, play):
    board, pieces, was_over = game.board, game.pieces, game.over
    observation, reward, terminated, truncated, info = env.step(action)
    play(game, action)
    compare_state(env, game, observation, info)
    assert (terminated, truncated, info["locked"]) == (game.over, False, game.pieces > pieces)
    quantities = {} if was_over else rewards.quantities(game, board, info["locked"])
    assert reward == pytest.approx(sum(WEIGHTS[name] * value for name, value in quantities.items()))
    return info


def some(rng, rules, choices, favoured=()):
    """All of `choices` on a small board, and otherwise a few, with up to two of those `favoured`."""
    count = max(3, CELLS_PER_COMPARISON // (rules.width * rules.rows))
    return rng.sample(choices, min(count, len(choices))) + rng.sample(favoured, min(2, len(favoured)))


def compare_afterstates(env, game, rng, results, mask):
    """With the oracle's afterstates and mask."""
    rules = env.rules
    assert env.action_masks().tolist() == mask
    found, left, masked = env.afterstate_features(), env.afterstate_boards(), ~np.array(mask)
    assert not found[masked].any()
    assert not left[masked].any()
    observation = env.game.observe("afterstates", env.actions)
    assert np.array_equal(observation["features"], found.ravel())
    assert observation["valid"].tolist() == mask

    offered = [action for action, on in enumerate(mask) if on]
    telling = [a for a in offered if results[a].removed] or [a for a in offered if a % rules.width % 16 > 12]
    if env.actions == "moves":
        telling = [a for a in offered if results[a].spin or results[a].removed] + offered[-4:]
    names = rng.sample(FEATURE_NAMES, rng.choice([1, 2, 4, len(FEATURE_NAMES)]))
    if rules.garbage_every and rules.width * rules.rows > CELLS_PER_COMPARISON and names != ["reward"]:
        names = [name for name in names if name != "reward"]  # The oracle tries every gap.
    by_name = env.afterstate_features(names)
    assert not by_name[masked].any()
    for action in some(rng, rules, offered, telling):
        result = results[action]
        expected = dict(zip(AFTERSTATE_FEATURES, found[action].tolist(), strict=True))
        expected |= named.further_features(result) | {"attack": named.foreseen_attack(game, result)}
        if "reward" in names:
            expected["reward"] = pytest.approx(
                named.foreseen_reward(game, result, WEIGHTS), rel=1e-6, abs=1e-5
            )
        assert by_name[action].tolist() == [expected[name] for name in names], f"action {action}, {names}"
        assert found[action].tolist() == result.features(rules.hidden_rows), f"action {action}"
        assert left[action].T.tolist() == features.columns_of(result.board), f"action {action}"


def compare_key_afterstates(env, game, rng):
    rules, observation = env.rules, env.game.observe("afterstates")
    drops, reach = nearby.nearby_drops(game), nearby.reach(rules)
    valid = observation["valid"].reshape(8 if rules.hold else 4, 2 * reach + 1)
    found = observation["features"].reshape(*valid.shape, 10)
    assert {(row, column - reach) for row, column in np.argwhere(valid).tolist()} == drops.keys()
    assert not found[valid == 0].any()
    for row, away in some(rng, rules, list(drops)):
        assert found[row, reach + away].tolist() == drops[row, away].features(rules.hidden_rows), (row, away)


def compare_pixels(game, image):
    cells = np.array(pixels.colours(game), np.uint8)
    scale = math.ceil(36 / min(cells.shape[:2]))
    assert np.array_equal(image, cells.repeat(scale, 0).repeat(scale, 1))


def compare_features_and_pixels(env, game, vector):
    """With the oracle's "features"."""
    np.testing.assert_allclose(env.game.observe("features", env.actions), np.float32(vector), atol=1e-6)
    compare_pixels(game, env.game.observe("pixels", env.actions))


def tally(game):
    multiple = sum(rows > 1 for rows, _ in game.locks)
    return Counter(games=1, rows=game.lines, multiple=multiple, endings=game.over)


def play_placements(rules, seed, rng, pieces, **options):
    """Play tidily for a while, then at random, for `pieces` in all. Returns what happened."""
    if not (started := start(PLACEMENTS, rules, seed, options)):
        return Counter()
    env, game = started
    for number in range(pieces):
        results = oracle.afterstates(game)
        mask = oracle.placement_mask(game, results)
        compare_afterstates(env, game, rng, results, mask)
        if number % 8 == 1:
            compare_features_and_pixels(env, game, vectors.by_placements(game))
        if number < 0.6 * pieces and rng.random() < 0.9:
            offered = [action for action, on in enumerate(mask) if on]
            action = max(
                offered, key=lambda a: (len(results[a].removed), tidiness(game.board, results[a].cells))
            )
        else:
            action = rng.randrange(len(mask))
        assert step_both(env, game, action, oracle.place)["illegal_action"] == (not mask[action])
        if game.over:
            break
    return tally(game)


def compare_moves(env, game, rng):
    """Returns the oracle's moves and mask."""
    listed, count = moves.moves(game), env.action_space.n
    rows = [moves.row_of(game, move) for move in listed]
    assert env.game.observe("board", "moves")["moves"].tolist() == rows + [[-1] * 5] * (count - len(rows))
    results = [moves.afterstate(game, move) for move in listed]
    all_lose = all(result.loses for result in results)
    mask = [all_lose or not result.loses for result in results] + [False] * (count - len(rows))
    assert [
        (each.action, each.hold, each.piece, set(each.cells), each.spin) for each in env.placements()
    ] == [(action, *move[:3], move.spin or "none") for action, move in enumerate(listed) if mask[action]]
    compare_afterstates(env, game, rng, results, mask)

    holes = [len(features.holes_of(boards.with_cells(game.board, move.cells, "#"))) for move in listed]
    fewest = [
        shapes.bottom(move.cells) if each == min(holes) else None
        for move, each in zip(listed, holes, strict=True)
    ]
    lowest = max(row for row in fewest if row is not None)
    fits = [0 if row is None else 1 / (1 + lowest - row) for row in fewest] + [0] * (count - len(rows))
    assert env.game.observe("features", "moves")[-count:] == pytest.approx(fits)
    return listed, mask


def play_moves(rules, seed, rng, pieces, **options):
    """Favour the end of the list, where the tucks and spins are, and at times go beyond it."""
    if not (started := start(MOVES, rules, seed, options)):
        return Counter()
    (env, game), seen = started, Counter()
    for _ in range(pieces):
        listed, mask = compare_moves(env, game, rng)
        seen.update(move.spin for move in listed)
        seen["masked"] += len(listed) - sum(mask)
        seen["tucks"] += sum(
            move.cells != placements.dropped(game.board, move.cells, shapes.left(move.cells))
            for move in listed
        )
        last = len(listed) - 1
        action = rng.choice(
            [rng.randrange(len(mask)), rng.randint(0, last), rng.randint(max(last - 3, 0), last)]
        )
        clearing = [each for each, move in enumerate(listed) if moves.afterstate(game, move).removed]
        action = clearing[-1] if clearing and rng.random() < 0.7 else action
        info = step_both(env, game, action, moves.play)
        assert (info["illegal_action"], info["moves_cut"]) == (not mask[action], False)
        if game.over:
            break
    return seen + tally(game)


def play_keys(rules, seed, rng, steps, **options):
    if not (started := start(KEYS, rules, seed, options)):
        return Counter()
    env, game = started
    player = KeyPlayer(rng)
    for number in range(steps):
        assert env.action_masks().tolist() == game.key_mask()
        if rng.random() < 0.05:
            compare_key_afterstates(env, game, rng)
        if number % 37 == 5:
            compare_features_and_pixels(env, game, vectors.by_keys(game))
        action = player.act(game) if number < 0.8 * steps else rng.choice([1, 2, 3, 6, 6])
        step_both(env, game, action, oracle.Game.press)
        if game.over:
            break
    return tally(game)
