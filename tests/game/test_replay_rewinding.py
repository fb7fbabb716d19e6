"""Going back and forth in `bigtetris replay`: in games, in matches by turns, and in matches in real time."""

import json
import math
import random
from dataclasses import replace

import pytest
from game_rig import FIXTURES, Person
from PIL import Image, ImageSequence

from tetris_cli.arcade.recording import LAST_PICTURE_MS
from tetris_cli.watch import app, present, rewinder
from tetris_cli.watch.controls import Control
from tetris_cli.watch.match_replay_show import TURN_MS
from tetris_env import PRESETS, Button, Game
from tetris_env.live import Lock
from tetris_env.render import THEMES
from tetris_env.render.backend import pygame
from tetris_env.render.window import open_window
from tetris_env.replays import format as replays
from tetris_env.replays.format import Opening, Opponent, Replay, Totals
from tetris_env.replays.live_matches import LiveMatchReplay, apply_match_move
from tetris_env.replays.words import FRAME_MS, apply_move, lock_word

KINDS = ["game", "match", "live"]
MATCH = ("watch", "dt10", "--opponent", "dellacherie", "--garbage-rows", 9, "--seed", 4, "--headless")


def live_match(seconds=12):
    """Each second the person drops a piece, and the opponent locks one where it lands lowest."""
    opponent = Opponent("rival", 2)
    opening = Opening(PRESETS["guideline"], THEMES["guideline"], 1, mode="match", opponent=opponent)
    match, words = LiveMatchReplay(Replay(opening, "", None), opponent).new_match(), []
    compiled = Game(opening.rules)
    for second in range(seconds):
        compiled.restore_state(match.games[1].clone_state())
        lowest = max(compiled.placements("moves"), key=lambda move: sum(row for row, _ in move.cells))
        held = (Button.LEFT, Button.RIGHT, 0)[second % 3]
        lock = lock_word(Lock.of(compiled, lowest.action))
        for word in [*[f"B{int(held)}"] * 30, lock, *["B0"] * 29, f"B{int(Button.DROP)}"]:
            if not match.over:
                apply_match_move(match, word)
                words.append(word)
    return Replay(opening, " ".join(words), Totals.of(match.games[0]))


@pytest.fixture(autouse=True)
def patient_window(monkeypatch):
    """On a busy machine the window would let time go by unplayed."""
    monkeypatch.setattr(app, "SECONDS_FOR_MOVES", math.inf)


@pytest.fixture(scope="module")
def live_replay():
    return live_match()


@pytest.fixture
def replay_of(bigtetris, tmp_path, request):
    def write(kind):
        path = tmp_path / f"{kind}.json"
        if kind == "live":
            replays.write_replay(path, request.getfixturevalue("live_replay"))
        elif kind == "match":
            bigtetris(*MATCH, "--max-pieces", 40, "--record", path)
        else:
            bigtetris("watch", "bcts", "--seed", 1, "--headless", "--max-pieces", 30, "--record", path)
        return path

    return write


def settle(person):
    while person.app.playback.is_seeking:
        person.wait(1)


def press(person, keys):
    for key in keys.split():
        person.tap(key)
        settle(person)


def moment(person):
    """All that is on show, but for a flash."""
    picture = person.app.playback.picture()
    seats = getattr(picture, "seats", [picture])
    return [(seat.scene, seat.verdict, seat.marks.readouts) for seat in seats], picture.commentary


def point(person, share):
    person.look()
    track = person.app.timeline.track
    return round(track.left + share * track.width), track.centery


@pytest.fixture
def sitting(bigtetris, monkeypatch):
    """Runs the whole command, with a function in place of the window's loop."""

    def run(use, *arguments):
        def run_window(shown, title):
            open_window(shown.window.size, title)
            use(Person(shown))

        with monkeypatch.context() as patch:
            patch.setattr(present, "run_window", run_window)
            return bigtetris("replay", *arguments)

    return run


@pytest.mark.parametrize("kind", KINDS)
def test_steps_back_undo_steps_forward(spectate, replay_of, monkeypatch, kind):
    monkeypatch.setattr(rewinder, "FIRST_SPACING", 5)
    person, seen = spectate("replay", replay_of(kind)), []
    for _ in range(70):
        seen.append(moment(person))
        person.tap("right")
    assert seen[0] != seen[-1]
    for expected in [*reversed(seen), seen[0]]:
        person.tap("left")
        assert moment(person) == expected
    assert person.app.playback.paused and not person.app.moving


@pytest.mark.parametrize(("kind", "by_mouse"), [("game", True), ("match", False), ("live", False)])
def test_five_seconds_back_and_forward_and_to_the_start(spectate, replay_of, kind, by_mouse):
    person = spectate("replay", replay_of(kind))
    playback, start = person.app.playback, moment(person)

    def position_after(key, control):
        person.click(control) if by_mouse else person.tap(key)
        settle(person)
        return pytest.approx(playback.position_ms, abs=0.1)

    person.wait(6760)
    person.tap("space")
    played = moment(person)
    assert position_after("j", Control.BACK) == 1760 and moment(person) != played
    assert position_after("l", Control.FORWARD) == 6760 and moment(person) == played
    assert position_after("l", Control.FORWARD) == 11_760
    assert position_after("home", Control.START) == 0 and moment(person) == start
    assert position_after("j", Control.BACK) == 0
    person.tap("space")
    person.wait(6760)
    assert moment(person) == played


@pytest.mark.parametrize("kind", KINDS)
def test_from_the_end_it_goes_back_and_plays_to_the_same_end(spectate, replay_of, kind):
    person = spectate("replay", replay_of(kind))
    playback = person.app.playback
    press(person, "end")
    end = moment(person)
    assert playback.show.finished and playback.position_ms == pytest.approx(playback.show.length_ms)
    press(person, "j")
    assert not playback.show.finished and moment(person) != end
    person.wait(5100, frame_ms=20)
    assert playback.show.finished and moment(person) == end
    press(person, "left")
    assert not playback.show.finished
    press(person, "right")
    assert moment(person) == end


@pytest.mark.parametrize("kind", KINDS)
def test_the_timeline_takes_a_click_and_a_drag(spectate, replay_of, kind):
    person = spectate("replay", replay_of(kind))
    playback = person.app.playback

    def share():
        person.wait(100)
        settle(person)
        return pytest.approx(playback.position_ms / playback.show.length_ms, abs=0.003)

    person.send(pygame.MOUSEBUTTONDOWN, pos=point(person, 0.75), button=1, touch=False)
    assert share() == 0.75
    for goal, (x, _) in [(1, point(person, 1.5)), (0, point(person, -1)), (0.25, point(person, 0.25))]:
        person.send(pygame.MOUSEMOTION, pos=(x, 0), touch=False)
        assert share() == goal
    person.send(pygame.MOUSEBUTTONUP, pos=(0, 0), button=1, touch=False)
    person.send(pygame.MOUSEMOTION, pos=point(person, 0.9), touch=False)
    before = playback.position_ms
    person.wait(500)
    assert playback.position_ms == pytest.approx(before + 500, abs=TURN_MS / 2)

    person.touch(Control.TIMELINE, finger=3)
    assert share() == 0.5
    x = point(person, 0.6)[0] / pygame.display.get_window_size()[0]
    person.send(pygame.FINGERMOTION, touch_id=1, finger_id=3, x=x, y=0)
    assert share() == 0.6


def test_a_long_replay_is_sought_from_a_bounded_number_of_checkpoints(spectate, tmp_path, monkeypatch):
    monkeypatch.setattr(rewinder, "MOST_CHECKPOINTS", 16)
    opening, generator = Opening(PRESETS["big"].replace(gravity_steps=0), THEMES["big"], 0), random.Random(0)
    game, words, scenes = opening.new_game(), generator.choices("LRCD", (60, 60, 30, 1), k=3000), []
    for word in words:
        apply_move(game, word)
        scenes.append(game.scene())
    replays.write_replay(tmp_path / "long.json", Replay(opening, "+100 " + " ".join(words), Totals.of(game)))
    person = spectate("replay", tmp_path / "long.json", "--speed", 0.01)
    playback, played = person.app.playback, []
    while playback.rewinder.checkpoints[-1].moves_made < 2800:  # It looks ahead while it plays.
        person.wait(1)
    person.tap("space")
    playback.show.skip = lambda: played.append(playback.show.step())
    for moves in (2999, 7, 1500, 1499):
        played.clear()
        playback.seek(100 * moves)
        settle(person)
        assert (playback.picture().scene, len(played)) == (scenes[moves - 1], moves % 256)
    assert len(playback.rewinder.checkpoints) == 12


def test_a_far_place_is_reached_over_many_frames_and_the_window_answers_meanwhile(spectate, tmp_path):
    document = json.loads((FIXTURES / "replay-v1-keys.json").read_text())
    document["rules"]["gravity_steps"] = 0
    (tmp_path / "long.json").write_text(json.dumps(document | {"moves": "+80 " + "L R " * 1_000_000}))
    person = spectate("replay", tmp_path / "long.json")
    playback = person.app.playback
    assert playback.show.length_ms == 160_000_000
    person.tap("end")
    assert playback.is_seeking and 0 < playback.show.moves_made < 2_000_000
    press(person, "home")
    assert playback.show.moves_made == 0


@pytest.mark.parametrize("kind", KINDS)
def test_a_recording_has_each_move_once_up_to_the_furthest(sitting, bigtetris, replay_of, tmp_path, kind):
    path, copy = replay_of(kind), tmp_path / "copy.json"
    whole = sitting(lambda person: press(person, "l left j end home l"), path, "--record", copy)
    assert whole.out == bigtetris("replay", path, "--headless").out + f"Recorded {copy}\n"
    assert copy.read_text() == path.read_text()

    part = sitting(lambda person: press(person, "space l l j left home"), path, "--record", copy)
    assert "stopped" in part.out
    again = bigtetris("replay", copy, "--headless")
    assert again.status == 0 and again.out.rpartition(": ")[2] in part.out
    lengths = []
    sitting(lambda person: lengths.append(person.app.playback.show.length_ms), copy)
    assert 10_000 - TURN_MS < lengths[0] <= 10_001


def damage(path):
    document = json.loads(path.read_text())
    document.get("result", document.get("players", [None])[0])["lines"] += 1
    path.write_text(json.dumps(document))


@pytest.mark.parametrize("kind", KINDS)
def test_the_result_is_checked_if_the_end_was_reached_at_any_time(sitting, replay_of, kind):
    path = replay_of(kind)
    assert sitting(lambda person: press(person, "end j home"), path).status == 0
    damage(path)
    assert sitting(lambda person: press(person, "l j"), path).status == 0
    finished = sitting(lambda person: press(person, "end j home"), path)
    assert finished.status == 2 and f"{path} was changed or damaged" in finished.err


def test_a_movie_has_what_was_played_in_the_window(sitting, replay_of, tmp_path):
    def use(person):
        person.wait(400)
        press(person, "space home space")
        person.wait(400)

    assert sitting(use, replay_of("game"), "--record", tmp_path / "a.gif").status == 0
    with Image.open(tmp_path / "a.gif") as gif:
        assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(gif)) == 800 + LAST_PICTURE_MS


def test_a_window_that_records_waits_at_the_end_while_it_is_paused(spectate, replay_of, tmp_path):
    person = spectate("replay", replay_of("game"), "--record", tmp_path / "copy.json")
    press(person, "space end")
    person.wait(2 * app.LINGER_MS)
    assert not person.app.done
    person.tap("space")
    person.wait(app.LINGER_MS)
    assert person.app.done


def test_a_forfeit_can_be_taken_back(spectate, replay_of):
    path = replay_of("match")
    document = json.loads(path.read_text()) | {"max_pieces": 99}
    document["players"][1] |= {"forfeit": "tired", "lost": True}
    path.write_text(json.dumps(document))
    person = spectate("replay", path)
    show = person.app.playback.show
    for keys, verdicts in [
        ("end", ["WINNER", "FORFEIT"]),
        ("left", ["", ""]),
        ("right", ["WINNER", "FORFEIT"]),
    ]:
        press(person, keys)
        assert (show.match.turns, show.verdicts) == (40, verdicts)
    show.check_result(path)


def test_a_persons_game_has_its_mode_its_clock_and_its_pace(spectate, replay_of, tmp_path):
    opening = Opening(PRESETS["guideline"], THEMES["guideline"], 1, mode="score-attack")
    game = opening.new_game()
    game.press(6)  # It was resumed, and this piece is not of the replay.
    opening = replace(opening, state=game.clone_state())
    replays.write_replay(tmp_path / "a.json", Replay(opening, "B0*29 B32 " * 5 + "B0*3", Totals(0, 0, 0)))
    person = spectate("replay", tmp_path / "a.json")

    def readouts():
        shown = dict(person.app.playback.picture().marks.readouts)
        return shown["Time"], shown["Pieces/s"], shown["Pieces"]

    person.wait(120 * FRAME_MS + 1)
    picture = person.app.playback.picture()
    assert (picture.commentary.player, readouts()) == ("Score attack", ("0:02.0", "2.00", "5"))
    assert picture.view.hidden_rows
    press(person, "end")
    assert readouts() == ("0:02.55", "1.96", "6")
    assert not spectate("replay", replay_of("game")).app.playback.picture().marks.readouts


def test_a_match_in_real_time_has_both_boards_and_a_movie(spectate, bigtetris, live_replay, tmp_path):
    path = tmp_path / "live.json"
    replays.write_replay(path, live_replay)
    person = spectate("replay", path)
    person.wait(2700)
    seats = person.app.playback.picture().seats
    assert [(seat.name, seat.scene.pieces) for seat in seats] == [("Player", 2), ("rival", 3)]
    filmed = bigtetris("replay", path, "--headless", "--speed", 100, "--record", tmp_path / "a.gif")
    assert filmed.out.startswith(
        f"Replay against rival, seed 1, finished: {live_replay.result}, attack 0 to "
    )
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.width > 1.5 * gif.height and gif.n_frames >= 4


def test_a_lock_that_the_opponent_cannot_make_is_damage(bigtetris, live_replay, tmp_path):
    path = tmp_path / "live.json"
    replays.write_replay(path, replace(live_replay, moves=live_replay.moves + " @0,0,3,15,0"))
    finished = bigtetris("replay", path, "--headless")
    assert finished.status == 2 and f"{path} was changed or damaged: its move @0,0,3,15,0" in finished.err
