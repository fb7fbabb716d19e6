"""GIF and MP4 recordings."""

import errno
import json
import os
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from tetris_cli.arcade import movies
from tetris_cli.arcade.pictures import picture_pixels
from tetris_cli.arcade.recording import LAST_PICTURE_MS

WATCH = ("watch", "bcts", "--seed", 1, "--actions", "placements", "--max-pieces", 4)
LENGTH_MS = 4 * 320 + LAST_PICTURE_MS


def gif_frames(path):
    with Image.open(path) as gif:
        return [
            (np.array(frame.convert("RGB")), frame.info["duration"]) for frame in ImageSequence.Iterator(gif)
        ]


def difference(one, other):
    return np.abs(one.astype(int) - other).mean()


@pytest.fixture
def last_picture(spectate):
    watcher = spectate(*WATCH)
    watcher.wait(4 * 320)
    return lambda size: picture_pixels(watcher.app.playback.picture(), size)


def test_a_gif_gives_back_the_pictures_that_went_in(tmp_path):
    generator = np.random.default_rng(0)
    pictures = [np.zeros((30, 40, 3), np.uint8)]
    for colors in (0, 1, 3, 100, 255):
        pictures.append(pictures[-1].copy())
        pictures[-1].reshape(-1, 3)[generator.choice(1200, colors)] = generator.integers(
            256, size=(colors, 3)
        )
    gif = movies.Gif(tmp_path / "a.gif")
    for frames, picture in enumerate(pictures, 1):
        gif.write(picture, frames)
    gif.close()
    frames = gif_frames(tmp_path / "a.gif")
    assert [ms for _, ms in frames] == [40, 80, 120, 160, 200, 240]
    assert all((frame == picture).all() for (frame, _), picture in zip(frames, pictures, strict=True))


def test_a_gif_shows_the_game_at_its_pace(bigtetris, tmp_path, last_picture):
    path = tmp_path / "new folder" / "game.GIF"
    assert f"Recorded {path}" in bigtetris(*WATCH, "--headless", "--record", path).out
    frames = gif_frames(path)
    assert (len(frames), sum(ms for _, ms in frames)) == (5, LENGTH_MS)
    expected = last_picture(frames[0][0].shape[1::-1])
    assert difference(frames[-1][0], expected) < 0.7 * difference(frames[0][0], expected)
    assert np.abs(frames[-1][0].astype(int) - expected).max() < 24
    assert list(path.parent.iterdir()) == [path]


def test_an_mp4_shows_the_game_at_its_pace(bigtetris, tmp_path, last_picture):
    imageio_ffmpeg = pytest.importorskip("imageio_ffmpeg", reason="needs the [video] extra")
    assert bigtetris(*WATCH, "--speed", 8, "--headless", "--record", tmp_path / "game.mp4").status == 0
    about, *frames = imageio_ffmpeg.read_frames(tmp_path / "game.mp4")
    assert len(frames) / about["fps"] == pytest.approx((160 + LAST_PICTURE_MS) / 1000)
    expected = last_picture(about["size"]).ravel()
    first, last = (difference(np.frombuffer(frames[at], np.uint8), expected) for at in (0, -1))
    assert last < min(3, first)


def test_a_missing_video_extra_is_named(bigtetris, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    assert 'pip install ".[video]"' in bigtetris(*WATCH, "--headless", "--record", tmp_path / "a.mp4").err


def test_a_long_movie_takes_no_more_memory_than_a_short_one(bigtetris, tmp_path):
    def peak_bytes(pieces):
        tracemalloc.start()
        bigtetris(*WATCH, "--max-pieces", pieces, "--headless", "--record", tmp_path / "a.gif")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    frame_bytes = 740 * 680 * 3
    assert peak_bytes(15) < peak_bytes(3) + 5 * frame_bytes


def test_a_human_game_is_filmed_without_its_pauses(play, tmp_path):
    player = play("--rules", "stone", "--record", tmp_path / "a.gif")
    player.tap("enter")
    player.wait(600)
    player.tap("p")
    player.wait(5000)
    player.tap("p")
    player.wait(600)
    player.quit()
    assert [ms for _, ms in gif_frames(tmp_path / "a.gif")] == [480, 480, 240 + LAST_PICTURE_MS]


@pytest.fixture
def full_disk(monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(movies.Gif, "write", fail)


@pytest.mark.usefixtures("full_disk")
def test_a_failed_recording_leaves_the_old_file(bigtetris, tmp_path):
    (tmp_path / "a.gif").write_text("old")
    finished = bigtetris(*WATCH, "--headless", "--record", tmp_path / "a.gif")
    assert (finished.status, os.strerror(errno.ENOSPC) in finished.err) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.usefixtures("full_disk")
def test_a_failed_recording_does_not_end_a_human_game(play, tmp_path, capsys):
    player = play("--record", tmp_path / "a.gif")
    player.tap("enter")
    player.wait(2000)
    assert (player.state, "Recording stopped" in player.session.notices.text) == ("PLAYING", True)
    player.quit()
    assert capsys.readouterr().err.count("recording stopped") == 1


def test_an_mp4_that_the_encoder_cut_short_is_an_error(tmp_path):
    pytest.importorskip("imageio_ffmpeg", reason="needs the [video] extra")
    movie = movies.Mp4(tmp_path / "no such folder" / "a.mp4", (16, 16))
    with pytest.raises(OSError):
        movie.write(np.zeros((16, 16, 3), np.uint8), 1)
        movie.close()


@pytest.mark.skipif(sys.platform == "win32", reason="no such file names")
@pytest.mark.parametrize("name", ["game-12:30.mp4", "-y.mp4", "pipe:1.mp4", "100%d.mp4"])
def test_ffmpeg_takes_any_name_for_a_file(tmp_path, monkeypatch, name):
    imageio_ffmpeg = pytest.importorskip("imageio_ffmpeg", reason="needs the [video] extra")
    monkeypatch.chdir(tmp_path)
    movie = movies.Mp4(Path(name), (16, 16))
    movie.write(np.zeros((16, 16, 3), np.uint8), 3)
    movie.close()
    _, *frames = imageio_ffmpeg.read_frames(tmp_path / name)
    assert frames == [bytes(16 * 16 * 3)] * 3


@pytest.mark.parametrize("ending", [".gif", ".json"])
def test_a_recording_goes_beside_a_file_that_is_open_elsewhere(bigtetris, tmp_path, monkeypatch, ending):
    def replace_unless_open(source, target, replace=os.replace):
        if Path(target).stem == "game":
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_unless_open)
    finished = bigtetris(*WATCH, "--headless", "--record", tmp_path / f"game{ending}")
    assert finished.status == 0 and "cannot be replaced" in finished.err
    assert [path.name for path in tmp_path.iterdir()] == [f"game-2{ending}"]


def test_a_replay_of_weeks_is_filmed_only_at_a_speed_that_fits_the_limit(bigtetris, tmp_path):
    replay, movie = tmp_path / "long.json", tmp_path / "long.gif"
    bigtetris("watch", "--gravity-steps", 0, "--max-pieces", 1, "--headless", "--record", replay)
    document = json.loads(replay.read_text())
    replay.write_text(json.dumps(document | {"moves": "+60000 " + "N " * 20_000 + document["moves"]}))
    refused = bigtetris("replay", replay, "--headless", "--record", movie)
    assert refused.status == 2 and "limit of 6 hours" in refused.err and not movie.exists()
    assert bigtetris("replay", replay, "--headless", "--record", movie, "--speed", 1e7).status == 0
