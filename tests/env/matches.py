"""Matches set up from pictures."""

import numpy as np

from tetris_env import Snapshot
from tetris_env.versus import Match, MatchSnapshot

VERSUS = "BigTetris-Versus-v0"

FOUR_ROWS = {"board": ["#.........", *["#########."] * 4], "queue": "IIII"}
TWO_ROWS = {"board": ["#.........", *["#########."] * 2], "queue": "IIII"}
NO_ROW = {"queue": "IIIIIIII"}
INTO_THE_WELL, FLAT = 19, 0
"""Placements of an I, on a board 10 wide."""

# A match on this small board is soon over, and nearly every lock that clears a row sends garbage.
SHORT = {"width": 5, "height": 7, "attack_table": {"plain": [0, 2, 3]}}


def with_pending(snapshot, *rows):
    pairs = zip(snapshot.players, rows, strict=True)
    return MatchSnapshot([Snapshot.from_dict(game.to_dict() | {"pending": count}) for game, count in pairs])


def staged_match(first, second, pending=(0, 0), **keywords):
    match = Match(actions="placements", **keywords)
    match.reset(0, {"player_0": first, "player_1": second})
    match.restore_state(with_pending(match.clone_state(), *pending))
    return match


def low_move(game):
    """A tidy player by either kind of action, which clears rows and so attacks."""
    values = game.afterstate_features(None, game.actions)[:, :6].astype(float) @ [-1, 1, -1, -1, -4, -1]
    return int(np.argmax(np.where(game.action_masks(game.actions), values, -np.inf)))
