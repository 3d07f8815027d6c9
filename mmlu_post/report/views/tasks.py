"""What the reports on a suite share."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from mmlu_post.analysis.labelled.review import Review
from mmlu_post.analysis.scores import Score
from mmlu_post.core.findings import Finding, voiding
from mmlu_post.core.metric import Metric
from mmlu_post.core.run import RunInfo
from mmlu_post.core.samples import NO_SAMPLES
from mmlu_post.phrases import counted, listed
from mmlu_post.report.views.blocks import NONE, Block, Export, Figure, Picture, Section, Table, Text
from mmlu_post.report.views.distrust import distrust
from mmlu_post.report.views.view import Remark, View, remarks
from mmlu_post.stats.intervals import Estimate

MOST_ON_SCREEN = 24
ONE_TASK = Text(
    "A page lists the questions of one right-or-wrong task at most. --task NAME chooses it.",
    "aside",
    on_page_only=True,
)
_SHORT_METRICS: dict[str | None, str] = {
    "acc": "",
    "exact_match": "",
    "prompt_level_strict_acc": "prompt, strict",
    "word_perplexity": "perplexity",
}
_NO_REVIEW = Review("not_applicable", None, [], NO_SAMPLES.subjects, [])


def task_title(name: str, info: RunInfo) -> str:
    """As people write it."""
    title = info.benchmark.title
    return title if title.lower().replace("-", "_") == name else name


def task_label(name: str, info: RunInfo) -> str:
    """With the metric, unless that is the plain accuracy. It must leave a row room for figures."""
    metric = _SHORT_METRICS.get(info.settings.metric, info.settings.metric)
    return task_title(name, info) + f" ({metric})" * bool(metric)


def in_part(complete: bool) -> str:
    return " (in part)" * (not complete)


def change_cells(change: Estimate | None, metric: Metric, score: float) -> list[str]:
    """In the unit of the `score`, and so in points for a share."""
    if change is None:
        return [NONE] * 2
    # A large score has no decimals, which would leave a small change as "-0".
    score = score if abs(change.value) >= 10 else min(abs(score), 99)
    value, low, high = (metric.number(x, score, sign="+" if x else "") for x in change)
    return [value, NONE if math.isnan(change.low) else f"{low} to {high}"]


def unit_figure(found: Score | Estimate, metric: Metric, sign: str = "") -> Figure | None:
    if math.isnan(found.value):
        return None
    scale, digits = (100, 1) if metric.unit == "share" else (1, 3)
    return Figure(scale * found.value, scale * found.low, scale * found.high, f"{sign}.{digits}f")


def screenful(table: Table) -> list[Block]:
    more = len(table.rows) - MOST_ON_SCREEN
    rest = Text(
        f"The report and tasks.parquet have {counted(more, 'more row')}." * (more > 0), "aside"
    )
    return [table.head(MOST_ON_SCREEN), rest]


class SuiteView(View):
    """`lead` is the report on the leading task, if that has one."""

    def __init__(
        self, lead: View | None, findings: Sequence[Finding], confidence: float, *, asked: bool
    ) -> None:
        super().__init__(findings, lead.review if lead else _NO_REVIEW, confidence)
        self.lead, self.asked = lead, asked
        self.short: Mapping[str, str] = {}  # The runs' names.

    @property
    def evidence(self) -> Mapping[str, str]:
        elsewhere = {finding.code: "#tasks" for finding in self.findings if finding.task}
        return {**(self.lead.evidence if self.lead else {}), **elsewhere}

    @cached_property
    def remarks(self) -> list[Remark]:
        """Each kind once, with the tasks and runs that it is of."""
        told = {(f.code, f.message) for f in self.lead.findings} if self.lead else set()
        rest = [f for f in self.findings if f.task or (f.code, f.message) not in told]
        runs: dict[Finding, list[str]] = {}
        for finding in rest:
            runs.setdefault(replace(finding, run=None), []).extend(filter(None, [finding.run]))
        placed = [
            replace(finding, run=self._place(finding, names)) for finding, names in runs.items()
        ]
        said = [
            *(self.lead.remarks if self.lead else ()),
            *remarks(placed, 0, "case" if self.short else "task"),
        ]
        return sorted(said, key=lambda remark: remark.severity != "warning")

    def _place(self, finding: Finding, runs: Sequence[str]) -> str | None:
        who = listed(self.short.get(name, name) for name in runs) * (len(runs) < len(self.short))
        return " on ".join(filter(None, [who, finding.task])) or None

    @property
    def distrust(self) -> str:
        """Of the other tasks. The lead's report speaks for itself."""
        void = [f for f in voiding(self.findings, ()) if f.task or not self.lead]
        return distrust(void, self.short)

    @property
    def left_out(self) -> str:
        """For a table that goes on without the warnings."""
        codes = ("task_unreadable", "task_missing")
        tasks = listed(dict.fromkeys(str(f.task) for f in self.findings if f.code in codes), 9)
        return tasks and f"Not read in full: {tasks}."

    @property
    def picture(self) -> Picture | None:
        return self.lead.picture if self.lead and not self.asked else self.picture_of_tasks

    @property
    def picture_of_tasks(self) -> Picture | None:
        return None

    @property
    def lead_sections(self) -> Sequence[Section]:
        return self.lead.sections if self.lead else []

    @property
    def lead_alone(self) -> Text:
        """Its verdict may be bolder than the one that allows for the other tasks."""
        return Text(f"Taken alone: {self.lead.headline}" if self.lead else "")

    def titled_lead(self, task: str) -> list[Section]:
        """Below a table of tasks, the lead's sections must say whose they are."""
        if self.lead is None:
            return []
        first, *rest = self.lead.sections
        opened = replace(first, blocks=[self.lead_alone, *first.blocks])
        return [replace(each, title=f"{task}: {each.title}") for each in (opened, *rest)]

    @property
    def exports(self) -> Sequence[Export]:
        """Scripts that read the lead's table find it where it was."""
        return [self.lead.export, self.export] if self.lead and not self.asked else [self.export]
