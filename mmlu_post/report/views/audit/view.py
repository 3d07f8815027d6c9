"""What the audit of a suite says to people."""

from collections.abc import Sequence
from functools import cached_property

from mmlu_post.analysis.audit.result import SuiteAudit
from mmlu_post.analysis.tasks import Scored, TaskScores
from mmlu_post.phrases import counted, level, listed
from mmlu_post.report.views.audit.detail import AuditDetail
from mmlu_post.report.views.blocks import (
    NONE,
    Block,
    Cell,
    Column,
    Export,
    Figure,
    Picture,
    Section,
    Table,
    Text,
    label,
    marked,
    minor,
)
from mmlu_post.report.views.methods import Basis
from mmlu_post.report.views.tasks import (
    MOST_ON_SCREEN,
    ONE_TASK,
    in_part,
    screenful,
    task_label,
    task_title,
    unit_figure,
)
from mmlu_post.report.views.view import View
from mmlu_post.report.views.wording import (
    mark,
    pools,
    protocol,
    real_models,
    sentences,
    value_cells,
    with_revision,
)


def metric_label(scored: Scored, task: TaskScores) -> str:
    named = (
        f"{scored.metric}, {scored.filter}" if task.info.has_other_filters else str(scored.metric)
    )
    return named + " ↓" * (not scored.about.higher_is_better)


class AuditView(View):
    kind = "audit"
    detail: AuditDetail | None

    def __init__(self, result: SuiteAudit) -> None:
        is_full = result.lead and result.lead.run.info.metric.is_accuracy
        lead = AuditDetail(result.lead, result.published) if result.lead and is_full else None
        has_table = bool(result.others or result.runs.unreadable)
        super().__init__(
            result.findings,
            result.confidence,
            lead,
            has_table=has_table,
            asked=bool(result.grid.asked),
        )
        self.result, self.info = result, result.tasks[0].info
        self.name = with_revision(self.info.name, self.info)
        self.listed = result.others if lead else result.tasks
        self.counted = [task for task in result.tasks if task.counts]
        self.planned = [task.name for task in self.counted if task.scope.planned]

    @property
    def title(self) -> str:
        return f"Audit of {self.name}"

    @property
    def about(self) -> str:
        own = [(self.info.name, self.info)]
        return sentences(real_models(own), pools(own))

    @property
    def basis(self) -> Basis:
        return Basis([task.info for task in self.counted])

    @property
    def picture_of_tasks(self) -> Picture:
        shares = (
            t for t in self.counted if t.info.metric.unit == "share" and t.main.score.low >= 0
        )
        rows = {task_label(task.name, task.info): [mark(task.main.score)] for task in shares}
        return Picture(f"{self.name} by task, {self.with_intervals}", "Score, %", marked(rows))

    @property
    def answer(self) -> str:
        if planned := listed(self.planned):
            return (
                f"{self.name} ran a plan on {planned}, so its raw score there is biased by design "
                "and is not shown. Compare it with the plan's baseline for the estimate."
            )
        if self.counted[1:]:
            return f"{self.name} has scores on {len(self.counted):,} tasks."
        task = self.counted[0]
        value, bounds = value_cells(task.main.score, task.main.about)
        facts = [
            protocol(task.info),
            f"{level(self.confidence)} interval {bounds}" * (bounds != NONE),
        ]
        return (
            f"{self.name} scores {value} on {task.scope.phrase} ({'; '.join(filter(None, facts))})."
        )

    @property
    def headline(self) -> str:
        warned = listed(
            dict.fromkeys(f.task for f in self.findings if f.task and f.severity == "warning")
        )
        if self.detail:
            return sentences(
                self.detail.headline,
                self.answer * bool(self.planned),
                warned and f"There are warnings on {warned}.",
                self.distrust,
            )
        count = sum(remark.severity == "warning" for remark in self.remarks)
        health = "Without samples, few checks can run."
        if count:
            health = (
                f"Read the {'warning' if count == 1 else f'{count} warnings'} before you quote any."
            )
        elif self.planned:
            health = ""  # Its scores are hidden, and so are the checks that rest on them.
        elif any(task.main.from_samples for task in self.counted):
            health = "The run looks sound."
        return sentences(self.distrust, self.answer, health * (not self.distrust))

    def table(self, title: str, *, every_metric: bool = True) -> Table:
        rows = []
        for task in self.listed:
            shots = task.info.settings.num_fewshot
            for scored in task.scores if every_metric else task.scores[:1]:
                leads = scored is task.main
                value, bounds = value_cells(scored.score, scored.about)
                rows.append(
                    {
                        label(title): task_title(task.name, task.info) * leads,
                        label("Metric"): metric_label(scored, task),
                        Column("Shots", minor=bool(self._shots)): (
                            NONE if shots is None else str(shots)
                        )
                        * leads,
                        "Score": value,
                        self.interval: bounds,
                        minor("Questions"): f"{scored.score.n:,}" if scored.score.n else NONE,
                        label(""): self._remark(scored, task),
                        label("Warnings", minor=True): ", ".join(task.warnings)
                        * (leads and task.counts),
                    }
                )
        return Table.of("Tasks", rows).without_blank_columns()

    @cached_property
    def _shots(self) -> str:
        """If they are the same throughout."""
        shots = {task.info.settings.num_fewshot for task in self.listed}
        return f"These are {shots.pop()}-shot." if len(shots) == 1 and None not in shots else ""

    def _remark(self, scored: Scored, task: TaskScores) -> str:
        leads = scored is task.main
        if not task.counts:
            return "not counted" * leads
        if task.scope.planned:
            return "planned"
        if leads and task.warnings:
            return counted(len(task.warnings), "warning")
        if leads and any(finding.code == "near_chance" for finding in task.findings):
            return "near chance"
        return "as reported" * (self._has_samples and not scored.from_samples)

    @cached_property
    def _has_samples(self) -> bool:
        return any(task.main.from_samples for task in self.counted)

    def _key(self, table: Table) -> Text:
        cells = " ".join(cell for row in table.rows for cell in row)
        meanings = {
            "↓": "Lower is better where there is a ↓.",
            "as reported": "“As reported” rests on the harness's value and stderr, not on samples.",
            "not counted": "What is not counted is a group or a part of other rows.",
        }
        leading = "A task's first metric is the one to quote." * any(
            not row[0] for row in table.rows
        )
        return Text(
            sentences(
                self._shots, leading, *(said for mark, said in meanings.items() if mark in cells)
            ),
            "aside",
        )

    @property
    def screen(self) -> Sequence[Block | None]:
        fits = sum(len(task.scores) for task in self.listed) <= MOST_ON_SCREEN
        table = self.table("Other tasks" if self.detail else "Task", every_metric=fits)
        return [
            *(self.detail.screen if self.detail else ()),
            *screenful(table),
            self._key(table.head(MOST_ON_SCREEN)),
        ]

    @property
    def _of_detail(self) -> Sequence[Section]:
        return self.detail.sections if self.detail else []

    @cached_property
    def sections(self) -> Sequence[Section]:
        if not self.has_table:
            return self._of_detail
        table, first = self.table("Task"), self._of_detail[:1]
        blocks = [
            table,
            self._key(table),
            ONE_TASK if self._has_samples and self.counted[1:] else None,
        ]
        tasks = Section("tasks", "Other tasks" if self.detail else "Tasks", blocks)
        return [*first, tasks, *self._of_detail[1:]]

    @property
    def export_of_tasks(self) -> Export:
        rows: list[list[Cell]] = [
            [
                task_title(task.name, task.info) + in_part(task.scope.complete),
                metric_label(scored, task),
                None
                if task.info.settings.num_fewshot is None
                else str(task.info.settings.num_fewshot),
                Figure(scored.score.n, form="d") if scored.score.n else None,
                unit_figure(scored.score, scored.about),
                ", ".join(task.warnings) or None,
            ]
            for task in self.result.tasks
            for scored in task.scores
        ]
        caption = (
            f"Scores of {self.name}, with shares in percent. Intervals are at "
            f"{level(self.confidence)} confidence."
        )
        return Export(
            ["Task", "Metric", "Shots", "n", "Score", "Warnings"],
            rows,
            sentences(self.distrust, caption, self.left_out),
        )
