"""Scores as the results file states them, and how ours stand to those."""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from mmlu_post.catalogue.variants import Task
from mmlu_post.core.findings import Finding, note
from mmlu_post.core.metric import Metric, same_score
from mmlu_post.core.run import TaskReport
from mmlu_post.core.scoring import Scoring
from mmlu_post.phrases import points
from mmlu_post.readers.lm_eval.aggregation import Rule
from mmlu_post.readers.lm_eval.reports import task_reports
from mmlu_post.readers.lm_eval.results_file import Results
from mmlu_post.stats.outcomes import Tally, mean_of, total


class Stated(NamedTuple):
    metric: Metric
    reports: list[TaskReport]
    alike: bool = False  # Whether its tasks count the same, whatever their sizes.

    @property
    def tally(self) -> Tally:
        return summed([report.tally(self.metric) for report in self.reports], alike=self.alike)


def summed(tallies: Sequence[Tally], *, alike: bool) -> Tally:
    return mean_of(tallies) if alike else total(tallies)


def as_stated(
    results: Results,
    tasks: Sequence[Task],
    scoring: Scoring,
    group: str | None = None,
    *,
    follow_group: bool = False,
) -> Stated | None:
    """None if there is no score. Unless told to `follow_group`, counts of hits are just added."""
    reports = task_reports(results, tasks, scoring)
    rule = results.rule(str(tasks[0].name), scoring.metric)
    are_counts = all(is_a_count(report, rule, known=tasks[0].known) for report in reports)
    if are_counts and not follow_group:
        return Stated(rule.metric, reports)
    overall = results.score(group, scoring) if group and len(tasks) > 1 else None
    alike = weighs_alike(overall, reports)
    # Where the group's score is no mean of its tasks', it is all that we can give.
    if overall is not None and (alike is None or rule.metric.unit == "perplexity"):
        reports = [_report_of_group(results, str(group), scoring, reports)]
        are_counts = False
    values = [report.accuracy for report in reports if report.accuracy is not None]
    if len(values) < len(reports) or (rule.metric.scale == "log" and min(values) <= 0):
        return None
    if are_counts:
        return Stated(rule.metric, reports, bool(alike))
    metric = rule.within(all(0 <= value <= 1 for value in values))
    return Stated(replace(metric, kind="reported"), reports, bool(alike))


def _report_of_group(
    results: Results, group: str, scoring: Scoring, of_tasks: Sequence[TaskReport]
) -> TaskReport:
    return TaskReport(
        task=group,
        subject=None,
        accuracy=results.score(group, scoring),
        n=_sum_if_known([report.n for report in of_tasks]),
        size=_sum_if_known([report.size for report in of_tasks]),
        stderr=results.stderr(group, scoring),
    )


def _sum_if_known(counts: Sequence[int | None]) -> int | None:
    return sum(filter(None, counts)) if all(counts) else None


def is_a_count(report: TaskReport, rule: Rule, *, known: bool) -> bool:
    """Of right answers, give or take rounding. Many F1 scores are one by chance, so the standard
    error must fit too; only for MMLU is it beyond doubt."""
    share = report.accuracy
    n = report.n
    if rule.metric.kind != "mean" or rule.metric.unit != "share":
        return False
    if share is None or not n or not 0 <= share <= 1 or abs(round(share * n) / n - share) > 1e-4:
        return False
    if known:
        return True
    if report.stderr is None or n < 2:
        return not rule.is_guess
    stderr_of_count = math.sqrt(share * (1 - share) / (n - 1))
    return math.isclose(report.stderr, stderr_of_count, rel_tol=0.01, abs_tol=1e-4)


def weighs_alike(overall: float | None, reports: Sequence[TaskReport]) -> bool | None:
    """No results file records a group's `weight_by_size`, but its score shows it. None if that
    is neither mean of its tasks."""
    values = [report.accuracy for report in reports if report.accuracy is not None]
    sizes = [report.n for report in reports if report.n]
    if overall is None or not len(values) == len(sizes) == len(reports):
        return None
    by_size = math.fsum(value * n for value, n in zip(values, sizes, strict=True)) / sum(sizes)
    if same_score(overall, by_size):
        return False
    if same_score(overall, fmean(values)):
        return True
    return None


def differing(reports: Sequence[TaskReport], ours: Mapping[str | None, Tally]) -> list[TaskReport]:
    """Those that all of their samples do not add up to."""
    mismatches = []
    for report in reports:
        tally = ours.get(report.task)
        if report.accuracy is None or not tally:
            continue
        has_all_samples = not report.n or tally.n == report.n
        if has_all_samples and not same_score(tally.value, report.accuracy):
            mismatches.append(report)
    return mismatches


def is_confirmed(reports: Sequence[TaskReport], ours: Mapping[str | None, Tally]) -> bool:
    """Whether the samples give each score that is stated."""
    for report in reports:
        tally = ours.get(report.task)
        if report.accuracy is not None and not (tally and same_score(tally.value, report.accuracy)):
            return False
    return True


def inflated_stderr(
    results: Results, scoring: Scoring, reported: Sequence[TaskReport]
) -> Iterator[Finding]:
    """0.4.0 and 0.4.1, the versions with groups but no `group_subtasks`, overstate it."""
    n = sum(report.n or 0 for report in reported)
    if results.group_subtasks or not n or not reported[0].task.startswith("mmlu"):
        return
    group = min((name for name in results.groups if name.startswith("mmlu")), key=len, default="")
    accuracy = results.score(group, scoring)
    stderr = results.stderr(group, scoring)
    if not (accuracy and stderr and 0 < accuracy < 1):
        return
    right_stderr = math.sqrt(accuracy * (1 - accuracy) / n)
    if stderr > 1.5 * right_stderr:
        yield note(
            "inflated_stderr",
            f"The results file gives {group} a stderr of {points(stderr)} points, where "
            f"{points(right_stderr)} is right: lm-eval 0.4.0 and 0.4.1 inflate it. "
            "Quote our margin.",
        )
