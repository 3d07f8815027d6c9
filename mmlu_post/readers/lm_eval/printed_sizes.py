"""How many questions a printed score is of, which the table does not say."""

import math
from collections.abc import Sequence

from mmlu_post.catalogue.metrics import ACCURACIES
from mmlu_post.catalogue.subjects import SIZES, TEST_SIZE
from mmlu_post.catalogue.variants import stock_group, stock_task
from mmlu_post.readers.lm_eval.printed_table import Figure

_HALF_A_DIGIT = 5.1e-5
_MOST_INFERRED = 300  # Above this, several sizes fit the same four decimals.


def likely_size(name: str, limit: float | None) -> int | None:
    """From what we know of the task or the group, and from --limit."""
    task = stock_task(name) or stock_group(name)
    if task and task.benchmark.size == TEST_SIZE:
        subject_sizes = [SIZES[task.subject]] if task.subject else SIZES.values()
        return sum(_under_limit(size, limit) for size in subject_sizes)
    if task and task.subject is None:
        # A limit is for each subject, and their sizes are not known.
        return None if limit else task.benchmark.size
    return int(limit) if limit and limit >= 1 else None


def _under_limit(size: int, limit: float | None) -> int:
    if not limit:
        return size
    return min(size, int(limit)) if limit >= 1 else math.ceil(size * limit)


def size_of(figures: Sequence[Figure], likely: int | None) -> int | None:
    """An accuracy and its standard error, √(p(1 − p)/(n − 1)), give a small n away."""
    for figure in figures:
        is_accuracy = figure.metric in ACCURACIES or figure.metric.endswith("_acc")
        if is_accuracy and figure.stderr:
            return _size_that_fits(figure.value, figure.stderr, likely)
    return None


def _size_that_fits(accuracy: float, stderr: float, likely: int | None) -> int | None:
    if not 0 < accuracy < 1:
        return None

    def fits(n: int) -> bool:
        share = round(accuracy * n) / n
        error = math.sqrt(share * (1 - share) / max(n - 1, 1))
        return abs(share - accuracy) <= _HALF_A_DIGIT and abs(error - stderr) <= _HALF_A_DIGIT

    if likely is not None and fits(likely):
        return likely
    small_sizes = [n for n in range(2, _MOST_INFERRED) if fits(n)]
    return small_sizes[0] if len(small_sizes) == 1 else None
