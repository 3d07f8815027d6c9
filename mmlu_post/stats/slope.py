"""The change along a straight line through three or more scores."""

import math
from collections.abc import Sequence

import numpy as np

from mmlu_post.stats.distributions import critical_t, critical_z
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.outcomes import Floats, Scale, Tally


class _Line:
    """Least squares, with time scaled so that the slope is the change from first to last."""

    def __init__(self, times: Sequence[int], scale: Scale) -> None:
        self.most = 1.0 if scale == "share" else math.inf
        scaled = np.array([(time - times[0]) / (times[-1] - times[0]) for time in times])
        self.centred = scaled - scaled.mean()
        self.weights = self.centred / (self.centred @ self.centred)
        self.df = len(times) - 2

    def scatter(self, values: Floats) -> float:
        """The slope's variance by the residuals; of a table, the mean over its columns."""
        fitted = values.mean(axis=0) + np.multiply.outer(self.centred, self.weights @ values)
        squares = float(((values - fitted) ** 2).sum(axis=0).mean())
        return squares / self.df * float(self.weights @ self.weights)

    def change(self, means: Floats, sampling: float, unseen: float, confidence: float) -> Estimate:
        """`sampling` is the variance from the choice of items; the residuals miss `unseen` of it.

        The residuals hold the jitter, and Student's t allows for there being so few of them.
        """
        z, t = critical_z(confidence), critical_t(confidence, self.df)
        half = math.sqrt(max(t * t * self.scatter(means) + z * z * unseen, z * z * sampling))
        value = float(self.weights @ (means - means[0]))
        return Estimate(value, max(value - half, -self.most), min(value + half, self.most))


def paired_change(
    times: Sequence[int], values: Floats, confidence: float, scale: Scale = "share"
) -> Estimate:
    """From a row a time and a column an item."""
    line = _Line(times, scale)
    n = values.shape[1]
    slopes = line.weights @ values
    # One imagined item that flips keeps a short series without any flip from claiming certainty.
    imagined_flip = 2 / n if scale == "share" else 0
    sampling = (float(slopes.var()) + imagined_flip) / n
    unseen = max(sampling - line.scatter(values) / n, 0)
    return line.change(values.mean(axis=1), sampling, unseen, confidence)


def unpaired_change(times: Sequence[int], scores: Sequence[Tally], confidence: float) -> Estimate:
    """Taken as independent, scores on the same items err on the side of caution."""
    line = _Line(times, scores[0].scale)
    means = np.array([tally.value for tally in scores])
    variances = np.array([tally.slope**2 * (tally.variance or 0) for tally in scores])
    if all(tally.hits is not None for tally in scores):  # A score of 0 is no certainty.
        n = min(tally.n for tally in scores)
        shrunk = (means * n + 1) / (n + 2)
        variances = shrunk * (1 - shrunk) / n
    return line.change(means, float(line.weights**2 @ variances), 0, confidence)
