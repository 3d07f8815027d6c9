"""The coverage that docs/statistics.md gives for pools. `pytest -s` shows it."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pytest
from scipy.special import ndtr
from simulated import at_most, holds, rates

from mmlu_post.stats.contrast import paired_contrast, unpaired_contrast
from mmlu_post.stats.means import mean_contrast
from mmlu_post.stats.outcomes import Outcomes, Tally
from mmlu_post.stats.reruns import run_variance
from mmlu_post.stats.spread import Spread

STUDY = pytest.mark.study
# On the probit scale: how much the questions differ, and how much a question does from run to run.
QUESTIONS, NOISE = 0.95, 0.3
BASELINE, CANDIDATE = 0.5, 0.4
POINT = 0.028  # A shift that moves a score by about one point.


class Pool(NamedTuple):
    outcomes: Outcomes
    without_samples: Tally


def pool(rng, ease, shifts):
    """Of a run for each shift."""
    runs = [Outcomes(ease + shift + rng.normal(0, NOISE, len(ease)) > 0) for shift in shifts]
    tallies = [run.tally() for run in runs]
    if len(runs) == 1:
        return Pool(runs[0], tallies[0])
    scores = [tally.mean for tally in tallies]
    values = np.mean([run.values for run in runs], axis=0)
    error = np.sqrt(np.mean([tally.variance for tally in tallies]))
    stated = Tally.of_stated(np.mean(scores), error, len(ease), "share")
    return Pool(
        Outcomes(values, spreads=(Spread.of(scores, run_variance(runs)),)),
        stated.over_runs((Spread.of(scores, np.var(scores, ddof=1) / len(runs)),)),
    )


def true_score(level, spread):
    return ndtr(level / np.sqrt(QUESTIONS**2 + NOISE**2 + spread**2))


def check(name, intervals, truths):
    """Each bound must hold by itself, since a gate rests on one."""
    for figure, drawn in intervals.items():
        truth = truths[figure]
        seen = rates(
            f"{name}, {figure}",
            covers=[holds(interval, truth) for interval in drawn],
            too_high=[interval.low > truth for interval in drawn],
            too_low=[interval.high < truth for interval in drawn],
        )
        print(f"margin {np.median([50 * (high - low) for _, low, high in drawn]):.1f} points")
        assert max(seen.too_high, seen.too_low) <= at_most(0.025, len(drawn))


def studies():
    for n_runs in (2, 3, 5):
        for points in (0, 1, 6):
            for n, draws in ((30, 1000), (1000, 1000), (14000, 500)):
                yield pytest.param(n_runs, points, n, draws, marks=STUDY)


@pytest.mark.parametrize(
    ("n_runs", "points", "n", "draws"), [(2, 6, 1000, 400), (5, 6, 300, 200), *studies()]
)
def test_a_pool_is_covered(n_runs, points, n, draws):
    rng, spread = np.random.default_rng([n_runs, points, n]), points * POINT
    intervals = defaultdict(list)
    for _ in range(draws):
        ease = rng.normal(0, QUESTIONS, n)
        single = pool(rng, ease + BASELINE, rng.normal(0, spread, 1))
        baseline = pool(rng, ease + BASELINE, rng.normal(0, spread, n_runs))
        candidate = pool(rng, ease + CANDIDATE, rng.normal(0, spread, n_runs))
        paired = paired_contrast(baseline.outcomes, candidate.outcomes)
        unpaired = unpaired_contrast(baseline.without_samples, candidate.without_samples)
        against_one = paired_contrast(single.outcomes, candidate.outcomes)
        intervals["score"].append(paired.first.estimate(0.95))
        intervals["score without samples"].append(unpaired.first.estimate(0.95))
        intervals["difference"].append(paired.difference(0.95))
        intervals["difference without samples"].append(unpaired.difference(0.95))
        intervals["difference from one run"].append(against_one.difference(0.95))
        intervals["recovery"].append(paired.ratio(0.95))
    first, second = true_score(BASELINE, spread), true_score(CANDIDATE, spread)
    by_kind = {"score": first, "difference": second - first, "recovery": second / first}
    truths = {figure: by_kind[figure.split()[0]] for figure in intervals}
    check(f"{n_runs} runs of {n}, {points} points apart", intervals, truths)


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize(
    ("n_runs", "draws"), [(3, 100), *(pytest.param(k, 1000, marks=STUDY) for k in (2, 3, 5))]
)
def test_the_mean_of_pooled_tasks_is_covered(n_runs, draws, together):
    """The baseline is steady. The candidate's runs move five tasks `together`, or each alone."""
    rng, spread = np.random.default_rng(n_runs), 6 * POINT
    intervals = defaultdict(list)
    for _ in range(draws):
        shifts = rng.normal(0, spread, (5, n_runs))
        contrasts = []
        for task in range(5):
            ease = rng.normal(0, QUESTIONS, 300)
            baseline = pool(rng, ease + BASELINE, [0] * n_runs)
            candidate = pool(rng, ease + CANDIDATE, shifts[0 if together else task])
            contrasts.append(paired_contrast(baseline.outcomes, candidate.outcomes))
        mean = mean_contrast(contrasts)
        intervals["difference"].append(mean.difference(0.95))
        intervals["recovery"].append(mean.ratio(0.95))
    first, second = true_score(BASELINE, 0), true_score(CANDIDATE, spread)
    truths = {"difference": second - first, "recovery": second / first}
    check(f"Mean of tasks, {n_runs} runs, together {together}", intervals, truths)
