"""Programs written against a release keep working: no name, parameter, tuple or flag is lost."""

import json
from pathlib import Path

import pytest

from .interface import describe, losses


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("*/interface.json")), ids=lambda path: path.parent.name
)
def test_the_released_interface_is_still_there(path):
    assert losses(json.loads(path.read_text()), describe()) == []


@pytest.mark.parametrize(
    ("parameters", "is_lost"),
    [
        ("a b=1 * c=2", False),
        ("a b=1 d=0 * e=0 c=2 **kwargs", False),
        ("a b=1 * c=3", True),
        ("a b=1", True),
        ("x b=1 * c=2", True),
        ("a d=0 b=1 * c=2", True),
        ("a * b=1 c=2", True),
        ("a b=1 * c=2 d", True),
    ],
)
def test_a_signature_may_only_gain_optional_parameters(parameters, is_lost):
    assert bool(losses({"call f": ["a", "b=1", "*", "c=2"]}, {"call f": parameters.split()})) == is_lost


def test_a_missing_flag_and_a_longer_tuple_are_losses():
    released = {"flag play --new": False, "tuple Outcome": ["moved"]}
    assert losses(released, {"tuple Outcome": ["moved", "spin"], "flag play --old": False}) == list(released)
