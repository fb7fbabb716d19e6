"""Two agents playing a match."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tetris_agents.agent import Agent, Forfeit
from tetris_agents.playing.seats import Seat, seat_for
from tetris_env.rules import RULE_FIELDS, Rules, resolve_rules
from tetris_env.tasks import Task
from tetris_env.versus import Match

_FOR_EACH_SEAT = ("obs_type", "afterstate_features", "max_moves", "reward")


def check_opponent(task: Task, opponent: object, wrappers: Sequence[object]) -> None:
    if task.is_match and opponent is None:
        raise ValueError('A match needs an opponent, such as --opponent bcts, or opponent="bcts" in Python.')
    if opponent is not None and not task.is_match:
        raise ValueError(f"The task {task.name} is played alone; for an opponent, give --task versus.")
    if task.is_match and wrappers:
        raise ValueError(
            "Wrappers are for one game alone, and a match has two. Give a function or an Agent that changes "
            "the observation itself."
        )


class MatchPlay:
    """`agents[0]` is the one that is measured or watched, and `agents[1]` its opponent.

    `env_kwargs` may have the "attack_table", and say what both are shown, unless they know that themselves.
    """

    def __init__(self, task: Task, agents: Sequence[Agent], env_kwargs: Mapping[str, Any]) -> None:
        shown = dict(env_kwargs)
        table = shown.pop("attack_table", None)
        if others := (shown.keys() | task.limits().keys()) - set(_FOR_EACH_SEAT):
            raise ValueError(
                f"A match cannot take {min(others)}. It takes the rules, attack_table, "
                f"{', '.join(_FOR_EACH_SEAT)}."
            )
        self.match = Match(task.rules, task.actions, 0, attack_table=table, max_pieces=task.max_pieces)
        self._players = [seat_for(agent, self.match, shown_to(agent, task.rules, shown)) for agent in agents]
        self.seats: Sequence[Seat] = self._players
        self.forfeits: list[str | None] = [None, None]
        """The reason of each seat that has given up."""

    def reset(self, seeds: tuple[int, int], swapped: bool = False) -> None:
        """The seeds go by seat. If `swapped`, the opponent has the first seat."""
        self.seats = self._players[::-1] if swapped else self._players
        self.forfeits = [None, None]
        self.match.reset(seeds)
        for seat, seed in enumerate(seeds):
            with self._noting_forfeit(seat):
                self.seats[seat].agent.reset(seed)
        self._resign()

    def choose(self) -> tuple[int, int] | None:
        """Return both actions for `match.play`; or `None` if a forfeit has ended the match."""
        actions = [0, 0]
        for seat in range(2):  # Both are asked, so that neither seat is the better one to fail in.
            with self._noting_forfeit(seat):
                actions[seat] = self.seats[seat].choose(self.match, seat)
        return None if self._resign() else (actions[0], actions[1])

    def play_turn(self) -> None:
        if not self.match.ended and (actions := self.choose()):
            self.match.play(*actions)

    @contextlib.contextmanager
    def _noting_forfeit(self, seat: int) -> Iterator[None]:
        try:
            yield
        except Forfeit as forfeit:
            self.forfeits[seat] = str(forfeit)

    def _resign(self) -> bool:
        if seats := [seat for seat, reason in enumerate(self.forfeits) if reason is not None]:
            self.match.resign(*seats)
        return bool(seats)


def shown_to(agent: Agent, rules: Rules, shown: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords for `seat_for`: these, unless the agent has its own."""
    own = dict(agent.env_kwargs)
    overrides = {name: own.pop(name) for name in RULE_FIELDS if name in own}
    if (needed := resolve_rules(own.pop("rules", rules), **overrides)) != rules:
        raise ValueError(f"{agent.name} needs other rules than the match's: its {needed.differences(rules)}.")
    return {**shown, **{name: own[name] for name in _FOR_EACH_SEAT if name in own}}
