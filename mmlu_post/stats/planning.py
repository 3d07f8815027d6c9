"""Draw a stratified subset of a baseline's questions, and weight a candidate's answers back."""

import math

import numpy as np
from msgspec.structs import replace

from mmlu_post.stats.contrast import BothSpreads, Contrast, moves_of
from mmlu_post.stats.distributions import critical_z
from mmlu_post.stats.flip_rates import FlipRates
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.outcomes import Floats, Integers, Outcomes, Tally

_LEAST = 2  # Of a stratum, or it would show no variance.
_USUAL_Z = critical_z(0.95)


def least_count(sizes: Integers) -> int:
    return int(np.minimum(sizes, _LEAST).sum())


def allocate(sizes: Integers, rates: Floats, n: int, least: Integers | int = _LEAST) -> Integers:
    """How many of n each stratum gets: by its size times its rate, in Sainte-Laguë's rounding."""
    floors = np.minimum(sizes, least)
    stratum = np.repeat(np.arange(len(sizes)), sizes)
    starts = np.cumsum(sizes) - sizes
    turn = np.arange(len(stratum)) - starts[stratum]  # How many of its stratum come before each.
    # The n lowest claims win, and those within a stratum's floor come first.
    claim = np.where(turn < floors[stratum], -1, (turn + 0.5) / (sizes * rates)[stratum])
    return np.bincount(stratum[np.argsort(claim, kind="stable")[:n]], minlength=len(sizes))


def systematic(rows: Integers, count: int, start: float) -> Integers:
    """At even steps. With a uniform `start` below 1, every row has the same chance."""
    return rows[((np.arange(count) + start) * len(rows) / max(count, 1)).astype(np.intp)]


def weighted_back(strata: Integers, rows: Integers, drawn: Integers) -> tuple[Floats, Integers]:
    """Weights and strata for the `rows` that were run. Any but the `drawn` ones would add bias."""
    is_drawn = np.isin(rows, drawn)
    row_strata = strata[rows]
    sizes = np.bincount(strata)
    n_drawn = np.bincount(row_strata, is_drawn, len(sizes))
    stands_for = (sizes / np.maximum(n_drawn, 1))[row_strata]
    # The rows that were not drawn weigh nothing, in a stratum of their own.
    return np.where(is_drawn, stands_for, 0.0), np.where(is_drawn, row_strata, len(sizes))


class _PlannedHits(Contrast, frozen=True, kw_only=True):
    flip_rates: FlipRates

    def difference(self, confidence: float) -> Estimate:
        value, z = self.second.value - self.first.value, critical_z(confidence)
        low = value - self.flip_rates.reach_below(z)
        high = value + self.flip_rates.mirrored.reach_below(z)
        return Estimate(value, max(low, -1.0), min(high, 1.0))

    def ratio(self, confidence: float) -> Estimate | None:
        """One plus the difference over the first, with the reach of each added in quadrature."""
        first = self.first.value
        if first <= 0:
            return None
        gap = self.difference(confidence)
        of_first = gap.value / first * critical_z(confidence) * math.sqrt(self.first.variance or 0)
        value = self.second.value / first
        below = math.hypot(gap.value - gap.low, of_first) / first
        above = math.hypot(gap.high - gap.value, of_first) / first
        return Estimate(value, max(value - below, 0.0), value + above)

    @property
    def p_score(self) -> float:
        return math.erfc(self.flip_rates.z_score() / math.sqrt(2))


def planned_contrast(whole: Tally, first: Outcomes, second: Outcomes) -> Contrast:
    """The second's whole score, as the first's plus their weighted difference on the subset.

    Its interval covers the choice of the benchmark's questions too, as that of a whole run does.
    """
    n = len(first)
    drawn = np.flatnonzero(np.asarray(first.weights))
    first, second = first.take(drawn), second.take(drawn)
    mean = whole.mean + second.tally().mean - first.tally().mean
    if whole.scale == "share":
        mean = min(max(mean, 0.0), 1.0)
    shared_variance = whole.variance or 0.0

    def estimated(variance: float) -> Tally:
        of_score = shared_variance + variance
        return replace(whole, mean=mean, variance=of_score, n=n, hits=None, spreads=())

    by_question = second.influence - first.influence
    moves = moves_of(second, by_question)
    if first.values.dtype != bool or second.values.dtype != bool:
        tally = estimated(_double_sampling_variance(whole.n, first, by_question) + moves.imagined)
        spreads = BothSpreads.of(whole, tally)
        return Contrast(whole, tally, shared_variance, spreads=spreads, moves=moves)
    flip_rates = _flip_rates(whole.n, first, second)
    # A mean of tasks goes by this variance, so it must allow for unseen flips too.
    reach = max(side.reach_below(_USUAL_Z) for side in (flip_rates, flip_rates.mirrored))
    variance = (reach / _USUAL_Z) ** 2
    moves = moves._replace(imagined=max(variance - flip_rates.variance, 0.0))
    tally = estimated(variance)
    return _PlannedHits(whole, tally, shared_variance, moves=moves, flip_rates=flip_rates)


def _flip_rates(size: int, first: Outcomes, second: Outcomes) -> FlipRates:
    """Where the weights differ within a stratum, it counts for Kish's effective size."""
    assert first.weights is not None
    assert first.strata is not None
    # A plan that was made by another score has both hits and misses in a stratum.
    kinds, kind_of = np.unique(2 * first.strata + first.values, return_inverse=True)
    weights = first.weights / first.weights.sum()
    shares = np.bincount(kind_of, weights)
    flipped = np.bincount(kind_of, weights * (first.values != second.values))
    return FlipRates(
        effects=np.where(kinds % 2, -shares, shares),
        counts=shares**2 / np.bincount(kind_of, weights**2),
        rates=flipped / shares,
        size=size,
    )


def _double_sampling_variance(size: int, first: Outcomes, moves: Floats) -> float:
    """Cochran (1977), section 12.2."""
    assert first.weights is not None
    assert first.strata is not None
    shares = first.weights / first.weights.sum()
    strata = first.strata
    within = first.variance(moves) or 0.0
    means = np.bincount(strata, moves)[strata] / np.bincount(strata, shares)[strata]
    between = float(shares @ means**2) / size
    return within + between


def planned_drop_ruled_out(
    sizes: Integers, counts: Integers, rates: Floats, confidence: float, power: float
) -> float:
    """The drop that equally good runs rule out this often. The odd strata are of hits."""
    used = counts > 0
    signs = np.where(np.arange(len(sizes)) % 2, -1, 1)
    effects = signs * sizes / sizes.sum()
    expected = FlipRates(effects[used], counts[used].astype(float), rates[used], int(sizes.sum()))
    z_power = critical_z(2 * power - 1)
    reach = expected.unlucky(z_power).reach_below(critical_z(confidence))
    return z_power * math.sqrt(expected.variance) + reach
