"""The agent that digs by a network's values."""

from tetris_agents.dig.rating import HOPELESS, dig_model, rate_by_digging
from tetris_agents.dig.stack import check_fit
from tetris_agents.placement.compiled import CompiledAgent
from tetris_agents.placement.lookahead import Scale, Workspace
from tetris_agents.placement.rated_drops import Rate, new_rated_drops
from tetris_agents.weights import Weights
from tetris_env.engine.api import new_state
from tetris_env.rules import Rules

_SCALE = Scale(lost=100 * HOPELESS, margin=1.0, is_log_risk=False)


class DigAgent(CompiledAgent):
    def _check(self, weights: Weights) -> None:
        dig_model(weights)

    def _prepare(self, rules: Rules) -> tuple[Rate, Workspace]:
        check_fit(rules)
        rated = new_rated_drops(2)
        rated["features"]["wanted"] = 0
        return rate_by_digging, Workspace(
            dig_model(self.weights_for(rules)), _SCALE, rated, new_state(rules, 1)
        )
