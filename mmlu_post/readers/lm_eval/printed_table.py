"""Find the tables that lm-eval prints in a text, such as a README or a job's log."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_SETTINGS = re.compile(
    r"(?P<model>[\w./-]+) \((?P<model_args>.*?)\), (?:gen_kwargs: \((?P<gen_kwargs>.*)\), )?"
    r"limit: (?P<limit>[\w.]+), (?:provide_description: \w+, )?"
    r"num_fewshot: (?P<num_fewshot>\w+), batch_size: (?P<batch_size>[\w:]+)"
)
_HEADING = re.compile(r"#+\s+(?P<marked>.+)|\*\*(?P<bold>.+?)\*\*:?")
_FIRST_COLUMNS = ("tasks", "task", "groups")
_MOST_STRAY_LINES = 50


class Figure(NamedTuple):
    metric: str
    filter: str | None
    value: float
    stderr: float | None
    higher_is_better: bool | None


@dataclass
class Entry:
    """A task or a group."""

    name: str
    depth: int
    version: str | None
    shots: int | None = None
    figures: list[Figure] = field(default_factory=list)
    members: list["Entry"] = field(default_factory=list)


@dataclass
class PrintedTable:
    line: int
    settings: dict[str, Any]  # From the line above it; empty if there is none.
    heading: str | None
    entries: list[Entry] = field(default_factory=list)  # Those that are in no group.
    unread: list[int] = field(default_factory=list)  # Lines that are rows, but hold no score.


def printed_tables(text: str) -> Iterator[PrintedTable]:
    lines = [_COLOUR.sub("", line).strip() for line in text.splitlines()]
    settings: dict[str, Any] = {}
    heading = None
    names_above: set[str] = set()  # In the last table of this call.
    for number, line in enumerate(lines, start=1):
        if "num_fewshot: " in line and (match := _SETTINGS.search(line)):
            settings = {name: _literal(value) for name, value in match.groupdict().items()}
            names_above = set()
        elif match := _HEADING.fullmatch(line):
            heading = match["marked"] or match["bold"]
        elif columns := _columns(line):
            table = PrintedTable(number, settings, heading)
            _read_rows(table, columns, lines)
            # The table of groups repeats rows of the table of tasks above it.
            has_new_names = any(entry.name not in names_above for entry in table.entries)
            if table.entries and (columns[0] != "groups" or has_new_names):
                yield table
                settings = {}
                names_above = set(_names(table.entries))


def _names(entries: Sequence[Entry]) -> Iterator[str]:
    for entry in entries:
        yield entry.name
        yield from _names(entry.members)


def _literal(text: str | None) -> Any:
    """Python printed it."""
    with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
        return ast.literal_eval(text or "None")
    return text


def _cells(line: str) -> list[str]:
    return line.removesuffix("|").split("|")


def _columns(line: str) -> list[str]:
    """Empty unless the line is the table's header. A log may put a time before it."""
    if "|" not in line:
        return []
    titles = [_bare(cell).lower() for cell in _cells(line)]
    for position, title in enumerate(titles):
        if title in _FIRST_COLUMNS:
            columns = titles[position:]
            return columns if "metric" in columns and "value" in columns else []
    return []


def _bare(cell: str) -> str:
    """Without padding, or the stars that make it bold."""
    return cell.strip("* \t")


def _read_rows(table: PrintedTable, columns: Sequence[str], lines: Sequence[str]) -> None:
    """Fill the table from the lines below its header."""
    open_entries: list[Entry] = []  # The latest entry, after the groups that it is in.
    for number, line in _row_lines(lines, table.line, columns):
        cells = _cells(line)[-len(columns) :]
        is_rule = not "".join(cells).strip("-: ")
        if is_rule:
            continue
        if len(cells) < len(columns):
            table.unread.append(number)
            continue
        row = dict(zip(columns, map(_bare, cells), strict=True))
        if entry := _entry(row[columns[0]], cells[0], row.get("version")):
            open_entries = [group for group in open_entries if group.depth < entry.depth]
            siblings = open_entries[-1].members if open_entries else table.entries
            siblings.append(entry)
            open_entries.append(entry)
        if not row["metric"]:
            continue
        value = _number(row["value"])
        if open_entries and value is not None:
            _add_figure(open_entries[-1], value, row, line)
        else:
            table.unread.append(number)


def _row_lines(
    lines: Sequence[str], start: int, columns: Sequence[str]
) -> Iterator[tuple[int, str]]:
    """Each after its number, up to the end of the table."""
    for index in range(start, len(lines)):
        line = lines[index]
        if "|" in line:
            if _columns(line):
                return
            yield index + 1, line
        elif line and not _goes_on(lines, index, columns):
            return


def _goes_on(lines: Sequence[str], start: int, columns: Sequence[str]) -> bool:
    """Another process may write into a job's log in the middle of the table."""
    for line in lines[start : start + _MOST_STRAY_LINES]:
        if "|" in line:
            cells = _cells(line)[-len(columns) :]
            if len(cells) < len(columns):
                return False
            value = _bare(cells[columns.index("value")])
            return not value or _number(value) is not None
    return False


def _entry(label: str, padded_label: str, version: str | None) -> Entry | None:
    """None for a row that goes on with the entry above. A member has an indented dash."""
    name = label.lstrip("- ")
    if not name:
        return None
    depth = padded_label.index("-") + 1 if label.startswith("-") else 0
    return Entry(name.replace("\\_", "_"), depth, version or None)


def _add_figure(entry: Entry, value: float, row: dict[str, str], line: str) -> None:
    filter_name = row.get("filter") or None
    if filter_name is None and entry.figures:
        # Old versions leave the filter out where it is that of the row above.
        filter_name = entry.figures[-1].filter
    figure = Figure(
        metric=row["metric"].replace("\\_", "_"),
        filter=filter_name,
        value=value,
        stderr=_number(row.get("stderr", "")),
        higher_is_better=_arrow_points_up(line),
    )
    entry.figures.append(figure)
    if row.get("n-shot", "").isdecimal():
        entry.shots = int(row["n-shot"])


def _arrow_points_up(line: str) -> bool | None:
    if "↑" in line:
        return True
    if "↓" in line:
        return False
    return None


def _number(text: str) -> float | None:
    figure = text.lstrip("± ")
    return float(figure) if re.fullmatch(r"-?\d+\.?\d*(?:e[-+]?\d{1,2})?", figure) else None
