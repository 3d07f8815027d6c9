"""The pieces that the terminal, Markdown and HTML all show, each in its own way."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from mmlu_post.analysis.scores import Score
from mmlu_post.labels.label import LabelOrigin
from mmlu_post.model.findings import Finding
from mmlu_post.model.run import RunInfo, default_name
from mmlu_post.phrases import listed, percent, points

MARGIN_LIMITS = (
    "Margins cover sampling only, not prompt wording, letter bias, key errors or contamination."
)
REDUX_CREDIT = (
    "Labels: MMLU-Redux 2.0 by Gema et al., “Are We Done with MMLU?” (arXiv:2406.04127), CC BY 4.0."
)
NONE = "–"


class Column(NamedTuple):
    title: str
    numeric: bool = True
    minor: bool = False  # Left out where there is no room.

    @property
    def classes(self) -> str:
        return " ".join(name for name in ("numeric", "minor") if getattr(self, name))


class Mark(NamedTuple):
    """An interval to draw beside a row."""

    low: float
    value: float
    high: float
    style: str = "main"


class Axis(NamedTuple):
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    def at(self, value: float) -> float:
        """A value's place, in percent of the axis."""
        return round(100 * (value - self.low) / (self.high - self.low), 2)


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    rows: Sequence[Sequence[str]]
    marks: Sequence[Sequence[Mark]] = ()  # For each row, if the table has a picture.
    around_zero: bool = False
    fixed_axis: Axis | None = None

    @property
    def axis(self) -> Axis:
        """Round bounds that take in every mark, with at most eight ticks."""
        if self.fixed_axis:
            return self.fixed_axis
        low = min(mark.low for row in self.marks for mark in row)
        high = max(mark.high for row in self.marks for mark in row)
        if self.around_zero:
            low, high = -max(-low, high), max(-low, high)
        for step in (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25, 0.5):
            first = math.floor(low / step + 1e-9)
            last = max(math.ceil(high / step - 1e-9), first + 1)
            if last - first <= 7:
                break
        sign = "+" if self.around_zero else ""
        ticks = [
            (i * step, f"{100 * i * step:{sign}g}" if i else "0") for i in range(first, last + 1)
        ]
        return Axis(first * step, last * step, ticks)


class Remark(NamedTuple):
    """A finding, said once for all the runs that have it."""

    code: str
    severity: str
    text: str
    of_one_run: bool = False  # In a report on several.


class View(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def headline(self) -> str: ...
    @property
    def remarks(self) -> list[Remark]: ...


def mark(score: Score, style: str = "main") -> Mark:
    return Mark(score.low, score.accuracy, score.high, style)


def with_margin(score: Score) -> str:
    return f"{percent(score.accuracy)} ± {points(score.margin)}"


def interval(score: Score) -> str:
    return f"{points(score.low)} to {points(score.high)}"


def remarks(findings: Sequence[Finding], n_runs: int = 1) -> list[Remark]:
    runs: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for finding in findings:
        runs[finding.code, finding.severity, finding.message] += filter(None, [finding.run])
    said = []
    for (code, severity, message), names in runs.items():
        who = listed(names) if len(names) < n_runs else "Both runs" if n_runs == 2 else "All runs"
        said.append(Remark(code, severity, f"{who}: {message}" if names else message, bool(names)))
    return said


def labels_name(origin: LabelOrigin) -> str:
    if origin.official:
        return "MMLU-Redux 2.0"
    return f"custom labels ({origin.labelled_by})" if origin.labelled_by else "custom labels"


def labels_credit(origin: LabelOrigin | None) -> str:
    if origin is None:
        return ""
    if origin.official:
        return f"{REDUX_CREDIT} Revision {str(origin.revision)[:7]}."
    return f"Labels: {origin.n:,} {labels_name(origin)}, digest {origin.digest[:7]}."


def correction_name(origin: LabelOrigin | None) -> str:
    return "annotators' correction" if origin and origin.official else "label's correction"


def real_models(runs: Iterable[tuple[str, RunInfo]]) -> str:
    """Says which model is behind each name that does not say so itself."""
    models = ((name, default_name(info.settings)) for name, info in runs if info.settings.model)
    facts = [f"{name} is {model}" for name, model in models if name.partition(" (")[0] != model]
    return f"{'; '.join(facts)}." if facts else ""
