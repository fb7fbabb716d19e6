"""An SB3 model that was trained with `PieceBuffer` holds its environment, pickled with all its internals.

Release 1.0.0 wrote the two files, with `python -m release.test_pickled_environments`, from tests/.
"""

import pickle
from pathlib import Path

import numpy as np
from stable_baselines3 import PPO

from tetris_agents import KeyPolicy, evaluate, make_sb3_vec_env
from tetris_agents.sb3.buffers import DictPieceBuffer
from tetris_env import Game
from tetris_env.env import BigTetrisPlacementEnv

FOLDER = Path(__file__).parent / "1.0.0"
KEYWORDS = {"rules": "mini", "obs_type": "afterstates"}


def new_model():
    env = make_sb3_vec_env("BigTetris-v0", 2, seed=0, **KEYWORDS)
    buffer = {"rollout_buffer_class": DictPieceBuffer, "rollout_buffer_kwargs": {"env": env, "key_cost": 0.0}}
    return PPO(KeyPolicy, env, n_steps=32, seed=0, device="cpu", **buffer)


def new_games():
    env, game = BigTetrisPlacementEnv("mini"), Game("mini", seed=2)
    env.reset(seed=1)
    env.step(3), game.press(6)
    return env, game


def test_a_model_with_its_buffer():
    model = PPO.load(FOLDER / "piece-buffer.zip", device="cpu")
    assert model.num_timesteps == 64
    assert evaluate(model, games=1, max_pieces=3, env_kwargs=KEYWORDS).pieces_mean == 3
    model.set_env(model.rollout_buffer_kwargs["env"])
    assert model.learn(1, reset_num_timesteps=False).num_timesteps == 128


def test_an_environment_and_a_game():
    (env, game), (expected_env, expected_game) = (
        pickle.loads((FOLDER / "games.pickle").read_bytes()),
        new_games(),
    )
    np.testing.assert_equal(env.step(5), expected_env.step(5))
    assert env.game.actions == "placements" and env.game.scene() == expected_env.game.scene()
    assert game.press(6) == expected_game.press(6) and game.scene() == expected_game.scene()


if __name__ == "__main__":
    new_model().learn(1).save(FOLDER / "piece-buffer.zip")
    (FOLDER / "games.pickle").write_bytes(pickle.dumps(new_games()))
