"""PPO's own settings, and their defaults for each kind of action and observation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from tetris_agents.training.settings import check_ranges, with_options
from tetris_env.support.checks import whole_number


@dataclass(frozen=True)
class PPOOptions:
    """The names are SB3's. `bigtetris train --set NAME=VALUE` changes any of them."""

    n_envs: int = 256
    n_steps: int = 32
    """Steps of each game between two updates."""
    batch_size: int = 1024
    n_epochs: int = 1
    learning_rate: float = 0.01
    """At the start. It falls in a straight line, to 0 when the budget is spent."""
    gamma: float = 0.7
    """This and `gae_lambda` apply once a piece, by keys and frames too."""
    gae_lambda: float = 0.7
    ent_coef: float = 0.0
    clip_range: float = 0.2
    key_cost: float = 0.003
    """Taken from the reward for each key or frame, by the learner alone. It is not one of SB3's."""
    net_arch: tuple[int, ...] = ()
    """The sizes of the hidden layers."""

    def __post_init__(self) -> None:
        for name in ("n_envs", "n_epochs"):
            whole_number(name, getattr(self, name), 1, 1_000_000)
        whole_number("n_steps", self.n_steps, 2, 1_000_000)
        whole_number("batch_size (at most n_envs * n_steps)", self.batch_size, 2, self.n_envs * self.n_steps)
        for size in self.net_arch:
            whole_number("Each size in net_arch", size, 1, 4096)
        check_ranges(self, learning_rate=1, gamma=1, gae_lambda=1, ent_coef=1, clip_range=1, key_cost=1)


def chosen_options(defaults: PPOOptions, given: Mapping[str, Any]) -> PPOOptions:
    """The default `batch_size` shrinks to fit a smaller rollout."""
    sizes = with_options(replace(defaults, batch_size=2), given)
    return with_options(
        defaults, {"batch_size": min(defaults.batch_size, sizes.n_envs * sizes.n_steps), **given}
    )


_PLACEMENTS = PPOOptions(n_steps=16, batch_size=512, key_cost=0.0)

_BY_KEYS_OR_PLACEMENTS = {
    ("afterstates", "keys"): PPOOptions(n_envs=512, n_steps=16, batch_size=2048, learning_rate=0.02),
    ("afterstates", "placements"): _PLACEMENTS,
    ("board", "keys"): PPOOptions(n_envs=512, n_steps=64, batch_size=2048, gamma=0.85, net_arch=(32,)),
    ("board", "placements"): replace(_PLACEMENTS, learning_rate=0.02, net_arch=(32,)),
    ("features", "keys"): PPOOptions(learning_rate=0.003, net_arch=(64, 64)),
    ("features", "placements"): replace(
        _PLACEMENTS, n_steps=32, batch_size=2048, learning_rate=0.04, gamma=0.0, ent_coef=0.08
    ),
    ("pixels", "keys"): PPOOptions(learning_rate=0.004, gamma=0.8),
    ("pixels", "placements"): replace(_PLACEMENTS, n_envs=64, batch_size=256, learning_rate=0.0005),
}
_ALIKE = {"keys": "frames", "placements": "moves"}
DEFAULT_OPTIONS: Mapping[tuple[str, str], PPOOptions] = {
    **_BY_KEYS_OR_PLACEMENTS,
    **{(obs_type, _ALIKE[actions]): each for (obs_type, actions), each in _BY_KEYS_OR_PLACEMENTS.items()},
    ("afterstates", "frames"): PPOOptions(),  # 16 frames would hold too little of a piece.
}

# At the usual weights, long training by keys comes to accept holes faster than it digs them out. With only
# the holes dearer, it builds towers beside wells that no piece fits.
_CAREFUL = {"holes": -0.8, "bumpiness": -0.06, "landing_height": -0.15}
DEFAULT_REWARDS: Mapping[tuple[str, str], Mapping[str, float]] = {
    (obs_type, actions): _CAREFUL for obs_type in ("board", "pixels") for actions in ("keys", "frames")
}
