"""SB3 policies in which all drops share one scorer."""

from collections.abc import Sequence
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor

from tetris_agents.networks.afterstate_view import AfterstateView
from tetris_agents.networks.board_view import BoardView
from tetris_agents.networks.frame_view import FrameView
from tetris_agents.networks.key_table import KeyTable
from tetris_agents.networks.match_view import MatchView
from tetris_agents.networks.move_view import MoveView
from tetris_agents.networks.pixel_view import PixelView
from tetris_agents.networks.scorer_inputs import INVALID_SCORE, View
from tetris_agents.sb3.scorer import PixelScorer, Scorer
from tetris_agents.support.named_columns import named_columns
from tetris_env import Action, Button, Rules
from tetris_env.features import PARTS_ATTRIBUTE
from tetris_env.game import action_kind
from tetris_env.rules import resolve_rules

BOARD_HIDDEN = (32,)
_STEERING_COUNTS = (Action.HOLD, len(Action), Button.DROP, Button.HOLD, 2 * Button.HOLD)  # of actions
_WRONG_ID = (
    "KeyPolicy is for BigTetris-v0 and BigTetris-Frames-v0, and PlacementPolicy for "
    "BigTetris-Placement-v0 and BigTetris-Moves-v0."
)
_WRONG_ALGORITHM = (
    "KeyPolicy is for PPO, and PlacementPolicy for MaskablePPO (from sb3_contrib import MaskablePPO). "
    'For DQN, use "MlpPolicy" with obs_type="features", or the afterstate DQN in scripts/train_dqn.py.'
)


class _ScorerPolicy(BasePolicy):
    """Puts a `Scorer` in place of SB3's feature extractor and heads, which see one flat vector."""

    _ACTIONS: str
    action_dist: Any

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        lr_schedule: Schedule,
        rules: str | Rules | None = None,
        net_arch: Sequence[int] | None = None,
        **kwargs: Any,
    ) -> None:
        assert isinstance(action_space, spaces.Discrete)
        self._rules = rules
        self._action_count = int(action_space.n)
        self._view = self._view_of(observation_space)
        if "use_sde" in kwargs and isinstance(self, MaskableActorCriticPolicy):  # Only PPO and A2C pass it.
            raise ValueError(_WRONG_ALGORITHM)
        if net_arch is None:
            net_arch = BOARD_HIDDEN if isinstance(self._view, BoardView | MatchView) else ()
        self._hidden = list(net_arch)
        if "buttons" in getattr(observation_space, "spaces", ()):
            self._view = FrameView(self._view, self._action_count)
        super().__init__(observation_space, action_space, lr_schedule, self._hidden, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name == "q_net":  # The first thing that DQN asks of its policy.
            raise AttributeError(_WRONG_ALGORITHM)
        return super().__getattr__(name)

    def _view_of(self, space: spaces.Space[Any]) -> View:
        parts: dict[str, Any] = space.spaces if isinstance(space, spaces.Dict) else {}
        kind = action_kind(self._ACTIONS)
        if kind.steers and len(space.shape or ()) == 3:
            return self._pixel_view(space)
        if "valid" not in parts and "board" not in parts:
            further = ', or "pixels"' if kind.steers else ""
            raise ValueError(f'{type(self).__name__} needs obs_type="afterstates" or "board"{further}.')
        by_frames = "buttons" in parts
        if by_frames and self._action_count != parts["buttons"].n:
            raise ValueError(f"{type(self).__name__} needs the game's own actions, not a wrapper's.")
        # The observation gives away frames and moves. Keys and placements are told apart by their count.
        is_known = by_frames or "moves" in parts
        if not (kind.steers == by_frames if is_known else kind.can_have_count(self._action_count)):
            raise ValueError(_WRONG_ID)
        if "valid" in parts:
            slots, hold = parts["valid"].shape[0], self._action_count > (Button if by_frames else Action).HOLD
            lowest = parts["features"].low.reshape(slots, -1)[0] if named_columns(space) else None
            if summary_parts := getattr(parts.get("player"), PARTS_ATTRIBUTE, None):
                return MatchView(slots, lowest, summary_parts)
            return AfterstateView(slots, keys=kind.steers, hold=hold, lowest=lowest)
        if "moves" in parts:
            return MoveView(int(parts["piece"].n))
        if not kind.steers:
            return BoardView(int(parts["piece"].n), None)
        rules = resolve_rules(self._rules or "big")
        if (rules.width, len(rules.piece_names)) != (parts["board"].shape[1], parts["piece"].n):
            raise ValueError(
                'On these boards KeyPolicy needs their rules: policy_kwargs={"rules": env.rules}.'
            )
        return BoardView(len(rules.piece_names), KeyTable(rules))

    def _pixel_view(self, space: spaces.Space[Any]) -> PixelView:
        if self._action_count not in _STEERING_COUNTS:
            raise ValueError(_WRONG_ID)
        view = PixelView(resolve_rules(self._rules or "big"))
        *sides, channels = view.image_shape
        if space.shape not in (view.image_shape, (channels, *sides)):
            raise ValueError(
                f"KeyPolicy expects images of the shape {view.image_shape}, not {space.shape}. It needs them "
                'as the game draws them, and their rules: policy_kwargs={"rules": env.rules}.'
            )
        return view

    def _build(self, lr_schedule: Schedule) -> None:
        scorer = PixelScorer if isinstance(self._view, PixelView) else Scorer
        self.scorer = scorer(self._view, self._action_count, self._hidden)
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"rules": self._rules}

    def _logits_and_values(
        self, obs: Any, action_masks: Any, deterministic: bool = False
    ) -> tuple[Tensor, Tensor]:
        logits, values = self.scorer(obs, best_only=deterministic)
        if action_masks is not None:  # far cheaper than the distribution's own masking
            masks = torch.as_tensor(action_masks, device=logits.device).reshape(logits.shape)
            logits = logits.masked_fill(masks == 0, INVALID_SCORE)
        return logits, values

    def _distribution_and_values(
        self, obs: Any, action_masks: Any, deterministic: bool = False
    ) -> tuple[Any, Tensor]:
        logits, values = self._logits_and_values(obs, action_masks, deterministic)
        return self.action_dist.proba_distribution(action_logits=logits), values

    def forward(
        self, obs: Any, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._distribution_and_values(obs, action_masks, deterministic)
        actions = distribution.get_actions(deterministic=deterministic)
        return actions, values, distribution.log_prob(actions)

    def _predict(self, observation: Any, deterministic: bool = False, action_masks: Any = None) -> Tensor:
        return self.forward(observation, deterministic, action_masks)[0]

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        logits, values = self._logits_and_values(obs, action_masks)
        logs = logits.log_softmax(1)  # A torch distribution would cost more than the network.
        return values, logs.gather(1, actions.long().reshape(-1, 1))[:, 0], -(logs.exp() * logs).sum(1)

    def get_distribution(self, obs: Any, action_masks: Any = None) -> Any:
        return self._distribution_and_values(obs, action_masks)[0]

    def predict_values(self, obs: Any) -> Tensor:
        return self._distribution_and_values(obs, None)[1]


class KeyPolicy(_ScorerPolicy, ActorCriticPolicy):
    """For `PPO` on BigTetris-v0: a key is as likely as all the drops that begin with it.

    A deterministic prediction is the first key of the best drop. The likeliest key tends to move back
    and forth. On BigTetris-Frames-v0 it taps each key's button, and holds down where there is no hard drop.

    `policy_kwargs` may give `net_arch`, the scorer's hidden layers. Under rules other than `big` they must
    give `rules`: on "board" for the pieces' widths and the jump between the walls, and on "pixels" for the
    size of the grid.
    """

    _ACTIONS = "keys"


class PlacementPolicy(_ScorerPolicy, MaskableActorCriticPolicy):
    """For `MaskablePPO` by placements or by moves. Its parameters fit a board of any size.

    `policy_kwargs` may give `net_arch`, the scorer's hidden layers.
    """

    _ACTIONS = "placements"
