"""Results on one terminal screen. Only `Text` objects are made, so nothing is read as markup."""

import re
from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.table import Table as RichTable
from rich.text import Text

from mmlu_post.report.escape import printable
from mmlu_post.report.views.audit import AuditView
from mmlu_post.report.views.compare import CompareView
from mmlu_post.report.views.parts import MARGIN_LIMITS, Remark, Table
from mmlu_post.report.views.rank import RankView

Screen = Iterator[RenderableType]

_MOST_REMARKS = 8
_BLANK = Text()


def line(*sentences: str, style: str = "") -> list[Text]:
    """A paragraph, or nothing if there is nothing to say."""
    text = " ".join(filter(None, sentences))
    return [Text(printable(text), style=style)] if text else []


def grid(table: Table) -> RichTable:
    shown = RichTable(box=None, padding=(0, 0, 0, 2), pad_edge=False, header_style="dim")
    for column in table.columns:
        shown.add_column(
            Text(printable(column.title)),
            justify="right" if column.numeric else "left",
            no_wrap=column.numeric,
            overflow="fold",
        )
    for row in table.rows:
        shown.add_row(*(Text(printable(cell)) for cell in row))
    return shown


def _remarks(remarks: Sequence[Remark], severity: str) -> Screen:
    # Why labels are unavailable has just been said, on stderr.
    wanted = [r for r in remarks if r.severity == severity and r.code != "labels_unavailable"]
    # One screen has no room for the notes on each of several runs; the reports have them.
    wanted = [r for r in wanted if severity == "warning" or not r.of_one_run]
    style = "bold yellow" if severity == "warning" else "dim"
    for remark in wanted[:_MOST_REMARKS]:
        label = f"Warning {remark.code}: " if severity == "warning" else "Note: "
        yield Text.assemble((label, style), printable(remark.text))
    if len(wanted) > _MOST_REMARKS:
        yield Text(f"{len(wanted) - _MOST_REMARKS} more {severity}s are in report.md.", style)


def audit_screen(view: AuditView) -> Screen:
    warnings = list(_remarks(view.remarks, "warning"))
    yield from [*line(view.health, style="bold yellow"), *warnings, _BLANK] if warnings else []
    yield from line(view.headline, style="bold")
    yield from line(view.real_models, style="dim")
    yield from [] if warnings else line(view.health, style="green")
    yield _BLANK
    yield grid(view.scores)
    yield from line(view.omitted, style="dim")
    yield _BLANK
    if view.categories and len(view.categories.rows) > 1:
        parts = [f"{name} {re.sub('[% ]', '', score)}" for name, score, _ in view.categories.rows]
        yield from line(", ".join(parts) + ".")
    yield from line(view.misses)
    if view.result.review.status == "unavailable":
        yield from line("No label audit: MMLU-Redux 2.0 could not be had.", style="yellow")
    yield from _remarks(view.remarks, "note")
    yield from line(view.margin_range, MARGIN_LIMITS, style="dim")


def compare_screen(view: CompareView) -> Screen:
    yield from line(view.headline, style="bold")
    passed = view.result.gate is not None and view.result.gate.passed
    yield from line(view.gate, style="bold green" if passed else "bold red")
    yield from _remarks(view.remarks, "warning")
    yield from line(view.real_models, view.shared_settings, style="dim")
    yield _BLANK
    yield grid(view.figures)
    yield _BLANK
    yield from line(view.without_faulty, view.flips, view.significant)
    yield from _remarks(view.remarks, "note")
    yield from line(MARGIN_LIMITS, style="dim")


def rank_screen(view: RankView) -> Screen:
    yield from line(view.headline, style="bold")
    yield from _remarks(view.remarks, "warning")
    yield from line(view.real_models, view.shared_settings, style="dim")
    yield _BLANK
    yield grid(view.ranks)
    yield _BLANK
    yield from line(view.moved)
    yield from _remarks(view.remarks, "note")
    yield from line(view.explanation, MARGIN_LIMITS, style="dim")
