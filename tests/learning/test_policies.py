"""`KeyPolicy` and `PlacementPolicy`, their export to NumPy, and discounting by the piece."""

import itertools
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO

from tetris_agents import KeyPolicy, PlacementPolicy, evaluate, make_sb3_vec_env
from tetris_agents.networks import move_view, network_agent
from tetris_agents.networks.actor import Actor
from tetris_agents.networks.board_view import CHANNELS, COVER, FILL, HEIGHT, STEEPEST, WALL, BoardView
from tetris_agents.networks.key_table import KeyTable
from tetris_agents.networks.network import Network
from tetris_agents.networks.scorer_inputs import PRESS_COST, is_valid
from tetris_agents.sb3.buffers import PieceBuffer
from tetris_agents.sb3.storage import export_weights
from tetris_env import PRESETS, Action, Game
from tetris_env.tasks import ENV_IDS

STEERING = ("keys", "frames")
STOCK = {"features": "MlpPolicy", "pixels": "CnnPolicy"}


def new_model(actions, obs_type, rules="big", n_envs=1, **keywords):
    env = make_sb3_vec_env(ENV_IDS[actions], n_envs, seed=0, obs_type=obs_type, rules=rules)
    algorithm, policy = (PPO, KeyPolicy) if actions in STEERING else (MaskablePPO, PlacementPolicy)
    policy_kwargs = {} if obs_type in STOCK else {"rules": rules}
    keywords = {"n_steps": 64, "seed": 0, "device": "cpu", "policy_kwargs": policy_kwargs} | keywords
    return algorithm(STOCK.get(obs_type, policy), env, **keywords), env


def scramble(model):
    for parameter in model.policy.parameters():
        torch.nn.init.normal_(parameter, std=2 * parameter[0].numel() ** -0.5)


@pytest.mark.parametrize(
    ("obs_type", "rules"),
    [
        *itertools.product(["afterstates", "board"], ["big", "guideline"]),  # A hold adds drops to score.
        ("features", "big"),
        ("pixels", "guideline"),
    ],
)
@pytest.mark.parametrize("actions", ENV_IDS)
def test_exported_weights_give_the_policys_own_probabilities(actions, obs_type, rules):
    model, vec_env = new_model(actions, obs_type, rules)
    scramble(model)
    weights = export_weights(model.policy, vec_env)
    actor, agent = Actor(Network.from_weights(weights), vec_env.rules), network_agent("exported", weights)
    env = gym.make(ENV_IDS[actions], obs_type=obs_type, rules=rules)
    observation, _ = env.reset(seed=0)
    env.action_space.seed(0)
    for _ in range(12):
        scores, first_keys = actor.scores(env.unwrapped.game)
        shares = np.exp(scores - scores.max())
        masks = {"action_masks": env.unwrapped.action_masks()} if actions not in STEERING else {}
        shares *= masks.get("action_masks", 1)
        shares = shares if first_keys is None else np.bincount(first_keys, shares, env.action_space.n)
        distribution = model.policy.get_distribution(
            model.policy.obs_to_tensor(observation)[0], **masks
        ).distribution
        np.testing.assert_allclose(shares / shares.sum(), distribution.probs.detach()[0], atol=1e-4)
        if first_keys is not None and env.unwrapped.game.action_masks()[1:5].all():
            assert agent.act(env) == model.predict(observation, deterministic=True)[0]
        observation, _, over, _, _ = env.step(env.action_space.sample())
        if over:
            observation, _ = env.reset()


@pytest.mark.parametrize("rules", PRESETS)
def test_following_first_keys_reaches_each_drop(rules):
    game = Game(PRESETS[rules].replace(gravity_steps=0, hold=False), seed=0)
    table = KeyTable(game.rules)

    def keys():
        seen = game.observe()
        return table.look_up(seen["piece"][None], seen["orientation"][None], seen["position"][1:])

    for letter in "ITO":
        start = {"queue": letter, "position": (0, 5, 3)}
        game.reset(options=start)
        offered = game.action_masks("placements")
        assert is_valid(keys().offsets[0]).tolist() == offered.tolist()
        for drop in np.flatnonzero(offered):
            game.reset(options=start)
            game.place(drop)
            placed = game.scene().cells
            game.reset(options=start)
            presses = round(-keys().offsets[0, drop] / PRESS_COST)
            locks = [game.press(keys().first_keys[0, drop]).locked for _ in range(presses + 1)]
            assert locks == [False] * presses + [True]
            assert (game.scene().cells == placed).all()


def test_the_board_view_reads_the_skyline_and_ignores_the_falling_piece():
    game = Game(PRESETS["big"].replace(width=4))
    game.reset(options={"board": ["#...", "#...", "#...", "#.#.", "#.#.", "##.#"]})
    view = BoardView(7, None)
    windows = view.drops({name: part[None] for name, part in game.observe().items()}).inputs[0]
    left_wall, *columns, right_wall = windows[0].reshape(-1, CHANNELS)
    columns = np.array(columns)
    assert (left_wall[WALL], right_wall[WALL], columns[:, WALL].any()) == (1, 1, False)
    assert (columns[:, :WALL].argmax(axis=1) - STEEPEST).tolist() == [0, -3, 2, -2]
    assert (4 * columns[:, HEIGHT] + 11 / 4).tolist() == [6, 1, 3, 1]
    assert columns[:, COVER] == pytest.approx([0, 0, 2 / 3, 0])
    assert columns[:, FILL].tolist() == [0, 1 / 4, 1 / 16, 1 / 4]
    assert (windows[1, :-CHANNELS] == windows[0, CHANNELS:]).all()


def test_a_piece_that_has_fallen_past_every_drop_is_dropped():
    model, env = new_model("keys", "afterstates")
    observation = {name: np.zeros_like(part) for name, part in env.reset().items()}
    assert model.predict(observation)[0] == Action.HARD_DROP


def test_masked_placements_are_never_drawn():
    model, env = new_model("placements", "board", n_envs=64)
    observations, masks = env.reset(), np.array(env.env_method("action_masks"))
    assert masks[np.arange(64), model.predict(observations, action_masks=masks)[0]].all()
    assert not masks[np.arange(64), model.predict(observations)[0]].all()


@pytest.mark.parametrize("obs_type", ["afterstates", "board"])
def test_a_moves_probability_does_not_depend_on_the_longest_list_of_the_batch(obs_type):
    model, env = new_model("moves", obs_type, "guideline", n_envs=8)
    scramble(model)
    env.reset()
    for step in range(6):
        observations = env.step(np.arange(8) * step)[0]
    assert len(set((observations["moves"][:, :, 0] >= 0).sum(axis=1))) > 2

    def outputs(games):
        tensors = model.policy.obs_to_tensor({name: part[games] for name, part in observations.items()})[0]
        probabilities = model.policy.get_distribution(tensors).distribution.probs
        return torch.hstack([probabilities, model.policy.predict_values(tensors)]).detach().numpy()

    alone = np.vstack([outputs([game]) for game in range(8)])
    assert outputs(slice(None)) == pytest.approx(alone, abs=1e-4)


def test_the_view_of_a_move_has_the_cells_around_it():
    game = Game("guideline")
    game.reset(0, {"board": ["####......", "###...####", "####.#####"], "queue": "TO"})
    observation = game.observe("board", "moves")
    spin = observation["moves"].tolist().index([0, 2, 38, 3, 2])
    drops = move_view.MoveView(7).drops({name: part[None] for name, part in observation.items()})
    patch, rest = np.split(drops.inputs[0, spin], [move_view.FILL])
    rows = ["".join(".#"[int(cell)] for cell in row) for row in patch.reshape(-1, move_view.PATCH_COLUMNS)]
    assert rows == ["##....", "#...##", "##.###", *["######"] * 4]
    assert rest == pytest.approx([1 / 3, 1, 0, 0, (2 - 2.1) / 4, 0, 1, 1])
    assert drops.own_outputs[0, spin] == 4 * "IOTSZJL".index("T") + 2


def test_a_model_survives_sb3s_save_and_load(tmp_path):
    model, env = new_model("keys", "board", "guideline", n_envs=16)
    scramble(model)
    model.save(tmp_path / "model.zip")
    observations = env.reset()
    keys = [
        each.predict(observations, deterministic=True)[0]
        for each in (model, PPO.load(tmp_path / "model.zip"))
    ]
    assert keys[0].tolist() == keys[1].tolist() and len(set(keys[0])) > 1


@pytest.mark.parametrize(
    ("policy", "actions", "env_kwargs", "message"),
    [
        (KeyPolicy, "keys", {"obs_type": "features"}, 'needs obs_type="afterstates" or "board"'),
        (KeyPolicy, "moves", {"max_moves": 7}, "KeyPolicy is for BigTetris-v0"),
        (KeyPolicy, "placements", {}, "KeyPolicy is for BigTetris-v0"),
        (PlacementPolicy, "keys", {}, "PlacementPolicy for BigTetris-Placement-v0"),
        (PlacementPolicy, "frames", {"width": 16}, "PlacementPolicy for BigTetris-Placement-v0"),
        (KeyPolicy, "keys", {"width": 10}, "needs their rules"),
    ],
)
def test_a_policy_names_what_it_cannot_take(policy, actions, env_kwargs, message):
    with pytest.raises(ValueError, match=message):
        PPO(policy, make_sb3_vec_env(ENV_IDS[actions], **env_kwargs), device="cpu")


@pytest.mark.parametrize(
    ("algorithm", "policy", "actions"),
    [(PPO, PlacementPolicy, "placements"), (DQN, PlacementPolicy, "placements"), (DQN, KeyPolicy, "keys")],
)
def test_the_wrong_algorithm_is_told_the_right_one(algorithm, policy, actions):
    settings = {"buffer_size": 8} if algorithm is DQN else {}
    with pytest.raises((ValueError, AttributeError), match="PlacementPolicy for MaskablePPO"):
        algorithm(policy, gym.make(ENV_IDS[actions], obs_type="afterstates"), device="cpu", **settings)


def test_the_piece_buffer_discounts_at_locks_and_charges_each_key():
    env = SimpleNamespace()
    spaces = gym.spaces.Box(0, 1), gym.spaces.Discrete(7)
    buffer = PieceBuffer(6, *spaces, "cpu", gamma=0.5, gae_lambda=1.0, env=env, key_cost=0.25)
    # Two pieces, the second of which ends the episode; then a third that is still falling.
    rewards, locks, starts = [0, 0, 4, 0, 8, 0], [0, 0, 1, 0, 1, 0], [1, 0, 0, 0, 0, 1]
    for reward, locked, start in zip(rewards, locks, starts, strict=True):
        env.locked = locked
        buffer.add(
            np.zeros(1), np.zeros(1), np.array([reward]), np.array([start]), torch.ones(1), torch.zeros(1)
        )
    buffer.compute_returns_and_advantage(torch.tensor([100.0]), np.array([False]))
    assert buffer.returns.ravel().tolist() == [7, 7.25, 7.5, 7.5, 7.75, 99.75]


@pytest.mark.parametrize("actions", ["placements", pytest.param("moves", marks=pytest.mark.slow)])
def test_a_few_updates_teach_the_placement_policy_to_clear_rows(actions):
    settings = {"n_steps": 8, "batch_size": 128, "n_epochs": 2, "learning_rate": 0.03, "gamma": 0.5}
    model, _ = new_model(actions, "afterstates", n_envs=64, **settings)

    def lines():
        kwargs = {"obs_type": "afterstates"}
        return evaluate(model, games=1, max_pieces=150, env_kwargs=kwargs).lines_mean

    assert lines() < 3
    model.learn(15_000)
    assert lines() > 20
