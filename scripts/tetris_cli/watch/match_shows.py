"""A match by turns to watch: what every one has, and one between two agents."""

from __future__ import annotations

import contextlib
from abc import abstractmethod
from collections.abc import Sequence

from tetris_agents.agent import Forfeit, Suggestion
from tetris_agents.playing.match_play import MatchPlay
from tetris_cli.arcade.commentary import SUGGESTIONS
from tetris_cli.watch.fallbacks import compile_fallbacks
from tetris_cli.watch.shows import STEP_MS, Show
from tetris_cli.watch.steering import Pose, Steering
from tetris_env import Action, Game
from tetris_env.game import Outcome
from tetris_env.render import Theme
from tetris_env.render.view import verdicts
from tetris_env.replays.matches import MatchReplay, SeatRecord
from tetris_env.replays.words import KEY_WORDS
from tetris_env.support.text import printable
from tetris_env.versus import Match


class MatchShow(Show):
    """Both players choose, their pieces are seen on their way, and then the turn is played."""

    seeds: tuple[int, int]
    forfeits: Sequence[str | None]
    """The reason of each seat that has given up."""
    poses_shown: int
    """In this turn."""
    _chosen: tuple[int, int] | None
    _ways: list[list[Pose]] | None
    """The poses of this turn, for each seat."""

    def __init__(self, match: Match, names: Sequence[str], cap: int, theme: Theme) -> None:
        self.match, self.names, self.theme = match, names, theme
        self.player = printable(" against ".join(names))
        self._cap = cap
        self._steering = Steering(match.rules)
        self._steering.poses(match.games[0], 0)  # These two compile now, and not in the midst of the show.
        match.play(0, 0)

    @property
    def finished(self) -> bool:
        return self.match.ended

    @property
    def wait_ms(self) -> float:
        return STEP_MS["keys"]

    @property
    def progress(self) -> str:
        first, second = self.match.games
        return f"turns {self.match.turns:,}, attack {first.attack:,} to {second.attack:,}"

    @property
    def summary(self) -> str:
        result, *forfeits = self.notes(self.names) or ["stopped"]
        heading = f"{self.player}, seed {self.seeds[0]}, {result}: {self.progress}"
        return "\n".join(map(printable, [heading, *forfeits]))

    def notes(self, names: Sequence[str]) -> tuple[str, ...]:
        """The result, and the reason of each forfeit. Nothing until the match has ended."""
        if not self.match.ended:
            return ()
        if names[0] == names[1]:
            names = f"{names[0]} (left)", f"{names[1]} (right)"
        reasons = zip(names, self.forfeits, strict=True)
        forfeits = (f"{name} forfeited: {reason}" for name, reason in reasons if reason is not None)
        return "a draw" if self.match.winner is None else f"{names[self.match.winner]} wins", *forfeits

    @property
    def verdicts(self) -> list[str]:
        if self.match.ended and not self.match.over:
            return ["DRAW", "DRAW"]
        both = zip(verdicts(self.match.scenes()), self.forfeits, strict=True)
        return [verdict if reason is None else "FORFEIT" for verdict, reason in both]

    def poses(self) -> list[Pose]:
        """What each seat shows now."""
        shown = [way[: self.poses_shown] for way in self._ways or ([], [])]
        key = KEY_WORDS[Action.HARD_DROP] if self.match.turns else ""
        return [
            way[-1] if way else Pose(key, scene)
            for way, scene in zip(shown, self.match.scenes(), strict=True)
        ]

    def step(self, steer: bool) -> tuple[Outcome, Outcome] | None:
        """Press a key on each board, or else play the turn and return what it did."""
        if (chosen := self._choice()) is None:
            return None
        if steer and self.poses_shown < self._pose_count(chosen):
            self.poses_shown += 1
            return None
        outcomes = self._play_turn(chosen)
        self._begin_turn()
        return outcomes

    def replay(self) -> MatchReplay:
        """The match so far."""
        first, second = (
            SeatRecord(
                self.names[seat],
                self.seeds[seat],
                game.lines,
                game.attack,
                game.over,
                self.forfeits[seat],
                self._actions_of(seat),
            )
            for seat, game in enumerate(self.match.games)
        )
        return MatchReplay(self.match.rules, self.theme, self.match.actions, self._cap, (first, second))

    @abstractmethod
    def _choose(self) -> tuple[int, int] | None:
        """Both actions of this turn; `None` if a forfeit ends the match."""

    @abstractmethod
    def _play_turn(self, actions: tuple[int, int]) -> tuple[Outcome, Outcome]: ...

    @abstractmethod
    def _actions_of(self, seat: int) -> tuple[int, ...]:
        """Those played so far."""

    def _choice(self) -> tuple[int, int] | None:
        self._chosen = self._chosen or self._choose()
        return self._chosen

    def _pose_count(self, actions: tuple[int, int]) -> int:
        self._ways = self._ways or list(map(self._steering.poses, self.match.games, actions))
        return max(map(len, self._ways))

    def _begin_turn(self) -> None:
        self._chosen = self._ways = None
        self.poses_shown = 0


class AgentMatchShow(MatchShow):
    is_live = True

    def __init__(self, play: MatchPlay, cap: int, theme: Theme, seeds: tuple[int, int]) -> None:
        super().__init__(play.match, [seat.agent.name for seat in play.seats], cap, theme)
        self._play = play
        self._begin(seeds)
        self.suggestions()  # An agent that cannot play says so now, and one that compiles does.
        for seat in play.seats:
            if seat.agent.actions == "keys":
                compile_fallbacks(seat.agent, Game(play.match.rules, 0))

    def again(self) -> None:
        self._begin((self.seeds[0] + 2, self.seeds[1] + 2))

    def suggestions(self) -> tuple[Suggestion, ...]:
        """Those of the first seat. It chooses first, so that a forfeit is not met twice."""
        if self.finished or self._choice() is None:
            return ()
        with contextlib.suppress(Forfeit):
            return tuple(self._play.seats[0].suggest(self.match, 0, SUGGESTIONS))
        return ()

    def _begin(self, seeds: tuple[int, int]) -> None:
        self._turns: list[tuple[int, int]] = []
        self._play.reset(seeds)
        self.seeds, self.forfeits = seeds, self._play.forfeits
        self._begin_turn()

    def _choose(self) -> tuple[int, int] | None:
        return self._play.choose()

    def _play_turn(self, actions: tuple[int, int]) -> tuple[Outcome, Outcome]:
        self._turns.append(actions)
        return self.match.play(*actions)

    def _actions_of(self, seat: int) -> tuple[int, ...]:
        return tuple(turn[seat] for turn in self._turns)
