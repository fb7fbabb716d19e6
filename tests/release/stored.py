"""The games behind the stored files, shared by the recorder and the tests."""

import gymnasium as gym
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO

from tetris_env import PRESETS

KEYS, PLACEMENTS = "BigTetris-v0", "BigTetris-Placement-v0"
CUSTOM = PRESETS["guideline"].replace(
    width=8,
    height=12,
    hidden_rows=4,
    garbage_every=7,
    piece_set={"P": ["##", "##", "#."], "V": ["#.", "##"], "1": ["###"]},
)
MODELS = {
    "keys-afterstates": (PPO, KEYS, {"obs_type": "afterstates", "rules": "basic"}),
    "keys-board-custom": (PPO, KEYS, {"obs_type": "board", "rules": CUSTOM}),
    "placements-afterstates": (MaskablePPO, PLACEMENTS, {"obs_type": "afterstates", "rules": "basic"}),
    "placements-board": (MaskablePPO, PLACEMENTS, {"obs_type": "board", "rules": "basic"}),
}
SMALL = {"width": 6, "height": 8}


def judgements(model, name):
    """The model's action, that action's probability and the value, along a game of fixed actions."""
    _, env_id, keywords = MODELS[name]
    env = gym.make(env_id, **keywords)
    observation, _ = env.reset(seed=1)
    found = []
    for step in range(12):
        masks = {"action_masks": env.unwrapped.action_masks()} if env_id == PLACEMENTS else {}
        action = int(model.predict(observation, deterministic=True, **masks)[0])
        tensors = model.policy.obs_to_tensor(observation)[0]
        value, log_chance, _ = model.policy.evaluate_actions(tensors, torch.tensor([action]), **masks)
        found.append([action, log_chance.exp().item(), value.item()])
        observation, *_ = env.step(step * 3 % int(env.action_space.n))
    return found


def play_on(game):
    """Press keys for long enough that new pieces and garbage are drawn, and return what is seen."""
    for key in [1, 1, 1, 6, 2, 2, 6, 7, 3, 6] * 3:
        game.press(key)
    scene = game.scene()
    return [scene.cells.tolist(), list(scene.queue), scene.hold, scene.score, scene.pieces]
