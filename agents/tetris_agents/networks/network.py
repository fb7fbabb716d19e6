"""A trained actor as a weights file of kind "network", and which rules it can play."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from tetris_agents.networks.afterstate_view import AfterstateView
from tetris_agents.networks.board_view import BoardView
from tetris_agents.networks.layers import Layer, check_layers, pack_layers, unpack_layers
from tetris_agents.networks.move_view import MoveView
from tetris_agents.networks.pixel_view import ROUTE_COUNT, SHAPE_SIZE, PixelView
from tetris_agents.networks.scorer_inputs import Floats
from tetris_agents.weights import AGENT_KINDS, Weights
from tetris_env.env import TetrisEnv
from tetris_env.game import action_kind
from tetris_env.rules import Rules
from tetris_env.rules.pieces import turnings
from tetris_env.rules.shapes import Shape
from tetris_env.support.checks import choose

KIND = "network"
SCORED = ("afterstates", "board")
"""The observation types whose network rates the game's own drops. The others' gives each action a logit."""

_LAYOUT_FIELDS = ("width", "height", "hidden_rows", "piece_set", "rotation", "preview", "hold")


class PixelParts(NamedTuple):
    """What a scorer of pixels has besides the layers for its patches."""

    shape_weight: Floats  # (cells of a shape, outputs of the layers)
    route_logits: Floats  # (kinds of route, actions)


@dataclass(frozen=True)
class Network:
    actions: str
    obs_type: str
    rules: Rules
    """Those that it was trained on."""
    layers: Sequence[Layer]
    pixel_parts: PixelParts | None = None

    def to_weights(self) -> Weights:
        arrays, layers = pack_layers(self.layers)
        settings = {"actions": self.actions, "obs_type": self.obs_type, "rules": self.rules.to_dict()}
        if self.pixel_parts is not None:
            arrays |= self.pixel_parts._asdict()
        return Weights(KIND, arrays, settings | {"layers": layers})

    @classmethod
    def from_weights(cls, weights: Weights) -> Self:
        """Anything that would not run raises `ValueError` here."""
        choose("The kind of an agent's weights", weights.kind, AGENT_KINDS)
        given = weights.settings
        rules = Rules.from_dict(given.get("rules"))
        env: Any = TetrisEnv(rules, actions=given.get("actions", ""), obs_type=given.get("obs_type", ""))
        layers, parts = unpack_layers(weights), None
        if env.obs_type == "afterstates":
            check_layers(layers, (AfterstateView.input_size,), AfterstateView.output_size)
        elif env.obs_type == "board":
            view = MoveView if env.actions == "moves" else BoardView
            check_layers(layers, (view.input_size,), 4 * len(rules.piece_names))
        elif (
            env.obs_type == "pixels" and "shape_weight" in weights.arrays and action_kind(env.actions).steers
        ):
            check_layers(layers, (PixelView.input_size,), PixelView.output_size)
            parts = PixelParts(
                weights.array("shape_weight", (SHAPE_SIZE, PixelView.output_size)),
                weights.array("route_logits", (ROUTE_COUNT, int(env.action_space.n))),
            )
        else:
            *sides, channels = env.observation_space.shape
            check_layers(layers, (channels, *sides), int(env.action_space.n))
        return cls(env.actions, env.obs_type, rules, layers, parts)

    def layers_for(self, rules: Rules) -> Sequence[Layer]:
        """The layers with which to play under these rules. Raises `ValueError` if there are none."""
        if self.obs_type == "afterstates":
            return self.layers
        if self.obs_type == "board":
            known, needed = _forms(self.rules), _forms(rules)
            if not set(needed) <= set(known):
                raise ValueError(
                    f"it learnt the pieces {self.rules.piece_names} from the board, and these rules have "
                    "other shapes"
                )
            *hidden, last = self.layers
            outputs = [known.index(shape) for shape in needed]
            return [*hidden, last._replace(weight=last.weight[outputs], bias=last.bias[outputs])]
        for name in _LAYOUT_FIELDS:
            if (trained := getattr(self.rules, name)) != (given := getattr(rules, name)):
                raise ValueError(f'it learnt from "{self.obs_type}" with {name} {trained!r}, not {given!r}')
        kind = action_kind(self.actions)
        if kind.by_frames and (trained := kind.count(self.rules)) != (given := kind.count(rules)):
            raise ValueError(f"it learnt {trained} actions, and the hard_drop of this timing makes {given}")
        return self.layers


def _forms(rules: Rules) -> list[Shape]:
    return [shape for turning in turnings(rules.piece_set, rules.rotation) for shape in turning.shapes]
