"""Seeded checks that intervals cover as often as they claim. `pytest -s` shows the figures."""

import numpy as np
import pytest

from mmlu_post.analysis.review import MAX_SELECTION_Z
from mmlu_post.model.subjects import SIZES
from mmlu_post.stats import paired
from mmlu_post.stats.association import mantel_haenszel_z
from mmlu_post.stats.intervals import (
    ReviewedStratum,
    accuracy_without_flagged,
    difference_without_flagged,
    stratified_mean,
)
from mmlu_post.stats.unpaired import newcombe

DRAWS = 4000
FULL = np.array(list(SIZES.values()))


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
        rows = np.column_stack([n, hits, reviewed, flagged, flagged_hits]).tolist()
        intervals.append(accuracy_without_flagged([ReviewedStratum(*row) for row in rows], 0.95))
    estimates, lows, highs = np.array(intervals).T
    bias, coverage = estimates.mean() - truth, np.mean((lows <= truth) & (truth <= highs))
    print(f"limit {limit}: bias {100 * bias:.3f} points, coverage {coverage:.2%}")
    assert abs(bias) < 3 * estimates.std() / np.sqrt(DRAWS)
    assert 0.935 <= coverage <= 0.97


@pytest.mark.parametrize("limit", [None, 3])
def test_macro_covers(limit):
    rng = np.random.default_rng(3)
    n, skill = np.minimum(FULL, limit or FULL), rng.uniform(0.5, 0.97, len(FULL))
    draws = rng.binomial(n, skill, (DRAWS, len(n))).tolist()
    intervals = [stratified_mean(list(zip(hits, n.tolist(), strict=True)), 0.95) for hits in draws]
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
        tables = (np.c_[FULL, flips[:, y], 0 * FULL + 100, flagged, seen[:, y]] for y in (1, 0))
        strata = ([ReviewedStratum(*row) for row in table.tolist()] for table in tables)
        intervals.append(difference_without_flagged(*strata, 0.95))
    estimates, lows, highs = np.array(intervals).T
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
    z = [mantel_haenszel_z(zip(sizes, a, chosen, b, strict=True)) for a, b in draws]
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
    intervals = [newcombe((a, n), (b, n), 0.95) for a, b in zip(first, second, strict=True)]
    coverage = np.mean([low <= 0.02 * (1 - shared) <= high for _, low, high in intervals])
    print(f"Newcombe, n = {n}, {shared:.0%} alike: covers {coverage:.1%}")
    assert coverage > 0.94
    assert shared or coverage < 0.96
