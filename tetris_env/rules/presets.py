"""The presets, each as the fields in which it differs from the defaults of `Rules`."""

from collections.abc import Mapping
from typing import Any

_NARROW = {
    "width": 10,
    "height": 20,
    "hidden_rows": 0,
    "teleport": False,
    "spawn": "center",
    "top_out": "block_out",
}

PRESET_FIELDS: Mapping[str, Mapping[str, Any]] = {
    "big": {},
    "stone": dict(_NARROW, rotation="top_corner", spawn="random", preview=0, top_out="ceiling"),
    "compact": dict(_NARROW, height=16, rotation="centroid", spawn="left", scoring="squared"),
    "mini": dict(_NARROW, width=9, height=12, rotation="pivot", spawn="scatter", preview=0, soft_drop_rows=2),
    "basic": dict(_NARROW, hidden_rows=2, rotation="box", randomizer="bag", top_out="partial_lock_out"),
    "guideline": dict(
        _NARROW,
        hidden_rows=20,
        rotation="srs",
        randomizer="bag",
        preview=5,
        hold=True,
        top_out="lock_out",
        scoring="guideline",
        lock_delay_steps=5,
    ),
    "research": dict(_NARROW, hidden_rows=4, rotation="box", preview=0, top_out="partial_lock_out"),
    "nes": dict(
        _NARROW, hidden_rows=2, rotation="nes", spawn="nes", randomizer="nes", scoring="nes", timing="nes"
    ),
}
