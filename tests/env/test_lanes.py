"""The bit counts are written another way where the processor has no instruction for them."""

import numba
import numpy as np

from tetris_env.engine.jit.lanes import LANES, count_ones, leading_zeros, load, store


@numba.njit
def count_bits(words, counts):
    for start in range(0, len(words), LANES):
        store(counts, (0, start), count_ones(load(words, start)))
        store(counts, (1, start), leading_zeros(load(words, start)))


def test_bit_counts_of_every_run_of_ones():
    """A long run is what a conversion to float would round up."""
    words = [(1 << top) - (1 << bottom) for top in range(1, 33) for bottom in range(top)]
    words += [word ^ 0xFFFFFFFF for word in words]
    counts = np.zeros((2, len(words)), np.int32)
    count_bits(np.array(words, np.uint32).view(np.int32), counts)
    assert counts[0].tolist() == [word.bit_count() for word in words]
    assert counts[1].tolist() == [32 - word.bit_length() for word in words]
