"""The built-in agent's hints, and handing the game to it."""

import gymnasium as gym
import pytest
from game_rig import PREPARING

import tetris_agents
from tetris_cli.arcade.widgets import SIDEBAR_WIDTH
from tetris_cli.play.bindings import Command
from tetris_env import PRESETS
from tetris_env.replays.format import Totals


def test_the_hint_is_the_agents_choice_for_each_piece(play):
    player = play("--rules", "basic")
    player.set_up(board=["########.."] * 2, queue="OT")
    plain = player.look()
    player.tap("h")
    assert player.session.picture().marks.outlines == (((20, 8), (20, 9), (21, 8), (21, 9)),)
    assert (player.look() != plain)[-80:, :600].any()
    player.tap("space")
    best = tetris_agents.load("best").suggest(player.session.attempt.game, 1)[0]
    assert player.session.picture().marks.outlines == (best.cells,)
    player.tap("h")
    assert player.session.picture().marks.outlines == ()


@pytest.mark.parametrize("preset", PRESETS)
def test_the_agent_takes_over_and_plays_as_in_the_environment(play, preset):
    player = play("--rules", preset, "--no-save")
    player.tap("enter left up")
    game, agent = player.session.attempt.game, tetris_agents.load("best")
    env = gym.make("BigTetris-v0", rules=game.rules).unwrapped
    env.reset()
    env.restore_state(game.clone_state())
    player.tap("tab")
    while player.state == "PLAYING" and player.scene.pieces < 12:
        player.frames(1)
    while env.game.pieces < 12:
        env.step(agent.act(env))
    assert (player.scene.cells.tolist(), player.scene.lines) == (
        env.game.scene().cells.tolist(),
        env.game.lines,
    )


def test_the_game_is_the_agents_until_it_is_handed_back(play):
    player = play("--rules", "guideline")
    player.tap("enter space tab space")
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
    assert int(resumed.readouts["Best"]) == own_score < resumed.scene.score


def test_the_hint_waits_out_an_entry_delay(play):
    player = play("--rules", "nes")
    player.set_up(queue="OT", position=(0, 20, 0))
    player.tap("h")
    player.hold("down")
    player.frames(4)
    assert (player.scene.piece, player.session.picture().marks.outlines) == (None, ())
    player.frames(10)
    best = tetris_agents.load("best").suggest(player.session.attempt.game, 1)[0]
    assert player.session.picture().marks.outlines == (best.cells,)


def test_the_agent_takes_over_in_an_entry_delay_and_its_replay_plays_back(play, bigtetris, tmp_path):
    path = tmp_path / "game.json"
    player = play("--rules", "nes", "--record", path)
    player.tap("enter")
    player.hold("down")
    while player.scene.piece is not None:
        player.frames(1)
    player.tap("tab")
    player.wait(8000, frame_ms=100)
    player.tap("tab left")
    player.drop()
    player.quit()
    assert player.scene.pieces > 5
    assert bigtetris("replay", path, "--headless").out.endswith(f"finished: {Totals.of(player.scene)}\n")
    with pytest.raises(ValueError, match="both frames and keys"):
        tetris_agents.transitions(path)


def test_the_game_goes_on_as_ever_while_a_hint_is_prepared(play, slow_agents):
    players = play("--rules", "stone", "--no-save"), play("--rules", "stone", "--no-save")
    for player, keys in zip(players, ("enter h", "enter"), strict=True):
        player.tap(keys)
        player.frames(70)
        player.tap("left space")
        player.frames(40)
    waiting, unaided = players
    assert (waiting.snapshot(), waiting.top) == (unaided.snapshot(), 1)
    assert (PREPARING in waiting.words(), len(slow_agents.questions)) == (True, 1)
    slow_agents.answer()
    waiting.frames(1)
    assert waiting.session.picture().marks.outlines == ()  # That was for the piece before.
    waiting.frames(1)
    slow_agents.answer()
    waiting.frames(1)
    best = tetris_agents.load("best").suggest(waiting.session.attempt.game, 1)[0]
    assert (waiting.session.picture().marks.outlines, PREPARING in waiting.words()) == ((best.cells,), False)


def test_nothing_moves_while_the_agent_prepares_to_take_over(play, slow_agents):
    player = play("--rules", "stone")
    player.tap("enter left tab")
    before = player.snapshot(), player.readouts
    player.tap("left space")
    player.wait(2000)
    assert (player.snapshot(), player.readouts) == before
    assert PREPARING in player.words()
    player.tap("tab space")
    assert (player.scene.pieces, player.session.attempt.counts) == (1, True)


@pytest.mark.parametrize("preset", ["big", "guideline"])
def test_tab_leaves_the_board_as_large_as_it_was(play, preset):
    player = play("--rules", preset)
    player.tap("enter")
    before = player.look()
    player.tap("tab")
    sidebar, _ = player.button(Command.AGENT)
    assert (player.look() == before)[:, : sidebar - SIDEBAR_WIDTH // 2].all()


def test_a_new_game_after_the_agents_is_the_players(play):
    player = play("--rules", "guideline")
    player.tap("enter tab")
    player.wait(1000)
    player.tap("n y")
    player.wait(1000)
    assert (player.scene.pieces, player.session.coach.driving) == (0, False)
    player.tap("space")
    assert (player.scene.pieces, player.session.attempt.counts) == (1, True)


@pytest.mark.parametrize("key", ["h", "tab"])
def test_an_agent_that_fails_pauses_the_game_and_says_why(play, slow_agents, capsys, key):
    player = play()
    player.tap(f"enter space {key}")
    player.frames(1)
    slow_agents.fail(MemoryError("no room"))
    player.frames(1)
    assert (player.state, capsys.readouterr().err) == (
        "PAUSED",
        "bigtetris: warning: the agent has failed: no room\n",
    )
    player.tap("enter space")
    assert (player.state, player.scene.pieces, slow_agents.questions) == ("PLAYING", 2, [])
