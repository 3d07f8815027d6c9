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
from mmlu_post.readers.lm_eval.aggregation import Rule
from mmlu_post.readers.lm_eval.reports import task_reports
from mmlu_post.readers.lm_eval.results_file import Results, Scoring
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
    if overall is not None and (alike is None or rule.metric.unit == "perplexity"):
        n, size = (_sum_if_known([getattr(r, field) for r in reports]) for field in ("n", "size"))
        stderr = results.score(str(group), scoring, "_stderr")
        reports, are_counts = [TaskReport(str(group), None, overall, n, size, stderr)], False
    values = [report.accuracy for report in reports if report.accuracy is not None]
    if len(values) < len(reports) or (rule.metric.scale == "log" and min(values) <= 0):
        return None
    metric = replace(rule.within(0 <= min(values) <= max(values) <= 1), kind="reported")
    return Stated(rule.metric if are_counts else metric, reports, bool(alike))


def _sum_if_known(counts: Sequence[int | None]) -> int | None:
    return sum(filter(None, counts)) if all(counts) else None


def is_a_count(report: TaskReport, rule: Rule, *, known: bool) -> bool:
    """Of right answers, give or take rounding. Many F1 scores are one by chance, so the standard
    error must fit too; only for MMLU is it beyond doubt."""
    p, n, stderr = report.accuracy, report.n, report.stderr
    if p is None or not n or not 0 <= p <= 1 or abs(round(p * n) / n - p) > 1e-4:
        return False
    if (rule.metric.kind, rule.metric.unit) != ("mean", "share"):
        return False
    if known or stderr is None or n < 2:
        return known or not rule.is_guess
    return math.isclose(stderr, math.sqrt(p * (1 - p) / (n - 1)), rel_tol=0.01, abs_tol=1e-4)


def weighs_alike(overall: float | None, reports: Sequence[TaskReport]) -> bool | None:
    """No results file records a group's `weight_by_size`, but its score shows it. None if that
    is neither mean of its tasks."""
    values = [report.accuracy for report in reports if report.accuracy is not None]
    sizes = [report.n for report in reports if report.n]
    if overall is None or not len(values) == len(sizes) == len(reports):
        return None
    weighted = math.fsum(value * n for value, n in zip(values, sizes, strict=True)) / sum(sizes)
    means = ((False, weighted), (True, fmean(values)))
    return next((alike for alike, mean in means if same_score(overall, mean)), None)


def differing(reports: Sequence[TaskReport], ours: Mapping[str | None, Tally]) -> list[TaskReport]:
    """Those that all of their samples do not add up to."""
    return [
        report
        for report in reports
        if report.accuracy is not None
        and (tally := ours.get(report.task))
        and tally.n == (report.n or tally.n)
        and not same_score(tally.value, report.accuracy)
    ]


def is_confirmed(reports: Sequence[TaskReport], ours: Mapping[str | None, Tally]) -> bool:
    """Whether the samples give each score that is stated."""
    stated = ((r.accuracy, ours.get(r.task)) for r in reports if r.accuracy is not None)
    return all(tally and same_score(tally.value, value) for value, tally in stated)


def inflated_stderr(
    results: Results, scoring: Scoring, reported: Sequence[TaskReport]
) -> Iterator[Finding]:
    """0.4.0 and 0.4.1, the versions with groups but no `group_subtasks`, overstate it."""
    n = sum(report.n or 0 for report in reported)
    if results.group_subtasks or not n or not reported[0].task.startswith("mmlu"):
        return
    group = min((name for name in results.groups if name.startswith("mmlu")), key=len, default="")
    p, stderr = results.score(group, scoring), results.score(group, scoring, "_stderr")
    if p and stderr and 0 < p < 1 and stderr > 1.5 * (plain := math.sqrt(p * (1 - p) / n)):
        yield note(
            "inflated_stderr",
            f"The results file gives {group} a stderr of {100 * stderr:.1f} points, where "
            f"{100 * plain:.1f} is right: lm-eval 0.4.0 and 0.4.1 inflate it. Quote our margin.",
        )
