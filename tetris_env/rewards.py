"""Rewards: a weighted sum of what happened at a lock, or the change in score."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass

from tetris_env.support.checks import choose, finite_number

REFERENCE_WIDTH = 20


@dataclass(frozen=True)
class RewardWeights:
    """The "shaped" reward. Each weight multiplies its quantity, so penalties are negative.

    Only a lock or the end of the game has a reward, so stalling earns nothing. The four terms that come
    with every piece are also multiplied by 20 / width, since a piece is worth fewer rows on a wider board.
    """

    lines: float = 1.0
    """Rows cleared."""
    multi_line: float = 0.25
    """n (n - 1) / 2, for n rows cleared at once."""
    piece: float = 0.1
    """1 for each piece locked."""
    holes: float = -0.4
    """The change in holes over the step, rising garbage included; uncovering one refunds it."""
    bumpiness: float = -0.02
    """The change over the step in the summed height differences of adjacent columns."""
    landing_height: float = -0.05
    """How far the piece's lowest cell rests above the mean column height; 0 if it is below."""
    game_over: float = -5.0
    """1 on the step that loses the game."""

    def __post_init__(self) -> None:
        for name, value in dataclasses.asdict(self).items():
            object.__setattr__(self, name, finite_number(f"The reward weight {name}", value))


@dataclass(frozen=True)
class MatchWeights(RewardWeights):
    """The reward of a match, as `resolve_match_reward` makes it."""

    score: float = 0.0
    attack: float = 0.0
    """The lock's attack, before any cancelling."""
    win: float = 1.0
    """1 on the turn that wins the match, and -1 on the one that loses it."""


Reward = str | RewardWeights | Mapping[str, float]

REWARD_TERMS = tuple(field.name for field in dataclasses.fields(RewardWeights))
_ALL_TERMS = tuple(field.name for field in dataclasses.fields(MatchWeights))
_PER_PIECE_TERMS = ("piece", "holes", "bumpiness", "landing_height")
_UNSHAPED = ("lines", "score")


def resolve_reward(reward: Reward) -> str | RewardWeights:
    """Return "lines", "score", or all the weights of a shaped reward."""
    if isinstance(reward, RewardWeights):
        return reward
    if isinstance(reward, Mapping):
        return RewardWeights(**{choose("A reward weight", k, REWARD_TERMS): v for k, v in reward.items()})
    name = choose("reward (unless it is a RewardWeights or a dict)", reward, ("shaped", *_UNSHAPED))
    return name if name in _UNSHAPED else RewardWeights()


def resolve_match_reward(reward: Reward) -> MatchWeights:
    """Any reward but "win" is added to the match's result. A weight that a dict leaves out is 0."""
    if isinstance(reward, RewardWeights):
        given = dataclasses.asdict(reward)
    elif isinstance(reward, Mapping):
        given = {choose("A reward weight", name, _ALL_TERMS): value for name, value in reward.items()}
    else:
        name = choose(
            "reward (unless it is a RewardWeights or a dict)", reward, ("win", "shaped", *_UNSHAPED)
        )
        given = dataclasses.asdict(RewardWeights()) if name == "shaped" else {name: 1.0}
    return MatchWeights(**dict.fromkeys(REWARD_TERMS, 0.0) | given)


def reward_terms(reward: Reward, width: int) -> dict[str, float]:
    """Return the factor of each quantity, `score` among them, on a board of this width."""
    resolved = resolve_reward(reward)
    given = {resolved: 1.0} if isinstance(resolved, str) else dataclasses.asdict(resolved)
    scales = dict.fromkeys(_PER_PIECE_TERMS, REFERENCE_WIDTH / width)
    return {name: given.get(name, 0.0) * scales.get(name, 1.0) for name in _ALL_TERMS}
