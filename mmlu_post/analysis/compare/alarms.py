"""Warnings on tasks that dropped, for a reader who would look at the focus alone."""

from collections.abc import Iterator

from msgspec.structs import replace

from mmlu_post.analysis.compare.gate.case import Case
from mmlu_post.analysis.compare.gate.drops import drop_status
from mmlu_post.analysis.compare.task import TaskComparison
from mmlu_post.core.findings import Finding, warning
from mmlu_post.phrases import listed
from mmlu_post.stats.means import simultaneous


def alarms(case: Case) -> Iterator[Finding]:
    for task in case.tasks:
        if task.name != case.focus and _is_worse(case, task):
            text, figures = task.metric.text, task.figures
            message = (
                f"The score went from {text(figures.baseline_score.value)} to "
                f"{text(figures.candidate_score.value)}, which is worse beyond chance."
            )
            yield replace(warning("other_task_worse", message), task=task.name)
    for task in case.tasks:
        limit = case.max_drops.get(task.name, case.limits.tie)
        # Without an interval, the score itself is all that can be held against the limit.
        if task.gain and not task.has_bounded_gain and task.gain.value < -limit:
            message = (
                f"{task.name} got worse by {task.metric.limit(-task.gain.value, 1)}, and has no "
                "interval to tell whether that is chance. Judge it yourself."
            )
            yield replace(warning("task_unjudged", message), task=task.name)
    yield from _other_scores(case)


def _other_scores(case: Case) -> Iterator[Finding]:
    """A verdict goes by the main score, and would hide a fall in another."""
    sound = [task for task in case.tasks if not task.verdict.void]
    jointly = simultaneous(case.confidence, sum(len(task.detail.other_scores) for task in sound))
    for task in sound:
        if task.verdict.kind == "worse":
            continue
        falls = []
        for other in task.detail.other_scores:
            gain, text = other.metric.gain(other.contrast, jointly), other.metric.text
            if gain and gain.high < -case.limits.tie:
                before, after = other.contrast.first.value, other.contrast.second.value
                falls.append(f"by {other.name} went from {text(before)} to {text(after)}")
        if falls:
            message = f"The score {listed(falls)}, which is worse beyond chance."
            place = None if task.name == case.focus else task.name
            yield replace(warning("other_score_worse", message), task=place)


def _is_worse(case: Case, task: TaskComparison) -> bool:
    """Beyond chance and by more than a tie or, if it has a limit, surely by more than that."""
    if task.name in case.max_drops:
        return drop_status(case, task) == "failed"
    return task.verdict.shows_worse and not task.verdict.is_close
