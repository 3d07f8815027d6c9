"""Whether calls with the same settings score alike enough to be of one model."""

import math
from collections.abc import Sequence

from mmlu_post.core.findings import Finding, warning
from mmlu_post.core.run import Settings, default_name
from mmlu_post.phrases import listed, percent
from mmlu_post.stats.distributions import critical_z

_ROUNDING_FLIP_RATE = 0.05  # The share of the answers that rounding may flip.
_CONFIDENCE = 0.9973  # Three standard errors, for two runs.


def scores_disagree(
    settings: Settings, scored: Sequence[tuple[float, str]], n: int
) -> Finding | None:
    """From accuracies on the same n questions, each with when it was had."""
    accuracies = [accuracy for accuracy, _ in scored]
    low = min(accuracies)
    high = max(accuracies)
    # At least as many answers flipped as the scores differ by. On few questions that is the most.
    flip_rate = max(_ROUNDING_FLIP_RATE, high - low)
    if _replies_may_vary(settings):
        # At worst the two runs' hits are independent of each other.
        flip_rate = max(flip_rate, low + high - 2 * low * high)
    # The best and the worst of many runs lie further apart than any two.
    n_pairs = math.comb(len(scored), 2)
    standard_errors = critical_z(1 - (1 - _CONFIDENCE) / n_pairs)
    if high - low <= standard_errors * math.sqrt(flip_rate / n):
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


def _replies_may_vary(settings: Settings) -> bool:
    """Only transformers' greedy decoding is known to repeat itself.

    A server may sample whatever it is told, and an engine's batches change from run to run. After
    one other token, a long reply is a new draw.
    """
    generation = settings.generation
    if not generation:
        return False
    samples = generation.get("do_sample") or generation.get("temperature")
    return bool(samples) or settings.backend != "hf"
