"""The states of the keyboard game, and what each command does in them.

READY -> COUNTDOWN -> PLAYING -> OVER        NEW leads through ASKING to a new game,
             ^           |                   and MENU leads back to READY.
             '- PAUSED <-'
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from enum import Enum, auto

from tetris_cli.arcade.pictures import AnyPicture
from tetris_cli.play.agent_process import AgentError, AgentProcess
from tetris_cli.play.attempt import Attempt
from tetris_cli.play.audio import Audio, MusicState
from tetris_cli.play.bindings import BUTTONS, Command
from tetris_cli.play.choice import Choice
from tetris_cli.play.coach import Coach
from tetris_cli.play.countdown import Countdown
from tetris_cli.play.feedback import Feedback
from tetris_cli.play.game_recorder import GameRecorder
from tetris_cli.play.lobby import Lobby
from tetris_cli.play.notices import Notices
from tetris_cli.play.pictures import picture_of, view_of
from tetris_cli.play.settings import Preferences
from tetris_cli.play.storage import Storage
from tetris_env import Button
from tetris_env.render.view import View
from tetris_env.replays.format import Totals
from tetris_env.replays.words import Move
from tetris_env.scene import Scene

_OTHER_TURN = {Command.TURN: Command.TURN_BACK, Command.TURN_BACK: Command.TURN}
_STOP_THE_CLOCK = (Command.PAUSE, Command.NEW, Command.MENU, Command.AGENT, Command.QUIT)
_DIRECTIONS = Button.LEFT | Button.RIGHT | Button.DOWN


class State(Enum):
    READY = auto()
    COUNTDOWN = auto()
    """It also lasts until the opponent is ready."""
    PLAYING = auto()
    PAUSED = auto()
    ASKING = auto()
    OVER = auto()


RUNNING = (State.COUNTDOWN, State.PLAYING)
_MUSIC: dict[State, MusicState] = {State.PLAYING: "playing", State.OVER: "stopped"}


@dataclass
class Session:
    attempt: Attempt
    lobby: Lobby
    storage: Storage
    preferences: Preferences
    audio: Audio
    game_recorder: GameRecorder
    notices: Notices

    def __post_init__(self) -> None:
        self.state = State.PAUSED if self.attempt.begun else State.READY
        self.coach = Coach()
        self.feedback = Feedback(self.audio)
        self.countdown = Countdown(on=False)
        self.done = False
        self._opponent_process = AgentProcess()
        self._directions: dict[Hashable, Button] = {}  # held, by source, whether or not the game runs
        self._asked_from = self.state
        self._played = False  # this attempt, in this session

    @property
    def view(self) -> View:
        return view_of(self.attempt.theme, self.preferences.current)

    @property
    def awaits_opponent(self) -> bool:
        seat = self.attempt.opponent
        return self.state is State.COUNTDOWN and seat is not None and not seat.has_answer

    def picture(self, decimals: int = 1) -> AnyPicture:
        """Its clock has so many decimals until the game ends."""
        return picture_of(self.attempt, self.view, self.feedback, self.coach.hint, self.storage, decimals)

    def steer(self, command: Command, source: Hashable) -> None:
        """Hold one of the `BUTTONS`, until that source is released."""
        if not self.attempt.theme.up_turns_clockwise:
            command = _OTHER_TURN.get(command, command)
        button = BUTTONS[command]
        if button in _DIRECTIONS:
            self._directions[source] = button
        if self.state is State.PLAYING and not self.coach.driving and self.attempt.has_button(button):
            self.attempt.controller.press(source, button)

    def release(self, source: Hashable) -> None:
        self._directions.pop(source, None)
        self.attempt.controller.release(source)

    def lose_focus(self) -> None:
        self.pause()
        self._directions.clear()  # Their releases will go to another window.

    def do(self, command: Command) -> None:
        if command in _STOP_THE_CLOCK:
            self.attempt.finish_presses()
        match command, self.state:
            case Command.START | Command.YES, State.ASKING:
                self._restart()
            case Command.NEW | Command.QUIT, State.ASKING:
                self._decline()
            case Command.START | Command.NEW, State.OVER:
                self._restart()
            case Command.NEW, _ if not self.attempt.begun:
                self._play()
            case Command.NEW, _:
                self._asked_from = self.state
                self._enter(State.ASKING)
            case (Command.START, State.READY | State.PAUSED) | (Command.PAUSE, State.PAUSED):
                self._play()
            case Command.PAUSE, _:
                self.pause()
            case Command.MENU, _:
                self._open_menu()
            case Command.QUIT, _:
                self.done = True
            case _:
                self._switch(command)

    def choose(self, choice: Choice) -> None:
        """Go over to the game of this choice. With the present choice, only the handling changes."""
        if self.state is not State.OVER:
            self._take(self.lobby.switch(self.attempt, choice))

    def pause(self) -> None:
        self.attempt.finish_presses()
        if self.state in RUNNING:
            self._enter(State.PAUSED)
            self._save()
        elif self._asked_from in RUNNING:
            self._asked_from = State.PAUSED

    def advance(self, ms: float) -> None:
        self.notices.advance(ms)
        self.feedback.advance(ms)
        if self.state in RUNNING and not self.done:
            try:
                self._run(ms)
            except AgentError as error:
                self._give_up_on_agents(error)

    def close(self) -> None:
        self.attempt.finish_presses()
        self._save()
        self.game_recorder.close()
        self.audio.close()
        self.coach.close()
        self._opponent_process.close()

    def _run(self, ms: float) -> None:
        attempt, coach = self.attempt, self.coach
        if self.state is State.COUNTDOWN:
            if attempt.opponent is None or attempt.opponent.has_chosen:
                if self.countdown.advance(ms):
                    self.audio.play("count")
                if self.countdown.is_over:
                    self._enter(State.PLAYING)
        else:
            attempt.advance(ms, coach if coach.driving else None)
            self._check_for_end()
            self.game_recorder.add_picture(lambda: self.picture(decimals=0), ms)
        coach.update_hint(attempt.game, self.preferences.current.hint)

    def _give_up_on_agents(self, error: AgentError) -> None:
        """The game is kept, paused. Going on with it starts the opponent afresh."""
        self.pause()
        self.coach.close()
        self._opponent_process.close()
        if self.preferences.current.hint:
            self.preferences.change(hint=False)
        self.notices.warn("The agent has failed: see the terminal", f"the agent has failed: {error}")

    def _switch(self, command: Command) -> None:
        settings, change = self.preferences.current, self.preferences.change
        match command:
            case Command.SOUND:
                change(sound=not settings.sound)
                self.audio.toggle()
            case Command.HINT:
                change(hint=not settings.hint)
                self.coach.reconsider()
            case Command.AGENT:
                self.coach.set_driving(not self.coach.driving)
                self._enter(self.state)
            case Command.GHOST:
                change(ghost=not self.view.ghost)
            case Command.GUIDE_LINE:
                change(guide_line=not self.view.guide_line)
            case Command.HIDDEN_ROWS:
                change(show_hidden=not settings.show_hidden)

    def _enter(self, state: State) -> None:
        self.state, controller = state, self.attempt.controller
        controller.release_all()
        if state is State.PLAYING and not self.coach.driving:
            for source, button in self._directions.items():
                controller.press(source, button)
        self.audio.set_music(_MUSIC.get(state, "paused"))

    def _play(self) -> None:
        attempt = self.attempt
        if not self._played:
            self._played = True
            attempt.on_move = self._on_move
            self.storage.remember(self.lobby.choice)
            self.game_recorder.follow(attempt)
        if attempt.opponent:
            attempt.opponent.think_in(self._opponent_process)
        self.countdown = Countdown(self.preferences.current.countdown)
        self._enter(State.PLAYING if self.countdown.is_over and not attempt.opponent else State.COUNTDOWN)

    def _decline(self) -> None:
        if self._asked_from in RUNNING:
            self._play()
        else:
            self._enter(self._asked_from)

    def _restart(self) -> None:
        self._save()
        self._take(self.lobby.new_attempt(self.attempt.theme))
        self.storage.forget(self.attempt.choice)
        self._play()

    def _open_menu(self) -> None:
        self._save()
        if self.attempt.ended:
            self._take(self.lobby.new_attempt(self.attempt.theme))
        self._enter(State.READY)

    def _take(self, attempt: Attempt) -> None:
        if attempt is not self.attempt:
            self.attempt, self._played = attempt, False
            self.feedback = Feedback(self.audio)
            self.coach.reconsider()
            self.coach.set_driving(False)
            self.audio.set_music("stopped")

    def _save(self) -> None:
        if self._played and self.attempt.begun:
            self.storage.save(self.attempt)

    def _on_move(self, move: Move, before: Scene) -> None:
        scene = self.attempt.scene
        self.game_recorder.add_move(move, Totals.of(scene))
        self.feedback.add_move(self.attempt, move, before)
        if scene.pieces != before.pieces or scene.can_hold != before.can_hold:
            self.coach.reconsider()
        if scene.pieces != before.pieces and not self.attempt.ended:
            self._save()
        self._check_for_end()

    def _check_for_end(self) -> None:
        if self.attempt.ended and self.state is State.PLAYING:
            self._save()
            self.storage.keep_replay(self.attempt, self.game_recorder.replay())
            self.coach.reconsider()
            self._enter(State.OVER)
            self.game_recorder.add_picture(self.picture, 0)
