"""--max-drop: each task must rule out a drop beyond its limit, by its own interval."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from mmlu_post.analysis.compare.gate.advice import advice_on
from mmlu_post.analysis.compare.gate.case import (
    MOST_NAMED,
    RARE_LOSSES,
    Case,
    failures,
    grouped,
    names,
    without_interval,
)
from mmlu_post.analysis.compare.gate.outcome import Ruling, Status, status_above
from mmlu_post.analysis.compare.task import TaskComparison
from mmlu_post.core.metric import Metric
from mmlu_post.stats.intervals import Estimate


def drop_status(case: Case, task: TaskComparison) -> Status:
    jointly = task.metric.gain(task.contrast, case.jointly)
    # On a handful of flips the interval can show a drop that the verdict's exact test does not.
    shown = jointly if task.verdict.shows_worse else None
    alone = task.metric.gain(task.contrast.guarded, case.confidence)
    return status_above(-case.max_drops[task.name], alone, shown)


def drops(case: Case) -> Iterator[Ruling]:
    limited = [task for task in case.sound if task.name in case.max_drops]
    yield from without_interval([task for task in limited if not task.has_bounded_gain])
    by_status = grouped((t, drop_status(case, t)) for t in limited if t.has_bounded_gain)
    yield from _failures(case, by_status["failed"])
    yield from _undecided(case, by_status["undecided"])
    if passed := by_status["passed"]:
        subject = "The interval rules" if len(passed) == 1 else "The intervals rule"
        yield Ruling(
            "passed", f"{subject} out a drop of {_beyond_limits(case, passed)}.", names(passed)
        )


def _undecided(case: Case, tasks: Sequence[TaskComparison]) -> Iterator[Ruling]:
    advice = advice_on(case, tasks)
    beyond = [task for task in tasks if task.gain and task.gain.high < -case.max_drops[task.name]]
    if beyond:
        among = f"among {len(case.tasks):,} tasks" if len(case.tasks) > 1 else "on so few flips"
        reason = (
            f"It looks worse by {_beyond_limits(case, beyond)}, but {among} that could be chance."
        )
        yield Ruling("undecided", reason, names(beyond), advice)
    if unknown := [task for task in tasks if task.name not in names(beyond)]:
        reason = f"A drop of {_beyond_limits(case, unknown)} is not ruled out."
        if any(task.gain and task.gain.low >= -case.max_drops[task.name] for task in unknown):
            reason += f" {RARE_LOSSES}"
        yield Ruling("undecided", reason, names(unknown), advice)


def _failures(case: Case, failed: Sequence[TaskComparison]) -> Iterator[Ruling]:
    """Of the main scores that failed, and of the other scores where the main one did not."""
    by_limit: dict[str, list[tuple[TaskComparison, str]]] = defaultdict(list)

    def add(task: TaskComparison, gain: Estimate | None, metric: Metric, where: str) -> None:
        limit = case.max_drops[task.name]
        if gain and gain.high < -limit:
            by_limit[metric.limit(limit)].append((task, metric.limit(-gain.high, 2) + where))

    for task in failed:
        add(task, task.metric.gain(task.contrast, case.jointly), task.metric, case.on([task]))
    for other in case.others:
        if other.task.name in case.max_drops and other.task.name not in names(failed):
            metric, contrast = other.score.metric, other.score.contrast
            add(other.task, metric.gain(contrast, case.others_jointly), metric, f" on {other.name}")
    for limit, facts in by_limit.items():
        yield from failures("The drop is at least", facts, f"; the limit is {limit}")


def _beyond_limits(case: Case, tasks: Sequence[TaskComparison]) -> str:
    """As in "more than 1 point on MMLU, or 3 points on gsm8k"."""
    by_limit: dict[str, list[TaskComparison]] = {}
    for task in tasks:
        by_limit.setdefault(task.metric.limit(case.max_drops[task.name]), []).append(task)
    facts = [limit + case.on(limited) for limit, limited in by_limit.items()]
    if len(facts) > MOST_NAMED:
        return f"more than its own limit{case.on(tasks)}"
    return f"more than {', or '.join(facts)}"
