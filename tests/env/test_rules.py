"""`Rules`, the presets and the tasks: their values, and what is refused."""

import contextlib
import dataclasses
import itertools
import json
import pickle
import random
import re
from pathlib import Path

import pytest

from tetris_env import PRESETS, TASKS, Action, Rules

from .pictures import FRAMES, IDS, KEYS, MOVES, PLACEMENTS, bare
from .random_games import rubble
from .trajectories import differ, random_steps, tidy_placement

MANUAL = Path(__file__).parents[2] / "docs" / "rules.md"
IN_ALL_PRESETS = {
    "gravity_steps": "4",
    "piece_set": "IOTSZJL",
    "garbage_rows": "0",
    "garbage_every": "0",
    "start_level": "0",
}


def test_the_presets_are_as_the_manual_has_them():
    table = re.search(r"^\| Field \| big .*?\n\n", MANUAL.read_text(encoding="utf-8"), re.M | re.S)[0]
    (_, *names), _, *rows = (re.findall(r"\w+", line) for line in table.strip().splitlines())
    assert list(PRESETS) == names
    for column, name in enumerate(names, start=1):
        found = {field: str(value) for field, value in dataclasses.asdict(PRESETS[name]).items()}
        assert found == {row[0]: row[column] for row in rows} | IN_ALL_PRESETS, name
    assert Rules() == PRESETS["big"] == bare().rules


def test_keywords_override_a_preset_or_a_rules_object():
    expected = dataclasses.replace(PRESETS["guideline"], width=30, teleport=True)
    assert bare(rules="Guideline", width=30, teleport=True).rules == expected
    assert bare(rules=PRESETS["guideline"], width=30, teleport=True).rules == expected


def test_rules_survive_json_and_pickle_and_can_be_keys():
    rules = Rules(piece_set={"p": ["...", ".##", ".##", ".#."], "Q": "#"})
    assert dict(rules.piece_set) == {"P": ("##", "##", "#."), "Q": ("#",)}
    copies = [Rules.from_dict(json.loads(json.dumps(rules.to_dict()))), pickle.loads(pickle.dumps(rules))]
    assert {rules, *copies} == {rules}
    assert rules != Rules(piece_set={"Q": "#", "P": ["##", "##", "#."]})


@pytest.mark.parametrize(
    ("field", "low", "high"),
    [
        ("width", 4, 256),
        ("height", 4, 512),
        ("hidden_rows", 0, 32),
        ("preview", 0, 7),
        ("garbage_rows", 0, 32),
        ("soft_drop_rows", 1, 1_000_000),
        ("gravity_steps", 0, 1_000_000),
        ("lock_delay_steps", 0, 1_000_000),
        ("garbage_every", 0, 1_000_000),
        ("start_level", 0, 29),
    ],
)
def test_limits(field, low, high):
    for value in (low, high):
        env = bare(**{field: value})
        assert env.reset(seed=0)[0] in env.observation_space
        assert env.step(Action.SOFT_DROP)[0] in env.observation_space
    for value in (low - 1, high + 1, 2**70, low + 0.5, str(low), None, True):
        with pytest.raises(ValueError, match=rf"{field}.* from {low} to "):
            bare(**{field: value})


FIVE_LONG = {"P": ["#####"]}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"piece_set": {"P": ["..", ".."]}}, "'P' is empty"),
        ({"piece_set": {"P": []}}, "'P' is empty"),
        ({"piece_set": {"P": ["#.", ".#"]}}, "'P' is disconnected"),
        ({"piece_set": {"P": ["######"]}}, "'P' is oversized"),
        ({"piece_set": {"P": ["#"] * 6}}, "'P' is oversized"),
        ({"piece_set": {"P": ["#?"]}}, r"'P' has '\?'"),
        ({"piece_set": {"PQ": ["#"]}}, "one letter.*'PQ'"),
        ({"piece_set": {"p": ["#"], "P": ["##"]}}, "'P' more than once"),
        ({"piece_set": {name: ["#"] for name in "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456"}}, "32 pieces"),
        ({"piece_set": {}}, "piece_set"),
        ({"piece_set": ""}, "piece_set"),
        ({"piece_set": "SZS"}, "'S' more than once"),
        ({"piece_set": "SQ"}, "'Q'.*IOTSZJL"),
        ({"piece_set": 7}, "piece_set"),
        ({"piece_set": FIVE_LONG, "width": 4}, "'P'.*wider than the board"),
        ({"piece_set": {"P": ["#"] * 5}, "width": 4}, "'P'.*wider than the board"),
        ({"piece_set": FIVE_LONG, "height": 4, "hidden_rows": 0}, "'P'.*taller than the grid"),
        ({"garbage_rows": 7, "height": 10}, "garbage_rows.*height=10.* to 6"),
        ({"teleport": "no"}, "teleport must be true or false"),
        ({"hold": 2}, "hold must be true or false"),
    ],
)
def test_impossible_rules_are_refused_by_name(fields, message):
    with pytest.raises(ValueError, match=message):
        bare(**fields)


def test_placements_refuse_hold_without_a_preview():
    assert bare(KEYS, hold=True, preview=0).action_space.n == 8
    with pytest.raises(ValueError, match=r"hold.*preview"):
        bare(PLACEMENTS, hold=True, preview=0)


def test_thirty_two_pieces_of_the_largest_size_play():
    env = bare(piece_set=dict.fromkeys("ABCDEFGHIJKLMNOPQRSTUVWXYZ012345", ("#####",) * 5), randomizer="bag")
    env.reset(seed=0)
    firsts = {int(env.reset()[0]["piece"]) for _ in range(300)}
    assert firsts == set(range(32))
    assert (env.step(Action.HARD_DROP)[0]["board"] == 1).sum() == 25


CHANGES = {
    "width": 7,
    "height": 9,
    "hidden_rows": 3,
    "teleport": False,
    "rotation": "centroid",
    "spawn": "left",
    "randomizer": "bag",
    "preview": 2,
    "hold": True,
    "top_out": "block_out",
    "scoring": "guideline",
    "soft_drop_rows": 2,
    "lock_delay_steps": 2,
    "gravity_steps": 3,
    "piece_set": "SZ",
    "garbage_rows": 1,
    "garbage_every": 5,
    "start_level": 3,
    "timing": "nes",
    "obs_type": "features",
    "reward": "lines",
    "max_pieces": 3,
}
NO_EFFECT = {
    KEYS: {"timing"},
    PLACEMENTS: {"teleport", "soft_drop_rows", "lock_delay_steps", "gravity_steps", "spawn", "timing"},
    MOVES: {"lock_delay_steps", "gravity_steps", "timing"},
    FRAMES: {"gravity_steps", "soft_drop_rows"},  # These rules have a rush, and no soft drop.
}


def test_the_changes_cover_every_field():
    assert CHANGES.keys() >= {field.name for field in dataclasses.fields(Rules)}


@pytest.mark.parametrize(
    ("env_id", "option"),
    [*itertools.product(IDS, [name for name in CHANGES if name != "obs_type"]), (KEYS, "obs_type")],
)
def test_each_option_alone_changes_behaviour_where_the_rules_give_it_an_effect(env_id, option):
    def behaviour(**change):
        env = bare(env_id, **{"width": 6, "height": 8} | change)
        env.reset(seed=0)
        tidy = [env.step(tidy_placement(env)) for _ in range(8)] if env_id in (PLACEMENTS, MOVES) else []
        # What can be reached shows only in a stack that is high or full of holes.
        messy = []
        for seed in range(40 * (env_id == MOVES)):
            with contextlib.suppress(ValueError):  # The piece does not fit.
                messy.append(env.reset(options={"board": rubble(random.Random(seed), env.rules.width, 11)}))
        return [env.game.scene().level, tidy, messy, random_steps(env, 300 if env_id == FRAMES else 150)]

    expected = option not in NO_EFFECT[env_id]
    assert differ(behaviour(**{option: CHANGES[option]}), behaviour()) == expected


@pytest.mark.parametrize(
    ("name", "preset", "fields", "cap", "measure"),
    [
        ("big", "big", {}, 5_000, "lines"),
        ("big-score", "big", {"scoring": "squared"}, 5_000, "score"),
        ("big-flood", "big", {"garbage_every": 10}, 50_000, "lines"),
        ("big-storm", "big", {"garbage_every": 5, "gravity_steps": 1}, 50_000, "lines"),
        ("research-10x10", "research", {"height": 10}, None, "lines"),
        ("research-10x20", "research", {}, None, "lines"),
        ("sz", "research", {"piece_set": "SZ"}, None, "lines"),
    ],
)
def test_tasks(name, preset, fields, cap, measure):
    task, rules = TASKS[name], dataclasses.replace(PRESETS[preset], **fields)
    assert (task.max_pieces, task.measure) == (cap, measure)
    env, batch = task.make(), task.make_vec(2)
    assert env.unwrapped.rules == batch.unwrapped.rules == rules
    assert env.spec.id == (KEYS if name in ("big", "big-storm") else PLACEMENTS)
    assert env.spec.max_episode_steps is None
    assert batch.single_action_space == env.action_space
