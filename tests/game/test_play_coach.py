"""The built-in agent's hints, and handing the game to it."""

import threading

import pytest

import tetris_agents
from tetris_cli.play import coach
from tetris_env import PRESETS
from tetris_env.replays.format import Totals


def test_the_hint_is_the_agents_choice_for_each_piece(play):
    player = play("--rules", "basic")
    player.set_up(board=["########.."] * 2, queue="OT")
    plain = player.look()
    player.tap("h")
    player.wait_for_agent()
    assert player.session.picture().marks.outlines == (((20, 8), (20, 9), (21, 8), (21, 9)),)
    assert (player.look() != plain)[-80:, :600].any()
    player.tap("space")
    best = tetris_agents.load("best").suggest(player.session.match.game, 1)[0]
    assert player.session.picture().marks.outlines == (best.cells,)
    player.tap("h")
    assert player.session.picture().marks.outlines == ()


@pytest.mark.parametrize("preset", PRESETS)
def test_the_agent_takes_over_and_clears_rows(play, preset):
    player = play("--rules", preset, "--no-save")
    player.tap("enter left up tab")
    player.wait_for_agent()
    player.wait(12_000, frame_ms=100)
    assert (player.state, player.scene.lines > 0) == ("PLAYING", True)


def test_the_game_is_the_agents_until_it_is_handed_back(play):
    player = play("--rules", "guideline")
    player.tap("enter space tab space")
    player.wait_for_agent()
    own_score = player.scene.score
    assert player.scene.pieces == 1
    player.wait(3000)
    player.tap("tab")
    pieces = player.scene.pieces
    player.wait(3000)
    assert player.scene.pieces == pieces > 1
    player.tap("space")
    assert player.scene.pieces == pieces + 1
    player.quit()
    resumed = play()
    assert resumed.session.picture().marks.best_score == own_score < resumed.scene.score


def test_the_hint_waits_out_an_entry_delay(play):
    player = play("--rules", "nes")
    player.set_up(queue="OT", position=(0, 20, 0))
    player.tap("h")
    player.wait_for_agent()
    player.hold("down")
    player.frames(4)
    assert (player.scene.piece, player.session.picture().marks.outlines) == (None, ())
    player.frames(10)
    best = tetris_agents.load("best").suggest(player.session.match.game, 1)[0]
    assert player.session.picture().marks.outlines == (best.cells,)


def test_the_agent_takes_over_in_an_entry_delay_and_its_replay_plays_back(play, bigtetris, tmp_path):
    path = tmp_path / "game.json"
    player = play("--rules", "nes", "--record", path)
    player.tap("enter")
    player.hold("down")
    while player.scene.piece is not None:
        player.frames(1)
    player.tap("tab")
    player.wait_for_agent()
    player.wait(8000, frame_ms=100)
    player.tap("tab left")
    player.drop()
    player.quit()
    assert player.scene.pieces > 5
    assert bigtetris("replay", path, "--headless").out.endswith(f"finished: {Totals.of(player.scene)}\n")
    with pytest.raises(ValueError, match="both frames and keys"):
        tetris_agents.transitions(path)


def test_while_the_agent_loads_the_clock_waits_and_the_window_answers(play, monkeypatch):
    compiled = threading.Event()
    monkeypatch.setattr(coach, "_load_agent", lambda rules: compiled.wait(60))
    player = play("--rules", "stone")
    player.tap("enter h")
    player.wait(2000)
    column = player.left
    player.tap("left")
    assert (player.top, player.left) == (0, column - 1)
    player.tap("h")
    player.wait(500)
    assert player.top == 1
    compiled.set()
