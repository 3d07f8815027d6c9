"""Logistic regression, and how well scores single out the positive items."""

import math
from collections.abc import Callable

import numpy as np

from mmlu_post.stats.distributions import critical_z
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.outcomes import Floats, Integers, Mask


def fit_logistic(features: Floats, positive: Mask) -> Callable[[Floats], Floats]:
    """A function from rows of features to probabilities.

    A ridge penalty of 1 keeps the weights near 0 without evidence. Features are not rescaled, so
    one that hardly varies hardly counts.
    """
    centre = features.mean(axis=0)

    def design(rows: Floats) -> Floats:
        return np.column_stack([np.ones(len(rows)), rows - centre])

    x = design(features)
    weights = np.zeros(x.shape[1])
    penalty = np.eye(x.shape[1])
    penalty[0, 0] = 1e-6  # The intercept goes all but free.
    for _ in range(100):
        p = _logistic(x @ weights)
        curvature = (x.T * (p * (1 - p))) @ x + penalty
        step = np.linalg.solve(curvature, x.T @ (positive - p) - penalty @ weights)
        weights += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-8:
            break
    return lambda rows: _logistic(design(rows) @ weights)


def _logistic(x: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -x)))


def log_loss(probabilities: Floats, positive: Mask) -> float:
    return -float(np.log(np.where(positive, probabilities, 1 - probabilities) + 1e-15).mean())


def auc(scores: Floats, positive: Mask, confidence: float) -> Estimate:
    """How often a positive item outscores a negative one, with DeLong's (1988) interval."""
    above = _share_below(scores[positive], scores[~positive])
    below = _share_below(scores[~positive], scores[positive])
    error = math.sqrt(sum(float(shares.var(ddof=1)) / len(shares) for shares in (above, below)))
    value = float(above.mean())
    half = critical_z(confidence) * error
    return Estimate(value, max(value - half, 0.0), min(value + half, 1.0))


def auc_within(scores: Floats, positive: Mask, groups: Integers) -> float | None:
    """Over the pairs of a positive and a negative item that are in one group."""
    wins = pairs = 0.0
    for group in np.unique(groups[positive]):
        positives = scores[(groups == group) & positive]
        negatives = scores[(groups == group) & ~positive]
        if len(negatives):
            wins += float(_share_below(positives, negatives).sum()) * len(negatives)
            pairs += len(positives) * len(negatives)
    return wins / pairs if pairs else None


def _share_below(values: Floats, others: Floats) -> Floats:
    ordered = np.sort(others)
    places = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return np.asarray(places / (2 * len(others)))


def precision_at(k: int, scores: Floats, positive: Mask) -> float:
    """The share of positives among the k highest scores. Ties at the edge count by their mean."""
    edge = np.sort(scores)[-k]
    inside, tied = positive[scores > edge], positive[scores == edge]
    return float(inside.sum() + (k - len(inside)) * tied.mean()) / k
