"""The agent `rival`, as a user meets it. Budgets are small, so these are far from its best results."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest

import tetris_agents
from tetris_agents.shipped import SHIPPED_FOLDER
from tetris_env import PRESETS, Game
from tetris_env.tasks import ENV_IDS
from tetris_env.versus import Match

GUIDELINE = PRESETS["guideline"]
T_SLOT = {"board": ["####......", "###...####", "####.#####"], "queue": "TIO"}
FOUR_ROWS_READY = {"board": ["#########."] * 8 + ["#.########"], "queue": "IIOOSZ"}


def rival(nodes=3_000):
    return tetris_agents.load("rival", nodes=nodes)


def played(agent, game, pieces):
    actions = []
    for _ in range(pieces):
        actions.append(int(agent.rate_moves(game).argmax()))
        game.move(actions[-1])
    return actions


def test_it_attacks_and_lasts():
    evaluation = tetris_agents.evaluate(rival(), "attack", 3, seed=1, max_pieces=200)
    assert evaluation.game_overs == 0
    assert evaluation.attack_mean > 0.7 * 200


def test_it_beats_the_best_placement_agent():
    assert tetris_agents.evaluate(rival(), "versus", 6, seed=1, opponent="best").win_rate == 1


@pytest.mark.parametrize("env_id", ["BigTetris-Moves-v0", "BigTetris-v0"])
def test_it_takes_a_t_spin_double(env_id):
    env, agent = gym.make(env_id, rules="guideline", extra_info=["spin"]), tetris_agents.load("rival")
    env.reset(seed=0, options=T_SLOT)
    while not (info := env.step(agent.act(env))[4])["locked"]:
        pass
    assert (info["cleared"], info["spin"]) == (2, 2) and info["score"] >= 1200


@pytest.mark.slow
@pytest.mark.parametrize("overrides", [{}, {"gravity_steps": 1}, {"hold": False, "preview": 1}], ids=str)
def test_it_lasts_by_keys_and_with_a_short_preview(overrides):
    evaluation = tetris_agents.evaluate(rival(1_000), "attack", 3, actions="keys", env_kwargs=overrides)
    assert evaluation.game_overs == 0
    assert evaluation.attack_mean > 0.25 * 500


@pytest.mark.parametrize(
    ("rules", "actions"),
    [
        *((name, "placements" if name == "guideline" else "keys") for name in PRESETS),
        (GUIDELINE.replace(preview=0), "keys"),
        (GUIDELINE.replace(garbage_every=5), "moves"),
    ],
)
def test_in_other_games_it_plays_as_search_does(rules, actions):
    def last_scene(name):
        env, agent = gym.make(ENV_IDS[actions], rules=rules).unwrapped, tetris_agents.load(name)
        env.reset(seed=0)
        while env.game.pieces < 20 and not env.game.over:
            env.step(agent.act(env))
        return env.game.scene(), agent.suggest(env)

    with pytest.warns(UserWarning, match="search plays in its place"):
        assert last_scene("rival") == last_scene("search")


def test_a_weights_file_refuses_other_games():
    agent, env = tetris_agents.load(SHIPPED_FOLDER / "rival.json"), gym.make("BigTetris-Moves-v0")
    env.reset(seed=0)
    with pytest.raises(ValueError, match="guideline game, and needs width=10, height=20"):
        agent.act(env)


def test_games_repeat_whatever_it_played_before_and_on_any_thread():
    agent = rival(1_000)
    first = played(agent, Game(GUIDELINE, 3), 30)
    copy = pickle.loads(pickle.dumps(agent))
    with ThreadPoolExecutor(3) as pool:
        again = list(pool.map(lambda each: played(each, Game(GUIDELINE, 3), 30), [agent, agent, copy]))
    assert again == [first] * 3
    assert played(rival(100), Game(GUIDELINE, 3), 30) != first


def test_it_sees_neither_the_random_state_nor_the_pieces_beyond_the_preview():
    match, agent = Match(seed=4), rival(600)
    for turn in range(30):
        start, ratings = match.clone_state(), agent.rate_moves(match.games[0])
        match.restore_state(start, seed=turn)
        assert match.clone_state() != start
        assert np.array_equal(agent.rate_moves(match.games[0]), ratings)
        match.play(*(agent.act(game) for game in match.games))


def test_it_foresees_the_opponents_attack_and_then_minds_the_pending_rows():
    calm, threatened, agent = Match(), Match(), rival()
    calm.reset(0)
    threatened.reset(0, {"player_1": FOUR_ROWS_READY})

    def best_ratings():
        return [agent.rate_moves(match.games[0]).max() for match in (calm, threatened)]

    before = best_ratings()
    four_rows = next(each for each in threatened.games[1].placements("moves") if (38, 9) in each.cells)
    calm.play(0, 0)
    threatened.play(0, four_rows.action)
    assert threatened.games[0].pending == 4
    after = best_ratings()
    assert before[1] < before[0] - 1
    assert after[1] < after[0] - 1


def test_with_one_node_it_still_plays_unmasked_moves_to_the_end():
    env = gym.make("BigTetris-Moves-v0", rules="guideline", garbage_every=1).unwrapped
    agent = tetris_agents.load(SHIPPED_FOLDER / "rival.json", nodes=1)
    env.reset(seed=0)
    for _ in range(500):
        action = agent.act(env)
        assert env.action_masks()[action]
        if env.step(action)[2]:
            break
    assert env.game.over


@pytest.mark.parametrize("nodes", [0, -5, 10**9, 2.5, "many"])
def test_a_bad_budget_is_refused(nodes):
    with pytest.raises((ValueError, TypeError), match="nodes"):
        rival(nodes)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda arrays: arrays.pop("second"), "second"),
        (lambda arrays: arrays["output"].update(shape=[1], values=[1.0]), "output"),
        (lambda arrays: arrays["codes"]["values"].__setitem__(0, 1.0), "first row"),
    ],
)
def test_damaged_weights_are_refused(tmp_path, damage, message):
    document = json.loads((SHIPPED_FOLDER / "rival.json").read_text())
    damage(document["arrays"])
    (tmp_path / "rival.json").write_text(json.dumps(document))
    with pytest.raises(ValueError, match=message):
        tetris_agents.load(tmp_path / "rival.json")


def test_its_suggestions_fall_in_value_and_stay_on_the_scale_of_attack():
    env, agent = gym.make("BigTetris-Moves-v0", rules="guideline"), rival()
    env.reset(seed=0)
    for _ in range(10):
        suggestions = agent.suggest(env, 20)
        values = [each.value for each in suggestions]
        assert len(values) > 5 and values == sorted(set(values), reverse=True)
        assert values[0] - values[-1] < 100
        action = agent.act(env)
        assert env.unwrapped.game.decode(action, "moves").cells == suggestions[0].cells
        env.step(action)
