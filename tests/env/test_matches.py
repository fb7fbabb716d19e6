"""The turn of a match: beside the oracle on random rules, and on positions worked out by hand."""

import random
from collections import Counter

import numpy as np
import oracle
import pytest
from oracle import moves, rewards, versus

import tetris_env
from tetris_env.scene import GARBAGE
from tetris_env.versus import PLAYERS, Match, MatchSnapshot

from .lockstep import WEIGHTS
from .matches import (
    FLAT,
    FOUR_ROWS,
    INTO_THE_WELL,
    NO_ROW,
    SHORT,
    TWO_ROWS,
    low_move,
    staged_match,
    with_pending,
)
from .pictures import PRESETS
from .random_games import EFFORTS, rough_stack, rules_and_seeds
from .trajectories import assert_same

REWARD = WEIGHTS | {"attack": 0.37, "win": 5.3}


def random_table(rng):
    """The usual table with some of its fields replaced, as far as they are named."""

    def row(longest):
        return [rng.choice([0, 1, 2, 3, 7]) for _ in range(rng.randint(1, longest))]

    table = {
        "plain": [rng.choice([0, 0, 0, 1]), *row(5)],
        "mini_spin": row(3),
        "spin": row(4),
        "back_to_back": rng.randint(0, 3),
        "combo": row(12),
        "perfect_clear": rng.randint(0, 12),
        "garbage_cap": rng.choice([0, 1, 2, 3, 40]),
        "gap_change": rng.choice([0, 0.5, 1]),
    }
    share = rng.choice([0, 0.5, 1])
    return {name: value for name, value in table.items() if rng.random() < share}


def compare_players(match, players):
    for seat, (game, player) in enumerate(zip(match.games, players, strict=True)):
        scene, names, rival = game.scene(), list(player.kinds), players[1 - seat]
        marks = np.array([".", *names, *"?" * (GARBAGE - len(names) - 1), "#"])
        assert ["".join(row) for row in marks[scene.cells].tolist()] == player.board
        for name in ("over", "pending", "lines", "score", "pieces"):
            assert getattr(scene, name) == getattr(player, name), name
        if not player.over:
            assert set(scene.falling) == player.cells
            assert [names[piece] for piece in scene.queue] == player.upcoming(match.rules.preview)
        shown = match.observe(seat)
        assert (shown["pending"], shown["opponent_pending"]) == (player.pending, rival.pending)
        assert shown["opponent_board"].tolist() == [[mark != "." for mark in row] for row in rival.board]


def play_beside_the_oracle(rules, actions, seed, turns):
    """Returns what happened."""
    rng, seeds, seen = random.Random(seed), (seed, seed + 1), Counter()
    table, pending = random_table(rng), [rng.choice([0, 0, 1, 3, 11]) for _ in PLAYERS]
    options = [{"board": rough_stack(rng, rules.width, rng.randint(0, rules.height // 2))} for _ in PLAYERS]
    players = [versus.Player(rules.to_dict(), seeds[seat], **options[seat]) for seat in range(2)]
    if any(player.over for player in players):
        return seen
    match = Match(rules, actions, attack_table=table, reward=REWARD)
    match.reset(seeds, dict(zip(PLAYERS, options, strict=True)))
    match.restore_state(with_pending(match.clone_state(), *pending))
    players[0].pending, players[1].pending = pending
    play = moves.play if actions == "moves" else oracle.place
    for _ in range(turns):
        chosen = [
            low_move(game) if rng.random() < 0.9 else rng.randrange(game.action_count(actions))
            for game in match.games
        ]
        before = [(player.board, player.pieces, player.pending) for player in players]
        attacks = versus.play_turn(players, chosen, play, versus.USUAL_TABLE | table)
        report = match.stepper.report(range(2), match.stepper.play(np.array(chosen)))
        compare_players(match, players)
        for seat, (board, pieces, waited) in enumerate(before):
            player, (_, reward, terminated, _, info) = players[seat], report.transition_of(seat)
            result = players[1 - seat].over - player.over
            assert (info["attack"], info["pending"], info["result"]) == (
                attacks[seat],
                player.pending,
                result,
            )
            assert terminated == (players[0].over or players[1].over)
            paid = rewards.quantities(player, board, player.pieces > pieces)
            paid |= {"attack": attacks[seat], "win": result}
            assert reward == pytest.approx(sum(REWARD[name] * value for name, value in paid.items()))
            seen.update(cancelled=bool(waited and attacks[seat]), risen=bool(waited and not player.cleared))
        seen["met"] += all(attacks)
        if match.over:
            seen["draws" if match.winner is None else "wins"] += 1
            break
    return seen


@pytest.mark.parametrize("effort", EFFORTS)
@pytest.mark.parametrize(("actions", "count"), [("placements", 60), ("moves", 10)])
def test_random_rules_and_tables(actions, count, effort):
    seen = Counter()
    for rules, seed in rules_and_seeds(count * effort, widths=range(4, 9)):
        rules = rules.replace(preview=max(rules.preview, int(rules.hold)))
        if actions == "moves":  # The oracle searches all of the air.
            rules = rules.replace(hidden_rows=min(rules.hidden_rows, 6))
        seen.update(play_beside_the_oracle(rules, actions, seed, turns=20))
    assert all(seen[name] > count * effort / 5 for name in ("cancelled", "risen", "met", "wins")), seen
    assert seen["draws"] > 0 or count * effort < 50  # Few matches end in a draw.


@pytest.mark.parametrize("preset", PRESETS)
def test_presets(preset):
    matches = [play_beside_the_oracle(tetris_env.PRESETS[preset], "placements", seed, 8) for seed in range(3)]
    assert sum(seen["risen"] for seen in matches) > 0


def garbage_gaps(game):
    rows = game.scene().cells
    return [int(row.argmin()) for row in rows[(rows == GARBAGE).sum(axis=1) == rows.shape[1] - 1]]


@pytest.mark.parametrize(
    ("second", "action", "before", "after", "risen"),
    [
        (NO_ROW, FLAT, (0, 0), (0, 4), 0),  # Garbage is seen for a turn before it rises.
        (NO_ROW, FLAT, (3, 0), (0, 1), 0),  # An attack first cancels its own side's rows.
        (NO_ROW, FLAT, (6, 0), (2, 0), 0),  # Who clears a row takes none.
        (NO_ROW, FLAT, (0, 11), (0, 7), 8),
        (TWO_ROWS, INTO_THE_WELL, (0, 0), (0, 3), 0),  # The two attacks cancel.
        (TWO_ROWS, INTO_THE_WELL, (4, 0), (1, 0), 0),
        (FOUR_ROWS, INTO_THE_WELL, (1, 2), (0, 1), 0),
    ],
)
def test_what_becomes_of_an_attack_of_four_rows(second, action, before, after, risen):
    match = staged_match(FOUR_ROWS, second, before)
    match.play(INTO_THE_WELL, action)
    assert tuple(game.pending for game in match.games) == after
    assert [len(garbage_gaps(game)) for game in match.games] == [0, risen]


def test_the_gap_is_drawn_again_for_three_rows_in_ten():
    match, changes = staged_match(NO_ROW, NO_ROW, pending=(8, 8)), []
    start = match.clone_state()
    for seed in range(150):
        match.restore_state(start, seed)
        match.play(FLAT, FLAT)
        changes += [np.diff(garbage_gaps(game)) != 0 for game in match.games]
    assert np.mean(changes) == pytest.approx(0.3 * 0.9, abs=0.03)  # A new gap may be the old one.


@pytest.mark.parametrize("actions", ["moves", "placements"])
def test_swapping_the_seats_and_their_seeds_mirrors_a_match(actions):
    winners, attack = set(), 0
    for seed in range(12):
        seeds = seed, seed + 100
        match, mirror = (Match(actions=actions, seed=each, **SHORT) for each in (seeds, seeds[::-1]))
        while not match.over and match.turns < 40:
            for each in (match, mirror):
                each.play(*map(low_move, each.games))
            assert mirror.clone_state() == MatchSnapshot(match.clone_state().players[::-1])
            assert_same(mirror.observe(0), match.observe(1))
        winners.add((match.winner, mirror.winner))
        attack += match.scenes()[0].attack
    assert winners - {(None, None)} == {(0, 1), (1, 0)}
    assert attack > 12
