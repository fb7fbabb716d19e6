"""Copying games, hashing positions, and snapshots of some games of a batch."""

import pickle
import random
from collections import Counter

import gymnasium as gym
import numpy as np
import oracle
import pytest
from gymnasium.error import ResetNeeded
from oracle import named

from tetris_env import Snapshot

from .pictures import KEYS, PLACEMENTS, bare
from .random_games import rules_and_seeds


def started(count=6, env_id=PLACEMENTS, steps=3, **keywords):
    batch = gym.make_vec(env_id, count, **({"rules": "guideline", "autoreset_mode": "disabled"} | keywords))
    batch.reset(seed=0), batch.action_space.seed(0)
    for _ in range(steps):
        batch.step(batch.action_space.sample())
    return batch


@pytest.mark.parametrize("env_id", [KEYS, PLACEMENTS])
def test_copies_and_hashes_agree_with_the_oracle(env_id):
    seen, play = Counter(), {KEYS: oracle.Game.press, PLACEMENTS: oracle.place}[env_id]
    games = 12
    for rules, seed in rules_and_seeds(games, range(4, 8), range(4, 10)):
        rules, rng, count = rules.replace(preview=max(rules.preview, int(rules.hold))), random.Random(seed), 8
        queue = "".join(rng.choices(rules.piece_names, k=rng.choice([0, 12])))
        batch = gym.make_vec(env_id, count, rules=rules, autoreset_mode="disabled")
        batch.reset(seed=seed, options={"queue": queue})
        histories, hashes = [(seed + index, ()) for index in range(count)], {}
        for _ in range(8):
            targets = rng.sample(range(count), rng.randint(0, count))
            sources = rng.choices(range(count), k=len(targets))
            batch.copy_games(sources, targets)
            copied = dict(zip(targets, (histories[source] for source in sources), strict=True))
            actions = rng.choices(range(batch.single_action_space.n), k=count)
            info = batch.step(actions)[4]
            histories = [copied.get(index, history) for index, history in enumerate(histories)]
            histories = [(first, (*past, new)) for (first, past), new in zip(histories, actions, strict=True)]
            for index, (own_seed, past) in enumerate(histories):
                game = oracle.Game(rules.to_dict(), own_seed, queue=queue)
                for action in past:
                    play(game, action)
                stack = batch.clone_state([index])[0].to_dict()["board"]
                assert stack == game.board[len(game.board) - len(stack) :]
                assert (info["score"][index], info["pieces"][index]) == (game.score, game.pieces)
                position, found = named.position(game), batch.position_hashes()[index]
                seen.update(repeats=position in hashes, positions=1)
                assert hashes.setdefault(position, found) == found
        assert len(set(hashes.values())) == len(hashes)
    assert 4 * games < seen["repeats"] < seen["positions"] - 12 * games


@pytest.mark.parametrize(
    ("change", "is_the_same"),
    [
        ({"lines": 50, "score": 9, "pieces": 77, "key": 1, "streams": [1, 2, 3], "bag": "T"}, True),
        ({"board": ["#########."]}, True),
        ({"board": [".#########"]}, False),
        ({"piece": "L"}, False),
        ({"position": [0, 18, 4]}, False),
        ({"position": [0, 19, 3]}, False),
        ({"position": [2, 18, 3]}, False),
        ({"queue": "OISZJ"}, False),
        ({"hold": "I"}, False),
        ({"can_hold": False}, False),
        ({"combo": 1}, False),
        ({"back_to_back": True}, False),
    ],
)
def test_a_hash_depends_on_what_a_player_sees(change, is_the_same):
    batch = started(2, steps=0)
    base = {"board": ["IIIIJJJLL."], "piece": "T", "position": [0, 18, 3], "queue": "IOSZJ"}
    base = batch.clone_state()[0].to_dict() | base
    batch.restore_state([Snapshot.from_dict(base), Snapshot.from_dict(base | change)])
    first, second = hashes = batch.position_hashes()
    assert hashes.dtype == np.uint64 and (first == second) == is_the_same


def test_every_source_is_read_before_any_target_is_written():
    batch = started()
    before = batch.clone_state()
    batch.copy_games(np.array([1, 2, 0, 0, 4], np.uint8), [0, 1, 2, 3, 4])
    assert batch.clone_state() == tuple(before[index] for index in (1, 2, 0, 0, 4, 5))
    batch.copy_games(5, range(3))
    assert batch.clone_state([0, 1, 2, 2]) == (before[5],) * 4


def test_a_copy_is_truncated_when_its_source_would_be():
    batch = started(2, steps=3, max_episode_steps=4)
    batch.reset(options={"reset_mask": np.array([False, True])})
    batch.copy_games([0], [1])
    assert batch.step([0, 0])[3].tolist() == [True, True]


def test_a_seed_gives_each_copy_its_own_future_and_the_same_position():
    def futures(seed):
        batch = started(rules="big")
        source = batch.clone_state([0])
        batch.copy_games([0] * 5, range(1, 6), seed)
        assert batch.clone_state([0]) == source and len(set(batch.position_hashes())) == 1
        queues = [batch.step([4 * column] * 6)[0]["queue"][:, 0] for column in range(12)]
        return list(map(tuple, np.transpose(queues)))

    assert len(set(futures(None))) == 1
    assert futures(1) == futures(1)
    assert len({*futures(1), *futures(2)}) == 11


def test_some_games_are_restored_and_the_others_stay():
    batch, single = started(), bare(PLACEMENTS, rules="guideline")
    before = batch.clone_state()
    batch.restore_state(batch.clone_state(indices=np.array([0, 0])), seed=10, indices=[4, 2])
    for index in (4, 2):
        single.restore_state(before[0], seed=10 + index)
        assert batch.clone_state([index]) == (single.clone_state(),)
    assert batch.clone_state([0, 1, 3, 5]) == tuple(before[index] for index in (0, 1, 3, 5))
    assert batch.clone_state([]) == ()


def test_snapshots_of_one_state_hash_alike_wherever_they_come_from():
    batch, single = started(), bare(PLACEMENTS, rules="guideline")
    snapshot = batch.clone_state()[2]
    single.reset(seed=9, options={"queue": "T" * 50})
    single.restore_state(snapshot)
    assert len({snapshot, single.clone_state(), pickle.loads(pickle.dumps(snapshot))}) == 1
    assert len(set(batch.clone_state())) == 6


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda batch: batch.copy_games([0, 6], [1, 2]), "sources must be from 0 to 5; got 6"),
        (lambda batch: batch.copy_games([0, 1], [2, -1]), "targets must be from 0 to 5; got -1"),
        (lambda batch: batch.copy_games([0], np.array([2**63], np.uint64)), f"got {2**63}"),
        (lambda batch: batch.copy_games([0], [10**30]), "targets must be a list"),
        (lambda batch: batch.copy_games(6, [0]), "sources must be a whole number from 0 to 5"),
        (lambda batch: batch.copy_games([0, 1], [2, 2]), "targets has 2 more than once"),
        (lambda batch: batch.copy_games([0, 1], [2]), "same length"),
        (lambda batch: batch.copy_games([0.0], [2]), "sources must be a list"),
        (lambda batch: batch.copy_games([[0], [1, 2]], [2]), "sources must be a list"),
        (lambda batch: batch.copy_games([0, 1], [True, False]), "targets must be a list"),
        (lambda batch: batch.copy_games([0], [1], seed=-1), "seed"),
        (lambda batch: batch.clone_state([6]), "indices must be from 0 to 5"),
        (lambda batch: batch.restore_state(batch.clone_state([0, 1]), indices=[3, 3]), "more than once"),
        (lambda batch: batch.restore_state(batch.clone_state([0, 1]), indices=[3]), "1 snapshots"),
        (lambda batch: batch.restore_state([*batch.clone_state([0]), None], indices=[3, 4]), "Snapshot"),
        (lambda batch: batch.restore_state(batch.clone_state([0]), [1, 2], [3]), "list of seeds"),
    ],
)
def test_bad_arguments_are_refused_and_change_nothing(call, message):
    batch = started()
    before = batch.clone_state()
    with pytest.raises(ValueError, match=message):
        call(batch)
    assert batch.clone_state() == before


def test_a_batch_must_have_begun():
    batch, snapshots = gym.make_vec(PLACEMENTS, 2, rules="guideline"), started().clone_state([0])
    for call in (
        batch.position_hashes,
        lambda: batch.copy_games([0], [1]),
        lambda: batch.restore_state(snapshots, indices=[0]),
    ):
        with pytest.raises(ResetNeeded):
            call()
