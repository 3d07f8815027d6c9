"""Two scores held against each other, each way by the test that suits it: second minus first."""

import math
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from mmlu_post.stats import paired, unpaired
from mmlu_post.stats.distributions import critical_t, critical_z, student_p
from mmlu_post.stats.intervals import Estimate, wilson
from mmlu_post.stats.outcomes import Floats, Outcomes, Tally, degrees_of_freedom
from mmlu_post.stats.ratios import paired_ratio, unpaired_ratio


class Agreement(NamedTuple):
    both: int
    lost: int
    gained: int
    neither: int

    @property
    def flips(self) -> int:
        return self.lost + self.gained


class Contrast(Struct, frozen=True):
    """By Student's t and the delta method. Figures are NaN if a variance is unknown."""

    first: Tally
    second: Tally
    covariance: float = 0.0  # Of the two means.
    agreement: Agreement | None = None  # Only of paired hits.

    def difference(self, confidence: float) -> Estimate:
        value = self.second.value - self.first.value
        half = self._t(confidence) * self._error
        if self.first.scale != "share" or math.isnan(half):
            return Estimate(value, value - half, value + half)
        # Without any spread, Tango's interval for no flip stands in.
        half = half or wilson(0, self.first.effective_n or 1, confidence).high
        return Estimate(value, max(value - half, -1.0), min(value + half, 1.0))

    def ratio(self, confidence: float) -> Estimate | None:
        """Second over first; None unless the first is above 0."""
        first, second = self.first, self.second
        if first.value <= 0:
            return None
        value = second.value / first.value
        if second.value <= 0 or not self._error:
            gap = self.difference(confidence)
            return Estimate(value, 1 + gap.low / first.value, 1 + gap.high / first.value)
        error = self._combined_error(first.slope / first.value, second.slope / second.value)
        factor = math.exp(min(self._t(confidence) * error, 300))
        return Estimate(value, value / factor, value * factor)

    @property
    def p_score(self) -> float:
        """That of the test which agrees with the interval."""
        gap = self.second.value - self.first.value
        if not self._error:
            return 0.0 if gap else 1.0
        return student_p(gap / self._error, self._df)

    @property
    def p_exact(self) -> float:
        return self.p_score

    def detectable(self, confidence: float, power: float) -> float | None:
        """About the smallest true difference that shows with this power."""
        smallest = (critical_z(confidence) + critical_z(2 * power - 1)) * self._error
        return smallest if smallest > 0 else None

    @property
    def variance(self) -> float:
        """Of the difference."""
        return self._error**2

    @property
    def _df(self) -> float:
        tallies = (self.first, self.second)
        n = min((tally.n for tally in tallies if tally.n), default=0)
        unsure = sum(tally.slope**2 * tally.unsure for tally in tallies)
        return degrees_of_freedom(n, self.variance, unsure)

    def _t(self, confidence: float) -> float:
        return critical_t(confidence, self._df)

    @property
    def _error(self) -> float:
        return self._combined_error(self.first.slope, self.second.slope)

    def _combined_error(self, a: float, b: float) -> float:
        if self.first.variance is None or self.second.variance is None:
            return math.nan
        apart = a * a * self.first.variance + b * b * self.second.variance
        together = apart - 2 * a * b * self.covariance
        return math.sqrt(together) if together > 1e-14 * apart else 0.0


class _PairedHits(Contrast, frozen=True):
    agreement: Agreement = Agreement(0, 0, 0, 0)

    def difference(self, confidence: float) -> Estimate:
        return paired.tango(self.agreement.lost, self.agreement.gained, self.first.n, confidence)

    def ratio(self, confidence: float) -> Estimate | None:
        counts = self.agreement
        return paired_ratio(counts.both, counts.lost, counts.gained, confidence)

    @property
    def p_score(self) -> float:
        return paired.score_p(self.agreement.lost, self.agreement.gained)

    @property
    def p_exact(self) -> float:
        return paired.exact_p(self.agreement.lost, self.agreement.gained)

    def detectable(self, confidence: float, power: float) -> float | None:
        return paired.detectable_difference(self.agreement.flips, self.first.n, confidence, power)

    @property
    def _error(self) -> float:
        return math.sqrt(self.agreement.flips) / self.first.n  # As in McNemar's test.


class _UnpairedHits(Contrast, frozen=True):
    def difference(self, confidence: float) -> Estimate:
        return unpaired.newcombe(*self._counts, confidence)

    def ratio(self, confidence: float) -> Estimate | None:
        return unpaired_ratio(*self._counts, confidence)

    @property
    def p_score(self) -> float:
        return unpaired.score_p(*self._counts)

    @property
    def p_exact(self) -> float:
        return unpaired.exact_p(*self._counts)

    @property
    def _error(self) -> float:
        return unpaired.pooled_error(*self._counts)

    @property
    def _counts(self) -> tuple[unpaired.Count, unpaired.Count]:
        first = unpaired.Count(self.first.hits or 0, self.first.n)
        second = unpaired.Count(self.second.hits or 0, self.second.n)
        return first, second


def unpaired_contrast(first: Tally, second: Tally) -> Contrast:
    if first.hits is None or second.hits is None:
        return Contrast(first, second)
    return _UnpairedHits(first, second)


def paired_contrast(first: Outcomes, second: Outcomes) -> Contrast:
    """Of the same questions, in the same order."""
    a, b = first.tally(), second.tally()
    if a.hits is not None and b.hits is not None:
        both = int(np.count_nonzero(first.values & second.values))
        counts = Agreement(
            both=both,
            lost=a.hits - both,
            gained=b.hits - both,
            neither=a.n - a.hits - b.hits + both,
        )
        return _PairedHits(a, b, agreement=counts)
    moves = second.influence - first.influence
    variance = (second.variance(moves) or 0) + imagined_move(second, moves) ** 2
    variance += first.between_runs.variance + second.between_runs.variance
    return contrast_with_variance(a, b, variance)


def contrast_with_variance(first: Tally, second: Tally, variance: float) -> Contrast:
    """With the covariance at which the difference of their means has this variance."""
    covariance = ((first.variance or 0) + (second.variance or 0) - variance) / 2
    return Contrast(first, second, covariance)


def imagined_move(outcomes: Outcomes, moves: Floats) -> float:
    """One question more, which moves as far as any did and weighs most, keeps rare moves honest."""
    if outcomes.weights is None:
        return float(np.abs(moves).max())
    shares = outcomes.weights / outcomes.weights.sum()
    furthest = 1.0 if outcomes.values.dtype == bool else float(np.abs(moves / shares).max())
    return furthest * float(shares.max())
