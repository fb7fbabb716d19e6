"""Playing by text, for language models."""

import string
from typing import Any

import gymnasium as gym
import numpy as np

from tetris_env.actions import Action
from tetris_env.env import TetrisEnv
from tetris_env.support.checks import whole_number
from tetris_env.wrappers import prompts
from tetris_env.wrappers.answers import MAX_ANSWER_LENGTH, UnreadableError
from tetris_env.wrappers.key_answers import read_key
from tetris_env.wrappers.move_answers import read_move
from tetris_env.wrappers.placement_answers import read_placement

_READERS = {"keys": read_key, "placements": read_placement, "moves": read_move}
_NOTHING_HAPPENED = {
    **dict.fromkeys(("cleared", "spin", "combo", "attack"), 0),
    **dict.fromkeys(("locked", "illegal_action", "back_to_back"), False),
}


class TextPlay(gym.Wrapper[str, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """The observation is a prompt, and the action is the answer to it, in free text.

        env = TextPlay(gym.make("BigTetris-Placement-v0", rules="basic"))
        prompt, info = env.reset(seed=0)
        prompt, reward, terminated, truncated, info = env.step("Rotation 1, column 4.")

    Where an answer gives no legal move, `info["unreadable"]` is true, the game waits, and the next prompt
    says what was wrong. After `retries` such answers in a row, the next drops the piece where it is.
    """

    def __init__(self, env: gym.Env[Any, Any], retries: int = 2) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, retries=retries)
        gym.Wrapper.__init__(self, env)
        core = getattr(env, "unwrapped", None)
        if isinstance(core, TetrisEnv) and core.actions == "frames":
            raise ValueError(
                "TextPlay cannot play by frames, as a piece would take dozens of answers. Give the same "
                "rules to BigTetris-v0, BigTetris-Placement-v0 or BigTetris-Moves-v0."
            )
        if not isinstance(core, TetrisEnv) or core.actions not in _READERS:
            raise ValueError("TextPlay wraps one BigTetris-v0, BigTetris-Placement-v0 or BigTetris-Moves-v0.")
        if core.game.opponent is not None:
            raise ValueError(
                "TextPlay cannot play a match, as its prompt shows neither the opponent nor the pending rows."
            )
        if env.action_space != core.action_space:
            raise ValueError(
                "TextPlay needs the game's own actions, and a wrapper beneath it has changed them."
            )
        self._core = core
        self._retries = whole_number("retries", retries, 0, 1_000)
        self._failures = 0
        self._last: tuple[bool, bool, dict[str, Any]] = (False, False, {})
        characters = "".join(sorted({*string.printable, *core.rules.piece_names}))
        self.observation_space = gym.spaces.Text(prompts.longest_prompt(core.game), charset=characters)
        self.action_space = gym.spaces.Text(MAX_ANSWER_LENGTH, min_length=0, charset=characters)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        _, info = self.env.reset(seed=seed, options=options)
        self._failures, self._last = 0, (False, False, info)
        return prompts.prompt(self._core.game), info | {"unreadable": False}

    def step(self, action: str) -> tuple[str, Any, bool, bool, dict[str, Any]]:
        game, problem = self._core.game, ""
        try:
            game.require_started()
            move = self._read(action) if game.has_piece else 0
        except UnreadableError as error:
            self._failures += 1
            if self._failures <= self._retries:
                return self._wait(f"Your last answer was not played: {error}")
            problem = f"Your last answer gave no legal move, so the piece was dropped where it was: {error}"
            move = self._drop_where_it_is()
        _, reward, terminated, truncated, info = self.env.step(move)
        self._failures, self._last = 0, (terminated, truncated, info)
        info = info | {"unreadable": bool(problem)}
        return prompts.prompt(game, problem), reward, terminated, truncated, info

    def _read(self, answer: object) -> int:
        game = self._core.game
        return _READERS[game.actions](answer, game)

    def _wait(self, problem: str) -> tuple[str, Any, bool, bool, dict[str, Any]]:
        terminated, truncated, last = self._last
        info = {
            name: value.copy() if isinstance(value, np.ndarray) else _NOTHING_HAPPENED.get(name, value)
            for name, value in last.items()
        }
        info["unreadable"] = True
        return prompts.prompt(self._core.game, problem), 0.0, terminated, truncated, info

    def _drop_where_it_is(self) -> int:
        game = self._core.game
        if game.actions == "keys":
            return Action.HARD_DROP
        if game.actions == "moves":  # The drop is missing from a list that was cut.
            ghost = set(game.scene().ghost)
            listed = (game.decode(action, "moves") for action in range(len(game.listed_moves())))
            return next((each.action for each in listed if set(each.cells) == ghost and not each.hold), 0)
        orientation, _, column = game.clone_state().to_dict()["position"]
        return int(orientation * game.rules.width + column)
