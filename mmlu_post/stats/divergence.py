"""How far one distribution over a few options lies from another."""

import math
from bisect import bisect_left

import numpy as np

from mmlu_post.stats.distributions import critical_t, lower_tail
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.outcomes import Floats


def kl_divergence(first: Floats, second: Floats) -> Floats:
    """KL(first ‖ second) of each row, in nats, from log-weights that need not sum to one.

    It is NaN for a row whose weights leave it open, and infinite where only `second` has a zero.
    """
    with np.errstate(invalid="ignore"):
        p = first - np.logaddexp.reduce(first, axis=1, keepdims=True)
        q = second - np.logaddexp.reduce(second, axis=1, keepdims=True)
        terms = np.where(p == -np.inf, 0, np.exp(p) * (p - q))
        return np.asarray(np.maximum(terms.sum(axis=1), 0))  # Rounding can take it below 0.


def positive_mean(values: Floats, confidence: float) -> Estimate | None:
    """The mean of two or more values from 0 up, whose distribution may have a long tail.

    Student's interval covers too seldom there. This is Willink's (2005) correction for skewness.
    """
    n = len(values)
    if n < 2:
        return None
    mean = float(values.mean())
    spread = float(values.std(ddof=1))
    if not spread:
        return Estimate(mean, mean, mean)
    skew = float((((values - mean) / spread) ** 3).mean()) / (6 * math.sqrt(n))

    def bound(t: float) -> float:
        shift = t
        if skew > 1e-9:
            shift = (float(np.cbrt(1 + 6 * skew * (t - skew))) - 1) / (2 * skew)
        return mean - shift * spread / math.sqrt(n)

    t = critical_t(confidence, n - 1)
    return Estimate(mean, max(bound(t), 0.0), bound(-t))


def median(values: Floats, confidence: float) -> Estimate | None:
    """With the interval between two order statistics; None if even the extremes will not do."""
    n = len(values)
    # How far in from either end the bounds can move before they cover too seldom.
    outside = bisect_left(
        range(n // 2), True, key=lambda k: lower_tail(k, n, 0.5) > (1 - confidence) / 2
    )
    if not outside:
        return None
    ordered = np.sort(values)
    middle = float(ordered[(n - 1) // 2] + ordered[n // 2]) / 2
    return Estimate(middle, float(ordered[outside - 1]), float(ordered[-outside]))
