"""One game, without Gymnasium: what the keyboard game, replays and agents work on."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tetris_env.actions import Button, Placement
from tetris_env.core.action_kinds import ActionKind, action_kind
from tetris_env.core.batch_state import BatchState
from tetris_env.core.step_config import StepConfig, checked_tap_frames
from tetris_env.core.stepper import Stepper, stepper_for
from tetris_env.engine.game.keys import FALL
from tetris_env.engine.game.move_list import Move
from tetris_env.engine.game.tables import SpecOptions
from tetris_env.engine.tap_routes import route_to
from tetris_env.rules import Rules, resolve_rules
from tetris_env.rules.piece_sets import MAX_SIDE
from tetris_env.rules.read_only import ReadOnlySettings
from tetris_env.scene import Scene
from tetris_env.snapshot import Snapshot
from tetris_env.support.checks import whole_number
from tetris_env.support.moved import renamed
from tetris_env.support.seeds import key_for

__all__ = ["ActionKind", "Game", "Outcome", "Snapshot", "action_kind"]

_Result = TypeVar("_Result")


class Outcome(NamedTuple):
    """What one move did."""

    moved: bool
    """The piece moved, turned or was swapped."""
    locked: bool
    cleared_rows: tuple[int, ...]
    """The rows that were removed, numbered as they stood before, from the top."""
    over: bool


class Game(ReadOnlySettings):
    """A game that is ready to play. The same seed gives the same game as `reset(seed=...)` on any id."""

    _READ_ONLY = ("rules", "actions", "obs_type", "over", "lines", "score", "pieces", "resting", "tap_frames")
    actions = "keys"
    """With `obs_type`, how an agent plays this game: as its environment is played, if it has one."""
    obs_type = "board"
    _env_stepper: Stepper | None = None

    def __init__(
        self, rules: str | Rules = "big", seed: int | None = None, *, tap_frames: int | None = None
    ) -> None:
        """`tap_frames` limits its moves, as it does those of `BigTetris-Moves-v0`."""
        rules = resolve_rules(rules)
        tap_frames = checked_tap_frames(tap_frames, rules)
        self._attach(BatchState(rules, 1, options=SpecOptions(tap_frames=tap_frames)))
        self._stepper().reset([key_for(seed)])

    @classmethod
    def of(cls, stepper: Stepper) -> Game:
        """Return a view of an environment's one game."""
        game = cls.__new__(cls)
        game.actions, game.obs_type = stepper.config.kind.name, stepper.config.obs_type
        game._env_stepper = stepper
        game._attach(stepper.batch)
        return game

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(
            renamed(attributes, games="_batch", _batches="_steppers"), _steppers={}, _built=True
        )

    def _attach(self, batch: BatchState) -> None:
        self._built = False
        self._batch = batch
        self._steppers: dict[tuple[str, str], Stepper] = {}
        self._built = True

    def _stepper(self, actions: str = "keys", obs_type: str = "board") -> Stepper:
        if (actions, obs_type) not in self._steppers:
            self._steppers[actions, obs_type] = stepper_for(self._batch, actions, obs_type)
        return self._steppers[actions, obs_type]

    def _own_stepper(self) -> Stepper:
        return self._env_stepper or self._stepper()

    @property
    def rules(self) -> Rules:
        return self._batch.rules

    @property
    def tap_frames(self) -> int | None:
        return self._batch.options.tap_frames

    @property
    def max_lines(self) -> int | None:
        """The lines at which its environment ends the episode, if it has such a limit."""
        return self._env_stepper.config.max_lines if self._env_stepper else None

    @property
    def over(self) -> bool:
        return bool(self._batch.field(0, "over"))

    @property
    def lines(self) -> int:
        return int(self._batch.field(0, "lines"))

    @property
    def score(self) -> int:
        return int(self._batch.field(0, "score"))

    @property
    def pieces(self) -> int:
        """How many pieces have locked."""
        return int(self._batch.field(0, "pieces"))

    @property
    def attack(self) -> int:
        """The garbage rows that its locks have earned, before any cancelling."""
        return int(self._batch.field(0, "attack"))

    @property
    def pending(self) -> int:
        """The garbage rows that an opponent has sent, and that have yet to rise."""
        return int(self._batch.field(0, "pending"))

    @property
    def opponent(self) -> Game | None:
        """In a match, the game of the other seat."""
        return None

    @property
    def has_piece(self) -> bool:
        """Whether a piece is falling. None is once the game is over, or during an entry delay."""
        return self._batch.has_piece(0)

    @property
    def resting(self) -> bool:
        """Whether there is a falling piece, and it can fall no further."""
        scene = self.scene()
        return bool(scene.falling) and scene.falling == scene.ghost

    def step_counts(self) -> tuple[int, int]:
        """The steps since the game was reset, and since the last lock."""
        return self._batch.field(0, "steps"), self._batch.field(0, "piece_steps")

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Start a new game: that of the seed, or else the next episode. Options are the environments'."""
        self._stepper().reset(
            [key_for(seed) if seed is not None or not self._batch.started else None], options
        )

    def press(self, action: int) -> Outcome:
        """Play one step of `BigTetris-v0`."""
        stepper = self._stepper()
        return self._play(stepper, stepper.checked_action(action))

    def fall(self) -> Outcome:
        """Let the piece fall one row, as gravity does. With `gravity_steps=0`, a clock can call this."""
        return self._play(self._stepper(), FALL)

    def place(self, action: int) -> Outcome:
        """Play one step of `BigTetris-Placement-v0`."""
        stepper = self._stepper("placements")
        return self._play(stepper, stepper.checked_action(action))

    def move(self, action: int) -> Outcome:
        """Play one step of `BigTetris-Moves-v0`."""
        stepper = self._stepper("moves")
        return self._play(stepper, stepper.checked_action(action))

    def frame(self, buttons: int = 0) -> Outcome:
        """Play one step of `BigTetris-Frames-v0`: a frame in which this sum of `Button`s is held."""
        stepper = self._stepper("frames")
        return self._play(stepper, stepper.checked_action(buttons))

    def _play(self, stepper: Stepper, action: int) -> Outcome:
        with self._batch.lock:
            stepper.play_one(action)
            return self._outcome()

    def _outcome(self) -> Outcome:
        game = self._batch.arrays.games[0]
        bits, landing_row = int(game["cleared_bits"]), self.rules.rows - 1 - int(game["landing"])
        rows = (
            tuple(landing_row - rise for rise in reversed(range(MAX_SIDE)) if bits >> rise & 1)
            if bits
            else ()
        )
        return Outcome(bool(game["moved"]), bool(game["locked"]), rows, bool(game["over"]))

    def observe(self, obs_type: str = "board", actions: str = "keys") -> Any:
        """Return what an environment with this `obs_type`, played by these actions, would show."""
        return self._stepper(actions, obs_type).observe_one()

    def env_observation(self) -> Any:
        """Return what its own environment shows, named afterstate features included."""
        return self._own_stepper().observe_one()

    def env_observation_space(self) -> Any:
        return self._own_stepper().config.observation.space

    def afterstate_features(
        self, names: Sequence[str] | None = None, actions: str = "placements"
    ) -> NDArray[np.float32]:
        """Return these features, or else the usual ten, for each placement or move; 0 for a masked one.

        "reward" is that of its environment, or else the default reward.
        """
        kind = self._locking_kind(actions)
        features: NDArray[np.float32] = self._own_stepper().afterstate_features(names, kind)[0]
        return features

    def afterstate_boards(self, actions: str = "placements") -> NDArray[np.uint8]:
        """Return the board that each placement or move leaves; all zero for a masked one."""
        boards: NDArray[np.uint8] = self._batch.afterstate_boards(self._locking_kind(actions))[0]
        return boards

    def action_masks(self, actions: str = "keys") -> NDArray[np.bool_]:
        """Which actions of this kind are worth taking now. It is never all false."""
        return self._batch.masks(action_kind(actions)).reshape(-1)

    def placements(self, actions: str = "placements") -> list[Placement]:
        """Return a `Placement` for each unmasked action; none once the game is over."""
        return self._batch.placements(0, self._locking_kind(actions))

    def _locking_kind(self, actions: str) -> ActionKind:
        if (kind := action_kind(actions)).steers:
            raise ValueError(
                f'An action of {actions!r} is not a placement; give actions="placements" or "moves".'
            )
        return kind

    def decode(self, action: int, actions: str) -> Any:
        """Return what an action of this kind stands for now: an `Action`, a `Button` or a `Placement`."""
        action = whole_number("action", action, 0, self.action_count(actions) - 1)
        return self._batch.decode(action_kind(actions), [action])[0]

    def frames_for(self, action: int) -> list[Button]:
        """Return the buttons of each frame, up to the lock, that play this action of moves.

        The game must have `tap_frames`, and the presses keep to it.
        """
        return list(map(Button, self.route_to(action)[:, -1].tolist()))

    def route_to(self, action: int, holds_down: bool = False) -> NDArray[np.int32]:
        """For code written with `engine.api`: each frame of `frames_for`, after its `ROUTE_FIELDS`."""
        if self.tap_frames is None:
            raise ValueError("Frames may not reach a move of a game without tap_frames. Give it tap_frames.")
        action = whole_number("action", action, 0, self.action_count("moves") - 1)
        with self._batch.lock:
            if not (listed := self.listed_moves().tolist()):
                raise ValueError("No piece is falling, so an action stands for no move.")
            return self.call(route_to, self._batch.scratch, Move(*listed[action % len(listed)]), holds_down)

    def copy_by_moves(self, tap_frames: int) -> Game:
        """Return the position as a game by moves, with the reward and `max_lines` of its environment."""
        own = self._own_stepper().config
        config = StepConfig(
            self.rules, "moves", reward=own.reward, max_lines=own.max_lines, tap_frames=tap_frames
        )
        copy = Game.of(Stepper(BatchState(self.rules, 1, self._batch, config.spec_options), config))
        copy.restore_state(self.clone_state())
        return copy

    def action_count(self, actions: str) -> int:
        """The size of this kind's action space. By moves it is the `max_moves` of the game's environment."""
        return self._batch.action_count(action_kind(actions))

    def call(self, function: Callable[..., _Result], *arguments: Any) -> _Result:
        """For code written with `engine.api`: return `function(specs, state, *arguments)`.

        No other thread uses the game meanwhile.
        """
        return self._batch.call(function, *arguments)

    def listed_moves(self) -> NDArray[np.int64]:
        """For code written with `engine.api`: a row with the fields of `Move` for each listed move."""
        return self._batch.listed_moves()

    def require_started(self) -> None:
        """An environment's game begins only at its first `reset`."""
        self._batch.require_started()

    def scene(self) -> Scene:
        return self._batch.scene(0)

    def clone_state(self) -> Snapshot:
        return self._batch.snapshot_one()

    def restore_state(self, snapshot: Snapshot, seed: int | None = None) -> None:
        """Go back to a snapshot. A seed redraws the pieces beyond the preview, the spawns and the garbage."""
        self._batch.restore_one(snapshot, None if seed is None else key_for(seed))
