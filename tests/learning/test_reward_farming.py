"""The default reward pays for clearing rows, and for nothing that is easier."""

import functools

import gymnasium as gym
import numpy as np
import pytest

from tetris_env import AFTERSTATE_FEATURES, Action, RewardWeights
from tetris_env.rewards import reward_terms

PLACEMENTS = "BigTetris-Placement-v0"
GAMES = 12
CERTAINLY = 1e6
LANDING = AFTERSTATE_FEATURES.index("landing_height")
HOLES = AFTERSTATE_FEATURES.index("holes")
DELLACHERIE = np.array([-1, 1, -1, -1, -4, -1, 0, 0, 0, 0])


@pytest.fixture(params=[6, 20, 100])
def width(request):
    return request.param


def sound(features, losing, generator):
    return features @ DELLACHERIE - CERTAINLY * losing


def middling(features, losing, generator):
    """Plays low and avoids holes, but misjudges: it clears rows for a while, and then loses."""
    noise = generator.gumbel(size=losing.shape)
    return 0.8 * noise - features[..., LANDING] - 3 * features[..., HOLES] - CERTAINLY * losing


def in_one_place(features, losing, generator):
    """Always the leftmost column, in the orientation that makes the fewest holes."""
    columns = np.arange(losing.shape[1]) % (losing.shape[1] // 4)
    return -CERTAINLY * columns - features[..., HOLES]


def quickest_loss(features, losing, generator):
    return features[..., LANDING] + CERTAINLY * losing


def tidiest_loss(features, losing, generator):
    """Builds as high as it can without holes, which are what makes losing dear."""
    return features[..., LANDING] - 100 * features[..., HOLES] + CERTAINLY * losing


def new_games(width, reward="shaped"):
    games = gym.make_vec(PLACEMENTS, GAMES, width=width, reward=reward, autoreset_mode="disabled")
    games.reset(seed=0)
    return games


@functools.cache
def every_drop(width):
    """Each piece's mask on an empty board. On a high stack, the mask hides those of them that lose."""
    env = gym.make(PLACEMENTS, width=width).unwrapped
    masks = []
    for letter in env.rules.piece_names:
        env.reset(options={"queue": letter})
        masks.append(env.action_masks())
    return np.array(masks)


def play(games, rate, pieces):
    """Return the rewards as (pieces, games), each game's lines, and which games were lost."""
    generator, rewards = np.random.default_rng(0), []
    observations, _ = games.reset(options={"reset_mask": np.zeros(GAMES, bool)})
    for _ in range(pieces):
        drops = every_drop(games.rules.width)[observations["piece"]]
        ratings = rate(games.afterstate_features(), ~games.action_masks(), generator)
        observations, reward, lost, _, info = games.step(np.where(drops, ratings, -np.inf).argmax(axis=1))
        rewards.append(reward)
        if lost.all():
            break
    return np.array(rewards), info["lines"], lost


def discounted(rewards, gamma):
    return gamma ** np.arange(len(rewards)) @ rewards


@pytest.mark.parametrize(
    "keys",
    [
        [Action.NOOP],
        [Action.LEFT, Action.RIGHT],
        [Action.LEFT],
        [Action.ROTATE_CW],
        [Action.ROTATE_CW, Action.LEFT, Action.ROTATE_CCW, Action.RIGHT, Action.HOLD],
    ],
)
@pytest.mark.parametrize("rules", ["big", "guideline"])
def test_stalling_and_wiggling_earn_nothing(width, rules, keys):
    env = gym.make("BigTetris-v0", rules=rules, width=width, hold=True, gravity_steps=0, garbage_rows=3)
    env.reset(seed=1)
    assert [env.step(key)[1] for key in keys * 100] == [0.0] * (100 * len(keys))


def test_a_lock_pays_the_same_however_long_the_piece_took(width):
    def rewards(keys):
        env = gym.make("BigTetris-v0", width=width)
        env.reset(seed=0, options={"queue": "SI", "position": (0, 2, 1)})
        paid = []
        for key in keys:
            _, reward, _, _, info = env.step(key)
            paid.append(reward)
            if info["locked"]:
                return paid

    (at_once,) = rewards([Action.HARD_DROP])
    wiggles = [Action.LEFT, Action.RIGHT] * 30
    for slow in ([Action.NOOP] * 200, [Action.SOFT_DROP] * 200, [*wiggles, Action.HARD_DROP]):
        *waiting, at_last = rewards(slow)
        assert len(waiting) > 20 and not any(waiting)
        assert at_last == at_once != 0


def test_the_bonus_for_a_piece_is_less_than_its_share_of_a_row(width):
    terms = reward_terms(RewardWeights(), width)
    assert 0 < terms["piece"] < terms["lines"] * 4 / width


@pytest.mark.parametrize("gamma", [1.0, 0.9])
def test_stacking_in_one_place_earns_less_than_clearing_rows(width, gamma):
    stacking, _, lost = play(new_games(width), in_one_place, 100)
    assert lost.all()
    clearing, lines, _ = play(new_games(width), sound, 2 * width)
    assert lines.all()
    assert discounted(stacking, gamma).max() < min(0, discounted(clearing, gamma).min())


def test_dropping_every_piece_at_once_earns_less_than_nothing(width):
    games = gym.make_vec("BigTetris-v0", GAMES, width=width, autoreset_mode="disabled")
    games.reset(seed=0)
    steps = [games.step(np.full(GAMES, Action.HARD_DROP)) for _ in range(10 * width)]
    assert steps[-1][2].all()
    assert sum(step[1] for step in steps).max() < 0


def gains_of_playing_on(width, reward):
    """Over the better way to lose: with and without discounting, from three points in the agent's games."""
    games, gains = new_games(width, reward), []
    for _ in range(3):
        snapshots, played = games.clone_state(), []
        for rate in (middling, quickest_loss, tidiest_loss):
            games.restore_state(snapshots)
            rewards, lines, lost = play(games, rate, 300 * width)
            assert lost.all()
            assert rate is not middling or 5 < lines.mean() < 200
            played.append(rewards)
        for gamma in (1.0, 0.99):
            playing_on, *losing = (discounted(rewards, gamma).mean() for rewards in played)
            gains.append(playing_on - max(losing))
        games.restore_state(snapshots)
        play(games, middling, 4 * width)
    return np.array(gains)


@pytest.mark.parametrize("width", [6, 20, pytest.param(100, marks=pytest.mark.slow)])
def test_a_middling_agent_earns_more_by_playing_on_than_by_losing_on_purpose(width):
    assert (gains_of_playing_on(width, "shaped") > 0).all()
