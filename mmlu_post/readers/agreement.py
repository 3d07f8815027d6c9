"""Whether calls with the same settings score alike enough to be of one model."""

import math
from collections.abc import Sequence

from mmlu_post.core.findings import Finding, warning
from mmlu_post.core.run import Settings, default_name
from mmlu_post.phrases import listed, percent

# Reruns agree within three standard errors, if rounding flips this share of the answers.
_ROUNDING_FLIP_RATE = 0.05
_STANDARD_ERRORS = 3


def scores_disagree(
    settings: Settings, scored: Sequence[tuple[float, str]], n: int
) -> Finding | None:
    """From accuracies on the same n questions, each with when it was had."""
    accuracies = [accuracy for accuracy, _ in scored]
    low = min(accuracies)
    high = max(accuracies)
    flip_rate = _ROUNDING_FLIP_RATE
    if _samples_its_replies(settings):
        # At worst the two runs' hits are independent of each other.
        flip_rate = max(flip_rate, low + high - 2 * low * high)
    if high - low <= _STANDARD_ERRORS * math.sqrt(flip_rate / n):
        return None
    scores = [f"{percent(accuracy)} {when}" for accuracy, when in scored]
    return warning(
        "reruns_disagree",
        f"Runs of {default_name(settings)} with the same settings score too differently "
        f"to be of one model: {listed(scores, 4)}. A server may have answered with several models "
        "under one name. Choose with --run TIME, and name them with --name; or, if it is one "
        "model, pass --pool.",
        voids_score=True,
    )


def _samples_its_replies(settings: Settings) -> bool:
    generation = settings.generation or {}
    return bool(generation.get("do_sample", True) and generation.get("temperature"))
