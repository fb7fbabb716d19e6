"""`best` and `search` on NES Tetris."""

import dataclasses
import pickle

import numpy as np
import pytest

import tetris_agents
from tetris_agents.nes.agent import NesAgent
from tetris_agents.nes.expansion import list_moves, new_workspace
from tetris_agents.nes.network import network_of
from tetris_agents.shipped import shipped_weights
from tetris_env import TASKS, Game
from tetris_env.engine.api import board_of, kernel, sketch_game, unpacked

NES = TASKS["nes"]
SHORT = dataclasses.replace(NES, max_lines=40)
READY = ["#########."] * 4


def started(options=None, seed=0, **keywords):
    env = NES.make(**keywords)
    env.reset(seed=seed, options=options)
    return env


@pytest.mark.slow
def test_both_score_far_more_than_bcts():
    bcts, best, search = (tetris_agents.evaluate(name, NES, 3, seed=1) for name in ("bcts", "best", "search"))
    assert bcts.mean < 400_000
    assert best.mean > 700_000
    assert search.mean > 1_100_000


@pytest.mark.parametrize(
    ("actions", "start_level"), [("keys", 19), ("placements", 0), ("moves", 19), ("frames", 0)]
)
def test_search_clears_mostly_four_rows_by_any_actions_at_any_level(actions, start_level):
    task = dataclasses.replace(SHORT, tap_frames=None).with_rules(NES.rules.replace(start_level=start_level))
    evaluation = tetris_agents.evaluate("search", task, 2, seed=1, actions=actions)
    assert evaluation.game_overs == 0
    assert evaluation.mean > 0.6 * 300 * 40 * (start_level + 1)


def test_search_keeps_its_stack_low_enough_for_level_29():
    assert tetris_agents.evaluate("search", SHORT, 3, seed=1, env_kwargs={"start_level": 29}).game_overs == 0


def test_search_goes_on_into_level_29_where_no_cap_ends_the_game():
    evaluation = tetris_agents.evaluate("search", NES, 2, seed=1, env_kwargs={"max_lines": 250})
    assert evaluation.game_overs == 0


def test_best_does_not_see_the_preview_and_search_sees_no_further():
    def ratings(looks_ahead, queue, seed):
        game = started({"board": READY, "queue": queue}, seed).unwrapped.game
        return NesAgent("nes", shipped_weights("nes"), looks_ahead).rate_moves(game).tolist()

    assert ratings(False, "SI", 0) == ratings(False, "SZ", 1)
    assert ratings(True, "SIO", 0) == ratings(True, "SIT", 1) != ratings(True, "SZO", 0)


def test_it_knows_how_many_lines_are_left():
    agent, options = tetris_agents.load("search"), {"board": READY, "queue": "IO"}
    last, early = (agent.suggest(started(options, max_lines=lines), 1)[0] for lines in (1, None))
    assert {column for _, column in last.cells} == {9}
    assert last.value == pytest.approx(4 - 0.9)
    assert early.value != pytest.approx(last.value)


def test_a_batch_a_copy_and_the_placement_ratings_agree_with_one_game():
    agent, envs = tetris_agents.load("search"), NES.make_vec(1, max_lines=4)
    env, copy = started(max_lines=4), pickle.loads(pickle.dumps(agent))
    envs.reset(seed=0)
    while not env.unwrapped.ended:
        action = agent.act(env)
        assert [action] == [copy.act(env)] == agent.act(envs).tolist()
        env.step(action)
        envs.step([action])
    env = started({"board": READY, "queue": "SI"}, actions="placements", tap_frames=None)
    ratings = agent.rate(env.unwrapped.game)
    assert ratings.argmax() == agent.act(env)
    assert np.array_equal(np.isfinite(ratings), env.unwrapped.action_masks())


def test_other_rules_get_the_usual_weights_and_the_network_refuses_them():
    rules = NES.rules.replace(width=12)
    assert tetris_agents.evaluate("best", SHORT.with_rules(rules), 1).capped == 1
    with pytest.raises(ValueError, match="needs width=10"):
        NesAgent("nes", shipped_weights("nes")).act(Game(rules))


@kernel
def list_on_sketch(specs, state, work):
    game, ply = state.games[0], work.plies[0]
    sketch_game(specs[0], game, board_of(state, 0), ply.position.sketch)
    ply.position.lines = game.lines
    list_moves(specs[0], work, ply, game.form // 4)


@pytest.mark.parametrize("tap_frames", [None, 1, 2, 7])
def test_the_search_foresees_the_moves_that_the_game_will_list(tap_frames):
    env, generator = started(start_level=29, tap_frames=tap_frames), np.random.default_rng(0)
    game = env.unwrapped.game
    work = new_workspace(network_of(shipped_weights("nes")), game.rules)
    for _ in range(100):
        if env.step(generator.choice(np.flatnonzero(env.unwrapped.action_masks())))[2]:
            env.reset()
            continue
        game.call(list_on_sketch, work)
        foreseen = work.plies[0]["listed"][: work.plies[0]["count"]]
        assert [list(unpacked(code)) for code in foreseen.tolist()] == game.listed_moves().tolist()
