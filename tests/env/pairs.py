"""Which kernels the quick tests leave out. Each takes seconds to compile.

There is one for each pair of an id and an observation type, and another where `starts` or `extra_info` is
given. Only slow tests use the rare ones, whose parts are all in other kernels too.
"""

import pytest

from .matches import VERSUS
from .pictures import FRAMES, IDS, KEYS, MOVES, OBS_TYPES, PLACEMENTS

RARE_PAIRS = {(MOVES, "pixels"), (VERSUS, "pixels")} | {(FRAMES, each) for each in OBS_TYPES[1:]}


def rare(*values, **keywords):
    """A slow case that the run with bounds checks includes."""
    return pytest.param(*values, marks=[pytest.mark.slow, pytest.mark.rare_kernel], **keywords)


IDS_WITH_EXTRAS = [KEYS, PLACEMENTS, rare(MOVES), rare(FRAMES)]
"""For a test that gives `starts` or `extra_info`."""


def for_each_pair(ids=IDS, obs_types=OBS_TYPES):
    """A decorator that gives a test `env_id` and `obs_type`."""
    pairs = [(env_id, obs_type) for env_id in ids for obs_type in obs_types]
    cases = [pytest.param(*pair, marks=[pytest.mark.slow] * (pair in RARE_PAIRS)) for pair in pairs]
    return pytest.mark.parametrize(("env_id", "obs_type"), cases)
