"""What a results file reports of each task: its score, and how many questions were asked."""

import math
import re
from collections.abc import Sequence
from statistics import mode
from typing import NamedTuple

from mmlu_post.catalogue.metrics import is_a_length, main_score
from mmlu_post.catalogue.subjects import SIZES, TEST_SIZE
from mmlu_post.catalogue.variants import Task
from mmlu_post.core.run import TaskReport
from mmlu_post.core.scoring import Scoring
from mmlu_post.readers.lengths import of_one_length
from mmlu_post.readers.lm_eval.results_file import Results, number
from mmlu_post.readers.source import Reported

# With --samples, these claim to have scored every question.
_OVERSTATING_VERSIONS = re.compile(r"0\.4\.(9|10|11)\b")


class _Limit(NamedTuple):
    """What a results file tells of --limit."""

    value: float | None  # A count, or a fraction if below 1. None if there was no limit.
    commonest_count: int | None  # Among the tasks whose counts are known.


def task_reports(results: Results, tasks: Sequence[Task], scoring: Scoring) -> list[TaskReport]:
    counts = [_count(results, str(task.name), scoring) for task in tasks]
    limit = _limit(results, tasks, counts) if None in counts else None
    reports = []
    for task, n in zip(tasks, counts, strict=True):
        name = str(task.name)
        size = _positive(results.n_samples.get(name, {}).get("original"))
        # What a printed table leaves open has been tried already, with room for its rounding.
        is_open = n is None and not results.is_printed
        if is_open and task.name == task.family and not size:
            n = _count_of_whole_group(results, name, scoring, task.benchmark.size)
        elif is_open and limit and _on_test(results, name):
            n = _count_under_limit(task, size, limit)
        accuracy = results.score(name, scoring)
        stderr = results.stderr(name, scoring)
        report = TaskReport(name, task.subject, accuracy, n, size, stderr)
        reports.append(_of_one_length(results, report) if is_a_length(scoring.metric) else report)
    return reports


def _of_one_length(results: Results, report: TaskReport) -> TaskReport:
    n_lengths = len({scoring.metric for scoring in results.scorings(report.task)})
    return of_one_length(report, n_lengths)


def reported_accuracy(results: Results, tasks: Sequence[Task]) -> Reported | None:
    """Over these tasks, by their main score."""
    scorings = results.scorings(str(tasks[0].name))
    if not scorings:
        return None
    hits = []
    n = 0
    for report in task_reports(results, tasks, main_score(str(tasks[0].name), scorings)):
        if report.accuracy is None or not report.n:
            continue
        if not 0 <= report.accuracy <= 1:
            return None
        hits.append(report.accuracy * report.n)
        n += report.n
    return Reported(sum(hits) / n, n) if n else None


def _count(results: Results, task: str, scoring: Scoring) -> int | None:
    """How many samples the harness scored."""
    counts = results.n_samples.get(task, {})
    stated = _positive(counts.get("effective") or results.results.get(task, {}).get("sample_len"))
    claims_all = stated == counts.get("original")
    is_doubtful = claims_all and _OVERSTATING_VERSIONS.match(results.lm_eval_version or "")
    if results.is_printed or (stated and not is_doubtful):
        return stated
    return _count_from_stderr(results.score(task, scoring), results.stderr(task, scoring)) or stated


def _count_from_stderr(accuracy: float | None, stderr: float | None) -> int | None:
    """The standard error is √(p(1 − p)/(n − 1)), which gives n away unless p is 0 or 1."""
    if not (accuracy and stderr and 0 < accuracy < 1 and 1e-6 < stderr < 1):
        return None
    n = accuracy * (1 - accuracy) / stderr**2 + 1
    hits = accuracy * n
    return round(n) if _is_whole(n, 1e-4) and _is_whole(hits, 1e-4) else None


def _limit(results: Results, tasks: Sequence[Task], counts: Sequence[int | None]) -> _Limit | None:
    """None if nothing tells whether there was one."""
    known_counts = [n for n in counts if n]
    commonest_count = mode(known_counts) if known_counts else None
    if "limit" in results.config:
        return _Limit(number(results.config["limit"]), commonest_count)
    if not known_counts:
        return None
    # Then the tasks whose counts are known must show it.
    cut_counts = []
    for task, n in zip(tasks, counts, strict=True):
        if n and n < (_usual_size(task) or 0):
            cut_counts.append(n)
    return _Limit(max(cut_counts, default=None), commonest_count)


def _count_under_limit(task: Task, stated_size: int | None, limit: _Limit) -> int | None:
    size = stated_size or _usual_size(task)
    if size is None or limit.value is None:
        return size
    if limit.value >= 1:
        return min(size, int(limit.value))
    if stated_size:
        return math.ceil(size * limit.value)
    # Old versions turn a fraction into one count, and use it for every task.
    return min(size, limit.commonest_count) if limit.commonest_count else None


def _count_of_whole_group(
    results: Results, name: str, scoring: Scoring, size: int | None
) -> int | None:
    """The benchmark's size, if the score is a count of that many questions to the last digit."""
    accuracy = results.score(name, scoring)
    if not (size and accuracy and _is_whole(accuracy * size, 1e-6)):
        return None
    # A round score such as 0.5 fits a short run too, but its standard error would not.
    stderr = results.stderr(name, scoring) or 0
    return size if stderr <= largest_stderr(size) else None


def largest_stderr(n: int) -> float:
    """Of an accuracy on n questions, with room for rounding."""
    return 0.51 / math.sqrt(n)


def _usual_size(task: Task) -> int | None:
    return SIZES.get(str(task.subject)) if task.benchmark.size == TEST_SIZE else None


def _on_test(results: Results, task: str) -> bool:
    return task not in results.configs or results.configs[task].get("test_split") == "test"


def _is_whole(value: float, tolerance: float) -> bool:
    return abs(value - round(value)) < tolerance


def _positive(value: object) -> int | None:
    count = number(value)
    return int(count) if count and count >= 1 else None
