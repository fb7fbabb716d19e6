"""`BigTetris-Versus-v0`: its observations, its opponents, and the native batch beside single environments."""

import copy
import json
import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

import tetris_agents
from tetris_agents.agent import Agent, Forfeit, game_of
from tetris_env.versus import Match, MatchSnapshot

from .children import run_python
from .matches import (
    FLAT,
    FOUR_ROWS,
    INTO_THE_WELL,
    NO_ROW,
    SHORT,
    VERSUS,
    low_move,
    staged_match,
    with_pending,
)
from .pictures import OBS_TYPES, PLACEMENTS, bare
from .trajectories import assert_same, differ, random_steps


class Tidy(Agent):
    def act(self, env):
        return low_move(game_of(env))


class Quitter(Agent):
    """Gives up once its stack is so high."""

    def __init__(self, height, in_reset=False):
        self.height, self.in_reset, self.closed = height, in_reset, False

    def reset(self, seed=None):
        if self.in_reset:
            raise Forfeit("it never started")

    def act(self, env):
        if game_of(env).scene().cells.any(axis=1).sum() >= self.height:
            raise Forfeit("it is too high")
        return 0

    def close(self):
        self.closed = True


@pytest.mark.parametrize(
    ("rules", "actions", "obs_type"),
    [
        *(("big", "placements", obs_type) for obs_type in OBS_TYPES),
        *(("guideline", "moves", obs_type) for obs_type in ("board", "features", "afterstates")),
        pytest.param("guideline", "moves", "pixels", marks=pytest.mark.slow),
    ],
)
def test_gymnasiums_checker(rules, actions, obs_type):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        env = bare(VERSUS, rules=rules, actions=actions, obs_type=obs_type)
        check_env(env, skip_render_check=obs_type != "board")
    assert not any(
        isinstance(part, gym.spaces.Dict) for part in getattr(env.observation_space, "values", list)()
    )
    for result in random_steps(env, 60):
        assert (result[0][0] if isinstance(result[0], tuple) else result[0]) in env.observation_space


@pytest.mark.parametrize("obs_type", OBS_TYPES)
@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(
    "change",
    [
        {"board": ["###......."]},
        {"piece": "O"},
        {"queue": "OOOOT"},
        {"hold": "S"},
        {"combo": 2},
        {"back_to_back": True},
        {"pending": 3},
    ],
    ids=lambda change: next(iter(change)),
)
def test_each_observation_shows_it_of_both_players(obs_type, seat, change):
    match = staged_match({"queue": "TOOOOO"}, {"queue": "TOOOOO"}, obs_type=obs_type)
    before, stored = match.observe(0), match.clone_state().to_dict()
    stored["players"][seat] |= change
    match.restore_state(MatchSnapshot.from_dict(stored))
    assert differ(match.observe(0), before)


def test_the_board_observation_is_that_of_each_game_alone_with_its_status():
    match = staged_match(FOUR_ROWS, NO_ROW, pending=(1, 20))
    match.play(INTO_THE_WELL, FLAT)
    own, other = (game.observe("board", "placements") for game in match.games)
    own |= {"pending": [0], "combo": [1], "back_to_back": 1}
    other |= {"pending": [15], "combo": [0], "back_to_back": 0}
    assert_same(match.observe(0), own | {f"opponent_{name}": part for name, part in other.items()})
    assert_same(match.observe(1), other | {f"opponent_{name}": part for name, part in own.items()})


def test_the_vectors_and_the_picture_have_the_parts_that_the_manual_lists():
    def staged(obs_type):
        match = staged_match(FOUR_ROWS, NO_ROW, pending=(0, 10), obs_type=obs_type)
        match.play(INTO_THE_WELL, FLAT)
        return match.observe(0), *(game.observe(obs_type, "placements") for game in match.games), match.rules

    shown, own, other, rules = staged("features")
    statuses = np.float32([0, 1 / 11, 1]), np.float32([6 / rules.rows, 0, 0])
    summaries = np.concatenate([own[:-80], statuses[0]]), np.concatenate([other[:-80], statuses[1]])
    assert_same(shown, np.concatenate([own, statuses[0], summaries[1]]))
    shown, own, _, _ = staged("afterstates")
    assert_same(shown, own | {"player": summaries[0], "opponent": summaries[1]})
    shown, own, other, _ = staged("pixels")
    width, scale = own.shape[1], len(own) // rules.rows
    for half, alone, bars in zip(
        np.split(shown, 2, axis=1), (own, other), ([0, 1, 1], [6, 0, 0]), strict=True
    ):
        assert_same(half[:, :width], alone)
        assert (half[:, width:] == 255).sum(axis=(0, 1)).tolist() == [cells * scale**2 for cells in bars]


def test_the_first_seat_has_the_pieces_of_the_same_seed_alone():
    alone, _ = bare(PLACEMENTS, rules="guideline").reset(seed=5)
    observation, _ = bare(VERSUS).reset(seed=5)
    assert_same(observation["queue"], alone["queue"])
    assert differ(observation["opponent_queue"], alone["queue"])
    assert_same(observation, Match(seed=5).observe(0))


def test_a_step_reports_and_rewards_the_attack():
    keywords = {"reward": {"attack": 0.25}, "extra_info": ["combo", "back_to_back"]}
    env = bare(VERSUS, actions="placements", opponent=lambda observation: FLAT, **keywords)
    env.reset(
        seed=0,
        options={"player_0": FOUR_ROWS | {"board": ["#.........", *["#########."] * 8]}, "player_1": NO_ROW},
    )
    assert env.afterstate_features(["attack", "reward"])[INTO_THE_WELL].tolist() == [4, 1]
    env.step(INTO_THE_WELL)
    observation, reward, _, _, info = env.step(INTO_THE_WELL)
    assert (reward, info["attack"], info["combo"], info["back_to_back"], info["result"]) == (
        1.25,
        5,
        1,
        True,
        0,
    )
    assert (info["pending"], observation["opponent_pending"], env.game.opponent.pending) == (0, 5, 5)


def test_the_default_opponent_takes_every_unmasked_action_and_no_other():
    env, seen = bare(VERSUS, actions="placements", width=4, hold=False), set()
    for seed in range(150):
        env.reset(seed=seed, options={"player_1": {"queue": "T"}})
        allowed = {placement.cells for placement in env.game.opponent.placements()}
        env.step(0)
        seen.add(frozenset(map(tuple, np.argwhere(env.game.opponent.scene().cells).tolist())))
    assert seen == set(map(frozenset, allowed))


@pytest.mark.parametrize("opponent", [None, "random", "bcts"])
def test_a_seed_a_copy_and_a_pickle_repeat_the_matches(opponent):
    env, other = (bare(VERSUS, opponent=opponent, **SHORT) for _ in range(2))
    assert_same(env.reset(seed=3), other.reset(seed=3))
    assert_same(random_steps(env, 30), random_steps(other, 30))
    copies = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    expected = random_steps(env, 30)
    for each in copies:
        assert_same(random_steps(each, 30), expected)


def test_a_snapshot_repeats_the_default_opponent_and_a_seed_redraws_only_what_is_unseen():
    env = bare(VERSUS)
    env.reset(seed=0)
    env.restore_state(with_pending(env.clone_state(), 3, 9))
    snapshot = MatchSnapshot.from_dict(json.loads(json.dumps(env.clone_state().to_dict())))
    observation, expected = env.game.env_observation(), random_steps(env, 40)
    env.restore_state(snapshot)
    assert_same(random_steps(env, 40), expected)
    env.restore_state(snapshot, seed=1)
    assert_same(env.game.env_observation(), observation)
    assert all(a != b for a, b in zip(env.clone_state().players, snapshot.players, strict=True))


def test_an_opponent_sees_the_match_from_its_own_seat_before_the_turn():
    seen = []
    env = bare(VERSUS, opponent=lambda observation: seen.append(observation) or 0)
    env.reset(seed=0)
    env.step(5)
    expected = env.match.observe(1)
    env.step(7)
    assert_same(seen[1], expected)
    assert seen[1]["opponent_board"].sum() == 4


@pytest.mark.parametrize("actions", ["moves", "placements"])
def test_an_agent_plays_against_a_named_opponent_that_can_be_replaced(actions):
    env, agent = gym.make(VERSUS, actions=actions, max_pieces=60), tetris_agents.load("bcts")
    env.reset(seed=0)
    assert agent.play_out(env, 1_000) == env.unwrapped.match.games[1].pieces < 60
    assert env.unwrapped.match.winner == 0
    env.unwrapped.opponent = "bcts"
    env.reset(seed=0)
    assert agent.play_out(env, 1_000) == 60
    assert min(game.lines for game in env.unwrapped.match.games) > 15


@pytest.mark.parametrize(
    ("in_reset", "turns", "reason"), [(False, 3, "it is too high"), (True, 1, "it never started")]
)
def test_an_opponent_that_forfeits_loses(in_reset, turns, reason):
    opponent = Quitter(2, in_reset)
    env = bare(VERSUS, opponent=opponent)
    env.reset(seed=0, options={"player_1": NO_ROW})
    *earlier, (_, reward, terminated, _, info) = (env.step(0) for _ in range(turns))
    assert not any(step[2] or "forfeit" in step[4] for step in earlier)
    assert (reward, terminated, info["result"], info["forfeit"], info["locked"]) == (
        1,
        True,
        1,
        reason,
        False,
    )
    assert env.step(0)[1:3] == (0, True)
    env.close()
    assert opponent.closed


@pytest.mark.parametrize("answer", [-1, 10**6, 0.5, None])
def test_an_opponents_bad_action_is_refused_and_changes_nothing(answer):
    env, batch = bare(VERSUS, opponent=lambda _: answer), gym.make_vec(VERSUS, 2, opponent=lambda _: answer)
    for each, action in ((env, 0), (batch, [0, 0])):
        each.reset(seed=0)
        before = each.clone_state()
        with pytest.raises(ValueError, match="<lambda> must"):
            each.step(action)
        assert each.clone_state() == before


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"actions": "keys"}, 'must be "moves" or "placements"'),
        ({"actions": "placements", "max_moves": 9}, "played by placements"),
        ({"oponent": "bcts"}, "Did you mean 'opponent'"),
        ({"opponent": "bctz"}, "Did you mean 'bcts'"),
        ({"opponent": 3}, "must be an Agent"),
        ({"reward": {"atack": 1}}, "Did you mean 'attack'"),
        ({"reward": {"attack": float("nan")}}, "finite"),
        ({"attack_table": {"garbage_max": 3}}, "Did you mean 'garbage_cap'"),
        ({"attack_table": {"plain": [0, -1]}}, "plain must be a whole number from 0"),
        ({"attack_table": {"combo": [0] * 99}}, "list of 1 to 12"),
        ({"attack_table": {"gap_change": 30}}, "a chance"),
        ({"attack_table": "cold clear"}, "an AttackTable or a dict"),
    ],
)
def test_bad_keywords(keywords, message):
    for make in (gym.make, gym.make_vec):
        with pytest.raises((ValueError, TypeError), match=message):
            make(VERSUS, **keywords)


def test_misuse_is_refused():
    env = bare(VERSUS, opponent="bcts")
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.reset(seed=0)
    before = env.clone_state()
    with pytest.raises(ValueError, match="Expected a MatchSnapshot"):
        env.restore_state(before.players[0])
    with pytest.raises(ValueError, match="other rules"):
        env.restore_state(Match("big").clone_state())
    with pytest.raises(ValueError, match="player_0, player_1; got 'queue'"):
        env.reset(options={"player_0": {}, "queue": "T"})
    with pytest.raises(ValueError, match="queue has 'X'"):
        env.reset(seed=1, options={"player_0": NO_ROW, "player_1": {"queue": "X"}})
    with pytest.raises(ValueError, match="is for making a batch"):
        env.set_opponent("self")
    with pytest.raises(ValueError, match="action must be"):
        env.step(-1)
    with pytest.raises(AttributeError, match="read-only"):
        env.attack_table = {}
    assert (env.clone_state(), env.opponent) == (before, "bcts")


def test_both_boards_are_drawn_with_their_pending_rows():
    env, batch = bare(VERSUS, render_mode="rgb_array"), gym.make_vec(VERSUS, 2, render_mode="rgb_array")
    env.reset(seed=0)
    batch.reset(seed=0)
    calm = env.render()
    assert_same(batch.render()[0], calm)
    env.restore_state(with_pending(env.clone_state(), 0, 5))
    changed = np.flatnonzero((env.render() != calm).any(axis=(0, 2)))
    assert changed.min() > calm.shape[1] // 2


def test_only_parallel_env_needs_pettingzoo_and_only_an_opponent_the_agents():
    code = """
import sys
sys.modules["pettingzoo"] = None
import gymnasium as gym, tetris_env
env = gym.make("BigTetris-Versus-v0")
env.reset(seed=0)
env.step(0)
assert "tetris_agents" not in sys.modules
try:
    tetris_env.versus.parallel_env()
except ImportError as error:
    print(error)
"""
    assert 'pip install ".[versus]"' in run_python("-c", code)


def both_batches(count, mode, **keywords):
    native = gym.make_vec(VERSUS, count, autoreset_mode=mode, **keywords)
    keywords.pop("num_threads", None)
    return native, gym.make_vec(VERSUS, count, "sync", {"autoreset_mode": mode}, **keywords)


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize(
    "keywords",
    [
        {"obs_type": "board", "num_threads": 2},
        {"obs_type": "features", "opponent": "bcts", "reward": "shaped", "max_episode_steps": 7},
        {"obs_type": "afterstates", "opponent": Tidy(), "max_lines": 4, "actions": "placements"},
        {"obs_type": "pixels", "opponent": Quitter(4), "actions": "placements"},
        {"extra_info": ["combo", "action_mask"], "starts": [{"queue": "IO"}, None], "actions": "placements"},
    ],
    ids=lambda keywords: keywords.get("obs_type", "extras"),
)
def test_the_batch_behaves_as_single_environments_do(mode, keywords):
    native, singles = both_batches(4, mode, **SHORT, **keywords)
    rng, endings, attack = np.random.default_rng(0), 0, 0
    assert_same(native.reset(seed=3), singles.reset(seed=3))
    for _ in range(40):
        assert_same(native.action_masks(), np.array(singles.call("action_masks")))
        actions = np.where(rng.random(4) < 0.7, Tidy().act(singles), rng.integers(0, 30, 4))
        assert_same(found := native.step(actions), singles.step(actions))
        ended = found[2] | found[3]
        endings, attack = endings + ended.sum(), attack + found[4]["attack"].sum()
        if mode == AutoresetMode.DISABLED and ended.any():
            found, expected = (each.reset(options={"reset_mask": ended}) for each in (native, singles))
            assert_same((found[0], found[1]["_pending"]), (expected[0], ended))
    assert native.clone_state() == singles.call("clone_state") == native.call("clone_state")
    assert endings > 8 and attack > 8


@pytest.mark.parametrize("obs_type", ["board", "afterstates"])
def test_with_itself_as_the_opponent_a_batch_has_both_seats_of_its_matches(obs_type):
    batch = gym.make_vec(VERSUS, 6, opponent="self", obs_type=obs_type, autoreset_mode="same_step", **SHORT)
    matches = [Match(seed=(10 + i, 13 + i), obs_type=obs_type, **SHORT) for i in range(3)]
    (observations, _), decided = batch.reset(seed=10), 0
    for _ in range(40):
        for index in range(6):
            shown = {name: part[index] for name, part in observations.items()}
            assert_same(shown, matches[index % 3].observe(index // 3))
        actions = Tidy().act(batch)
        observations, rewards, terminated, _, _ = batch.step(actions)
        for index, match in enumerate(matches):
            match.play(*actions[index::3])
            assert terminated[index::3].tolist() == [match.over] * 2
            assert rewards[index::3].tolist() == {None: [0, 0], 0: [1, -1], 1: [-1, 1]}[match.winner]
            if match.over:
                decided += 1
                match.reset()
    assert decided > 3


def test_a_batch_of_both_seats_keeps_each_match_whole():
    with pytest.raises(ValueError, match="must be even"):
        gym.make_vec(VERSUS, 3, opponent="self")
    batch = gym.make_vec(VERSUS, 4, opponent="self")
    batch.reset(seed=0)
    snapshots = batch.clone_state()
    assert snapshots[0].players == snapshots[2].players[::-1]
    with pytest.raises(ValueError, match="one match"):
        batch.reset(options={"reset_mask": np.array([True, False, False, False])})
    with pytest.raises(ValueError, match="disagree"):
        batch.restore_state([snapshots[0]] * 4)
    with pytest.raises(ValueError, match="not one match"):
        batch.copy_games([1, 1], [0, 2])
    with pytest.raises(ValueError, match="no seat for an opponent"):
        batch.set_opponent("bcts")
    batch.step([0] * 4)
    batch.restore_state(snapshots)
    assert batch.clone_state() == snapshots


def test_a_batch_copies_restores_and_hashes_whole_matches():
    batch = gym.make_vec(VERSUS, 4)
    batch.reset(seed=0)
    first = batch.clone_state([0])[0]
    batch.copy_games(0, [1])
    batch.copy_games([0], [2], seed=1)
    batch.restore_state([with_pending(first, 0, 1)], indices=[3])
    snapshots, hashes = batch.clone_state(), batch.position_hashes()
    assert snapshots[1] == first
    assert all(a != b for a, b in zip(snapshots[2].players, first.players, strict=True))
    assert hashes[0] == hashes[1] == hashes[2] != hashes[3]


def test_a_batchs_opponent_is_replaced_for_all_matches_or_none():
    batch = gym.make_vec(VERSUS, 2)
    batch.call("set_opponent", "bcts")
    assert batch.get_attr("opponent") == ("bcts", "bcts")
    batch.set_attr("opponent", quitter := Quitter(0))
    with pytest.raises(ValueError, match="share one opponent"):
        batch.set_attr("opponent", ["bcts", None])
    batch.reset(seed=0)
    assert batch.step([0, 0])[4]["forfeit"].tolist() == ["it is too high"] * 2
    batch.opponent = None
    assert quitter.closed
