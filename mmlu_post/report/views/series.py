"""What the ranking of several suites, or their trend, says to people."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from mmlu_post.analysis.scores import Score
from mmlu_post.analysis.series import Member, SuiteRanking, SuiteTrend
from mmlu_post.analysis.tasks import TaskScores
from mmlu_post.analysis.trend.task import TrendResult
from mmlu_post.phrases import counted, level, listed, percent
from mmlu_post.report.views.blocks import (
    NONE,
    Block,
    Cell,
    Column,
    Export,
    Picture,
    Section,
    Table,
    Text,
    deciding,
    label,
    shown,
    with_best,
)
from mmlu_post.report.views.methods import Basis, how_compared
from mmlu_post.report.views.rank.detail import RANK, RankDetail, rank_range
from mmlu_post.report.views.tasks import change_cells, in_part, screenful, task_label, unit_figure
from mmlu_post.report.views.trend.detail import TrendDetail
from mmlu_post.report.views.verdicts import NO_VERDICT
from mmlu_post.report.views.view import View
from mmlu_post.report.views.wording import figure, real_models, sentences, value_cells

_MOST_RUNS_ON_SCREEN = 12


class _SeriesView(View):
    def __init__(self, result: SuiteRanking | SuiteTrend, own: RankDetail | TrendDetail) -> None:
        super().__init__(
            result.findings,
            own.confidence,
            own if own.pairing.is_of_accuracies else None,
            has_table=len(result.grid.tasks) > 1 or any(m.unreadable for m in result.grid.models),
            asked=bool(result.grid.asked),
        )
        self.own, self.short, self.members = own, own.short, result.members
        self.is_mean = result.lead_task is None
        self.tasks: dict[str, TaskScores] = {}  # The first run's of each.
        for task in (task for member in result.members for task in member.tasks.values()):
            self.tasks.setdefault(task.name, task)
        self.tasks = {name: task for name, task in self.tasks.items() if task.counts}

    @property
    def title(self) -> str:
        return self.own.title

    @property
    def about(self) -> str:
        if not self.has_table:
            return self.own.about
        return real_models(self.own.runs.items()) if len(self.members) <= 10 else ""

    @property
    def basis(self) -> Basis:
        runs = (
            [task.info for task in self.tasks.values()]
            if self.has_table
            else list(self.own.runs.values())
        )
        if self.kind == "trend":
            return Basis(runs, "The trend is that of a line through the last checkpoints.")
        return Basis(runs, how_compared([self.own.pairing]))

    @property
    def picture_of_tasks(self) -> Picture | None:
        return self.own.picture if self.detail else None

    @property
    def exports(self) -> Sequence[Export]:
        return [self.export_of_tasks] if self.is_mean else super().exports

    def with_lead(self, tasks: Section) -> list[Section]:
        if not self.detail:
            return [tasks]
        first, *rest = (section for section in self.detail.sections if shown(section.blocks))
        return [first, tasks, *rest]

    def scores_export(
        self, title: str, members: Sequence[Member], means: Mapping[str, Score]
    ) -> Export:
        rows: list[list[Cell]] = [
            [
                self.short[member.name],
                *(
                    unit_figure(task.main.score, task.main.about) if task else None
                    for task in map(member.tasks.get, self.tasks)
                ),
                figure(means.get(member.name)),
            ]
            for member in members
        ]
        titles = [
            task_label(name, task.info)
            + in_part(all(m.tasks[name].scope.complete for m in members if name in m.tasks))
            for name, task in self.tasks.items()
        ]
        caption = f"Shares are in percent. Intervals are at {level(self.confidence)} confidence."
        is_up = all(task.info.metric.higher_is_better for task in self.tasks.values())
        rows = with_best(rows, [is_up and self.kind == "rank" and not self.distrust] * len(rows))
        return Export(
            [title, *titles, "Mean"], rows, sentences(self.distrust, caption, self.left_out)
        )


class RankView(_SeriesView):
    kind = "rank"

    def __init__(self, result: SuiteRanking) -> None:
        super().__init__(result, RankDetail(result.lead))
        self.result, by_name = result, {member.name: member for member in result.members}
        self.ranked = [by_name[entry.name] for entry in result.lead.entries]

    @property
    def headline(self) -> str:
        if not self.has_table:
            return self.own.headline
        if self.detail:
            mean = self.result.mean
            on_mean = RankDetail(mean).claim if mean and not self.is_mean else None
            return sentences(self.detail.headline, self.distrust, on_mean)
        task = str(self.result.lead_task)
        ranks = self.result.by_task[task]
        top = [self.short[m.name] for m in self.ranked if ranks.get(m.name, (1,))[0] == 1]
        claim = f"the best may be {listed(top, 3, 'or')}" if top[1:] else f"{top[0]} leads"
        where = task_label(task, self.tasks[task].info)
        claim = f"there is {NO_VERDICT}" if self.own.pairing.void else claim
        return sentences(
            self.distrust, f"Of {len(self.ranked)} runs on {where}, {claim}.", self.own.caveats
        )

    def _matrix(self, members: Sequence[Member]) -> tuple[Table, Text]:
        rows = []
        for name, model in self.tasks.items():
            ranks = self.result.by_task.get(name, {})
            row = {label("Task"): task_label(name, model.info)}
            for member in members:
                task, rank = member.tasks.get(name), ranks.get(member.name)
                text = task.main.about.text(task.main.score.value) if task else NONE
                row[self._column(member.name)] = text + (
                    " ?" if not rank else " *" if rank[0] == 1 else "  "
                ) * bool(task)
            rows.append(row)
        if (mean := self.result.mean) and not self.is_mean:
            cells = {
                self._column(entry.name): percent(entry.overall.score.value)
                + (" *" if entry.overall.rank_best == 1 else "  ")
                for entry in mean.entries
            }
            rows.append(
                {label("Task"): "Mean"} | {key: cells[key] for key in rows[0] if key in cells}
            )
        unranked = any(cell.endswith("?") for row in rows for cell in row.values())
        key = "A * marks the runs that no other is shown to beat on that task."
        return Table.of("Tasks", rows), Text(
            sentences(key, "A ? has no interval, or was asked in another way." * unranked), "aside"
        )

    def _column(self, name: str) -> Column:
        return Column(f"{self.short[name]} ")

    @property
    def screen(self) -> Sequence[Block | None]:
        if not self.has_table:
            return self.own.screen
        table, key = self._matrix(self.ranked[:_MOST_RUNS_ON_SCREEN])
        return [*(self.detail.screen if self.detail else ()), *screenful(table), key]

    @cached_property
    def sections(self) -> Sequence[Section]:
        if not self.has_table:
            return self.own.sections
        rows = [
            {
                label("Task"): task_label(name, task.info),
                label("Run"): self.short[member.name],
                **dict(
                    zip(
                        ("Score", self.interval),
                        value_cells(task.main.score, task.main.about),
                        strict=True,
                    )
                ),
                RANK: self._rank(name, member.name) or NONE,
            }
            for name in self.tasks
            for member in self.ranked
            if (task := member.tasks.get(name))
        ]
        details = Section(
            "task-ranks", "Intervals and ranks by task", [Table.of("Ranks", rows, sortable=True)]
        )
        return [*self.with_lead(Section("tasks", "Tasks", self._matrix(self.ranked))), details]

    def _rank(self, task: str, name: str) -> str | None:
        ranks = self.result.by_task.get(task, {}).get(name)
        return ranks and rank_range(*ranks)

    @property
    def export_of_tasks(self) -> Export:
        entries = self.result.mean.entries if self.result.mean else ()
        return self.scores_export("Run", self.ranked, {e.name: e.overall.score for e in entries})


class TrendView(_SeriesView):
    kind = "trend"

    def __init__(self, result: SuiteTrend) -> None:
        own = TrendDetail(result.lead)
        super().__init__(result, own)
        self.result, self.series = result, own.series

    @property
    def headline(self) -> str:
        if not self.has_table:
            return self.own.headline
        moves: dict[str, list[str]] = {"improving": [], "getting worse": []}
        for name, trend in self.result.by_task.items():
            moves.get(_verdict(trend), []).append(name)
        facts = [f"{word} on {listed(names, 4)}" for word, names in moves.items() if names]
        tasks = counted(len(self.result.by_task), "task")
        claim = (
            f"is {', and '.join(facts)}"
            if facts
            else f"is not shown to move on {'any of ' * (tasks != '1 task')}{tasks}"
        )
        if self.detail:
            return sentences(self.detail.headline, self.distrust, f"Task by task, it {claim}.")
        over = f"Over the last {len(self.result.lead.window)} checkpoints, {self.series} {claim}."
        return sentences(self.distrust, over, self.own.caveats)

    @property
    def _trends(self) -> dict[str, TrendResult]:
        trends = {
            task_label(name, self.tasks[name].info): trend
            for name, trend in self.result.by_task.items()
        }
        return trends | (
            {"Mean": self.result.mean} if self.result.mean and not self.is_mean else {}
        )

    @property
    def _table(self) -> tuple[Table, Text]:
        rows = []
        for name, trend in self._trends.items():
            metric, last = trend.pairing.metric, trend.window[-1].accuracy
            value, bounds = change_cells(trend.change, metric, last)
            rows.append(
                {
                    label("Task"): name,
                    "Last": metric.text(last),
                    "Fitted change": value,
                    Column("Interval"): bounds,
                    deciding("Verdict"): _verdict(trend),
                    "Best step": f"{trend.best.stage.step:,}",
                }
            )
        key = (
            f"The change is along a line through the last {len(self.result.lead.window)} "
            f"checkpoints. The tasks' intervals hold together at {level(self.confidence)}."
        )
        return Table.of("Tasks", rows, sortable=True), Text(key, "aside")

    @property
    def screen(self) -> Sequence[Block | None]:
        if not self.has_table:
            return self.own.screen
        table, key = self._table
        return [*(self.detail.screen if self.detail else ()), *screenful(table), key]

    @cached_property
    def sections(self) -> Sequence[Section]:
        if not self.has_table:
            return self.own.sections
        rows = (
            {
                label("Step"): self.short[member.name].removeprefix("step "),
                **{
                    task_label(name, task.info): task.main.about.text(task.main.score.value)
                    for name, task in member.tasks.items()
                    if task.counts
                },
            }
            for member in self.members
        )
        return self.with_lead(Section("tasks", "Tasks", [*self._table, Table.of("Steps", rows)]))

    @property
    def export_of_tasks(self) -> Export:
        points = self.result.mean.checkpoints if self.result.mean else ()
        return self.scores_export("Checkpoint", self.members, {p.name: p.score for p in points})


def _verdict(trend: TrendResult) -> str:
    """A falling perplexity is an improvement."""
    if trend.verdict not in ("rising", "falling"):
        return NO_VERDICT if trend.void_in_window else trend.verdict
    is_better = (trend.verdict == "rising") == trend.pairing.metric.higher_is_better
    return "improving" if is_better else "getting worse"
