"""Draw a stratified subset of a baseline's questions, and weight a candidate's answers back."""

import numpy as np
from msgspec.structs import replace

from mmlu_post.stats.contrast import Contrast, imagined_move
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
    moves = second.influence - first.influence
    within = first.variance(moves) or 0.0
    means = np.bincount(strata, moves)[strata] / np.bincount(strata, shares)[strata]
    between = float(shares @ means**2) / whole.n
    variance = within + between + imagined_move(second, moves) ** 2 + first.between_runs.variance
    mean = whole.mean + second.tally().mean - first.tally().mean
    if whole.scale == "share":
        mean = min(max(mean, 0.0), 1.0)
    shared_variance = whole.variance or 0.0
    estimated = replace(whole, mean=mean, variance=shared_variance + variance, n=n, hits=None)
    return Contrast(whole, estimated, covariance=shared_variance)


def expected_variance(sizes: Integers, counts: Integers, flip_rates: Floats) -> float:
    """What `planned_contrast` finds for hits, if each stratum flips at its rate."""
    used = counts > 0
    shares, rates, counts = (sizes / sizes.sum())[used], flip_rates[used], counts[used]
    within = float(shares**2 @ (rates * (1 - rates) / counts))
    between = float(shares @ rates**2) / int(sizes.sum())
    imagined_flip = float((shares / counts).max())
    return within + between + imagined_flip**2
