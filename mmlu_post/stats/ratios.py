"""One accuracy over another: second over first. None if the first has no hit."""

import math

from mmlu_post.stats.distributions import critical_z
from mmlu_post.stats.intervals import Estimate, wilson_at
from mmlu_post.stats.unpaired import Count

_BISECTIONS = 40  # For twelve digits.


def paired_ratio(both: int, lost: int, gained: int, confidence: float) -> Estimate | None:
    """Bonett and Price's (2006) hybrid Wilson interval, for two runs on the same items."""
    first = both + lost
    second = both + gained
    either = both + lost + gained
    if not first:
        return None
    error = math.sqrt((lost + gained + 2) / ((first + 1) * (second + 1)))
    apart = sum(math.sqrt(1 / (hits + 1) - 1 / (either + 2)) for hits in (first, second))
    z = critical_z(confidence) * error / apart
    a = wilson_at(first / either, either, z)
    b = wilson_at(second / either, either, z)
    return Estimate(second / first, b.low / a.high, b.high / a.low)


def paired_score_ratio(both: int, lost: int, gained: int, confidence: float) -> Estimate | None:
    """The score interval of Tang, Tang and Chan (2003), for two runs on the same items.

    It excludes 1 exactly when Tango's excludes 0.
    """
    if not both + lost:
        return None
    z = critical_z(confidence)
    low = _score_low(both, lost, gained, z)
    low_of_inverse = _score_low(both, gained, lost, z)
    return Estimate((both + gained) / (both + lost), low, 1 / low_of_inverse)


def _score_low(both: int, lost: int, gained: int, z: float) -> float:
    first, second, either = both + lost, both + gained, both + lost + gained

    def rejected(ratio: float) -> bool:
        # The likeliest count of lost items, given the ratio, is the root of a quadratic.
        linear = first * ratio**2 - either - lost
        constant = lost * either * (1 - ratio**2)
        root = (math.sqrt(max(linear**2 - 4 * constant, 0)) - linear) / 2
        variance = root + either * (ratio - 1)
        return second - ratio * first > z * math.sqrt(max(variance, 0))

    # On the second's share of both runs' hits, which stays finite if the first has none.
    outside, inside = 0.0, second / (first + second)
    for _ in range(_BISECTIONS):
        middle = (outside + inside) / 2
        if rejected(middle / (1 - middle)):
            outside = middle
        else:
            inside = middle
    return outside / (1 - outside)


def unpaired_ratio(first: Count, second: Count, confidence: float) -> Estimate | None:
    """The interval of the log ratio, with a half added to each count (Pettigrew et al., 1986)."""
    if not first.hits:
        return None
    value = second.share / first.share
    a, n = first.hits + 0.5, first.n + 0.5
    b, m = second.hits + 0.5, second.n + 0.5
    centre = (b / m) / (a / n)
    factor = math.exp(critical_z(confidence) * math.sqrt(1 / a - 1 / n + 1 / b - 1 / m))
    return Estimate(value, min(centre / factor, value), max(centre * factor, value))
