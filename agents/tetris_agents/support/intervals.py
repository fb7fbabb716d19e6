"""Confidence intervals: Student's for a mean, Wilson's for a win rate, and Garwood's for a count."""

import math
import statistics
from collections.abc import Sequence

_T_95_FEW = {1: 12.7062, 2: 4.3027, 3: 3.1824, 4: 2.7764}
_Z_95 = statistics.NormalDist().inv_cdf(0.975)


def half_width_95(values: Sequence[float]) -> float | None:
    """Half the width of Student's 95% interval for the mean. Fewer than two values have none."""
    if len(values) < 2:
        return None
    return _t_95(len(values) - 1) * statistics.stdev(values) / math.sqrt(len(values))


def win_rate_interval_95(groups: Sequence[Sequence[float]]) -> tuple[float, float]:
    """Wilson's 95% interval for the mean of points from 0 to 1, which may be correlated within a group.

    It is taken at the number of independent matches that would vary as much as the groups do. That is at
    most the number of matches, and it is the number of groups where they show nothing, as when all are won.
    """
    matches = sum(map(len, groups))
    rate = sum(map(sum, groups)) / matches
    count: float = len(groups)
    if 0 < rate < 1 and count > 1:
        spread = sum((sum(group) - rate * len(group)) ** 2 for group in groups)
        variance = spread / matches**2 * count / (count - 1)
        count = min(matches, max(count, rate * (1 - rate) / variance if variance else matches))
    weight = _Z_95**2 / count
    middle = (rate + weight / 2) / (1 + weight)
    half = math.sqrt(weight * rate * (1 - rate) + weight**2 / 4) / (1 + weight)
    return 0.0 if rate == 0 else middle - half, 1.0 if rate == 1 else middle + half


def poisson_interval_95(count: int) -> tuple[float, float]:
    """Garwood's exact 95% interval for the mean of a Poisson count."""
    return _poisson_mean(count - 1, 0.975) if count else 0.0, _poisson_mean(count, 0.025)


def _poisson_mean(count: int, chance: float) -> float:
    """The mean at which a Poisson variable is at most `count` with this chance, found by bisection."""
    reach = 3 * math.isqrt(count) + 6
    low, high = max(0.0, count - reach), float(count + reach)
    likely = range(max(0, count - 4 * reach), count + 1)  # Lower counts add nothing to a float.
    for _ in range(60):
        mean = (low + high) / 2
        at_most = sum(math.exp(k * math.log(mean) - mean - math.lgamma(k + 1)) for k in likely)
        low, high = (mean, high) if at_most > chance else (low, mean)
    return mean


def _t_95(freedom: int) -> float:
    """From five degrees of freedom on, the Cornish-Fisher series is right to four digits."""
    z = _Z_95
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return _T_95_FEW.get(freedom) or sum(term / freedom**power for power, term in enumerate(terms))
