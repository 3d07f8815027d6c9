"""The lines of a printed table, however it was pasted: with tabs, odd spaces or wrapped rows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_ODD_SPACES = re.compile("[\u00a0\u2007\u2009\u202f]|&nbsp;")
_FIRST_COLUMNS = ("tasks", "task", "groups")
_MOST_PIECES = 6  # Of one wrapped row.


class Line(NamedTuple):
    number: int
    text: str


class Header(NamedTuple):
    columns: list[str]
    separator: str


def lines_of(text: str) -> list[Line]:
    """A row that was wrapped is one line again, under the number of its first piece."""
    pieces = _ODD_SPACES.sub(" ", _COLOUR.sub("", text)).splitlines()
    lines = []
    n_bars = 0  # In a row of the latest table.
    start = 0
    while start < len(pieces):
        n_pieces = 1
        if "|" in pieces[start]:
            following = pieces[start : start + _MOST_PIECES]
            if of_header := _pieces_of_header(following):
                n_pieces = of_header
                n_bars = "".join(following[:n_pieces]).count("|")
            else:
                n_pieces = _pieces_of_row(following, n_bars)
        lines.append(Line(start + 1, "".join(pieces[start : start + n_pieces]).strip(" ")))
        start += n_pieces
    return lines


def _pieces_of_header(pieces: Sequence[str]) -> int:
    """0 if they start with none. It goes on to the last column, or else ends where it can."""
    if not re.search("(?i)task|groups", pieces[0]):
        return 0
    fewest = 0
    for count in range(1, len(pieces) + 1):
        if "--" in pieces[count - 1] or (count > 1 and header_of(pieces[count - 1])):
            break
        joined = "".join(pieces[:count]).strip()
        if header := header_of(joined):
            fewest = fewest or count
            if header.columns[-1] == "stderr" and joined.endswith("|"):
                return count
    return fewest


def _pieces_of_row(pieces: Sequence[str], n_bars: int) -> int:
    """As many as make up a row's bars exactly, or else 1."""
    so_far = 0
    for count, piece in enumerate(pieces, start=1):
        so_far += piece.count("|")
        if so_far >= n_bars:
            return count if so_far == n_bars else 1
    return 1


def header_of(line: str) -> Header | None:
    """A log may put a time before it."""
    separator = "|" if "|" in line else "\t"
    if separator not in line:
        return None
    titles = [bare(cell).lower() for cell in _split(line, separator)]
    for position, title in enumerate(titles):
        if title in _FIRST_COLUMNS:
            columns = titles[position:]
            return Header(columns, separator) if {"metric", "value"} <= set(columns) else None
    return None


def cells_of(line: str, header: Header) -> list[str]:
    """Fewer than the columns if the line is no whole row."""
    cells = _split(line, header.separator)
    if header.separator == "\t" and len(cells) < len(header.columns):
        return _with_empty_ends(cells, header.columns)
    return cells[-len(header.columns) :]


def _split(line: str, separator: str) -> list[str]:
    if separator == "\t":
        return line.split("\t")
    return line.strip().removesuffix("|").split("|")


def _with_empty_ends(cells: list[str], columns: Sequence[str]) -> list[str]:
    """Editors strip the tabs at a line's ends. The score goes after its metric's name."""
    n_missing = len(columns) - len(cells)
    for n_before in range(n_missing + 1):
        padded = [""] * n_before + cells + [""] * (n_missing - n_before)
        metric = bare(padded[columns.index("metric")])
        value = bare(padded[columns.index("value")])
        if re.match(r"[^\W\d]", metric) and re.match(r"-?\d", value):
            return padded
    return cells


def bare(cell: str) -> str:
    """Without padding, or the stars that make it bold."""
    return cell.strip("* \t")
