"""`evaluate` and `watch` under the user's wrappers, and from given starts."""

import json
import sys

import gymnasium as gym
import numpy as np
import pytest

from tetris_agents import Agent, evaluate, transitions
from tetris_agents.evaluation import compare, game_seed
from tetris_env import Action, Game
from tetris_env.wrappers import TextPlay

BASIC = {"rules": "basic"}
USERS_MODULE = """
import gymnasium as gym

class Heights(gym.ObservationWrapper):
    def observation(self, observation):
        return (observation["board"] == 1).sum(axis=0)

class Thrice(gym.Wrapper):
    def step(self, action):
        self.env.step(action), self.env.step(action)
        return self.env.step(action)

class OnGarbage(gym.Wrapper):
    def reset(self, seed=None, options=None):
        return self.env.reset(seed=seed, options={"board": ["########.#"] * 3})

class Cheats(gym.Wrapper):
    def step(self, action):
        self.unwrapped.game.fall()
        return self.env.step(action)

def lowest(heights):
    return 10 + int(heights.argmin())

def drop(observation):
    return 6

def mumble(prompt):
    return "Hmm."
"""


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_wrappers.py").write_text(USERS_MODULE)
    yield __import__("my_wrappers")
    del sys.modules["my_wrappers"]


def by_hand(env, policy, game):
    (observation, info), done, steps = env.reset(seed=game_seed(0, game)), False, 0
    while not done:
        observation, _, terminated, truncated, info = env.step(policy(observation))
        done, steps = terminated or truncated, steps + 1
    return game, info["lines"], info["score"], info["pieces"], steps, "game_over" if terminated else "capped"


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_function_plays_as_in_a_loop_of_its_own(mine, workers):
    wrappers = [mine.OnGarbage, "my_wrappers:Heights", lambda env: gym.wrappers.TimeLimit(env, 24)]
    options = {"actions": "placements", "env_kwargs": BASIC, "workers": workers}
    found = evaluate(mine.lowest, games=6, wrappers=wrappers, **options)
    env = wrappers[2](mine.Heights(mine.OnGarbage(gym.make("BigTetris-Placement-v0", **BASIC))))
    assert list(found.results) == [by_hand(env, mine.lowest, game) for game in range(6)]
    assert found.capped and found.game_overs


def test_agents_step_through_the_wrappers_which_see_only_the_games(mine):
    class Dropper(Agent):
        def act(self, env):
            return env.get_wrapper_attr("key")

    made = []

    def counted(env):
        made.append(gym.wrappers.RecordEpisodeStatistics(env))
        made[-1].key = Action.HARD_DROP
        return made[-1]

    assert (
        evaluate(Dropper(), games=2, max_pieces=9, wrappers=[mine.Thrice, counted]).results[0].decisions == 3
    )
    assert list(made[0].length_queue) == [3, 3]
    plain, wrapped = (evaluate("bcts", "sz", 3, wrappers=wrappers) for wrappers in ([], [mine.Heights]))
    assert plain == wrapped


def test_a_model_that_never_names_a_move_loses_its_games():
    result = evaluate(lambda prompt: "", games=1, env_kwargs=BASIC, wrappers=[TextPlay]).results[0]
    assert (result.ending, result.decisions) == ("game_over", 3 * result.pieces)


def test_a_wrapper_that_never_steps_cannot_stall_an_evaluation():
    class Deaf(gym.Wrapper):
        def step(self, action):
            return None, 0, False, False, {}

    assert evaluate(lambda _: 0, games=1, wrappers=[Deaf]).results[0][-2:] == (10_000, "capped")


@pytest.mark.parametrize(
    ("wrappers", "message"),
    [
        (TextPlay, "must be a list"),
        ([3], "class or a function"),
        ([lambda env: None], "must return"),
        ([lambda env: gym.make("BigTetris-v0")], "must return"),
        (["no_such_module:Wrapper"], "wrapper 'no_such_module:Wrapper' cannot be imported"),
        (["TextPlay"], "module:attribute"),
        ([TextPlay], "bcts chooses among the game's own actions"),
    ],
)
def test_bad_wrappers_are_refused(wrappers, message):
    with pytest.raises(ValueError, match=message):
        evaluate("bcts", games=1, wrappers=wrappers)


def test_the_command_evaluates_under_wrappers(bigtetris, mine):
    flags = ["--actions", "placements", "--rules", "basic", "--games", 2, "--json"]
    wrappers = ["--wrapper", "my_wrappers:OnGarbage", "--wrapper", "my_wrappers:Heights"]
    report = json.loads(bigtetris("evaluate", "my_wrappers:lowest", *wrappers, *flags).out)
    env = mine.Heights(mine.OnGarbage(gym.make("BigTetris-Placement-v0", **BASIC)))
    assert report["results"]["pieces"] == [by_hand(env, mine.lowest, game)[3] for game in range(2)]


@pytest.mark.parametrize(
    ("policy", "wrappers"),
    [("drop", ["my_wrappers:Thrice", "my_wrappers:OnGarbage"]), ("mumble", ["tetris_env.wrappers:TextPlay"])],
)
def test_watch_records_the_game_that_the_wrappers_played(bigtetris, mine, policy, wrappers):
    flags = [word for wrapper in wrappers for word in ("--wrapper", wrapper)]
    flags += ["--rules", "basic", "--seed", 4, "--headless", "--record", "game.json"]
    finished = bigtetris("watch", f"my_wrappers:{policy}", *flags)
    env, boards = gym.make("BigTetris-v0", **BASIC), []
    observation, _ = (mine.OnGarbage(env) if policy == "drop" else env).reset(seed=4)
    while not env.unwrapped.ended:
        boards.append(observation["board"])
        observation, *_ = env.step(Action.HARD_DROP)
    assert f"game over: lines 0, score 0, pieces {len(boards)}" in finished.out, finished.err
    assert np.array_equal([each.observation["board"] for each in transitions("game.json")], boards)


def test_watch_refuses_a_game_that_its_moves_do_not_explain(bigtetris, mine):
    finished = bigtetris("watch", "bcts", "--headless", "--wrapper", "my_wrappers:Cheats")
    assert finished.status == 2 and "other than by steps" in finished.err


@pytest.mark.parametrize("line", ["trust-pickle = true", "Trust_Pickle = true", 'wrapper = "os:abort"'])
def test_a_config_file_cannot_ask_for_code_to_be_run(bigtetris, tmp_path, line):
    (tmp_path / "config.toml").write_text(line)
    finished = bigtetris("evaluate", "bcts", "--config", tmp_path / "config.toml")
    assert finished.status == 2 and "never read from a file" in finished.err


def test_games_begin_from_the_starts_and_the_result_says_so():
    game = Game("basic", seed=0)
    game.place(0)
    well = {"board": ["#########."] * 4, "queue": "I"}

    def evaluated(**keywords):
        return evaluate("bcts", games=20, max_pieces=1, actions="placements", **keywords)

    found = evaluated(starts=[well, game.clone_state()], env_kwargs=BASIC)
    assert {result.lines for result in found.results} == {0, 4} and found.pieces_mean == 1
    same = evaluated(env_kwargs=BASIC | {"starts": [well | {"queue": ["i"]}, game.clone_state()]})
    assert compare(found, same).ties == 20
    assert json.loads(json.dumps(found.to_dict()))["starts"][0] == well
    with pytest.raises(ValueError, match="differ in starts"):
        compare(found, evaluated(env_kwargs=BASIC))
    assert evaluated(starts=[{"queue": "I"}]).task == "custom"


def test_max_lines_caps_a_game():
    found = evaluate("bcts", "research-10x20", 3, env_kwargs={"max_lines": 30})
    assert (found.task, found.max_lines, found.capped) == ("custom", 30, 3)
    assert all(30 <= result.lines < 34 for result in found.results)
