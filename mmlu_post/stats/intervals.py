"""Confidence intervals for an accuracy."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def critical_z(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


def wilson(share: float, n: float, confidence: float) -> Interval:
    """The score interval of Wilson (1927), without continuity correction."""
    z = critical_z(confidence)
    centre = (share + z * z / (2 * n)) / (1 + z * z / n)
    half = z * math.sqrt(share * (1 - share) / n + z * z / (4 * n * n)) / (1 + z * z / n)
    # At 0 and 1 the bound is exact, but rounding would put it a hair inside.
    return Interval(share, centre - half if share > 0 else 0.0, centre + half if share < 1 else 1.0)


def stratified_mean(strata: Sequence[tuple[int, int]], confidence: float) -> Interval:
    """The unweighted mean of the strata's accuracies, from each one's (hits, n).

    The variance is Σ p(1 − p)/(n − 1) / k², with the largest possible, 1/4, for a stratum of one.
    The interval is Wilson's at the sample size that has this variance, which stays inside [0, 1].
    Where no stratum varies, Kish's (1965) effective size keeps it from shrinking to a point.
    """
    k = len(strata)
    mean = math.fsum(hits / n for hits, n in strata) / k
    variance = math.fsum(h / n * (1 - h / n) / (n - 1) if n > 1 else 0.25 for h, n in strata) / k**2
    if k > 1 and variance > 0 and 0 < mean < 1:
        return wilson(mean, mean * (1 - mean) / variance, confidence)
    return wilson(mean, k**2 / math.fsum(1 / n for _, n in strata), confidence)


class ReviewedStratum(NamedTuple):
    """A stratum of which a random part was reviewed, and some of that part flagged."""

    n: int
    hits: int
    reviewed: int
    flagged: int
    flagged_hits: int


def accuracy_without_flagged(
    strata: Sequence[ReviewedStratum], confidence: float
) -> Interval | None:
    """Estimate the accuracy on every item that a full review would not have flagged.

    Each flagged item stands for w = n / reviewed of its stratum. With y = 1 for a hit and f = 1
    for a flagged item, the estimate is the ratio Σ y(1 − wf) / Σ (1 − wf), and the delta method
    gives se = √Σ [(y − estimate)(1 − wf)]² / Σ (1 − wf). None if nothing sound is left.
    """
    cells: list[tuple[int, int, float]] = []  # How many items, their y, and their 1 − wf.
    for s in strata:
        share = 1 - s.n / s.reviewed if s.reviewed else 1.0
        other_hits = s.hits - s.flagged_hits
        cells += [
            (other_hits, 1, 1.0),
            (s.n - s.flagged - other_hits, 0, 1.0),
            (s.flagged_hits, 1, share),
            (s.flagged - s.flagged_hits, 0, share),
        ]
    sound = math.fsum(count * share for count, _, share in cells)
    if sound < 1:
        return None
    estimate = math.fsum(count * y * share for count, y, share in cells) / sound
    squares = math.fsum(count * ((y - estimate) * share) ** 2 for count, y, share in cells)
    if squares == 0:  # All hits or all misses, where the delta method claims certainty.
        return wilson(estimate, sound, confidence)
    half = critical_z(confidence) * math.sqrt(squares) / sound
    return Interval(*(min(max(x, 0.0), 1.0) for x in (estimate, estimate - half, estimate + half)))
