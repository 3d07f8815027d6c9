"""What the gate did not see, or cannot trust, does not pass."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from mmlu_post.analysis.compare.gate.case import MOST_NAMED, Case, failures, names
from mmlu_post.analysis.compare.gate.outcome import Ruling
from mmlu_post.analysis.compare.other_scores import unseen_scores
from mmlu_post.analysis.void import void_reason
from mmlu_post.core.findings import Finding
from mmlu_post.phrases import listed

# Each of these warnings tells of a run that may be the very one to judge.
_OF_UNSEEN_RUNS = ("candidates_left_out", "files_unreadable", "newer_call_unjudged", "same_call")
_GO_ON = "To go on without, pass --ignore {}."


def gaps(case: Case, missing: Sequence[str], findings: Sequence[Finding]) -> Iterator[Ruling]:
    yield from _unseen_runs(case, findings)
    if absent := list(filter(case.covers, missing)):
        reason = f"The runs cannot be compared on {listed(absent, MOST_NAMED)}."
        yield _hole(reason, absent, "task_missing")
    yield from _short_tasks(case)
    yield from _unseen_scores(case)
    yield from _void_tasks(case)


def lost_scores(case: Case) -> Iterator[Ruling]:
    """Such as a format that the baseline kept, where another filter stands in."""
    lost = [(other.task, other.name) for other in case.others if other.score.is_lost]
    return failures("Unlike the baseline, it has no score that means something on", lost)


def _hole(reason: str, tasks: Sequence[str], code: str) -> Ruling:
    return Ruling("undecided", reason, tasks, _GO_ON.format(code), waived_by=code, is_gap=True)


def _unseen_runs(case: Case, findings: Sequence[Finding]) -> Iterator[Ruling]:
    unseen = (f for f in findings if f.code in _OF_UNSEEN_RUNS and f.severity == "warning")
    for finding in dict.fromkeys(replace(finding, run=None) for finding in unseen):
        if finding.task is None:
            yield _hole(finding.message, (), finding.code)
        elif case.covers(finding.task):
            yield _hole(finding.message, [finding.task], finding.code)


def _short_tasks(case: Case) -> Iterator[Ruling]:
    """A drop could hide among the questions that the candidate did not answer."""
    if short := [task for task in case.tasks if case.covers(task.name) and task.n_lacking]:
        counts = listed((f"{task.n_lacking:,} in {task.name}" for task in short), MOST_NAMED)
        reason = f"Of the baseline's questions, the candidate lacks {counts}."
        if len(case.tasks) == 1:
            reason = f"The candidate lacks {short[0].n_lacking:,} of the baseline's questions."
        yield _hole(reason, names(short), "task_missing")


def _unseen_scores(case: Case) -> Iterator[Ruling]:
    """Such as RULER's longest length, where the candidate did not run it."""
    unseen = {task.name: unseen_scores(task.pairing) for task in case.sound}
    if lacking := [task for task in case.sound if unseen[task.name]]:
        scores = (f"{task.title} by {name}" for task in lacking for name in unseen[task.name])
        reason = f"Of the baseline's scores, the candidate lacks {listed(scores, MOST_NAMED)}."
        yield _hole(reason, names(lacking), "task_missing")


def _void_tasks(case: Case) -> Iterator[Ruling]:
    """A score that says nothing cannot show a drop, and would pass for a sound one in a mean."""
    if void := [task for task in case.tasks if case.covers(task.name) and task.verdict.void]:
        causes = [
            replace(finding, task=task.name) if len(case.tasks) > 1 else finding
            for task in void
            for finding in task.pairing.void
        ]
        yield Ruling("undecided", void_reason(causes), names(void), is_gap=True)
