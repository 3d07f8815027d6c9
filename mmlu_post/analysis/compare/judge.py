"""Whether a whole suite stays within the user's limits."""

import math
from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from mmlu_post.analysis.compare.fidelity import changed_share, changes_of
from mmlu_post.analysis.compare.gate import Gate, Limits, all_of, judge_changes, void_reason
from mmlu_post.analysis.compare.rows import SuiteVerdict, TaskComparison
from mmlu_post.core.findings import Finding, voiding, warning
from mmlu_post.phrases import in_points, listed, percent
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.outcomes import total


def tasks_worse(suite: SuiteVerdict, lead: str | None, max_drop: float | None) -> list[Finding]:
    """Beyond chance and more than a tie or, if there is a limit, surely beyond that."""
    findings = []
    for task in suite.tasks:
        is_worse = task.verdict == "worse" and not task.figures.within_tie_margin
        is_worse = is_worse if max_drop is None else _is_beyond(task, max_drop)
        if is_worse and task.name != lead:
            text, f = task.pairing.metric.text, task.figures
            said = (
                f"The score went from {text(f.baseline_score.value)} to "
                f"{text(f.candidate_score.value)}, which is worse beyond chance."
            )
            findings.append(replace(warning("other_task_worse", said), task=task.name))
    return findings


def tasks_unjudged(suite: SuiteVerdict, limit: float) -> list[Finding]:
    """Without an interval, the score itself is all that can be held against the limit."""
    findings = []
    for task in suite.tasks:
        metric, gain = task.pairing.metric, task.sure_gain
        if gain is not None and _is_blindly_beyond(task, limit):
            said = (
                f"{task.name} got worse by {metric.limit(-gain.value, 1)}, and has no interval to "
                "tell whether that is chance. Judge it yourself."
            )
            findings.append(replace(warning("task_unjudged", said), task=task.name))
    return findings


def judge_suite(
    lead: str | None,
    lead_gate: Gate | None,
    suite: SuiteVerdict,
    findings: Sequence[Finding],
    limits: Limits,
    ignore: Collection[str],
    confidence: float,
) -> Gate | None:
    """The lead and planned tasks must rule a drop out. Another only fails if one is shown."""
    if not limits.make_a_gate:
        return None
    others = [task for task in suite.tasks if task.name != lead]
    parts = []
    if lead_gate is not None:
        title = suite.tasks[0].pairing.runs[0].info.benchmark.title
        reason = f"On {title}, {lead_gate.reason[0].lower()}{lead_gate.reason[1:]}"
        parts.append(replace(lead_gate, reason=reason) if others else lead_gate)
    if "task_missing" not in ignore and (holes := list(_holes(others, suite.missing))):
        said = " ".join([*holes, "To go on without, pass --ignore task_missing."])
        parts.append(_part(False, said))
    if limits.max_drop is not None and others:
        parts += _judge_drops(others, suite, limits.max_drop, ignore, has_lead=lead is not None)
    if limits.max_changed is not None and lead is None:
        parts.append(_part(*judge_changes(_changed(others, confidence), limits.max_changed)))
    if limits.min_recovery is not None:
        parts.append(_judge_recovery(suite.recovery, limits.min_recovery))
    # A score that says nothing cannot show a drop, and would pass for a sound one in a mean.
    if lead is None or (limits.max_drop, limits.min_recovery) != (None, None):
        names = {task.name for task in others}
        if void := voiding((finding for finding in findings if finding.task in names), ignore):
            parts.append(_part(False, void_reason(void)))
    return all_of(parts or [_part(False, "No task could be compared.")], limits)


def _part(passed: bool, reason: str) -> Gate:
    return Gate(None, passed, reason, False)


def _holes(tasks: Sequence[TaskComparison], missing: Sequence[str]) -> Iterator[str]:
    if missing:
        yield f"The runs cannot be compared on {listed(missing, 5)}."
    lacking = {task.name: task.pairing.left_out[0].total() for task in tasks}
    if short := listed((f"{n:,} in {name}" for name, n in lacking.items() if n), 5):
        yield f"Of the baseline's questions, the candidate lacks {short}."


def _is_blindly_beyond(task: TaskComparison, limit: float) -> bool:
    gain = task.sure_gain
    return gain is not None and math.isnan(gain.high) and gain.value < -limit


def _is_beyond(task: TaskComparison, max_drop: float) -> bool:
    return task.sure_gain is not None and task.sure_gain.high < -max_drop


def _judge_drops(
    tasks: Sequence[TaskComparison],
    suite: SuiteVerdict,
    max_drop: float,
    ignore: Collection[str],
    *,
    has_lead: bool,
) -> Iterator[Gate]:
    drops = [
        f"{task.name} by at least {task.pairing.metric.limit(-task.sure_gain.high, 1)}"
        for task in tasks
        if task.sure_gain and _is_beyond(task, max_drop)
    ]
    judged = [task for task in tasks if _is_beyond(task, max_drop)] or tasks
    relative = any(task.pairing.metric.unit != "share" for task in judged)
    limit = in_points(max_drop) + f" (or {100 * max_drop:g}%)" * relative
    if unsure := listed(task.name for task in tasks if _is_blindly_beyond(task, max_drop)):
        said = f"It is worse than the limit on {unsure}, with no interval to call that chance."
        yield _part("task_unjudged" in ignore, f"{said} To go on, pass --ignore task_unjudged.")
    # Or else the fewer questions a plan took, the more would pass.
    if doubts := listed(
        f"{task.pairing.metric.limit(-task.gain.low, 1)} on {task.name}"
        for task in tasks
        if task.pairing.planned
        and task.gain
        and not task.gain.low >= -max_drop
        and not _is_beyond(task, max_drop)
    ):
        said = (
            f"The plan leaves a drop of {doubts} open; the limit is {limit}. Plan more questions."
        )
        yield _part("other_task_worse" in ignore, said)
    if drops:
        said = f"It is worse on {listed(drops)}; the limit is {limit}."
        yield _part("other_task_worse" in ignore, said)
    elif suite.mean and suite.mean.difference.high < -max_drop:
        least = f"{-100 * suite.mean.difference.high:.1f}"
        yield _part(
            False, f"The tasks' mean drops by at least {least} points; the limit is {limit}."
        )
    else:
        blind = [t.name for t in tasks if t.sure_gain is None or math.isnan(t.sure_gain.high)]
        if len(blind) == len(tasks) and not has_lead:
            yield _part(False, "Without an interval, no drop can be ruled out.")
        said = f"No {'other ' * has_lead}task is shown to drop by more than {limit}."
        yield _part(
            True, said + f" There is no interval to judge {listed(blind)} by." * bool(blind)
        )


def _changed(tasks: Sequence[TaskComparison], confidence: float) -> Estimate | None:
    """Over all tasks that have picks."""
    pairings = (task.pairing for task in tasks if task.pairing.paired)
    shares = list(filter(None, (changed_share(own, changes_of(own)) for own in pairings)))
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
