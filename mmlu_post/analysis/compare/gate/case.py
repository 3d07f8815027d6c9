"""What the rules of a gate judge."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from mmlu_post.analysis.compare.gate.outcome import Ruling, Status
from mmlu_post.analysis.compare.other_scores import OtherComparison
from mmlu_post.analysis.compare.task import TaskComparison, titles
from mmlu_post.analysis.limits import Limits
from mmlu_post.phrases import listed
from mmlu_post.stats.means import simultaneous

MOST_NAMED = 5
# For a task whose interval, as the report shows it, lies within the limit.
RARE_LOSSES = (
    "Beyond the interval shown, a gate allows for rare losses that these questions may lack."
)


class Other(NamedTuple):
    task: TaskComparison
    score: OtherComparison

    @property
    def name(self) -> str:
        return f"{self.task.title} by {self.score.name}"


class Case(Struct, frozen=True, dict=True, kw_only=True):
    """One candidate's tasks, and the limits on them."""

    tasks: Sequence[TaskComparison]
    focus: str | None
    limits: Limits
    max_drops: Mapping[str, float]  # By task.
    confidence: float

    def covers(self, task: str) -> bool:
        return self.limits.cover_every_task or task in self.max_drops

    @cached_property
    def sound(self) -> list[TaskComparison]:
        """The tasks that a limit covers, and whose scores mean something."""
        return [task for task in self.tasks if self.covers(task.name) and not task.verdict.void]

    @cached_property
    def others(self) -> list[Other]:
        """Their scores beside the main one, which can only fail the gate."""
        return [Other(task, score) for task in self.sound for score in task.detail.other_scores]

    @property
    def jointly(self) -> float:
        """The level at which the intervals of all main scores hold together."""
        return simultaneous(self.confidence, len(self.tasks))

    @property
    def others_jointly(self) -> float:
        return simultaneous(self.confidence, len(self.others))

    def on(self, tasks: Sequence[TaskComparison]) -> str:
        """As in " on gsm8k". A lone task needs no name."""
        if len(self.tasks) == 1:
            return ""
        if len(tasks) == len(self.tasks) > 2:
            return f" on all {len(tasks):,} tasks"
        return f" on {titles(tasks)}"


def grouped(
    statuses: Iterable[tuple[TaskComparison, Status]],
) -> dict[Status, list[TaskComparison]]:
    groups: dict[Status, list[TaskComparison]] = {"passed": [], "undecided": [], "failed": []}
    for task, status in statuses:
        groups[status].append(task)
    return groups


def failures(
    opening: str, facts: Iterable[tuple[TaskComparison, str]], closing: str = ""
) -> Iterator[Ruling]:
    """One sentence on all the tasks that failed, if any did."""
    if failed := list(facts):
        reason = f"{opening} {listed((fact for _, fact in failed), MOST_NAMED)}{closing}."
        yield Ruling("failed", reason, [task.name for task, _ in failed])


def names(tasks: Iterable[TaskComparison]) -> list[str]:
    return [task.name for task in tasks]


def without_interval(tasks: Sequence[TaskComparison]) -> Iterator[Ruling]:
    if tasks:
        findings = (f for task in tasks for run in task.pairing.runs for f in run.findings)
        causes = dict.fromkeys(f.message for f in findings if f.code == "outdated_file")
        yield Ruling(
            "undecided",
            " ".join([f"There is no interval to judge {titles(tasks)} by.", *causes]),
            names(tasks),
            "To go on without, pass --ignore task_unjudged.",
            waived_by="task_unjudged",
        )
