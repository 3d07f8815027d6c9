"""A model card's section on a whole suite: one table."""

from collections.abc import Collection
from dataclasses import dataclass

from msgspec.structs import replace

from mmlu_post.analysis.health.scope import signature
from mmlu_post.analysis.tasks import TaskScores
from mmlu_post.analysis.verdict import Verdict
from mmlu_post.cards.entry import IndexedScore
from mmlu_post.cards.identity import Identity
from mmlu_post.cards.section import for_readers
from mmlu_post.core.ids import digest
from mmlu_post.phrases import level, listed, percent
from mmlu_post.report.escape import markdown
from mmlu_post.report.render.markdown import joined, paragraphs
from mmlu_post.report.views.audit.misses import whose_fault
from mmlu_post.report.views.audit.view import AuditView, metric_label
from mmlu_post.report.views.blocks import NONE, Table, Text, label
from mmlu_post.report.views.compare.view import CompareView
from mmlu_post.report.views.tasks import in_part, task_title
from mmlu_post.report.views.verdicts import words_for
from mmlu_post.report.views.wording import (
    MARGIN_LIMITS,
    bracketed,
    in_brackets,
    sentences,
    value_cells,
)
from mmlu_post.version import __version__

_IN_THE_TABLE = ("other_task_worse", "no_samples")


def _verdict(verdict: Verdict) -> str:
    word = words_for(verdict).on_card
    return f"slightly {word}" if verdict.has_moved and verdict.is_close else word


@dataclass(frozen=True)
class SuiteCard:
    view: AuditView
    comparison: CompareView | None
    ignored: Collection[str] = ()
    short: bool = False

    @property
    def identity(self) -> Identity:
        """With more tasks, a suite takes its earlier section's place. A list has one of its own."""
        first, names = self.view.counted[0], self.view.result.grid.asked
        chosen = f"tasks-{digest(sorted(names))[:6]}" if set(names) - {"all"} else "all-tasks"
        shots = first.info.settings.num_fewshot if self.view.result.lead else None
        settings = replace(
            first.info.settings,
            task=chosen,
            num_fewshot=shots,
            metric=None,
            split=None,
            generation=None,
        )
        return Identity(replace(first.info, settings=settings, other_scores=(), findings=()), True)

    @property
    def listings(self) -> list[IndexedScore]:
        lead = self.view.result.lead

        def signed(task: TaskScores) -> str:
            if lead and task is self.view.result.tasks[0]:
                return lead.signature
            return signature(task.info.settings, task.scope, task.main.score.n, None)

        confidence = self.view.confidence
        return [
            IndexedScore(task, signed(task), confidence, self.ignored) for task in self.view.counted
        ]

    def section(self, figure: str | None = None) -> str:
        view, comparison = self.view, self.comparison
        of_lead = view.detail.distrust(self.ignored) if view.detail else None
        answer = (
            comparison.headline if comparison else sentences(of_lead, view.distrust, view.answer)
        )
        about = (comparison or view).about
        lead = view.detail if view.detail and not self.short else None
        said = lead and whose_fault(lead.result)
        misses = lead and said and f"On {lead.info.benchmark.title}: {said} {lead.credit}"
        return joined(
            [
                "## Evaluation results"
                if view.counted[1:]
                else f"## {markdown(task_title(view.counted[0].name, view.counted[0].info))}",
                f"**{markdown(answer)}** {markdown(about)}",
                *paragraphs(
                    [self._table, Text(self._cautions), Text(misses or ""), Text(self._method)]
                ),
            ]
        )

    @property
    def _table(self) -> Table:
        candidate = self.comparison.result.candidates[0] if self.comparison else None
        compared = {task.name: task for task in candidate.tasks} if candidate else {}
        rows = []
        for task in self.view.counted:
            about, shots = task.main.about, task.info.settings.num_fewshot
            row: dict[object, str] = {
                label("Task"): task_title(task.name, task.info)
                + (" (estimated)" if task.scope.planned else in_part(task.scope.complete)),
                label("Metric"): metric_label(task.main, task),
                "Shots": NONE if shots is None else str(shots),
            }
            score = task.main.score
            if self.comparison:
                pair = compared.get(task.name)
                score = pair.figures.candidate_score if pair else score
                row["Baseline"] = about.text(pair.figures.baseline_score.value) if pair else NONE
                row["This model"] = in_brackets(value_cells(score, about))
                row["Recovery"] = bracketed(pair.recovery if pair else None)
                row[label("Verdict")] = _verdict(pair.verdict) if pair else "not compared"
            else:
                row |= zip(("Score", self.view.interval), value_cells(score, about), strict=True)
                row["Questions"] = f"{score.n:,}" if score.n else NONE
            rows.append(row)
        if candidate and (mean := candidate.mean.figures) and len(compared) > 1:
            count = sum(task.in_mean for task in compared.values())
            figures = (percent(mean.baseline_score.value), bracketed(mean.candidate_score))
            cells = (
                f"Mean of {count}",
                "",
                "",
                *figures,
                bracketed(candidate.mean.recovery),
                _verdict(candidate.mean.verdict),
            )
            rows.append(dict(zip(rows[0], cells, strict=True)))
        return Table.of("Tasks", rows).without_blank_columns()

    @property
    def _cautions(self) -> str:
        findings = [*self.view.findings, *(self.comparison.findings if self.comparison else ())]
        own = {f.message: f for f in reversed(findings) if f.code not in _IN_THE_TABLE}
        placed = [
            replace(f, run=" on ".join(filter(None, [f.run, f.task])) or None)
            for f in reversed(own.values())
        ]
        return sentences(*(f"{r.severity.capitalize()}: {r.text}" for r in for_readers(placed)))

    @property
    def _method(self) -> str:
        tasks = self.view.counted
        harnesses = dict.fromkeys(
            " ".join(filter(None, [t.info.settings.harness, t.info.settings.harness_version]))
            for t in tasks
        )
        chat = [task.name for task in tasks if task.info.settings.chat_template]
        where = "" if len(chat) == len(tasks) else f" on {listed(chat, 6)}"
        stated = listed((t.name for t in tasks if t.info.metric.kind == "reported"), 6)
        return sentences(
            f"Scored with {listed(harnesses)}{f', with a chat template{where}' * bool(chat)}, and "
            f"checked with mmlu-post {__version__}.",
            stated and f"The harness's own value and stderr stand for {stated}.",
            "Lower is better where there is a ↓."
            * any(not t.info.metric.higher_is_better for t in tasks),
            "Recovery is this model's score over the baseline's, and verdicts allow for the number "
            "of tasks." * bool(self.comparison),
            f"Intervals are at {level(self.view.confidence)} confidence. {MARGIN_LIMITS}",
        )
