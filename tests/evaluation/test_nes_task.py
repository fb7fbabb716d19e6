"""The task nes: its cap in lines and its speed limit reach every game that is played in its name."""

import dataclasses
import pickle

import pytest

from tetris_agents import evaluate
from tetris_agents.evaluation import compare
from tetris_agents.playing.run_rules import task_flags
from tetris_agents.training import Settings
from tetris_cli.evaluate.report import as_text
from tetris_env import PRESETS, TASKS, Task

NES = TASKS["nes"]
SHORT = dataclasses.replace(NES, max_lines=6)


def test_its_definition():
    assert NES.rules == PRESETS["nes"].replace(start_level=18)
    assert (NES.actions, NES.measure, NES.max_pieces) == ("moves", "score", None)
    assert NES.limits() == {"max_lines": 230, "tap_frames": 2}
    game = NES.make().unwrapped.game
    assert (game.max_lines, game.tap_frames) == (230, 2)
    assert NES.env_kwargs().items() >= NES.limits().items()
    assert NES.with_rules(NES.rules.replace(start_level=19)).limits() == NES.limits()
    assert task_flags(NES) == ["--task", "nes"]


def test_games_end_at_the_lines_and_the_report_names_both_limits():
    evaluation = evaluate("bcts", SHORT, games=2)
    assert all(6 <= result.lines < 10 and result.ending == "capped" for result in evaluation.results)
    assert evaluation.to_dict().items() >= {"task": "nes", "max_lines": 6, "tap_frames": 2}.items()
    assert as_text([evaluation]).startswith("Task nes, capped at 6 lines, tap_frames=2,")


def test_a_slower_tap_is_another_task_and_is_really_played():
    usual, slow = (evaluate("bcts", SHORT, games=2, env_kwargs={"tap_frames": n}) for n in (2, 60))
    assert (usual.task, usual.game_overs, slow.task, slow.game_overs) == ("nes", 0, "custom", 2)
    with pytest.raises(ValueError, match="differ in tap_frames"):
        compare(usual, slow)


def test_other_actions_say_that_they_have_no_speed_limit():
    with pytest.warns(UserWarning, match="By placements it is played without that limit"):
        evaluation = evaluate("bcts", SHORT, games=1, actions="placements")
    assert (evaluation.task, evaluation.tap_frames, evaluation.capped) == ("custom", None, 1)
    assert 6 <= evaluation.lines_mean < 10
    with pytest.warns(UserWarning, match="By keys"):
        assert NES.make("keys").unwrapped.game.max_lines == 230
    with pytest.warns(UserWarning, match="By placements"):
        assert Settings("cma", NES).with_actions("placements").task.limits() == {"max_lines": 230}


def test_settings_store_the_limits_only_of_a_task_that_has_them():
    assert Settings.from_dict(Settings(task=NES).to_dict()).task == NES == pickle.loads(pickle.dumps(NES))
    assert list(Settings().to_dict()["task"]) == ["name", "rules", "max_pieces", "measure", "actions"]
    assert Settings(task=NES).differences(Settings(task=SHORT)) == ["max_lines is 230, not 6"]


@pytest.mark.parametrize("name", ["max_lines", "tap_frames"])
def test_a_bad_limit_is_refused_by_name(name):
    with pytest.raises(ValueError, match=name):
        Task("mine", NES.rules, None, actions="moves", **{name: 0})
    with pytest.raises(ValueError, match=f"A match cannot take {name}"):
        evaluate("bcts", "versus", opponent="bcts", env_kwargs={name: 5})
