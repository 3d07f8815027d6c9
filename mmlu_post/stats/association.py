"""Whether being chosen goes with being right."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mmlu_post.stats.outcomes import Integers, Mask


class Stratum(NamedTuple):
    n: int
    hits: int
    chosen: int
    chosen_hits: int


def mantel_haenszel_z(strata: Iterable[Stratum]) -> float:
    """Mantel and Haenszel's (1959) statistic as a z, with continuity correction.

    Above 0, the chosen items are hits more often than the others of their stratum.
    """
    excess = variance = 0.0
    for stratum in strata:
        n, hits, chosen = stratum.n, stratum.hits, stratum.chosen
        if n > 1:
            excess += stratum.chosen_hits - chosen * hits / n
            variance += chosen * (n - chosen) * hits * (n - hits) / (n * n * (n - 1))
    if not variance:
        return 0.0
    return math.copysign(max(abs(excess) - 0.5, 0), excess) / math.sqrt(variance)


class Cut(NamedTuple):
    place: int  # The first of the later side.
    z: float


def best_cut(places: Integers, hits: Mask, strata: Integers, least: int) -> Cut:
    """The place before which the hits differ most from those after, and that statistic's z.

    Each side has at least so many items. It is the largest of many, so chance alone gives about 2.
    """
    order = np.argsort(places, kind="stable")
    places, hits, strata = places[order], hits[order], strata[order]
    sizes = np.bincount(strata)
    n = sizes[strata]
    share = (np.bincount(strata, hits) / np.maximum(sizes, 1))[strata]
    turn = np.empty(len(strata))  # How many of its stratum come before each item.
    by_stratum = np.argsort(strata, kind="stable")
    stratum_starts = np.cumsum(sizes) - sizes
    turn[by_stratum] = np.arange(len(strata)) - stratum_starts[strata[by_stratum]]
    # With k items before the cut, a stratum's variance is k(n − k) p(1 − p)/(n − 1).
    variance = np.cumsum((n - 2 * turn - 1) * share * (1 - share) / np.maximum(n - 1, 1))
    z = np.cumsum(hits - share) / np.sqrt(np.maximum(variance, 1.0))
    ends = np.flatnonzero(np.diff(places))
    ends = ends[(ends + 1 >= least) & (len(places) - ends > least)]
    if not len(ends):
        return Cut(0, 0.0)
    best = ends[np.abs(z[ends]).argmax()]
    return Cut(int(places[best + 1]), float(z[best]))
