"""The Gymnasium environments: one game, played by keys, placements, moves or frames."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Self

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from tetris_env.actions import Action, Button, Placement
from tetris_env.core.batch_state import BatchState
from tetris_env.core.keywords import refuse_unknown_keywords, take_actions
from tetris_env.core.observations import OBSERVATIONS
from tetris_env.core.rendering import RENDER_FPS, Rendering
from tetris_env.core.starts import plain_starts
from tetris_env.core.step_config import StepConfig
from tetris_env.core.stepper import Stepper
from tetris_env.engine.jit.records import Records
from tetris_env.engine.params import StepParams
from tetris_env.game import Game
from tetris_env.render import RENDER_MODES
from tetris_env.rewards import Reward
from tetris_env.rules import Rules, resolve_rules
from tetris_env.rules.read_only import ReadOnlySettings
from tetris_env.rules.timing import FRAMES_PER_SECOND
from tetris_env.snapshot import Snapshot
from tetris_env.support.moved import renamed
from tetris_env.support.seeds import generator_for, take_key

__all__ = [
    "OBS_TYPES",
    "BigTetrisEnv",
    "BigTetrisFramesEnv",
    "BigTetrisMovesEnv",
    "BigTetrisPlacementEnv",
    "StartList",
    "TetrisEnv",
    "plain_starts",
]

OBS_TYPES = tuple(OBSERVATIONS)

StartList = Sequence[Mapping[str, Any] | Snapshot | None] | None


class TetrisEnv(ReadOnlySettings, Rendering, gym.Env[Any, Any]):
    """What the environments share. Made directly, it needs the keyword `actions`.

    ## Observation
    By `obs_type`: "board" (a dict with the grid and the pieces), "features" (one vector for a plain
    network), "afterstates" (features of every drop: ten, or those in `afterstate_features`) or "pixels".

    ## Reward
    By `reward`: "shaped", "lines", "score", a `RewardWeights`, or a dict that overrides some weights.
    The totals in `info` are never shaped.

    ## Episode end
    Terminated at game over; further steps change nothing, and their reward is 0. Truncated after
    `max_pieces` locks or `max_lines` rows, or when one piece has taken `max_steps_per_piece` steps.

    ## Arguments
    `rules` is a preset's name, a `Rules` or its dict, and each field of `Rules` is a keyword that
    overrides it. `height` counts the visible rows. `theme` and `ansi_color` change only `render()`.
    `starts` lists the positions that episodes begin from, and `extra_info` more keys for `info`.
    """

    metadata: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012
    actions: str
    _READ_ONLY: ClassVar[tuple[str, ...]] = ("rules", "obs_type", "actions", "game", "ended")

    def __init__(
        self,
        rules: str | Rules | Mapping[str, Any] = "big",
        *,
        obs_type: str = "board",
        reward: Reward = "shaped",
        afterstate_features: Sequence[str] | None = None,
        extra_info: Sequence[str] | None = None,
        starts: StartList = None,
        max_pieces: int | None = None,
        max_lines: int | None = None,
        max_steps_per_piece: int | None = None,
        max_moves: int | None = None,
        tap_frames: int | None = None,
        agent_tap_frames: int | None = None,
        render_mode: str | None = None,
        theme: str | None = None,
        ansi_color: bool = False,
        **overrides: Any,
    ) -> None:
        self._built = False
        self.actions = take_actions(self, overrides)
        refuse_unknown_keywords(TetrisEnv.__init__, overrides)
        self.rules = resolve_rules(rules, **overrides)
        config = StepConfig(
            self.rules,
            self.actions,
            obs_type,
            reward,
            afterstate_features=afterstate_features,
            extra_info=extra_info,
            max_pieces=max_pieces,
            max_lines=max_lines,
            max_steps_per_piece=max_steps_per_piece,
            max_moves=max_moves,
            tap_frames=tap_frames,
            agent_tap_frames=agent_tap_frames,
        )
        self._set_up_rendering(render_mode, theme, rules, ansi_color)
        self._attach(self._new_stepper(config, starts))

    def _new_stepper(self, config: StepConfig, starts: StartList) -> Stepper:
        stepper = Stepper(BatchState(self.rules, 1, options=config.spec_options), config)
        stepper.set_starts(starts)
        return stepper

    @classmethod
    def of(cls, stepper: Stepper) -> Self:
        """Return an environment, with no rendering, for a stepper of one game."""
        env = cls.__new__(cls)
        env.actions, env.rules = stepper.config.kind.name, stepper.batch.rules
        env._set_up_rendering(None, None, env.rules)
        env._attach(stepper)
        return env

    def _attach(self, stepper: Stepper) -> None:
        config = stepper.config
        self.obs_type = config.obs_type
        self.observation_space = config.observation.space
        self.action_space = config.new_action_space()
        self._stepper = stepper
        self.game = Game.of(stepper)
        self._keyed_by: np.random.Generator | None = None
        """The generator that gave the game its key. While it is `np_random`, a reset needs no new key."""
        self._built = True

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(renamed(attributes, batch="_stepper"), _built=True)
        if "_stepper" not in attributes:  # In release 1.0, a game did not know how its environment is played.
            vars(self)["game"] = Game.of(self._stepper)

    @property
    def ended(self) -> bool:
        """Whether the last step terminated the episode, or truncated it by one of its own limits."""
        return bool(self._stepper.batch.field(0, "ended"))

    @property
    def step_params(self) -> Records[StepParams]:
        """The reward and the limits, for an agent that plays through `engine.api`."""
        return self._stepper.config.params

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start a game. `options` may give its "board", "queue" and "position"; bad ones change nothing."""
        with self._stepper.batch.lock:
            generator = self.np_random if seed is None else generator_for(seed)
            results = self._stepper.reset(
                [None if generator is self._keyed_by else take_key(generator)], options
            )
            if seed is not None:
                self._np_random, self._np_random_seed = generator, int(seed)
            self._keyed_by = generator
        observation, _, _, _, info = self._stepper.first_transition(results)
        if self.render_mode == "human":
            self.render()
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        transition = self._stepper.step_one(action)
        if self.render_mode == "human":
            self.render()
        return transition

    def play_actions(self, actions: Iterable[Any]) -> int:
        """Take actions until the episode ends, and return how many. Nothing is rendered."""
        return self._stepper.play_until_ended(actions)

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are worth taking now. It is never all false."""
        return self._stepper.batch.masks(self._stepper.config.kind).reshape(-1)

    def set_starts(self, starts: StartList) -> None:
        """Begin each later episode from one of these reset options or snapshots, or as usual with `None`."""
        self._stepper.set_starts(starts)

    def clone_state(self) -> Snapshot:
        """Return a snapshot of the game. It does not hold the count of a `TimeLimit` wrapper."""
        return self.game.clone_state()

    def restore_state(self, snapshot: Snapshot, seed: int | None = None) -> None:
        """Go back to a snapshot. A seed redraws all that a player cannot see yet, for a fair search."""
        self.game.restore_state(snapshot, seed)
        if self._keyed_by is None or self._keyed_by is not self._np_random:  # Setting it is slow.
            self._keyed_by = self.np_random

    def mirror(self, snapshot: Snapshot, steps: int) -> None:
        """Take on another environment's game, with its count of steps."""
        with self._stepper.batch.lock:
            self.restore_state(snapshot)
            self._stepper.batch.arrays.games["steps"] = steps

    def render(self) -> Any:
        frames = None if self.render_mode is None else self._render([self.game.scene()])
        return None if frames is None else frames[0]

    def close(self) -> None:
        self._close_renderer()


class BigTetrisEnv(TetrisEnv):
    """`BigTetris-v0`. `TetrisEnv` describes its observation, reward, episode end and arguments.

    ## Actions
    One `Action`: a key, followed by a step of gravity. The mask is false for keys that would do nothing.
    """

    actions = "keys"

    def get_keys_to_action(self) -> dict[tuple[int, ...], int]:
        """The keys for `gymnasium.utils.play`: arrows or WASD, Z, Space and C."""
        from tetris_env.render.backend import pygame

        keys = {
            Action.LEFT: (pygame.K_LEFT, pygame.K_a),
            Action.RIGHT: (pygame.K_RIGHT, pygame.K_d),
            Action.ROTATE_CW: (pygame.K_UP, pygame.K_w),
            Action.ROTATE_CCW: (pygame.K_z,),
            Action.SOFT_DROP: (pygame.K_DOWN, pygame.K_s),
            Action.HARD_DROP: (pygame.K_SPACE,),
            Action.HOLD: (pygame.K_c,) if self.rules.hold else (),
        }
        return {(key,): int(action) for action, codes in keys.items() for key in codes}


class BigTetrisFramesEnv(TetrisEnv):
    """`BigTetris-Frames-v0`. `TetrisEnv` describes its observation, reward, episode end and arguments.

    ## Actions
    The sum of the `Button`s that are held during one frame, a sixtieth of a second under the rules' `timing`.
    A dict observation has "buttons", the last action, and "timers". The mask is false for opposite buttons
    together, and for a turn, drop or hold while there can be none.
    """

    actions = "frames"
    metadata = TetrisEnv.metadata | {"render_fps": FRAMES_PER_SECOND}
    _READ_ONLY = (*TetrisEnv._READ_ONLY, "agent_tap_frames")

    def get_keys_to_action(self) -> dict[tuple[int, ...], int]:
        """The keys for `gymnasium.utils.play`, in every combination: arrows, Z, Space and C."""
        from tetris_env.render.backend import pygame

        codes = (
            pygame.K_LEFT,
            pygame.K_RIGHT,
            pygame.K_DOWN,
            pygame.K_UP,
            pygame.K_z,
            pygame.K_SPACE,
            pygame.K_c,
        )
        return {
            tuple(sorted(itertools.compress(codes, [action & button for button in Button]))): action
            for action in range(1, self._stepper.config.action_count)
        }


class AfterstateEnv(TetrisEnv):
    """What the environments share in which a step is a piece."""

    def placements(self) -> list[Placement]:
        """A `Placement` for each unmasked action; none once the game is over."""
        return self.game.placements(self.actions)

    def afterstate_features(self, names: Sequence[str] | None = None) -> NDArray[np.float32]:
        """These features, or else the usual ten, as (actions, features); all zero for a masked action."""
        return self.game.afterstate_features(names, self.actions)

    def afterstate_boards(self) -> NDArray[np.uint8]:
        """The board that each action leaves, as (actions, rows, width); all zero for a masked one."""
        return self.game.afterstate_boards(self.actions)


class BigTetrisPlacementEnv(AfterstateEnv):
    """`BigTetris-Placement-v0`. `TetrisEnv` describes its observation, reward, episode end and arguments.

    ## Actions
    `orientation * width + column` drops the piece straight down there; with `hold`, `4 * width` more
    actions hold first. A masked action is still played, and `info["illegal_action"]` is then true.
    """

    actions = "placements"


class BigTetrisMovesEnv(AfterstateEnv):
    """`BigTetris-Moves-v0`. `TetrisEnv` describes its observation, reward, episode end and arguments.

    ## Actions
    An index into the list of moves: every place where keys can lock the piece, with its spin, straight
    drops first. A dict observation has "moves", a row of (hold, orientation, row, column, spin) for each
    action. The list has room for `max_moves`, and `info["moves_cut"]` says whether there were more.
    With `tap_frames=n`, time runs, and only what presses at least n frames apart can reach is listed.
    A masked action is still played, and `info["illegal_action"]` is then true.
    """

    actions = "moves"
    _READ_ONLY = (*TetrisEnv._READ_ONLY, "max_moves", "tap_frames")

    @property
    def max_moves(self) -> int:
        return self._stepper.config.action_count

    @property
    def tap_frames(self) -> int | None:
        return self._stepper.config.tap_frames
