"""Seeded checks that intervals cover as often as they claim. `pytest -s` shows the figures."""

import numpy as np
import pytest

from mmlu_post.analysis.labelled.label_checks import MAX_SELECTION_Z
from mmlu_post.catalogue.subjects import SIZES
from mmlu_post.stats import paired
from mmlu_post.stats.association import Stratum, mantel_haenszel_z
from mmlu_post.stats.classify import auc
from mmlu_post.stats.divergence import kl_divergence, median, positive_mean
from mmlu_post.stats.outcomes import Outcomes, Tally, mean_of
from mmlu_post.stats.ratios import paired_ratio, unpaired_ratio
from mmlu_post.stats.review import mean_without_flagged
from mmlu_post.stats.slope import paired_change, unpaired_change
from mmlu_post.stats.unpaired import Count, newcombe

DRAWS = 4000
FULL = np.array(list(SIZES.values()))


def without_flagged(n, reviewed, counts, values, **options):
    """`counts` has a row a subject: its flagged items with each of `values`, then its others."""
    counts, k = np.asarray(counts), len(values)
    stands_for = np.outer(n / np.maximum(reviewed, 1), [1] * k + [0] * k)
    items = (
        np.repeat(np.ravel(x), counts.ravel()) for x in (np.tile(values, 2 * len(n)), stands_for)
    )
    return mean_without_flagged(*items, 0.95, **options)


@pytest.mark.parametrize("limit", [None, 50])
def test_adjusted_is_unbiased_and_covers(limit):
    rng = np.random.default_rng(2)
    n = np.minimum(FULL, limit or FULL)
    # Shaped like Redux: most subjects have few flaws, and some have many.
    flawed = np.append(rng.beta(0.7, 11, len(n) - 1), 0.57)
    skill = rng.uniform(0.5, 0.97, len(n))
    truth = np.sum(n * (1 - flawed) * skill) / np.sum(n * (1 - flawed))
    intervals = []
    for _ in range(DRAWS):
        reviewed = rng.hypergeometric(
            100, FULL - 100, n
        )  # Of each subject's 100, those in the run.
        flagged, unseen = rng.binomial(reviewed, flawed), rng.binomial(n - reviewed, flawed)
        flagged_hits = rng.binomial(flagged, 0.5)
        hits = flagged_hits + rng.binomial(unseen, 0.5) + rng.binomial(n - flagged - unseen, skill)
        others = hits - flagged_hits
        counts = np.c_[flagged_hits, flagged - flagged_hits, others, n - flagged - others]
        intervals.append(without_flagged(n, reviewed, counts, [1.0, 0.0]))
    estimates, lows, highs = np.array(list(map(tuple, intervals))).T
    bias, coverage = estimates.mean() - truth, np.mean((lows <= truth) & (truth <= highs))
    print(f"limit {limit}: bias {100 * bias:.3f} points, coverage {coverage:.2%}")
    assert abs(bias) < 3 * estimates.std() / np.sqrt(DRAWS)
    assert 0.935 <= coverage <= 0.97


@pytest.mark.parametrize("limit", [None, 3])
def test_macro_covers(limit):
    rng = np.random.default_rng(3)
    n, skill = np.minimum(FULL, limit or FULL), rng.uniform(0.5, 0.97, len(FULL))
    draws = rng.binomial(n, skill, (DRAWS, len(n))).tolist()
    intervals = [
        mean_of(list(map(Tally.of_hits, hits, n.tolist()))).estimate(0.95) for hits in draws
    ]
    coverage = np.mean([low <= skill.mean() <= high for _, low, high in intervals])
    print(f"limit {limit}: coverage {coverage:.2%}")
    assert 0.935 <= coverage <= 0.97


@pytest.mark.parametrize(
    ("n", "lost", "gained"), [(14042, 0.057, 0.059), (14042, 0.004, 0.002), (100, 0.05, 0.12)]
)
def test_tangos_interval_covers(n, lost, gained):
    draws = np.random.default_rng(4).multinomial(n, [lost, gained, 1 - lost - gained], DRAWS)
    intervals = [paired.tango(b, c, n, 0.95) for b, c, _ in draws.tolist()]
    coverage = np.mean([low <= gained - lost <= high for _, low, high in intervals])
    print(f"n {n}: coverage {coverage:.2%}")
    assert 0.935 <= coverage <= 0.97


def test_holm_keeps_false_alarms_across_57_subjects_below_5_percent():
    rng = np.random.default_rng(5)
    flips = rng.binomial(FULL, 0.116, (DRAWS, len(FULL)))
    lost = rng.binomial(flips, 0.5)
    runs = zip(lost.tolist(), (flips - lost).tolist(), strict=True)
    p_values = [list(map(paired.exact_p, *run)) for run in runs]
    raw = np.mean([min(run) < 0.05 for run in p_values])
    corrected = np.mean([min(paired.holm(run)) < 0.05 for run in p_values])
    print(f"some subject alarms in {raw:.1%} of comparisons, and in {corrected:.1%} with Holm")
    assert corrected <= 0.05
    assert raw > 0.5


@pytest.mark.parametrize(("lost", "gained"), [(0.05, 0.06), (0.004, 0.002)])
def test_the_adjusted_difference_is_unbiased_and_covers(lost, gained):
    rng = np.random.default_rng(6)
    flawed = np.append(rng.beta(0.7, 11, len(FULL) - 1), 0.57)
    # On faulty questions the runs disagree twice as often, and the other way round.
    sound, faulty = [lost, gained, 1 - lost - gained], [2 * gained, 2 * lost, 0]
    intervals = []
    for _ in range(DRAWS):
        flagged, unseen = rng.binomial(100, flawed), rng.binomial(FULL - 100, flawed)
        seen = rng.multinomial(flagged, faulty)
        flips = seen + rng.multinomial(unseen, faulty)
        flips += rng.multinomial(FULL - flagged - unseen, sound)
        counts = np.c_[seen, flips - seen]
        intervals.append(without_flagged(FULL, 100, counts, [-1.0, 1.0, 0.0], signed=True))
    estimates, lows, highs = np.array(list(map(tuple, intervals))).T
    truth = gained - lost
    bias, coverage = estimates.mean() - truth, np.mean((lows <= truth) & (truth <= highs))
    print(f"flips {lost + gained:.1%}: bias {100 * bias:.3f} points, coverage {coverage:.2%}")
    assert abs(bias) < 3 * estimates.std() / np.sqrt(DRAWS)
    assert 0.935 <= coverage <= 0.97


@pytest.mark.parametrize("reviewed", [1, 20, 100])
def test_a_random_review_is_hardly_ever_called_chosen(reviewed):
    rng = np.random.default_rng(7)
    hits = rng.binomial(FULL, rng.uniform(0.5, 0.97, len(FULL)), (DRAWS, len(FULL)))
    draws = zip(
        hits.tolist(), rng.hypergeometric(hits, FULL - hits, reviewed).tolist(), strict=True
    )
    sizes, chosen = FULL.tolist(), [reviewed] * len(FULL)
    z = [mantel_haenszel_z(map(Stratum, sizes, a, chosen, b)) for a, b in draws]
    alarms = np.mean(np.abs(z) > MAX_SELECTION_Z)
    print(f"{reviewed} reviewed a subject: {alarms:.2%} false alarms")
    assert alarms <= 0.002


@pytest.mark.parametrize(("flip_rate", "drop"), [(0.06, 0.01), (0.004, 0.005), (0.15, 0.05)])
def test_equal_models_pass_a_gate_of_the_advised_size(flip_rate, drop):
    n = paired.size_to_rule_out(drop, flip_rate, 0.95, 0.8)
    draws = np.random.default_rng(8).multinomial(n, [flip_rate / 2, flip_rate / 2, 0], DRAWS)
    passed = np.mean([paired.tango(b, c, n, 0.95).low >= -drop for b, c, _ in draws.tolist()])
    print(f"flips {flip_rate:.1%}, limit {drop:.1%}: {n} questions pass {passed:.1%}")
    assert 0.77 <= passed <= 0.84


@pytest.mark.parametrize(("n", "shared"), [(100, 0.0), (14042, 0.0), (14042, 0.8)])
def test_newcombes_interval_covers(n, shared):
    """On a `shared` part of the questions, the two runs fare alike."""
    rng, alike = np.random.default_rng(11), int(shared * n)
    both = rng.binomial(alike, 0.7, DRAWS)
    first, second = (both + rng.binomial(n - alike, p, DRAWS) for p in (0.7, 0.72))
    intervals = [
        newcombe(Count(a, n), Count(b, n), 0.95) for a, b in zip(first, second, strict=True)
    ]
    coverage = np.mean([low <= 0.02 * (1 - shared) <= high for _, low, high in intervals])
    print(f"Newcombe, n = {n}, {shared:.0%} alike: covers {coverage:.1%}")
    assert coverage > 0.94
    assert shared or coverage < 0.96


def coverage(name, intervals, truth):
    covered = np.mean([own.low <= truth <= own.high for own in intervals])
    print(f"\n{name}: covers {covered:.1%}")
    return covered


@pytest.mark.parametrize(("n", "flips"), [(100, 0.1), (975, 0.005), (14042, 0.1)])
def test_recovery_covers(n, flips):
    shares = [0.6, 0.6 * flips, 0.4 * flips, 0.4 - flips]
    tables = np.random.default_rng(11).multinomial(n, shares, DRAWS).tolist()
    truth = (shares[0] + shares[2]) / (shares[0] + shares[1])
    intervals = [paired_ratio(*table[:3], 0.95) for table in tables]
    assert 0.94 < coverage(f"recovery, n = {n}", intervals, truth) < 0.995


def test_unpaired_recovery_covers():
    hits = np.random.default_rng(12).binomial(100, [0.6, 0.5], (DRAWS, 2)).tolist()
    intervals = [unpaired_ratio(Count(a, 100), Count(b, 100), 0.95) for a, b in hits]
    assert 0.94 < coverage("unpaired recovery", intervals, 0.5 / 0.6) < 0.96


@pytest.mark.parametrize(("n", "least"), [(100, 0.92), (1000, 0.94)])
def test_kl_intervals_cover(n, least):
    rng = np.random.default_rng(13)
    first = rng.normal(0, 2, (200_000, 4))
    pool = kl_divergence(first, first + rng.normal(0, 0.7, first.shape))
    draws = rng.choice(pool, (DRAWS, n))
    means, medians = ([f(own, 0.95) for own in draws] for f in (positive_mean, median))
    assert least < coverage(f"mean KL, n = {n}", means, pool.mean()) < 0.97
    assert 0.94 < coverage(f"median KL, n = {n}", medians, np.median(pool)) < 0.975


def test_a_mean_of_shares_covers():
    draws = np.random.default_rng(14).beta(0.6, 1.4, (DRAWS, 400))
    assert (
        0.94 < coverage("mean share", [Outcomes(own).estimate(0.95) for own in draws], 0.3) < 0.96
    )


def test_the_aucs_interval_covers():
    positive = np.arange(1000) < 65
    draws = np.random.default_rng(15).normal(0, 1, (DRAWS, 1000)) + 1.4 * positive
    intervals = [auc(own, positive, 0.95) for own in draws]
    assert 0.93 < coverage("AUC", intervals, 0.83890) < 0.96  # Φ(1.4 / √2)


def series(rng, k, rise, jitter, n=14042):
    """Checkpoints that differ on 10% of the questions, and each have a jitter of their own."""
    shifts = np.linspace(0, rise, k) + rng.normal(0, jitter, k)
    settled = rng.multinomial(n, [0.5, 0.3, 0.2])
    unsettled = rng.random((k, settled[2])) < 0.5 + 5 * shifts[:, None]
    return np.hstack([np.ones((k, settled[0])), np.zeros((k, settled[1])), unsettled])


@pytest.mark.parametrize(
    ("k", "rise", "jitter", "least", "most"),
    [
        (5, 0, 0, 0, 0.05),
        (5, 0, 0.003, 0, 0.05),
        (5, 0, 0.01, 0, 0.05),
        pytest.param(10, 0, 0.003, 0, 0.05, marks=pytest.mark.study),
        (5, 0.02, 0.003, 0.7, 1),
        pytest.param(10, 0.013, 0.003, 0.7, 1, marks=pytest.mark.study),
    ],
)
def test_a_trend_is_found_only_where_there_is_one(k, rise, jitter, least, most):
    rng, draws, found = np.random.default_rng(16), DRAWS // (8 if rise else 2), np.zeros(2)
    for _ in range(draws):
        hits = series(rng, k, rise, jitter)
        changes = (
            paired_change(range(k), hits, 0.95),
            unpaired_change(range(k), [Outcomes(row > 0).tally() for row in hits], 0.95),
        )
        found += [not own.low <= 0 <= own.high for own in changes]
    found /= draws
    print(
        f"\n{k} checkpoints, rise {rise}, jitter {jitter}: {found[0]:.1%}, unpaired {found[1]:.1%}"
    )
    assert least <= found.min()
    assert found.max() <= most
