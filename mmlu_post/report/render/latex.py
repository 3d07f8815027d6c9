"""A table for a paper. It fits the line that it stands in, and needs no package but booktabs."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from mmlu_post.report.escape import latex, printable
from mmlu_post.report.render.columns import ExportColumn, rows_of
from mmlu_post.report.views.blocks import Cell, Figure
from mmlu_post.report.views.wording import plain

# A column of a two-column paper is about 240 points wide. In characters, it takes:
_AT_FULL_SIZE = 46
_BESIDE_THE_NAMES = 38  # In a small size.
_EM_A_CHARACTER = 0.56  # With the gaps between the columns.
_SIZE_OF_BOUNDS = 0.7  # Against that of their figure.
_LONGEST_WORD = 7  # In a heading of a narrow table.
_SHORTER = {"Humanities": "Hum.", "sciences": "sci.", "questions": "items", "Difference": "Diff."}


def latex_table(columns: Sequence[ExportColumn], caption: str) -> str:
    columns = [column._replace(title=_heading(column.title)) for column in columns]
    comment = f"% {printable(caption)}"
    if any(figure.best for column in columns for figure in column.figures):
        comment += " The highest of each column is bold."
    lines = [comment, r"% Needs \usepackage{booktabs}."]
    if sum(_width(column, stacked=False) + 2 for column in columns) <= _AT_FULL_SIZE:
        lines += _tabular(columns, "l", stacked=False)
    else:
        lines += _narrow_tables(columns)
    return "".join(f"{line}\n" for line in lines)


def _narrow_tables(columns: Sequence[ExportColumn]) -> Iterator[str]:
    """In a small size, with bounds under their figures. The names get the room that is left."""
    yield r"\begingroup\scriptsize\setlength{\tabcolsep}{2pt}"
    names, *others = _with_one_name(columns)
    for place, part in enumerate(_parts(others)):
        if place > 0:
            yield r"\par\medskip"
        taken = _EM_A_CHARACTER * _stacked_width(part)
        names_format = rf"p{{\dimexpr\linewidth-{taken + 1:.1f}em\relax}}"
        yield from _tabular([names, *part], names_format, stacked=True)
    yield r"\endgroup"


def _with_one_name(columns: Sequence[ExportColumn]) -> Sequence[ExportColumn]:
    """Where two columns name a row, such as its candidate and its task, both go into the first."""
    first, second, *rest = columns
    if second.figures:
        return columns
    if len(set(first.cells)) == 1:
        return [ExportColumn(f"{second.title} ({first.cells[0]})", second.cells), *rest]
    names = [f"{outer}: {inner}" for outer, inner in rows_of([first, second])]
    return [ExportColumn(first.title, names), *rest]


def _parts(columns: Sequence[ExportColumn]) -> list[list[ExportColumn]]:
    """What does not fit goes into a further table, under the same names. So does a breakdown."""
    parts: list[list[ExportColumn]] = [[]]
    for column in columns:
        part = parts[-1]
        fits = _stacked_width([*part, column]) <= _BESIDE_THE_NAMES
        is_alike = all(_is_breakdown(other) == _is_breakdown(column) for other in part)
        if not part or (fits and is_alike):
            part.append(column)
        else:
            parts.append([column])
    return parts


def _is_breakdown(column: ExportColumn) -> bool:
    return any(figure.lesser for figure in column.figures)


def _stacked_width(columns: Sequence[ExportColumn]) -> float:
    return sum(_width(column, stacked=True) + 1 for column in columns)


def _heading(title: str) -> str:
    name, space, unit = title.partition(" (")
    return plain(name) + space + unit


def _heading_lines(title: str) -> list[str]:
    words = (_SHORTER.get(word, word) for word in title.split())
    return textwrap.wrap(" ".join(words), _LONGEST_WORD, break_long_words=False)


def _width(column: ExportColumn, *, stacked: bool) -> float:
    """In characters."""
    heading = _heading_lines(column.title) if stacked else [column.title]
    widths: list[float] = [len(line) for line in heading]
    widths += [_cell_width(cell, stacked=stacked) for cell in column.cells]
    return max(widths)


def _cell_width(cell: Cell, *, stacked: bool) -> float:
    if not isinstance(cell, Figure):
        return len(cell or "")
    value, *bounds = cell.numbers
    if not bounds or (stacked and cell.lesser):
        return len(value)
    bounds_width = _SIZE_OF_BOUNDS * len(f"[{', '.join(bounds)}]")
    return max(len(value), bounds_width) if stacked else len(value) + bounds_width


def _tabular(columns: Sequence[ExportColumn], names_format: str, *, stacked: bool) -> Iterator[str]:
    sides = "".join(_side(column) for column in columns[1:])
    opening = rf"\begin{{tabular}}{{{names_format}{sides}}}"
    yield rf"\noindent{opening}" if stacked else opening
    yield r"\toprule"
    yield " & ".join(_title(column, stacked=stacked) for column in columns) + r" \\"
    yield r"\midrule"
    for row in rows_of(columns):
        name, *cells = [_cell(cell, stacked=stacked) for cell in row]
        if stacked:
            name = r"\raggedright " + re.sub(r"(\\_|[/@])", r"\1\\allowbreak{}", name)
        yield " & ".join([name, *cells]) + r" \\"
    yield r"\bottomrule"
    yield r"\end{tabular}"


def _side(column: ExportColumn) -> str:
    return "r" if column.figures else "l"


def _title(column: ExportColumn, *, stacked: bool) -> str:
    if not stacked:
        return latex(column.title)
    lines = [latex(line) for line in _heading_lines(column.title)]
    return _stack(lines, _side(column), "b")


def _stack(lines: Sequence[str], side: str, position: str) -> str:
    """Lines in one cell, level with the row at their top ("t") or their bottom ("b")."""
    inner = r"\\".join(lines)
    if len(lines) <= 1:
        return inner
    return rf"\begin{{tabular}}[{position}]{{@{{}}{side}@{{}}}}{inner}\end{{tabular}}"


def _cell(cell: Cell, *, stacked: bool) -> str:
    if not isinstance(cell, Figure):
        return latex(cell) if cell else "--"
    value, *bounds = cell.numbers
    text = rf"$\mathbf{{{value}}}$" if cell.best else f"${value}$"
    if not bounds or (stacked and cell.lesser):
        return text
    if stacked:
        return _stack([text, rf"\tiny $[{','.join(bounds)}]$"], "r", "t")
    return text + rf" {{\scriptsize $[{', '.join(bounds)}]$}}"
