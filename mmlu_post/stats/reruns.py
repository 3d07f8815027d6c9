"""Several answers to each question, from reruns or from one run's repeats."""

import math
from collections.abc import Sequence

import numpy as np

from mmlu_post.stats.outcomes import Floats, Integers, Outcomes


def run_variance(runs: Sequence[Outcomes]) -> float:
    """What the runs add to the variance of their mean, beyond their noise on each question.

    That noise is already in the spread of the questions' means. This is the runs' component in a
    two-way analysis of variance (Searle, Casella and McCulloch, 1992, chapter 4).
    """
    spread = float(np.var([run.tally().mean for run in runs], ddof=1))
    noise = float(np.var([run.influence for run in runs], axis=0, ddof=1).sum())
    return max(spread - noise, 0.0) / len(runs)


def majority_credit(picks: Integers, keys: Integers) -> Floats:
    """A row a question, with −1 for no vote. Options that tie share the credit."""
    options = np.arange(max(picks.max(), keys.max()) + 1)
    votes = (picks[:, :, None] == options).sum(axis=1)
    winners = (votes == votes.max(axis=1, keepdims=True)) & (votes > 0)
    key_wins = winners[np.arange(len(keys)), keys]
    return np.asarray(key_wins / np.maximum(winners.sum(axis=1), 1))


def pass_at(k: int, right: Integers, n: int) -> Floats:
    """The chance that k of n replies hold a right one (Chen et al., 2021, equation 1)."""
    chances = [1 - math.comb(n - count, k) / math.comb(n, k) for count in range(n + 1)]
    return np.array(chances)[right]
