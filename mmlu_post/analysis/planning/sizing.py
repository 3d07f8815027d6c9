"""The limit that so many questions can support, for a candidate that is as good as its baseline."""

from typing import NamedTuple

import numpy as np

from mmlu_post.analysis.planning.recipe import Frame
from mmlu_post.stats.distributions import critical_z
from mmlu_post.stats.paired import drop_ruled_out, size_to_rule_out
from mmlu_post.stats.planning import allocate, planned_drop_ruled_out

POWER = 0.8  # How often such a candidate should pass the whole gate.
USUAL_FLIP_RATE = 0.05  # Between that of an 8-bit and a 4-bit copy.
_BAND_FLIP_RATES = (0.40, 0.23, 0.07, 0.012, 0.0, 0.0)


class Sizing(NamedTuple):
    confidence: float
    power: float  # How often one task should pass.

    @classmethod
    def for_gate(cls, confidence: float, n_tasks: int) -> "Sizing":
        """So that all of these independent tasks pass together with `POWER`."""
        return cls(confidence, POWER ** (1 / max(n_tasks, 1)))

    def of_error(self, error: float) -> float:
        """For a difference with this standard error."""
        return (critical_z(self.confidence) + critical_z(2 * self.power - 1)) * error

    def of_hits(self, n: int, flip_rate: float = USUAL_FLIP_RATE) -> float:
        return drop_ruled_out(flip_rate, n, self.confidence, self.power)

    def of_plan(self, frame: Frame, n: int) -> float:
        """For n of the baseline's questions. All of them are no plan, and go by their own test."""
        sizes = frame.sizes
        if n >= sizes.sum():
            return self.of_hits(n)
        if frame.has_bands:
            rates = np.repeat(_BAND_FLIP_RATES, 2)
        else:
            rates = np.minimum(USUAL_FLIP_RATE / 2 * sizes.sum() / np.maximum(sizes, 1), 0.5)
        counts = allocate(sizes, frame.rates, n)
        return planned_drop_ruled_out(sizes, counts, rates, self.confidence, self.power)

    def hits_needed(self, max_drop: float, flip_rate: float) -> int:
        return size_to_rule_out(max_drop, flip_rate, self.confidence, self.power)
