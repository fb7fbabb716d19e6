"""A match to watch: between two agents, or from a replay."""

from __future__ import annotations

import contextlib
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from tetris_agents.agent import Agent, Forfeit, Suggestion
from tetris_agents.match_play import MatchPlay
from tetris_cli.arcade.commentary import SUGGESTIONS
from tetris_cli.watch.shows import STEP_MS, Show
from tetris_cli.watch.steering import Pose, Steering
from tetris_env import Action, Game, Task
from tetris_env.game import Outcome
from tetris_env.render import Theme
from tetris_env.render.view import verdicts
from tetris_env.replays.format import KEY_WORDS
from tetris_env.replays.matches import MOST_TURNS, MatchReplay, SeatRecord
from tetris_env.support.checks import whole_number
from tetris_env.support.text import printable

USUAL_TURN_MS = 6 * STEP_MS["keys"]


class MatchShow(Show):
    """Both agents choose, their pieces are seen on their way, and then the turn is played."""

    is_live = True
    _chosen: tuple[int, int] | None
    _ways: list[deque[Pose]] | None
    """For each seat, the poses of this turn that are yet to be shown."""

    def __init__(self, play: MatchPlay, cap: int, theme: Theme, seeds: tuple[int, int]) -> None:
        self.match, self.theme = play.match, theme
        self.names = [seat.agent.name for seat in play.seats]
        self.player = printable(" against ".join(self.names))
        self._play, self._cap = play, whole_number("A watched match's max_pieces", cap, 1, MOST_TURNS)
        self._steering = Steering(self.match.rules)
        self._steering.poses(self.match.games[0], 0)  # These two compile before there is a window.
        self.match.play(0, 0)
        self._begin(seeds)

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
        reasons = zip(names, self._play.forfeits, strict=True)
        forfeits = (f"{name} forfeited: {reason}" for name, reason in reasons if reason is not None)
        return "a draw" if self.match.winner is None else f"{names[self.match.winner]} wins", *forfeits

    @property
    def verdicts(self) -> list[str]:
        if self.match.ended and not self.match.over:
            return ["DRAW", "DRAW"]
        both = zip(verdicts(self.match.scenes()), self._play.forfeits, strict=True)
        return [verdict if reason is None else "FORFEIT" for verdict, reason in both]

    def poses(self) -> list[Pose]:
        """What each seat shows now."""
        both = zip(self._keys, self._steered, self.match.scenes(), strict=True)
        return [pose or Pose(key, scene) for key, pose, scene in both]

    def step(self, steer: bool) -> tuple[Outcome, Outcome] | None:
        """Press a key on each board, or else play the turn and return what it did."""
        if self._chosen is None and not self._choose():
            return None
        assert self._chosen is not None
        if steer and self._ways is None:
            pairs = zip(self.match.games, self._chosen, strict=True)
            self._ways = [deque(self._steering.poses(game, action)) for game, action in pairs]
        if steer and self._ways and any(self._ways):
            for seat, way in enumerate(self._ways):
                if way:
                    self._steered[seat] = way.popleft()
            return None
        self._turns.append(self._chosen)
        outcomes = self.match.play(*self._chosen)
        self._begin_turn(KEY_WORDS[Action.HARD_DROP])
        return outcomes

    def again(self) -> None:
        self._begin((self.seeds[0] + 2, self.seeds[1] + 2))

    def suggestions(self) -> tuple[Suggestion, ...]:
        """Those of the first seat. It chooses first, so that a forfeit is not met twice."""
        if self.finished or (self._chosen is None and not self._choose()):
            return ()
        with contextlib.suppress(Forfeit):
            return tuple(self._play.seats[0].suggest(self.match, 0, SUGGESTIONS))
        return ()

    def replay(self) -> MatchReplay:
        """The match so far."""
        first, second = (
            SeatRecord(
                self.names[seat],
                self.seeds[seat],
                game.lines,
                game.attack,
                game.over,
                self._play.forfeits[seat],
                tuple(turn[seat] for turn in self._turns),
            )
            for seat, game in enumerate(self.match.games)
        )
        return MatchReplay(self.match.rules, self.theme, self.match.actions, self._cap, (first, second))

    def _begin(self, seeds: tuple[int, int]) -> None:
        self.seeds = seeds
        self._turns: list[tuple[int, int]] = []
        self._play.reset(seeds)
        self._begin_turn("")
        if not self.finished:
            self._choose()  # An agent that cannot play says so now.

    def _begin_turn(self, last_key: str) -> None:
        self._keys = last_key, last_key
        self._chosen = self._ways = None
        self._steered: list[Pose | None] = [None, None]

    def _choose(self) -> bool:
        self._chosen = self._play.choose()
        return self._chosen is not None


class MatchReplayShow(MatchShow):
    is_live = False

    def __init__(self, replay: MatchReplay) -> None:
        self._replay = replay
        first, second = replay.players
        task = Task("versus", replay.rules, replay.max_pieces, "win_rate", replay.actions)
        play = MatchPlay(task, [_Recorded(first), _Recorded(second)], {})
        super().__init__(play, replay.max_pieces, replay.theme, (first.seed, second.seed))

    @property
    def finished(self) -> bool:
        was_stopped = all(player.forfeit is None for player in self._replay.players)
        return self.match.ended or (was_stopped and self.match.turns >= self._replay.turns)

    def again(self) -> None:
        self._begin(self.seeds)

    def check_result(self, path: Path) -> None:
        if self.replay() != self._replay:
            raise ValueError(f"{path} was changed or damaged: its actions do not lead to its result.")


class _Recorded(Agent):
    def __init__(self, record: SeatRecord) -> None:
        self.name, self._record = record.name, record

    def act(self, env: Game) -> int:
        if env.pieces < len(self._record.actions):
            return self._record.actions[env.pieces]
        if self._record.forfeit is not None:
            raise Forfeit(self._record.forfeit)
        return 0  # The other player is about to forfeit.
