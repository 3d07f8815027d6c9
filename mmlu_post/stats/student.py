"""Student's t distribution. SciPy has it, but importing that takes as long as reading a run."""

import math
from functools import lru_cache

from mmlu_post.stats.intervals import critical_z

_MOST_SUMMED = 60  # Degrees of freedom. Beyond, the expansion is as good.


@lru_cache
def critical_t(confidence: float, df: int) -> float:
    """The t that |T| stays below with this probability (Abramowitz and Stegun, 26.7.3 to 5)."""
    if df > _MOST_SUMMED:
        z = critical_z(confidence)
        terms = ((z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96)
        return z + terms[0] / df + terms[1] / df**2
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _within(angle, df) < confidence else (low, angle)
    return math.sqrt(df) * math.tan(low)


def _within(angle: float, df: int) -> float:
    """P(|T| < √df tan(angle))."""
    odd, cosine = df % 2, math.cos(angle)
    total, term = 0.0, cosine**odd
    for power in range(odd, df - 1, 2):
        total += term
        term *= cosine**2 * (power + 1) / (power + 2)
    total *= math.sin(angle)
    return 2 * (angle + total) / math.pi if odd else total
