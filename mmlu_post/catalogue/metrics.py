"""What a metric's name tells, and which of a task's metrics people publish."""

import re
from collections.abc import Sequence
from typing import NamedTuple

ACCURACIES = ("acc", "exact_match", "acc_norm")


class MainScore(NamedTuple):
    tasks: str  # A pattern that is searched for in a task's name, whatever its case.
    metric: str
    filter: str | None = None  # By default, the task's first.

    def fits(self, task: str) -> bool:
        return re.search(self.tasks, task, re.IGNORECASE) is not None


def _word(pattern: str) -> str:
    """So that "arc" fits arc_easy, and not research."""
    return f"(?<![a-z])(?:{pattern})(?![a-z])"


# The first row that fits a task, and whose metric the task has, gives its main score.
MAIN_SCORES = (
    # Their options are texts of unequal length, so their scores are quoted per character.
    MainScore("hellaswag", "acc_norm"),
    MainScore(_word("arc"), "acc_norm"),
    MainScore(_word("piqa"), "acc_norm"),
    MainScore(_word("openbookqa"), "acc_norm"),
    MainScore(_word("mathqa"), "acc_norm"),
    MainScore(_word("logiqa2?"), "acc_norm"),
    MainScore(_word("leaderboard"), "acc_norm"),
)
# For a task without a row, the first of these that it has.
_USUAL_METRICS = (
    *ACCURACIES,
    "prompt_level_strict_acc",
    "word_perplexity",
    "f1",
    "bleu_acc",
    "pass@1",
    "pass_at_1",
    "bleu",
)
_NO_SHARE = re.compile(
    r"mcc|bleu(?!_acc)|chrf|^ter$|bits|brier|loss|likelihood|diff|_max$|pearson|spearman|perplex"
)
_LOWER_IS_BETTER = re.compile(r"perplexity|^ppl$|bits_per|brier|loss|^(?:ter|wer|cer)$|error")


def published_metric(task: str, offered: Sequence[str]) -> str:
    """Which of the metrics that a task offers is its main score."""
    for row in MAIN_SCORES:
        if row.metric in offered and row.fits(task):
            return row.metric
    for metric in _USUAL_METRICS:
        if metric in offered:
            return metric
    return offered[0]


def main_filter(task: str, offered: Sequence[str | None]) -> str | None:
    """Which of the filters that a task offers its main score is under. None takes its first."""
    for row in MAIN_SCORES:
        if row.filter and row.filter in offered and row.fits(task):
            return row.filter
    return None


def may_be_a_share(metric: str) -> bool:
    """Some scores are no percentages, although they can lie between 0 and 1."""
    return _NO_SHARE.search(metric) is None


def is_better_when_higher(metric: str) -> bool:
    """For logs that do not say."""
    return _LOWER_IS_BETTER.search(metric) is None


def filter_rank(name: str | None) -> int:
    """For logs that do not keep the order of a task's filters. Tasks list the strict one first."""
    return 0 if name and "strict" in name else 1
