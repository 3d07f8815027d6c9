"""--max-changed: each task that has picks must rule out that more of them change."""

import math
from collections.abc import Iterator

from mmlu_post.analysis.compare.fidelity import changed_share
from mmlu_post.analysis.compare.gate.case import MOST_NAMED, Case, grouped, names
from mmlu_post.analysis.compare.gate.outcome import Ruling, Status, status_above
from mmlu_post.analysis.compare.task import TaskComparison, titles
from mmlu_post.phrases import listed, percent
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.outcomes import Tally

_NEEDS_PICKS = "--max-changed needs both runs' picks, paired (lm_eval --log_samples), and no --pool"


def changes(case: Case) -> Iterator[Ruling]:
    most = case.limits.max_changed
    if most is None:
        return
    tallies = {task.name: changed_share(task.pairing, task.detail.changes) for task in case.sound}
    shares = {name: tally for name, tally in tallies.items() if tally}
    unknown = [task for task in case.sound if task.name not in shares and _may_have_picks(task)]
    if not shares:  # A limit that no task could break has not been kept.
        unknown = case.sound
    if unknown:
        where = f" They are unknown on {titles(unknown)}." if len(case.tasks) > 1 else ""
        yield Ruling("undecided", f"{_NEEDS_PICKS}.{where}", names(unknown), is_gap=True)
    by_status = grouped(
        (task, _status(case, shares[task.name], most)) for task in case.sound if task.name in shares
    )

    limit = f"{100 * most:g}%"
    for status in ("failed", "undecided"):
        if tasks := by_status[status]:
            facts = listed(
                (_fact(case, task, shares[task.name], most) for task in tasks), MOST_NAMED
            )
            is_doubtful = status == "undecided" and any(shares[t.name].value > most for t in tasks)
            doubt = " That could be chance." if is_doubtful else ""
            yield Ruling(status, f"{facts}; the limit is {limit}.{doubt}", names(tasks))
    if passed := by_status["passed"]:
        claim = f"The interval rules out that more than {limit} of the picks change"
        claim = claim if most else "No pick changed"
        yield Ruling("passed", f"{claim}{case.on(passed)}.", names(passed))


def _fact(case: Case, task: TaskComparison, changed: Tally, most: float) -> str:
    fact = f"{percent(changed.value, 2)} of the picks changed{case.on([task])}"
    if changed.value > most:
        return fact
    # Rounded up, so that it never reads as the limit itself.
    highest = math.ceil(10_000 * changed.estimate(case.confidence).high) / 10_000
    return f"{fact}, but {percent(highest, 2)} is not ruled out"


def _may_have_picks(task: TaskComparison) -> bool:
    """Without samples the options are unknown, and only a generated answer rules them out."""
    if task.info.benchmark.options:
        return True
    return (
        not task.pairing.paired
        and not task.info.settings.generation
        and task.metric.unit == "share"
    )


def _status(case: Case, changed: Tally, most: float) -> Status:
    if most == 0:  # No interval rules out every change, so 0 is about these very picks.
        return "failed" if changed.value else "passed"
    alone, jointly = (
        _negated(changed.estimate(level)) for level in (case.confidence, case.jointly)
    )
    return status_above(-most, alone, jointly)


def _negated(share: Estimate) -> Estimate:
    return Estimate(-share.value, -share.high, -share.low)
