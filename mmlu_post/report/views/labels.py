"""What a set of labels holds, to people and as JSON."""

from dataclasses import dataclass

import msgspec

from mmlu_post.labels.label import OK, REDUX_REPOSITORY, Labels
from mmlu_post.phrases import counted, percent
from mmlu_post.report.files.documents import document, json_text
from mmlu_post.report.views.parts import NONE, Column, Table, labels_credit, labels_name
from mmlu_post.report.views.terminal import Screen, grid, line


@dataclass(frozen=True)
class LabelsView:
    labels: Labels

    @property
    def _n_subjects(self) -> int:
        return len({row.subject for row in self.labels.rows})

    def screen(self) -> Screen:
        labels, origin = self.labels, self.labels.origin
        counts, rates = labels.counts(), labels.weighted_error_rates()
        yield from line(
            f"{len(labels) - counts[OK]:,} of {counted(len(labels), 'question')} in "
            f"{counted(self._n_subjects, 'subject')} are flagged by {labels_name(origin)}.",
            style="bold",
        )
        rows = [
            [kind, f"{count:,}", percent(rates[kind], 2) if kind in rates else NONE]
            for kind, count in counts.items()
        ]
        if rates:
            rows.append(
                [
                    "all errors",
                    f"{sum(counts[kind] for kind in rates):,}",
                    percent(sum(rates.values()), 2),
                ]
            )
        columns = [Column("error_type", numeric=False), Column("Labels"), Column("Weighted rate")]
        yield grid(Table(columns, rows))
        weighting = "Rates weight each subject by its size in MMLU, and count expert as sound."
        repository = f"Hub data set {REDUX_REPOSITORY}." if origin.official else ""
        yield from line(weighting if rates else "", labels_credit(origin), repository, style="dim")

    @property
    def json(self) -> str:
        labels, rates = self.labels, self.labels.weighted_error_rates()
        content = document(
            **msgspec.structs.asdict(labels.origin),
            n_subjects=self._n_subjects,
            n_corrections=sum(row.corrected_keys is not None for row in labels.rows),
            counts=labels.counts(),
            weighted_error_rates=rates,
            weighted_error_rate=sum(rates.values()) if rates else None,
        )
        return json_text(content)
