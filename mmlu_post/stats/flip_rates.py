"""A difference of paired hits that were drawn by strata, in each of which answers flip one way.

It is a linear combination of binomial rates, with a score interval that is corrected for
continuity. As in Tango's (1998) interval, a bound goes by the variance at the likeliest rates that
would give it. So a stratum that was drawn thinly counts even if it shows no flip, which a variance
from the sample alone would overlook.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mmlu_post.stats.outcomes import Floats, Mask

_LEAST_LOG_MULTIPLIER, _LOG_SPAN = -12.0, 32.0
_GRID, _ROUNDS = np.arange(1, 65), 5


class FlipRates(NamedTuple):
    """Each array has an entry a stratum."""

    effects: Floats  # Its share of the questions, below 0 if its flips are losses.
    counts: Floats  # Of the questions that were drawn.
    rates: Floats
    size: int  # The questions that these were drawn from.

    @property
    def difference(self) -> float:
        return float(self.effects @ self.rates)

    @property
    def mirrored(self) -> "FlipRates":
        return self._replace(effects=-self.effects)

    @property
    def variance(self) -> float:
        return float(self._variances(self.rates).sum()) + self._between_strata

    def reach_below(self, z: float) -> float:
        """From the difference to its lower bound. The upper one is that of the `mirrored`."""
        multiplier = _largest(lambda multipliers: self._statistics(multipliers) <= z)
        return float(self._reaches(multiplier, z)[0])

    def z_score(self) -> float:
        """The z at which a bound just reaches 0."""
        side = self if self.difference > 0 else self.mirrored

        def stay_above_zero(multipliers: Floats) -> Mask:
            return side._reaches(multipliers, side._statistics(multipliers)) < side.difference

        return float(side._statistics(_largest(stay_above_zero))[0])

    def _statistics(self, multipliers: Floats) -> Floats:
        """Those of the score test, against the likeliest rates under each multiplier."""
        variances = self._variances(self._likeliest(multipliers[:, None]))
        return np.asarray(multipliers * np.sqrt(variances.sum(axis=1)))

    def _reaches(self, multipliers: Floats, z: float | Floats) -> Floats:
        rates = self._likeliest(multipliers[:, None])
        within = self.difference - rates @ self.effects
        reaches = np.sqrt(within**2 + z**2 * self._between_strata)
        return np.asarray(reaches + self._one_flip(rates) / 2)

    def unlucky(self, z: float) -> "FlipRates":
        """The likeliest draw whose difference is z standard errors too low."""
        error = math.sqrt(self._variances(self.rates).sum())
        return self._replace(rates=self._likeliest(z / error)) if error and z else self

    def _likeliest(self, multiplier: float | Floats) -> Floats:
        """With this Lagrange multiplier on the difference, each rate is the root of a quadratic."""
        pull = multiplier * self.effects / self.counts
        linear = 1 + pull
        root = np.sqrt(np.maximum(linear**2 - 4 * pull * self.rates, 0))
        # Two forms of one root, each for where it loses no digits.
        with np.errstate(divide="ignore", invalid="ignore"):
            rates = np.where(
                linear > 0, 2 * self.rates / (linear + root), (linear - root) / (2 * pull)
            )
        return np.minimum(rates, 1.0)

    def _variances(self, rates: Floats) -> Floats:
        return self.effects**2 * rates * (1 - rates) / self.counts

    def _one_flip(self, rates: Floats) -> Floats:
        """What it weighs in the strata that make up the variance, for each row of rates."""
        variances = self._variances(rates) + 1e-300  # Where there is none, all count alike.
        weights = np.abs(self.effects) / self.counts
        return np.asarray(variances @ weights / variances.sum(axis=1))

    @property
    def _between_strata(self) -> float:
        """Other questions would fill the strata otherwise (Cochran, 1977, section 12.2)."""
        means = np.sign(self.effects) * self.rates
        return float(np.abs(self.effects) @ (means - self.difference) ** 2) / self.size


def _largest(holds: Callable[[Floats], Mask]) -> Floats:
    """The largest multiplier for which this holds, as an array of one."""
    low, span = _LEAST_LOG_MULTIPLIER, _LOG_SPAN
    for _ in range(_ROUNDS):  # Each narrows the search to one step of a grid.
        span /= len(_GRID)
        low += span * int(np.count_nonzero(holds(np.exp(low + span * _GRID))))
    return np.exp([low])
