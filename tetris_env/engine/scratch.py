"""The working memory of kernels, which allocate nothing. Each thread needs its own."""

from typing import Annotated

from tetris_env.engine.features.outlines import ColumnSums
from tetris_env.engine.features.records import Features, prepare_features
from tetris_env.engine.game.drops import Drops
from tetris_env.engine.jit.records import Float32s, Int64s, Record, Records, new_records
from tetris_env.features import FEATURE_NAMES

BLOCK = 256
"""Games that try a fast path before any of them takes a full step."""


class Scratch(Record):
    drops: Drops
    features: Features
    sums: ColumnSums
    deferred: Annotated[Int64s, 2 * BLOCK]  # the games of a block that need a full step
    named: Annotated[Float32s, len(FEATURE_NAMES)]  # the features of one drop


def new_scratch() -> Records[Scratch]:
    scratches = new_records(Scratch)
    prepare_features(scratches[0].features)
    return scratches
