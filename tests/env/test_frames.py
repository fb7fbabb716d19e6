"""Playing by frames, and timings. The oracle checks the rules on random timings; these pin the manual's."""

import json
import pickle
import tomllib

import gymnasium as gym
import numpy as np
import pytest
import tomli_w

from tetris_env import PRESETS, TIMINGS, Action, Button, Game, Rules, Snapshot, Timing
from tetris_env.actions import TIMERS
from tetris_env.live import LiveGame
from tetris_env.versus import MatchSnapshot

from .pairs import for_each_pair
from .pictures import FRAMES, KEYS, MOVES, PLACEMENTS, bare
from .trajectories import assert_same

LEFT, RIGHT, DOWN, CW, CCW, DROP, HOLD = Button
STILL = Timing(gravity=False)


def started(timing, rules="research", queue="OO", position=(0, 4, 4), board=None, **keywords):
    env = bare(FRAMES, rules=rules, timing=timing, **keywords)
    env.reset(seed=0, options={"queue": queue, "position": position, "board": board})
    return env


def trace(env, actions, axis):
    """The piece's row or column after each frame."""
    return [int(env.step(action)[0]["position"][axis]) for action in actions]


def timers(observation):
    return dict(zip(TIMERS, observation["timers"].tolist(), strict=True))


def frames_until_lock(env, action=0):
    return next(frame for frame in range(1, 10_000) if env.step(action)[4]["locked"])


@pytest.mark.parametrize(
    ("keywords", "count"),
    [({}, 64), ({"rules": "guideline"}, 128), ({"rules": "nes"}, 32), ({"rules": "nes", "hold": True}, 128)],
)
def test_the_action_space(keywords, count):
    assert bare(FRAMES, **keywords).action_space == gym.spaces.Discrete(count)


@pytest.mark.parametrize(
    ("preset", "milliseconds"),
    [
        ("big", 400),
        ("stone", 500),
        ("compact", 1000),
        ("mini", 1000),
        ("basic", 583),
        ("guideline", 1000),
        ("research", 583),
    ],
)
def test_a_preset_without_a_timing_has_its_themes_pace(preset, milliseconds):
    assert PRESETS[preset].timing is None and PRESETS[preset].resolved_timing == TIMINGS[preset]
    observation, _ = bare(FRAMES, rules=preset).reset(seed=0)
    assert timers(observation)["frames_per_row"] == pytest.approx(milliseconds * 0.06)


def test_without_a_timing_the_rules_give_gravity_and_lock_delay():
    timing = Rules(gravity_steps=0, lock_delay_steps=3).resolved_timing
    assert timing == TIMINGS["big"].replace(gravity=False, lock_delay=18)
    assert Rules(gravity_steps=0, timing="guideline").resolved_timing == TIMINGS["guideline"]


@pytest.mark.parametrize(
    ("frames_per_row", "rows"), [(2, [4, 5, 5, 6]), (1.5, [4, 5, 6, 6]), (1 / 3, [7, 10, 13, 16])]
)
def test_gravity(frames_per_row, rows):
    assert trace(started(Timing(frames_per_row=frames_per_row)), [0] * 4, 0) == rows


@pytest.mark.parametrize(
    ("period", "columns"), [(2, [5, 5, 6, 6, 7]), (0.5, [5, 5, 6, 8, 8]), (0, [5, 5, 8, 8, 8])]
)
def test_auto_shift(period, columns):
    assert trace(started(STILL.replace(shift_delay=2, shift_period=period)), [RIGHT] * 5, 1) == columns


def test_a_slide_stops_at_a_locked_cell():
    env = started(STILL.replace(shift_delay=0, shift_period=0), position=(0, 22, 0), board=[".....#...."])
    assert trace(env, [RIGHT] * 2, 1) == [1, 3]


def test_only_a_fresh_press_jumps_between_the_walls():
    env = started(STILL.replace(shift_delay=1, shift_period=1), position=(0, 4, 1), teleport=True)
    assert trace(env, [LEFT, LEFT, LEFT, 0, LEFT], 1) == [0, 0, 0, 0, 8]


@pytest.mark.parametrize(("rule", "columns"), [("latest", [5, 4]), ("right", [5, 6])])
def test_left_and_right_together(rule, columns):
    assert trace(started(STILL.replace(left_and_right=rule)), [RIGHT, LEFT | RIGHT], 1) == columns


def test_the_rush_lasts_until_the_lock():
    env = started(None, "big", position=(0, 8, 4))
    assert trace(env, [DOWN, 0, 0], 0) == [9, 11, 13]
    frames_until_lock(env)
    assert timers(env.step(0)[0])["frames_per_row"] == 24


def test_lock_delay_has_fifteen_restarts():
    assert frames_until_lock(started(None, "guideline", position=(0, 38, 4))) == 30
    env = started(None, "guideline", position=(0, 38, 4))
    trace(env, [0] + [LEFT, RIGHT] * 10, 1)
    assert frames_until_lock(env) == 30 - 6


LEDGE = ["#####....."] * 4
"""An O in row 18 rests on it as far as column 4."""


@pytest.mark.parametrize(
    ("fields", "rows"),
    [
        ({}, [19, 19, 19, 19, 19]),
        ({"ledge_reset": True}, [18, 18, 18, 18, 19]),
        ({"lock_delay": 30}, [18, 18, 18, 18, 19]),
        ({"lock_delay": 30, "ledge_reset": True}, [18, 18, 18, 18, 19]),
    ],
    ids=str,
)
def test_a_piece_that_steps_off_a_ledge_in_its_last_frame(fields, rows):
    env = started(Timing(frames_per_row=5, **fields), position=(0, 18, 4), board=LEDGE)
    assert trace(env, [0] * 4, 0) == [18] * 4
    assert trace(env, [RIGHT, 0, 0, 0, 0], 0) == rows


def test_a_turn_off_a_ledge_gets_a_whole_row_too():
    """The I lies on the ledge with one cell, and stands beside it."""
    for ledge_reset, frames in [(False, 1), (True, 5)]:
        timing = Timing(frames_per_row=5, ledge_reset=ledge_reset)
        env = started(timing, "guideline", queue="I", position=(0, 35, 4), board=LEDGE)
        assert trace(env, [0] * 4 + [CW] + [0] * (frames - 1), 0) == [35] * 4 + [34] * (frames - 1) + [35]


def test_ledges_give_time_fifteen_times_in_each_row():
    timing = Timing(frames_per_row=5, ledge_reset=True)
    env = started(timing, position=(0, 18, 4), board=["#####.....", *["######...."] * 3])
    assert trace(env, [RIGHT, LEFT] * 15, 0) == [18] * 30
    assert timers(env.step(RIGHT)[0])["restarts"] == 15
    assert trace(env, [0, 0], 0) == [18, 19]
    assert trace(env, [0, 0, 0, 0, RIGHT, 0, 0, 0, 0], 0) == [19] * 8 + [20]


def test_a_shift_along_a_ledge_or_in_the_air_gives_no_time():
    timing = Timing(frames_per_row=5, ledge_reset=True)
    env = started(timing, position=(0, 18, 4), board=LEDGE)
    assert [env.step(action)[4]["locked"] for action in (0, 0, 0, LEFT, 0)] == [False] * 4 + [True]
    assert trace(started(timing, position=(0, 17, 4), board=LEDGE), [0, 0, 0, RIGHT, 0], 0) == [17] * 4 + [18]


def by_a_gap(width=2, above=0, **fields):
    """An O, or for a narrow gap an upright I, is on the stack at the left. The gap begins in column 4."""
    queue, position = ("O", (0, 34 - above, 0)) if width > 1 else ("I", (1, 32 - above, 0))
    board = [("####" + "." * width).ljust(10, "#")] * 4
    fields = {"shift_delay": 2, "shift_period": 0, "lock_delay": 30} | fields
    return started(Timing(**fields), "guideline", queue, position, board)


def places(env, actions):
    return [tuple(env.step(action)[0]["position"].tolist()) for action in actions]


@pytest.mark.parametrize("lock_delay", [0, 30])
@pytest.mark.parametrize("shift_period", [0, 0.3])
@pytest.mark.parametrize(("width", "row"), [(1, 32), (2, 34)])
def test_a_slide_with_down_held_drops_into_a_gap(width, row, shift_period, lock_delay):
    """Down, still within its delay, calls for no drop itself. It was pressed in the row above."""
    env = by_a_gap(width, above=1, shift_period=shift_period, lock_delay=lock_delay)
    waits = [(row, 1)] * 2 + [(row, 2)] * (shift_period > 0)
    expected = [(row, 0), *waits, (row + 1, 4), (row + 1, 4)]
    assert places(env, [DOWN] + [DOWN | RIGHT] * (len(expected) - 1)) == expected


@pytest.mark.parametrize(
    ("fields", "rows"),
    [
        ({"soft_drop_delay": 20, "soft_drop_period": 20}, [35, 35, 35]),
        ({"soft_drop_delay": 2, "soft_drop_period": 2}, [35, 35, 36]),
        ({"soft_drop_delay": 0, "soft_drop_period": 0}, [38, 38, 38]),
        ({"soft_drop": "rush", "soft_drop_period": 2}, [35, 36, 36]),
    ],
    ids=str,
)
def test_in_the_gap_down_goes_on_at_its_own_speed(fields, rows):
    assert places(by_a_gap(**fields), [DOWN | RIGHT] * 5) == [(34, 1), (34, 1), *((row, 4) for row in rows)]


@pytest.mark.parametrize("lock_delay", [0, 30])
def test_down_may_be_pressed_in_the_frame_of_the_slide(lock_delay):
    assert places(by_a_gap(lock_delay=lock_delay), [RIGHT, RIGHT, DOWN | RIGHT])[-1] == (35, 4)


@pytest.mark.parametrize("actions", [[RIGHT] * 3, [DOWN | RIGHT, DOWN | RIGHT, RIGHT]])
def test_without_down_a_slide_passes_the_gap(actions):
    assert places(by_a_gap(), actions)[-1] == (34, 8)


def test_a_rush_drops_into_a_gap_after_down_is_let_go():
    assert places(by_a_gap(soft_drop="rush", soft_drop_period=9), [DOWN, RIGHT, RIGHT, RIGHT])[-1] == (35, 4)


def test_a_press_with_down_held_drops_into_a_gap_before_its_first_repeat():
    env = by_a_gap(shift_delay=0)
    taps = [DOWN | RIGHT, DOWN] * 3
    assert places(env, [*taps, DOWN | RIGHT, DOWN | RIGHT])[-3:] == [(34, 3), (35, 4), (35, 4)]


@pytest.mark.parametrize("wall_charge", [False, True])
def test_a_slide_goes_on_in_a_wide_gap_at_its_own_speed(wall_charge):
    for period, columns in [(0, [6, 6]), (2, [4, 5])]:
        env = by_a_gap(4, shift_period=period, wall_charge=wall_charge)
        while places(env, [DOWN | RIGHT])[0][1] < 4:
            pass
        env.restore_state(Snapshot.from_dict(env.clone_state().to_dict()))
        assert trace(env, [DOWN | RIGHT] * 2, 1) == columns


def test_ledges_and_gaps_are_the_same_interpreted():
    compiled = by_a_gap(lock_delay=0, ledge_reset=True).game
    live = LiveGame(compiled.rules, 0, compiled.clone_state())
    for buttons in [RIGHT] * 3 + [LEFT, 0, LEFT, 0, LEFT, CW, DOWN | LEFT, RIGHT | DOWN, DROP]:
        assert live.frame(buttons) == compiled.frame(buttons)
        assert live.clone_state() == compiled.clone_state()
    assert compiled.lines == 2


def test_a_new_piece_falls_into_view_at_once():
    env = started(None, "guideline", position=None)
    assert trace(env, [0, 0], 0) == [19, 19]


def test_a_frame_holds_before_it_shifts_turns_and_drops():
    env = started(None, "guideline", queue="OIT", position=None)
    observation, *_ = env.step(HOLD | LEFT | CW | DROP)
    assert np.argwhere(observation["board"] == 1).tolist() == [[row, 4] for row in range(36, 40)]


def in_entry_delay(**keywords):
    env = started(STILL.replace(entry_delay=3), queue="OTI", preview=1, **keywords)
    return env, env.step(DROP)[0]


def test_an_entry_delay_shows_no_piece_and_no_more_of_the_queue():
    env, observation = in_entry_delay()
    names = env.rules.piece_names
    for wait in (3, 2, 1):
        assert timers(observation)["entry_wait"] == wait and 2 not in observation["board"]
        assert observation["queue"].tolist() == [names.index("T")]
        scene = env.game.scene()
        assert (scene.piece, scene.falling, scene.over, env.game.has_piece) == (None, (), False, False)
        assert not env.game.resting and env.game.placements() == env.game.placements("moves") == []
        assert not env.game.afterstate_features().any() and not env.game.afterstate_boards().any()
        assert not env.game.observe("afterstates")["valid"].any()
        assert np.flatnonzero(env.action_masks()).tolist() == [0, 1, 2, 4, 5, 6]
        observation, *_ = env.step(0)
    assert (observation["piece"], observation["queue"][0]) == (names.index("T"), names.index("I"))


@pytest.mark.parametrize("env_id", [KEYS, PLACEMENTS, MOVES])
def test_by_other_actions_a_step_only_ends_an_entry_delay(env_id):
    env, _ = in_entry_delay()
    other = bare(env_id, rules=env.rules)
    other.restore_state(Snapshot.from_dict(env.clone_state().to_dict()))
    assert np.flatnonzero(other.action_masks()).tolist() == [0]
    observation, reward, *_, info = other.step(Action.LEFT)
    assert (reward, info["pieces"], observation["piece"]) == (0, 1, env.rules.piece_names.index("T"))


def test_a_match_refuses_a_player_in_an_entry_delay():
    snapshot = in_entry_delay()[0].clone_state()
    with pytest.raises(ValueError, match="entry delay"):
        MatchSnapshot((snapshot, snapshot))


def test_the_mask_with_a_piece():
    env = started("nes", "nes", hold=True, position=None)
    unmasked = np.flatnonzero(env.action_masks())
    assert len(unmasked) == 3 * 2 * 3 * 2 and not (unmasked & DROP).any()
    env.step(HOLD)
    assert not (np.flatnonzero(env.action_masks()) & HOLD).any()


@for_each_pair([FRAMES])
def test_a_stored_snapshot_of_any_frame_goes_on_alike(env_id, obs_type):
    env, copy = (bare(env_id, rules="nes", start_level=19, obs_type=obs_type) for _ in range(2))
    env.reset(seed=0)
    for action in np.random.default_rng(0).integers(32, size=50).repeat(4):
        copy.restore_state(Snapshot.from_dict(json.loads(json.dumps(env.clone_state().to_dict()))))
        result = env.step(action)
        assert_same(copy.step(action), result)
        assert env.observation_space.contains(result[0])
    assert result[4]["pieces"] >= 3


def test_the_other_ids_ignore_the_timing():
    games = [Game(Rules(timing=timing), 0) for timing in (None, "nes")]
    for action in [Action.LEFT, Action.SOFT_DROP, Action.HARD_DROP] * 5:
        assert games[0].press(action) == games[1].press(action)
        assert games[0].scene().falling == games[1].scene().falling


def test_a_timing_travels_as_plain_data():
    timing = Timing(frames_per_row=[30, 1 / 3], shift_period=0, entry_delay=5)
    rules = Rules(timing=timing)
    for plain in (json.loads(json.dumps(rules.to_dict())), tomllib.loads(tomli_w.dumps(rules.to_dict()))):
        assert Rules.from_dict(plain) == rules
    assert Rules(timing={"frames_per_row": [30, 1 / 3], "shift_period": 0, "entry_delay": 5}) == rules
    assert pickle.loads(pickle.dumps(bare(FRAMES, timing=timing))).rules == rules
    assert Rules(timing="NES").timing == "nes" and "timing" not in Rules().to_dict()


@pytest.mark.parametrize("table", [[3, 2, 1], range(3, 0, -1), np.linspace(3, 1, 3)])
def test_a_table_may_be_any_usual_sequence(table):
    assert Timing(frames_per_row=table).frames_per_row == (3, 2, 1)


def test_a_timing_reaches_worker_processes():
    timing = Timing(frames_per_row=7)
    envs = gym.make_vec(FRAMES, 2, vectorization_mode="async", timing=timing)
    observations, _ = envs.reset(seed=0)
    envs.close()
    assert observations["timers"][:, TIMERS.index("frames_per_row")].tolist() == [7, 7]


def test_a_snapshot_of_another_timing_is_refused_by_field():
    with pytest.raises(ValueError, match="timing's lock_delay is 1, not 0"):
        started(STILL).restore_state(started(STILL.replace(lock_delay=1)).clone_state())


@pytest.mark.parametrize(
    "fields",
    [
        *(
            {"frames_per_row": value}
            for value in (0, -1, [], [1] * 513, [1, float("nan")], "fast", None, 3601)
        ),
        *({"shift_delay": value} for value in (-1, float("inf"), True, "2")),
        *({"entry_delay": value} for value in (1.5, [-1], [], 10**30)),
        {"shift_period": -0.5},
        {"soft_drop_period": 0, "soft_drop": "rush"},
        {"soft_drop": "sonic"},
        {"speed_by": "time"},
        {"lock_delay": 0.5},
        {"clear_cycle": 0},
        {"clear_phase": 4, "clear_cycle": 4},
        {"hard_drop": "no"},
        {"ledge_reset": "yes"},
    ],
    ids=lambda fields: str(fields)[:40],
)
def test_an_impossible_timing_is_refused_by_name(fields):
    for make in (lambda: Timing(**fields), lambda: gym.make(FRAMES, timing=fields)):
        with pytest.raises(ValueError, match=f"timing's {next(iter(fields))}"):
            make()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"timing": "ness"}, "timing.*Did you mean 'nes'"),
        ({"timing": 3}, "timing.*got 3"),
        ({"timing": {"lockdelay": 3}}, "Did you mean 'lock_delay'"),
        ({"start_level": 30}, "start_level must be a whole number from 0 to 29"),
    ],
)
def test_other_mistakes_are_named(keywords, message):
    with pytest.raises(ValueError, match=message):
        gym.make(FRAMES, **keywords)


def test_gymnasiums_play_gets_every_combination_of_keys():
    env = bare(FRAMES, rules="nes")
    assert sorted(env.get_keys_to_action().values()) == list(range(1, 32))
    assert env.metadata["render_fps"] == gym.make_vec(FRAMES, 2).metadata["render_fps"] == 60


def test_copied_games_go_on_alike():
    envs = gym.make_vec(FRAMES, 2, rules="nes", start_level=29)
    envs.reset(seed=0)
    for action in np.random.default_rng(0).integers(32, size=100):
        envs.copy_games([0], [1])
        envs.step([action, action])
        first, second = envs.clone_state()
        assert first == second


def test_the_hash_of_an_entry_delay_leaves_the_last_piece_out():
    waiting = in_entry_delay()[0].clone_state()
    envs = gym.make_vec(FRAMES, 2, rules=waiting.rules)
    envs.restore_state([waiting, Snapshot.from_dict(waiting.to_dict() | {"position": [0, 0, 0]})])
    assert len(set(envs.position_hashes())) == 1


@pytest.mark.parametrize(
    "damage", [{"buttons": 32}, {"entry_wait": 39}, {"shift_charge": -1}, {"drop_charge": 120_001}], ids=str
)
def test_a_snapshot_with_a_timer_that_its_timing_cannot_reach_is_refused(damage):
    with pytest.raises(ValueError, match=f"damaged: {next(iter(damage))} must be"):
        Snapshot.from_dict(Game("nes", 0).clone_state().to_dict() | damage)
