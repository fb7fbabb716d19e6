"""Placement agents playing by keys."""

import gymnasium as gym
import numpy as np
import pytest

import tetris_agents
from tetris_env import PRESETS, Action, Game
from tetris_env.rules import CHOICES


class Fixed(tetris_agents.PlacementAgent):
    def __init__(self, ratings):
        self.ratings = np.array(ratings, float)

    def rate(self, game):
        return np.where(game.observe("afterstates", "placements")["valid"], self.ratings, -np.inf)


def keys_until_lock(agent, game):
    keys, pieces = [], game.pieces
    while game.pieces == pieces and not game.over:
        keys.append(Action(agent.act(game)))
        game.press(keys[-1])
        assert len(keys) < 500
    return keys


def started(rules, **options):
    game = Game(rules, seed=0)
    game.reset(0, options)
    return game


def board_after(game, snapshot, action):
    game.restore_state(snapshot)
    game.place(action)
    return game.scene().cells.tobytes()


@pytest.mark.parametrize("preset", PRESETS)
def test_on_a_low_stack_the_keys_play_the_best_placement(preset):
    agent, rules = tetris_agents.load("bcts"), PRESETS[preset].replace(height=30)
    game, twin = Game(rules, seed=1), Game(rules)
    for _ in range(60):
        expected = board_after(twin, game.clone_state(), agent.rate(game).argmax())
        keys_until_lock(agent, game)
        assert game.scene().cells.tobytes() == expected
    assert game.lines > 5


def test_it_holds_where_that_is_best():
    game = started(PRESETS["guideline"], board=["#########."] * 4, queue="SI")
    assert keys_until_lock(tetris_agents.load("bcts"), game)[0] == Action.HOLD
    assert game.lines == 4


@pytest.mark.parametrize(("teleport", "expected"), [(True, [Action.LEFT] * 2), (False, [Action.RIGHT] * 17)])
def test_it_takes_the_jump_where_that_is_shorter(teleport, expected):
    game = started(PRESETS["big"].replace(teleport=teleport), queue="O", position=(0, 2, 1))
    assert keys_until_lock(Fixed(np.arange(80) == 18), game) == [*expected, Action.HARD_DROP]


@pytest.mark.parametrize(("gravity_steps", "column"), [(0, 8), (4, 8), (1, 4)])
def test_gravity_decides_whether_a_tower_can_be_passed(gravity_steps, column):
    rules = PRESETS["basic"].replace(height=10, gravity_steps=gravity_steps)
    game = started(rules, board=["......#..."] * 8, queue="O", position=(0, 0, 0))
    keys_until_lock(Fixed(np.tile([0, 1, 2, 3, 4, -1, -1, 7, 8, 0], 4)), game)
    assert np.flatnonzero(game.scene().cells[-1]).tolist() == sorted([6, column, column + 1])


def reachable_boards(game):
    """Every board that keys can lead to, found through the public interface alone."""
    frontier, seen, boards = [game.clone_state()], set(), set()
    while frontier:
        snapshot = frontier.pop(0)
        for key in range(Action.HARD_DROP + 1):
            game.restore_state(snapshot)
            if game.press(key).locked:
                boards.add(game.scene().cells.tobytes())
                continue
            observation = game.observe()
            pose = observation["orientation"], *observation["position"], observation["timers"][0]
            if pose not in seen:
                seen.add(pose)
                frontier.append(game.clone_state())
    return boards


@pytest.mark.parametrize(
    "rotation",
    [name if name == "srs" else pytest.param(name, marks=pytest.mark.slow) for name in CHOICES["rotation"]],
)
def test_it_plays_the_best_placement_that_any_keys_could_reach(rotation):
    rng, out_of_reach = np.random.default_rng(0), 0
    for trial in range(14):
        rules = PRESETS["compact"].replace(
            width=7, height=9, rotation=rotation, gravity_steps=1 + trial % 2, teleport=trial % 3 == 0
        )
        tops = [0, 1, 0, 2, *rng.integers(0, 8, 3)]
        game = started(rules, board=np.arange(8)[::-1, None] < tops, queue="IOTSZJL"[trial % 7])
        agent, snapshot = Fixed(rng.permutation(28)), game.clone_state()
        ratings = agent.rate(game)
        reachable = reachable_boards(game)
        boards = [board_after(game, snapshot, a) for a in np.argsort(-ratings) if ratings[a] > -np.inf]
        game.restore_state(snapshot)
        keys_until_lock(agent, game)
        assert game.scene().cells.tobytes() == next(board for board in boards if board in reachable)
        out_of_reach += boards[0] not in reachable
    assert out_of_reach


def test_it_plans_again_when_someone_else_moves_the_piece():
    agent, game = Fixed(np.arange(80) == 3), started(PRESETS["big"], queue="O", position=(0, 2, 5))
    assert agent.act(game) == Action.LEFT
    for _ in range(4):
        game.press(Action.LEFT)
    assert keys_until_lock(agent, game) == [Action.RIGHT, Action.RIGHT, Action.HARD_DROP]


def test_a_piece_shut_in_under_a_roof_is_dropped():
    game = started(
        PRESETS["basic"], board=["####......", "...#......", "...#......"], queue="O", position=(0, 20, 0)
    )
    assert keys_until_lock(tetris_agents.load("bcts"), game) == [Action.HARD_DROP]


def test_ratings_of_the_wrong_length_are_refused():
    class Short(tetris_agents.PlacementAgent):
        def rate(self, game):
            return np.zeros(3)

    with pytest.raises(ValueError, match="80 values"):
        Short().act(Game())


@pytest.mark.parametrize("name", ["best", "search", "random"])
@pytest.mark.parametrize(
    ("rules", "garbage_every"),
    [
        ("big", 11),
        ("guideline", 9),
        ("mini", 9),
        pytest.param("big", 9, marks=pytest.mark.slow, id="digging"),
        pytest.param("research", 0, marks=pytest.mark.slow, id="value network"),
    ],
)
@pytest.mark.parametrize("env_id", ["BigTetris-v0", "BigTetris-Placement-v0"])
def test_play_out_is_the_game_that_act_plays(env_id, rules, garbage_every, name):
    keywords = {"rules": rules, "max_pieces": 40, "garbage_every": garbage_every}
    stepped, played = (gym.make(env_id, **keywords) for _ in range(2))
    agent, steps = tetris_agents.load(name), 0
    stepped.reset(seed=3)
    agent.reset(3)
    while not stepped.unwrapped.ended:
        stepped.step(agent.act(stepped))
        steps += 1
    played.reset(seed=3)
    agent.reset(3)
    assert agent.play_out(played, 3) == 3
    assert agent.play_out(played, 10**6) == steps - 3
    assert agent.play_out(played, 10) == 0
    assert played.unwrapped.clone_state().to_dict() == stepped.unwrapped.clone_state().to_dict()


@pytest.mark.parametrize("most_steps", [7, 10_000])
@pytest.mark.parametrize(
    "rules",
    [{"garbage_every": 2, "gravity_steps": 1}, {"rules": "guideline", "garbage_every": 2}, {"rules": "mini"}],
    ids=["out of reach", "hold and lock delay", "scatter"],
)
def test_playing_out_presses_the_keys_of_act_however_it_is_sliced(rules, most_steps):
    agent = tetris_agents.load("bcts")
    fast, slow = (gym.make("BigTetris-v0", max_pieces=120, **rules).unwrapped for _ in range(2))
    for env in (fast, slow):
        env.reset(seed=0)
    while not fast.ended:
        steps = agent.play_out(fast, most_steps)
        assert steps == most_steps or (fast.ended and steps < most_steps)
        for _ in range(steps):
            slow.step(agent.act(slow))
        assert fast.clone_state() == slow.clone_state()
