"""A replay as the steps of an environment, to learn from."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tetris_env.core.batch_state import BatchState
from tetris_env.core.step_config import StepConfig
from tetris_env.core.stepper import Stepper
from tetris_env.engine.game import keys
from tetris_env.replays.format import Replay, read_replay
from tetris_env.replays.words import FALL, apply_move, read_word
from tetris_env.rewards import Reward


class Transition(NamedTuple):
    observation: Any
    """What the player saw before the action."""
    action: int
    reward: float
    terminated: bool


def transitions(
    replay_path: str | os.PathLike[str],
    obs_type: str = "board",
    *,
    reward: Reward = "shaped",
    afterstate_features: Sequence[str] | None = None,
) -> Iterator[Transition]:
    """Yield each move of a replay as (observation, action, reward, terminated).

    The actions are keys, placements, moves or frames, as they were played. In a version-1 replay, a fall by
    the keyboard game's clock is a `NOOP`. The whole file is checked before the first is given.
    """
    path = Path(replay_path).expanduser()
    replay = read_replay(path)
    game, kinds = replay.opening.new_game(), set()
    start = game.clone_state()
    for _, word in replay.timed_moves():
        kinds.add(read_word(word)[0])
        if apply_move(game, word).over:
            break
    replay.check_result(path, game)
    if len(kinds) > 1:
        first, second, *_ = sorted(kinds)
        cause = " The agent has played in it." if kinds == {"frames", "keys"} else ""
        raise ValueError(f"{path} has both {first} and {second}, and no environment takes both.{cause}")
    actions = kinds.pop() if kinds else "keys"
    tap_frames = game.tap_frames if actions == "moves" else None
    config = StepConfig(
        game.rules, actions, obs_type, reward, afterstate_features=afterstate_features, tap_frames=tap_frames
    )
    stepper = Stepper(BatchState(game.rules, 1, options=config.spec_options), config)
    stepper.batch.restore_one(start)
    return _play(stepper, replay)


def _play(stepper: Stepper, replay: Replay) -> Iterator[Transition]:
    observation = stepper.observe_one()
    for _, word in replay.timed_moves():
        _, action = read_word(word)
        following, reward, terminated, _, _ = stepper.step_one_unchecked(
            keys.FALL if word == FALL else action
        )
        yield Transition(observation, action, reward, terminated)
        if terminated:
            return
        observation = following
