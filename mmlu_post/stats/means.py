"""The plain mean of figures from independent sets of questions, such as a suite's tasks."""

import math
from collections.abc import Sequence

from mmlu_post.stats.contrast import BothSpreads, Contrast, contrast_with_variance
from mmlu_post.stats.error import Moves
from mmlu_post.stats.outcomes import mean_of
from mmlu_post.stats.spread import weighted_sum


def mean_contrast(parts: Sequence[Contrast]) -> Contrast:
    """Of shares. On paired hits it is McNemar's test, with each flip weighted by 1/n."""
    if len(parts) == 1:
        return parts[0]
    first = mean_of([part.first for part in parts])
    second = mean_of([part.second for part in parts])
    # One imagined flip, where it weighs most, keeps a handful of flips from claiming certainty.
    sizes = (part.first.n for part in parts if part.agreement or not part.variance)
    imagined = max((1 / n**2 for n in sizes if n), default=0)
    variance = (math.fsum(part.variance for part in parts) + imagined) / len(parts) ** 2
    weights = [1 / len(parts)] * len(parts)
    spreads = BothSpreads(
        weighted_sum((part.spreads.first for part in parts), weights),
        weighted_sum((part.spreads.second for part in parts), weights),
    )
    summed = Moves.summed([part.moves for part in parts])
    moves = summed._replace(imagined=summed.imagined + imagined).times(1 / len(parts))
    return contrast_with_variance(first, second, variance, spreads, moves)


def simultaneous(confidence: float, count: int) -> float:
    """The level at which this many intervals all hold, by Bonferroni's inequality."""
    return 1 - (1 - confidence) / max(count, 1)
