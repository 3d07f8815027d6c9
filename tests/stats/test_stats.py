import math
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats
from scipy.stats import binomtest
from statsmodels.discrete.discrete_model import Logit
from statsmodels.stats.contingency_tables import StratifiedTable, mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from mmlu_post.stats import paired
from mmlu_post.stats.association import Stratum, mantel_haenszel_z
from mmlu_post.stats.calibration import reliability, rms_calibration_error, softmax
from mmlu_post.stats.classify import auc, fit_logistic, log_loss, precision_at
from mmlu_post.stats.distributions import critical_t, lower_tail
from mmlu_post.stats.divergence import kl_divergence, median, positive_mean
from mmlu_post.stats.intervals import wilson
from mmlu_post.stats.outcomes import Tally, mean_of
from mmlu_post.stats.ranks import rank_ranges, upper_bound_ranks
from mmlu_post.stats.ratios import paired_ratio, paired_score_ratio, unpaired_ratio
from mmlu_post.stats.review import mean_without_flagged
from mmlu_post.stats.slope import paired_change, unpaired_change
from mmlu_post.stats.unpaired import Count

counts = st.integers(0, 3000)
levels = st.sampled_from([0.8, 0.95, 0.99])


@given(counts, counts, levels)
def test_wilson_agrees_with_scipy_and_statsmodels(hits, misses, confidence):
    n = hits + misses + 1
    ours = [*wilson(hits / n, n, confidence)][1:]
    assert ours == pytest.approx(stats.binomtest(hits, n).proportion_ci(confidence, "wilson"))
    assert ours == pytest.approx(proportion_confint(hits, n, 1 - confidence, "wilson"), abs=1e-12)


def test_fagerlands_worked_example():
    assert paired.exact_p(16, 6) == pytest.approx(0.052479, abs=1e-6)
    assert paired.mid_p(16, 6) == pytest.approx(0.034690, abs=1e-6)
    assert [*paired.tango(16, 6, 161, 0.95)][1:] == pytest.approx((-0.1240, -0.0054), abs=5e-5)
    assert [*paired.tango(0, 3, 3, 0.95)][1:] == pytest.approx((-0.1230, 1), abs=5e-5)


@given(counts, st.integers(1, 3000))
def test_mcnemar_agrees_with_statsmodels(lost, gained):
    table = [[0, lost], [gained, 0]]
    assert paired.exact_p(lost, gained) == pytest.approx(mcnemar(table, exact=True).pvalue)
    asymptotic = mcnemar(table, exact=False, correction=False).pvalue
    assert paired.score_p(lost, gained) == pytest.approx(asymptotic)


@given(st.integers(0, 40), st.integers(0, 40), st.integers(1, 500), levels)
def test_the_score_test_agrees_with_tangos_interval(lost, gained, agreed, confidence):
    _, low, high = paired.tango(lost, gained, lost + gained + agreed, confidence)
    assert (low > 0 or high < 0) == (paired.score_p(lost, gained) < 1 - confidence)


@settings(max_examples=20)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=20))
def test_holm_agrees_with_statsmodels(p_values):
    with mock.patch("gc.collect"):  # statsmodels calls it each time, and it is slow here.
        expected = multipletests(p_values, method="holm")[1]
    assert paired.holm(p_values) == pytest.approx(expected)


def test_the_detectable_difference_is_found_four_times_in_five():
    n, flips = 5000, 600
    difference = paired.detectable_difference(flips, n, 0.95, 0.8)
    cells = [(flips / n - difference) / 2, (flips / n + difference) / 2, 1 - flips / n]
    draws = np.random.default_rng(1).multinomial(n, cells, 4000)
    power = np.mean([paired.score_p(lost, gained) < 0.05 for lost, gained, _ in draws])
    assert power == pytest.approx(0.8, abs=0.02)
    assert paired.detectable_difference(3, n, 0.95, 0.8) is None


def stratified_mean(strata, confidence):
    return mean_of([Tally.of_hits(*counts) for counts in strata]).estimate(confidence)


def test_the_stratified_interval_has_the_textbook_width_and_never_none():
    se = math.sqrt(0.7 * 0.3 / 1000 + 0.5 * 0.5 / 4000) / 2
    expected = (0.6, 0.6 - 1.96 * se, 0.6 + 1.96 * se)
    assert [*stratified_mean([(700, 1000), (2000, 4000)], 0.95)] == pytest.approx(
        expected, abs=2e-4
    )
    _, low, high = stratified_mean([(2, 2), (0, 2), (2, 2)], 0.95)
    assert high - low > 0.5


def test_adjusted_by_hand():
    # Each of the two flagged items stands for two, so 1 hit of them takes 2 of the 7 hits away.
    hits, flagged = np.arange(10) < 7, np.isin(np.arange(10), [0, 9])
    assert mean_without_flagged(hits, 2.0 * flagged, 0.95).value == pytest.approx(5 / 6)
    assert mean_without_flagged(hits, 2.0 * (np.arange(10) > 4), 0.95) is None


def test_rank_rules():
    assert upper_bound_ranks([(8, 9), (7, 8.5), (5, 7.5), (1, 2)]) == [1, 1, 2, 4]
    assert rank_ranges(3, [(0, 2)]) == [(1, 2), (1, 3), (2, 3)]


def test_calibration_counts_the_top_bin_and_gives_it_the_remainder():
    confidences, hits = [0.5] * 100 + [0.9] * 150, [True, False] * 50 + [False] * 150
    assert rms_calibration_error(confidences, hits) == pytest.approx(math.sqrt(150 / 250 * 0.81))
    assert rms_calibration_error([0.5] * 99, [True] * 99) is None


def test_calibration_ignores_the_order_of_ties():
    in_blocks, mixed = [True] * 100 + [False] * 100, [True, False] * 100
    assert rms_calibration_error([0.5] * 200, in_blocks) == pytest.approx(0)
    assert rms_calibration_error([0.5] * 200, mixed) == pytest.approx(0)


def test_reliability_bands_and_softmax():
    bands = reliability([0.25, 0.29, 1.0], [True, False, True])
    assert bands == [(0.2, 0.3, 2, pytest.approx(0.27), 0.5), (0.9, 1, 1, 1, 1)]
    rows = [[math.log(3) - 900, -900, -math.inf], [-1.0, math.nan, -2.0], [-math.inf] * 3]
    shares = softmax(np.array(rows))
    assert shares[0] == pytest.approx([0.75, 0.25, 0])
    assert np.isnan(shares[1:]).all()


@pytest.mark.parametrize(("lost", "gained"), [(3, 9), (801, 831), (1015, 1566), (40_000, 41_000)])
def test_the_exact_test_holds_for_many_flips(lost, gained):
    expected = binomtest(lost, lost + gained).pvalue
    assert paired.exact_p(lost, gained) == pytest.approx(expected, rel=1e-8, abs=0)


def test_mantel_haenszel_against_statsmodels():
    tables = [[[30, 20], [45, 5]], [[8, 2], [70, 20]], [[1, 6], [9, 9]]]  # Chosen, then the rest.
    strata = [Stratum(a + b + c + d, a + c, a + b, a) for (a, b), (c, d) in tables]
    expected = StratifiedTable(tables).test_null_odds(correction=True).statistic
    assert mantel_haenszel_z([*strata, Stratum(1, 1, 1, 1)]) == pytest.approx(-math.sqrt(expected))
    assert mantel_haenszel_z([Stratum(10, 5, 10, 5)]) == 0


@pytest.mark.parametrize(("hits", "n", "p"), [(25, 270, 0.25), (0, 40, 0.1), (10, 100, 0.1)])
def test_the_binomial_tail(hits, n, p):
    expected = binomtest(hits, n, p, alternative="less").pvalue
    assert lower_tail(hits, n, p) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("df", [1, 2, 3, 8, 59, 60, 61, 500])
@pytest.mark.parametrize("confidence", [0.5, 0.95, 0.999])
def test_critical_t(confidence, df):
    expected = stats.t.ppf((1 + confidence) / 2, df)
    assert critical_t(confidence, df) == pytest.approx(expected, rel=1e-4)


def test_kl_divergence_is_scipys():
    first, second = np.random.default_rng(0).normal(-5, 3, (2, 50, 4))
    first[0, 3] = second[0, 3] = second[1, 0] = -np.inf
    first[2, 1] = np.nan
    shares = (special.softmax(own, axis=1) for own in (first, second))
    expected = special.rel_entr(*shares).sum(axis=1)
    assert kl_divergence(first, second) == pytest.approx(expected, nan_ok=True)
    assert np.isinf(expected[1])


@pytest.mark.parametrize("n", [6, 17, 100, 975])
def test_the_medians_interval_is_scipys(n):
    values = np.random.default_rng(n).exponential(size=n)
    expected = stats.quantile_test(values).confidence_interval(0.95)
    assert [*median(values, 0.95)] == pytest.approx((np.median(values), *expected))
    assert median(values[:5], 0.95) is None


def test_a_mean_without_skew_has_students_interval():
    values = np.array([1.0, 2, 3, 4, 5, 6, 7])
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert [*positive_mean(values, 0.95)] == pytest.approx((4, *expected))


def test_ratios():
    # The example of Fagerland, Lydersen and Laake (2014).
    assert [*paired_ratio(1, 7, 1, 0.95)] == pytest.approx((0.25, 0.068, 0.923), abs=5e-4)
    assert [*paired_score_ratio(1, 7, 1, 0.95)] == pytest.approx((0.25, 0.065, 0.907), abs=5e-4)
    expected = confint_proportions_2indep(30, 90, 55, 100, "log-adjusted", "ratio")
    assert [*unpaired_ratio(Count(55, 100), Count(30, 90), 0.95)] == pytest.approx(
        (30 / 90 / 0.55, *expected)
    )
    assert paired_ratio(0, 0, 3, 0.95) is unpaired_ratio(Count(0, 9), Count(3, 9), 0.95) is None


def test_the_change_of_a_jittery_series_has_the_regressions_interval():
    steps, means = [10, 20, 40, 50, 90], np.array([0.5, 0.58, 0.51, 0.6, 0.57])
    tallies = [Tally.of_hits(round(mean * 10**6), 10**6) for mean in means]
    fit = stats.linregress(steps, means)
    half = stats.t.ppf(0.975, 3) * fit.stderr
    expected = [80 * (fit.slope + sign * half) for sign in (0, -1, 1)]
    assert [*unpaired_change(steps, tallies, 0.95)] == pytest.approx(expected)


def test_points_on_a_line_leave_the_uncertainty_of_the_questions():
    # 100 of 1,000 questions are gained halfway, and 100 more at the end.
    hits = (np.arange(1000) < np.array([[400], [500], [600]])).astype(float)
    change = paired_change([1, 2, 3], hits, 0.95)
    half = 1.96 * (0.2 * 0.8 / 1000) ** 0.5
    assert [*change] == pytest.approx((0.2, 0.2 - half, 0.2 + half), abs=3e-4)
    half = 1.96 * (2 * 0.4 * 0.6 / 1000) ** 0.5
    tallies = [Tally.of_hits(right, 1000) for right in (400, 500, 600)]
    assert unpaired_change([1, 2, 3], tallies, 0.95).high == pytest.approx(0.2 + half, abs=1e-4)


def test_logistic_regression_is_statsmodels_but_for_its_small_penalty():
    random = np.random.default_rng(0)
    features = random.normal(3, [1, 10], (5000, 2))
    positive = random.random(5000) < special.expit(features @ [1, -0.1] - 4)
    expected = Logit(positive, np.column_stack([np.ones(5000), features])).fit(disp=0).predict()
    with_constant = np.column_stack([features, np.ones(5000)])
    found = fit_logistic(with_constant, positive)(with_constant)
    assert found == pytest.approx(expected, abs=2e-3)
    u = stats.mannwhitneyu(found[positive].round(1), found[~positive].round(1)).statistic
    pairs = positive.sum() * (~positive).sum()
    assert auc(found.round(1), positive, 0.95).value == pytest.approx(u / pairs)


def test_precision_shares_a_tie_at_the_edge():
    scores, positive = np.array([9.0, 5, 5, 5, 5, 1]), np.array([1, 1, 0, 0, 0, 1], dtype=bool)
    assert precision_at(3, scores, positive) == (1 + 2 / 4) / 3


def test_delongs_interval_and_log_loss_by_hand():
    scores, positive = np.array([0.9, 0.8, 0.4, 0.6, 0.1]), np.arange(5) < 3
    # The positives beat 1, 1 and 1/2 of the negatives, which lose to 2/3 and all of them.
    half = 1.959964 * math.sqrt(1 / 12 / 3 + 1 / 18 / 2)
    assert [*auc(scores, positive, 0.95)] == pytest.approx((5 / 6, 5 / 6 - half, 1))
    assert [*auc(-scores, positive, 0.95)] == pytest.approx((1 / 6, 0, 1 / 6 + half))
    assert log_loss(scores, positive) == pytest.approx(-math.log(0.9 * 0.8 * 0.4 * 0.4 * 0.9) / 5)
