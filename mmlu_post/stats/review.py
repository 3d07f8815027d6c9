"""Estimates for the items that a full review would not have flagged, from a random one of some."""

import math

from mmlu_post.stats.distributions import critical_z
from mmlu_post.stats.intervals import Estimate, wilson
from mmlu_post.stats.outcomes import Floats


def mean_without_flagged(
    values: Floats, stands_for: Floats, confidence: float, *, signed: bool = False
) -> Estimate | None:
    """Of values from 0 to 1 or, if `signed`, their differences. None if nothing sound is left.

    A flagged item `stands_for` w of its stratum's, and any other for 0. The estimate is
    Σ y(1 − w) / Σ (1 − w), and the delta method gives se = √Σ [(y − estimate)(1 − w)]² / Σ (1 − w).
    """
    weights = 1 - stands_for
    sound = float(weights.sum())
    if sound < 1:
        return None
    mean = float((values * weights).sum()) / sound
    half = critical_z(confidence) * math.sqrt((((values - mean) * weights) ** 2).sum()) / sound
    if not half and not signed:  # No spread, where the delta method claims certainty.
        return wilson(mean, sound, confidence)
    half = half or wilson(0, sound, confidence).high  # Tango's, for no flip.
    least = -1.0 if signed else 0.0

    def within_range(figure: float) -> float:
        return min(max(figure, least), 1.0)

    return Estimate(within_range(mean), within_range(mean - half), within_range(mean + half))
