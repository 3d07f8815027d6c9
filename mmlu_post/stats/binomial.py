"""The binomial distribution. SciPy has it, but importing that takes as long as reading a run."""

import math


def lower_tail(hits: int, n: int, p: float) -> float:
    """P(X ≤ hits), for no more hits than the mean, summed from the largest term down."""
    if hits < 0:
        return 0.0
    ways = math.lgamma(n + 1) - math.lgamma(hits + 1) - math.lgamma(n - hits + 1)
    total = term = 1.0
    for k in range(hits, 0, -1):
        term *= k * (1 - p) / ((n - k + 1) * p)
        total += term
        if term < 1e-17:
            break
    return total * math.exp(ways + hits * math.log(p) + (n - hits) * math.log1p(-p))
