"""Tests and intervals for two accuracies whose items are not matched.

Differences are second minus first. On the same items these err on the side of caution.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mmlu_post.stats.intervals import Estimate, wilson


class Count(NamedTuple):
    hits: int
    n: int

    @property
    def share(self) -> float:
        return self.hits / self.n


def newcombe(first: Count, second: Count, confidence: float) -> Estimate:
    """Newcombe's (1998) hybrid score interval, his method 10."""
    a = wilson(first.share, first.n, confidence)
    b = wilson(second.share, second.n, confidence)
    value = b.value - a.value
    below = math.hypot(b.value - b.low, a.high - a.value)
    above = math.hypot(b.high - b.value, a.value - a.low)
    return Estimate(value, value - below, value + above)


def pooled_error(first: Count, second: Count) -> float:
    pooled = (first.hits + second.hits) / (first.n + second.n)
    return math.sqrt(pooled * (1 - pooled) * (1 / first.n + 1 / second.n))


def score_p(first: Count, second: Count) -> float:
    """The two-sided z-test with pooled variance, which is Pearson's chi-squared test."""
    gap = second.share - first.share
    error = pooled_error(first, second)
    return math.erfc(abs(gap) / error / math.sqrt(2)) if error else 1.0


@lru_cache(maxsize=4096)
def exact_p(first: Count, second: Count) -> float:
    """Fisher's exact test: twice the smaller hypergeometric tail.

    `scipy.special` has no such tail, and importing `scipy.stats` for it would make an unpaired
    comparison about half as slow again.
    """
    from scipy.special import betaln, logsumexp

    lower, higher = sorted((first, second), key=lambda count: count.share)
    n, m = lower.n, higher.n
    hits = lower.hits + higher.hits
    # The tables that leave the lower run with k hits, no more than it has. Each has the chance
    # C(n, k) C(m, hits − k) / C(n + m, hits), and 1 / C(n, k) is (n + 1) B(k + 1, n − k + 1).
    k = np.arange(max(hits - m, 0), lower.hits + 1)
    terms = -betaln(k + 1, n - k + 1) - betaln(hits - k + 1, m - hits + k + 1)
    tail = math.exp(logsumexp(terms) + betaln(hits + 1, n + m - hits + 1))
    return min(2 * tail * (n + m + 1) / ((n + 1) * (m + 1)), 1.0)
