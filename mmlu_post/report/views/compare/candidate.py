"""What the comparison of two suites says to people."""

import math
from collections.abc import Sequence
from functools import cached_property

from mmlu_post.analysis.compare.result import SuiteComparison
from mmlu_post.analysis.compare.rows import TaskComparison
from mmlu_post.core.findings import voiding
from mmlu_post.core.run import RunInfo
from mmlu_post.phrases import counted, in_points, level, listed, p_value
from mmlu_post.report.views.blocks import (
    NONE,
    Block,
    Cell,
    Export,
    Picture,
    Section,
    Table,
    Text,
    deciding,
    label,
    marked,
    minor,
)
from mmlu_post.report.views.compare.detail import CompareView
from mmlu_post.report.views.distrust import NO_VERDICT, distrust
from mmlu_post.report.views.methods import Basis
from mmlu_post.report.views.paired import short_names, shortened, test_of
from mmlu_post.report.views.tasks import (
    MOST_ON_SCREEN,
    ONE_TASK,
    SuiteView,
    change_cells,
    in_part,
    screenful,
    task_label,
    task_title,
    unit_figure,
)
from mmlu_post.report.views.view import View
from mmlu_post.report.views.wording import (
    bracketed,
    figure,
    gap_cells,
    mark,
    pools,
    real_models,
    sentences,
    share_cells,
    with_revision,
)

_MOVED = ("worse", "better")


def compare_view(result: SuiteComparison, *, by_chance: bool = False) -> View:
    view = SuiteCompareView(result, by_chance=by_chance)
    return view.lead if view.lead and view.is_one_task else view


def _info(task: TaskComparison) -> RunInfo:
    return task.pairing.runs[0].info


def pair_label(task: TaskComparison) -> str:
    is_whole = task.pairing.complete and not any(task.pairing.left_out)
    return task_label(task.name, _info(task)) + (
        ", estimated" if task.pairing.planned else in_part(is_whole)
    )


def verdict_word(task: TaskComparison) -> str:
    if task.pairing.void:
        return NO_VERDICT
    return "no interval" if math.isnan(task.figures.difference.low) else task.verdict


class SuiteCompareView(SuiteView):
    kind = "compare"

    def __init__(
        self, result: SuiteComparison, *, full_names: bool = False, by_chance: bool = False
    ) -> None:
        is_full = result.lead and all(
            run.info.metric.is_accuracy for run in result.lead.pairing.runs
        )
        lead = (
            CompareView(result.lead, full_names=full_names, by_chance=by_chance)
            if result.lead and is_full
            else None
        )
        super().__init__(lead, result.findings, result.confidence, asked=bool(result.grid.asked))
        self.result, self.suite, self.tasks = result, result.suite, result.suite.tasks
        self.runs = {
            name: own.first.info for name, own in zip(result.names, result.grid.models, strict=True)
        }
        full = {name: with_revision(name, info) for name, info in self.runs.items()}
        self.short = full if full_names else short_names(self.runs)
        self.baseline, self.candidate = self.short.values()
        if result.gate is not None:
            reason = shortened(result.gate.reason, self.short)
            said = f"Gate {'passed' if result.gate else 'failed'}. {reason}"
            self.gate = Text(said, "good" if result.gate else "bad")

    @property
    def is_one_task(self) -> bool:
        """Whether the lead's own report has it all."""
        return (
            self.lead is not None
            and not self.tasks[1:]
            and len(self.findings) == len(self.lead.findings)
        )

    @property
    def title(self) -> str:
        return f"{self.candidate} against {self.baseline}"

    @property
    def about(self) -> str:
        own = ((self.short[name], info) for name, info in self.runs.items())
        return sentences(real_models(self.runs.items()), pools(own))

    @property
    def basis(self) -> Basis:
        pairings = [task.pairing for task in self.tasks]
        return Basis(list(map(_info, self.tasks)), test_of(pairings, self.kind))

    @property
    def picture_of_tasks(self) -> Picture:
        rows = {
            pair_label(t): [mark(t.figures.difference, "main" if t.verdict in _MOVED else "weak")]
            for t in self.tasks
            if t.in_means
        }
        table = marked(
            rows, around_zero=True, legend={"main": "Beyond chance, allowing for all tasks"}
        )
        return Picture(f"{self.title}, {self.with_intervals}", "Difference, points", table, 0)

    @property
    def verdict(self) -> str:
        """On the whole."""
        counting = (task for task in self.tasks if task.in_means or not self.suite.mean)
        return NO_VERDICT if any(task.pairing.void for task in counting) else self.suite.verdict

    def titles(self, verdict: str) -> list[str]:
        return [task_title(t.name, _info(t)) for t in self.tasks if verdict_word(t) == verdict]

    def graded(self, verdict: str) -> str:
        is_slight = all(
            t.figures.within_tie_margin for t in self.tasks if verdict_word(t) == verdict
        )
        return "slightly " * is_slight + verdict

    @property
    def claim(self) -> str:
        """Completes "The candidate ..."."""
        moved = {verdict: listed(self.titles(verdict), 4) for verdict in ("worse", "better")}
        facts = [f"{self.graded(verdict)} on {names}" for verdict, names in moved.items() if names]
        rest = [task for task in self.tasks if verdict_word(task) in ("tie", "inconclusive")]
        if not facts and not rest:
            return f"gets {NO_VERDICT} against {self.baseline}"
        is_level = all(task.verdict == "tie" for task in rest)
        which = counted(len(rest), "other task" if len(rest) < len(self.tasks) else "task")
        if len(rest) == 1:
            which = task_title(rest[0].name, _info(rest[0]))
        if not facts:
            every = "all " if is_level else "any of "
            words = "level with" if is_level else "not shown to differ from"
            return f"is {words} {self.baseline} on {every * (len(rest) > 1)}{which}"
        facts[0] = facts[0].replace(" on ", f" than {self.baseline} on ", 1)
        facts += [f"{'level' if is_level else 'not shown to differ'} on {which}"] * bool(rest)
        return f"is {', '.join(facts[:-1])}{', and ' * (len(facts) > 1)}{facts[-1]}"

    @property
    def whole(self) -> str:
        mean, recovery = self.suite.mean, self.suite.recovery
        if mean is None or not self.tasks[1:]:
            return ""
        if self.verdict == NO_VERDICT:
            return f"There is {NO_VERDICT} on the mean."
        value, bounds = gap_cells(mean.difference, 2)
        verdict = {
            "tie": f"a tie within {in_points(self.result.tie)}",
            "inconclusive": "inconclusive",
        }.get(mean.verdict, mean.verdict)
        share, span = share_cells(recovery)
        verb = "reaches" if recovery and recovery.value > 1 else "keeps"
        kept = f"It {verb} {share} of the baseline's scores ({span})." * bool(recovery)
        interval = f"{level(self.confidence)} interval {bounds}"
        return sentences(f"On the mean it is {verdict}: {value} points ({interval}).", kept)

    @property
    def headline(self) -> str:
        missing = listed(self.suite.missing, 4)
        allowed = dict.fromkeys(setting for task in self.tasks for setting in task.pairing.allowed)
        planned = listed((task_title(t.name, _info(t)) for t in self.tasks if t.pairing.planned), 4)
        blind = listed(self.titles("no interval"), 4)
        return sentences(
            self.lead.distrust if isinstance(self.lead, CompareView) else None,
            self.distrust,
            f"{self.candidate} {self.claim}.",
            self.whole,
            planned and f"The candidate's figures on {planned} are estimated from a plan.",
            blind and f"There is no interval to judge {blind} by.",
            missing and f"Not compared: {missing}.",
            f"The runs differ in {listed(allowed, 9)} (mismatch allowed)." * bool(allowed),
            *dict.fromkeys(_info(task).benchmark.caveat for task in self.tasks),
        )

    def table(self, tasks: Sequence[TaskComparison]) -> Table:
        rows = []
        for task in tasks:
            f, metric = task.figures, task.pairing.metric
            value, bounds = change_cells(f.difference, metric, f.baseline_score.value)
            is_blind = math.isnan(f.difference.low)
            rows.append(
                {
                    label("Task"): pair_label(task),
                    "Baseline": metric.text(f.baseline_score.value),
                    "Candidate": metric.text(f.candidate_score.value),
                    "Change": value,
                    self.interval: bounds,
                    # The shorter word keeps the table within 80 columns.
                    deciding("Verdict"): verdict_word(task).replace("inconclusive", "unclear"),
                    minor("Recovery"): bracketed(task.recovery),
                    minor("Questions"): f"{f.n:,}" if f.n else NONE,
                    label("Test", minor=True): "paired" if task.pairing.paired else "unpaired",
                    minor("p, allowing for all tasks"): NONE if is_blind else p_value(task.p_holm),
                }
            )
        return Table.of("Tasks", rows, sortable=True)

    @property
    def key(self) -> Text:
        unpaired = [task.name for task in self.tasks if not task.pairing.paired]
        who = "All tasks" if len(unpaired) == len(self.tasks) else listed(unpaired)
        apart = [task.name for task in self.tasks if not task.in_means]
        if not self.tasks[1:]:
            return Text("")
        said = [f"Verdicts allow for looking at {len(self.tasks):,} tasks, and intervals do not."]
        if (flips := self.suite.flips) and not any(task.pairing.planned for task in self.tasks):
            lost = counted(flips.lost, "question")
            said.append(f"In all, the candidate lost {lost} and gained {flips.gained:,}.")
        said += [f"The means leave out {listed(apart)}."] * bool(apart and self.suite.mean)
        said += [f"{who} go{'es' * (len(unpaired) == 1)} by scores alone."] * bool(unpaired)
        return Text(sentences(*said), "aside")

    @property
    def worst(self) -> Table:
        gains = [
            (t.verdict != "worse", t.sure_gain.value if t.sure_gain else 0) for t in self.tasks
        ]
        return self.table(self.tasks).ordered_by(gains)

    @property
    def screen(self) -> Sequence[Block | None]:
        tasks = self.tasks
        if len(tasks) > MOST_ON_SCREEN:
            tasks = sorted(
                tasks, key=lambda task: (task.verdict != "worse", task.verdict != "better")
            )
        lead = [self.lead_alone, *self.lead.screen[:2]] if self.lead else []
        return [*screenful(self.table(tasks)), self.key, *lead]

    @cached_property
    def sections(self) -> Sequence[Section]:
        tasks = Section(
            "tasks",
            "Tasks",
            [self.table(self.tasks), self.key, ONE_TASK if self.tasks[1:] else None],
        )
        return [tasks, *self.titled_lead(task_title(self.tasks[0].name, _info(self.tasks[0])))]

    @property
    def export_rows(self) -> list[list[Cell]]:
        rows: list[list[Cell]] = [
            [
                self.candidate,
                pair_label(task),
                *(
                    unit_figure(s, task.pairing.metric)
                    for s in (task.figures.baseline_score, task.figures.candidate_score)
                ),
                unit_figure(task.figures.difference, task.pairing.metric, "+"),
                figure(task.recovery),
                verdict_word(task),
            ]
            for task in self.tasks
        ]
        if (mean := self.suite.mean) and self.tasks[1:]:
            scores = map(figure, (mean.baseline_score, mean.candidate_score))
            change, recovery = figure(mean.difference, "+.1f"), figure(self.suite.recovery)
            rows.append([self.candidate, "Mean", *scores, change, recovery, self.verdict])
        return rows + [
            [self.candidate, name, *[None] * 4, "missing"] for name in self.suite.missing
        ]

    @property
    def export(self) -> Export:
        return tasks_export([self], self.gate)


def tasks_export(views: Sequence[SuiteCompareView], gate: Text | None) -> Export:
    titles = ["Candidate", "Task", "Baseline", "Score", "Difference", "Recovery (%)", "Verdict"]
    caption = (
        f"The baseline is {views[0].baseline}. Shares are in percent. Intervals are at "
        f"{level(views[0].confidence)} confidence, and verdicts allow for the number of tasks."
    )
    doubts = dict.fromkeys(distrust(voiding(view.findings, ()), view.short) for view in views)
    rows = [row for view in views for row in view.export_rows]
    return Export(titles, rows, sentences(gate.text if gate else None, *doubts, caption))
