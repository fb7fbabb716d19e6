"""Infos that are handed out again must be as good as new ones."""

import copy
import pickle
import random
import sys
import sysconfig

import pytest

from tetris_agents import empty_infos
from tetris_agents.empty_infos import FEWEST_REUSED, EmptyInfos, can_reuse


@pytest.mark.skipif(
    sys.implementation.name != "cpython" or bool(sysconfig.get_config_var("Py_GIL_DISABLED")),
    reason="another layout of objects",
)
def test_dicts_that_were_let_go_come_again():
    source = EmptyInfos(FEWEST_REUSED)
    first, second = ({id(info) for info in source.take()} for _ in range(2))
    others = [{} for _ in range(1000)]  # They would take the place of any that had been freed.
    assert can_reuse() and {id(info) for info in source.take()} == first
    assert first.isdisjoint(second | set(map(id, others)))


def test_no_dict_that_a_caller_keeps_or_fills_comes_again(monkeypatch):
    monkeypatch.setattr(empty_infos, "_STEPS_WITHOUT_REUSE", 2)
    source, rng, kept = EmptyInfos(FEWEST_REUSED), random.Random(0), {}
    for _ in range(1000):
        infos = source.take()
        assert infos == [{}] * FEWEST_REUSED
        assert len(set(map(id, infos)) - kept.keys()) == FEWEST_REUSED
        index, use = rng.randrange(FEWEST_REUSED), rng.randrange(30)
        if use == 0:
            infos[index]["key"] = 1
        elif use == 1:
            kept[id(infos[index])] = infos[index]
        elif use == 2:
            kept |= {id(info): info for info in infos}
        elif use == 3:
            infos[index] = {"key": 1}
        elif use == 4:
            infos.clear()
        elif use == 5:
            source = rng.choice([copy.deepcopy(source), pickle.loads(pickle.dumps(source))])
