"""The replay of the game that has just ended, in the game's own window."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tetris_cli.arcade.recording import Recorder
from tetris_cli.watch.app import ReplayApp
from tetris_cli.watch.replay_kinds import GameReplayPlayback, LiveMatchPlayback
from tetris_cli.watch.replay_playback import ReplayPlayback
from tetris_cli.watch.replay_shows import LiveMatchReplayShow, ReplayShow
from tetris_env import Game
from tetris_env.live import LiveGame
from tetris_env.replays.format import Replay


class Review(ReplayApp):
    """Leaving it leads back to the summary. The full screen stays the game's to switch."""

    quit_label = "Back"

    def __init__(self, replay: Replay, toggle_fullscreen: Callable[[], None]) -> None:
        playback: ReplayPlayback[Any]
        if replay.opening.opponent is None:
            playback = GameReplayPlayback(_InterpretedShow(replay), Recorder(), 1)
        else:
            playback = LiveMatchPlayback(LiveMatchReplayShow(replay), Recorder(), 1)
        super().__init__(playback, leave_at_end=False)
        self._toggle_fullscreen = toggle_fullscreen

    def _toggle_full_screen(self) -> None:
        self._toggle_fullscreen()


class _InterpretedShow(ReplayShow):
    """It seeks more slowly than the compiled game, and starts at once."""

    def _set_up(self) -> Sequence[Game]:
        self.game = LiveGame(self.opening.rules, self.opening.seed, self.opening.state)
        return [self.game]
