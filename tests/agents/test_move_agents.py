"""Agents that choose moves, by every kind of action; and placement agents by moves."""

import random
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from env.random_games import rough_stack

import tetris_agents
from tetris_env import PRESETS, Action, Game
from tetris_env.rules import CHOICES

MOVES = "BigTetris-Moves-v0"
GUIDELINE = PRESETS["guideline"]
T_SLOT = {"board": ["####......", "###...####", "####.#####"], "queue": "TO"}


class Fixed(tetris_agents.MoveAgent):
    """Likes the earlier of these actions best, and no other."""

    def __init__(self, *actions):
        self.liked, self.calls = list(actions), 0

    def rate_moves(self, game):
        self.calls += 1
        ratings = np.full(game.action_count("moves"), -np.inf)
        ratings[self.liked] = -np.arange(len(self.liked))
        return ratings


class Greedy(tetris_agents.MoveAgent):
    """Dellacherie's controller, which likes spins too."""

    def rate_moves(self, game):
        ratings = game.afterstate_features(actions="moves")[:, :6] @ [-1, 1, -1, -1, -4, -1]
        for each in game.placements("moves"):
            ratings[each.action] += 20 * (each.spin != "none")
        return ratings


def started(env_id, rules, options):
    env = gym.make(env_id, rules=rules, extra_info=["spin"]).unwrapped
    env.reset(seed=0, options=options)
    return env


def until_lock(agent, env):
    """The actions, and the last `info`."""
    actions = []
    while True:
        actions.append(agent.act(env))
        info = env.step(actions[-1])[4]
        if info["locked"]:
            return actions, info
        assert len(actions) < 500


def t_spin_double(game):
    return next(
        m
        for m in game.placements("moves")
        if m.spin == "full" and (39, 4) in m.cells and (37, 4) not in m.cells
    )


@pytest.mark.parametrize("queue", ["TO", "OT"])
def test_a_t_spin_by_keys_under_gravity_and_lock_delay(queue):
    env = started("BigTetris-v0", GUIDELINE, T_SLOT | {"queue": queue})
    agent = Fixed(t_spin_double(env.game).action)
    keys, info = until_lock(agent, env)
    assert (info["cleared"], info["spin"], agent.calls) == (2, 2, 1)
    assert (keys[0] == Action.HOLD) == (queue == "OT")


def test_a_spin_whose_turn_is_the_key_that_locks():
    """With no lock delay and a fall at every key, a piece at rest has one key left."""
    env = started("BigTetris-v0", GUIDELINE.replace(gravity_steps=1, lock_delay_steps=0), T_SLOT)
    keys, info = until_lock(Fixed(t_spin_double(env.game).action), env)
    assert (info["cleared"], info["spin"]) == (2, 2)
    assert keys[-1] in (Action.ROTATE_CW, Action.ROTATE_CCW)


@pytest.mark.parametrize(
    "rotation",
    [
        name if name in ("corner", "srs") else pytest.param(name, marks=pytest.mark.slow)
        for name in CHOICES["rotation"]
    ],
)
def test_the_keys_reach_every_move_while_time_stands_still(rotation):
    rng, seen = random.Random(rotation), Counter()
    for trial in range(12):
        rules = GUIDELINE.replace(
            width=rng.choice([5, 7]),
            height=8,
            hidden_rows=4,
            rotation=rotation,
            spawn=rng.choice(CHOICES["spawn"]),
            teleport=trial % 3 == 0,
            soft_drop_rows=rng.choice([1, 1, 2, 100]),
            gravity_steps=0,
            lock_delay_steps=0,
        )
        board = ["".join(rng.choice("#..") for _ in range(rules.width - 1)) + "." for _ in range(7)]
        if trial % 2:
            board = [row[2 : 2 + rules.width] for row in T_SLOT["board"]] + board[: trial // 2]
        if rules.spawn == "nes":  # Its pieces appear in the visible rows.
            board = board[:5]
        options = {"board": board, "queue": "T" + rng.choice("IOSZJL")}
        env, twin = started("BigTetris-v0", rules, options), started(MOVES, rules, options)
        start = env.clone_state()
        for move in twin.placements():
            env.restore_state(start), twin.restore_state(start)
            keys, info = until_lock(Fixed(move.action), env)
            assert info["spin"] == twin.step(move.action)[4]["spin"], (rules, board, move)
            found, expected = env.game.scene(), twin.game.scene()
            assert (found.cells == expected.cells).all(), (rules, board, move)
            assert (found.hold, found.queue, found.falling) == (
                expected.hold,
                expected.queue,
                expected.falling,
            )
            seen.update(spins=move.spin != "none", tucks=Action.SOFT_DROP in keys, holds=move.hold)
    assert min(seen["spins"], seen["tucks"], seen["holds"]) > 2, seen


def test_by_keys_it_plays_the_game_that_it_plays_by_moves():
    by_keys, by_moves = (started(env_id, GUIDELINE, {}) for env_id in ("BigTetris-v0", MOVES))
    agent, spins = Greedy(), 0
    for _ in range(150):
        spin = until_lock(agent, by_keys)[1]["spin"]
        assert until_lock(agent, by_moves)[1]["spin"] == spin
        assert (by_keys.game.scene().cells == by_moves.game.scene().cells).all()
        spins += spin > 0
    assert spins > 3


def test_where_gravity_puts_the_best_move_out_of_reach_it_plays_the_next_even_by_a_hold():
    rules = PRESETS["basic"].replace(height=10, gravity_steps=1, hold=True, preview=1)
    env = started("BigTetris-v0", rules, {"board": ["......#..."] * 8, "queue": "OO", "position": (0, 0, 0)})
    by_place = {(each.hold, min(each.cells)[1]): each.action for each in env.game.placements("moves")}
    keys, _ = until_lock(Fixed(by_place[False, 8], by_place[True, 2], by_place[False, 0]), env)
    assert keys[0] == Action.HOLD
    assert np.flatnonzero(env.game.scene().cells[-1]).tolist() == [2, 3, 6]


def test_it_plans_again_when_someone_else_moves_the_piece():
    env, agent = started("BigTetris-v0", GUIDELINE.replace(hold=False), T_SLOT), Greedy()
    for key in (agent.act(env), Action.RIGHT, Action.RIGHT, Action.ROTATE_CW):
        env.step(key)
    assert until_lock(agent, env)[1]["spin"] == 2


def test_by_placements_it_plays_its_best_straight_drop():
    env = started("BigTetris-Placement-v0", GUIDELINE, T_SLOT)
    drop = next(each for each in env.game.placements("moves") if each.hold and (37, 8) in each.cells)
    agent = Fixed(t_spin_double(env.game).action, drop.action)
    chosen = env.game.decode(agent.act(env), "placements")
    assert (chosen.cells, chosen.hold) == (drop.cells, True)
    assert agent.suggest(env) == [(drop.cells, -1, True)]


@pytest.mark.parametrize("env_id", ["BigTetris-v0", MOVES])
def test_its_suggestions_stay_while_the_piece_follows_them(env_id):
    env = started(env_id, GUIDELINE, T_SLOT)
    spin, drop = t_spin_double(env.game), env.game.placements("moves")[0]
    agent, locked = Fixed(spin.action, drop.action), False
    while not locked:
        assert agent.suggest(env) == [(spin.cells, 0, False), (drop.cells, -1, False)]
        assert len(agent.suggest(env, 1)) == 1
        locked = env.step(agent.act(env))[4]["locked"]


def test_it_never_plays_a_masked_move():
    env = started(MOVES, PRESETS["basic"], {"board": ["##........"] * 19, "queue": "O"})
    assert not env.action_masks()[0]
    assert env.action_masks()[Fixed(0).act(env)]


@pytest.mark.parametrize(("ratings", "message"), [(np.zeros(3), "one for each action"), (None, "NaN")])
def test_bad_ratings_are_refused(ratings, message):
    class Bad(tetris_agents.MoveAgent):
        def rate_moves(self, game):
            return np.full(game.action_count("moves"), np.nan) if ratings is None else ratings

    with pytest.raises(ValueError, match=message):
        Bad().act(Game())


@pytest.mark.parametrize("name", ["bcts", "search"])
@pytest.mark.parametrize("rules", ["big", "guideline"])
def test_on_a_low_stack_a_placement_agent_plays_the_same_game_by_moves(rules, name):
    results = [
        tetris_agents.evaluate(
            name, games=1, max_pieces=100, actions=actions, env_kwargs={"rules": rules, "spawn": "center"}
        )
        for actions in ("placements", "moves")
    ]
    assert results[0].results == results[1].results
    assert results[1].lines_mean > 10


def test_a_placement_agent_takes_a_tuck_where_every_drop_loses():
    rules = PRESETS["basic"].replace(height=4, top_out="partial_lock_out", hidden_rows=4, piece_set="O")
    board = ["#########.", "..#######.", "..#######.", "#########."]
    env = started(MOVES, rules, {"board": board, "position": (0, 5, 0)})
    assert env.game.decode(tetris_agents.load("bcts").act(env), "moves").cells[0] == (5, 0)


def test_a_batch_of_moves_gets_the_actions_of_its_single_games():
    rng, agent = random.Random(0), tetris_agents.load("bcts")
    starts = [{"board": rough_stack(rng, 10, height)} for height in (3, 12, 18, 19, 20)]
    envs = gym.make_vec(MOVES, 8, rules="guideline", starts=starts)
    envs.reset(seed=0)
    for _ in range(30):
        actions = agent.act(envs)
        assert actions.tolist() == [agent.act(env) for env in envs.single_envs()]
        assert not envs.step(actions)[4]["illegal_action"].any()


@pytest.mark.parametrize(
    ("own", "played", "words"),
    [("placements", "moves", "chooses placements"), ("keys", "placements", "presses keys")],
)
def test_an_agent_of_other_actions_is_warned_of(own, played, words):
    class Leftmost(tetris_agents.Agent):
        actions = own

        def act(self, env):
            return 0

    with pytest.warns(UserWarning, match=f"{words}, but its actions are taken as {played}"):
        tetris_agents.evaluate(Leftmost(), games=1, max_pieces=1, actions=played)
