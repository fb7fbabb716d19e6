"""The task `versus`."""

import json
import os
import shlex
import signal
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from PIL import Image

import tetris_agents
from tetris_agents.agent import Forfeit, RandomAgent
from tetris_agents.evaluation import EvaluationInterrupted, compare, evaluate_all, game_seed
from tetris_env import PRESETS, TASKS
from tetris_env.versus import Match

SHORT = {"height": 7}
"""Rules under which good agents lose too."""


def versus(agent, opponent, games=4, **options):
    return tetris_agents.evaluate(agent, "versus", games, opponent=opponent, **options)


def test_the_task_is_guideline_by_moves_for_1000_turns():
    task = TASKS["versus"]
    assert (task.rules, task.actions, task.max_pieces) == (PRESETS["guideline"], "moves", 1000)
    evaluation = versus("bcts", "bcts", games=2)
    assert [result.pieces for result in evaluation.results] == [1000, 1000]
    assert (evaluation.draws, evaluation.capped, evaluation.win_rate) == (2, 2, 0.5)


def test_each_pair_of_seeds_is_played_from_both_seats():
    agents, expected = [tetris_agents.load("dt10"), tetris_agents.load("dellacherie")], []
    for game in range(12):
        seat = game % 2
        seeds = game_seed(5, game - seat), game_seed(5, game - seat + 1)
        match = Match(seed=seeds, max_pieces=60, **SHORT)
        while not match.ended:
            match.play(*(agents[each ^ seat].act(match.games[each]) for each in (0, 1)))
        points = 0.5 if match.winner is None else float(match.winner == seat)
        expected.append((seat, match.turns, match.games[seat].attack, match.games[1 - seat].attack, points))
    found = versus("dt10", "dellacherie", games=12, seed=5, max_pieces=60, env_kwargs=SHORT)
    games = zip(found.results, found.details, found.totals(), strict=True)
    assert [(d.seat, r.decisions, d.attack, d.opponent_attack, total) for r, d, total in games] == expected
    assert min(found.wins, found.draws, found.losses) > 0
    assert found.win_rate == pytest.approx((found.wins + found.draws / 2) / 12)
    assert found.win_rate_low < found.win_rate < found.win_rate_high


def test_an_agent_that_meets_itself_wins_exactly_half_even_of_an_odd_number():
    agent = RandomAgent()
    evaluation = versus(agent, agent, games=19)
    assert (evaluation.games, evaluation.win_rate) == (20, 0.5)
    assert evaluation.wins == evaluation.losses > 0
    assert evaluation == versus("random", "random", games=20)


def test_changing_sides_gives_the_other_share():
    ours, theirs = (
        versus(*pair, games=10, env_kwargs=SHORT)
        for pair in (("dt10", "dellacherie"), ("dellacherie", "dt10"))
    )
    assert (ours.wins, ours.draws, ours.losses) == (theirs.losses, theirs.draws, theirs.wins)
    assert ours.wins != ours.losses


@pytest.mark.slow
def test_two_workers_give_the_results_of_one():
    policies = ["bcts", "random", lambda observation: int(observation["opponent_piece"])]
    alone, shared = (
        evaluate_all(policies, "versus", 10, opponent="random", workers=workers) for workers in (1, 2)
    )
    assert alone == shared
    assert [evaluation.win_rate == 1 for evaluation in alone] == [True, False, False]


class Quitter(RandomAgent):
    name = "quitter"

    def __init__(self, turn=2):
        super().__init__()
        self.turn = turn

    def reset(self, seed=None):
        if self.turn is None:
            raise Forfeit("not today")

    def act(self, env):
        if env.pieces == self.turn:
            raise Forfeit("too hard")
        return super().act(env)


@pytest.mark.parametrize(
    ("turns", "win_rate", "forfeits"),
    [
        ((2, 3), 0, [("agent", "too hard")]),
        ((3, 2), 1, [("opponent", "too hard")]),
        ((2, 2), 0.5, [("agent", "too hard"), ("opponent", "too hard")]),
        ((2, None), 1, [("opponent", "not today")]),
    ],
)
def test_a_forfeit_loses_from_either_seat(turns, win_rate, forfeits):
    evaluation = versus(*map(Quitter, turns), games=2)
    assert evaluation.totals() == [win_rate] * 2
    assert [tuple(each.values()) for each in evaluation.forfeits] == [
        (game, *forfeit) for game in (0, 1) for forfeit in forfeits
    ]


def test_ctrl_c_leaves_the_unfinished_match_out_of_the_win_rate():
    class Interrupter(RandomAgent):
        def reset(self, seed=None):
            self.seed = seed

        def act(self, env):
            if self.seed == game_seed(0, 3) and env.pieces == 2:
                os.kill(os.getpid(), signal.SIGINT)
            return 0

    with pytest.raises(EvaluationInterrupted) as stop:
        versus("bcts", Interrupter(), games=10)
    [partial] = stop.value.evaluations
    assert (partial.games, partial.unfinished, partial.wins, partial.win_rate) == (3, 1, 2, 1)


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_bot_that_dies_forfeits_and_none_is_left_running(bigtetris, tmp_path, workers):
    bot = Path(__file__).parents[1] / "tbp" / "scripted_bot.py"
    sound, dying = (
        f"tbp:{shlex.join([sys.executable, '-S', str(bot), str(tmp_path / 'log'), behaviour])}"
        for behaviour in ("", "dies")
    )
    flags = ["--games", 2, "--think-ms", 1, "--workers", workers, "--json"]
    finished = bigtetris("evaluate", sound, "--task", "versus", "--opponent", dying, *flags)
    report = json.loads(finished.out)
    assert (report["win_rate"], report["budget"], report["opponent_budget"]) == (1, *[{"think_ms": 1}] * 2)
    assert ["ideas" in forfeit["reason"] for forfeit in report["forfeits"]] == [True, True]
    assert "no effect" not in finished.err
    messages = map(json.loads, (tmp_path / "log").read_text().splitlines())
    launched = [message["pids"][0] for message in messages if message["type"] == "launch"]
    assert launched and not any(map(psutil.pid_exists, launched))


def test_the_command_prints_json_a_narrow_table_and_a_plot(bigtetris, tmp_path):
    arguments = ["evaluate", "random", "dellacherie", "--task=versus", "--opponent=random", "--games=8"]
    report = json.loads(bigtetris(*arguments, "--json").out)
    assert (report["measure"], report["opponent"], report["win_rate"]) == ("win_rate", "random", 0.5)
    assert report["results"]["seat"] == [0, 1] * 4
    strong, [pair] = report["agents"][1], report["comparisons"]
    assert (strong["results"]["outcome"], strong["win_rate_high"]) == (["win"] * 8, 1)
    assert pair["difference_mean"] == 0.5
    text = bigtetris(*arguments, "--plot", tmp_path / "plot.png").out
    assert "8 matches against random" in text
    assert f"100.0% |  {100 * strong['win_rate_low']:.1f}-100.0% |    8 |     0 |      0 |" in text
    assert max(map(len, text.splitlines())) <= 80
    pixels = np.asarray(Image.open(tmp_path / "plot.png").convert("RGB"))
    won, lost = ((pixels == color).all(axis=2).sum() for color in ((0, 0x72, 0xB2), (0xD5, 0x5E, 0)))
    assert won / lost == pytest.approx((report["wins"] + 8) / report["losses"], rel=0.1)  # The bars' areas.


def test_another_attack_table_is_played_and_labelled():
    usual = versus("dt10", "bcts", games=2, max_pieces=100)
    harsh = versus("dt10", "bcts", games=2, max_pieces=100, env_kwargs={"attack_table": {"plain": [0, 9]}})
    assert harsh.attack_per_piece > 5 * usual.attack_per_piece
    assert (usual.task, harsh.task, harsh.to_dict()["attack_table"]["plain"]) == ("versus", "custom", [0, 9])
    with pytest.raises(ValueError, match="attack_table"):
        compare(harsh, usual)


def test_only_matches_against_one_opponent_are_paired():
    with pytest.raises(ValueError, match="opponent"):
        compare(versus("random", "random"), versus("random", "bcts"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("evaluate bcts --task versus", "needs an opponent"),
        ("watch bcts --task versus --headless", "needs an opponent"),
        ("evaluate bcts --opponent bcts", "played alone"),
        ("watch bcts --task attack --opponent bcts --headless", "played alone"),
        ("evaluate bcts --task versus --opponent bcst", "Unknown agent 'bcst'"),
        ("evaluate bcts --task versus --opponent bcts --actions keys", '"moves" or "placements"'),
        ("evaluate ppo --task versus --opponent bcts --actions placements", "needs a match by moves"),
        ("evaluate bcts --task versus --opponent bcts --wrapper gymnasium:Wrapper", "one game alone"),
        ("train --task versus --algo cma", "train_selfplay.py"),
    ],
)
def test_what_cannot_be_a_match_is_refused(bigtetris, arguments, cause):
    finished = bigtetris(*arguments.split())
    assert finished.status == 2 and cause in finished.err


@pytest.mark.parametrize("options", [{"starts": [{"queue": "T"}]}, {"env_kwargs": {"max_lines": 4}}])
def test_options_of_a_game_alone_are_refused(options):
    with pytest.raises(ValueError, match=r"A match cannot take (starts|max_lines)"):
        versus("random", "random", **options)


@pytest.mark.parametrize("command", [["evaluate", "bcts"], ["watch", "bcts", "--headless"]])
def test_a_config_file_may_name_an_opponent_but_no_code(bigtetris, tmp_path, command):
    def run(opponent):
        (tmp_path / "match.toml").write_text(f'task = "versus"\nopponent = {json.dumps(opponent)}')
        return bigtetris(*command, "--config", tmp_path / "match.toml")

    assert "against random" in run("random").out
    for code in (f" TBP:touch {tmp_path / 'ran'}", "tbp:true", "os:getcwd"):
        finished = run(code)
        assert finished.status == 2 and "give it on the command line" in finished.err
    assert not (tmp_path / "ran").exists()
