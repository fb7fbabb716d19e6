"""Agents that choose placements or moves, in a game by frames."""

import dataclasses

import gymnasium as gym
import numpy as np
import pytest

import tetris_agents
from tetris_agents import MoveAgent
from tetris_env import PRESETS, TASKS, Button, Timing

FRAMES, MOVES = "BigTetris-Frames-v0", "BigTetris-Moves-v0"
NES = {"rules": "nes", "start_level": 29}
T_SLOT = {"board": ["####......", "###...####", "####.#####"], "queue": "OT"}


class Spinner(MoveAgent):
    """It likes spins, and then low moves."""

    calls = 0

    def rate_moves(self, game):
        self.calls += 1
        ratings = np.zeros(game.action_count("moves"))
        for move in game.placements("moves"):
            ratings[move.action] = 1000 * (move.spin == "full") + sum(row for row, _ in move.cells)
        return ratings


def started(env_id, seed=0, options=None, **keywords):
    env = gym.make(env_id, **keywords).unwrapped
    env.reset(seed=seed, options=options)
    return env


def play_piece(agent, env):
    """Return the actions up to the lock, an entry delay before it included."""
    actions, pieces = [], env.game.pieces
    while env.game.pieces == pieces and not env.game.over:
        actions.append(agent.act(env))
        env.step(actions[-1])
    return actions


@pytest.mark.parametrize("preset", PRESETS)
def test_under_one_limit_the_game_is_the_same_by_moves_and_by_frames(preset):
    agent, rules = tetris_agents.load("bcts"), NES if preset == "nes" else {"rules": preset}
    by_moves, by_frames = started(MOVES, tap_frames=4, **rules), started(FRAMES, agent_tap_frames=4, **rules)
    for _ in range(12):
        play_piece(agent, by_moves)
        pressed_in = np.flatnonzero(play_piece(agent, by_frames))
        assert (np.diff(pressed_in) >= 4).all()
        assert np.array_equal(by_moves.game.scene().cells, by_frames.game.scene().cells)
    assert by_frames.game.pieces == 12


def test_it_follows_a_route_that_needs_the_time_of_a_ledge():
    class Rightmost(MoveAgent):
        def rate_moves(self, game):
            ratings = np.zeros(game.action_count("moves"))
            for move in game.placements("moves"):
                ratings[move.action] = max(column for _, column in move.cells)
            return ratings

    timing = Timing(frames_per_row=5, ledge_reset=True)
    options = {"board": ["#####...##"] * 4, "queue": "O", "position": (0, 18, 4)}
    env = started(FRAMES, options=options, rules="research", timing=timing, agent_tap_frames=2)
    for _ in range(4):
        env.step(0)
    assert play_piece(Rightmost(), env) == [Button.RIGHT, 0, Button.RIGHT, 0, Button.RIGHT]
    assert np.argwhere(env.game.scene().cells[:20]).tolist() == [[18, 7], [18, 8], [19, 7], [19, 8]]


def test_it_holds_and_spins_and_thinks_once_for_a_piece():
    agent, env = Spinner(), started(FRAMES, options=T_SLOT, rules="guideline")
    (goal,) = agent.suggest(env, 1)
    env.step(first := agent.act(env))
    assert goal.hold and first == Button.HOLD and agent.suggest(env, 1) == [goal._replace(hold=False)]
    agent.calls = 0
    play_piece(agent, env)
    assert env.game.lines == 2 and env.game.score >= 1200 and agent.calls == 0


def test_without_a_limit_it_holds_down_and_waits_out_the_entry_delay():
    agent, env = tetris_agents.load("bcts"), started(FRAMES, rules="nes")
    assert len(play_piece(agent, env)) < 60  # The hang and gravity would take over 1,000.
    assert not env.game.has_piece and agent.act(env) == 0
    assert [each.suggest(env) for each in (agent, Spinner(), tetris_agents.load("ppo"))] == [[], [], []]
    assert agent.play_out(env, 500) == 500 and env.game.pieces > 8


def test_it_plans_again_when_the_game_leaves_the_route():
    agent, env, rng = tetris_agents.load("bcts"), started(FRAMES, rules="guideline"), np.random.default_rng(0)
    while env.game.pieces < 30 and not env.game.over:
        env.step(agent.act(env) if rng.random() < 0.8 else rng.integers(32))
    assert env.game.lines >= 8


def test_a_placement_agent_suggests_only_what_it_can_reach():
    env = started(MOVES, options={"board": ["." + "#" * 9] * 8, "queue": "OI"}, tap_frames=5, **NES)
    env.step(8)
    suggested = {each.cells for each in tetris_agents.load("bcts").suggest(env, 40)}
    assert suggested == {move.cells for move in env.placements()} and len(suggested) < 17


def test_a_batch_plays_as_its_games_do_alone():
    agent, keywords = tetris_agents.load("bcts"), NES | {"agent_tap_frames": 3}
    envs, singles = (
        gym.make_vec(FRAMES, 2, **keywords),
        [started(FRAMES, seed, **keywords) for seed in (0, 1)],
    )
    envs.reset(seed=0)
    for _ in range(300):
        actions = agent.act(envs)
        assert actions.tolist() == [agent.act(env) for env in singles]
        envs.step(actions)
        for env, action in zip(singles, actions, strict=True):
            env.step(action)
    assert min(env.game.pieces for env in singles) >= 5


def test_a_task_keeps_its_limit_for_an_agent_that_chooses_moves():
    task = dataclasses.replace(TASKS["nes"], max_lines=6)
    by_moves, by_frames = (
        tetris_agents.evaluate("bcts", task, 2, actions=kind) for kind in ("moves", "frames")
    )
    assert (by_frames.task, by_frames.tap_frames) == ("nes", 2)
    assert [game[:4] for game in by_frames.results] == [game[:4] for game in by_moves.results]
    with pytest.warns(UserWarning, match="By frames it is played without that limit"):
        assert tetris_agents.evaluate("random", task, 1, actions="frames").task == "custom"
