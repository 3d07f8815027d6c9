"""The coverage that docs/statistics.md gives for subsets and repeats. Use -s to see it."""

import numpy as np
import pytest
from scipy.special import ndtr

from mmlu_post.analysis.planning.recipe import Frame
from mmlu_post.analysis.whole import weighted_up
from mmlu_post.catalogue.subjects import SIZES
from mmlu_post.core.samples import Groups
from mmlu_post.stats.contrast import paired_contrast
from mmlu_post.stats.outcomes import Outcomes
from mmlu_post.stats.planning import planned_contrast, weighted_back
from mmlu_post.stats.reruns import majority_credit, pass_at

TRIALS = 1000


def coverage(name, truth, estimate):
    found = [estimate() for _ in range(TRIALS)]
    share = np.mean([low <= truth <= high for _, low, high in found])
    print(f"\n{name}: {share:.1%}")
    return share


@pytest.mark.parametrize("limit", [10, 100])
def test_a_random_part_of_each_subject(limit):
    luck, sizes = np.random.default_rng(limit), np.array([SIZES[s] for s in sorted(SIZES)])
    subjects = Groups(sorted(SIZES), np.repeat(np.arange(57), limit))
    rates, losses = luck.uniform(0.4, 0.9, 57), luck.uniform(0, 0.15, 57)

    def runs():
        first = luck.random(57 * limit) < rates[subjects.index]
        second = first & (luck.random(57 * limit) > losses[subjects.index])
        return [weighted_up(Outcomes(own), subjects, SIZES) for own in (first, second)]

    score, drop = (np.average(own, weights=sizes) for own in (rates, -rates * losses))
    assert coverage(f"whole score, {limit}", score, lambda: runs()[0].estimate(0.95)) > 0.93
    gap = coverage(
        f"whole difference, {limit}", drop, lambda: paired_contrast(*runs()).difference(0.95)
    )
    assert gap > 0.93


@pytest.mark.parametrize(("noise", "broken"), [(0.03, 0), (0.3, 0), (1.5, 0), (0.03, 0.02)])
def test_a_plan(noise, broken):
    """The `broken` share of the answers turns wrong, however sure the baseline was."""
    luck, size = np.random.default_rng(0), 2000

    def estimate():
        gaps = luck.normal(0.5, 1, size)
        later = (gaps + noise * luck.normal(size=size) > 0) & (luck.random(size) >= broken)
        bands = np.searchsorted(np.quantile(abs(gaps), [0.04, 0.12, 0.3, 0.55, 0.8]), abs(gaps))
        frame, items = Frame(2 * bands + (gaps > 0), True), luck.integers(1 << 40, size=size)
        drawn = frame.draw(np.zeros(size, int), items.astype(np.uint64), 300).drawn
        weights, strata = weighted_back(frame.strata, drawn, drawn)
        run = (Outcomes(own[drawn], None, weights, strata) for own in (gaps > 0, later))
        return planned_contrast(Outcomes(gaps > 0).tally(), *run).difference(0.95)

    truth = (1 - broken) * ndtr(0.5 / np.hypot(1, noise)) - ndtr(0.5)
    assert coverage(f"plan, noise {noise}, broken {broken}", truth, estimate) >= 0.94


def test_repeats():
    luck = np.random.default_rng(0)

    def figures(size):
        right = luck.random((size, 5)) < luck.beta(1.5, 0.7, (size, 1))
        picks, counts = np.where(right, 0, luck.integers(1, 4, (size, 5))), right.sum(axis=1)
        return counts / 5, majority_credit(picks, np.zeros(size, int)), pass_at(2, counts, 5)

    for place, name in enumerate(("mean", "majority", "pass@2")):
        truth = figures(400_000)[place].mean()
        assert (
            coverage(name, truth, lambda at=place: Outcomes(figures(200)[at]).estimate(0.95)) > 0.93
        )
