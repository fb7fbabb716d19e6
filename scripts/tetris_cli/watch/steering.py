"""The way of a piece to its lock. In a match a turn takes no time, so this is only for the eye."""

from __future__ import annotations

import dataclasses
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_agents.move_agent import MoveAgent
from tetris_env import Action, Game, Placement, Rules, Snapshot
from tetris_env.replays.words import KEY_WORDS
from tetris_env.rules import LIMITS
from tetris_env.scene import Scene

ROWS_IN_A_POSE = 4
"""Of a long soft drop."""


class Pose(NamedTuple):
    key: str
    """The word of the key that led to it."""
    scene: Scene


class Steering:
    """Presses the path finder's keys on a copy of the game, in which time stands still."""

    def __init__(self, rules: Rules) -> None:
        self._copy = Game(rules.replace(gravity_steps=0, lock_delay_steps=LIMITS["lock_delay_steps"][1]), 0)

    def poses(self, game: Game, action: int) -> list[Pose]:
        """Those before the lock; none for a move that loses, or a drop that no keys reach."""
        goal: Placement = game.decode(action, game.actions)
        copy, scene, pilot = self._copy, game.scene(), _Pilot(goal)
        copy.restore_state(Snapshot.from_dict(game.clone_state().to_dict() | {"rules": copy.rules.to_dict()}))
        poses: list[Pose] = []
        drops = 0
        while not copy.press(key := pilot.act(copy)).locked and not copy.over:
            drops = drops + 1 if key == Action.SOFT_DROP else 0
            if drops and (drops - 1) % ROWS_IN_A_POSE:
                poses.pop()
            poses.append(Pose(KEY_WORDS[Action(key)], dataclasses.replace(copy.scene(), rules=scene.rules)))
        return poses if poses and set(poses[-1].scene.ghost) == set(goal.cells) else []


class _Pilot(MoveAgent):
    def __init__(self, goal: Placement) -> None:
        self._goal = goal.hold, goal.cells, goal.spin

    def rate_moves(self, game: Game) -> NDArray[np.float64]:
        ratings = np.zeros(game.action_count("moves"))
        for move in game.placements("moves"):
            ratings[move.action] = (move.hold, move.cells, move.spin) == self._goal
        return ratings
