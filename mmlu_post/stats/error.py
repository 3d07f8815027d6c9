"""The error of a figure, from the choice of the questions and from the runs of any pools."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from mmlu_post.stats.distributions import critical_t, student_p, t_with_p
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.spread import Spreads, vary

_LEAST_LOG_P = -230.0  # That of about 1e-100.
_BISECTIONS = 48


class Moves(NamedTuple):
    """Of what each question adds to a difference."""

    squares: float = 0.0
    cubes: float = 0.0
    step: float = 0.0  # What one more question could add.
    imagined: float = 0.0  # The part of the variance that is there for the moves that were missed.

    @classmethod
    def summed(cls, parts: Sequence["Moves"]) -> "Moves":
        return cls(
            squares=math.fsum(part.squares for part in parts),
            cubes=math.fsum(part.cubes for part in parts),
            step=max(part.step for part in parts),
            imagined=math.fsum(part.imagined for part in parts),
        )

    def times(self, factor: float) -> "Moves":
        return Moves(
            squares=factor**2 * self.squares,
            cubes=factor**3 * self.cubes,
            step=factor * self.step,
            imagined=factor**2 * self.imagined,
        )

    def growth(self, direction: float) -> float:
        """How fast the variance grows as the truth lies further up (+1) or down (−1).

        A sample with too few of the large losses shows too little variance as well. Tilting it
        towards them raises the variance by the third cumulant over the second, here with one more
        step that way. On losses of one step alone, that gives the score interval of their count.
        """
        squares = self.squares + self.step**2
        cubes = direction * self.cubes + self.step**3
        return max(cubes / squares, 0.0) if squares else 0.0


class Error(NamedTuple):
    """Each source gets Student's t at its own degrees of freedom, and they add up in squares.

    That covers whatever the true spreads are (Banerjee, 1960). One t at Satterthwaite's degrees of
    freedom does not, since runs that happen to agree would count as many.
    """

    variance: float  # By the scatter of the questions.
    df: float
    spreads: Spreads = ()
    moves: Moves = Moves()

    @property
    def standard(self) -> float:
        return math.sqrt(self._of_questions + sum(spread.variance for spread in self.spreads))

    def margin(self, confidence: float) -> float:
        """With the variance that the sample shows."""
        if not vary(self.spreads):
            return critical_t(confidence, self.df) * self.standard
        return self._margin_with(1 - confidence, self._of_questions)

    def around(self, value: float, confidence: float) -> Estimate:
        """As in a score interval, a bound goes by the variance that would hold there, if more."""
        margin, t = self.margin(confidence), critical_t(confidence, self.df)
        as_seen = math.sqrt(max(margin**2 - t * t * self._imagined, 0.0))
        down, up = (t * t * self.moves.growth(direction) / 2 for direction in (-1, 1))
        below = max(margin, down + math.hypot(down, as_seen))
        above = max(margin, up + math.hypot(up, as_seen))
        return Estimate(value, value - below, value + above)

    def p(self, gap: float) -> float:
        """Two-sided: that at which the interval `around` the gap ends at 0."""
        if not self.standard:
            return 0.0 if gap else 1.0
        grown = abs(gap) * self.moves.growth(-math.copysign(1, gap))
        at_zero = self._of_questions + max(grown - self._imagined, 0.0)
        if math.isnan(at_zero) or not vary(self.spreads):
            return student_p(gap / math.sqrt(at_zero), self.df)
        too_low, too_high = _LEAST_LOG_P, 0.0
        for _ in range(_BISECTIONS):
            middle = (too_low + too_high) / 2
            if self._margin_with(math.exp(middle), at_zero) > abs(gap):
                too_low = middle
            else:
                too_high = middle
        return math.exp(too_high)

    @property
    def _of_questions(self) -> float:
        """Without the runs' noise, which their spreads count."""
        noise = sum(min(spread.noise, spread.variance) for spread in self.spreads)
        return max(self.variance - noise, 0.0)

    @property
    def _imagined(self) -> float:
        return min(self.moves.imagined, self._of_questions)

    def _margin_with(self, p: float, of_questions: float) -> float:
        margins = [t_with_p(p, self.df) * math.sqrt(of_questions)]
        for spread in self.spreads:
            margins.append(t_with_p(p, spread.n_runs - 1) * math.sqrt(spread.variance))
        return math.hypot(*margins)
