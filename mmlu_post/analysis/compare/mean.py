"""What one candidate's tasks add up to."""

import math
from collections.abc import Sequence

from msgspec import Struct

from mmlu_post.analysis.compare.figures import Figures, figures_of, verdict_on
from mmlu_post.analysis.compare.task import TaskComparison
from mmlu_post.analysis.verdict import Verdict, kind_of
from mmlu_post.core.metric import Metric
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.means import mean_contrast
from mmlu_post.stats.paired import exact_p


class FlipCount(Struct, frozen=True):
    """Over all tasks whose hits are paired."""

    lost: int
    gained: int
    p_exact: float


class Mean(Struct, frozen=True):
    figures: Figures | None  # None if no task is a share.
    verdict: Verdict
    recovery: Estimate | None  # The candidate's mean over the baseline's.
    flips: FlipCount | None


def mean_of(tasks: Sequence[TaskComparison], tie: float, confidence: float) -> Mean:
    shares = [task for task in tasks if task.in_mean]
    if not shares:
        return Mean(None, _summed_up(tasks), None, None)
    contrast = mean_contrast([task.contrast for task in shares])
    figures = figures_of(contrast, Metric(), tie, confidence)
    test = shares[0].verdict.test if len(shares) == 1 else "student"
    verdict = verdict_on(figures, test, void=any(task.verdict.void for task in shares))
    return Mean(figures, verdict, contrast.ratio(confidence), _flips(shares))


def _summed_up(tasks: Sequence[TaskComparison]) -> Verdict:
    """Scores that cannot be averaged, such as perplexities, have moved if all that did agree."""
    kinds = {task.verdict.kind for task in tasks}
    is_close = kinds == {"tie"}
    kind = kind_of(("better" in kinds) - ("worse" in kinds), is_close=is_close)
    # The surest task's, so that more candidates still take more evidence.
    p = min((task.p_holm for task in tasks if task.verdict.kind == kind), default=math.nan)
    void = any(task.verdict.void for task in tasks)
    return Verdict(kind=kind, for_pair=kind, test="student", p=p, is_close=is_close, void=void)


def _flips(tasks: Sequence[TaskComparison]) -> FlipCount | None:
    agreements = [task.contrast.agreement for task in tasks if task.contrast.agreement]
    if not agreements:
        return None
    lost = sum(agreement.lost for agreement in agreements)
    gained = sum(agreement.gained for agreement in agreements)
    return FlipCount(lost, gained, exact_p(lost, gained))
