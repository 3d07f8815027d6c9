"""Draw a stratified subset of a baseline's questions, and weight a candidate's answers back."""

import math

import numpy as np
from msgspec.structs import replace

from mmlu_post.stats.contrast import BothSpreads, Contrast, moves_of
from mmlu_post.stats.distributions import critical_z
from mmlu_post.stats.error import Error, Moves
from mmlu_post.stats.outcomes import Floats, Integers, Outcomes, Tally

_LEAST = 2  # Of a stratum, or it would show no variance.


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


def planned_contrast(whole: Tally, first: Outcomes, second: Outcomes) -> Contrast:
    """The second's whole score, as the first's plus their weighted difference on the subset.

    The variance is that of double sampling for stratification (Cochran, 1977, section 12.2). It is
    never below that of a whole run, and tends to it as the subset grows.
    """
    n = len(first)
    drawn = np.flatnonzero(np.asarray(first.weights))
    first, second = first.take(drawn), second.take(drawn)
    assert first.weights is not None
    assert first.strata is not None
    shares = first.weights / first.weights.sum()
    strata = first.strata
    by_question = second.influence - first.influence
    moves = moves_of(second, by_question)
    within = first.variance(by_question) or 0.0
    means = np.bincount(strata, by_question)[strata] / np.bincount(strata, shares)[strata]
    between = float(shares @ means**2) / whole.n
    variance = within + between + moves.imagined
    mean = whole.mean + second.tally().mean - first.tally().mean
    if whole.scale == "share":
        mean = min(max(mean, 0.0), 1.0)
    shared_variance = whole.variance or 0.0
    estimated = replace(
        whole, mean=mean, variance=shared_variance + variance, n=n, hits=None, spreads=()
    )
    return Contrast(
        whole,
        estimated,
        shared_variance,
        spreads=BothSpreads.of(whole, estimated),
        moves=moves,
    )


def planned_drop_ruled_out(
    sizes: Integers, counts: Integers, flip_rates: Floats, confidence: float, power: float
) -> float:
    """As `paired.drop_ruled_out`, for `planned_contrast` on strata that each flip at their rate.

    The odd strata hold the hits, so their flips are losses.
    """
    used = np.flatnonzero(counts)
    shares, counts = (sizes / sizes.sum())[used], counts[used]
    weights = shares / counts
    flip_moves = np.where(used % 2, -weights, weights)
    imagined = float(weights.max()) ** 2

    def variance_at(rates: Floats) -> float:
        within = float((shares * weights) @ (rates * (1 - rates)))
        between = float(shares @ rates**2) / int(sizes.sum())
        return within + between + imagined

    usual_rates, z_power = flip_rates[used], critical_z(2 * power - 1)
    usual_error = math.sqrt(variance_at(usual_rates))
    # The likeliest way to an unlucky result tilts each stratum's odds by the weight of its flips.
    odds = usual_rates / (1 - usual_rates) * np.exp(-z_power * flip_moves / usual_error)
    rates = odds / (1 + odds)
    flips = counts * rates
    moves = Moves(
        squares=float(flips @ flip_moves**2),
        cubes=float(flips @ flip_moves**3),
        step=float(shares @ weights),
        imagined=imagined,
    )
    error = Error(variance_at(rates), max(int(counts.sum()) - 1, 1), moves=moves)
    return -error.around(-z_power * usual_error, confidence).low
