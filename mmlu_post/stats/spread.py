"""How far the runs of a pool differ."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple


class Spread(NamedTuple):
    deviations: tuple[float, ...]  # Of each run's mean from the pool's.
    noise: float  # The part of `variance` that the scatter of the questions holds too.

    @classmethod
    def of(cls, means: Sequence[float], beyond_noise: float) -> "Spread":
        """`beyond_noise` is what `reruns.run_variance` finds."""
        centre = fmean(means) if len(set(means)) > 1 else means[0]
        deviations = tuple(mean - centre for mean in means)
        return cls(deviations, max(cls(deviations, 0.0).variance - beyond_noise, 0.0))

    @property
    def n_runs(self) -> int:
        return len(self.deviations)

    @property
    def variance(self) -> float:
        """Of the mean of the runs, if the questions are taken as given."""
        squares = math.fsum(deviation**2 for deviation in self.deviations)
        return squares / (self.n_runs - 1) / self.n_runs

    def times(self, factor: float) -> "Spread":
        deviations = tuple(factor * deviation for deviation in self.deviations)
        return Spread(deviations, factor**2 * self.noise)


# Empty for a single run. A mean over tasks has one for each size of pool among them.
Spreads = tuple[Spread, ...]


def vary(spreads: Spreads) -> bool:
    return any(spread.variance for spread in spreads)


def of_one_run(spreads: Spreads) -> Spreads:
    """For a single run that varies as the runs of this pool do."""
    return tuple(spread.times(math.sqrt(spread.n_runs)) for spread in spreads)


def weighted_sum(parts: Iterable[Spreads], weights: Iterable[float]) -> Spreads:
    """Run by run, since what moves one task or subject in a run may move them all."""
    by_size = defaultdict(list)
    for spreads, weight in zip(parts, weights, strict=True):
        for spread in spreads:
            by_size[spread.n_runs].append(spread.times(weight))
    return tuple(_summed(spreads) for spreads in by_size.values())


def _summed(spreads: Sequence[Spread]) -> Spread:
    by_run = zip(*(spread.deviations for spread in spreads), strict=True)
    return Spread(tuple(map(math.fsum, by_run)), math.fsum(spread.noise for spread in spreads))
