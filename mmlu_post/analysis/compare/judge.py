"""Whether a candidate stays within the user's limits, on all its tasks."""

import math
from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from mmlu_post.analysis.compare.fidelity import changed_share
from mmlu_post.analysis.compare.gate import (
    Drop,
    Gate,
    Limits,
    all_of,
    for_the_whole,
    judge_changes,
    judge_task,
    void_reason,
)
from mmlu_post.analysis.compare.mean import Mean, mean_of
from mmlu_post.analysis.compare.task import TaskComparison, compare_task
from mmlu_post.analysis.pairing.lineup import Terms
from mmlu_post.core.findings import Finding, voiding, warning
from mmlu_post.phrases import in_points, listed, percent
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.means import simultaneous
from mmlu_post.stats.outcomes import total

SureGains = dict[str, Estimate | None]  # By task. Their intervals all hold at once.


def _sure_gains(tasks: Sequence[TaskComparison], confidence: float) -> SureGains:
    jointly = simultaneous(confidence, len(tasks))
    return {task.name: task.metric.gain(task.contrast, jointly) for task in tasks}


def tasks_worse(
    tasks: Sequence[TaskComparison], focus: str | None, max_drop: float | None, confidence: float
) -> Iterator[Finding]:
    """Beyond chance and more than a tie or, if there is a limit, surely beyond that."""
    gains = _sure_gains(tasks, confidence)
    for task in tasks:
        is_worse = task.verdict.kind == "worse" and not task.verdict.is_close
        if max_drop is not None:
            is_worse = _is_beyond(gains[task.name], max_drop)
        if is_worse and task.name != focus:
            text, figures = task.metric.text, task.figures
            message = (
                f"The score went from {text(figures.baseline_score.value)} to "
                f"{text(figures.candidate_score.value)}, which is worse beyond chance."
            )
            yield replace(warning("other_task_worse", message), task=task.name)


def tasks_unjudged(
    tasks: Sequence[TaskComparison], limits: Limits, confidence: float
) -> Iterator[Finding]:
    """Without an interval, the score itself is all that can be held against the limit."""
    limit = limits.tie if limits.max_drop is None else limits.max_drop
    for task in tasks:
        if task.gain is not None and _is_blindly_beyond(task.gain, limit):
            message = (
                f"{task.name} got worse by {task.metric.limit(-task.gain.value, 1)}, and has no "
                "interval to tell whether that is chance. Judge it yourself."
            )
            yield replace(warning("task_unjudged", message), task=task.name)


def judge(
    tasks: Sequence[TaskComparison],
    focus: str | None,
    missing: Sequence[str],
    findings: Sequence[Finding],
    limits: Limits,
    terms: Terms,
) -> Gate | None:
    """The focus and planned tasks must rule a drop out. Another only fails if one is shown."""
    if not limits.make_a_gate:
        return None
    of_focus = next(
        (_judge_focus(t, limits, terms.confidence) for t in tasks if t.name == focus), None
    )
    gate = _judge_all(tasks, focus, of_focus, missing, findings, limits, terms)
    if not gate or not any(task.pairing.whole for task in tasks):
        return gate
    weighted = [
        compare_task(task.name, task.pairing.whole or task.pairing, limits.tie, terms.confidence)
        for task in tasks
    ]
    again = _judge_all(weighted, focus, of_focus, missing, findings, limits, terms)
    return gate if again else for_the_whole(gate, again)


def _judge_focus(task: TaskComparison, limits: Limits, confidence: float) -> Gate | None:
    pairing, changed = task.pairing, task.detail.fidelity.changed
    available = task.figures.n if pairing.complete else task.info.benchmark.size
    drop = Drop(task.metric, task.gain, task.figures, pairing.paired, available)
    gate = judge_task(drop, changed, task.n_lacking, pairing.void, limits, confidence)
    if not (pairing.whole and task.detail.whole):
        return gate
    gain = task.metric.gain(pairing.whole.contrast(0, 1), confidence)
    drop = drop._replace(gain=gain, figures=task.detail.whole)
    return for_the_whole(gate, judge_task(drop, changed, 0, (), limits, confidence))


def _judge_all(
    tasks: Sequence[TaskComparison],
    focus: str | None,
    of_focus: Gate | None,
    missing: Sequence[str],
    findings: Sequence[Finding],
    limits: Limits,
    terms: Terms,
) -> Gate | None:
    others = [task for task in tasks if task.name != focus]
    mean, ignore, parts = mean_of(tasks, limits.tie, terms.confidence), terms.ignore, []
    if of_focus is not None:
        title = tasks[0].info.benchmark.title
        reason = f"On {title}, {of_focus.reason[0].lower()}{of_focus.reason[1:]}"
        parts.append(replace(of_focus, reason=reason) if others else of_focus)
    if "task_missing" not in ignore and (holes := list(_holes(others, missing))):
        parts.append(
            _part(False, " ".join([*holes, "To go on without, pass --ignore task_missing."]))
        )
    if limits.max_drop is not None and others:
        gains = _sure_gains(tasks, terms.confidence)
        parts += _judge_drops(others, gains, mean, limits.max_drop, ignore, has_focus=bool(focus))
    if limits.max_changed is not None and focus is None:
        parts.append(_part(*judge_changes(_changed(others, terms.confidence), limits.max_changed)))
    if limits.min_recovery is not None:
        parts.append(_judge_recovery(mean.recovery, limits.min_recovery))
    # A score that says nothing cannot show a drop, and would pass for a sound one in a mean.
    if focus is None or (limits.max_drop, limits.min_recovery) != (None, None):
        names = {task.name for task in others}
        if void := voiding((finding for finding in findings if finding.task in names), ignore):
            parts.append(_part(False, void_reason(void)))
    return all_of(parts or [_part(False, "No task could be compared.")], limits)


def _part(passed: bool, reason: str) -> Gate:
    return Gate(None, passed, reason, False)


def _holes(tasks: Sequence[TaskComparison], missing: Sequence[str]) -> Iterator[str]:
    if missing:
        yield f"The runs cannot be compared on {listed(missing, 5)}."
    lacking = {task.name: task.n_lacking for task in tasks}
    if short := listed((f"{n:,} in {name}" for name, n in lacking.items() if n), 5):
        yield f"Of the baseline's questions, the candidate lacks {short}."


def _is_blindly_beyond(gain: Estimate | None, limit: float) -> bool:
    return gain is not None and math.isnan(gain.high) and gain.value < -limit


def _is_beyond(gain: Estimate | None, max_drop: float) -> bool:
    return gain is not None and gain.high < -max_drop


def _judge_drops(
    tasks: Sequence[TaskComparison],
    gains: SureGains,
    mean: Mean,
    max_drop: float,
    ignore: Collection[str],
    *,
    has_focus: bool,
) -> Iterator[Gate]:
    drops = [
        f"{task.name} by at least {task.pairing.metric.limit(-gain.high, 1)}"
        for task in tasks
        if (gain := gains[task.name]) and _is_beyond(gain, max_drop)
    ]
    judged = [task for task in tasks if _is_beyond(gains[task.name], max_drop)] or tasks
    relative = any(task.pairing.metric.unit != "share" for task in judged)
    limit = in_points(max_drop) + f" (or {100 * max_drop:g}%)" * relative
    if unsure := listed(task.name for task in tasks if _is_blindly_beyond(task.gain, max_drop)):
        said = f"It is worse than the limit on {unsure}, with no interval to call that chance."
        yield _part("task_unjudged" in ignore, f"{said} To go on, pass --ignore task_unjudged.")
    # Or else the fewer questions a plan took, the more would pass.
    if doubts := listed(
        f"{task.pairing.metric.limit(-task.gain.low, 1)} on {task.name}"
        for task in tasks
        if task.pairing.planned
        and task.gain
        and not task.gain.low >= -max_drop
        and not _is_beyond(gains[task.name], max_drop)
    ):
        said = (
            f"The plan leaves a drop of {doubts} open; the limit is {limit}. Plan more questions."
        )
        yield _part("other_task_worse" in ignore, said)
    if drops:
        said = f"It is worse on {listed(drops)}; the limit is {limit}."
        yield _part("other_task_worse" in ignore, said)
    elif mean.figures and mean.figures.difference.high < -max_drop:
        least = f"{-100 * mean.figures.difference.high:.1f}"
        yield _part(
            False, f"The tasks' mean drops by at least {least} points; the limit is {limit}."
        )
    else:
        blind = [t.name for t in tasks if t.gain is None or math.isnan(t.gain.high)]
        if len(blind) == len(tasks) and not has_focus:
            yield _part(False, "Without an interval, no drop can be ruled out.")
        said = f"No {'other ' * has_focus}task is shown to drop by more than {limit}."
        yield _part(
            True, said + f" There is no interval to judge {listed(blind)} by." * bool(blind)
        )


def _changed(tasks: Sequence[TaskComparison], confidence: float) -> Estimate | None:
    """Over all tasks that have picks."""
    paired = (task for task in tasks if task.pairing.paired)
    shares = list(filter(None, (changed_share(t.pairing, t.detail.changes) for t in paired)))
    return total(shares).estimate(confidence) if shares else None


def _judge_recovery(recovery: Estimate | None, least: float) -> Gate:
    limit = f"{100 * least:g}%"
    if recovery is None:
        return _part(False, "--min-recovery needs a task whose score is a share above 0.")
    if recovery.low >= least:
        return _part(True, f"The interval rules out a recovery below {limit}.")
    said = f"The recovery is {percent(recovery.value)}"
    doubt = f", but {percent(recovery.low)} is not ruled out" * (recovery.value >= least)
    return _part(False, f"{said}{doubt}; the limit is {limit}.")
