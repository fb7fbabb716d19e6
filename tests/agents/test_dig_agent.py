"""The network that `best` and `search` play `big-storm` with."""

import pickle

import numpy as np
import pytest

import tetris_agents
from tetris_agents.dig.inputs import CODE_COUNT, Position, encode
from tetris_agents.dig.rating import HOPELESS, PIECES
from tetris_agents.dig.stack import WIDTH, read_stack
from tetris_agents.shipped import SHIPPED_FOLDER, is_a_storm, shipped_weights
from tetris_agents.sparse.changes import Change
from tetris_agents.sparse.layers import LEAK
from tetris_env import PRESETS, TASKS, Game
from tetris_env.engine.api import board_of, new_records

STORM = TASKS["big-storm"]
FILE = SHIPPED_FOLDER / "big-storm.json"


def position_of(specs, state):
    position = new_records(Position)[0]
    read_stack(specs[0], state.games[0], board_of(state, 0), position.stack)
    encode(position, new_records(Change)[0], 0, WIDTH)
    return position


def plain_value(codes):
    arrays = shipped_weights("big-storm").arrays
    middle = np.append(arrays["codes"][codes].sum(axis=0).clip(0), 1) @ arrays["second"]
    return (np.append(np.maximum(middle, LEAK * middle), 1) @ arrays["output"])[:PIECES].mean()


@pytest.mark.parametrize("garbage_rows", [2, 28])
def test_a_rating_is_the_garbage_dug_plus_the_value_of_the_engines_own_afterstate(garbage_rows):
    rules = PRESETS["big"].replace(garbage_rows=garbage_rows)
    agent, game, twin = tetris_agents.load(FILE), Game(rules, seed=2), Game(rules)
    generator, all_dug = np.random.default_rng(0), 0
    for piece in range(20):
        ratings, before = agent.rate(game), game.call(position_of)
        rated = np.flatnonzero(ratings > HOPELESS)
        for action in (ratings.argmax(), *generator.choice(rated, 2)):
            twin.restore_state(game.clone_state())
            twin.place(action)
            after = twin.call(position_of)
            dug = before.stack.garbage - after.stack.garbage
            assert after.codes.min() >= 0 and after.codes.max() < CODE_COUNT
            assert ratings[action] == pytest.approx(dug + plain_value(after.codes), abs=1e-3)
            all_dug += dug
        game.place(action if piece % 7 == 6 else ratings.argmax())
    assert all_dug >= 2


def test_only_unmasked_drops_are_rated_up_to_the_top():
    agent, generator = tetris_agents.load("best"), np.random.default_rng(0)
    game = Game(STORM.rules.replace(garbage_rows=20), seed=0)
    while not game.over:
        mask = game.action_masks("placements")
        assert np.array_equal(np.isfinite(agent.rate(game)), mask)
        game.place(generator.choice(np.flatnonzero(mask)))


@pytest.mark.slow
def test_best_survives_where_linear_weights_lose():
    best, flood = (
        tetris_agents.evaluate(agent, STORM, 4, seed=1, max_pieces=2_000)
        for agent in ("best", SHIPPED_FOLDER / "big-flood.json")
    )
    assert (best.actions, best.game_overs, flood.game_overs) == ("keys", 0, 4)
    assert best.lines_mean > 760


@pytest.mark.parametrize(
    ("name", "actions"),
    [
        *(("best", actions) for actions in ("keys", "moves", "frames")),
        # Each of these compiles a kernel for itself.
        pytest.param("best", "placements", marks=pytest.mark.slow),
        pytest.param("search", "placements", marks=pytest.mark.slow),
        pytest.param("search", "keys", marks=pytest.mark.slow),
    ],
)
def test_it_digs_by_every_kind_of_action(name, actions):
    evaluation = tetris_agents.evaluate(name, STORM, 1, seed=1, actions=actions, max_pieces=300)
    assert evaluation.game_overs == 0
    assert evaluation.lines_mean >= 105  # Its own cells make 57 at most.


def test_a_batch_and_a_pickled_copy_play_as_the_file_does():
    batch, file = STORM.make_vec(3, "placements"), pickle.loads(pickle.dumps(tetris_agents.load(FILE)))
    batch.reset(seed=0)
    for _ in range(30):
        actions = tetris_agents.load("best").act(batch)
        assert np.array_equal(actions, file.act(batch))
        batch.step(actions)


def test_best_digs_wherever_garbage_rises_faster_than_in_big_flood():
    assert is_a_storm(STORM.rules.replace(gravity_steps=0, garbage_every=9, garbage_rows=3))
    others = (PRESETS["big"], TASKS["big-flood"].rules, STORM.rules.replace(width=21))
    assert not any(map(is_a_storm, others))


@pytest.mark.parametrize("change", [{"width": 10}, {"height": 37}])
def test_its_weights_refuse_a_board_that_they_do_not_fit(change):
    with pytest.raises(ValueError, match="only width=20, with at most 40 rows"):
        tetris_agents.load(FILE).act(Game(STORM.rules.replace(**change), seed=0))
