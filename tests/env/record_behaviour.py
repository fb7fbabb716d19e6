"""Record a new id, preset or observation type: run `python -m env.record_behaviour` in tests/.

It adds what data/behaviour.json lacks and changes nothing that is there, since a released id is frozen.
"""

import json
import random

import tetris_agents

from .behaviour import RECORD, RECORDED_IDS, SEED, SETTINGS, begin, behaviour_hash, recorded
from .matches import VERSUS
from .pictures import KEYS, OBS_TYPES, bare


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
                entry["actions"] = (
                    winning_actions(setting) if env_id == VERSUS else telling_actions(env_id, setting)
                )
            for obs_type in OBS_TYPES:
                if obs_type not in entry:
                    entry[obs_type] = behaviour_hash(env_id, setting, obs_type, entry["actions"])
                    print("Recorded", env_id, setting, obs_type)
    RECORD.write_text(json.dumps(record, indent=1) + "\n")


if __name__ == "__main__":
    record_what_is_missing()
