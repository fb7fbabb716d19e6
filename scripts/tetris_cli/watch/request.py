"""What `watch` was asked to show, and the order in which that is checked, loaded and compiled."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from collections.abc import Callable, Sequence
from typing import Any

from tetris_agents.agent import Agent
from tetris_agents.playing.entrants import Entrants
from tetris_agents.playing.match_play import check_opponent
from tetris_agents.playing.run_rules import trained_task, warn_of_other_rules
from tetris_agents.playing.wrapped_play import checked_wrappers
from tetris_agents.support.importing import names_an_attribute
from tetris_agents.tbp import names_a_bot
from tetris_cli.arcade.commentary import short_name
from tetris_cli.arcade.flags import ThemeFlags
from tetris_cli.options import RuleFlags
from tetris_cli.watch.match_playback import MatchPlayback
from tetris_cli.watch.opening import open_game, open_match
from tetris_cli.watch.playback import AgentPlayback, Playback
from tetris_cli.watch.preparing import Preparation
from tetris_cli.watch.preparing_screen import Waiting
from tetris_cli.watch.present import Stage, window_size
from tetris_env.env import OBS_TYPES
from tetris_env.game import action_kind
from tetris_env.render import THEMES, Theme
from tetris_env.replays.matches import MOST_TURNS
from tetris_env.rules import nearest_preset
from tetris_env.support.checks import choose, whole_number
from tetris_env.support.extras import MissingExtraError
from tetris_env.tasks import TASKS, Task


@dataclasses.dataclass(frozen=True)
class Request:
    agent: str
    opponent: str | None
    wrappers: Sequence[str]
    trust_pickle: bool
    task: str | None
    actions: str | None
    obs_type: str | None
    max_pieces: int | None
    seed: int
    overlay: bool
    rule_flags: RuleFlags
    theme_flags: ThemeFlags
    prepare_stage: Callable[[], Stage]

    def open(
        self, entrants: Entrants, preparation: Preparation, stack: contextlib.ExitStack
    ) -> tuple[Stage, Playback[Any]]:
        """The window opens before the first slow thing. `stack` closes the game."""
        if self._loads_slowly(self.agent):
            self._announce_early(preparation, None, "Loading the agent")
        player = entrants.add(self.agent)
        if self.wrappers and all(map(names_an_attribute, self.wrappers)):
            self._announce_early(preparation, player, "Loading the wrappers")
        wrappers = checked_wrappers(self.wrappers)
        task, theme, stage = self._checked(player)
        warn_of_other_rules(self.agent, player, task)
        if self.opponent is not None and self._loads_slowly(self.opponent):
            self._announce(preparation, task, theme, stage, "Loading the opponent")
        other = None if self.opponent is None else entrants.add_opponent(self.opponent)
        entrants.warn_of_unused_budgets()

        self._announce(preparation, task, theme, stage, "Warming up", compiles=True)
        # A match's cap makes it a draw, so it holds in a window too.
        keeps_cap = self.max_pieces is None and (stage.headless or task.is_match)
        capped = task if keeps_cap else dataclasses.replace(task, max_pieces=self.max_pieces)
        setting = capped, self.actions, self.obs_type, theme, self.seed
        showing = stage.recorder, stage.speed, self.overlay
        if other is None:
            return stage, AgentPlayback(stack.enter_context(open_game(player, wrappers, *setting)), *showing)
        warn_of_other_rules(self.opponent, other, task)
        return stage, MatchPlayback(open_match(player, other, *setting), *showing)

    def _loads_slowly(self, agent: str) -> bool:
        """Whether that runs a user's code, or imports torch."""
        if os.path.isfile(os.path.expanduser(agent)):
            return self.trust_pickle and agent.lower().endswith(".zip")
        return names_an_attribute(agent) and not names_a_bot(agent)

    def _checked(self, player: Agent | None) -> tuple[Task, Theme, Stage]:
        flags = self.rule_flags
        if self.task is not None or self.opponent is not None:
            task = flags.task("versus" if self.task is None else self.task)
        else:  # A run is shown on the rules that it learned. Of single files, only some kinds name theirs.
            own = trained_task(None if os.path.isfile(self.agent) else self.agent, player) or TASKS["big"]
            task = own.with_rules(flags.resolve(own.rules))
        check_opponent(task, self.opponent, self.wrappers)
        usual = THEMES[flags.preset or nearest_preset(task.rules)]
        theme, stage = self.theme_flags.resolve(usual, task.rules.piece_names), self.prepare_stage()
        if task.is_match:
            actions = task.actions if self.actions is None else self.actions
            action_kind(choose("A match's actions", actions, ("moves", "placements"))).check_rules(task.rules)
            whole_number("A watched match's max_pieces", self.max_pieces or 1, 1, MOST_TURNS)
        elif self.actions is not None:
            action_kind(self.actions).check_rules(task.rules)
        if self.obs_type is not None:
            choose("obs_type", self.obs_type, OBS_TYPES)
        return task, theme, stage

    def _announce_early(self, preparation: Preparation, player: Agent | None, work: str) -> None:
        """With bad flags no window opens. They are refused later, since the agent may bring its own rules."""
        with contextlib.suppress(ValueError, OSError, MissingExtraError):
            self._announce(preparation, *self._checked(player), work)

    def _announce(
        self,
        preparation: Preparation,
        task: Task,
        theme: Theme,
        stage: Stage,
        work: str,
        compiles: bool = False,
    ) -> None:
        if not stage.headless:
            names = " against ".join(short_name(name) for name in (self.agent, self.opponent) if name)
            preparation.show(
                Waiting(theme, names, work, compiles), window_size(task.rules, theme, is_match=task.is_match)
            )
