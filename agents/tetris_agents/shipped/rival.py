"""The built-in agent `rival`."""

import warnings
from typing import Any

from tetris_agents.agent import Playable, Suggestion, game_of
from tetris_agents.rival.agent import Rival
from tetris_agents.rival.inputs import mismatched_fields
from tetris_agents.shipped import shipped_weights
from tetris_agents.shipped.best import ShippedBest
from tetris_env.rules import Rules


class ShippedRival(Rival):
    """In games unlike those that its network was trained on, it plays as `search` does."""

    def __init__(self, name: str, nodes: int | None = None) -> None:
        super().__init__(name, shipped_weights("rival"), nodes)
        self._substitute = ShippedBest(name, looks_ahead=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return ShippedRival, (self.name, self.nodes)

    def act(self, env: Playable) -> int:
        return self._substitute.act(env) if _needs_substitute(env) else super().act(env)

    def suggest(self, env: Playable, count: int = 3) -> list[Suggestion]:
        if _needs_substitute(env):
            return self._substitute.suggest(env, count)
        return super().suggest(env, count)


def unlike_its_game(rules: Rules) -> list[str]:
    """What these rules have that `rival` was not made for."""
    causes = [f"another {name}" for name in mismatched_fields(rules)]
    # Its plans rely on the preview, and on holding garbage back by clearing rows.
    if not rules.preview:
        causes.append("no preview")
    if rules.garbage_every:
        causes.append("timed garbage")
    return causes


def _needs_substitute(env: Playable) -> bool:
    game = game_of(env)
    causes = unlike_its_game(game.rules)
    if game.actions == "placements":  # They also rely on spins.
        causes.append("only straight drops")
    if causes:
        warnings.warn(
            f"rival is made for the guideline game by moves or keys, and this game has {causes[0]}, "
            "so the agent search plays in its place. The tasks of rival are attack and versus.",
            stacklevel=1,  # One place, so that it is shown once.
        )
    return bool(causes)
