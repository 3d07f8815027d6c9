"""Tests and intervals for two runs on the same items.

`lost` counts the items that only the first got right, `gained` those that only the second did.
Differences are second minus first.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from statistics import NormalDist

from mmlu_post.stats.distributions import critical_z, lower_tail
from mmlu_post.stats.intervals import Estimate

_BISECTIONS = 60  # Enough to exhaust a double's precision on [−1, 1].


def _tango_low(lost: float, gained: float, n: int, z: float) -> float:
    def rejected(delta: float) -> bool:
        # The likeliest share of lost items, given delta, is the root of a quadratic.
        linear = (2 * n - gained + lost) * delta - gained - lost
        constant = -lost * delta * (1 - delta)
        lost_share = (math.sqrt(max(linear**2 - 8 * n * constant, 0)) - linear) / (4 * n)
        variance = n * (2 * lost_share + delta * (1 - delta))
        return gained - lost - n * delta > z * math.sqrt(max(variance, 0))

    outside = -1.0
    inside = (gained - lost) / n
    for _ in range(_BISECTIONS):
        middle = (outside + inside) / 2
        if rejected(middle):
            outside = middle
        else:
            inside = middle
    return inside


def tango(lost: int, gained: int, n: int, confidence: float) -> Estimate:
    """Tango's (1998) score interval. It excludes 0 exactly when `score_p` is significant."""
    z = critical_z(confidence)
    low = _tango_low(lost, gained, n, z)
    high = -_tango_low(gained, lost, n, z)
    return Estimate((gained - lost) / n, low, high)


def score_p(lost: int, gained: int) -> float:
    """McNemar's (1947) test, two-sided, without continuity correction."""
    flips = lost + gained
    return math.erfc(abs(gained - lost) / math.sqrt(2 * flips)) if flips else 1.0


def exact_p(lost: int, gained: int) -> float:
    """McNemar's exact conditional test: twice the smaller binomial tail."""
    if abs(gained - lost) <= 1:
        return 1.0
    return 2 * lower_tail(min(lost, gained), lost + gained, 0.5)


def mid_p(lost: int, gained: int) -> float:
    """McNemar's mid-p test, as in Fagerland, Lydersen and Laake (2013); 1 without any flip."""
    fewer = min(lost, gained)
    flips = lost + gained
    if not flips:
        return 1.0
    up_to = lower_tail(fewer, flips, 0.5)
    below = lower_tail(fewer - 1, flips, 0.5)
    return 1 - (up_to - below) / 2 if lost == gained else up_to + below


def detectable_difference(flips: int, n: int, confidence: float, power: float) -> float | None:
    """The smallest true difference that the score test finds with this power, at this flip rate.

    Solves Connor's (1987) δ√n = z√ψ + z'√(ψ − δ²) for δ, where ψ = flips / n. A difference cannot
    exceed ψ, so with very few flips there is no solution, and the result is None.
    """
    rate = flips / n
    z = critical_z(confidence)
    z_power = NormalDist().inv_cdf(power)
    scale = n + z_power**2
    if scale <= z * z:
        return None
    difference = math.sqrt(rate) * (z * math.sqrt(n) + z_power * math.sqrt(scale - z * z)) / scale
    return difference if 0 < difference <= rate else None


def drop_ruled_out(flip_rate: float, n: int, confidence: float, power: float) -> float:
    """The drop that Tango's interval rules out this often for two equally good runs.

    Their net loss is about normal with the variance n × flip_rate. The margin, z√flips, varies
    too, with the variance z²/4. This is the lower bound at the `power` quantile of their sum.
    """
    usual_flips, z = flip_rate * n, critical_z(confidence)
    net_loss = min(NormalDist().inv_cdf(power) * math.sqrt(usual_flips + z * z / 4), n)
    # The likeliest way to such a loss takes more flips than usual, which matters on small tasks.
    flips = min(math.hypot(usual_flips, net_loss), n)
    return -_tango_low((flips + net_loss) / 2, (flips - net_loss) / 2, n, z)


def size_to_rule_out(drop: float, flip_rate: float, confidence: float, power: float) -> int:
    """The fewest items on which two equally good runs rule out this drop with this power."""
    sizes = range(1, 1 << 62)
    enough = bisect_left(
        sizes, True, key=lambda n: drop_ruled_out(flip_rate, n, confidence, power) <= drop
    )
    return enough + 1  # The sizes start at 1.


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) step-down adjustment, in the order given. NaN stands for no test."""
    adjusted = list(p_values)
    highest = 0.0
    tested = sorted((p, index) for index, p in enumerate(p_values) if not math.isnan(p))
    for place, (p, index) in enumerate(tested):
        highest = max(highest, (len(tested) - place) * p)
        adjusted[index] = min(highest, 1.0)
    return adjusted
