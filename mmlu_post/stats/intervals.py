"""Confidence intervals for an accuracy, and the type that every interval has."""

import math
from collections.abc import Iterator

from msgspec import Struct

from mmlu_post.stats.distributions import critical_z


class Estimate(Struct, frozen=True):
    """A figure with its interval. The bounds are NaN where none can be given."""

    value: float
    low: float
    high: float

    def __iter__(self) -> Iterator[float]:
        return iter((self.value, self.low, self.high))

    def is_within(self, margin: float) -> bool:
        return -margin <= self.low and self.high <= margin

    @property
    def sign(self) -> int:
        """1 or −1 if the interval lies wholly on that side of 0, and else 0."""
        if self.low > 0:
            return 1
        if self.high < 0:
            return -1
        return 0


def wilson(share: float, n: float, confidence: float) -> Estimate:
    """The score interval of Wilson (1927), without continuity correction."""
    return wilson_at(share, n, critical_z(confidence))


def wilson_at(share: float, n: float, z: float) -> Estimate:
    centre = (share + z * z / (2 * n)) / (1 + z * z / n)
    half = z * math.sqrt(share * (1 - share) / n + z * z / (4 * n * n)) / (1 + z * z / n)
    # At 0 and 1 the bound is exact, but rounding would put it a hair inside.
    low = centre - half if share > 0 else 0.0
    high = centre + half if share < 1 else 1.0
    return Estimate(share, low, high)
