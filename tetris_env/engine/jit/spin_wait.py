"""Waiting for another thread without sleeping: waking one can take longer than its share of a step."""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from tetris_env.engine.jit.compiler import kernel

_POLLS = 0 if numba.config.DISABLE_JIT else 100_000
"""Reads of the counter, which take some hundreds of microseconds."""
_EXTRA_POLLS = _POLLS // 200


@intrinsic  # type: ignore[untyped-decorator]
def _fence(context: Any) -> Any:
    """Makes the next read come from memory."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.fence("seq_cst")

    return numba.void(), write


@kernel
def spin_until(counter: NDArray[np.int64], goal: int) -> bool:
    """Return whether the counter reaches the goal within a short while. The GIL is free meanwhile."""
    for poll in range(_POLLS):
        if counter[0] >= goal:
            # The other thread has only just counted, and holds the GIL for a moment more. Asking for the GIL
            # now would put this thread to sleep.
            for _ in range(_EXTRA_POLLS if poll else 0):
                _fence()
            return True
        _fence()
    return False
