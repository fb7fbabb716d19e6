"""The replay of the game that has just ended, in the game's own window."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tetris_cli.arcade.recording import Recorder
from tetris_cli.arcade.window import Window
from tetris_cli.watch.app import ReplayApp
from tetris_cli.watch.replay_kinds import GameReplayPlayback, LiveMatchPlayback
from tetris_cli.watch.replay_playback import ReplayPlayback
from tetris_cli.watch.replay_shows import LiveMatchReplayShow, ReplayShow
from tetris_env import Game
from tetris_env.live import LiveGame
from tetris_env.replays.format import Replay


class Review(ReplayApp):
    """Leaving it leads back to the summary."""

    quit_label = "Back"

    def __init__(self, replay: Replay, window: Window) -> None:
        playback: ReplayPlayback[Any]
        if replay.opening.opponent is None:
            playback = GameReplayPlayback(_InterpretedShow(replay), Recorder(), 1)
        else:
            playback = LiveMatchPlayback(LiveMatchReplayShow(replay), Recorder(), 1)
        super().__init__(playback, window, leave_at_end=False)


class _InterpretedShow(ReplayShow):
    """It seeks more slowly than the compiled game, and starts at once."""

    def _set_up(self) -> Sequence[Game]:
        self.game = LiveGame(self.opening.rules, self.opening.seed, self.opening.state)
        return [self.game]
