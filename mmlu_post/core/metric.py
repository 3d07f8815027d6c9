"""What a score measures: how its samples add up, which way is up, and how it reads."""

import math
from typing import Literal

from msgspec import Struct

from mmlu_post.phrases import percent
from mmlu_post.stats.contrast import Contrast
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.outcomes import Scale

Unit = Literal["share", "perplexity", "plain"]
_SCALES: dict[Unit, Scale] = {"share": "share", "perplexity": "log", "plain": "plain"}


def same_score(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=1e-6, abs_tol=6e-5)  # Some are saved with four decimals.


class Metric(Struct, frozen=True):
    """By default, an accuracy. Audits store it, so new fields need defaults."""

    # A sample has one value, a list of them, or a numerator and a denominator. What is "reported"
    # cannot be rebuilt from samples.
    kind: Literal["mean", "list", "ratio", "reported"] = "mean"
    unit: Unit = "share"
    higher_is_better: bool = True

    @property
    def scale(self) -> Scale:
        return _SCALES[self.unit]

    @property
    def is_accuracy(self) -> bool:
        """Or like one: a percentage with an interval, of which more is better."""
        return self.unit == "share" and self.kind != "reported" and self.higher_is_better

    def oriented(self, change: Estimate) -> Estimate:
        """So that better is above 0."""
        if self.higher_is_better:
            return change
        return Estimate(-change.value, low=-change.high, high=-change.low)

    def gain(self, contrast: Contrast, confidence: float) -> Estimate | None:
        """What limits are held against: a share's difference, or else the relative change."""
        if self.unit == "share":
            return self.oriented(contrast.difference(confidence))
        ratio = contrast.ratio(confidence)
        if ratio is None:
            return None
        return self.oriented(Estimate(ratio.value - 1, ratio.low - 1, ratio.high - 1))

    def recovery(self, contrast: Contrast, confidence: float) -> Estimate | None:
        """The share of the first score that the second keeps. A doubled perplexity keeps half."""
        ratio = contrast.ratio(confidence)
        if ratio is None or self.higher_is_better:
            return ratio
        bounds = (ratio.value, ratio.high, ratio.low)
        return Estimate(*(math.inf if bound <= 0 else 1 / bound for bound in bounds))

    def text(self, score: float, digits: int = 1) -> str:
        if math.isnan(score):
            return "–"
        return percent(score, digits) if self.unit == "share" else self.number(score, score, digits)

    def number(self, figure: float, score: float, digits: int = 1, sign: str = "") -> str:
        """A bound or a difference, with as many digits as the score that it goes with."""
        if self.unit == "share":
            return f"{100 * figure:{sign}.{digits}f}"
        if abs(score) < 2:
            decimals = digits + 2
        elif abs(score) < 100:
            decimals = digits + 1
        else:
            decimals = digits - 1
        return f"{figure:{sign},.{decimals}f}" if abs(figure) < 1e7 else f"{figure:{sign}.2e}"

    def limit(self, fraction: float, digits: int | None = None) -> str:
        """A gain or a loss, in words."""
        form = "g" if digits is None else f".{digits}f"
        number = format(100 * fraction, form)
        if self.unit != "share":
            return f"{number}%"
        return "1 point" if number == "1" else f"{number} points"
