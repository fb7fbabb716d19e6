"""`bigtetris watch`, in its window and without one."""

import json
import math
import re

import gymnasium as gym
import pytest
from game_rig import FIXTURES

import tetris_agents
from tetris_cli.watch.controls import Control
from tetris_cli.watch.shows import STEP_MS
from tetris_env.render.backend import pygame

SPINNER = """
import tetris_agents

class Spinner(tetris_agents.MoveAgent):
    def rate_moves(self, game):
        ratings = game.afterstate_features(actions="moves")[:, :6] @ [-1, 1, -1, -1, -4, -1]
        for move in game.placements("moves"):
            ratings[move.action] += 20 * (move.spin != "none")
        return ratings
"""


@pytest.fixture
def watcher(spectate):
    person = spectate("watch", "bcts", "--seed", 1)
    playback = person.playback = person.app.playback
    person.moves = []
    playback.recorder.add_move = lambda move, totals: person.moves.append(move.word)
    return person


def test_a_placement_agent_is_seen_pressing_the_keys_that_it_would_in_the_environment(watcher):
    watcher.wait(60 * STEP_MS["keys"])
    env, agent, keys = gym.make("BigTetris-v0"), tetris_agents.load("bcts"), []
    env.reset(seed=1)
    for _ in range(60):
        keys.append(agent.act(env))
        env.step(keys[-1])
    assert watcher.moves == ["NLRCASDH"[key] for key in keys]
    assert {"L", "R", "D"} < set(watcher.moves)


@pytest.mark.parametrize("by_mouse", [False, True])
def test_pause_step_slower_and_faster(watcher, by_mouse):
    def moves_after(key, control, times=1):
        watcher.moves.clear()
        for _ in range(times):
            watcher.click(control) if by_mouse else watcher.tap(key)
        watcher.wait(800)
        return len(watcher.moves)

    assert moves_after("space", Control.PAUSE) == 0
    assert not watcher.app.moving
    assert moves_after("right", Control.STEP, times=3) == 3
    assert moves_after("p", Control.PAUSE) == 10
    assert moves_after("down", Control.SLOWER) == 5
    assert moves_after("equals", Control.FASTER, times=2) == 20


def test_unthrottled_play_still_answers(watcher):
    watcher.tap("up " * 12)
    assert watcher.playback.speed == math.inf
    watcher.wait(10)
    watcher.tap("esc")
    assert watcher.moves
    assert watcher.app.done


def test_the_overlay_shows_the_agents_best_placements(watcher):
    for _ in range(3):
        watcher.wait(1000)
        picture = watcher.playback.picture()
        best = tetris_agents.load("bcts").suggest(watcher.playback.show.game, 3)
        assert list(picture.commentary.suggestions) == best
        assert picture.marks.outlines == tuple(suggestion.cells for suggestion in best)
    shown = watcher.look()
    watcher.tap("o")
    assert watcher.playback.picture().marks.outlines == ()
    assert (watcher.look() != shown)[140:300, -200:].any()


def test_a_lost_game_stays_on_show_until_the_next_is_asked_for(spectate):
    watcher = spectate("watch", "random", "--rules", "mini", "--seed", 1, "--speed", 64)
    show = watcher.app.playback.show
    watcher.wait(3000)
    assert (show.game.over, watcher.app.done, watcher.app.moving) == (True, False, False)
    watcher.tap("n")
    assert (show.game.over, show.opening.seed) == (False, 2)


def test_the_window_closes_by_itself_at_max_pieces(bigtetris):
    finished = bigtetris("watch", "dt10", "--seed", 1, "--max-pieces", 3, "--speed", "max")
    assert finished.out == "dt10, seed 1, finished: lines 0, score 0, pieces 3\n"


def test_a_headless_game_ends_at_the_tasks_cap(bigtetris):
    finished = bigtetris("watch", "bcts", "--seed", 1, "--headless", "--actions", "placements")
    assert re.fullmatch(r"bcts, seed 1, finished: lines 99\d, score 99\d, pieces 5,000\n", finished.out)


@pytest.fixture
def own_policies(tmp_path, monkeypatch):
    (tmp_path / "watched_policies.py").write_text(
        "def idle(observation): return 0\n"
        "def wild(observation): return 99\n"
        "def flat(observation): return 6 if observation.ndim == 1 else 0\n"
    )
    monkeypatch.syspath_prepend(tmp_path)


@pytest.mark.usefixtures("own_policies")
def test_a_policy_of_ones_own(bigtetris):
    def watch(name, *flags):
        return bigtetris("watch", f"watched_policies:{name}", "--headless", "--gravity-steps", 0, *flags)

    assert "finished: lines 0, score 0, pieces 0" in watch("idle").out
    assert "pieces 2" in watch("flat", "--obs-type", "features", "--max-pieces", 2).out
    assert "game over" in watch("idle", "--task", "sz").out  # by placements, as the task is played
    assert "chose the action 99, but this game is played by keys, 0 to 6" in watch("wild").err


def test_an_agent_that_chooses_moves_is_seen_pressing_the_keys_of_its_spins(bigtetris, tmp_path, monkeypatch):
    flags = ("--task", "attack", "--seed", 0, "--max-pieces", 100, "--headless")
    (tmp_path / "spinner.py").write_text(SPINNER)
    monkeypatch.syspath_prepend(tmp_path)
    assert bigtetris("watch", "spinner:Spinner", *flags, "--record", tmp_path / "game.json").status == 0
    words = json.loads((tmp_path / "game.json").read_text())["moves"].split()
    env = gym.make("BigTetris-v0", rules="guideline", extra_info=["spin"])
    env.reset(seed=0)
    infos = [env.step("NLRCASDH".index(word))[4] for word in words if not word.startswith("+")]
    assert infos[-1]["pieces"] == 100
    assert sum(info["spin"] > 0 for info in infos) >= 2


def test_nes_is_shown_by_frames_with_an_overlay_for_each_falling_piece(spectate):
    watcher = spectate("watch", "bcts", "--task", "nes", "--seed", 1)
    playback, seen = watcher.app.playback, set()
    game = playback.show.game
    watcher.wait(1000)
    assert abs(game.step_counts()[0] - 60) <= 1
    for _ in range(50):
        watcher.wait(80)
        seen.add((game.has_piece, len(playback.picture().marks.outlines)))
    assert seen == {(True, 3), (False, 0)} and game.pieces >= 2


def test_a_speed_limit_gives_one_game_by_moves_and_by_frames_and_in_their_replays(bigtetris, tmp_path):
    flags, outputs = ("--task", "nes", "--start-level", 29, "--garbage-rows", 10, "--seed", 2), set()
    for actions in ("moves", "frames"):
        path = tmp_path / f"{actions}.json"
        watched = bigtetris(
            "watch", "bcts", *flags, "--actions", actions, "--max-pieces", 30, "--headless", "--record", path
        )
        outputs |= {
            each.out.splitlines()[0].partition(", ")[2]
            for each in (watched, bigtetris("replay", path, "--headless"))
        }
    assert len(outputs) == 1
    path, document = tmp_path / "moves.json", json.loads((tmp_path / "moves.json").read_text())
    assert (
        sum(step.reward for step in tetris_agents.transitions(path, reward="score"))
        == document["result"]["score"]
    )
    for tap_frames, words in [(None, "changed or damaged"), (0, "tap_frames")]:
        path.write_text(json.dumps(document | {"tap_frames": tap_frames}))
        assert words in bigtetris("replay", path, "--headless").err


def test_a_training_run_is_shown_on_its_own_rules(bigtetris, tmp_path):
    run, replay = tmp_path / "run", tmp_path / "replay.json"
    assert bigtetris("train", "--algo", "cma", "--task", "sz", "--steps", 1, "--out", run).status == 0
    assert bigtetris("watch", run, "--headless", "--max-pieces", 2, "--record", replay).status == 0
    document = json.loads(replay.read_text())
    assert (document["rules"]["piece_set"], document["theme"]) == ("SZ", "research")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["btcs"], "Did you mean 'bcts'?"),
        (["--speed", "fast"], "--speed must be a number"),
        (["--speed", "nan"], "--speed must be a number"),
        (["--speed", 0], "--speed must be a number"),
        (["--speed", "max", "--record", "a.gif"], "needs a number for --speed"),
        (["--actions", "kyes"], "Did you mean 'keys'?"),
        (["--max-pieces", 0], "--max-pieces"),
    ],
)
def test_bad_flags_are_refused_by_name(bigtetris, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    finished = bigtetris("watch", "--headless", *arguments)
    assert finished.status == 2
    assert words in finished.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["watch", "play"])
def test_without_a_display_the_commands_name_what_works(bigtetris, monkeypatch, command):
    monkeypatch.setenv("SDL_VIDEODRIVER", "no-such-screen")
    finished = bigtetris(command)
    assert finished.status == 2
    assert "there is no display" in finished.err
    assert "--headless" in finished.err


def test_f11_fills_the_screen_and_goes_back(watcher):
    watcher.look()
    pygame.display.set_mode(size := (500, 640))
    watcher.look()
    watcher.tap("f11")
    assert pygame.display.get_window_size() == pygame.display.get_desktop_sizes()[0] != size
    watcher.click(Control.FULL_SCREEN)
    assert pygame.display.get_window_size() == size


@pytest.mark.parametrize("size", [(1366, 768), (640, 480), (500, 1000), (90, 70), (1, 1)])
@pytest.mark.parametrize(
    "arguments",
    [
        ["watch", "bcts"],
        ["watch", "bcts", "--opponent", "dt10"],
        ["replay", FIXTURES / "replay-v2-frames.json"],
    ],
)
def test_the_buttons_lie_apart_within_the_window_and_in_a_tall_one_below_the_game(spectate, arguments, size):
    person = spectate(*arguments)
    window = pygame.display.set_mode(size).get_rect()
    person.look()
    buttons = person.app.pointer.buttons
    assert {Control.PAUSE, Control.STEP, Control.SLOWER, Control.QUIT} < {control for _, control in buttons}
    if size[0] >= 500:
        rects = [rect.inflate(-2, -2) for rect, _ in buttons]
        assert all(window.contains(rect) and len(rect.collidelistall(rects)) == 1 for rect in rects)
        assert (min(rect.top for rect in rects) > 0.75 * size[1]) == (size[1] > size[0])
