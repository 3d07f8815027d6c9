"""What goes on a model card. It holds no question text, since cards get crawled for training."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from mmlu_post.analysis.tasks import TaskScores
from mmlu_post.cards.entry import IndexedScore
from mmlu_post.cards.identity import Identity
from mmlu_post.core.findings import Finding
from mmlu_post.core.run import RunInfo
from mmlu_post.phrases import in_points, level, percent
from mmlu_post.report.command import repeat_command
from mmlu_post.report.escape import code_block, markdown
from mmlu_post.report.render.markdown import joined, paragraphs
from mmlu_post.report.views.audit.detail import AuditDetail
from mmlu_post.report.views.audit.misses import whose_fault
from mmlu_post.report.views.blocks import Picture, Table, Text, label, marked
from mmlu_post.report.views.compare.task import TaskOfOne
from mmlu_post.report.views.distrust import facts_of
from mmlu_post.report.views.remarks import Remark, remarks
from mmlu_post.report.views.wording import (
    MARGIN_LIMITS,
    capitalised,
    gap_cells,
    in_brackets,
    mark,
    plain,
    pools,
    protocol,
    real_models,
    sentences,
)

_NOTES_FOR_READERS = (
    "scored_by_us",
    "not_paired",
    "thin_evidence",
    "conclusion_changes",
    "settings_differ",
)
_FOR_THE_OWNER = ("secret_in_logs",)
_FIDELITY = ("Recovery", "Changed picks", "Mean KL divergence")


@dataclass(frozen=True)
class Card:
    view: AuditDetail
    task: TaskScores
    comparison: TaskOfOne | None
    ignored: Collection[str] = ()  # Codes of warnings that the user knows to be harmless.
    short: bool = False

    @property
    def identity(self) -> Identity:
        return Identity(self.view.info, self.view.result.scope.complete)

    @property
    def listings(self) -> list[IndexedScore]:
        result = self.view.result
        return [IndexedScore(self.task, result.signature, result.confidence, self.ignored)]

    def section(self, figure: str | None = None) -> str:
        view, info = self.view, self.view.info
        title = info.benchmark.title
        heading = capitalised(title) if view.result.scope.complete else f"Part of {title}"
        heading += f" ({', '.join([protocol(info), *self.identity.version])})"
        answer = sentences(view.distrust(self.ignored), view.answer)
        gain = self._gain(self.comparison) if self.comparison else None
        runs = self.comparison.runs if self.comparison else {view.result.run.name: info}
        opening = sentences(
            f"**{markdown(answer)}**",
            markdown(sentences(gain, real_models(runs.items()), pools(runs.items()))),
        )
        parts = self._short() if self.short else self._long(figure)
        return joined([f"## {markdown(heading)}", opening, *parts])

    @property
    def picture(self) -> Picture:
        own = self.view.picture
        if not self.comparison or not self.comparison.detail.subjects:
            return own
        figures = {group.name: group.figures for group in self.comparison.detail.subjects}
        rows = {
            plain(name): [mark(f.candidate_score), mark(f.baseline_score, "second")]
            for name, f in sorted(figures.items(), key=lambda pair: -pair[1].candidate_score.value)
        }
        legend = {"main": self.comparison.candidate, "second": self.comparison.baseline}
        title = f"Score by subject, {self.view.with_intervals}"
        return Picture(title, "Score, %", marked(rows, legend=legend))

    def _gain(self, comparison: TaskOfOne) -> str:
        r = comparison.detail
        if r.pairing.void:  # The opening has said why, unless the baseline is at fault.
            return comparison.headline.removeprefix(
                comparison.distrust * bool(self.view.distrust())
            )
        value, bounds = gap_cells(r.overall.difference)
        relation = {
            "tie": f"level with {comparison.baseline}, within {in_points(r.tie)}",
            "inconclusive": f"not shown to differ from {comparison.baseline}",
        }.get(r.overall.verdict, f"{r.overall.verdict} than {comparison.baseline}")
        is_shared = r.overall.n == self.view.result.scores["all"].n
        where = f" on {comparison.scope}" * (not is_shared)
        interval = f"{'unpaired ' * (not r.pairing.paired)}{level(r.confidence)} interval {bounds}"
        return sentences(
            f"That is {relation}{where}: {value} points ({interval}).",
            comparison.on_the_whole,
            comparison.caveats.replace(self.view.info.benchmark.caveat or "\0", "").strip(),
        )

    @property
    def _by_category(self) -> Table:
        """With the whole first."""
        view, r = self.view, self.comparison.detail if self.comparison else None
        if r is None:
            scores = {"All": view.result.scores["all"]}
            scores |= view.result.categories if view.categories else {}
            rows = [
                {label(""): plain(name), **view.score_cells(own), "Questions": f"{own.n:,}"}
                for name, own in scores.items()
            ]
            return Table.of("Categories", rows if rows[1:] else [])
        figures = {"All": r.overall} | {g.name: g.figures for g in r.categories if view.categories}
        rows = [
            {
                label(""): plain(name),
                "Baseline": percent(f.baseline_score.value),
                "This model": percent(f.candidate_score.value),
                "Change, points": in_brackets(gap_cells(f.difference)),
                "Questions": f"{f.n:,}",
            }
            for name, f in figures.items()
        ]
        return Table.of("Categories", rows)

    @property
    def _closeness(self) -> str:
        """It tells how faithful a copy is, and means little between two different models."""
        if not self.comparison or not _is_copy(*self.comparison.runs.values()):
            return ""
        rows = {row[0]: in_brackets(list(row[1:3])) for row in self.comparison.figures.rows}
        facts = [f"{name}: {rows[name]}." for name in _FIDELITY if name in rows]
        return sentences(*facts, self.comparison.changes)

    @property
    def _cautions(self) -> list[str]:
        own = {(f.code, facts_of(f)) for f in self.view.findings}
        findings = list(self.view.findings)
        if comparison := self.comparison:
            first, second = comparison.runs
            # What the baseline shares with this model is said once, of both.
            shared = {(f.code, facts_of(f)) for f in comparison.findings if f.run == first} & own
            findings = [
                *(f for f in findings if (f.code, facts_of(f)) not in shared),
                *(
                    replace(f, run=f.run and "The baseline")
                    for f in comparison.findings
                    if f.run != second and (f.code, facts_of(f)) not in own
                ),
                *(replace(f, run="Both runs") for f in findings if (f.code, facts_of(f)) in shared),
            ]
        return [f"**{r.severity.capitalize()}:** {markdown(r.text)}" for r in for_readers(findings)]

    @property
    def _limits(self) -> str:
        return f"Intervals are at {level(self.view.confidence)} confidence. {MARGIN_LIMITS}"

    def _short(self) -> list[str]:
        """With the markers around it, at most 25 lines."""
        view = self.view
        texts = [
            self._closeness,
            sentences(whose_fault(view.result), self._inheritance, self._limits, view.credit),
        ]
        scores = view.scores(advising=False).without_blank_columns().head(4)
        return [
            " ".join(self._cautions),
            *paragraphs([scores, *map(Text, texts)]),
            code_block(view.result.signature),
        ]

    def _long(self, figure: str | None) -> list[str]:
        view = self.view
        said = whose_fault(view.result)
        misses = Text(said and sentences(said, self._inheritance, view.credit))
        scores = view.scores(advising=False).without_blank_columns()
        subjects = view.subjects().with_columns(range(5 if view.has_labels else 4))
        by_name = Table("Subjects", subjects.columns, sorted(map(list, subjects.rows)))
        command = repeat_command(view.info, complete=view.result.scope.complete)
        counting = paragraphs([scores, misses])
        return [
            *paragraphs([self._by_category, Text(self._closeness)]),
            "\n".join(f"- {caution}" for caution in self._cautions),
            f"![Score by subject, with intervals; a table below has the figures]({figure})"
            * bool(figure),
            *_folded("Other ways to count, and misses on faulty questions", counting),
            *_folded("Every subject", paragraphs([by_name.without_blank_columns()])),
            *_folded(
                "To repeat the run",
                [
                    command.text and code_block(command.text, "sh"),
                    markdown(sentences(*command.remarks)),
                    code_block(view.result.signature),
                ],
            ),
            markdown(self._limits),
        ]

    @property
    def _inheritance(self) -> str:
        return "".join(f.message for f in self.view.findings if f.code == "labels_inherited")


def _folded(summary: str, parts: Sequence[str]) -> list[str]:
    return [f"<details><summary>{summary}</summary>", *parts, "</details>"]


def _is_copy(baseline: RunInfo, candidate: RunInfo) -> bool:
    """People name a quantised or converted model after its original."""
    first, second = (
        re.sub(r".*/|-hf$|[^a-z0-9]", "", str(run.settings.model).lower())
        for run in (baseline, candidate)
    )
    marks = re.search(r"int\d|[wq]\d|fp\d|\dbit|bpw|awq|gptq|gguf|exl|bnb|quant|mlx|onnx", second)
    is_adapted = candidate.settings.adapter != baseline.settings.adapter
    return first in second and not is_adapted and (first == second or marks is not None)


def for_readers(findings: Sequence[Finding]) -> list[Remark]:
    """Without the advice, which is for whoever ran the model."""
    facts = [
        replace(finding, message=facts_of(finding))
        for finding in findings
        if finding.code in _NOTES_FOR_READERS
        or (finding.severity == "warning" and finding.code not in _FOR_THE_OWNER)
    ]
    return remarks(facts, 2)
