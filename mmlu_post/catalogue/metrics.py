"""What a metric's name tells, and which of a task's metrics people publish."""

import re
from collections.abc import Sequence

ACCURACIES = ("acc", "exact_match", "acc_norm")
_PUBLISHED = (
    *ACCURACIES,
    *("prompt_level_strict_acc", "word_perplexity", "f1", "bleu_acc", "pass@1", "pass_at_1"),
    "bleu",
)
# Their options are texts of unequal length, so their scores are quoted per character.
_BY_LENGTH = re.compile(
    r"(?i)hellaswag|(?<![a-z])(?:arc|piqa|openbookqa|mathqa|logiqa2?|leaderboard)(?![a-z])"
)
_NO_SHARE = re.compile(
    r"mcc|bleu(?!_acc)|chrf|^ter$|bits|brier|loss|likelihood|diff|_max$|pearson|spearman|perplex"
)
_LOWER_IS_BETTER = re.compile(r"perplexity|^ppl$|bits_per|brier|loss|^(?:ter|wer|cer)$|error")


def published_metric(task: str, offered: Sequence[str]) -> str:
    order = ("acc_norm", *_PUBLISHED) if _BY_LENGTH.search(task) else _PUBLISHED
    return next((name for name in order if name in offered), offered[0])


def may_be_a_share(metric: str) -> bool:
    """Some scores are no percentages, although they can lie between 0 and 1."""
    return _NO_SHARE.search(metric) is None


def is_better_when_higher(metric: str) -> bool:
    """For logs that do not say."""
    return _LOWER_IS_BETTER.search(metric) is None


def filter_rank(name: str | None) -> int:
    """For logs that do not keep the order of a task's filters. Tasks list the strict one first."""
    return 0 if name and "strict" in name else 1
