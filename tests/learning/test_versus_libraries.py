"""A match under PettingZoo and SB3."""

import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo.test import parallel_api_test, parallel_seed_test, seed_test
from pettingzoo.utils import parallel_to_aec
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv

from tetris_agents.sb3 import PlacementPolicy, make_sb3_vec_env
from tetris_env.versus import PLAYERS, MatchSnapshot, parallel_env

VERSUS = "BigTetris-Versus-v0"
OBS_TYPES = ["board", "features", "afterstates", "pixels"]
SHORT = {"width": 5, "height": 7, "attack_table": {"plain": [0, 2, 3]}}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "keywords",
    [*({"obs_type": name} for name in OBS_TYPES), {"rules": "big", "actions": "placements"}],
    ids=str,
)
def test_pettingzoos_api_and_seed_tests(keywords):
    parallel_api_test(parallel_env(**keywords), num_cycles=200)
    parallel_api_test(parallel_env(**keywords), num_cycles=3)
    parallel_seed_test(lambda: parallel_env(**keywords))
    seed_test(lambda: parallel_to_aec(parallel_env(**keywords)))


def sampled(env, infos):
    return {name: env.action_space(name).sample(infos[name]["action_mask"]) for name in env.agents}


def test_swapping_the_seats_and_their_seeds_mirrors_all_that_a_step_returns():
    def swapped(by_player):
        return dict(zip(PLAYERS, reversed(by_player.values()), strict=True))

    env, mirror, attack, rewards = parallel_env(**SHORT), parallel_env(**SHORT), 0, set()
    for seed in range(40):
        env.action_space(PLAYERS[seed % 2]).seed(seed)
        found, expected = mirror.reset((seed + 100, seed)), env.reset((seed, seed + 100))
        while env.agents:
            actions = sampled(env, expected[-1])
            found, expected = mirror.step(swapped(actions)), env.step(actions)
            assert data_equivalence(found, tuple(map(swapped, expected)), exact=True)
            attack += expected[-1][PLAYERS[0]]["attack"]
        rewards.add(tuple(expected[1].values()))
    assert attack > 0
    assert rewards == {(1, -1), (-1, 1), (0, 0)}


def test_options_go_by_player_and_info_has_the_attack_and_the_pending_rows():
    env = parallel_env(actions="placements")
    env.reset(seed=0, options={"player_1": {"board": ["#.........", *["#########."] * 4], "queue": "I"}})
    *_, infos = env.step({"player_0": 0, "player_1": 19})
    assert [(info["attack"], info["pending"]) for info in infos.values()] == [(0, 4), (4, 0)]
    with pytest.warns(UserWarning, match="'queue' is ignored"):
        env.reset(options={"queue": "T"})


def test_a_snapshot_brings_a_finished_match_back_and_max_cycles_truncates():
    env = parallel_env(max_cycles=2, render_mode="ansi")
    env.reset(seed=0)
    snapshot, picture, actions = env.clone_state(), env.render(), dict.fromkeys(PLAYERS, 0)
    assert [env.step(actions)[3]["player_1"] for _ in range(2)] == [False, True]
    assert (env.agents, env.step({})) == ([], ({},) * 5)
    with pytest.raises(ResetNeeded):
        env.step(actions)
    env = pickle.loads(pickle.dumps(env))
    env.restore_state(snapshot)
    assert (env.agents, env.render()) == (list(PLAYERS), picture)
    assert not env.step(actions)[3]["player_1"]
    for wrong in ({"player_0": 0}, actions | {"player_1": -1}, [0, 0]):
        with pytest.raises(ValueError, match="must be"):
            env.step(wrong)
    with pytest.raises(TypeError, match="takes no opponent"):
        parallel_env(opponent="bcts")


@pytest.mark.parametrize("obs_type", OBS_TYPES)
def test_sb3s_checker(obs_type):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings(
            "ignore", "Your observation (opponent_board|board|moves) has an unconventional shape"
        )
        check_env(gym.make(VERSUS, obs_type=obs_type).unwrapped)


def new_model(env, seed=0):
    policy = "MultiInputPolicy" if isinstance(env.observation_space, gym.spaces.Dict) else "MlpPolicy"
    return MaskablePPO(
        policy, env, n_steps=8, batch_size=16, n_epochs=1, seed=seed, policy_kwargs={"net_arch": [8]}
    )


@pytest.mark.parametrize("obs_type", ["board", "features"])
def test_the_sb3_batch_behaves_as_a_dummy_vec_env_against_a_model_that_is_replaced(obs_type):
    keywords = SHORT | {"obs_type": obs_type, "max_episode_steps": 6}
    native = make_sb3_vec_env(VERSUS, 4, **keywords)
    singles = DummyVecEnv([lambda: Monitor(gym.make(VERSUS, **keywords))] * 4)
    models = [new_model(native, seed) for seed in range(2)]
    endings, last_positions = 0, []
    for model in models:
        for env in (native, singles):
            env.env_method("set_opponent", model)
            env.seed(0)
        assert data_equivalence(dict_or_array(native.reset()), dict_or_array(singles.reset()))
        for action in range(15):
            (*found, infos), (*expected, true_infos) = (
                env.step(np.full(4, action)) for env in (native, singles)
            )
            assert data_equivalence([*map(dict_or_array, found)], [*map(dict_or_array, expected)])
            for index in np.flatnonzero(found[2]):
                endings += 1
                del infos[index]["episode"]["t"], true_infos[index]["episode"]["t"]
                assert data_equivalence(infos[index], true_infos[index])
        last_positions.append(native.env_method("clone_state"))
    assert endings > 10
    assert last_positions[0] != last_positions[1]


def dict_or_array(value):
    return dict(value) if isinstance(value, dict) else value


def test_a_model_learns_against_itself_in_either_way():
    env = make_sb3_vec_env(VERSUS, 4, obs_type="features")
    model = new_model(env)
    env.set_opponent(model)
    model.learn(64)
    assert env.get_attr("opponent") == [model] * 4
    model.set_env(make_sb3_vec_env(VERSUS, 4, obs_type="features", opponent="self"))
    assert model.learn(64).num_timesteps == 64


@pytest.mark.parametrize(
    ("env_id", "keywords"),
    [
        (VERSUS, {"obs_type": "afterstates", "afterstate_features": ["holes", "reward"], "max_moves": 99}),
        ("BigTetris-Moves-v0", {"obs_type": "features", "rules": "guideline"}),
    ],
)
def test_a_model_in_the_other_seat_is_shown_what_it_was_made_for(env_id, keywords):
    model, own = new_model(make_sb3_vec_env(env_id, 2, **keywords)), gym.make(env_id, **keywords).unwrapped
    env, batch = gym.make(VERSUS, opponent=model).unwrapped, gym.make_vec(VERSUS, 2, opponent=model)
    for each in (env, batch):
        each.reset(seed=0)
    for _ in range(5):
        seats = env.clone_state().players[::-1]
        own.restore_state(MatchSnapshot(seats) if env_id == VERSUS else seats[0])
        own.step(
            model.predict(own.game.env_observation(), action_masks=own.action_masks(), deterministic=True)[0]
        )
        env.step(0)
        batch.step([0, 0])
        assert env.game.opponent.scene() == own.game.scene()
        assert batch.clone_state()[0] == env.clone_state()


@pytest.mark.parametrize("actions", ["moves", "placements"])
@pytest.mark.parametrize("hold", [True, False])
def test_the_placement_policy_sees_both_players_and_what_each_drop_leaves_in_hold(actions, hold):
    env = gym.make(VERSUS, actions=actions, hold=hold, obs_type="afterstates").unwrapped
    env.reset(seed=0, options={"player_0": {"queue": "TOSZJL"}, "player_1": {"board": ["#" + "." * 9] * 2}})
    stored = env.clone_state().to_dict()
    stored["players"][0] |= {"pending": 6, "back_to_back": True} | ({"hold": "I"} if hold else {})
    env.restore_state(MatchSnapshot.from_dict(stored))
    view = MaskablePPO(PlacementPolicy, env).policy.scorer.view
    inputs = view.drops({name: part[None] for name, part in env.game.env_observation().items()}).inputs[0]
    features = env.afterstate_features()
    mean = features[env.action_masks()].mean(axis=0)
    for drop in env.placements():
        kept = [int(name == ("T" if drop.hold else "I")) for name in "IOTSZJL" if hold]
        own, opponents = [-2, 1.5, 0, 1], [-1.5, 0, 0, 0]  # height, pending rows, combo and back-to-back
        expected = [*(features[drop.action] - mean) / 2, *kept, *(np.sqrt(mean) / 2 - 1), *own, *opponents, 1]
        assert inputs[drop.action] == pytest.approx(expected, abs=1e-4)
