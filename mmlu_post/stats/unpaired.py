"""Tests and intervals for two accuracies whose items are not matched, each as (hits, n).

Differences are second minus first. On the same items these err on the side of caution.
"""

import math
from statistics import NormalDist

from mmlu_post.stats.intervals import Interval, critical_z, wilson

Count = tuple[int, int]


def newcombe(first: Count, second: Count, confidence: float) -> Interval:
    """Newcombe's (1998) hybrid score interval, his method 10."""
    a, b = (wilson(hits / n, n, confidence) for hits, n in (first, second))
    value = b.value - a.value
    below, above = (
        math.hypot(b.value - b.low, a.high - a.value),
        math.hypot(b.high - b.value, a.value - a.low),
    )
    return Interval(value, value - below, value + above)


def _pooled_error(first: Count, second: Count) -> float:
    pooled = (first[0] + second[0]) / (first[1] + second[1])
    return math.sqrt(pooled * (1 - pooled) * (1 / first[1] + 1 / second[1]))


def score_p(first: Count, second: Count) -> float:
    """The two-sided z-test with pooled variance, which is Pearson's chi-squared test."""
    gap, error = second[0] / second[1] - first[0] / first[1], _pooled_error(first, second)
    return math.erfc(abs(gap) / error / math.sqrt(2)) if error else 1.0


def exact_p(first: Count, second: Count) -> float:
    """Fisher's exact test: twice the smaller hypergeometric tail."""
    (a, n), (c, m) = sorted((first, second), key=lambda count: count[0] / count[1])
    log_first = _log_choose(n, a) + _log_choose(m, c) - _log_choose(n + m, a + c)
    total = term = 1.0
    for step in range(min(a, m - c)):
        term *= (a - step) * (m - c - step) / ((n - a + step + 1) * (c + step + 1))
        total += term
        if term < 1e-17:
            break
    return min(2 * total * math.exp(log_first), 1.0)


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def detectable_difference(
    first: Count, second: Count, confidence: float, power: float
) -> float | None:
    """About the smallest true difference that `score_p` finds with this power."""
    z = critical_z(confidence) + NormalDist().inv_cdf(power)
    return z * _pooled_error(first, second) or None
