"""Tests and intervals for two runs on the same items.

`lost` counts the items that only the first got right, `gained` those that only the second did.
Differences are second minus first.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist

from mmlu_post.stats.intervals import Interval, critical_z

_BISECTIONS = 60  # Enough to exhaust a double's precision on [−1, 1].


def _tango_low(lost: int, gained: int, n: int, z: float) -> float:
    def rejected(delta: float) -> bool:
        # The likeliest share of lost items, given delta, is the root of a quadratic.
        linear = (2 * n - gained + lost) * delta - gained - lost
        constant = -lost * delta * (1 - delta)
        lost_share = (math.sqrt(max(linear**2 - 8 * n * constant, 0)) - linear) / (4 * n)
        variance = n * (2 * lost_share + delta * (1 - delta))
        return gained - lost - n * delta > z * math.sqrt(max(variance, 0))

    outside, inside = -1.0, (gained - lost) / n
    for _ in range(_BISECTIONS):
        middle = (outside + inside) / 2
        outside, inside = (middle, inside) if rejected(middle) else (outside, middle)
    return inside


def tango(lost: int, gained: int, n: int, confidence: float) -> Interval:
    """Tango's (1998) score interval. It excludes 0 exactly when `score_p` is significant."""
    z = critical_z(confidence)
    return Interval(
        (gained - lost) / n, _tango_low(lost, gained, n, z), -_tango_low(gained, lost, n, z)
    )


def score_p(lost: int, gained: int) -> float:
    """McNemar's (1947) test, two-sided, without continuity correction."""
    flips = lost + gained
    return math.erfc(abs(gained - lost) / math.sqrt(2 * flips)) if flips else 1.0


def _fair_coin_cdf(heads: int, tosses: int) -> float:
    """The binomial's lower tail, for at most half the tosses, summed from its largest term down.

    SciPy has it, but importing that takes as long as reading a run.
    """
    if heads < 0:
        return 0.0
    ways = math.lgamma(tosses + 1) - math.lgamma(heads + 1) - math.lgamma(tosses - heads + 1)
    total = term = 1.0
    for k in range(heads, 0, -1):
        term *= k / (tosses - k + 1)
        total += term
        if term < 1e-17:
            break
    return total * math.exp(ways - tosses * math.log(2))


def exact_p(lost: int, gained: int) -> float:
    """McNemar's exact conditional test: twice the smaller binomial tail."""
    if abs(gained - lost) <= 1:
        return 1.0
    return 2 * _fair_coin_cdf(min(lost, gained), lost + gained)


def mid_p(lost: int, gained: int) -> float:
    """McNemar's mid-p test, as in Fagerland, Lydersen and Laake (2013); 1 without any flip."""
    fewer, flips = min(lost, gained), lost + gained
    if not flips:
        return 1.0
    up_to, below = _fair_coin_cdf(fewer, flips), _fair_coin_cdf(fewer - 1, flips)
    return 1 - (up_to - below) / 2 if lost == gained else up_to + below


def detectable_difference(flips: int, n: int, confidence: float, power: float) -> float | None:
    """The smallest true difference that the score test finds with this power, at this flip rate.

    Solves Connor's (1987) δ√n = z√ψ + z'√(ψ − δ²) for δ, where ψ = flips / n. A difference cannot
    exceed ψ, so with very few flips there is no solution, and the result is None.
    """
    rate = flips / n
    z, z_power = critical_z(confidence), NormalDist().inv_cdf(power)
    scale = n + z_power**2
    if scale <= z * z:
        return None
    difference = math.sqrt(rate) * (z * math.sqrt(n) + z_power * math.sqrt(scale - z * z)) / scale
    return difference if 0 < difference <= rate else None


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) step-down adjustment, in the order given."""
    adjusted = [1.0] * len(p_values)
    highest = 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - place) * p_values[index])
        adjusted[index] = min(highest, 1.0)
    return adjusted
