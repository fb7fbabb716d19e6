"""One agent, shared by threads or by games. `test_checked_runs.py` repeats these with bounds checks."""

from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import pytest

import tetris_agents
from tetris_agents.workers import Workers, stop_requested

KEYS, PLACEMENTS = "BigTetris-v0", "BigTetris-Placement-v0"
GAMES = [(1, "basic"), (2, "big")]


def moves(agent, env_id, seed, rules):
    env = gym.make(env_id, rules=rules, max_pieces=120)
    env.reset(seed=seed)
    agent.reset(seed)
    while not env.unwrapped.ended:
        action = agent.act(env)
        env.step(action)
        yield action


@pytest.mark.parametrize("second_rules", ["basic", "big"])
@pytest.mark.parametrize(
    ("name", "env_id"),
    [("search", PLACEMENTS), ("search", KEYS), ("bcts", KEYS), ("ppo", KEYS), ("random", KEYS)],
)
def test_two_threads_get_the_games_that_each_would_get_alone(name, env_id, second_rules):
    agent, games = tetris_agents.load(name), [(1, "basic"), (2, second_rules)]
    alone = [list(moves(tetris_agents.load(name), env_id, *game)) for game in games]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda game: list(moves(agent, env_id, *game)), games)) == alone


@pytest.mark.parametrize("name", ["best", "ppo"])
def test_one_agent_can_play_two_games_in_turn(name):
    agent = tetris_agents.load(name)
    alone = zip(*(moves(tetris_agents.load(name), KEYS, *game) for game in GAMES), strict=False)
    assert list(zip(*(moves(agent, KEYS, *game) for game in GAMES), strict=False)) == list(alone)


def test_two_threads_play_out_one_game():
    agent = tetris_agents.load("search")
    shared, alone = (gym.make(PLACEMENTS, rules="basic", max_pieces=2_000) for _ in range(2))
    shared.reset(seed=0), alone.reset(seed=0)
    with ThreadPoolExecutor(2) as pool:
        steps = sum(pool.map(lambda _: agent.play_out(shared, 10), range(200)))
    assert steps == agent.play_out(alone, 2_000) == 2_000
    assert shared.unwrapped.clone_state() == alone.unwrapped.clone_state()


def test_two_evaluations_at_once_give_their_own_results():
    agent = tetris_agents.load("search")

    def results(seed):
        return tetris_agents.evaluate(agent, "big-score", 5, seed, max_pieces=300).results

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(results, [1, 2])
    assert results(1) == first != second == results(2)


def test_stopping_one_pool_leaves_another_running():
    with Workers() as stopped, Workers() as running:
        assert list(stopped.map(lambda _: stopped.stop() or stop_requested(), [0])) == [True]
        assert list(running.map(lambda _: stop_requested(), [0])) == [False]
