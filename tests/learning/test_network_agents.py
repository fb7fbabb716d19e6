"""Trained networks as agents: the shipped one, version-1 files, and the rules that each can play."""

import json
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import pytest

from tetris_agents import evaluate, load
from tetris_env import PRESETS, Game
from tetris_env.tasks import ENV_IDS

FIXTURES = Path(__file__).parent / "fixtures"
FIRST_ACTIONS = json.loads((FIXTURES / "first-actions.json").read_text())
SCORERS = [
    f"{obs_type}-{actions}-v1.json"
    for obs_type in ("afterstates", "board")
    for actions in ("keys", "placements")
]


def lines_per_possible(agent, pieces, **rules):
    result = evaluate(agent, games=1, max_pieces=pieces, actions=agent.actions, env_kwargs=rules)
    return result.lines_mean / (4 * pieces / result.rules["width"])


def test_the_shipped_network_clears_rows_by_keys():
    agent = load("ppo")
    assert agent.actions == "keys"
    assert lines_per_possible(agent, 500) > 0.95


def test_a_network_plays_without_torch():
    program = (
        "import sys; sys.modules['torch'] = None\n"
        "import tetris_agents\n"
        "for agent in sys.argv[1:]: print(tetris_agents.evaluate(agent, games=1, max_pieces=50).lines_mean)"
    )
    command = [sys.executable, "-c", program, "ppo", FIXTURES / "pixels-keys-v1.json"]
    shipped, pixels = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert float(shipped) >= 7 and float(pixels) >= 7  # of 10 possible


@pytest.mark.parametrize("name", FIRST_ACTIONS)
def test_version_1_weights_play_as_they_did(name):
    agent = load(FIXTURES / name)
    env = gym.make(ENV_IDS[agent.actions])
    env.reset(seed=1)
    played = []
    for _ in FIRST_ACTIONS[name]:
        played.append(agent.act(env))
        env.step(played[-1])
    assert played == FIRST_ACTIONS[name]


@pytest.mark.parametrize("name", SCORERS)
@pytest.mark.parametrize(
    "rules", [{"width": 12, "height": 30}, {"width": 40}, {"rules": "guideline", "width": 16}]
)
def test_a_scorer_trained_on_the_big_board_plays_other_sizes_and_rules(name, rules):
    assert lines_per_possible(load(FIXTURES / name), 250, **rules) > 0.7


def test_a_placement_network_plays_by_keys_too():
    result = evaluate(FIXTURES / "board-placements-v1.json", games=1, max_pieces=200)
    assert result.actions == "keys" and result.lines_mean > 30


@pytest.mark.parametrize("name", ["afterstates-keys-v1.json", "board-keys-v1.json"])
@pytest.mark.parametrize("rules", ["big", "guideline", "mini"])
def test_a_key_network_drops_the_piece_where_it_last_suggested(name, rules):
    agent, game = load(FIXTURES / name), Game(PRESETS[rules].replace(gravity_steps=0), seed=2)
    for _ in range(40):
        suggestions, scene = agent.suggest(game), game.scene()
        assert [each.value for each in suggestions] == sorted(
            (each.value for each in suggestions), reverse=True
        )
        key = agent.act(game)
        if game.action_masks()[3:5].all():  # No wall stops a turn.
            assert suggestions[0].hold == (key == 7)
            assert (set(suggestions[0].cells) == set(scene.ghost) and key != 7) == (key == 6)
        game.press(key)
    assert game.pieces >= 5


@pytest.mark.parametrize("name", ["afterstates-keys-v1.json", "board-keys-v1.json"])
def test_a_key_network_does_not_keep_turning_against_a_wall(name):
    agent, game = load(FIXTURES / name), Game(PRESETS["stone"].replace(gravity_steps=0))
    game.reset(options={"board": ["######...."], "queue": "I", "position": (0, 3, 9)})
    assert not game.action_masks()[3:5].any()
    assert any(game.press(agent.act(game)).locked for _ in range(10))


@pytest.mark.parametrize(
    ("name", "actions", "rules", "message"),
    [
        ("afterstates-keys-v1.json", "placements", {}, "presses keys"),
        ("board-keys-v1.json", "keys", {"piece_set": {"P": ["##", "##", "#."]}}, "other shapes"),
        ("features-placements-v1.json", "placements", {"width": 12}, "width 20, not 12"),
        ("pixels-placements-v1.json", "keys", {"preview": 2}, "preview 1, not 2"),
    ],
)
def test_a_network_names_why_it_cannot_play(name, actions, rules, message):
    env = gym.make(ENV_IDS[actions], **rules)
    env.reset(seed=0)
    with pytest.raises(ValueError, match=message):
        load(FIXTURES / name).act(env)
