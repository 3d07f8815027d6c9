"""What one baseline's suite against those of several candidates says to people."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from urllib.parse import quote

from msgspec.structs import replace

from mmlu_post.analysis.compare.result import SuiteCandidates
from mmlu_post.analysis.compare.rows import TaskComparison
from mmlu_post.phrases import counted, listed
from mmlu_post.report.views.blocks import (
    NONE,
    Block,
    Column,
    Export,
    Picture,
    Section,
    Table,
    Text,
    deciding,
    label,
)
from mmlu_post.report.views.compare.across import CandidatesView, gates_text, verdicts_text
from mmlu_post.report.views.compare.candidate import (
    SuiteCompareView,
    pair_label,
    tasks_export,
    verdict_word,
)
from mmlu_post.report.views.distrust import NO_VERDICT
from mmlu_post.report.views.methods import Basis
from mmlu_post.report.views.paired import short_names, shortened, without_stem
from mmlu_post.report.views.tasks import SuiteView, screenful, task_title
from mmlu_post.report.views.view import View
from mmlu_post.report.views.wording import bracketed, gap_cells, mark, real_models, sentences

_WORSE_ON = Column("Worse on", numeric=False, minor=True, decides=True)
_MARKS = {"worse": " ▼", "better": " ▲", NO_VERDICT: " ?"}


def candidates_view(result: SuiteCandidates, folders: Sequence[str]) -> View:
    view = SuiteCandidatesView(result, folders)
    return (
        view.lead if view.lead and all(pair.is_one_task for pair in view.pairs.values()) else view
    )


def _share_run(task: TaskComparison, fullest: TaskComparison) -> str:
    if task.pairing.planned:
        return "(estimated) " * (not fullest.pairing.planned)
    return f"({task.figures.n:,} of {fullest.figures.n:,}) " * (task.figures.n < fullest.figures.n)


class SuiteCandidatesView(SuiteView):
    kind = "compare"

    def __init__(self, result: SuiteCandidates, folders: Sequence[str]) -> None:
        """`folders` hold each pair's own report."""
        views, first = list(map(SuiteCompareView, result.comparisons)), result.comparisons[0]
        led = [folder for view, folder in zip(views, folders, strict=True) if view.lead]
        lead = (
            CandidatesView(result.lead, led)
            if result.lead and len(led) == len(result.lead.comparisons)
            else None
        )
        super().__init__(lead, result.findings, first.confidence, asked=bool(first.grid.asked))
        self.result, self.folders = result, folders
        self.runs = {name: info for view in views for name, info in view.runs.items()}
        self.short = without_stem(short_names(self.runs), first.names[0])
        self.baseline = self.short[first.names[0]]
        self.pairs = {self.short[view.result.names[1]]: view for view in views}
        for name, view in self.pairs.items():
            view.baseline, view.candidate = self.baseline, name
        self.gate = gates_text({name: view.result.gate for name, view in self.pairs.items()})
        fullest = sorted(views, key=lambda view: (not view.lead, -len(view.tasks)))
        self.tasks: dict[str, TaskComparison] = {}
        for task in (task for view in fullest for task in view.tasks):
            # The baseline's score is that on the most questions that any candidate shares.
            if task.figures.n > self.tasks.setdefault(task.name, task).figures.n:
                self.tasks[task.name] = task

    @property
    def title(self) -> str:
        return f"{counted(len(self.pairs), 'candidate')} against {self.baseline}"

    @property
    def about(self) -> str:
        return real_models(self.runs.items())

    @property
    def basis(self) -> Basis:
        return max(self.pairs.values(), key=lambda view: len(view.tasks)).basis

    @property
    def picture(self) -> Picture:
        axis = f"Difference on the mean of {self._which}, points"
        return Picture(f"{self.title}, {self.with_intervals}", axis, self._overview, 0)

    @property
    def evidence(self) -> Mapping[str, str]:
        return {}

    @property
    def headline(self) -> str:
        verdicts = {name: view.verdict for name, view in self.pairs.items()}
        facts = verdicts_text(verdicts, self.result.comparisons[0].tie)
        # The mean can hide a task, and leaves out perplexities.
        hidden = [
            f"{name} is {view.graded('worse')} on {listed(view.titles('worse'))}."
            for name, view in self.pairs.items()
            if view.titles("worse") and view.verdict != "worse"
        ]
        lacking = listed(name for name, view in self.pairs.items() if view.suite.missing)
        return sentences(
            self.lead.distrust if isinstance(self.lead, CandidatesView) else None,
            self.distrust,
            f"Against {self.baseline}, on the mean of {self._which}: {facts}.",
            *hidden[:3],
            lacking and f"Not every task could be compared for {lacking}.",
            self.lead.caveats if isinstance(self.lead, CandidatesView) else None,
        )

    @property
    def _which(self) -> str:
        return counted(
            sum(task.in_means for task in self.tasks.values()) or len(self.tasks), "task"
        )

    @property
    def _overview(self) -> Table:
        rows, marks = [], []
        for name, view in self.pairs.items():
            gap, gate = view.suite.mean.difference if view.suite.mean else None, view.result.gate
            value, bounds = gap_cells(gap)
            rows.append(
                {
                    label("Candidate"): name,
                    "Points": value,
                    self.interval: bounds,
                    deciding("Verdict"): view.verdict,
                    "Recovery": bracketed(view.suite.recovery),
                    deciding("Gate"): NONE if gate is None else "passed" if gate else "failed",
                    _WORSE_ON: listed(view.titles("worse")) or NONE,
                }
            )
            marks.append([mark(gap, "main" if gap.sign else "weak")] if gap else [])
        drawn = {"marks": marks, "around_zero": True} if any(marks) else {}
        links = [f"#tasks-{place}" for place in range(1, len(rows) + 1)]
        return Table.of("Suites", rows, links=links, sortable=True, **drawn).without_blank_columns()

    @property
    def _scores(self) -> tuple[Table, Text]:
        found = {name: {t.name: t for t in view.tasks} for name, view in self.pairs.items()}
        rows = []
        for task, model in self.tasks.items():
            text = model.pairing.metric.text
            row = {
                label("Task"): pair_label(model),
                Column("Baseline"): text(model.figures.baseline_score.value),
            }
            for name, own in found.items():
                cell = own.get(task)
                row[Column(f"{name} ")] = (
                    _share_run(cell, model)
                    + text(cell.figures.candidate_score.value)
                    + _MARKS.get(verdict_word(cell), "  ")
                    if cell
                    else NONE
                )
            rows.append(row)
        key = f"▼ is worse and ▲ is better, allowing for looking at {counted(len(rows), 'task')}."
        key += " A ? cannot be trusted." * any(c.endswith("?") for r in rows for c in r.values())
        apart = listed(task for task, model in self.tasks.items() if not model.in_means)
        means = "Recovery is the mean of each task's score over the baseline's."
        return Table.of("Tasks", rows), Text(
            sentences(key, means, apart and f"The means leave out {apart}."), "aside"
        )

    @property
    def failures(self) -> list[Text]:
        gates = {name: view.result.gate for name, view in self.pairs.items()}
        return [
            Text(f"{name} failed: {shortened(gate.reason, self.short)}")
            for name, gate in gates.items()
            if gate is not None and not gate
        ]

    @property
    def worst(self) -> Table:
        pairs = self.pairs.values()
        gaps = (view.suite.mean.difference.value if view.suite.mean else 0 for view in pairs)
        passed = (not view.result.gate_failed for view in pairs)
        table = self._overview.ordered_by(list(zip(passed, gaps, strict=True)))
        return replace(table, columns=[replace(own, minor=False) for own in table.columns])

    @property
    def screen(self) -> Sequence[Block | None]:
        table, key = self._scores
        lead: list[Block] = (
            [self.lead_alone, self.lead.overview(gates=False)]
            if isinstance(self.lead, CandidatesView)
            else []
        )
        return [self._overview, *screenful(table), key, *self.failures, *lead]

    @cached_property
    def sections(self) -> Sequence[Section]:
        sections = [Section("tasks", "All tasks", [self._overview, *self._scores, *self.failures])]
        for place, ((name, view), folder) in enumerate(
            zip(self.pairs.items(), self.folders, strict=True), 1
        ):
            further = ("Open its own report", f"{quote(folder)}/report.html")
            blocks = [view.gate, Text(view.headline, link=further), view.table(view.tasks)]
            sections.append(Section(f"tasks-{place}", name, blocks))
        first = next(iter(self.tasks.values()))
        return [*sections, *self.titled_lead(task_title(first.name, first.pairing.runs[0].info))]

    @property
    def export(self) -> Export:
        return tasks_export(list(self.pairs.values()), self.gate)
