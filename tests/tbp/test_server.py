"""`bigtetris tbp`: our agents as bots."""

import io
import json
import shlex
import subprocess
import sys

import numpy as np
import pytest

from tetris_agents import evaluate, load
from tetris_agents.move_agent import MoveAgent
from tetris_agents.tbp.server import serve

from .scripted_bot import cells_of, move

T_SLOT = ["####......", "###...####", "####.#####"]
SUGGEST = {"type": "suggest"}
COMMAND = [sys.executable, "-m", "tetris_cli", "tbp"]


class Spinner(MoveAgent):
    """Likes full spins and then low cells, and keeps each game that it is shown."""

    def __init__(self):
        self.shown = []

    def rate_moves(self, game):
        self.shown.append(game.clone_state().to_dict())
        ratings = np.full(game.action_count("moves"), -np.inf)
        for each in game.placements("moves"):
            ratings[each.action] = 100 * (each.spin == "full") + sum(row for row, _ in each.cells)
        return ratings


def start(queue="TIOLJS", rows=(), bag=None, **fields):
    rows = [*reversed(rows), *["." * 10] * (40 - len(rows))]
    board = [["G" if mark == "#" else None for mark in row] for row in rows]
    message = {"type": "start", "board": board, "queue": list(queue), "hold": None}
    randomizer = {} if bag is None else {"randomizer": {"type": "seven_bag", "bag_state": list(bag)}}
    return message | {"combo": 0, "back_to_back": False} | randomizer | fields


def play(*arguments):
    return {"type": "play", "move": move(*arguments)}


def new_pieces(pieces):
    return [{"type": "new_piece", "piece": piece} for piece in pieces]


def lines_of(messages):
    return b"".join(
        (each if isinstance(each, bytes) else json.dumps(each).encode()) + b"\n" for each in messages
    )


def replies(*messages, agent=None):
    output = io.BytesIO()
    serve(agent or Spinner(), io.BytesIO(lines_of(messages)), output)
    return [json.loads(line) for line in output.getvalue().splitlines()]


def served(name, nodes):
    flags = [] if nodes is None else ["--nodes", str(nodes)]
    return load("tbp:" + shlex.join([*COMMAND, name, *flags]), think_ms=0)


def shown(*messages):
    agent = Spinner()
    assert replies(*messages, SUGGEST, agent=agent)[-1]["moves"]
    return agent.shown[-1]


@pytest.mark.parametrize(("queue", "hold"), [("T", None), ("IT", None), ("I", "T"), ("TIOLJSZ" * 20, "O")])
def test_it_finds_the_spin_with_any_queue_and_hold(queue, hold):
    ready, suggestion = replies({"type": "rules"}, start(queue, T_SLOT, hold=hold), SUGGEST)
    assert ready == {"type": "ready"}
    assert suggestion["moves"][0] == move("T", "south", 4, 1, "full")


def test_the_agent_is_shown_only_real_pieces():
    assert shown(start("TI"))["queue"] == "I"
    assert {each["location"]["type"] for each in replies(start("T"), SUGGEST)[0]["moves"]} == {"T"}
    assert shown(start(""), *new_pieces("SZ"))["piece"] == "S"


@pytest.mark.parametrize("piece", "IOTLJSZ")
def test_a_suggested_move_has_the_cells_of_the_agents_choice(piece):
    (suggestion,) = replies(start(piece), SUGGEST)
    for each in suggestion["moves"]:
        rows = shown(start(piece + "O"), {"type": "play", "move": each})["board"][::-1]
        locked = {(x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark == piece}
        assert locked == cells_of(each)


def test_play_keeps_the_board_hold_and_streaks():
    spin = play("T", "south", 4, 1, "full")
    state = shown(start("ITOL", T_SLOT, combo=2), spin, *new_pieces("JS"))
    assert (state["board"], state["hold"], state["piece"], state["queue"]) == (
        ["####......"],
        "I",
        "O",
        "LJS",
    )
    assert (state["combo"], state["back_to_back"], state["can_hold"]) == (3, True, True)
    state = shown(start("ITOL", T_SLOT), spin, play("I", "south", 7, 0), *new_pieces("J"))
    assert (state["board"], state["hold"], state["piece"], state["combo"]) == (["####.IIII."], "O", "L", 0)


def test_it_follows_a_move_that_our_keys_cannot_reach():
    state = shown(start("IO", ["#########.", "##....###."]), play("I", "north", 3, 0))
    assert state["board"] == ["#########.", "##IIII###."]


@pytest.mark.parametrize(
    ("messages", "bag"),
    [
        ([start("TIOLJS", bag="Z")], "Z"),
        ([start("TIOLJS", bag="IOTLJSZ", hold="Z")], ""),
        ([start("TIOLJS", bag="Z"), play("I", "north", 1, 0), *new_pieces("ZO")], "IJLSTZ"),
        ([start("TIOLJSZ" + "OLJSZ", bag="IT")], "IJLSTZ"),  # The preview ends after the second O.
    ],
)
def test_the_bag_and_the_count_of_pieces_agree_with_bag_state(messages, bag):
    state = shown(*messages)
    assert (state["rules"]["randomizer"], sorted(state["bag"])) == ("bag", list(bag))
    dealt = state["pieces"] + len(state["hold"] + state["piece"] + state["queue"])
    assert (dealt + len(bag)) % 7 == 0


@pytest.mark.parametrize(
    "messages",
    [[start()], [start(randomizer={"type": "general_bag"})], [start(bag="Z"), *new_pieces("T")]],
)
def test_without_a_bag_to_trust_the_pieces_count_as_uniform(messages):
    assert shown(*messages)["rules"]["randomizer"] == "uniform"


@pytest.mark.parametrize(
    "messages", [[], [start(), {"type": "stop"}], [start("")], [start(rows=["#########."] * 30)]]
)
def test_without_a_game_or_room_there_is_no_move(messages):
    assert replies(*messages, SUGGEST) == [{"type": "suggestion", "moves": []}]


def test_unknown_types_and_fields_are_skipped_and_quit_ends_it():
    noisy = replies({"type": "chat"}, b"", start(speed=3), SUGGEST | {"now": True}, {"type": "quit"}, SUGGEST)
    assert noisy == replies(start(), SUGGEST)


@pytest.mark.parametrize(
    "line", [b"hello", b"\xff\xfe", b"[1]", b'{"type": 3}', b"[" * 100_000], ids=range(5)
)
def test_a_line_that_is_no_message_is_skipped_with_a_warning(line):
    with pytest.warns(UserWarning, match="Line 2 from the frontend is skipped: .* is not"):
        assert replies(start(), line, SUGGEST) == replies(start(), SUGGEST)


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (start(board=[[None] * 10] * 20), "board must be 40 lists"),
        (start(board=[[0] * 10] * 40), "row 0 of board must be"),
        (start(rows=["#" * 10]), "row 0 of board is full"),
        (start("TX"), "each piece of queue must be one of"),
        (start(hold=["T"]), "hold must be one of"),
        (start(combo=-1), "combo must be"),
        (start(back_to_back="no"), "back_to_back must be"),
        (start(bag="Q"), "bag_state must be"),
        ({"type": "play"}, "a move must be an object"),
        (play("T", "up", 4, 0), "orientation must be one of"),
        (play("T", "north", 0, 5), "leaves the board"),
        (play("T", "north", 1, 0), "overlaps the stack"),
        (play("T", "north", 4, 9), "rests on nothing"),
        (play("S", "north", 8, 2), "neither the current piece"),
        ({"type": "new_piece", "piece": "TT"}, "piece must be one of"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_message_gets_a_reason_and_ends_only_that_game(message, reason):
    with pytest.warns(UserWarning, match=reason):
        error, lost, next_game = replies(start(rows=T_SLOT), message, SUGGEST, start(), SUGGEST)
    assert error["type"] == "error"
    assert reason in error["reason"]
    assert lost["moves"] == []
    assert [next_game] == replies(start(), SUGGEST)


def test_an_agent_that_presses_keys_refuses_the_rules():
    with pytest.warns(UserWarning, match="presses keys"):
        assert replies({"type": "rules"}, agent=load("ppo")) == [
            {"type": "error", "reason": "unsupported_rules"}
        ]


def test_only_the_protocol_reaches_standard_output_and_warnings_go_elsewhere(tmp_path):
    (tmp_path / "noisy.py").write_text(
        "import os\nprint('imported')\ndef act(observation):\n    os.write(1, b'from C')\n    return 0\n"
    )
    messages = lines_of([{"type": "rules"}, start(), SUGGEST])
    finished = subprocess.run(
        [*COMMAND, "noisy:act", "--nodes", "5"], input=messages, cwd=tmp_path, capture_output=True
    )
    info, ready, suggestion = map(json.loads, finished.stdout.splitlines())
    assert info.keys() == {"type", "name", "version", "author", "features"}
    assert (ready["type"], len(suggestion["moves"]), finished.returncode) == ("ready", 1, 0)
    assert b"imported" in finished.stderr
    assert b"from C" in finished.stderr
    assert b"nodes=5 has no effect" in finished.stderr


@pytest.mark.parametrize(
    ("name", "nodes", "rules"),
    [
        ("bcts", None, {"garbage_every": 12}),
        pytest.param("rival", 500, {"garbage_rows": 6}, marks=pytest.mark.slow),
    ],
)
def test_an_agent_plays_the_same_games_over_real_pipes(name, nodes, rules):
    direct, piped = (
        evaluate(agent, "attack", games=2, max_pieces=60, env_kwargs=rules)
        for agent in (load(name, nodes=nodes), served(name, nodes))
    )
    assert (piped.results, piped.details) == (direct.results, direct.details)
    assert piped.capped


@pytest.mark.slow
def test_rival_plays_whole_matches_over_real_pipes():
    result = evaluate(served("rival", 100), "versus", games=2, opponent="rival", nodes=1000)
    assert (result.game_overs, result.losses, result.forfeits) == (2, 2, [])
