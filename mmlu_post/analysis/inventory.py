"""What `runs` finds."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from mmlu_post.analysis.audit.task import checked_scores
from mmlu_post.analysis.health.evidence import Evidence
from mmlu_post.analysis.tasks import TaskScores, beside_others
from mmlu_post.core.findings import Finding
from mmlu_post.core.grid import Model
from mmlu_post.core.run import Run, Settings, of_all_tasks
from mmlu_post.phrases import mended
from mmlu_post.privacy import redact
from mmlu_post.selection.inventory import Listed, date_of


class Call(Struct, frozen=True):
    place: str  # As the user named it.
    path: str  # Within that.
    run: str  # What --run takes to choose it.
    settings: Settings  # Those that all its tasks share.
    mark: str  # The arguments that tell its model from others of the same name.
    date: str | None
    names: Sequence[str]  # Of its tasks, also those that cannot be read.
    tasks: Sequence[TaskScores]
    has_samples: bool
    findings: Sequence[Finding]


class Inventory(Struct, frozen=True):
    calls: Sequence[Call]
    confidence: float
    findings: Sequence[Finding]


def listed_task(name: str, run: Run, confidence: float) -> TaskScores:
    task = checked_scores(name, Evidence(run, confidence))
    return replace(task, findings=beside_others(task.findings))


def call_of(listed: Listed, read: Model[TaskScores]) -> Call:
    sources = [chosen.source for chosen in listed.model.runs.values()]
    first = listed.model.first.source
    return Call(
        place=_public(str(listed.root)),
        path=_public(first.path.under(listed.root)),
        run=_public(listed.text),
        settings=of_all_tasks([source.settings for source in sources]),
        mark=listed.mark,
        date=date_of(first),
        names=list(listed.model.runs),
        tasks=list(read.runs.values()),
        has_samples=any(source.has_samples for source in sources),
        findings=read.findings,
    )


def _public(text: str) -> str:
    return mended(redact(text))
