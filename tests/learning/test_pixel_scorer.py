"""`KeyPolicy` on pixels: what it cuts from the image, its export, and runs that began with SB3's CNN."""

import dataclasses

import gymnasium as gym
import numpy as np
import pytest
import torch
from stable_baselines3 import PPO

from tetris_agents import KeyPolicy, evaluate, make_sb3_vec_env
from tetris_agents.networks import network_agent, pixel_view
from tetris_agents.networks.actor import Actor
from tetris_agents.networks.network import Network
from tetris_agents.networks.pixel_view import IMAGE, PixelView, has_arrived
from tetris_agents.networks.scorer_inputs import is_valid
from tetris_agents.sb3.storage import export_weights
from tetris_agents.training import ppo
from tetris_agents.weights import load_weights
from tetris_env import PRESETS, Action, Game
from tetris_env.tasks import ENV_IDS

SIZES = {
    "a pixel a cell": PRESETS["big"].replace(width=40),
    "lower than a box": PRESETS["basic"].replace(width=5, height=4, hidden_rows=0, piece_set="OT"),
    "five cells": PRESETS["big"].replace(piece_set={"I": ["#####"], "V": ["#..", "#..", "###"]}),
}


def images_of(game):
    return {IMAGE: game.observe("pixels")[None]}


def picture(cells):
    """Without the empty rows and columns around it."""
    cells = cells[cells.any(axis=1)]
    return tuple(map(tuple, cells[:, cells.any(axis=0)].astype(bool).tolist()))


@pytest.mark.parametrize("rules", [*PRESETS.values(), *SIZES.values()], ids=[*PRESETS, *SIZES])
def test_the_drops_are_the_turns_of_the_falling_piece_that_fit_between_the_walls(rules):
    game, view, generator = Game(rules, seed=0), PixelView(rules), np.random.default_rng(0)
    for _ in range(25):
        view.check(images := images_of(game))
        drops, board = view.drops(images), game.observe()["board"]
        falling, left = np.array(picture(board == 2)), np.flatnonzero((board == 2).any(axis=0))[0]
        assert (view.routes(images).basis[0] == (board == 1)).all()
        offered = []
        for drop in np.flatnonzero(is_valid(drops.offsets[0])):
            (row, x), route = divmod(drop, rules.width), drops.first_keys[0, drop]
            shape = picture(drops.shapes[0, row].reshape(-1, 5)[::-1])
            assert shape == picture(np.rot90(falling, -(route // 9)))
            assert route // 3 % 3 - 1 == np.sign(x - left)
            assert has_arrived(route) == ((shape, x) == (picture(falling), left))
            offered.append((shape, x))
        turns = {picture(np.rot90(falling, count)) for count in range(4)}
        assert sorted(offered) == sorted((t, x) for t in turns for x in range(rules.width + 1 - len(t[0])))
        game.press(generator.integers(1, 7))
        if game.over:
            game.reset()


def test_a_patch_is_placed_by_its_columns_top_and_a_shape_by_its_left_foot():
    game = Game(PRESETS["big"].replace(width=4))
    game.reset(options={"board": ["#...", "#.#.", "#.#.", "##.#"], "queue": "T"})
    drops = PixelView(game.rules).drops(images_of(game))
    patch, rest = np.split(drops.inputs[0, 2], [pixel_view.ROW_MEANS])
    flat = np.arange(pixel_view.PATCH_ROWS) >= pixel_view.ABOVE
    rows = ["".join(".#"[int(cell)] for cell in row) for row in patch.reshape(-1, 6) + flat[:, None]]
    assert rows == [*["...###"] * 4, ".#.###", ".#.###", "#.####", "######", "######"]
    assert (rest[:-2] + flat).tolist() == [0, 0, 0, 0.25, 0.5, 0.5, 0.75, 1, 1]
    assert rest[-2:].tolist() == [(3 - 9 / 4) / 4, 1]
    left_columns = drops.shapes[0].reshape(4, -1, 5)[:, :, 0]
    assert left_columns.argmax(axis=1).tolist() == [4] * 4


@pytest.mark.parametrize("net_arch", [[], [8]])
@pytest.mark.parametrize(("actions", "rules"), [("keys", "big"), ("keys", "guideline"), ("frames", "nes")])
def test_exported_weights_give_the_keys_of_the_policys_best_drop(actions, rules, net_arch):
    vec_env = make_sb3_vec_env(ENV_IDS[actions], obs_type="pixels", rules=rules, start_level=29)
    policy_kwargs = {"rules": rules, "net_arch": net_arch}
    policy = PPO(KeyPolicy, vec_env, n_steps=64, seed=0, device="cpu", policy_kwargs=policy_kwargs).policy
    for parameter in policy.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    actor = Actor(Network.from_weights(export_weights(policy, vec_env)), vec_env.rules)
    env = gym.make(ENV_IDS[actions], obs_type="pixels", rules=vec_env.rules)
    observation, _ = env.reset(seed=0)
    env.action_space.seed(0)
    for _ in range(60):
        expected = policy.scorer(policy.obs_to_tensor(observation)[0], best_only=True)[0][0]
        logits = torch.tensor(actor.scores(env.unwrapped.game)[0])
        np.testing.assert_allclose(logits.log_softmax(0), expected.detach(), atol=1e-4)
        observation, *_ = env.step(env.action_space.sample())


def test_an_untrained_policy_tells_no_key_from_another_but_for_the_hard_drop():
    env = make_sb3_vec_env(n_envs=4, obs_type="pixels")
    policy = PPO(KeyPolicy, env, n_steps=16, device="cpu").policy
    shares = policy.get_distribution(policy.obs_to_tensor(env.reset())[0]).distribution.probs.detach()
    np.testing.assert_allclose(shares[:, : Action.HARD_DROP], shares[:, :1].expand(-1, 6), rtol=1e-5)


def test_plain_ppo_trains_and_saves_the_policy(tmp_path):
    env = make_sb3_vec_env(n_envs=4, obs_type="pixels")
    model = PPO(KeyPolicy, env, n_steps=16, n_epochs=2, seed=0, device="cpu")
    before = [parameter.clone() for parameter in model.policy.parameters()]
    model.learn(64).save(path := tmp_path / "model.zip")
    assert not any(map(torch.equal, before, model.policy.parameters()))
    options = {"games": 1, "max_pieces": 3, "trust_pickle": True}
    expected = evaluate(model, env_kwargs={"obs_type": "pixels"}, **options).results
    assert evaluate(path, **options).results == expected


@pytest.mark.parametrize(
    ("actions", "keywords", "message"),
    [
        ("placements", {}, "KeyPolicy is for BigTetris-v0"),
        ("keys", {"width": 10}, "their rules"),
        ("keys", {"width": 26, "preview": 0}, "no wall beside a grid of width 20"),
    ],
)
def test_the_policy_names_the_images_that_it_cannot_read(actions, keywords, message):
    env = make_sb3_vec_env(ENV_IDS[actions], obs_type="pixels", **keywords)
    with pytest.raises(ValueError, match=message):
        PPO(KeyPolicy, env, n_steps=64, device="cpu").predict(env.reset())


@pytest.mark.parametrize("name", ["shape_weight", "route_logits", "weight0"])
def test_damaged_weights_are_refused_by_name(name):
    env = make_sb3_vec_env(obs_type="pixels")
    weights = export_weights(PPO(KeyPolicy, env, n_steps=64, device="cpu").policy, env)
    damaged = dataclasses.replace(weights, arrays={**weights.arrays, name: weights.arrays[name][:, 1:]})
    with pytest.raises(ValueError, match=name):
        network_agent("mine", damaged)


@pytest.mark.slow
def test_a_run_that_began_with_the_cnn_resumes_with_it(bigtetris, tmp_path, monkeypatch, no_curve):
    flags = ["--out", tmp_path, "--steps", 16, "--obs-type", "pixels", "--rules", "mini"]
    flags += ["--set", "n_envs=2", "--set", "n_steps=8", "--set", "batch_size=16"]
    with monkeypatch.context() as patch:
        patch.setattr(ppo, "_stock_policy", lambda _: "CnnPolicy")
        assert bigtetris("train", *flags).status == 0
    assert bigtetris("train", "--resume", *flags).status == 0
    assert load_weights(tmp_path / "checkpoint.json").arrays["action_net.weight:step"] == 2
    assert evaluate(tmp_path, games=1, max_pieces=2, env_kwargs={"rules": "mini"}).pieces_mean == 2
