"""The games behind the stored files, shared by the recorder and the tests."""

import hashlib
import json
import shutil

import gymnasium as gym
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO

from tetris_agents import evaluate, load
from tetris_env import PRESETS, TASKS, Timing

KEYS, PLACEMENTS = "BigTetris-v0", "BigTetris-Placement-v0"
MOVES, FRAMES, VERSUS = "BigTetris-Moves-v0", "BigTetris-Frames-v0", "BigTetris-Versus-v0"
CUSTOM = PRESETS["guideline"].replace(
    width=8,
    height=12,
    hidden_rows=4,
    garbage_every=7,
    piece_set={"P": ["##", "##", "#."], "V": ["#.", "##"], "1": ["###"]},
)
NAMED = {"rules": "guideline", "max_moves": 48, "afterstate_features": ["holes", "lines", "attack"]}
MODELS = {
    "keys-afterstates": (PPO, KEYS, {"obs_type": "afterstates", "rules": "basic"}),
    "keys-board-custom": (PPO, KEYS, {"obs_type": "board", "rules": CUSTOM}),
    "placements-afterstates": (MaskablePPO, PLACEMENTS, {"obs_type": "afterstates", "rules": "basic"}),
    "placements-board": (MaskablePPO, PLACEMENTS, {"obs_type": "board", "rules": "basic"}),
    "keys-pixels": (PPO, KEYS, {"obs_type": "pixels", "rules": "mini"}),
    "moves-afterstates": (MaskablePPO, MOVES, {"obs_type": "afterstates", **NAMED}),
    "moves-board": (MaskablePPO, MOVES, {"obs_type": "board", "rules": "guideline", "max_moves": 48}),
    "frames-afterstates": (PPO, FRAMES, {"obs_type": "afterstates", "rules": "nes", "start_level": 18}),
    "versus-afterstates": (MaskablePPO, VERSUS, {"obs_type": "afterstates", **NAMED}),
}
PICKLED = {
    "moves": (MOVES, {"rules": "guideline", "extra_info": ["spin"], "starts": [{"queue": "TI"}]}),
    "frames": (FRAMES, {"rules": "guideline", "timing": Timing(shift_period=0)}),
    "versus": (VERSUS, {"opponent": "bcts", "reward": {"attack": 0.5}}),
}
SMALL = {"width": 6, "height": 8}
RUNS = {
    "cma": ("research-10x10", SMALL),
    "value": ("research-10x10", SMALL),
    "ppo": ("big", {}),
    "rival": ("attack", {}),
    "nes": ("nes", {}),
    "dig": ("big-storm", {}),
}


def judgements(model, name):
    """The model's action, that action's probability and the value, along a game of fixed actions."""
    algorithm, env_id, keywords = MODELS[name]
    env = gym.make(env_id, **keywords)
    observation, _ = env.reset(seed=1)
    found = []
    for step in range(12):
        masks = {"action_masks": env.unwrapped.action_masks()} if algorithm is MaskablePPO else {}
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


def step_on(env):
    """The rewards of a few fixed actions, and a digest of the last observation. It may be a batch."""
    rewards = []
    for action in (1, 33, 0, 40, 2, 32):
        observation, reward, *_ = env.step([action] * env.num_envs if hasattr(env, "num_envs") else action)
        rewards.append(np.round(reward, 4).tolist())
    values = json.dumps(
        {key: np.asarray(value).tolist() for key, value in observation.items()}, sort_keys=True
    )
    return [rewards, hashlib.sha256(values.encode()).hexdigest()[:16]]


def opened(run, folder):
    """A copy of a stored run. Networks of megabytes are stored as shapes alone, and filled here."""
    copy = shutil.copytree(run, folder / run.name)
    for path in copy.glob("*.json"):
        document = json.loads(path.read_text())
        if empty := [array for array in document.get("arrays", {}).values() if "values" not in array]:
            for array in empty:
                values = (np.arange(np.prod(array["shape"])) ** 2 % 101 - 50).reshape(array["shape"]) / 256
                values[0] = 0  # The first row of a table of codes must be empty.
                array["values"] = values.ravel().tolist()
            path.write_text(json.dumps(document))
    return copy


def lines_of(run):
    task, keywords = RUNS[run.name.removesuffix("-run")]
    limit = {} if keywords else {"max_pieces": 25}  # Only the small board's games end soon.
    return [result.lines for result in evaluate(run, task, games=5, env_kwargs=keywords, **limit).results]


def actions_of(run):
    """A filled-in network clears hardly any lines, but its choices still show how its arrays are read."""
    task, keywords = RUNS[run.name.removesuffix("-run")]
    env, agent, actions = TASKS[task].make(**keywords), load(run), []
    env.reset(seed=0)
    agent.reset(0)
    for _ in range(20):
        actions.append(int(agent.act(env)))
        if env.step(actions[-1])[2]:
            env.reset()
    return actions
