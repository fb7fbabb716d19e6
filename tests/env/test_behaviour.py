"""A released id is frozen. If one of these fails, undo the change, or make it a new option or id."""

import pytest

from .behaviour import RECORDED_IDS, SETTINGS, behaviour_hash, recorded
from .pictures import OBS_TYPES


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("obs_type", OBS_TYPES)
@pytest.mark.parametrize("env_id", RECORDED_IDS)
def test_the_recorded_hash(env_id, obs_type, setting):
    entry = recorded()[env_id][setting]
    assert behaviour_hash(env_id, setting, obs_type, entry["actions"]) == entry[obs_type]
