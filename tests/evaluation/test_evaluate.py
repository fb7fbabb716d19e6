"""`tetris_agents.evaluate`, as a researcher calls it."""

import os
import signal
import warnings
import zipfile
from types import SimpleNamespace

import pytest
from gymnasium.spaces import Discrete

import tetris_agents
from tetris_agents.evaluation import EvaluationInterrupted, evaluate_all, game_seed
from tetris_env import PRESETS, TASKS, Action, Game


def hard_drop(observation):
    return Action.HARD_DROP


def test_a_game_is_the_one_that_its_documented_seed_gives():
    evaluation = tetris_agents.evaluate("bcts", task="sz", games=3, seed=7)
    agent, env = tetris_agents.load("bcts"), TASKS["sz"].make()
    for number, result in enumerate(evaluation.results):
        env.reset(seed=2**64 + (7 << 32) + number)
        steps, over = 0, False
        while not over:
            _, _, over, _, info = env.step(agent.act(env))
            steps += 1
        assert result == (number, info["lines"], info["score"], info["pieces"], steps, "game_over")
    assert len({result.pieces for result in evaluation.results}) > 1


def test_seeds_give_games_of_their_own_and_more_games_extend_fewer():
    few, more, other = (tetris_agents.evaluate("bcts", "sz", *call) for call in ((5, 0), (150, 0), (5, 1)))
    assert more.results[:5] == few.results != other.results
    assert game_seed(0, 10_000_000) < game_seed(1, 0)


def test_every_policy_meets_the_same_pieces():
    def recorder(column, pieces):
        return lambda observation: pieces.append(int(observation["piece"])) or column

    left, right = [], []
    evaluate_all([recorder(0, left), recorder(9, right)], "big-score", games=3, max_pieces=6)
    assert left == right
    assert len({tuple(left[start : start + 6]) for start in (-18, -12)}) == 2


def test_two_workers_give_the_results_of_one():
    policies = ["bcts", "random", lambda observation: int(observation["piece"])]
    assert evaluate_all(policies, "sz", games=30, workers=2) == evaluate_all(policies, "sz", games=30)


@pytest.mark.parametrize("name", [name for name, task in TASKS.items() if not task.is_match])
def test_every_task_can_be_evaluated(name):
    evaluation = tetris_agents.evaluate("bcts", name, games=2, max_pieces=40)
    assert (evaluation.task, evaluation.capped, evaluation.pieces_mean) == (name, 2, 40)
    assert evaluation.actions == TASKS[name].actions
    assert evaluation.lines_mean >= 4


def test_an_agent_that_never_loses_ends_at_the_tasks_cap():
    evaluation = tetris_agents.evaluate("bcts", "big", games=1)
    assert (evaluation.capped, evaluation.game_overs, evaluation.pieces_mean) == (1, 0, 5000)
    assert 990 <= evaluation.lines_mean <= 1000


def test_a_policy_that_never_locks_a_piece_ends_as_capped():
    evaluation = tetris_agents.evaluate(lambda _: Action.NOOP, games=1, env_kwargs={"gravity_steps": 0})
    assert evaluation.results[0][1:] == (0, 0, 0, 10_000, "capped")
    assert (evaluation.task, evaluation.max_pieces, evaluation.rules["gravity_steps"]) == ("custom", 5000, 0)


def test_scores_are_never_shaped():
    shaped = tetris_agents.evaluate("bcts", "sz", games=3, env_kwargs={"reward": {"piece": 100.0}})
    assert shaped == tetris_agents.evaluate("bcts", "sz", games=3)


def test_anything_with_predict_is_a_policy_and_gets_its_observation_type():
    shapes = set()

    class Model:
        def predict(self, observation, state=None, episode_start=None, deterministic=False):
            shapes.add(observation.shape)
            return Action.HARD_DROP, None

    evaluation = tetris_agents.evaluate(Model(), games=2, env_kwargs={"obs_type": "features"})
    assert shapes == {TASKS["big"].make(obs_type="features").observation_space.shape}
    assert evaluation.results == tetris_agents.evaluate(hard_drop, games=2).results
    assert evaluation.game_overs == 2


@pytest.mark.parametrize(
    ("choices", "task", "actions"), [(80, "big", "placements"), (7, "big-score", "keys")]
)
def test_a_model_that_can_play_only_one_way_plays_that_way(choices, task, actions):
    model = SimpleNamespace(action_space=Discrete(choices), predict=lambda observation: (6, None))
    evaluation = tetris_agents.evaluate(model, task, games=1)
    assert (evaluation.actions, evaluation.game_overs) == (actions, 1)


def test_a_task_of_ones_own():
    task = TASKS["big"].with_rules(PRESETS["guideline"])
    evaluation = tetris_agents.evaluate("dt20", task, games=1, max_pieces=50, actions="placements")
    assert (evaluation.task, evaluation.rules["rotation"]) == ("custom", "srs")
    assert evaluation.score_mean > 100 * evaluation.lines_mean > 1000


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_ctrl_c_hands_over_the_games_so_far():
    calls = []

    def interrupting(observation):
        calls.append(None)
        if len(calls) == 400:
            signal.raise_signal(signal.SIGINT)
        return Action.HARD_DROP

    usual = signal.getsignal(signal.SIGINT)
    with pytest.raises(EvaluationInterrupted) as interruption:
        tetris_agents.evaluate(interrupting, games=1000)
    [partial] = interruption.value.evaluations
    assert partial.partial
    assert 2 <= partial.game_overs <= partial.games < 20
    whole = tetris_agents.evaluate(hard_drop, games=partial.game_overs)
    assert partial.results[: partial.game_overs] == whole.results
    assert signal.getsignal(signal.SIGINT) is usual


@pytest.mark.parametrize(
    ("keywords", "error", "cause"),
    [
        ({"task": "reserch-10x10"}, ValueError, "Did you mean 'research-10x10'"),
        ({"games": 2.5}, ValueError, "games must be a whole number"),
        ({"seed": 2**32}, ValueError, "seed must be a whole number from 0 to 4294967295"),
        ({"workers": 0}, ValueError, "workers must be a whole number"),
        ({"env_kwargs": {"obs_type": "pixel"}}, ValueError, "Did you mean 'pixels'"),
        ({"env_kwargs": {"max_episode_steps": 5}}, ValueError, "cannot set max_episode_steps"),
        ({"env_kwargs": {"widht": 5}}, TypeError, "Did you mean 'width'"),
        ({"policy": 42}, ValueError, "policy"),
        ({"policy": lambda _: 99}, ValueError, "99"),
    ],
)
def test_bad_arguments_are_named(keywords, error, cause):
    with pytest.raises(error, match=cause):
        tetris_agents.evaluate(**{"policy": hard_drop, **keywords})


@pytest.mark.slow
@pytest.mark.parametrize(("agent", "published"), [("bcts", 3800), ("dt10", 5000), ("dt20", 4300)])
def test_the_published_table_is_reproduced(agent, published):
    """The published means are 2 to 3% below ours, and that of 3,000 games has a standard error of 1.8%."""
    evaluation = tetris_agents.evaluate(agent, "research-10x10", games=3_000)
    assert evaluation.game_overs == 3_000
    assert evaluation.lines_mean == pytest.approx(published, rel=0.08)


class Trier(tetris_agents.Agent):
    """Tries one future before each move."""

    def __init__(self, restores):
        self.name, self.restores = "trier", restores

    def act(self, env):
        game = env if isinstance(env, Game) else env.unwrapped.game
        snapshot = game.clone_state()
        game.restore_state(snapshot, seed=1)
        if self.restores:
            game.restore_state(snapshot)
        return 0


@pytest.mark.parametrize("options", [{"task": "sz"}, {"task": "versus", "opponent": "random"}])
def test_an_agent_that_leaves_its_game_reseeded_is_warned_of(options):
    with pytest.warns(UserWarning, match="trier reseeded the game"):
        tetris_agents.evaluate(Trier(restores=False), games=2, max_pieces=3, **options)
    with warnings.catch_warnings(action="error"):
        assert tetris_agents.evaluate(Trier(restores=True), games=2, max_pieces=3, **options).pieces_mean == 3


def test_a_newcomers_mistakes_are_told_their_fix(tmp_path):
    with pytest.raises(TypeError, match="'rules': give it in env_kwargs"):
        tetris_agents.evaluate("bcts", rules="basic")
    with pytest.raises(ValueError, match=r"action 13, .* by keys, 0 to 6.*--actions place"):
        tetris_agents.evaluate(lambda observation: 13)
    with pytest.raises(ValueError, match=r"Leave out the \.py: mine:policy"):
        tetris_agents.evaluate("mine.py:policy")
    zipfile.ZipFile(tmp_path / "dqn.pt", "w").close()  # `torch.save` writes a zip archive.
    with pytest.raises(ValueError, match="save_network"):
        tetris_agents.evaluate(tmp_path / "dqn.pt")
