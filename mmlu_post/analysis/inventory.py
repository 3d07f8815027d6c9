"""What `runs` finds."""

from collections.abc import Sequence

from msgspec import Struct

from mmlu_post.analysis.tasks import TaskScores
from mmlu_post.core.findings import Finding
from mmlu_post.core.run import Settings


class Call(Struct, frozen=True):
    place: str  # As the user named it.
    path: str  # Within that.
    run: str  # What --run takes to choose it.
    settings: Settings  # Those that all its tasks share.
    date: str | None
    names: Sequence[str]  # Of its tasks, also those that cannot be read.
    tasks: Sequence[TaskScores]
    has_samples: bool
    findings: Sequence[Finding]


class Inventory(Struct, frozen=True):
    calls: Sequence[Call]
    confidence: float
    findings: Sequence[Finding]
