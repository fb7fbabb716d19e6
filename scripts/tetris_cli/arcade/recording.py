"""What ``--record`` does: a replay listens to the moves, and a movie to the pictures."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from tetris_cli.arcade.movies import FRAME_MS, Gif, Movie, Mp4
from tetris_cli.arcade.pictures import AnyPicture, picture_pixels, picture_size
from tetris_cli.messages import print_warning
from tetris_env.replays import format as replays
from tetris_env.replays.format import Opening, Replay, Totals, write_replay
from tetris_env.replays.matches import MatchReplay, write_match_replay
from tetris_env.replays.words import Move, MoveWriter
from tetris_env.support.extras import require
from tetris_env.support.files import free_name, write_here_or_beside
from tetris_env.support.text import printable

LAST_PICTURE_MS = 1_200
ROOM_FOR_HEADER_BYTES = 2 << 20


class Recorder:
    """Records nothing. ``written`` lists the finished files."""

    def __init__(self) -> None:
        self.written: list[Path] = []

    def begin(self, opening: Opening) -> None:
        """A game begins, or is resumed."""

    def add_move(self, move: Move, totals: Totals) -> None:
        """A move was made, and left these totals."""

    def add_match(self, replay: MatchReplay) -> None:
        """A match has ended, or was left."""

    def add_replay(self, replay: Replay) -> None:
        """This much of a replay was played back."""

    def add_picture(self, picture: AnyPicture, ms: float) -> None:
        """This was on show for that long."""

    def close(self) -> None:
        """Finish the file. Safe to repeat."""

    def report(self) -> None:
        for path in self.written:
            print(f"Recorded {printable(path)}")

    @property
    def wants_pictures(self) -> bool:
        return False


def recorder_for(path: Path | None) -> Recorder:
    """The recorder that the file's ending asks for. What could go wrong with the file goes wrong now."""
    if path is None:
        return Recorder()
    ending = path.suffix.lower()
    if ending not in (".gif", ".mp4", ".json"):
        raise ValueError(f"--record needs a file that ends in .gif, .mp4 or .json (a replay); got {path}.")
    if ending == ".mp4":
        require("imageio_ffmpeg", "video")
    if path.is_dir():
        raise ValueError(f"--record needs a file, and {path} is a folder.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise OSError(f"cannot record to {path}: {error.strerror} ({path.parent}).") from None
    return ReplayRecorder(path) if ending == ".json" else MovieRecorder(path)


class ReplayRecorder(Recorder):
    """A replay holds one game, so the games after the first go to the free names NAME-2.json and on."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._opening: Opening | None = None
        self._moves = MoveWriter()
        self._totals: Totals | None = None

    def begin(self, opening: Opening) -> None:
        self.close()
        self._opening, self._moves, self._totals = opening, MoveWriter(), None

    def add_move(self, move: Move, totals: Totals) -> None:
        if self._opening is None:
            return
        self._moves.add(move)
        self._totals = totals
        if len(self._moves) > replays.LIMIT_BYTES - ROOM_FOR_HEADER_BYTES:
            print_warning(f"the replay is full, and ends at {totals}.")
            self.close()

    def close(self) -> None:
        opening, self._opening = self._opening, None
        if opening is None or self._totals is None:
            return
        replay = Replay(opening, self._moves.text(), self._totals)
        self._write(lambda target: write_replay(target, replay))

    def add_match(self, replay: MatchReplay) -> None:
        if replay.turns or any(player.lost for player in replay.players):
            self._write(lambda target: write_match_replay(target, replay))

    def add_replay(self, replay: Replay) -> None:
        if any(replay.timed_moves()):
            self._write(lambda target: write_replay(target, replay))

    def _write(self, write: Callable[[Path], None]) -> None:
        self.written.append(
            write_here_or_beside(free_name(self._path) if self.written else self._path, write)
        )


class MovieRecorder(Recorder):
    """Draws only the pictures that are on show when a frame is due, and each of them once."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
        self._movie: Movie | None = None
        self._size = (0, 0)
        self._owed_ms = 0.0
        self._latest: AnyPicture | None = None
        self._waiting: AnyPicture | None = None  # not written yet, since it may stay on show
        self._waiting_frames = 0
        self._failed = False

    @property
    def wants_pictures(self) -> bool:
        return not self._failed

    def add_picture(self, picture: AnyPicture, ms: float) -> None:
        self._latest = picture
        frames, self._owed_ms = divmod(self._owed_ms + ms, FRAME_MS)
        if frames and picture != self._waiting:
            self._write_waiting()
            self._waiting = picture
        self._waiting_frames += int(frames)

    def close(self) -> None:
        if self._latest is None:
            return
        self.add_picture(self._latest, LAST_PICTURE_MS)
        self._write_waiting()
        assert self._movie is not None
        with self._giving_up_on_errors():
            self._movie.close()
            self.written.append(write_here_or_beside(self._path, self._draft.replace))
        self._movie = self._latest = None

    def _write_waiting(self) -> None:
        if self._waiting is None:
            return
        with self._giving_up_on_errors():
            if self._movie is None:
                self._size = picture_size(self._waiting)
                is_gif = self._path.suffix.lower() == ".gif"
                self._movie = Gif(self._draft) if is_gif else Mp4(self._draft, self._size)
            self._movie.write(picture_pixels(self._waiting, self._size), self._waiting_frames)
        self._waiting, self._waiting_frames = None, 0

    @contextlib.contextmanager
    def _giving_up_on_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            with contextlib.suppress(OSError, ValueError):
                if self._movie is not None:
                    self._movie.close()
            self._draft.unlink(missing_ok=True)
            self._movie, self._failed = None, True
            self._latest = self._waiting = None
            raise OSError(
                f"cannot record to {self._path}: {error.strerror or 'the encoder failed'}."
            ) from None
