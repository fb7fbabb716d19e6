"""Record a new id, preset or observation type: run `python -m env.record_behaviour` in tests/.

It adds what data/behaviour.json lacks and changes nothing that is there, since a released id is frozen.
"""

import json
import random

import tetris_agents
from tetris_env import Button

from .behaviour import RECORD, RECORDED_IDS, SEED, SETTINGS, begin, behaviour_hash, recorded
from .matches import VERSUS
from .pictures import FRAMES, KEYS, OBS_TYPES, bare


def telling_actions(env_id, setting):
    """Play well, with slips, until rows are cleared; then lose, and begin another game."""
    env, rng, agent = bare(env_id, **SETTINGS[setting]), random.Random(SEED), tetris_agents.load("bcts")
    _, info = env.reset(seed=SEED)
    harmless, reckless = (range(6), [1, 3, 5, 6, 6, 6]) if env_id == KEYS else ([], [1, 2, 3])
    actions, over = [], False
    while not over:
        if info["lines"] >= 2:
            actions.append(rng.choice([*reckless, rng.randrange(env.action_space.n)]))
        else:
            actions.append(rng.choice(harmless) if harmless and rng.random() < 0.15 else int(agent.act(env)))
        _, _, over, _, info = env.step(actions[-1])
    assert info["lines"] > 0, f"{env_id} cleared no row of {setting}"
    return " ".join(map(str, actions + [rng.randrange(env.action_space.n) for _ in range(6)]))


def telling_frames(setting):
    """Hold buttons until they repeat, and play well until a row is cleared. Then lose, and begin again."""
    env, rng, agent = bare(FRAMES, **SETTINGS[setting]), random.Random(SEED), tetris_agents.load("bcts")
    _, info = env.reset(seed=SEED)
    actions, coming, over = [], [Button.LEFT] * 18 + [Button.DOWN] * 13, False
    while not over:
        if not coming and info["lines"]:
            coming = [rng.choice([Button.DOWN, rng.randrange(env.action_space.n)])] * rng.choice([1, 2, 20])
            coming += [Button.DROP] * env.rules.resolved_timing.hard_drop
        actions.append(int(coming.pop(0) if coming else agent.act(env)))
        _, _, over, _, info = env.step(actions[-1])
    assert info["lines"] > 0, f"{FRAMES} cleared no row of {setting}"
    return " ".join(map(str, actions + [rng.randrange(env.action_space.n) for _ in range(6)]))


def winning_actions(setting):
    """Play well until a match has ended in which a row was cleared, and begin another."""
    env, agent = bare(VERSUS, **SETTINGS[setting]), tetris_agents.load("bcts")
    actions, lines = [], 0
    begin(env, SEED)
    while not lines:
        actions.append(int(agent.act(env)))
        _, _, over, _, info = env.step(actions[-1])
        if over:
            lines = info["lines"]
            begin(env)
    return " ".join(map(str, [*actions, 1, 2, 3]))


def record_what_is_missing():
    record = recorded() if RECORD.exists() else {}
    for env_id in RECORDED_IDS:
        for setting in SETTINGS:
            entry = record.setdefault(env_id, {}).setdefault(setting, {})
            if "actions" not in entry:
                own_way = {VERSUS: winning_actions, FRAMES: telling_frames}.get(env_id)
                entry["actions"] = own_way(setting) if own_way else telling_actions(env_id, setting)
            for obs_type in OBS_TYPES:
                if obs_type not in entry:
                    entry[obs_type] = behaviour_hash(env_id, setting, obs_type, entry["actions"])
                    print("Recorded", env_id, setting, obs_type)
    RECORD.write_text(json.dumps(record, indent=1) + "\n")


if __name__ == "__main__":
    record_what_is_missing()
