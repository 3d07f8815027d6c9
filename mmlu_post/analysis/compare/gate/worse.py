"""--fail-if-worse: no task may be shown to be worse. Passing that proves little."""

from collections.abc import Iterator

from mmlu_post.analysis.compare.gate.case import Case, failures, names, without_interval
from mmlu_post.analysis.compare.gate.outcome import Ruling
from mmlu_post.analysis.compare.task import TaskComparison, titles


def worse(case: Case) -> Iterator[Ruling]:
    if not case.limits.fail_if_worse:
        return
    tie = case.limits.tie
    judged = [task for task in case.sound if task.verdict.has_interval]
    blind = [task for task in case.sound if not task.verdict.has_interval]
    # Without an interval, the score itself is all that can tell of a drop.
    fallen = [task for task in blind if task.gain is None or task.gain.value < -tie]
    yield from without_interval(fallen if judged else blind)
    if facts := list(_shown_worse(case)):
        yield from failures("It is shown to be worse on", facts)
    failed = {task.name for task, _ in facts}
    not_failed = [task for task in judged if task.name not in failed]
    if unsteady := [task for task in not_failed if _has_worse_runs(case, task)]:
        reason = f"These runs are worse{case.on(unsteady)}, but vary too much to tell of the model."
        yield Ruling("undecided", reason, names(unsteady), "Pool more runs.")
    if passed := [task for task in not_failed if task.name not in names(unsteady)]:
        reason = f"It is not shown to be worse{case.on(passed)}. That rules no drop out."
        if blind:
            reason += f" There is no interval to judge {titles(blind)} by."
        yield Ruling("passed", reason, names(passed))


def _has_worse_runs(case: Case, task: TaskComparison) -> bool:
    """A few unsteady runs give so wide an interval that no fall would show."""
    if not task.contrast.has_spread:
        return False
    gain = task.metric.gain(task.contrast.of_these_runs, case.jointly)
    return gain is not None and gain.high < -case.limits.tie


def _shown_worse(case: Case) -> Iterator[tuple[TaskComparison, str]]:
    by_main = [task for task in case.sound if task.verdict.shows_worse]
    for task in by_main:
        yield task, task.title
    for other in case.others:
        gain = other.score.metric.gain(other.score.contrast, case.others_jointly)
        # A tie's margin keeps a task's many lesser scores from raising alarms over trifles.
        if gain and gain.high < -case.limits.tie and other.task.name not in names(by_main):
            yield other.task, other.name
