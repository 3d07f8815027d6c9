"""Whether being chosen goes with being right."""

import math
from collections.abc import Iterable


def mantel_haenszel_z(strata: Iterable[tuple[int, int, int, int]]) -> float:
    """Mantel and Haenszel's (1959) statistic as a z, with continuity correction.

    Each stratum is its number of items, of hits, of chosen items and of chosen hits. Above 0,
    the chosen items are hits more often than the others of their stratum.
    """
    excess = variance = 0.0
    for n, hits, chosen, chosen_hits in strata:
        if n > 1:
            excess += chosen_hits - chosen * hits / n
            variance += chosen * (n - chosen) * hits * (n - hits) / (n * n * (n - 1))
    if not variance:
        return 0.0
    return math.copysign(max(abs(excess) - 0.5, 0), excess) / math.sqrt(variance)
