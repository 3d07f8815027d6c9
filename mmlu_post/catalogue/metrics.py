"""What a metric's name tells, and which of a task's scores is its main one."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mmlu_post.core.scoring import Scoring

ACCURACIES = ("acc", "exact_match", "acc_norm")


class MainScore(NamedTuple):
    tasks: str  # A pattern that is searched for in a task's name, whatever its case.
    metric: str
    filter: str | None = None  # By default, the task's first.

    def fits(self, task: str, scoring: Scoring) -> bool:
        is_its_score = self.metric == scoring.metric and self.filter in (None, scoring.filter)
        return is_its_score and re.search(self.tasks, task, re.IGNORECASE) is not None


def _word(pattern: str) -> str:
    """So that "arc" fits arc_easy, and not research."""
    return f"(?<![a-z])(?:{pattern})(?![a-z])"


_FLEXIBLE = "flexible-extract"
# The first row that fits a task, and whose score the task has, gives its main score.
MAIN_SCORES = (
    # These suites have tasks named after those below, and add them all up by acc.
    MainScore("^(?:agieval|metabench)_", "acc"),
    # Their options are texts of unequal length, so their scores are quoted per character.
    MainScore("hellaswag", "acc_norm"),
    MainScore(_word("arc"), "acc_norm"),
    MainScore(_word("piqa"), "acc_norm"),
    MainScore(_word("openbookqa"), "acc_norm"),
    MainScore(_word("mathqa"), "acc_norm"),
    MainScore(_word("logiqa2?"), "acc_norm"),
    MainScore(_word("leaderboard"), "acc_norm"),
    MainScore("^(?:tur|zho)blimp", "acc_norm"),
    # By default, their prompts neither ask for nor show the form that the first filter needs.
    MainScore("^bbh_(?:cot_)?zeroshot", "exact_match", _FLEXIBLE),
    MainScore("^gpqa", "exact_match", _FLEXIBLE),
    MainScore("^gsm8k.*_zeroshot", "exact_match", _FLEXIBLE),
    MainScore("^mmlu_flan_cot_zeroshot", "exact_match", _FLEXIBLE),
    MainScore("^(?:afri)?mgsm", "exact_match", _FLEXIBLE),
    # Their first score is a by-product: the task is there for this one.
    MainScore("self_consistency", "exact_match", "maj@64"),
    MainScore("minerva", "math_verify"),
    MainScore("^(?:xquad|mlqa|tydiqa)", "f1"),
    MainScore("^pile_(?!10k)", "bits_per_byte"),
    MainScore("^crows_pairs", "pct_stereotype"),
    MainScore("^chartqa", "relaxed_accuracy"),
    MainScore("^longproc", "score"),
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
# Each reads the same replies as its strict twin, and takes an answer in more forms.
_LENIENT_METRICS = {"exact_match": "math_verify", "exact_match_original": "exact_match"}
_STRICT_FILTER = re.compile("strict|^remove_whitespace$")
_NO_SHARE = re.compile(
    r"mcc|bleu(?!_acc)|chrf|^ter$|bits|brier|loss|likelihood|diff|_max$|pearson|spearman|perplex"
)
_LOWER_IS_BETTER = re.compile(r"perplexity|^ppl$|bits_per|brier|loss|^(?:ter|wer|cer)$|error")


def main_score(task: str, offered: Sequence[Scoring]) -> Scoring:
    """Without a row, it is under the first filter that is offered."""
    for row in MAIN_SCORES:
        for scoring in offered:
            if row.fits(task, scoring):
                return scoring
    first_filter = offered[0].filter
    metrics = [scoring.metric for scoring in offered if scoring.filter == first_filter]
    return Scoring(_usual_metric(metrics), first_filter)


def _usual_metric(offered: Sequence[str]) -> str:
    for metric in _USUAL_METRICS:
        if metric in offered:
            return metric
    if all(map(is_a_length, offered)):
        return min(offered, key=int)  # As lm-eval's group of RULER has it.
    return offered[0]


def lenient_twin(strict: Scoring, offered: Sequence[Scoring]) -> Scoring | None:
    """The score that credits what this one does, and right answers in other forms too."""
    is_strict_filter = _STRICT_FILTER.search(strict.filter or "") is not None
    for scoring in offered:
        if scoring == (_LENIENT_METRICS.get(strict.metric), strict.filter):
            return scoring
        is_flexible = "flexible" in (scoring.filter or "")
        if is_strict_filter and is_flexible and scoring.metric == strict.metric:
            return scoring
    return None


def is_a_length(metric: str) -> bool:
    """RULER has a metric for each length of context, and each question counts in one of them."""
    return metric.isdecimal() and len(metric) < 10


def is_not_run(metric: str, score: object) -> bool:
    """Whether a task's score is RULER's mark for a length that no question had."""
    return score == -1 and is_a_length(metric)


def counts_in(metric: str, score: object) -> bool:
    """Whether a question with this score does. Under RULER's other lengths it has none, or -1."""
    return score not in (None, -1) or not is_a_length(metric)


def may_be_a_share(metric: str) -> bool:
    """Some scores are no percentages, although they can lie between 0 and 1."""
    return _NO_SHARE.search(metric) is None


def is_an_accuracy(metric: str) -> bool:
    """By its name, a share of right answers, which lm-eval gives as at most 1."""
    return (
        re.fullmatch(r"acc(_\w+)?|\w+_acc|exact_match|math_verify|mc[12]|pass(@|_at_)1", metric)
        is not None
    )


def is_out_of_100(task: str, metric: str) -> bool:
    """Of the stock tasks that are Python classes, and so list no metrics in their configs."""
    return task.startswith(("squadv2", "squad2", "scrolls_")) and metric not in ACCURACIES


def is_better_when_higher(metric: str) -> bool:
    """For logs that do not say."""
    return _LOWER_IS_BETTER.search(metric) is None


def filter_rank(name: str | None) -> int:
    """For logs that do not keep the order of a task's filters. Tasks list the strict one first."""
    return 0 if name and "strict" in name else 1
