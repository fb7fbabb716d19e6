"""Seeded mutations of snapshots and typed boards: each gives a clear refusal or a playable game."""

import contextlib
import copy
import itertools
import math
import random
from collections import Counter

import pytest
from oracle import features

from tetris_env import Action, Game, Snapshot

from .pairs import RARE_PAIRS
from .pictures import IDS, OBS_TYPES, PRESETS, bare, cells_of, drawn
from .random_games import EFFORTS, rough_stack
from .trajectories import assert_same

EDGES = [-(2**63), -(2**31) - 1, -2, -1, 0, 1, 4, 7, 32, 255, 256, 10**6, 2**31 - 1, 2**32, 2**63 - 1, 2**64]
STRANGERS = [None, True, False, 1.5, math.nan, math.inf, "", "T", "?", "\0", "é", [], {}, [[]], [None]]
MARKS = "#.IOTSZJLXx_ 0f-\n\r\t\0é\ufeff\ud800"


def mutated_text(rng, text):
    at, mark = rng.randrange(len(text) + 1), rng.choice(MARKS[:2] if rng.random() < 0.4 else MARKS)
    return rng.choice(
        [text[:at] + mark + text[at + 1 :]] * 4
        + [text[:at] + mark + text[at:], text[:at] + text[at + 1 :], text[:at], text * 3, mark * len(text)]
    )


def mutated(rng, value):
    """Change one thing somewhere inside a JSON value."""
    if rng.random() < 0.08:
        return copy.deepcopy(rng.choice(STRANGERS + EDGES))
    if isinstance(value, dict | list) and value:
        value = copy.copy(value)
        place = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if rng.random() < 0.9:
            value[place] = mutated(rng, value[place])
        elif rng.random() < 0.5:
            del value[place]
        else:
            value = value | {"extra": 1} if isinstance(value, dict) else [*value, value[place]]
        return value
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return rng.choice([value + rng.randint(-4, 4), rng.randrange(45), rng.choice(EDGES)])
    return mutated_text(rng, value) if isinstance(value, str) else rng.choice(STRANGERS + EDGES)


def check_that_it_plays(env, rng, steps=12):
    """The running counts must agree with the cells, or a later step could index by a wrong one."""
    rules = env.rules
    for _ in range(steps):
        scene = env.game.scene()
        assert not any(scene.cells[cell] for cell in scene.falling)
        assert all(0 <= r < rules.rows and 0 <= c < rules.width for r, c in scene.falling)
        assert env.action_masks().any()
        observation, _, over, _, info = env.step(
            rng.choice([Action.HARD_DROP, rng.randrange(env.action_space.n)])
        )
        assert observation in env.observation_space
        assert min(info["lines"], info["score"], info["pieces"]) >= 0
        if over:
            break
    board = drawn(env.game.scene().cells != 0)
    assert info["holes"] == len(features.holes_of(board))
    assert info["stack_height"] == max(features.heights_of(board))
    Snapshot.from_dict(env.clone_state().to_dict())
    assert env.reset()[0] in env.observation_space


def some_snapshot(rng):
    rules = bare(rules=rng.choice(PRESETS), height=12, garbage_every=rng.choice([0, 2])).rules
    game = Game(rules)
    game.reset(rng.randrange(99), {"board": rough_stack(rng, rules.width, 4), "queue": "TIOSZJLTI"})
    for _ in range(rng.choice([0, 9, 30, 200])):
        game.press(rng.randrange(7 + rules.hold))
    return game.clone_state().to_dict()


@pytest.mark.parametrize("effort", EFFORTS)
def test_snapshots(effort):
    rng, outcomes = random.Random(effort), Counter()
    for _ in range(15 * effort):
        sound = some_snapshot(rng)
        for _ in range(40):
            damaged = mutated(rng, mutated(rng, sound) if rng.random() < 0.3 else sound)
            try:
                snapshot = Snapshot.from_dict(damaged)
            except ValueError as error:
                assert 15 < len(str(error)) < 600, "a refusal says what is wrong, in a few lines"
                outcomes["refused"] += 1
                continue
            rules = snapshot.rules
            ids = IDS[:1] if rules.hold and not rules.preview else IDS
            pairs = [
                each for each in itertools.product(ids, OBS_TYPES) if effort > 1 or each not in RARE_PAIRS
            ]
            env_id, obs_type = rng.choice(pairs)
            env = bare(env_id, rules=rules, obs_type=obs_type)
            env.reset(seed=0)
            env.restore_state(snapshot, seed=rng.choice([None, 1]))
            check_that_it_plays(env, rng)
            outcomes["played"] += 1
    assert min(outcomes["refused"], outcomes["played"]) > 50 * effort


def test_no_field_of_a_snapshot_has_a_default():
    sound = Game("guideline", seed=0).clone_state().to_dict()
    for key in sound:
        with pytest.raises(ValueError, match=key):
            Snapshot.from_dict({name: sound[name] for name in sound.keys() - {key}})
    for key in (rules := sound["rules"]):
        with pytest.raises(ValueError, match=key):
            Snapshot.from_dict(sound | {"rules": {name: rules[name] for name in rules.keys() - {key}}})


def test_the_largest_totals_that_a_snapshot_may_have_do_not_overflow():
    game = Game("guideline")
    game.reset(0, {"board": ["###....###"], "queue": "I"})
    data = game.clone_state().to_dict()
    for key, power in itertools.product(["lines", "score", "combo"], range(65)):
        with contextlib.suppress(ValueError):
            game.restore_state(Snapshot.from_dict(data | {key: 2**power}))
            data[key] = 2**power
    game.press(Action.HARD_DROP)
    level = 1 + data["lines"] // 10
    assert game.score == data["score"] + 2 * 20 + (100 + 800 + 50 * data["combo"]) * level


def test_a_snapshot_from_a_later_release_says_so():
    with pytest.raises(ValueError, match=r"version 2.*Upgrade"):
        Snapshot.from_dict(Game().clone_state().to_dict() | {"version": 2})


def test_typed_boards():
    rng, outcomes = random.Random(1), Counter()
    for env_id in IDS:
        env = bare(env_id, rules="basic", width=6, height=8)
        env.reset(seed=0)
        for _ in range(150):
            text = "\n".join(rough_stack(rng, 6, rng.randint(1, 10)))
            for _ in range(rng.randint(1, 2)):
                text = mutated_text(rng, text)
            before = env.clone_state().to_dict()
            try:
                observation, _ = env.reset(options={"board": text})
            except ValueError as error:
                assert "board" in str(error) or "fit" in str(error)
                assert_same(env.clone_state().to_dict(), before)
                outcomes["refused"] += 1
                continue
            typed = [
                "".join("#" if mark.isalpha() else mark for mark in row)
                for row in text.lstrip("\ufeff").split()
            ]
            assert cells_of(drawn(observation["board"])[::-1], "#") == cells_of(typed[::-1], "#")
            check_that_it_plays(env, rng, steps=4)
            outcomes["played"] += 1
    assert min(outcomes["refused"], outcomes["played"]) > 30
