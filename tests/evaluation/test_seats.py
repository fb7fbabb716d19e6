"""Players of other observations and actions, seated in a match."""

import numpy as np
import pytest
from gymnasium import spaces

import tetris_agents
from tetris_agents.agent import Agent, Forfeit, as_agent
from tetris_agents.playing.seats import seat_for
from tetris_env import TASKS, Action
from tetris_env.versus import Match

T_SLOT = {"board": ["##........", "#...######", "##.#######"], "queue": "TOI"}


class OneWay(Agent):
    """`bcts`, as an agent that knows only one kind of action."""

    def __init__(self, actions, **env_kwargs):
        self.actions, self.env_kwargs, self.inner = actions, env_kwargs, tetris_agents.load("bcts")

    def act(self, env):
        assert env.actions == self.actions
        return self.inner.act(env)


@pytest.mark.parametrize("agent", [OneWay("placements"), OneWay("keys"), OneWay("moves", max_moves=100)])
def test_each_kind_of_action_plays_the_same_match(agent):
    options = {"games": 2, "max_pieces": 60, "env_kwargs": {"gravity_steps": 0, "garbage_every": 9}}
    expected = tetris_agents.evaluate("bcts", "versus", opponent="dt10", **options)
    found = tetris_agents.evaluate(agent, "versus", opponent="dt10", **options)
    assert (found.results, found.details) == (expected.results, expected.details)
    assert expected.attack_mean > 0


def test_keys_that_spin_become_the_move_with_that_spin():
    class Spinner(Agent):
        actions = "keys"
        keys = iter([Action.ROTATE_CW, *[Action.LEFT] * 2, *[Action.SOFT_DROP] * 19, Action.ROTATE_CW])

        def act(self, env):
            return next(self.keys, Action.HARD_DROP)

    match = Match(gravity_steps=0)
    match.reset(0, {"player_1": T_SLOT})
    match.play(0, seat_for(Spinner(), match, {}).choose(match, 1))
    assert (match.games[1].lines, match.games[1].attack, match.games[0].pending) == (2, 4, 4)


def test_keys_that_never_lock_a_piece_forfeit(monkeypatch):
    monkeypatch.setattr("tetris_agents.playing.seats.MAX_STEPS_PER_PIECE", 50)
    agent, match = as_agent(lambda _: 0), Match(gravity_steps=0)
    agent.actions = "keys"
    with pytest.raises(Forfeit, match="50 keys and locked no piece"):
        seat_for(agent, match, {}).choose(match, 0)


def test_a_function_sees_the_observation_of_its_own_seat():
    match, seen = Match(seed=1), []
    shown = Match(seed=1, obs_type="features")
    seat = seat_for(as_agent(lambda vector: seen.append(vector) or 7), match, {"obs_type": "features"})
    for each in (match, shown):
        each.play(3, 20)
    assert seat.choose(match, 1) == 7
    assert np.array_equal(seen[0], shown.observe(1)) and not np.array_equal(seen[0], shown.observe(0))


@pytest.mark.parametrize("task", ["attack", "versus"])
def test_a_model_is_shown_what_it_was_made_for_and_keeps_its_state_within_a_match(task):
    env, starts = TASKS[task].make(obs_type="features"), []

    class Model:
        observation_space, action_space = env.observation_space, env.action_space

        def predict(self, observation, state=None, episode_start=None):
            assert observation in self.observation_space
            starts.append((state, bool(episode_start[0])))
            return 0, (state or 0) + 1

    tetris_agents.evaluate("bcts", "versus", games=2, opponent=Model(), max_pieces=3)
    assert starts[-6:] == [(None, True), (1, False), (2, False)] * 2


def test_a_model_of_unknown_observations_is_refused():
    class Model:
        observation_space = spaces.Box(0, 1, (3,))

        def predict(self, observation):
            return 0

    with pytest.raises(ValueError, match="made for other observations"):
        tetris_agents.evaluate("bcts", "versus", opponent=Model())


def test_an_agent_that_needs_other_rules_is_refused():
    with pytest.raises(ValueError, match=r"needs other rules.*width"):
        tetris_agents.evaluate("bcts", "versus", opponent=OneWay("moves", width=12))


def test_an_action_out_of_range_names_its_agent():
    def wild(observation):
        return 10**6

    with pytest.raises(ValueError, match="The action of wild"):
        tetris_agents.evaluate("bcts", "versus", opponent=wild)
