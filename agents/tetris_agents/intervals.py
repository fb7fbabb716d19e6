"""Student's confidence interval for a mean."""

import math
import statistics
from collections.abc import Sequence

_T_95_FEW = {1: 12.7062, 2: 4.3027, 3: 3.1824, 4: 2.7764}


def half_width_95(values: Sequence[float]) -> float | None:
    """Half the width of Student's 95% interval for the mean. Fewer than two values have none."""
    if len(values) < 2:
        return None
    return _t_95(len(values) - 1) * statistics.stdev(values) / math.sqrt(len(values))


def _t_95(freedom: int) -> float:
    """From five degrees of freedom on, the Cornish-Fisher series is right to four digits."""
    z = statistics.NormalDist().inv_cdf(0.975)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return _T_95_FEW.get(freedom) or sum(term / freedom**power for power, term in enumerate(terms))
