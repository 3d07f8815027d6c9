"""Margins that rest on a few runs, or on a few large moves."""

import math

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.rates import confint_poisson

from mmlu_post.stats.contrast import paired_contrast, unpaired_contrast
from mmlu_post.stats.error import Error, Moves
from mmlu_post.stats.means import mean_contrast
from mmlu_post.stats.outcomes import Outcomes, Tally
from mmlu_post.stats.reruns import run_variance
from mmlu_post.stats.spread import Spread

SCORES = [0.61, 0.66, 0.58, 0.63]


def exactly(*scores):
    """Runs on so many questions that only their spread is left."""
    tally = Tally(np.mean(scores), 1e-16, n=0, size=1, effective_n=0, scale="plain")
    if len(scores) == 1:
        return tally
    return tally.over_runs((Spread.of(scores, stats.sem(scores) ** 2),))


def test_on_endless_questions_a_pool_has_students_interval_of_its_scores():
    expected = stats.ttest_1samp(SCORES, 0.7)
    assert [*exactly(*SCORES).estimate(0.95)][1:] == pytest.approx(expected.confidence_interval())
    steady = exactly(0.7, 0.7)
    assert unpaired_contrast(steady, exactly(*SCORES)).p_score == pytest.approx(expected.pvalue)


def test_a_single_run_is_taken_to_vary_as_the_pool_does():
    expected = stats.ttest_ind(SCORES, [0.7])
    contrast = unpaired_contrast(exactly(0.7), exactly(*SCORES))
    assert [*contrast.difference(0.95)][1:] == pytest.approx(expected.confidence_interval())
    assert contrast.p_score == pytest.approx(expected.pvalue)


def test_a_mean_over_tasks_goes_run_by_run():
    others = [0.30, 0.36, 0.29, 0.31]
    tasks = [unpaired_contrast(exactly(0, 0), exactly(*scores)) for scores in (SCORES, others)]
    expected = stats.ttest_1samp(np.mean([SCORES, others], axis=0), 0).confidence_interval()
    assert [*mean_contrast(tasks).difference(0.95)][1:] == pytest.approx(expected)


@pytest.mark.parametrize("lost", [1, 4, 30])
def test_losses_alone_have_the_score_interval_of_their_count(lost):
    error = Error(lost, math.inf, moves=Moves(squares=lost, cubes=-lost, step=1))
    _, most = confint_poisson(lost, 1, method="score")
    assert error.around(-lost, 0.95).low == pytest.approx(-most)


@pytest.mark.parametrize("n_runs", [(1, 1), (1, 2), (3, 1), (2, 5)])
@pytest.mark.parametrize("shift", [-0.1, -0.02, 0.05])
def test_the_interval_ends_at_0_where_its_level_is_that_of_p(n_runs, shift):
    rng = np.random.default_rng(0)
    credit = rng.uniform(0.3, 0.7, 40)

    def pool(count, shift):
        runs = credit + shift + rng.normal(0, 0.02, (count, 1)) + rng.normal(0, 0.05, (count, 40))
        if count == 1:
            return Outcomes(runs[0])
        spread = Spread.of(runs.mean(axis=1), run_variance([Outcomes(run) for run in runs]))
        return Outcomes(runs.mean(axis=0), spreads=(spread,))

    contrast = paired_contrast(pool(n_runs[0], 0), pool(n_runs[1], shift))
    _, low, high = contrast.difference(1 - contrast.p_score)
    assert min(abs(low), abs(high)) < 1e-7
