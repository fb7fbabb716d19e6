"""A released id is frozen. If one of these fails, undo the change, or make it a new option or id."""

import pytest

from .behaviour import RECORDED_IDS, SETTINGS, behaviour_hash, recorded
from .pairs import for_each_pair


@pytest.mark.parametrize("setting", SETTINGS)
@for_each_pair(RECORDED_IDS)
def test_the_recorded_hash(env_id, obs_type, setting):
    entry = recorded()[env_id][setting]
    assert behaviour_hash(env_id, setting, obs_type, entry["actions"]) == entry[obs_type]
