"""Recording games as replays, and playing them back."""

import json

import pytest
from game_rig import FIXTURES

from tetris_cli.arcade import recording
from tetris_env.replays import format as replays
from tetris_env.replays.words import Move, MoveWriter


@pytest.fixture
def path(tmp_path):
    return tmp_path / "la partie enregistrée.json"


def played_back(spectate, path):
    watcher = spectate("replay", path, "--speed", "max")
    show = watcher.app.playback.show
    while not show.finished:
        watcher.wait(10)
    return show.game.clone_state().to_dict()


def fumble(player):
    player.tap("enter")
    for keys in ("left up", "c right down", "z right right space", "down down", "up"):
        player.tap(keys)
        player.wait(1234, frame_ms=17)
    player.quit()


@pytest.mark.parametrize("preset", ["big", "guideline", "nes"])  # a rush, a lock delay, an entry delay
def test_a_human_game_plays_back_exactly_and_so_does_its_resumption(play, spectate, path, preset):
    for resumed in (False, True):
        player = play("--rules", preset, "--garbage-every", 4, "--record", path)
        fumble(player)
        document = json.loads(path.read_text())
        assert (document["environment"], document["start"] is not None) == ("BigTetris-Frames-v0", resumed)
        assert played_back(spectate, path) == player.snapshot()


def test_a_replay_keeps_the_pace_but_not_the_pauses(play, spectate, path):
    player = play("--rules", "stone", "--record", path)
    player.tap("enter")
    player.frames(71)
    player.tap("p")
    player.wait(9000)
    player.tap("p space")
    player.quit()
    assert json.loads(path.read_text())["moves"] == "B0*71 B32"
    watcher = spectate("replay", path)
    for _ in range(2):
        watcher.wait(1190)
        assert watcher.app.playback.show.game.pieces == 0
        watcher.wait(11)
        assert watcher.app.playback.show.game.pieces == 1
        watcher.tap("n")


def test_a_change_of_pace_begins_another_replay(play, spectate, tmp_path):
    player = play("--rules", "stone", "--record", tmp_path / "game.json")
    ends = []
    for keys in ("enter", "b up right enter"):
        player.tap(keys)
        player.hold("left")
        player.wait(12_000, frame_ms=100)
        ends.append(player.snapshot())
    player.quit()
    assert (player.session.attempt.choice.difficulty, ends[0]["pieces"], ends[1]["pieces"] > 2) == (
        "hard",
        1,
        True,
    )
    assert [played_back(spectate, tmp_path / name) for name in ("game.json", "game-2.json")] == ends


def test_each_game_of_a_sitting_gets_its_own_file(play, tmp_path):
    (tmp_path / "game-2.json").write_text("mine")
    player = play("--no-save", "--record", tmp_path / "game.json")
    player.tap("enter space n y space space")
    player.quit()
    results = [json.loads((tmp_path / name).read_text())["result"] for name in ("game.json", "game-3.json")]
    assert [result["pieces"] for result in results] == [1, 2]
    assert (tmp_path / "game-2.json").read_text() == "mine"


@pytest.mark.parametrize("actions", ["keys", "placements", "moves"])
def test_an_agents_game_plays_back_exactly(bigtetris, path, actions):
    flags = ("--rules", "guideline", "--actions", actions, "--max-pieces", 100, "--headless")
    watched = bigtetris("watch", "bcts", *flags, "--record", path).out.splitlines()[0]
    assert watched.endswith("pieces 100")
    assert bigtetris("replay", path, "--headless").out == watched.replace("bcts", "Replay") + "\n"
    assert path.stat().st_size < 2500


def test_equal_frames_are_one_word_and_take_no_wait():
    words = ["B0"] * 3601 + ["B5", "L", "B5", "B5", "L"]
    writer = MoveWriter()
    for word in words:
        writer.add(Move(word, 80, None))
    assert writer.text() == "B0*3600 B0 B5 +80 L B5*2 L"
    timed = list(replays.Replay(None, writer.text(), None).timed_moves())
    assert timed == [(80 if word == "L" else 1000 / 60, word) for word in words]


def test_a_replay_that_fills_up_ends_there_and_still_opens(bigtetris, path, monkeypatch):
    monkeypatch.setattr(recording, "ROOM_FOR_HEADER_BYTES", replays.LIMIT_BYTES - 100)
    assert "the replay is full" in bigtetris("watch", "--headless", "--max-pieces", 99, "--record", path).err
    assert bigtetris("replay", path, "--headless").status == 0


@pytest.mark.parametrize(
    ("name", "totals"),
    [
        ("v1-keys", "lines 11, score 2,414, pieces 30"),
        ("v1-resumed", "lines 15, score 3,620, pieces 40"),
        ("v1-placements", "lines 18, score 18, pieces 50"),
        ("v2-frames", "lines 3, score 1,200, pieces 11"),
    ],
)
def test_stored_replays_play(bigtetris, name, totals):
    finished = bigtetris("replay", FIXTURES / f"replay-{name}.json", "--headless")
    assert (finished.status, finished.out.endswith(f"finished: {totals}\n")) == (0, True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_replay_that_went_through_a_windows_editor_plays_alike(bigtetris, path, encoding):
    clean = FIXTURES / "replay-v1-keys.json"
    text = (
        clean.read_text().replace("\n", "  \r\n\r\n").replace("guideline", "Guideline").replace(" R ", " r ")
    )
    path.write_bytes(text.encode(encoding))
    assert bigtetris("replay", path, "--headless") == bigtetris("replay", clean, "--headless")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 1', '"version": 3', "Upgrade BigTetris"),
        ("bigtetris-replay", "bigtetris-save", "not a BigTetris replay"),
        ("BigTetris-v0", "BigTetris-v1", "this release plays BigTetris-v0"),
        ("P38", "P40", "'P40' is not a move"),
        ("P38", "M999", "'M999' is not a move"),
        ("P38", "B64", "frames B0 to B63"),
        ("P38", "B1*0", "'B1*0' is not a move"),
        ("P38", "B1*3601", "*1 to *3600"),
        ("P38", "P1*2", "'P1*2' is not a move"),
        ("P38", "H", "'H' is not a move"),
        ("+320", "+60001", "waits +0 to +60000"),
        ('"seed": 2', '"seed": -2', "seed must be"),
        ('"seed": 2', '"seed": 3', "changed or damaged"),
        ('"hold": false', '"hold": true', "cannot be played by placements"),
        ('"height"', '"heigth"', "Did you mean 'height'?"),
        pytest.param("P38", " " * replays.LIMIT_BYTES, "larger than the limit", id="too-large"),
    ],
)
def test_a_bad_replay_is_refused_by_name(bigtetris, path, old, new, words):
    path.write_text((FIXTURES / "replay-v1-placements.json").read_text().replace(old, new, 1))
    finished = bigtetris("replay", path, "--headless")
    assert (finished.status, words in finished.err, path.name in finished.err) == (2, True, True)


def test_a_replay_is_not_recorded_over_itself(bigtetris, path):
    path.write_text("mine")
    assert "would overwrite" in bigtetris("replay", path, "--headless", "--record", path).err
    assert path.read_text() == "mine"
