"""The compiled ratings beside plain NumPy on what the environment itself reports."""

import gymnasium as gym
import numpy as np
import pytest

import tetris_agents
from tetris_agents.placement.compiled import CompiledAgent
from tetris_agents.placement.models import linear_weights
from tetris_agents.placement.move_features import MOVE_FEATURES
from tetris_env import AFTERSTATE_FEATURES, PRESETS

BCTS = [-12.629, 6.601974, -9.215815, -19.77356, -13.08335, -10.48747, -1.611863, -24.04087, 0, 0]
PUBLISHED = {
    "dellacherie": [-1, 1, -1, -1, -4, -1, 0, 0, 0, 0],
    "bcts": BCTS,
    "dt10": [-2.18, 2.42, -2.17, -3.31, 0.95, 0, -0.81, -9.65, 1.27, -2.22],
    "dt20": [-2.68, 1.38, -2.41, -6.32, 2.03, 0, -0.43, -9.48, 0.89, -2.71],
}


def positions(count=60, **rules):
    """Yields one environment again and again, as a sloppy player moves it on."""
    env, rng = gym.make("BigTetris-Placement-v0", **rules).unwrapped, np.random.default_rng(0)
    env.reset(seed=0)
    for _ in range(count):
        yield env
        sums = np.where(env.action_masks(), env.afterstate_features() @ BCTS, -np.inf)
        sloppy = rng.random() < 0.15
        if env.step(rng.choice(np.flatnonzero(env.action_masks())) if sloppy else sums.argmax())[2]:
            env.reset()


def heights(board):
    return np.where(board.any(axis=0), len(board) - board.argmax(axis=0), 0)


@pytest.mark.parametrize("rules", [{"rules": preset} for preset in PRESETS] + [{"width": 70}], ids=str)
@pytest.mark.parametrize("name", PUBLISHED)
def test_a_published_agent_plays_the_largest_weighted_sum(name, rules):
    agent = tetris_agents.load(name)
    for env in positions(**rules):
        sums = np.where(env.action_masks(), env.afterstate_features() @ PUBLISHED[name], -np.inf)
        np.testing.assert_allclose(agent.rate(env.game), sums, atol=0.01)
        assert sums[agent.act(env)] > sums.max() - 1e-3


def test_ties_go_to_the_lowest_action():
    env = gym.make("BigTetris-Placement-v0", width=40)
    env.reset(seed=0, options={"queue": "O"})
    agent = tetris_agents.load("bcts")
    ratings = agent.rate(env.unwrapped.game)
    assert ratings[0] == ratings[38] == ratings.max()
    assert agent.act(env) == 0


def move_features(env, suggestion):
    rules, before = env.rules, env.game.scene().cells > 0
    after = before.copy()
    after[tuple(zip(*suggestion.cells, strict=True))] = True
    old, new, cleared = heights(before), heights(after), after.all(axis=1).sum()
    staying = np.maximum((after ^ before).sum(axis=0) - cleared, 0)
    holes = [row for row in ~before & np.maximum.accumulate(before) if row.any()] + [0 * old] * 3
    short, crowding = cleared * (cleared < 4), old.max() / rules.height
    wells = [max(each[-2] - each[-1], 0) for each in (old, new)]
    return {
        "short_clear": short,
        "long_clear": int(cleared >= 4),
        "edge_cells": staying[-1],
        "edge_well": (wells[1] * (wells[1] + 1) - wells[0] * (wells[0] + 1)) / 2,
        "crowded_clear": short * crowding,
        "crowded_edge": staying[-1] * crowding,
        "high_landing": (rules.rows - 1 - max(suggestion.cells)[0]) ** 2 / rules.height,
        "bumpiness": np.abs(np.diff(new)).sum() - np.abs(np.diff(old)).sum(),
        "covers_first": staying @ holes[0],
        "covers_second": staying @ holes[1],
        "covers_third": staying @ holes[2],
    }


@pytest.mark.parametrize("rules", [{"width": 5}, {"width": 18, "height": 50, "garbage_rows": 31}], ids=str)
def test_each_move_feature(rules):
    agents = {name: CompiledAgent(name, linear_weights({name: 1})) for name in MOVE_FEATURES}
    seen = set()
    for env in positions(20, **rules):
        for name, agent in agents.items():
            for suggestion in agent.suggest(env, 100)[::3]:
                assert suggestion.value == pytest.approx(move_features(env, suggestion)[name], abs=1e-4), name
                seen |= {name} if suggestion.value else set()
    assert len(seen) >= 8


def test_four_rows_are_a_long_clear():
    env = gym.make("BigTetris-Placement-v0", width=5)
    env.reset(options={"board": ["####."] * 4, "queue": "I"})
    agent = CompiledAgent("tall", linear_weights({"long_clear": 3, "short_clear": 100, "edge_cells": 100}))
    assert agent.rate(env.unwrapped.game)[4] == 3


@pytest.mark.parametrize("preview", [0, 1])
def test_looking_ahead_rates_a_drop_by_the_best_that_can_follow(preview):
    weights = linear_weights(dict(zip(AFTERSTATE_FEATURES, BCTS, strict=True)))
    plain, searching = CompiledAgent("plain", weights), CompiledAgent("search", weights, looks_ahead=True)
    follower = gym.make("BigTetris-Placement-v0", width=8).unwrapped
    for env in positions(8, width=8, preview=preview):
        candidates = np.argsort(-plain.rate(env.game), kind="stable")[:4]
        ratings, names = searching.rate(env.game), env.rules.piece_names
        assert set(np.argsort(-ratings)[:4]) == set(candidates)
        for action in candidates:
            best = []
            for piece in [names[env.game.scene().queue[0]]] if preview else names:
                follower.reset(options={"board": env.afterstate_boards()[action], "queue": piece})
                best.append(plain.rate(follower.game).max())
            move = env.afterstate_features()[action, :2] @ BCTS[:2]
            assert ratings[action] == pytest.approx(move + np.mean(best), abs=0.01)


@pytest.mark.parametrize("preview", [0, 2])
def test_search_sees_the_preview_and_nothing_beyond(preview):
    def ratings(queue, seed):
        env = gym.make("BigTetris-Placement-v0", rules="basic", preview=preview, garbage_every=1)
        env.reset(seed=seed, options={"board": ["##..####..", "###.#####."], "queue": queue})
        return tetris_agents.load("search").rate(env.unwrapped.game).tolist()

    assert ratings("TSO"[: preview + 1] + "II", 0) == ratings("TSO"[: preview + 1] + "ZL", 1)
    assert preview == 0 or ratings("TSO", 0) != ratings("TSI", 0)
