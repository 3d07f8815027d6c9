"""How many questions a printed score is of, which the table does not say."""

import math
from collections.abc import Sequence

from mmlu_post.catalogue.metrics import ACCURACIES
from mmlu_post.catalogue.subjects import SIZES, TEST_SIZE
from mmlu_post.catalogue.variants import stock_group, stock_task
from mmlu_post.readers.lm_eval.printed_table import Figure

_HALF_A_DIGIT = 5.1e-5
_MOST_INFERRED = 300  # Above this, several sizes fit the same four decimals.


def likely_sizes(name: str, limit: float | None) -> list[int]:
    task = stock_task(name) or stock_group(name)
    full = task.benchmark.size if task and task.subject is None else None
    parts = [full] if full else []
    if task and task.benchmark.size == TEST_SIZE:
        parts = [SIZES[task.subject]] if task.subject else list(SIZES.values())
    elif task and task.subject is None and limit:
        return []  # Its subjects' sizes are not known.
    if limit and limit >= 1 and not parts:
        return [int(limit)]
    cut = (
        n if not limit else min(n, int(limit)) if limit >= 1 else math.ceil(n * limit)
        for n in parts
    )
    return [sum(cut)] if parts else []


def size_of(figures: Sequence[Figure], likely: Sequence[int]) -> int | None:
    """An accuracy and its standard error, √(p(1 − p)/(n − 1)), give a small n away."""
    counted = (f for f in figures if f.metric in ACCURACIES or f.metric.endswith("_acc"))
    p, stderr = next(((f.value, f.stderr) for f in counted if f.stderr), (0, None))
    if not stderr or not 0 < p < 1:
        return None

    def fits(n: int) -> bool:
        share = round(p * n) / n
        error = math.sqrt(share * (1 - share) / max(n - 1, 1))
        return abs(share - p) <= _HALF_A_DIGIT and abs(error - stderr) <= _HALF_A_DIGIT

    small = list(filter(fits, range(2, _MOST_INFERRED)))
    return next(filter(fits, likely), small[0] if len(small) == 1 else None)
