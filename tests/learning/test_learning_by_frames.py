"""Users' policies and trained networks on BigTetris-Frames-v0."""

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO

from tetris_agents import Agent, KeyPolicy, evaluate, load, make_sb3_vec_env
from tetris_agents.agent import as_agent
from tetris_agents.networks import network_agent
from tetris_agents.sb3.storage import export_weights
from tetris_agents.shipped import shipped_weights
from tetris_agents.tbp.adviser import Adviser
from tetris_agents.weights import Weights
from tetris_env import TIMINGS, Button, Timing

FRAMES, PLACEMENTS = "BigTetris-Frames-v0", "BigTetris-Placement-v0"
# By placements and by frames alike, these have 32 actions and the same pixels.
NARROW = {"rules": "nes", "width": 8, "start_level": 19}
PIXELS = NARROW | {"obs_type": "pixels"}


def scorer_by_frames():
    """The shipped scorer's weights mean the same by frames."""
    weights = shipped_weights("ppo-short")
    return network_agent(
        "mine", Weights(weights.kind, weights.arrays, weights.settings | {"actions": "frames"})
    )


@pytest.mark.parametrize(
    ("algorithm", "policy", "obs_type", "settings"),
    [
        (PPO, "CnnPolicy", "pixels", {}),
        (DQN, "MlpPolicy", "features", {"buffer_size": 10}),
        (MaskablePPO, "MultiInputPolicy", "board", {}),
        (PPO, KeyPolicy, "afterstates", {}),
    ],
)
def test_a_model_and_its_zip_are_never_taken_for_placements(tmp_path, algorithm, policy, obs_type, settings):
    model = algorithm(policy, gym.make(FRAMES, **NARROW, obs_type=obs_type), seed=0, **settings)
    model.save(path := tmp_path / "model.zip")
    options = {"games": 1, "max_pieces": 3, "trust_pickle": True}
    saved = evaluate(path, env_kwargs=NARROW, **options)
    assert saved.actions == "frames"
    assert saved.results == evaluate(model, env_kwargs=NARROW | {"obs_type": obs_type}, **options).results
    with pytest.raises(ValueError, match="holds buttons by frames, and this game is played by placements"):
        evaluate(path, actions="placements", env_kwargs=NARROW, **options)


def test_a_model_of_placements_is_not_silently_played_by_frames():
    model = PPO("CnnPolicy", gym.make(PLACEMENTS, **PIXELS))
    with pytest.warns(UserWarning, match="seems to choose placements"):
        evaluate(model, games=1, max_pieces=1, actions="frames", env_kwargs=PIXELS)


def test_an_agent_of_frames_is_not_silently_played_by_keys():
    class Leftward(Agent):
        actions = "frames"

        def act(self, env):
            return Button.LEFT

    with pytest.warns(UserWarning, match="holds buttons by frames, but its actions are taken as keys"):
        evaluate(Leftward(), games=1, max_pieces=1, actions="keys")


def tap_down(observation):
    return Button.DOWN if observation["buttons"] == 0 or observation["timers"][5] else 0


@pytest.mark.parametrize("name", ["random", "function", "model", "network"])
def test_each_plays_through_entry_delays_alone_and_in_batches(name):
    policy = {
        "random": lambda: load("random"),
        "function": lambda: tap_down,
        "model": lambda: PPO("MultiInputPolicy", gym.make(FRAMES, **NARROW), seed=0),
        "network": scorer_by_frames,
    }[name]()
    (game,) = evaluate(policy, games=1, max_pieces=3, actions="frames", env_kwargs=NARROW).results
    assert (game.pieces, game.ending) == (3, "capped")

    agent, batch = as_agent(policy), gym.make_vec(FRAMES, 2, **NARROW)
    batch.reset(seed=0)
    for _ in range(250):
        pieces = batch.step(agent.act(batch))[4]["pieces"]
    assert pieces.min() >= 2


@pytest.mark.parametrize(
    "rules",
    [
        {"rules": "nes", "start_level": 18},
        {"rules": "nes", "hold": True, "timing": TIMINGS["nes"].replace(entry_delay=0, gravity=False)},
        {"rules": "guideline"},
        {"rules": "stone", "timing": Timing(gravity=False, hard_drop=False)},
        {"rules": "basic", "timing": Timing(soft_drop="rush", hard_drop=False, lock_delay=5)},
    ],
    ids=["nes", "a new press for each piece", "hold", "turns are blocked", "rush"],
)
def test_a_scorer_taps_its_way_to_its_drops_under_any_timing(rules):
    (game,) = evaluate(scorer_by_frames(), games=1, max_pieces=30, env_kwargs=rules).results
    assert game.lines >= 7
    assert game.decisions < 30 * 70


def test_a_scorer_does_not_keep_turning_against_a_wall():
    agent, env = scorer_by_frames(), gym.make(FRAMES, rules="stone", gravity_steps=0)
    env.reset(options={"board": ["######...."], "queue": "I", "position": (0, 3, 9)})
    assert not env.unwrapped.game.action_masks()[3:5].any()
    assert any(env.step(agent.act(env))[4]["cleared"] for _ in range(20))


def test_a_network_names_why_it_cannot_play():
    env = make_sb3_vec_env(FRAMES, rules="nes", obs_type="features")
    agent = network_agent("mine", export_weights(PPO("MlpPolicy", env).policy, env))
    with pytest.raises(ValueError, match="32 actions, and the hard_drop of this timing makes 64"):
        evaluate(agent, games=1, env_kwargs={"rules": "nes", "timing": Timing()})
    with pytest.raises(ValueError, match="plays BigTetris-Frames-v0, and not by moves"):
        evaluate(agent, "nes", games=1, actions="moves")
    with pytest.raises(ValueError, match="a match goes by turns"):
        evaluate(agent, "versus", games=2, opponent="random")
    with pytest.raises(ValueError, match="a bot must name moves"):
        Adviser(agent).prepare()


def test_the_scorer_lets_go_between_taps():
    env = make_sb3_vec_env(FRAMES, 16, seed=0, rules="nes", start_level=19, obs_type="afterstates")
    model, observations, actions = PPO(KeyPolicy, env, seed=0), env.reset(), []
    for _ in range(60):
        actions.append(model.predict(observations)[0])
        assert not actions[-1][observations["timers"][:, 8] > 0].any()
        observations = env.step(actions[-1])[0]
    actions = np.array(actions)
    assert set(actions.ravel()) == {0, Button.LEFT, Button.RIGHT, Button.DOWN, Button.CW, Button.CCW}
    assert set((actions[1:] & actions[:-1]).ravel()) == {0, Button.DOWN}
