"""Find the tables that lm-eval prints in a text, such as a README or a job's log."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from mmlu_post.readers.lm_eval.printed_figures import Figure, in_fractions, rounded, shows_percent
from mmlu_post.readers.lm_eval.printed_lines import (
    Header,
    Line,
    bare,
    cells_of,
    header_of,
    lines_of,
)

# A wrap may have taken any of its spaces.
_SETTINGS = re.compile(
    r"(?<![\w./-])(?P<model>[\w./-]+) ?\((?P<model_args>.*?)\), ?"
    r"(?:gen_kwargs: ?\((?P<gen_kwargs>.*)\), ?)?"
    r"limit: ?(?P<limit>[\w.]+), ?(?:provide_description: ?\w+, ?)?"
    r"num_fewshot: ?(?P<num_fewshot>\w+), ?batch_size: ?(?P<batch_size>[\w:]+)"
)
_MOST_LINES_OF_SETTINGS = 12
_HEADING = re.compile(r"#+\s+(?P<marked>.+)|\*\*(?P<bold>.+?)\*\*:?")
_MOST_STRAY_LINES = 50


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
    in_percent: bool = False  # Whether somebody retyped it so. Its figures are fractions again.
    ambiguous: list[Figure] = field(default_factory=list)  # These may be either.


def printed_tables(text: str) -> Iterator[PrintedTable]:
    lines = lines_of(text)
    settings: dict[str, Any] = {}
    heading = None
    names_above: set[str] = set()  # In the last table of this call.
    for index, line in enumerate(lines):
        if "limit:" in line.text or "num_fewshot:" in line.text:
            if stated := _settings_around(lines, index):
                settings = stated
                names_above = set()
        elif match := _HEADING.fullmatch(line.text.strip()):
            heading = match["marked"] or match["bold"]
        elif header := header_of(line.text):
            table = PrintedTable(line.number, settings, heading)
            _read_rows(table, header, _rows(lines, index + 1, header))
            # The table of groups repeats rows of the table of tasks above it.
            has_new_names = any(entry.name not in names_above for entry in table.entries)
            if table.entries and (header.columns[0] != "groups" or has_new_names):
                _to_fractions(table)
                yield table
                settings = {}
                names_above = {entry.name for entry in _every_entry(table.entries)}


def _settings_around(lines: Sequence[Line], index: int) -> dict[str, Any]:
    """Those in as few lines as hold them, since their line is long and often wrapped."""
    first = max(index - _MOST_LINES_OF_SETTINGS, 0)
    for start in range(index, first - 1, -1):
        for end in range(index + 1, index + 4):
            text = "".join(line.text for line in lines[start:end])
            if "batch_size:" in text and (match := _SETTINGS.search(text)):
                return {name: _literal(value) for name, value in match.groupdict().items()}
    return {}


def _to_fractions(table: PrintedTable) -> None:
    entries = list(_every_entry(table.entries))
    in_percent = [figure for entry in entries for figure in entry.figures if shows_percent(figure)]
    table.in_percent = bool(in_percent)
    for entry in entries:
        for place, figure in enumerate(entry.figures):
            if converted := in_fractions(figure, in_percent):
                entry.figures[place] = converted
            else:
                table.ambiguous.append(figure)


def _every_entry(entries: Sequence[Entry]) -> Iterator[Entry]:
    for entry in entries:
        yield entry
        yield from _every_entry(entry.members)


def _literal(text: str | None) -> Any:
    """Python printed it."""
    with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
        return ast.literal_eval(text or "None")
    return text


def _read_rows(table: PrintedTable, header: Header, rows: Iterator[Line]) -> None:
    columns = header.columns
    open_entries: list[Entry] = []  # The latest entry, after the groups that it is in.
    for line in rows:
        cells = cells_of(line.text, header)
        is_rule = not "".join(cells).strip("-: \t")
        if is_rule:
            continue
        if len(cells) < len(columns):
            table.unread.append(line.number)
            continue
        row = dict(zip(columns, map(bare, cells), strict=True))
        if entry := _entry(row[columns[0]], cells[0], row.get("version")):
            open_entries = [group for group in open_entries if group.depth < entry.depth]
            siblings = open_entries[-1].members if open_entries else table.entries
            open_entries.append(_among(siblings, entry))
        if not row["metric"] or row["metric"] == "samples":  # Early tables count them in a row.
            continue
        if not (open_entries and _add_figure(open_entries[-1], row, line)):
            table.unread.append(line.number)


def _among(siblings: list[Entry], entry: Entry) -> Entry:
    """People write a task's name on each of its rows, so it may be there already."""
    for sibling in siblings:
        if sibling.name == entry.name:
            return sibling
    siblings.append(entry)
    return entry


def _rows(lines: Sequence[Line], start: int, header: Header) -> Iterator[Line]:
    """Up to the end of the table."""
    for index in range(start, len(lines)):
        text = lines[index].text
        if header.separator in text:
            if header_of(text):
                return
            yield lines[index]
        elif text.strip() and not _goes_on(lines[index : index + _MOST_STRAY_LINES], header):
            return


def _goes_on(lines: Sequence[Line], header: Header) -> bool:
    """Another process may write into a job's log in the middle of the table."""
    for line in lines:
        if header.separator in line.text:
            cells = cells_of(line.text, header)
            if len(cells) < len(header.columns):
                return False
            value = bare(cells[header.columns.index("value")])
            return not value or rounded(value) is not None
    return False


def _entry(label: str, padded_label: str, version: str | None) -> Entry | None:
    """None for a row that goes on with the entry above. A member has dashes before it."""
    name = label.lstrip("- ")
    if not name:
        return None
    indent = len(padded_label) - len(padded_label.lstrip("- "))
    depth = indent if label.startswith("-") else 0
    return Entry(name.replace("\\_", "_"), depth, version or None)


def _add_figure(entry: Entry, row: dict[str, str], line: Line) -> bool:
    """False if the row holds no score, or one that the entry has."""
    value, _, stderr_beside = row["value"].partition("±")
    score = rounded(value.strip())
    if score is None:
        return False
    filter_name = row.get("filter") or None
    if filter_name is None and entry.figures:
        # Old versions leave the filter out where it is that of the row above.
        filter_name = entry.figures[-1].filter
    figure = Figure(
        metric=row["metric"].replace("\\_", "_"),
        filter=filter_name,
        score=score,
        stderr=rounded(row.get("stderr") or stderr_beside),
        higher_is_better=_arrow_points_up(line.text),
        line=line.number,
    )
    if any((other.metric, other.filter) == (figure.metric, filter_name) for other in entry.figures):
        return False
    entry.figures.append(figure)
    if row.get("n-shot", "").isdecimal():
        entry.shots = int(row["n-shot"])
    return True


def _arrow_points_up(line: str) -> bool | None:
    if "↑" in line:
        return True
    if "↓" in line:
        return False
    return None
