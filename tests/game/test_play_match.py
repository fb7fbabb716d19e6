"""The match against the agent."""

import json
import time

import gymnasium as gym
import pytest
from game_rig import FIXTURES, PREPARING
from PIL import Image, ImageSequence

import tetris_agents
from tetris_agents.workers.processes import ProcessPool
from tetris_cli.arcade.recording import LAST_PICTURE_MS
from tetris_cli.play import agent_process
from tetris_cli.play.choice import STRENGTHS
from tetris_env import Game
from tetris_env.render.match import match_size
from tetris_env.replays.format import Totals
from tetris_env.versus import Match

TETRIS = {"board": ["#########."] * 5, "queue": "I", "position": (1, 20, 9)}


def start(play, *flags, **options):
    player = play("--mode", "match", *flags)
    player.set_up(**options) if options else player.tap("enter")
    assert player.state == "PLAYING"
    return player


def opponent(player):
    return player.session.attempt.opponent.scene


def both(player):
    return player.snapshot(), player.session.attempt.opponent.game.clone_state()


def played_alone(player, pieces, agent, **budget):
    agent, env = tetris_agents.load(agent, **budget), gym.make("BigTetris-Moves-v0", rules=player.scene.rules)
    env.reset(seed=1)
    for _ in range(pieces):
        env.step(agent.act(env))
    return env.unwrapped.game.scene()


def set_opponent(player, **options):
    seat = player.session.attempt.opponent
    seat.game.reset(0, options)
    seat.scene = seat.game.scene()
    seat.ask()


def test_a_match_is_by_default_the_guideline_game_with_the_same_pieces_for_both(play):
    player = start(play)
    assert player.scene == opponent(player) == Game("guideline", 1).scene()


@pytest.mark.parametrize(("pace", "locks_at"), [(0.5, [120, 240]), (2.25, [27, 54, 80]), (10, [6, 12])])
def test_each_side_has_its_own_pace(play, pace, locks_at):
    player, locks = start(play, "--opponent-pace", pace), []
    for frame in range(1, locks_at[-1] + 1):
        player.frames(1)
        locks += [frame] * (opponent(player).pieces - len(locks))
    assert (locks, player.scene.pieces) == (locks_at, 0)


@pytest.mark.parametrize("strength", STRENGTHS)
def test_the_agent_is_rival_with_the_nodes_of_its_strength(play, strength):
    player = start(play, "--opponent-pace", 10, "--opponent-strength", strength)
    player.frames(6 * 12)
    assert opponent(player) == played_alone(player, 12, "rival", nodes=STRENGTHS[strength])


@pytest.mark.parametrize("preset", ["big", "mini", "nes"])
def test_under_other_rules_the_agent_is_search_and_has_no_strengths(play, preset):
    player = play("--mode", "match", "--rules", preset, "--opponent-pace", 10)
    assert ("search" in player.words(), "Agent's strength" in player.words()) == (True, False)
    player.tap("enter")
    player.frames(6 * 8)
    assert opponent(player) == played_alone(player, 8, "search")


def test_an_attack_is_pending_at_once_and_rises_at_the_other_sides_next_lock(play):
    player = start(play, **TETRIS)
    player.tap("space")
    assert (player.readouts["Attack"], opponent(player).pending, (opponent(player).cells != 0).sum()) == (
        "4",
        4,
        0,
    )
    player.frames(119)
    assert (opponent(player).pending, (opponent(player).cells != 0).sum()) == (0, 4 + 4 * 9)


def test_the_agents_attack_reaches_the_player_and_can_be_cancelled(play):
    player = start(play, "--opponent-pace", 2, board=["########.."] * 3, queue="OO", position=(0, 20, 8))
    set_opponent(player, board=["######...."], queue="I")  # a perfect clear
    player.frames(30)
    assert player.scene.pending == Match().attack_table.perfect_clear == 10
    player.tap("space")
    assert (player.scene.lines, player.scene.pending, opponent(player).pending) == (2, 9, 0)
    player.tap("space")
    assert (player.scene.pending, (player.scene.cells != 0).sum()) == (1, 8 + 4 + 8 * 9)


def test_a_win_enters_the_table_of_that_pace_and_strength(play):
    player = start(play, "--opponent-pace", 1)
    set_opponent(player, board=[".####.####", "####.####."] * 10, queue="OO")
    player.frames(80)
    assert (player.state, {"You win", "A new best!", "0:01.00"} <= set(player.words())) == ("OVER", True)
    assert play().readouts["Best"] == "0:01.00"
    assert (
        play("--opponent-pace", 2).readouts["Best"]
        == play("--opponent-strength", "full").readouts["Best"]
        == "-"
    )


def test_the_first_screen_sets_the_agents_pace_and_strength(play):
    player = play("--rules", "guideline")
    player.tap("left up right up right right enter")
    player.frames(80)
    assert (opponent(player).pieces, "rival, medium" in player.words()) == (1, True)


def test_a_slow_agent_delays_the_match_and_changes_nothing_in_it(play, slow_agents):
    def match(frames_between_answers):
        player = play("--mode", "match", "--opponent-pace", 3, "--no-save", "--countdown")
        player.tap("enter")
        player.wait(3000)
        assert (player.state, PREPARING in player.words()) == ("COUNTDOWN", True)
        progress, shown = player.session.attempt.progress, 0
        for frame, keys in [
            (19, "left"),
            (39, "space"),
            (50, "up"),
            (79, "+right"),
            (130, "space"),
            (140, ""),
        ]:
            while progress.frames < frame:
                if (shown := shown + 1) % frames_between_answers == 0:
                    slow_agents.answer()
                player.frames(1)
            player.at_once(keys)
        slow_agents.close()
        return both(player), shown

    (quick, quick_frames), (slow, slow_frames) = match(1), match(45)
    assert quick == slow and slow_frames > quick_frames + 100
    assert (slow[0]["pieces"], slow[1].to_dict()["pieces"]) == (2, 7)


def test_a_saved_match_goes_on_as_it_would_have(play):
    first = start(play, "--opponent-pace", 1.75, "--opponent-strength", "medium")
    first.frames(100)
    first.tap("space p")
    second = play(seed=99)
    assert (second.state, second.readouts) == ("PAUSED", first.readouts)
    for player in (first, second):
        player.tap("enter")
        player.frames(110)
    assert (both(second), opponent(second).pieces) == (both(first), 6)


@pytest.mark.parametrize("is_resumed", [False, True])
def test_a_match_has_a_replay_and_a_movie(play, bigtetris, tmp_path, is_resumed):
    path = tmp_path / "match.json"
    if is_resumed:
        start(play, "--opponent-pace", 10).tap("left left left left space p")
    player = start(play, "--opponent-pace", 10, "--record", path)
    player.tap("space tab")
    player.wait(20_000, frame_ms=100)
    player.quit()
    assert player.state == "OVER" and opponent(player).attack >= 10
    assert json.loads(path.read_text())["result"] == Totals.of(player.scene)._asdict()
    assert bigtetris("replay", path, "--headless").status == 0
    with pytest.raises(ValueError, match="replay of a match"):
        tetris_agents.transitions(path)

    filmed = start(play, "--record", tmp_path / "match.gif")
    filmed.wait(200)
    filmed.quit()
    with Image.open(tmp_path / "match.gif") as gif:
        assert gif.size == match_size(filmed.scene.rules, filmed.session.view)
        assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(gif)) == 200 + LAST_PICTURE_MS


def test_the_agent_thinks_in_a_process_and_the_match_survives_its_death(play, monkeypatch, capsys):
    def run_until(condition):
        deadline = time.monotonic() + 180
        while not condition():
            assert time.monotonic() < deadline
            player.frames(1)
            time.sleep(0.002)

    pools = []
    monkeypatch.setattr(agent_process, "start_process", lambda: pools.append(ProcessPool(1)) or pools[-1])
    player = play("--mode", "match", "--opponent-pace", 5)
    player.tap("enter")
    run_until(lambda: opponent(player).pieces == 2)
    (process,) = pools[0]._executor._processes.values()
    process.kill()
    run_until(lambda: player.state == "PAUSED")
    assert "the agent has failed" in capsys.readouterr().err
    player.tap("enter")
    run_until(lambda: opponent(player).pieces == 6)
    (process,) = pools[1]._executor._processes.values()
    player.quit()
    assert not process.is_alive()
    assert opponent(player) == played_alone(player, 6, "rival", nodes=1)


def test_a_stored_replay_of_a_match_plays_back(bigtetris):
    finished = bigtetris("replay", FIXTURES / "replay-v2-live-match.json", "--headless")
    assert finished.status == 0
    assert "against rival, medium, seed 7, finished: lines 4, score 1,002, pieces 25" in finished.out


def test_leaving_as_the_agent_fails_still_saves(play, slow_agents):
    player = play("--mode", "match", "--opponent-pace", 10)
    player.tap("enter")
    slow_agents.answer()
    player.frames(12)
    slow_agents.fail(MemoryError())
    player.at_once("left esc")
    player.app.close()
    assert (play().snapshot(), player.snapshot()["frame"]) == (player.snapshot(), 11)
