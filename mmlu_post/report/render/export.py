"""A result's main table, ready for a paper, a spreadsheet or a CI summary."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal

from mmlu_post.errors import InputError
from mmlu_post.report.data.spreadsheet import csv_text
from mmlu_post.report.escape import latex, markdown, printable
from mmlu_post.report.render.comment import comment
from mmlu_post.report.render.latex import latex_table
from mmlu_post.report.render.markdown import markdown_table
from mmlu_post.report.views.blocks import NONE, Cell, Column, Export, Figure, Table
from mmlu_post.report.views.methods import with_cite_commands
from mmlu_post.report.views.view import View

# A spreadsheet would turn such a name into a number, a date or a truth value.
_LOOKS_LIKE_A_VALUE = re.compile(
    r"[\d\s.,:/%$()+-]*\d[\d\s.,:/%()-]*(?:e[-+]?\d+)?|true|false"
    r"|\d*[- ]?(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)[- ]?\d*",
    re.IGNORECASE,
)


def formatted(view: View, style: str) -> str:
    """What --format prints."""
    if style == "comment" and view.kind == "compare":
        return comment(view)
    if style == "methods":
        text, bibtex = view.methods
        return f"{with_cite_commands(latex(text))}\n\n{bibtex}\n"
    return exported(view.exports, style)


def exported(tables: Sequence[Export], style: str) -> str:
    if style not in _STYLES:
        raise InputError(
            f"There is no format '{style}'.\nChoose from: {', '.join(_STYLES)}, methods."
        )
    if style == "csv":  # A file holds one table, and the last has every task.
        tables = tables[-1:]
    return "\n".join(_exported(table, style) for table in tables)


def _exported(table: Export, style: str) -> str:
    columns = [
        (title, cells)
        for title, cells in zip(table.titles, zip(*table.rows, strict=True), strict=True)
        if any(cell is not None for cell in cells)
    ]
    return _STYLES[style](columns, table.caption)


_Columns = Sequence[tuple[str, Sequence[Cell]]]


def _is_numeric(cells: Sequence[Cell]) -> bool:
    return any(isinstance(cell, Figure) for cell in cells)


def _markdown(columns: _Columns, caption: str) -> str:
    def text(cell: Cell) -> str:
        if not isinstance(cell, Figure):
            return cell or NONE
        value, *bounds = cell.numbers
        return f"{value} ({' to '.join(bounds)})" if bounds else value

    titles = [Column(title, _is_numeric(cells)) for title, cells in columns]
    rows = list(zip(*(list(map(text, cells)) for _, cells in columns), strict=True))
    return f"{markdown_table(Table('', titles, rows))}\n\n{markdown(caption)}\n"


def _csv(columns: _Columns, caption: str) -> str:
    """Bounds get columns of their own, so that each cell is a plain number."""
    wide: list[list[object]] = []
    for place, (title, cells) in enumerate(columns):
        if not _is_numeric(cells):
            is_name = place == 0
            wide.append(
                [title, *(_as_name(c) if is_name and isinstance(c, str) else c for c in cells)]
            )
            continue
        numbers = [list(map(Decimal, c.numbers)) if isinstance(c, Figure) else [] for c in cells]
        for part, suffix in enumerate(("", " low", " high")[: max(map(len, numbers))]):
            wide.append(
                [title + suffix, *(parts[part] if parts[part:] else None for parts in numbers)]
            )
    return csv_text(list(zip(*wide, strict=True))).replace("\r\n", "\n")


def _as_name(text: str) -> str:
    return f"'{text}" if _LOOKS_LIKE_A_VALUE.fullmatch(text) else printable(text)


_STYLES: dict[str, Callable[[_Columns, str], str]] = {
    "markdown": _markdown,
    "csv": _csv,
    "latex": latex_table,
}
