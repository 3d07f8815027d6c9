"""Estimates for all of a run's sound questions, from a random review of some."""

import numpy as np

from mmlu_post.analysis.labelled.review import Review
from mmlu_post.analysis.scores import Score
from mmlu_post.phrases import percent
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.outcomes import Floats, Mask, Outcomes
from mmlu_post.stats.review import mean_without_flagged
from mmlu_post.stats.spread import vary

MIN_REVIEWED = 1000
MAX_SHARE_WITHOUT_REVIEW = 0.05
NOT_RANDOM = "the reviewed questions are not a random sample"
_ALL_FLAGGED = "every reviewed sample is flagged"


def adjusted_score(review: Review, outcomes: Outcomes, confidence: float) -> Score | str:
    """The score, or why it cannot be given."""
    if obstacle := _obstacle(review, outcomes):
        return obstacle
    estimate = mean_without_flagged(outcomes.linearised(), _stands_for(review), confidence)
    return Score.of(estimate, len(outcomes)) if estimate else _ALL_FLAGGED


def adjusted_difference(
    review: Review, baseline: Outcomes, candidate: Outcomes, confidence: float
) -> Estimate | None:
    if _obstacle(review, baseline, candidate):
        return None
    moves = candidate.linearised() - baseline.linearised()
    return mean_without_flagged(moves, _stands_for(review), confidence, signed=True)


def flagged_among_unreviewed(review: Review, rows: Mask) -> float | None:
    """How many of these rows a full review would add to the flagged ones, by the same weights."""
    if _obstacle(review):
        return None
    estimate = (_stands_for(review) - 1)[rows & review.flagged].sum()
    return float(min(estimate, (rows & ~review.reviewed).sum()))


def _obstacle(review: Review, *outcomes: Outcomes) -> str | None:
    if not review.random:
        return NOT_RANDOM
    if review.inherited == "reworked":
        return "the inherited labels are no sample of all the questions"
    n = int(review.reviewed.sum())
    if n < MIN_REVIEWED:
        return f"it needs {MIN_REVIEWED:,} reviewed samples, and there are {n:,}"
    if not all(run.is_plain_mean and run.scale == "share" for run in outcomes):
        return "the score is not a plain share of the questions"
    if any(vary(run.spreads) for run in outcomes):
        return "its interval would leave out the spread between the runs"
    strata = review.strata.index
    uncovered = float((np.bincount(strata, review.reviewed)[strata] == 0).mean())
    if uncovered > MAX_SHARE_WITHOUT_REVIEW:
        return f"{percent(uncovered)} of the run is in subjects with no reviewed sample"
    return None


def _stands_for(review: Review) -> Floats:
    """How many questions of its stratum each flagged one stands for; 0 for the others."""
    strata = review.strata.index
    rates = np.bincount(strata) / np.maximum(np.bincount(strata, review.reviewed), 1)
    return np.where(review.flagged, rates[strata], 0.0)
