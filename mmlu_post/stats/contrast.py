"""Two scores held against each other, each way by the test that suits it: second minus first."""

import math
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from mmlu_post.stats import paired, unpaired
from mmlu_post.stats.distributions import critical_z
from mmlu_post.stats.error import Error, Moves
from mmlu_post.stats.intervals import Estimate, wilson
from mmlu_post.stats.outcomes import Floats, Outcomes, Tally, degrees_of_freedom
from mmlu_post.stats.ratios import paired_ratio, paired_score_ratio, unpaired_ratio
from mmlu_post.stats.spread import Spreads, of_one_run, vary


class Agreement(NamedTuple):
    both: int
    lost: int
    gained: int
    neither: int

    @property
    def flips(self) -> int:
        return self.lost + self.gained


class BothSpreads(NamedTuple):
    first: Spreads = ()
    second: Spreads = ()

    @classmethod
    def of(cls, first: Tally, second: Tally) -> "BothSpreads":
        """A single run shows no spread, so against a pool it is taken to vary as those runs do."""
        return cls(
            first.spreads or of_one_run(second.spreads), second.spreads or of_one_run(first.spreads)
        )


class Contrast(Struct, frozen=True):
    """By Student's t and the delta method. Figures are NaN if a variance is unknown."""

    first: Tally
    second: Tally
    covariance: float = 0.0  # Of the two means.
    agreement: Agreement | None = None  # Only of paired hits.
    spreads: BothSpreads = BothSpreads()
    moves: Moves = Moves()  # Only if paired.
    is_guarded: bool = False

    @property
    def guarded(self) -> "Contrast":
        """With bounds that each hold by themselves, also where losses are few or large.

        The usual interval covers well as a whole, but may then miss more often on one side.
        """
        return replace(self, is_guarded=True)

    def difference(self, confidence: float) -> Estimate:
        value = self.second.value - self.first.value
        error = self._error
        gap = error.around(value, confidence)
        if self.first.scale != "share" or math.isnan(gap.low):
            return gap
        if not error.standard:  # Tango's interval for no flip stands in.
            half = wilson(0, self.first.effective_n or 1, confidence).high
            gap = Estimate(value, value - half, value + half)
        return Estimate(value, max(gap.low, -1.0), min(gap.high, 1.0))

    def ratio(self, confidence: float) -> Estimate | None:
        """Second over first; None unless the first is above 0."""
        first, second = self.first, self.second
        if first.value <= 0:
            return None
        value = second.value / first.value
        if second.value <= 0 or not self._error.standard:
            gap = self.difference(confidence)
            return Estimate(value, 1 + gap.low / first.value, 1 + gap.high / first.value)
        error = self._error_of(first.slope / first.value, second.slope / second.value)
        log = error.around(0.0, confidence)
        return Estimate(value, value * math.exp(log.low), value * math.exp(min(log.high, 300)))

    @property
    def p_score(self) -> float:
        """That of the test which agrees with the interval."""
        return self._error.p(self.second.value - self.first.value)

    @property
    def p_exact(self) -> float:
        return self.p_score

    def detectable(self, confidence: float, power: float) -> float | None:
        """About the smallest true difference that shows with this power."""
        error = self._error
        critical = critical_z(confidence)
        if vary(error.spreads):
            critical = error.margin(confidence) / error.standard
        smallest = (critical + critical_z(2 * power - 1)) * error.standard
        return smallest if smallest > 0 else None

    @property
    def has_spread(self) -> bool:
        """Whether the runs of a pool differ."""
        return vary(self.spreads.first + self.spreads.second)

    @property
    def of_these_runs(self) -> "Contrast":
        """With the runs taken as given, so that it says nothing of further ones."""
        return replace(self, spreads=BothSpreads())

    @property
    def variance(self) -> float:
        """Of the difference, by the scatter of the questions."""
        return self._error.variance

    @property
    def _error(self) -> Error:
        return self._error_of(self.first.slope, self.second.slope)

    def _error_of(self, a: float, b: float) -> Error:
        """Of b times the second mean, less a times the first."""
        df = degrees_of_freedom(min(filter(None, (self.first.n, self.second.n)), default=0))
        if self.first.variance is None or self.second.variance is None:
            return Error(math.nan, df)
        apart = a * a * self.first.variance + b * b * self.second.variance
        together = apart - 2 * a * b * self.covariance
        spreads = [spread.times(a) for spread in self.spreads.first]
        spreads += [spread.times(b) for spread in self.spreads.second]
        variance = together if together > 1e-14 * apart else 0.0
        # The spread of a few runs leaves no slack on either side.
        moves = self.moves.times(b) if self.is_guarded or self.has_spread else Moves()
        return Error(variance, df, tuple(spreads), moves)


class _PairedHits(Contrast, frozen=True):
    agreement: Agreement = Agreement(0, 0, 0, 0)

    def difference(self, confidence: float) -> Estimate:
        return paired.tango(self.agreement.lost, self.agreement.gained, self.first.n, confidence)

    def ratio(self, confidence: float) -> Estimate | None:
        counts = self.agreement
        interval = paired_score_ratio if self.is_guarded else paired_ratio
        return interval(counts.both, counts.lost, counts.gained, confidence)

    @property
    def p_score(self) -> float:
        return paired.score_p(self.agreement.lost, self.agreement.gained)

    @property
    def p_exact(self) -> float:
        return paired.exact_p(self.agreement.lost, self.agreement.gained)

    def detectable(self, confidence: float, power: float) -> float | None:
        return paired.detectable_difference(self.agreement.flips, self.first.n, confidence, power)

    @property
    def _error(self) -> Error:
        return Error(self.agreement.flips / self.first.n**2, math.inf)  # As in McNemar's test.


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
    def _error(self) -> Error:
        return Error(unpaired.pooled_error(*self._counts) ** 2, math.inf)

    @property
    def _counts(self) -> tuple[unpaired.Count, unpaired.Count]:
        first = unpaired.Count(self.first.hits or 0, self.first.n)
        second = unpaired.Count(self.second.hits or 0, self.second.n)
        return first, second


def unpaired_contrast(first: Tally, second: Tally) -> Contrast:
    if first.hits is None or second.hits is None:
        return Contrast(first, second, spreads=BothSpreads.of(first, second))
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
        flips = Moves(squares=counts.flips, cubes=counts.gained - counts.lost, step=1)
        return _PairedHits(a, b, agreement=counts, moves=flips.times(1 / a.n))
    by_question = second.influence - first.influence
    moves = moves_of(second, by_question)
    variance = (second.variance(by_question) or 0) + moves.imagined
    return contrast_with_variance(a, b, variance, BothSpreads.of(a, b), moves)


def contrast_with_variance(
    first: Tally, second: Tally, variance: float, spreads: BothSpreads, moves: Moves
) -> Contrast:
    """With the covariance at which the difference of their means has this variance."""
    covariance = ((first.variance or 0) + (second.variance or 0) - variance) / 2
    return Contrast(first, second, covariance, spreads=spreads, moves=moves)


def moves_of(outcomes: Outcomes, by_question: Floats) -> Moves:
    imagined = _imagined_move(outcomes, by_question)
    # A question of a share can always go from all to nothing, even if none of these did.
    furthest = 1.0 if outcomes.scale == "share" else outcomes.furthest(by_question)
    step = furthest / outcomes.effective_n
    squares = by_question * by_question
    return Moves(float(squares.sum()), float(squares @ by_question), step, imagined**2)


def _imagined_move(outcomes: Outcomes, moves: Floats) -> float:
    """One question more, which moves as far as any did and weighs most, keeps rare moves honest."""
    if outcomes.weights is None:
        return float(np.abs(moves).max())
    shares = outcomes.weights / outcomes.weights.sum()
    furthest = 1.0 if outcomes.values.dtype == bool else float(np.abs(moves / shares).max())
    return furthest * float(shares.max())
