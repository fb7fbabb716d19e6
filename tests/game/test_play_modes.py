"""Sprint, score attack and dig: their ends, summaries, saves and replays. And the tables of best results."""

import datetime
import json
import shutil

import pytest
from game_rig import FIXTURES

from tetris_cli.play.bindings import Command
from tetris_cli.play.modes import MODES
from tetris_env import Snapshot
from tetris_env.replays import format as replays
from tetris_env.replays.format import Totals

GUIDELINE = ("--rules", "guideline")
ONE_LINE = {"board": ["###....###", "#########."], "queue": "I"}


def skip_to(player, frames=0, **fields):
    attempt = player.session.attempt
    attempt.game.restore_state(Snapshot.from_dict(player.snapshot() | fields))
    attempt.scene, attempt.progress.frames = attempt.game.scene(), frames


def finish_sprint(play, frames, *flags):
    player = play(*GUIDELINE, "--mode", "sprint", *flags)
    player.set_up(**ONE_LINE)
    skip_to(player, frames - 1, lines=39)
    player.tap("space")
    return player


def table(player):
    return player.session.storage.results(player.session.attempt)


def test_the_modes_are_those_that_a_replay_may_name():
    assert tuple(MODES) == replays.MODES


def test_the_first_screen_offers_each_mode_with_its_own_clock(play):
    player, shown = play(*GUIDELINE), []
    for mode in MODES.values():
        assert mode.summary in player.words()
        shown.append(list(player.readouts.items())[:2])
        player.tap("right")
    assert shown == [
        [("Score", "0"), ("Lines", "0")],
        [("Time", "0:00.0"), ("Lines left", "40")],
        [("Time left", "2:00.0"), ("Score", "0")],
        [("Time", "0:00.0"), ("Garbage left", "10")],
        [("Time", "0:00.0"), ("Attack", "0")],
    ]


def test_the_first_screen_passes_over_what_cannot_be_played(play):
    player = play("--rules", "stone", "--height", 4, "--mode", "score-attack")
    player.tap("right")
    assert player.session.attempt.choice.mode.name == "match"
    player = play("--rules", "stone", "--height", 5, "--mode", "dig")
    player.tap("down down down left")
    assert (player.scene.rules.height, player.readouts["Garbage left"]) == (5, "1")


@pytest.mark.parametrize("mode", MODES)
def test_the_clock_counts_frames_of_play_and_no_pause(play, mode):
    player = play(*GUIDELINE, "--mode", mode)
    player.tap("enter")
    for _ in range(3):
        player.tap("space")
        player.frames(39)
    player.tap("p")
    player.wait(5000)
    clock = {"Time left": "1:58.0"} if mode == "score-attack" else {"Time": "0:02.0"}
    assert player.readouts.items() >= (clock | {"Pieces/s": "1.50"}).items()


def test_a_whole_sprint_ends_at_the_fortieth_line_and_its_replays_play_back(play, bigtetris, data_folder):
    player = play(*GUIDELINE, "--mode", "Sprint", "--record", data_folder / "mine.json")
    player.tap("enter")
    player.play_well()
    scene, frames = player.scene, player.snapshot()["frame"]
    assert (player.state, scene.over, 40 <= scene.lines < 44) == ("OVER", False, True)
    ((_, date, *counts),) = table(player)
    assert (date, counts) == (str(datetime.date.today()), [scene.score, scene.lines, scene.pieces, frames])
    time = f"0:{frames // 60:02}.{frames % 60 * 100 // 60:02}"
    assert {"Finished", "A new best!", time, f"{60 * scene.pieces / frames:.2f}"} <= set(player.words())
    player.quit()
    assert not list((data_folder / "saves").iterdir())
    for name in ("mine", "replays/last", "replays/sprint_10x20-d50c355041a6_normal"):
        assert json.loads((data_folder / f"{name}.json").read_text())["mode"] == "sprint"
        assert str(Totals.of(scene)) in bigtetris("replay", data_folder / f"{name}.json", "--headless").out


@pytest.mark.parametrize("mode", ["sprint", "dig", "match"])
def test_topping_out_before_the_goal_leaves_no_time(play, mode):
    player = play(*GUIDELINE, "--mode", mode)
    player.tap("enter")
    player.lose()
    assert (player.state, table(player), "No result this time" in player.words()) == ("OVER", (), True)


@pytest.mark.parametrize("keys", ["", "tab"])
def test_a_score_attack_ends_after_7200_frames_whoever_plays(play, keys):
    player = play(*GUIDELINE, "--mode", "score_attack")
    player.tap("enter space p")
    assert table(player) == ()
    skip_to(player, 7_197)
    player.tap(f"p {keys}")
    player.frames(2)
    assert player.state == "PLAYING"
    player.frames(9)
    assert (player.state, player.readouts["Time left"], "Time is up" in player.words()) == (
        "OVER",
        "0:00.00",
        True,
    )
    assert [(result.score, result.frames) for result in table(player)] == ([] if keys else [(40, 7_200)])


def test_a_dig_ends_with_the_last_garbage_row(play):
    player = play(*GUIDELINE, "--mode", "dig", "--garbage-rows", 3)
    player.tap("enter")
    left = [player.readouts["Garbage left"]]
    while player.state == "PLAYING":
        player.play_well(player.scene.pieces + 1)
        left.append(player.readouts["Garbage left"])
    assert (left[0], left.count("0"), left[-1]) == ("3", 1, "0")
    assert [result.frames for result in table(player)] == [player.snapshot()["frame"]]


def test_each_mode_has_its_own_save_with_its_clock(play):
    def begin(mode, pieces):
        player = play(*GUIDELINE, "--mode", mode)
        player.tap("enter")
        player.frames(20 * pieces)
        player.tap("space " * pieces + "p")
        return player.snapshot(), player.readouts

    left = {mode: begin(mode, pieces) for pieces, mode in enumerate(MODES, 1)}
    assert play().session.attempt.choice.mode.name == "match"
    assert play(*GUIDELINE).scene.pieces == 1
    for mode in MODES:
        player = play("--mode", mode)
        assert (player.state, player.snapshot(), player.readouts) == ("PAUSED", *left[mode])


def test_a_save_file_brings_its_mode(play, bigtetris, tmp_path):
    flags = "--save-file", tmp_path / "game.json"
    play(*flags, *GUIDELINE, "--mode", "dig").tap("enter space")
    assert play(*flags, *GUIDELINE).readouts["Garbage left"] == "10"
    refused = bigtetris("play", *flags, "--mode", "sprint")
    assert (refused.status, "holds a game of the mode dig" in refused.err) == (2, True)


def test_a_table_keeps_the_five_best_and_the_replay_of_the_first(play, data_folder):
    verdicts = []
    for frames in (500, 300, 400, 700, 600, 800, 450):
        verdicts += [words for words in finish_sprint(play, frames).words() if " best" in words]
    assert verdicts == [
        *["A new best!"] * 2,
        *(f"Number {rank} of your best" for rank in (2, 4, 4)),
        "Not among your best",
        "Number 3 of your best",
    ]
    player = play()
    player.tap("t")
    times = [words for words in player.words() if len(words) == 7 and words.startswith("0:")]
    assert times[-5:] == ["0:05.00", "0:06.66", "0:07.50", "0:08.33", "0:10.00"]
    player.tap("esc")
    assert (player.app.done, "Best:  0:05.00" in player.words()) == (False, True)


@pytest.mark.parametrize(
    ("flags", "is_shared"),
    [
        ("--difficulty easy", False),
        ("--width 11", False),
        ("--start-level 3", False),
        ("--mode dig", False),
        ("--theme stone", False),  # It brings another pace.
        ("--theme guideline --repeat-rate instant --soft-drop-rate 60", True),
    ],
)
def test_a_result_belongs_to_its_mode_rules_and_difficulty(play, flags, is_shared):
    finish_sprint(play, 300)
    other = play(*GUIDELINE, "--mode", "sprint", *flags.split())
    assert other.readouts["Best"] == ("0:05.00" if is_shared else "-")


@pytest.mark.parametrize("flags", [("--difficulty", "easy"), ("--theme", "compact")])
def test_a_game_that_goes_on_at_another_pace_counts_only_as_far_as_it_had_come(play, flags):
    play(*GUIDELINE, "--difficulty", "hard").tap("enter space")
    player = play(*flags)
    assert "This game no longer counts: its pace was changed." in player.words()
    player.tap("enter space p")
    player = play("--difficulty", "hard", "--theme", "guideline")
    player.tap("enter")
    player.lose()
    scores = [
        result.score for results in player.session.storage.profile.results.values() for result in results
    ]
    assert (scores, player.readouts["Best"]) == ([40], "40")


def test_a_look_at_another_difficulty_is_warned_of_and_costs_nothing(play):
    player = play(*GUIDELINE)
    player.tap("enter space b up left")
    assert "With this change, the saved game will not count." in player.words()
    player.tap("right enter space")
    assert [result.score for result in table(player)] == [player.scene.score] != [40]


def test_two_windows_keep_each_others_results(play):
    first = play(*GUIDELINE, "--mode", "sprint")
    finish_sprint(play, 300)
    first.set_up(**ONE_LINE)
    skip_to(first, 199, lines=39)
    first.tap("space")
    assert [result.frames for result in table(play())] == [200, 300]


def test_the_best_score_of_release_1_0_is_kept_and_shown(play, data_folder):
    shutil.copytree(FIXTURES / "data-v1", data_folder)
    player = play("--new", "--difficulty", "normal")
    player.tap("enter")
    player.lose()
    assert {"Best in release 1.0, at any difficulty:  2,414", "A new best!"} <= set(player.words())
    assert json.loads((data_folder / "profile.json").read_text())["best_scores"] == {
        "10x20-d50c355041a6": 2414
    }
    assert play("--mode", "sprint").readouts["Best"] == "-"


def test_the_pieces_of_a_save_without_a_clock_are_left_out_of_its_pace(play, data_folder):
    shutil.copytree(FIXTURES / "data-v1", data_folder)
    player = play()
    player.tap("enter space")
    player.frames(119)
    assert (player.scene.pieces, player.readouts["Pieces/s"]) == (31, "0.50")


@pytest.mark.parametrize("mode", ["dig", "match"])
def test_the_summary_opens_the_games_replay_and_gets_the_window_back(play, mode):
    player = play(*GUIDELINE, "--mode", mode, "--no-save", "--opponent-pace", 10)
    player.tap("enter e left")
    first = player.scene
    player.lose()
    player.click(Command.REPLAY)
    show = player.app.review.playback.show
    player.tap("right")
    assert show.game.scene() == first
    player.tap("space")
    player.wait(3000)
    assert (show.finished, show.game.scene(), "Game over" in player.words()) == (True, player.scene, False)
    player.tap("f11 esc")
    assert (player.app.done, player.state, "Replay" in player.words()) == (False, "OVER", True)
    assert player.session.preferences.current.fullscreen
