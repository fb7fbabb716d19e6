"""Autosave and resuming, and what happens when a file or the disk lets the game down."""

import errno
import hashlib
import json
import math
import os
import shutil
from dataclasses import replace

import gymnasium as gym
import pytest
from game_rig import FIXTURES

from tetris_cli.play.results import rules_key
from tetris_cli.play.settings import Settings
from tetris_env import PRESETS, Rules


@pytest.fixture
def big_save(data_folder):
    (data_folder / "saves").mkdir(parents=True)
    return data_folder / "saves" / f"{rules_key(PRESETS['big'])}.json"


def carry_on(player):
    player.tap("enter")
    for _ in range(4):
        player.frames(44)
        player.tap("left up")
        player.drop()
    return player.snapshot()


@pytest.mark.parametrize("preset", ["big", "stone", "guideline", "nes"])
def test_the_next_play_resumes_the_exact_game_paused(play, preset):
    first = play("--rules", preset, "--difficulty", "hard", "--garbage-every", 3)
    first.tap("enter c")
    first.drop()
    first.tap("right up")
    first.frames(20)
    first.tap("p")
    picture = first.look()
    second = play(seed=99)
    assert second.state == "PAUSED"
    assert (second.look() == picture).all()
    assert carry_on(second) == carry_on(first)


def test_every_lock_is_saved(play, big_save):
    player = play()
    player.tap("enter")
    for pieces in (1, 2, 3):
        player.tap("space")
        saved = json.loads(big_save.read_text())
        assert (saved["version"], saved["pieces"]) == (2, pieces)


def test_a_key_that_was_down_at_the_save_can_be_pressed_at_once(play):
    play().tap("enter space")
    player = play()
    player.tap("enter space")
    assert player.scene.pieces == 2


def test_the_pace_is_no_part_of_the_name_of_a_save(play, big_save):
    play("--difficulty", "hard", "--theme", "mini", "--repeat-rate", 7).tap("enter space")
    assert list(big_save.parent.iterdir()) == [big_save]
    resumed = play("--difficulty", "easy", "--theme", "big")
    assert (resumed.scene.pieces, round(resumed.row_ms)) == (1, 600)


@pytest.mark.parametrize(("first", "second"), [("nes", "stone"), ("stone", "big"), ("big", "nes")])
@pytest.mark.parametrize("frames", [3, 25])
def test_a_game_that_changes_pace_stays_inside_the_observation_space(play, first, second, frames):
    player = play("--rules", "stone", "--theme", first, "--repeat-rate", 1, "--repeat-delay", 0)
    player.set_up(queue="OT", position=(0, 11, 4))
    player.hold("left")
    player.frames(2)
    player.let_go("left")
    player.hold("down")
    player.frames(frames)
    player.quit()
    resumed = play("--theme", second)
    game = resumed.session.attempt.game
    space = gym.make("BigTetris-Frames-v0", rules=game.rules).observation_space
    assert replace(resumed.scene, rules=player.scene.rules) == player.scene
    assert not resumed.snapshot().get("dropping")
    resumed.tap("enter")
    for _ in range(3):
        assert game.observe(actions="frames") in space
        resumed.frames(1)


def test_each_set_of_rules_has_its_own_save(play):
    games = {("--rules", "big"): 1, ("--rules", "mini"): 2, ("--width", 21): 3}
    for flags, pieces in games.items():
        play(*flags).tap("enter" + " space" * pieces)
    assert {flags: play(*flags).scene.pieces for flags in games} == games
    player = play("--rules", "compact")
    player.tap("down right")
    assert (player.state, player.scene.pieces) == ("READY", 2)


def test_a_finished_game_is_not_resumed_but_its_score_is_kept(play):
    first = play("--rules", "guideline")
    first.tap("enter")
    first.lose()
    first.quit()
    second = play()
    assert (second.state, second.scene.pieces) == ("READY", 0)
    assert second.readouts["Best"] == str(first.scene.score) == "222"
    assert play("--rules", "big").readouts["Best"] == "-"


def test_new_replaces_the_save_only_once_the_new_game_starts(play):
    play().tap("enter space space")
    play("--new").quit()
    assert play().scene.pieces == 2
    play("--new").tap("enter space")
    assert play().scene.pieces == 1


def test_no_save_neither_reads_nor_writes(play, data_folder):
    player = play("--no-save", "--rules", "guideline")
    player.tap("enter space")
    player.quit()
    assert not data_folder.exists()
    play().tap("enter space")
    assert play("--no-save").scene.pieces == 0


def test_a_save_keeps_its_theme_until_another_is_asked_for(play, config):
    play("--theme", "mini", *config('[colors]\nt = "#123456"')).tap("enter space")
    theme = play().session.attempt.theme
    assert (theme.name, theme.color_table()) == ("mini", {"T": "#123456"})
    assert play("--theme", "stone").session.attempt.theme.name == "stone"


def test_the_color_of_a_custom_piece_does_not_spoil_another_presets_save(play, config):
    player = play(*config('[piece_set]\nP = ["##", "#."]\n[colors]\nP = "#123"'))
    player.tap("enter space b down right enter space space")
    assert play().scene.pieces == 2


def test_a_save_file_brings_its_own_rules(play, bigtetris, tmp_path, data_folder):
    flags = ("--save-file", tmp_path / "mes parties" / "été.json")
    play(*flags, "--rules", "mini").tap("enter space")
    resumed = play(*flags)
    assert (resumed.session.attempt.choice.rules, resumed.scene.pieces) == (PRESETS["mini"], 1)
    assert not (data_folder / "saves").exists()
    refused = bigtetris("play", *flags, "--rules", "mini", "--width", 12)
    assert (refused.status, "width is 9, not 12" in refused.err) == (2, True)
    play(*flags, "--rules", "basic", "--new").tap("enter space")
    assert play(*flags).session.attempt.choice.rules == PRESETS["basic"]


@pytest.mark.parametrize(
    ("spoil", "label", "words"),
    [
        (lambda text: text[: len(text) // 2], "damaged", "not valid JSON"),
        (lambda text: "", "damaged", "not valid JSON"),
        (lambda text: text + " " * (4 << 20), "damaged", "larger than the limit"),
        (lambda text: text.replace('"position": [0', '"position": [9'), "damaged", "orientation"),
        (lambda text: text.replace('"pieces": 1,', '"pieces": 7,', 1), "damaged", "pieces disagree"),
        (lambda text: text.replace('"width": 20', '"width": 21', 1), "damaged", "width is 20, not 21"),
        (lambda text: text.replace('"version": 2', '"version": 3', 1), "newer", "Upgrade"),
        (lambda text: text.replace('{"version": 1', '{"version": 2'), "newer", "Upgrade"),
    ],
)
def test_a_bad_save_is_kept_aside(play, big_save, spoil, label, words):
    play().tap("enter space")
    spoiled = spoil(big_save.read_text())
    for number, flags in enumerate([(), ("--new",)], 1):
        big_save.write_text(spoiled)
        player = play(*flags)
        aside = big_save.with_name(f"{big_save.name}.{label}-{number}")
        assert (player.state, words in player.told, str(aside) in player.told) == ("READY", True, True)
        assert label in player.session.notices.text
        player.tap("enter space")
        assert aside.read_text() == spoiled


def failing(code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    return fail


def test_a_bad_save_that_cannot_be_moved_is_never_overwritten(play, big_save, monkeypatch):
    big_save.write_text("{")
    monkeypatch.setattr(os, "rename", failing(errno.EACCES))
    player = play()
    player.tap("enter space")
    player.quit()
    assert (big_save.read_text(), "nothing is saved there" in player.told) == ("{", True)


@pytest.mark.parametrize(("call", "code"), [("fsync", errno.ENOSPC), ("replace", errno.EROFS)])
def test_a_failing_disk_warns_once_and_leaves_the_old_save(play, big_save, capsys, call, code):
    player = play()
    player.tap("enter space")
    old = big_save.read_bytes()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, call, failing(code))
        player.tap("space space")
    assert (player.state, player.scene.pieces) == ("PLAYING", 3)
    assert capsys.readouterr().err.count(os.strerror(code)) == 1
    assert os.strerror(code) in player.session.notices.text
    assert (list(big_save.parent.iterdir()), big_save.read_bytes()) == ([big_save], old)
    player.tap("space")
    assert play().scene.pieces == 4


def test_a_data_folder_that_cannot_be_made_warns(play, data_folder, capsys):
    data_folder.write_text("a file is in the way")
    player = play()
    player.tap("enter space")
    player.quit()
    assert "The game goes on" in capsys.readouterr().err


def test_a_damaged_profile_is_kept_aside(play, big_save, data_folder):
    play().tap("enter space")
    (data_folder / "profile.json").write_text("[]")
    assert play().scene.pieces == 1
    assert (data_folder / "profile.json.damaged-1").read_text() == "[]"


def test_a_version_1_data_folder_opens(play, data_folder):
    shutil.copytree(FIXTURES / "data-v1", data_folder)
    player = play()
    assert (player.state, player.told, player.session.attempt.choice.rules) == (
        "PAUSED",
        "",
        PRESETS["guideline"],
    )
    scene, attempt = player.scene, player.session.attempt
    assert (scene.lines, scene.score, scene.pieces, attempt.choice.difficulty) == (11, 2414, 30, "hard")
    assert scene.falling == ((20, 3), (21, 3), (21, 4), (22, 3))
    assert (attempt.theme.color_table(), player.readouts["Best in 1.0"]) == ({"T": "#FF66CC"}, "2,414")
    player.tap("enter c")
    dealt = ""
    for _ in range(9):
        dealt += scene.rules.piece_names[player.scene.piece]
        player.tap("space")
    assert dealt == "ZJOISTILZ"


@pytest.mark.parametrize(
    ("timers", "row", "frames"),
    [
        ({}, 20, 6),  # 303.5 of the 396.5 ms that a row takes have passed.
        ({"fall_ms": 1e300}, 20, 1),
        ({"rest_ms": 400, "restarts": 15, "lowest_row": 39}, 37, 6),
    ],
)
def test_the_timers_of_a_version_1_save_run_on(play, data_folder, timers, row, frames):
    shutil.copytree(FIXTURES / "data-v1", data_folder)
    (path,) = data_folder.glob("saves/*")
    document = json.loads(path.read_text())
    document["timers"] |= timers
    document["state"] |= {"position": [1, row, 3], "rest": 12}
    path.write_text(json.dumps(document))
    player = play()
    before = player.scene
    player.tap("enter")
    assert player.snapshot()["restarts"] == document["timers"]["restarts"]
    player.frames(frames - 1)
    assert player.scene == before
    player.frames(1)
    assert player.scene != before


def test_a_version_2_data_folder_opens(play, data_folder):
    shutil.copytree(FIXTURES / "data-v2", data_folder)
    player = play()
    attempt = player.session.attempt
    assert (player.state, player.told, attempt.choice.difficulty) == ("PAUSED", "", "easy")
    assert attempt.choice.rules == PRESETS["nes"].replace(start_level=9)
    assert (player.scene.lines, player.scene.score, player.scene.piece) == (3, 1200, None)
    player.tap("enter")
    player.frames(22)
    assert player.scene.piece is None
    player.frames(1)
    assert attempt.choice.rules.piece_names[player.scene.piece] == "Z"


def test_a_version_2_data_folder_with_a_match_results_and_settings_opens(play, data_folder):
    shutil.copytree(FIXTURES / "data-v2-modes", data_folder)
    player = play(plain=True)
    seat = player.session.attempt.opponent
    assert (player.state, player.told, seat.name, seat.scene.pieces) == ("PAUSED", "", "rival, medium", 32)
    assert list(player.readouts.values()) == ["0:13.0", "0", "4", "1.79", "-"]
    assert player.session.preferences.current == Settings(
        countdown=False,
        ghost=False,
        repeat_delay=140,
        repeat_rate=math.inf,
        soft_drop_rate=60,
        window=(900, 700),
        keys={"turn_back": ["q"]},
    )
    player.tap("enter")
    player.frames(10)
    assert seat.scene.pieces == 32
    player.frames(1)
    assert (seat.scene.pieces, player.session.attempt.counts) == (33, True)
    assert play("--mode", "sprint").readouts["Best"] == "0:10.31"


def test_the_name_of_a_save_has_only_what_differs_from_the_defaults():
    digest = hashlib.sha256(b'[["timing", [["lock_delay", 9]]], ["width", 12]]').hexdigest()
    assert rules_key(Rules(width=12, timing={"lock_delay": 9})) == f"12x36-{digest[:12]}"
