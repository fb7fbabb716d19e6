"""Each term of the shaped reward, on pictures."""

import dataclasses
import re
from pathlib import Path

import pytest

from tetris_env import RewardWeights

from .pictures import FRAMES, IDS, KEYS, PLACEMENTS, bare, cells_of, frames, staged
from .trajectories import assert_same, differ, dropping, play_to_the_end, random_steps, tidy_placement

TERMS = [field.name for field in dataclasses.fields(RewardWeights)]
NOTHING = dict.fromkeys(TERMS, 0.0)

COVERS, UNCOVERS, TRIPLE = frames("""
    .....  .....  .....
    .....  .....  .....
    .....  .....  .....
    oo...  .....  o....
    oo...  ...oo  o....
    #....  ...oo  o####
    #....  ###..  o####
    #....  .####  .####
""")


@pytest.mark.parametrize(
    ("rows", "piece", "orientation", "expected"),
    [
        (COVERS, "O", 0, {"holes": 3, "bumpiness": 5 - 3, "landing_height": 3 - 3 / 5}),
        (UNCOVERS, "O", 0, {"lines": 1, "holes": -1, "bumpiness": 2 - 1}),
        (TRIPLE, "I", 1, {"lines": 3, "multi_line": 3, "bumpiness": 1 - 3}),
    ],
)
@pytest.mark.parametrize("env_id", IDS)
def test_each_weight_multiplies_its_quantity(env_id, rows, piece, orientation, expected):
    def paid(term):
        keywords = {"reward": NOTHING | {term: -3.0}, "spawn": "center"}
        if env_id in (KEYS, FRAMES):
            env = staged(rows, piece + "O", orientation, env_id, **keywords)
            return env.step(next(dropping(env, 0)))[1] / -3
        env = staged([row.replace("o", ".") for row in rows], piece + "O", env_id=env_id, **keywords)
        columns = {column for _, column in cells_of(rows)}
        drop = next(each for each in env.placements() if {column for _, column in each.cells} == columns)
        return env.step(drop.action)[1] / -3

    per_piece = dict.fromkeys(["piece", "holes", "bumpiness", "landing_height"], 20 / 5)
    expected = NOTHING | {"piece": 1} | expected
    assert {term: paid(term) for term in TERMS} == pytest.approx(
        {term: quantity * per_piece.get(term, 1) for term, quantity in expected.items()}
    )


@pytest.mark.parametrize("env_id", IDS)
def test_game_over_is_paid_once_and_not_for_a_truncation(env_id):
    def last_reward(**keywords):
        env = bare(env_id, reward=NOTHING | {"game_over": -7}, **keywords)
        env.reset(seed=0)
        return play_to_the_end(env)[1], env.step(0)[1]

    assert last_reward() == (-7, 0)
    assert last_reward(max_pieces=2) == (0, 0)


def test_only_a_lock_is_paid():
    env = bare(rules="guideline", reward=dict.fromkeys(TERMS, 1.0))
    env.reset(seed=0)
    steps = [env.step(number * 5 % 8)[1:] for number in range(100)]
    assert {reward for reward, over, _, info in steps if not (info["locked"] or over)} == {0}
    assert any(reward > 0 for reward, *_ in steps)


@pytest.mark.parametrize("env_id", IDS)
def test_the_name_the_class_and_a_dict_agree(env_id):
    def rewards(reward):
        env = bare(env_id, reward=reward)
        env.reset(seed=0)
        return random_steps(env, 100)

    assert_same(rewards("shaped"), rewards(RewardWeights()))
    assert_same(rewards({}), rewards("shaped"))
    assert_same(rewards({"holes": -9}), rewards(RewardWeights(holes=-9)))
    assert differ(rewards({"holes": -9}), rewards("shaped"))


def test_the_default_weights_are_as_the_manual_has_them():
    manual = (Path(__file__).parents[2] / "docs" / "env-reference.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)` \| (-?[\d.]+) \|", manual.replace("−", "-"), re.M)
    assert {name: float(value) for name, value in rows if name in TERMS} == dataclasses.asdict(
        RewardWeights()
    )


def test_the_score_is_never_shaped():
    def infos(reward):
        env = bare(PLACEMENTS, scoring="squared", reward=reward)
        env.reset(seed=0)
        return [env.step(tidy_placement(env))[4] for _ in range(30)]

    assert_same(infos("shaped"), infos("score"))
    assert infos("shaped")[-1]["score"] >= 10


@pytest.mark.parametrize("env_id", IDS)
def test_on_forty_rows_dropping_and_surviving_earn_less_than_one_row(env_id):
    """A whole game of pieces dropped in one place, beside the lock that clears a single row."""
    env = bare(env_id, rotation="box", spawn="left")
    env.reset(seed=0, options={"board": ["...." + "#" * 16], "queue": "I"})
    one_row = env.step(next(dropping(env, 0)))[1]
    env.reset(seed=0, options={"queue": "I" * 40})  # flat on each other, so that they make no holes
    rewards, terminated, drops = [], False, dropping(env, 0)
    while not terminated:
        _, reward, terminated, _, info = env.step(next(drops))
        rewards += [reward] * info["locked"]
    assert len(rewards) == 36
    assert max(rewards) * 5 < one_row  # five pieces make a row
