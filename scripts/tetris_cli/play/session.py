"""The states of the keyboard game, and what each command does in them.

READY -> PLAYING <-> PAUSED          NEW leads through ASKING to a new match,
            |                        and MENU leads back to READY.
            v
           OVER
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from enum import Enum, auto

from tetris_cli.arcade.flash import Flash
from tetris_cli.arcade.pictures import Picture
from tetris_cli.play.audio import Audio, MusicState, effect_of
from tetris_cli.play.bindings import BUTTONS, Command
from tetris_cli.play.callouts import Callout
from tetris_cli.play.coach import Coach
from tetris_cli.play.game_recorder import GameRecorder
from tetris_cli.play.lobby import Lobby
from tetris_cli.play.match import Match
from tetris_cli.play.menu import Adjust
from tetris_cli.play.notices import Notices
from tetris_cli.play.storage import Storage
from tetris_env.render.view import Marks, View
from tetris_env.replays.format import Move, Totals
from tetris_env.scene import Scene

_OTHER_TURN = {Command.TURN: Command.TURN_BACK, Command.TURN_BACK: Command.TURN}
_STOP_THE_CLOCK = (Command.PAUSE, Command.NEW, Command.MENU, Command.AGENT, Command.QUIT)


class State(Enum):
    READY = auto()
    PLAYING = auto()
    PAUSED = auto()
    ASKING = auto()
    OVER = auto()


_MUSIC: dict[State, MusicState] = {State.PLAYING: "playing", State.OVER: "stopped"}


@dataclass(frozen=True)
class Switches:
    """`None` is as the theme has it."""

    ghost: bool | None = None
    guide_line: bool | None = None
    hidden_rows: bool = False


@dataclass
class Session:
    match: Match
    lobby: Lobby
    storage: Storage
    audio: Audio
    game_recorder: GameRecorder
    notices: Notices
    switches: Switches

    def __post_init__(self) -> None:
        self.state = State.PAUSED if self.match.begun else State.READY
        self.coach = Coach()
        self.flash = Flash()
        self.callout: Callout | None = None
        self.done = False
        self.is_record = False  # the match has beaten the best score
        self._asked_from = self.state
        self._played = False  # this match, in this session

    @property
    def view(self) -> View:
        theme, switches = self.match.theme, self.switches
        ghost = theme.ghost if switches.ghost is None else switches.ghost
        guide_line = theme.guide_line if switches.guide_line is None else switches.guide_line
        # The agent steers its piece before it leaves the hidden rows.
        return View(theme, switches.hidden_rows or self.coach.driving, ghost, guide_line)

    def picture(self) -> Picture:
        hint = self.coach.hint
        outlines = () if hint is None else (hint.cells,)
        marks = Marks(outlines, self.flash.rows, self.flash.strength, self.storage.best_score(self.match))
        return Picture(self.match.scene, self.view, marks)

    def steer(self, command: Command, source: Hashable) -> None:
        """Hold one of the `BUTTONS`, until the controller is told to release that source."""
        if not self.match.theme.up_turns_clockwise:
            command = _OTHER_TURN.get(command, command)
        if self.state is State.PLAYING and not self.coach.driving and self.match.has_button(BUTTONS[command]):
            self.match.controller.press(source, BUTTONS[command])

    def do(self, command: Command) -> None:
        if command in _STOP_THE_CLOCK:
            self.match.finish_presses()
        match command, self.state:
            case Command.START | Command.YES, State.ASKING:
                self._restart()
            case Command.NEW | Command.QUIT, State.ASKING:
                self._enter(self._asked_from)
            case Command.START | Command.NEW, State.OVER:
                self._restart()
            case Command.NEW, State.READY if not self.match.begun:
                self._play()
            case Command.NEW, _:
                self._asked_from = self.state
                self._enter(State.ASKING)
            case (Command.START, State.READY | State.PAUSED) | (Command.PAUSE, State.PAUSED):
                self._play()
            case Command.PAUSE, State.PLAYING:
                self.pause()
            case Command.MENU, _:
                self._open_menu()
            case Command.QUIT, _:
                self.done = True
            case _:
                self._switch(command)

    def adjust(self, change: Adjust) -> None:
        self._take(self.lobby.switch(self.match, self.lobby.choice.adjusted(*change)))

    def pause(self) -> None:
        self.match.finish_presses()
        if self.state is State.PLAYING:
            self._enter(State.PAUSED)
            self._save()
        elif self._asked_from is State.PLAYING:
            self._asked_from = State.PAUSED

    def advance(self, ms: float) -> None:
        self.notices.advance(ms)
        self.flash.advance(ms)
        self.callout = self.callout and self.callout.aged(ms)
        if self.state is not State.PLAYING or self.done:
            return
        if self.coach.is_loading(self.match):
            self.match.finish_presses()
            return
        if not self.coach.driving:
            self.match.advance(ms)
        self.coach.advance(self.match, ms)
        self.game_recorder.add_picture(self.picture(), ms)

    def close(self) -> None:
        self.match.finish_presses()
        self._save()
        self.game_recorder.close()
        self.audio.close()

    def _switch(self, command: Command) -> None:
        match command:
            case Command.SOUND:
                self.audio.toggle()
            case Command.HINT:
                self.coach.toggle_hint()
            case Command.AGENT:
                self.coach.driving = not self.coach.driving
            case Command.GHOST:
                self.switches = replace(self.switches, ghost=not self.view.ghost)
            case Command.GUIDE_LINE:
                self.switches = replace(self.switches, guide_line=not self.view.guide_line)
            case Command.HIDDEN_ROWS:
                self.switches = replace(self.switches, hidden_rows=not self.switches.hidden_rows)

    def _enter(self, state: State) -> None:
        self.state = state
        self.match.controller.release_all()  # A held key acts only in the state that it was pressed in.
        self.audio.set_music(_MUSIC.get(state, "paused"))

    def _play(self) -> None:
        if not self._played:
            self._played = True
            self.match.on_move = self._on_move
            self.storage.remember(self.lobby.choice)
            self.game_recorder.follow(self.match)
        self._enter(State.PLAYING)

    def _restart(self) -> None:
        self._take(self.lobby.new_match(self.match.theme))
        self._play()
        self._save()

    def _open_menu(self) -> None:
        self._save()
        if self.match.scene.over:
            self._take(self.lobby.new_match(self.match.theme))
        self._enter(State.READY)

    def _take(self, match: Match) -> None:
        if match is not self.match:
            self.match, self._played, self.is_record = match, False, False
            self.flash, self.callout = Flash(), None
            self.coach.reconsider()
            self.audio.set_music("stopped")

    def _save(self) -> None:
        if self._played:
            self.is_record |= self.storage.note_score(self.match)
            self.storage.save(self.match)

    def _on_move(self, move: Move, before: Scene) -> None:
        scene, outcome = self.match.scene, move.outcome
        self.game_recorder.add_move(move, Totals.of(scene))
        self.flash.start(outcome.cleared_rows)
        if outcome.cleared_rows:
            self.callout = Callout.of(outcome.cleared_rows, before, scene)
        self.audio.play(effect_of(outcome, before, scene))
        if outcome.locked or scene.can_hold != before.can_hold:
            self.coach.reconsider()
        if outcome.locked or scene.over:
            self._save()
        if scene.over:
            self._enter(State.OVER)
            self.game_recorder.add_picture(self.picture(), 0)
