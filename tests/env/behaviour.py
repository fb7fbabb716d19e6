"""The recorded behaviour of each id: a seed, a list of actions, and a hash of all that they bring back."""

import functools
import hashlib
import json
from pathlib import Path

import numpy as np

from .matches import VERSUS, with_pending
from .pictures import IDS, PRESETS, bare

RECORD = Path(__file__).parent / "data" / "behaviour.json"
RECORDED_IDS = [*IDS, VERSUS]
SEED = 2024
SETTINGS = {preset: {"rules": preset} for preset in PRESETS} | {
    "nes": {"rules": "nes", "start_level": 18},  # From level 0, a game takes thousands of frames.
    "garbage": {"rules": "guideline", "width": 7, "teleport": True, "garbage_rows": 3, "garbage_every": 5},
    "custom": {
        "width": 8,
        "height": 12,
        "piece_set": {"P": ["##", "##", "#."], "V": ["#.", "##"], "A": ["#"]},
    },
}


@functools.cache
def recorded():
    return json.loads(RECORD.read_text())


def feed(digest, value):
    if isinstance(value, dict):
        for key in sorted(value):
            digest.update(key.encode())
            feed(digest, value[key])
    elif isinstance(value, tuple):
        for part in value:
            feed(digest, part)
    else:
        array = np.asarray(value)
        digest.update(f"{array.dtype.name}{array.shape}".encode())
        digest.update(array.astype(array.dtype.newbyteorder("<")).tobytes())


def begin(env, seed=None):
    """The default opponent hardly attacks, so a match begins with rows pending."""
    first = env.reset(seed=seed)
    if env.spec.id == VERSUS:
        env.restore_state(with_pending(env.clone_state(), env.rules.height // 4, env.rules.height // 2))
    return first


def behaviour_hash(env_id, setting, obs_type, actions):
    """Covers observations, rewards, endings, infos and masks. A game that ends is reset without a seed."""
    env, digest = bare(env_id, obs_type=obs_type, **SETTINGS[setting]), hashlib.sha256()
    feed(digest, begin(env, SEED))
    for action in map(int, actions.split()):
        result = env.step(action)
        feed(digest, (result, env.action_masks()))
        if result[2]:
            feed(digest, begin(env))
    return digest.hexdigest()[:16]
