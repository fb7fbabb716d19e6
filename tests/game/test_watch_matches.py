"""`bigtetris watch` on the tasks `attack` and `versus`, and the replays of matches."""

import json

import numpy as np
import pytest
from PIL import Image

import tetris_agents
from tetris_agents.agent import Forfeit, RandomAgent, game_of
from tetris_agents.evaluation import game_seed
from tetris_cli.arcade.commentary import short_name
from tetris_cli.arcade.pictures import picture_pixels, picture_size
from tetris_cli.watch.steering import Steering
from tetris_env.versus import Match

MATCH = ("watch", "dt10", "--task", "versus", "--opponent", "dellacherie")


class Quitter(RandomAgent):
    closed = 0

    def act(self, env):
        if game_of(env).pieces == 3:
            raise Forfeit("too \x1b[31mhard")
        return super().act(env)

    def close(self):
        Quitter.closed += 1


QUITTER = f"{__name__}:Quitter"


@pytest.mark.parametrize("game", [0, 1])
def test_a_match_of_an_evaluation_can_be_watched(bigtetris, game):
    found = tetris_agents.evaluate("dt10", "versus", 2, opponent="dellacherie", env_kwargs={"height": 7})
    result, details = found.results[game], found.details[game]
    winner = {"win": "dt10", "loss": "dellacherie"}[details.outcome]
    told = bigtetris(*MATCH, "--height", 7, "--headless", "--seed", game_seed(0, game)).out
    assert (
        f"{winner} wins: turns {result.pieces}, attack {details.attack} to {details.opponent_attack}" in told
    )


def test_the_window_steers_both_pieces_and_shows_pending_rows(spectate):
    person = spectate(*MATCH, "--seed", 4, "--garbage-rows", 9)
    playback, pictures = person.app.playback, []
    person.tap("space")
    while playback.show.match.turns < 25:
        pictures.append(playback.picture())
        person.tap("right")
    assert len(pictures) > 3 * 25
    for seat in (0, 1):
        assert {"L", "R", "D", "H"} < {picture.commentary.last_moves[seat] for picture in pictures}
        assert max(picture.seats[seat].scene.pending for picture in pictures) > 0
    assert pictures[0].seats[0].marks.outlines and not pictures[0].seats[1].marks.outlines
    before = person.look()
    person.tap("n")
    assert (playback.show.match.turns, playback.show.seeds) == (0, (6, 7))
    assert (before != person.look()).any()


def test_every_move_is_steered_to_its_place_and_a_spin_ends_on_a_turn():
    match = Match()
    match.reset(0, {"player_0": {"board": ["##........", "#...######", "##.#######"], "queue": "TI"}})
    game, steering = match.games[0], Steering(match.rules)
    moves = game.placements("moves")
    for move in moves:
        poses = steering.poses(game, move.action)
        assert set((poses[-1].scene if poses else game.scene()).ghost) == set(move.cells)
        if move.spin != "none":
            assert poses[-1].key in "CA" and set(poses[-1].scene.falling) == set(move.cells)
            assert len(poses) < 15
    assert "full" in {move.spin for move in moves}


def test_the_cap_is_a_draw_in_the_window_too(spectate):
    person = spectate("watch", "bcts", "--opponent", "bcts", "--speed", "max", "--seed", 0)
    while not person.app.playback.show.finished:
        person.wait(10)
    picture = person.app.playback.picture()
    assert (picture.commentary.turns, picture.commentary.notes) == (1000, ("a draw",))
    assert [seat.verdict for seat in picture.seats] == ["DRAW", "DRAW"]


def test_a_forfeit_is_shown_with_its_reason(spectate):
    person = spectate("watch", QUITTER, "--opponent", "bcts", "--speed", "max")
    person.wait(200)
    picture = person.app.playback.picture()
    assert [seat.verdict for seat in picture.seats] == ["FORFEIT", "WINNER"]
    assert picture.commentary.notes == ("bcts wins", f"{short_name(QUITTER)} forfeited: too \x1b[31mhard")
    person.look()


@pytest.mark.parametrize(
    ("name", "shown"),
    [("runs/my run", "my run"), ("tbp:/opt/bots/cc2 --config /etc/w.json", "cc2 --config w.json")],
)
def test_the_window_shows_names_without_their_folders(name, shown):
    assert short_name(name) == shown


@pytest.mark.parametrize("flags", [["--opponent", "bcts"], [], ["--wrapper", "gymnasium:Wrapper"]])
def test_a_forfeit_is_printed_and_the_agent_is_closed(bigtetris, flags):
    closed = Quitter.closed
    finished = bigtetris("watch", QUITTER, "--headless", *flags)
    assert finished.status == 0 and finished.out.endswith("forfeited: too \\x1b[31mhard\n")
    assert Quitter.closed == closed + 1


def test_the_task_attack_shows_the_attack(bigtetris, spectate):
    [attack] = tetris_agents.evaluate("bcts", "attack", games=1).totals()
    flags = ["--task", "attack", "--actions", "moves", "--seed", game_seed(0, 0)]
    assert f"finished: attack {attack}, " in bigtetris("watch", "bcts", *flags, "--headless").out
    assert spectate("watch", "bcts", *flags).app.playback.picture().view.totals[0] == "attack"


@pytest.mark.parametrize(
    "flags",
    [
        ["--opponent", "random"],
        ["--opponent", QUITTER],
        ["--opponent", "dt10", "--max-pieces", 30, "--actions", "placements", "--rules", "big"],
    ],
)
def test_a_replay_ends_as_its_match_did(bigtetris, tmp_path, flags):
    first, second = tmp_path / "first.json", tmp_path / "second.json"
    watched = bigtetris("watch", "bcts", *flags, "--headless", "--record", first)
    replayed = bigtetris("replay", first, "--headless", "--record", second)
    assert replayed.status == 0
    assert replayed.out.replace("second.json", "first.json") == watched.out
    assert second.read_text() == first.read_text()


def test_each_match_of_a_sitting_is_recorded_as_far_as_it_went(spectate, bigtetris, tmp_path):
    person = spectate(*MATCH, "--record", tmp_path / "match.json")
    for _ in range(2):
        person.wait(2000)
        turns = person.app.playback.show.match.turns
        person.tap("n")
    assert f"stopped: turns {turns}," in bigtetris("replay", tmp_path / "match-2.json", "--headless").out
    assert turns > 0


def test_a_movie_has_both_boards(bigtetris, spectate, tmp_path):
    arguments, path = (*MATCH, "--seed", 0, "--max-pieces", 1), tmp_path / "match.gif"
    assert bigtetris(*arguments, "--headless", "--record", path).status == 0
    picture = spectate(*arguments).app.playback.picture()
    with Image.open(path) as movie:
        difference = np.array(movie.convert("RGB"), int) - picture_pixels(picture, picture_size(picture))
    assert len(picture.seats) == 2 and np.abs(difference).mean() < 3


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("attack", 99, "changed or damaged"),
        ("lost", True, "changed or damaged"),
        ("actions", [0], "an action for every turn"),
        ("actions", [-1] * 5, "An action"),
        ("actions", [0] * 6, "max_pieces is 5"),
        ("actions", "0 1", "actions must be a list"),
        ("seed", None, "seed"),
        ("name", 7, "name must be text"),
        ("forfeit", [], "forfeit must be text"),
    ],
)
def test_a_damaged_replay_is_refused(bigtetris, tmp_path, key, value, cause):
    path = tmp_path / "match.json"
    bigtetris(*MATCH, "--headless", "--max-pieces", 5, "--record", path)
    document = json.loads(path.read_text())
    document["players"][1][key] = value
    path.write_text(json.dumps(document))
    finished = bigtetris("replay", path, "--headless")
    assert finished.status == 2 and cause in finished.err and str(path) in finished.err


def test_a_name_in_a_replay_is_only_a_label_and_a_match_has_no_transitions(bigtetris, tmp_path):
    path = tmp_path / "match.json"
    bigtetris(*MATCH, "--headless", "--max-pieces", 5, "--record", path)
    path.write_text(path.read_text().replace("dellacherie", f"tbp:touch {tmp_path / 'ran'}"))
    assert "against tbp:touch" in bigtetris("replay", path, "--headless").out
    assert not (tmp_path / "ran").exists()
    with pytest.raises(ValueError, match="replay of a match"):
        list(tetris_agents.transitions(path))
