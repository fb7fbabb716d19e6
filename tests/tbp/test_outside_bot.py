"""`tbp:COMMAND`: scripted bots, good and bad, over real pipes."""

import contextlib
import gc
import json
import pickle
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

import gymnasium as gym
import psutil
import pytest

from tetris_agents import evaluate, load
from tetris_agents.agent import Forfeit
from tetris_agents.tbp import client

from .scripted_bot import Belief, cells_of, move

SCRIPT = Path(__file__).with_name("scripted_bot.py")
T_SLOT = ["####......", "###...####", "####.#####"]


class Bots:
    """Names scripted bots, and reads their log."""

    def __init__(self, log, stack):
        self.log, self.stack = log, stack

    def name(self, *arguments):
        return "tbp:" + shlex.join([sys.executable, "-S", str(SCRIPT), str(self.log), *arguments])

    def load(self, *arguments, think_ms=0):
        return self.stack.enter_context(contextlib.closing(load(self.name(*arguments), think_ms=think_ms)))

    def messages(self, *kinds):
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return [each for each in map(json.loads, lines) if not kinds or each["type"] in kinds]

    def kinds(self):
        return [message["type"] for message in self.messages()]

    def running(self):
        pids = [pid for launch in self.messages("launch") for pid in launch["pids"]]
        assert pids
        return [pid for pid in pids if psutil.pid_exists(pid)]


@pytest.fixture
def bots(tmp_path):
    with contextlib.ExitStack() as stack:
        yield Bots(tmp_path / "a log.jsonl", stack)


def started(env_id="BigTetris-Moves-v0", options=None, **keywords):
    env = gym.make(env_id, **{"rules": "guideline", **keywords}).unwrapped
    env.reset(seed=3, options=options)
    return env


def play(agent, env, pieces):
    while env.game.pieces < pieces and not env.ended:
        env.step(agent.act(env))
    return env


def soon(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def filled_cells(env):
    rows = env.clone_state().to_dict()["board"][::-1]
    return {(x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark != "."}


@pytest.mark.parametrize(
    "rules", [{}, {"preview": 1}, {"randomizer": "uniform"}, {"garbage_every": 9}], ids=str
)
def test_the_bot_always_knows_the_position(bots, rules):
    bot, env, seen = bots.load(), started(**rules), []
    for _ in range(40):
        state = env.clone_state().to_dict()
        seen.append((filled_cells(env), list(state["piece"] + state["queue"]), state["hold"] or None))
        env.step(bot.act(env))
    assert env.game.lines > 5 and state["hold"]
    told = []
    for message in bots.messages():
        if message["type"] == "start":
            belief = Belief(message)
        elif message["type"] == "play":
            belief.play(message["move"])
        elif message["type"] == "new_piece":
            belief.queue.append(message["piece"])
        elif message["type"] == "suggest":
            told.append((belief.filled, list(belief.queue), belief.hold))
    assert told == seen
    restarts = 39 // rules.get("garbage_every", 40)
    assert (bots.kinds().count("start"), bots.kinds().count("stop")) == (1 + restarts, restarts)


def test_the_conversation_begins_and_ends_as_the_protocol_says(bots):
    bot, env = bots.load(), started()
    play(bot, env, 2)
    bot.close()
    assert bots.kinds()[:6] == ["launch", "rules", "start", "suggest", "play", "new_piece"]
    assert bots.kinds()[-1] == "quit"
    rules, start = bots.messages("rules", "start")
    assert rules["randomizer"] == start["randomizer"]["type"] == "seven_bag"
    assert sorted(start["queue"] + start["randomizer"]["bag_state"]) == sorted("IOTLJSZ")
    assert not bots.running()
    assert play(bot, env, 4).game.pieces == 4


def test_start_has_the_floor_first_and_a_full_bag_for_an_empty_one(bots):
    bots.load().act(started(options={"board": T_SLOT}, preview=6))
    (start,) = bots.messages("start")
    assert len(start["board"]) == 40
    assert start["board"][0] == [*"GGGG", None, *"GGGGG"]
    assert sorted(start["randomizer"]["bag_state"]) == sorted("IOTLJSZ")


def test_the_bag_is_not_told_while_given_pieces_are_still_hidden(bots):
    bots.load().act(started(options={"queue": "IOTLJSZI"}))
    (start,) = bots.messages("start")
    assert start["queue"] == list("IOTLJS")
    assert "randomizer" not in start


@pytest.mark.parametrize(
    ("moves", "spin", "hold", "lines"),
    [
        ([move("T", "south", 4, 1, "full")], "full", True, 2),
        ([move("T", "south", 4, 1, "none")], "full", True, 2),  # No other label can be reached there.
        ([move("T", "north", 8, 2, "full")], "none", True, 0),
        (
            [move("T", "north", 8, 9), "junk", move("S", "north", 8, 2), move("I", "south", 8, 2)],
            "none",
            False,
            0,
        ),
    ],
)
def test_the_first_legal_move_is_played(bots, moves, spin, hold, lines):
    env = started(options={"board": T_SLOT, "queue": "IT"})
    action = bots.load("names", json.dumps(moves)).act(env)
    placement = env.game.decode(action, "moves")
    env.step(action)
    assert (placement.spin, placement.hold, env.game.lines) == (spin, hold, lines)


TOWER = ["###......."] * 20
LOCK_OUT, SAFE = move("O", "north", 0, 20), move("O", "north", 7, 0)


@pytest.mark.parametrize("env_id", ["BigTetris-Moves-v0", "BigTetris-v0"])
@pytest.mark.parametrize(("moves", "is_over"), [([LOCK_OUT], True), ([LOCK_OUT, SAFE], False)])
def test_a_move_that_tops_out_is_no_forfeit_and_is_played_for_want_of_another(bots, env_id, moves, is_over):
    """Cold Clear 2 names such moves: it knows of no lock-out."""
    env = play(bots.load("names", json.dumps(moves)), started(env_id, {"board": TOWER, "queue": "OI"}), 1)
    assert env.game.over == is_over
    assert filled_cells(env) >= cells_of(moves[-1])


def test_by_keys_it_plays_the_same_game_and_is_asked_once_for_each_piece(bots):
    by_keys = play(bots.load(), started("BigTetris-v0"), 30)
    assert (bots.kinds().count("start"), bots.kinds().count("suggest")) == (1, 30)
    assert filled_cells(by_keys) == filled_cells(play(bots.load(), started(), 30))


def test_suggest_shows_the_move_that_act_plays(bots):
    bot, env = bots.load(), started()
    (suggestion,) = bot.suggest(env)
    assert suggestion.cells == env.game.decode(bot.act(env), "moves").cells
    assert bots.kinds().count("suggest") == 1


def test_it_is_asked_again_while_it_has_no_move_and_may_write_other_things(bots):
    assert play(bots.load("rambles"), started(), 5).game.pieces == 5
    assert bots.kinds().count("suggest") == 15


def test_it_gets_its_time(bots):
    bot = bots.load(think_ms=150)
    env = play(bot, started(), 1)
    start = time.monotonic()
    bot.act(env)
    assert time.monotonic() - start >= 0.15


def test_an_idle_bot_is_stopped_and_started_again(bots, monkeypatch):
    monkeypatch.setattr(client, "IDLE_SECONDS", 0.05)
    bot = bots.load()
    env = play(bot, started(), 1)
    assert soon(lambda: bots.kinds()[-1] == "stop")
    play(bot, env, 2)
    assert bots.kinds()[:7] == ["launch", "rules", "start", "suggest", "stop", "start", "suggest"]


def test_one_bot_can_take_turns_in_two_games(bots):
    bot, envs = bots.load(), [started(), started(options={"board": T_SLOT})]
    for pieces in range(1, 9):
        for env in envs:
            play(bot, env, pieces)
    assert filled_cells(envs[0]) == filled_cells(play(bot, started(), 8))


REASONS = {
    "never-greets": "hangs: it sent no 'info'",
    "hangs": "hangs: it sent no 'suggestion'",
    "drips": "hangs: it sent no 'suggestion'",
    "dies": r"died with exit status 1, after writing: out of \\x1b\[31mideas",
    "crashes": "died of signal 9",
    "floods": "floods its output",
    "floods-long-lines": "floods its output",
    "floods-one-line": "a line is longer than the limit",
    "floods-errors": "floods its standard error",
    "babbles": "'thinking...' is not JSON",
    "nests": "is not JSON",
    "complains": "reported an error: 'too hard'",
    "has-no-list": "no list of moves",
    "has-no-move": "names no move",
    "floats": "illegal moves: I facing north at x=4, y=12",
    "overflows": "illegal moves: a move's x must be",
}
WAITED_FOR = ("never-greets", "drips", "floods-long-lines", "floods-one-line", "floods-errors")


@pytest.mark.parametrize(
    "behaviour",
    [pytest.param(each, marks=pytest.mark.slow) if each in WAITED_FOR else each for each in REASONS],
)
def test_a_bad_bot_forfeits_and_leaves_no_process(bots, monkeypatch, behaviour):
    bot, env = bots.load(behaviour, "with-children"), started()
    if behaviour == "never-greets":
        monkeypatch.setattr(client, "INFO_SECONDS", 1.5)
    else:
        play(bot, env, 2)
    monkeypatch.setattr(client, "EMPTY_SECONDS", 0.2)
    if "hangs" in REASONS[behaviour]:
        monkeypatch.setattr(client, "ANSWER_SECONDS", 0.2)
    with pytest.raises(Forfeit, match=REASONS[behaviour]) as raised:
        bot.act(env)
    assert len(str(raised.value)) < 400
    assert not bots.running()


def test_a_bot_that_ignores_quit_is_killed(bots):
    bot = bots.load("never-quits", "with-children")
    bot.act(started())
    assert len(bots.running()) == 3
    bot.close()
    assert not bots.running()


def test_a_forgotten_bot_ends(bots):
    load(bots.name("", "with-children")).act(started())
    gc.collect()
    assert not bots.running()


@pytest.mark.slow
def test_the_bot_ends_when_our_own_process_is_killed(bots):
    name = bots.name("hangs", "with-children")
    arguments = ["evaluate", name, "--task", "attack", "--games", "1"]
    with subprocess.Popen([sys.executable, "-m", "tetris_cli", *arguments]) as process:
        assert soon(lambda: "suggest" in bots.kinds(), 300)
        process.kill()
    assert soon(lambda: not bots.running())


def test_a_forfeit_loses_one_game_of_an_evaluation(bots):
    result = evaluate(bots.name("dies"), "attack", games=2, think_ms=0)
    assert result.game_overs == 2
    assert all("died" in details.forfeit for details in result.details)
    assert not bots.running()


@pytest.mark.slow
def test_workers_play_the_same_games_and_leave_no_process(bots):
    alone, shared = (
        evaluate(
            bots.name("", "with-children"), "attack", games=4, max_pieces=20, think_ms=0, workers=workers
        )
        for workers in (1, 2)
    )
    assert alone.results == shared.results
    assert alone.capped == 4
    assert not bots.running()


def test_a_copy_starts_a_process_of_its_own(bots):
    bot = bots.load(think_ms=3)
    action = bot.act(started())
    with contextlib.closing(pickle.loads(pickle.dumps(bot))) as copy:
        assert (copy.act(started()), copy.think_ms, copy.name) == (action, 3, bot.name)
    assert len(bots.running()) == 1


def test_no_shell_reads_the_command(bots, tmp_path):
    words = ["$HOME", "*", ";", "#", ">", str(tmp_path / "out"), "`id`"]
    with contextlib.closing(load(f"{bots.name('')} {' '.join(words)} 'two words'")) as bot:
        bot.act(started())
    assert bots.messages("launch")[0]["arguments"] == [*words, "two words"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("tbp:", "names no command"),
        ("tbp:'bot", "No closing quotation"),
        ("tbp:no-such-bot", "not on the PATH"),
        ("tbp:./notes.txt", "not an executable file"),
        ("tbp:notes.txt", r"Write \./notes.txt"),
    ],
)
def test_a_bad_command_is_refused_at_once(name, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes.txt").touch()
    with pytest.raises(ValueError, match=cause):
        load(name)


def test_a_file_that_is_no_program_is_an_error_and_no_forfeit(tmp_path):
    (tmp_path / "bot").touch(0o755)
    with pytest.raises(ValueError, match="cannot be started: Exec format error"):
        load(f"tbp:{tmp_path / 'bot'}").act(started())


@pytest.mark.parametrize("think_ms", [-1, float("nan"), 1e12, "14"])
def test_a_bad_time_is_refused(bots, think_ms):
    with pytest.raises(ValueError, match="think_ms"):
        bots.load(think_ms=think_ms)


@pytest.mark.parametrize(
    "rules",
    [{"width": 12}, {"hold": False}, {"rotation": "box"}, {"teleport": True}, {"preview": 0}],
    ids=str,
)
def test_rules_that_the_protocol_lacks_are_refused_by_name(bots, rules):
    with pytest.raises(ValueError, match=f"cannot express these rules: {next(iter(rules))} must be"):
        bots.load().act(started("BigTetris-v0" if "preview" in rules else "BigTetris-Moves-v0", **rules))
    assert not bots.messages()


def test_placements_are_refused(bots):
    with pytest.raises(ValueError, match="plays by moves or by keys"):
        bots.load().act(started("BigTetris-Placement-v0"))


def test_a_bot_may_refuse_the_rules(bots):
    with pytest.raises(ValueError, match="'Scripted' refuses these rules: 'unsupported_rules'"):
        bots.load("refuses").act(started())
    assert not bots.running()


def test_as_the_opponent_of_an_environment_it_plays_or_forfeits_and_ends_with_it(bots):
    env = gym.make("BigTetris-Versus-v0", opponent=bots.name())
    batch = gym.make_vec("BigTetris-Versus-v0", 2, opponent=bots.name())
    env.reset(seed=0), batch.reset(seed=0)
    for action in range(4):
        env.step(action), batch.step([action] * 2)
    assert batch.clone_state()[0] == env.unwrapped.clone_state()
    assert env.unwrapped.game.opponent.pieces == 4
    env.unwrapped.set_opponent(bots.name("floats"))
    *_, (_, reward, terminated, _, info) = (env.step(action) for action in range(3))
    assert (reward, terminated) == (1, True)
    assert re.search(REASONS["floats"], info["forfeit"])
    env.close(), batch.close()
    assert not bots.running()
