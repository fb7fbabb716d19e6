"""The search of `rival` foresees what the engine then does, and its fast values are the network's."""

import random
from collections import Counter

import numpy as np
import pytest
from env.random_games import rough_stack

from tetris_agents.rival.network import DISCOUNT, network_of
from tetris_agents.rival.search import MAX_DEPTH, encode_whole, new_workspace, search_game, set_root
from tetris_agents.shipped import shipped_weights
from tetris_agents.sparse.layers import LEAK
from tetris_env import PRESETS, Game
from tetris_env.engine.api import board_of, kernel, lock_piece, settle_against, take_move, unpacked
from tetris_env.versus import Match

GUIDELINE = PRESETS["guideline"]
NETWORK = network_of(shipped_weights("rival"))


def _encode_root(specs, state, work):
    set_root(specs[0], state.games[0], board_of(state, 0), work, MAX_DEPTH)
    encode_whole(work.searches[0], work.nodes[0, 0])


@kernel
def _take_turn(specs, state, move, incoming):
    spec, game, board = specs[0], state.games[0], board_of(state, 0)
    take_move(spec, game, board, unpacked(move))
    settle_against(spec, game, board, lock_piece(spec, game, board), incoming)


def searched(game, nodes, incoming=0):
    work = new_workspace(NETWORK, 5_000)
    work.searches["incoming"] = incoming
    game.call(search_game, work, nodes)
    return work


def kept(work):
    """The lines that the search ends with, the best first."""
    search, lines = work.searches[0], []
    for slot in search["order"][: search["kept"] * (search["reached"] > 0)]:
        line = [work.nodes[search["reached"], slot]]
        for depth in range(search["reached"] - 1, 0, -1):
            line.insert(0, work.nodes[depth, line[0]["parent"]])
        lines.append(line)
    return lines


def columns_of(game):
    filled = game.scene().cells[::-1] != 0
    return [sum(1 << int(y) for y in np.flatnonzero(column)) for column in filled.T]


def rough_game(rng, **overrides):
    rules = GUIDELINE.replace(**overrides)
    game = Game(rules)
    game.reset(rng.randrange(10**6), {"board": rough_stack(rng, rules.width, rng.randint(3, 12))})
    return game


def network_value(game):
    work = new_workspace(NETWORK, 1)
    game.call(_encode_root, work)
    change = work.searches[0]["change"]
    hidden = np.maximum(NETWORK.codes[change["new"][: change["count"]]].sum(0), 0)
    second = hidden @ NETWORK.second[:-1] + NETWORK.second[-1]
    return np.maximum(second, LEAK * second) @ NETWORK.output[:-1] + NETWORK.output[-1]


@pytest.mark.parametrize(
    "overrides", [{}, {"hold": False}, {"preview": 2}, {"randomizer": "uniform"}], ids=str
)
def test_a_line_ends_as_it_does_in_the_engine(overrides):
    rng, seen = random.Random(0), Counter()
    for _ in range(16):
        game = rough_game(rng, **overrides)
        incoming = [rng.choice([0, 0, 2, 5]) for _ in range(MAX_DEPTH)]
        start = game.clone_state()
        for line in kept(searched(game, 900, incoming))[:4]:
            game.restore_state(start)
            for node, rows in zip(line, incoming, strict=False):
                attack, pending, lines, sketch = game.attack, game.pending, game.lines, node["sketch"]
                listed = {tuple(move) for move in game.listed_moves().tolist()}
                assert tuple(unpacked(int(node["move"]))) in listed
                game.call(_take_turn, int(node["move"]), rows)
                solid = (1 << int(sketch["unseen_rows"])) - 1
                assert sketch["columns"][:10].tolist() == [column | solid for column in columns_of(game)]
                assert sketch["pending"] == game.pending
                assert node["last_sent"] == max(game.attack - attack - pending - rows, 0)
                seen.update(cleared=game.lines > lines, attack=game.attack > attack, rose=solid > 0)
                if solid:
                    break  # The engine's garbage has gaps, which the next piece may reach.
    assert min(seen["cleared"], seen["attack"], seen["rose"]) > 0


def test_a_moves_value_is_its_attack_and_the_networks_value_of_the_next_position():
    rng, count = random.Random(1), 0
    for _ in range(6):
        game = rough_game(rng)
        start = game.clone_state()
        for node, *_ in kept(searched(game, 900)):
            game.restore_state(start)
            game.move(int(node["action"]))
            assert node["value"] == pytest.approx(game.attack + DISCOUNT * network_value(game), abs=1e-3)
            count += 1
    assert count > 20


def test_the_budget_is_spent_and_little_more():
    game = Game(GUIDELINE, seed=0)
    for nodes in (600, 3_000):
        search = searched(game, nodes).searches[0]
        assert nodes <= search["spent"] < nodes + 100
        assert search["reached"] == GUIDELINE.preview  # The first hold takes a piece.


def test_a_turn_against_a_forecast_is_that_of_a_match():
    """The opponent clears four rows, and the next turn they rise."""
    match = Match(seed=0)
    match.reset(0, {"player_1": {"board": ["#########."] * 4 + ["#.########"], "queue": "I"}})
    game, opponent = match.games
    four_rows = next(each for each in opponent.placements("moves") if (35, 9) in each.cells)
    for opponents_action, pending, rose in ((four_rows.action, 4, 0), (0, 0, 4)):
        node = kept(searched(game, 600, [pending] + [0] * (MAX_DEPTH - 1)))[0][0]
        match.play(int(node["action"]), opponents_action)
        assert (node["sketch"]["pending"], node["sketch"]["unseen_rows"]) == (game.pending, rose)
        assert game.pending == pending
