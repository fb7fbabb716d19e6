"""Any change to a save or a replay gives a clear refusal or a game that plays. Each seed is one change."""

import json
import random

import pytest
from game_rig import FIXTURES

from tetris_cli.play.profile import read_profile, write_profile
from tetris_cli.play.saves import read_save
from tetris_cli.play.settings import Preferences
from tetris_cli.watch.replay_shows import LiveMatchReplayShow, ReplayShow
from tetris_env import TIMINGS, Button, Snapshot
from tetris_env.render.backend import pygame
from tetris_env.render.painter import draw_scene
from tetris_env.render.view import View
from tetris_env.replays.format import read_replay
from tetris_env.replays.matches import read_any_replay

ODD_VALUES = (
    *(None, True, False, "", "T", "big", "\ud800", "#" * 10, "P1 " * 50, [], [[]], {}, {"T": 1}),
    *(0, 1, -1, 4, 39, 40, 2**31, 2**62, 2**64, 10**400, -(10**400), 0.5, 1e299, float("inf"), float("nan")),
)


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def mutated(data, generator):
    if generator.random() < 0.2:
        at = generator.randrange(len(data))
        return data[:at] + generator.randbytes(generator.randrange(2)) + data[at + generator.choice((1, 9)) :]
    document = json.loads(data)
    parent, key = generator.choice(list(places(document)))
    value, chance = parent[key], generator.random()
    if chance < 0.1:
        del parent[key]
    elif chance < 0.6 and type(value) is int:
        parent[key] += generator.randint(-4, 20)
    elif chance < 0.6 and isinstance(value, str):
        parent[key] = "".join(generator.sample(value, len(value)))
    else:
        parent[key] = generator.choice(ODD_VALUES)
    return json.dumps(document).encode()


def check_game(game, theme):
    scene = game.scene()
    assert all(scene.cells[cell] == 0 and min(cell) >= 0 for cell in scene.falling)
    draw_scene(pygame.Surface((90, 70), depth=32), scene, View(theme))


def use_save(path):
    attempt = read_save(path)
    return lambda: play_on(attempt)


def play_on(attempt):
    Snapshot.from_dict(attempt.game.clone_state().to_dict())
    for button in filter(attempt.has_button, Button):
        attempt.controller.press(button, button)
        attempt.advance(100)
    check_game(attempt.game, attempt.theme)


def use_replay(path):
    show = ReplayShow(read_replay(path))
    return lambda: play_out(show)


def play_out(show):
    while not show.finished:
        show.step()
    check_game(show.game, show.opening.theme)


def use_match_replay(path):
    replay = read_any_replay(path)
    show = LiveMatchReplayShow(replay.replay)
    return lambda: [show.step() for _ in range(30) if not show.finished]


def use_profile(path):
    profile = read_profile(path)
    Preferences(profile.settings, {}, print).handling(profile.choice.rules).applied_to(TIMINGS["big"])
    return lambda: write_profile(path, profile)


@pytest.mark.parametrize("seeds", [range(50), pytest.param(range(50, 1200), marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("pattern", "use"),
    [
        ("data-v1/saves/*.json", use_save),
        ("data-v2/saves/*.json", use_save),
        ("data-v2-modes/saves/*.json", use_save),
        ("data-v1/profile.json", use_profile),
        ("data-v2-modes/profile.json", use_profile),
        ("replay-v2-live-match.json", use_match_replay),
        ("replay-v1-resumed.json", use_replay),
        ("replay-v2-frames.json", use_replay),
        ("replay-v1-placements.json", use_replay),
    ],
)
def test_a_mutated_file_is_refused_by_name_or_plays(tmp_path, pattern, use, seeds):
    (original,) = FIXTURES.glob(pattern)
    path, accepted = tmp_path / "mutated.json", 0
    for seed in seeds:
        path.write_bytes(mutated(original.read_bytes(), random.Random(seed)))
        try:
            go_on = use(path)
        except ValueError as error:
            assert str(path) in str(error), seed
            assert len(str(error)) < 700, seed
        else:
            go_on()
            accepted += 1
    assert 0.05 * len(seeds) < accepted < 0.8 * len(seeds)
