"""What a results file reports of each task: its score, and how many questions were asked."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from mmlu_post.catalogue.subjects import SIZES, TEST_SIZE
from mmlu_post.catalogue.variants import Task
from mmlu_post.core.run import TaskReport
from mmlu_post.readers.lm_eval.results_file import Results, Scoring, number
from mmlu_post.readers.source import Reported


def task_reports(results: Results, tasks: Sequence[Task], scoring: Scoring) -> list[TaskReport]:
    counts = {task.name: _count(results, str(task.name), scoring) for task in tasks}
    known = Counter(n for n in counts.values() if n)
    limit = number(results.config.get("limit"))
    says_limit = "limit" in results.config or bool(known)
    if "limit" not in results.config:  # Then the tasks whose counts are known must show it.
        cut = [n for task in tasks if (n := counts[task.name]) and n < (_usual_size(task) or 0)]
        limit = max(cut, default=None)
    reports = []
    for task in tasks:
        name = str(task.name)
        size = _positive(results.n_samples.get(name, {}).get("original"))
        n = counts[name]
        full = size or _usual_size(task)
        if n is None and task.name == task.family and not size:
            n = _whole_group(results, name, scoring, task.benchmark.size)
        elif n is None and full and says_limit and _on_test(results, name):
            if limit is None or limit >= 1:
                n = min(full, int(limit or full))
            elif size:
                n = math.ceil(full * limit)
            elif known:  # Old versions turn a fraction into one count, and use it for every task.
                n = min(full, known.most_common(1)[0][0])
        value, stderr = (results.score(name, scoring, suffix) for suffix in ("", "_stderr"))
        reports.append(TaskReport(name, task.subject, value, n, size, stderr))
    return reports


def _usual_size(task: Task) -> int | None:
    return SIZES.get(str(task.subject)) if task.benchmark.size == TEST_SIZE else None


def _whole_group(results: Results, name: str, scoring: Scoring, size: int | None) -> int | None:
    """The benchmark's size, if the score is a count of that many questions to the last digit."""
    hits = (results.score(name, scoring) or 0) * (size or 0)
    stderr = results.score(name, scoring, "_stderr") or 0
    # A round score such as 0.5 fits a short run too, but its standard error would not.
    fits = size and hits and abs(hits - round(hits)) < 1e-6 and stderr <= 0.51 / math.sqrt(size)
    return size if fits else None


def reported_accuracy(results: Results, tasks: Sequence[Task]) -> Reported | None:
    """Over these tasks, under their first scoring, and with the number of questions."""
    scorings = results.scorings(str(tasks[0].name))
    reports = task_reports(results, tasks, scorings[0]) if scorings else []
    scored = [(r.accuracy, r.n) for r in reports if r.n and r.accuracy is not None]
    if not all(0 <= accuracy <= 1 for accuracy, _ in scored):
        return None
    n = sum(size for _, size in scored)
    return Reported(sum(accuracy * size for accuracy, size in scored) / n, n) if n else None


def _on_test(results: Results, task: str) -> bool:
    return task not in results.configs or results.configs[task].get("test_split") == "test"


def _positive(value: object) -> int | None:
    count = number(value)
    return int(count) if count and count >= 1 else None


def _count(results: Results, task: str, scoring: Scoring) -> int | None:
    """How many samples the harness scored."""
    counts = results.n_samples.get(task, {})
    stated = _positive(counts.get("effective") or results.results.get(task, {}).get("sample_len"))
    # From 0.4.9 to 0.4.11 a run with --samples claims to have scored them all.
    doubtful = stated == counts.get("original") and re.match(
        r"0\.4\.(9|10|11)\b", results.lm_eval_version or ""
    )
    if stated and not doubtful:
        return stated
    # The standard error is √(p(1 − p)/(n − 1)), which gives n away unless p is 0 or 1.
    p, stderr = results.score(task, scoring), results.score(task, scoring, "_stderr")
    if p and stderr and 0 < p < 1 and 1e-6 < stderr < 1:
        n = p * (1 - p) / stderr**2 + 1
        if abs(n - round(n)) < 1e-4 and abs(p * n - round(p * n)) < 1e-4:
            return round(n)
    return stated
