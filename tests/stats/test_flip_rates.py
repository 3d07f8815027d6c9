"""The interval of a planned difference. Use -s to see the errors."""

import numpy as np
import pytest
from scipy.stats import binom, binomtest

from mmlu_post.stats.flip_rates import FlipRates

Z = 1.959964
# The bands of a plan of 1,500 of 14,000 questions, with the hits of the surest band last.
EFFECTS = np.array([0.02, -0.02, 0.04, -0.04, 0.07, -0.11, 0.05, -0.2, 0.02, -0.23, 0.01, -0.19])
COUNTS = np.array([80, 80, 97, 97, 131, 206, 72, 286, 20, 228, 7, 136], float)


def bounds(rates):
    drawn = FlipRates(EFFECTS, COUNTS, rates, 14_000)
    return drawn.difference - drawn.reach_below(Z), drawn.difference + drawn.mirrored.reach_below(Z)


def test_one_stratum_has_wilsons_interval_and_half_a_flip():
    gains = FlipRates(np.ones(1), np.array([50.0]), np.array([7 / 50]), 1000)
    wilson = binomtest(7, 50).proportion_ci(method="wilson")
    assert 0.14 - gains.reach_below(Z) == pytest.approx(wilson.low - 0.01)
    assert 0.14 + gains.mirrored.reach_below(Z) == pytest.approx(wilson.high + 0.01)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_test_agrees_with_the_interval(sign):
    drawn = FlipRates(sign * EFFECTS, COUNTS, np.array([0.1, 0.3] * 6), 14_000)
    towards_zero = drawn.mirrored if sign == 1 else drawn
    assert towards_zero.reach_below(drawn.z_score()) == pytest.approx(abs(drawn.difference))


def test_rare_losses_where_few_were_drawn_seldom_pass_unseen():
    """Exactly, over every count of flips that the surest band can show."""
    flips = np.arange(50)
    lows, highs = np.array([bounds(np.append(np.zeros(11), n / 136)) for n in flips]).T
    rates = np.linspace(0.001, 0.15, 600)[:, None]
    chances, truth = binom.pmf(flips, 136, rates), rates * EFFECTS[-1]
    too_good, too_bad = (chances * (lows > truth)).sum(1), (chances * (highs < truth)).sum(1)
    print(f"\nthin band, at worst: {too_good.max():.1%} and {too_bad.max():.1%}")
    assert too_good.max() <= 0.025
    assert too_bad.max() <= 0.04


@pytest.mark.study
@pytest.mark.parametrize("broken", [0, 0.005, 0.02])
@pytest.mark.parametrize("noise", [0.1, 1])
def test_each_bound_with_close_calls_that_flip_and_hits_that_break(noise, broken):
    rates = noise * np.repeat([0.4, 0.23, 0.07, 0.012, 0, 0], 2) + broken * (EFFECTS < 0)
    draws = np.random.default_rng(0).binomial(COUNTS.astype(int), rates, (2000, 12)) / COUNTS
    lows, highs = np.array(list(map(bounds, draws))).T
    errors = np.mean(lows > EFFECTS @ rates), np.mean(highs < EFFECTS @ rates)
    print(f"\nnoise {noise}, broken {broken}: {errors[0]:.1%} and {errors[1]:.1%}")
    assert max(errors) <= 0.025 + 2 * (0.025 / 2000) ** 0.5
