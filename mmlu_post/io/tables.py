"""The rows of a table, in whichever format and however it was saved."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa

from mmlu_post.errors import bad_file
from mmlu_post.io.compression import MIB
from mmlu_post.io.jsonstream import JsonStream
from mmlu_post.io.location import Location
from mmlu_post.io.opening import MAX_RECORD_BYTES, decode_text, open_input
from mmlu_post.phrases import listed

Row = dict[str, Any]

# A spreadsheet would run such a cell as a formula. Exports put an apostrophe in front.
FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")
_DELIMITERS = ",;\t|"
_HEADER_SEARCH_ROWS = 30


class Layout(NamedTuple):
    """What a table must have."""

    what: str  # Its rows, in the plural.
    columns: Sequence[Sequence[str]]  # Each under any of its names. No row may lack the last.
    fix: str
    max_bytes: int

    def fits(self, header: Collection[str]) -> bool:
        return all(any(name in header for name in names) for names in self.columns)


class Header(NamedTuple):
    delimiter: str
    columns: list[str]
    n_lines: int  # With any title above it.


@lru_cache
def column_id(name: object) -> str:
    return re.sub(r"[\W_]+", "_", str(name).lower()).strip("_")


def read_rows(path: Location, layout: Layout) -> tuple[Iterator[tuple[int, Row]], bool]:
    """Each row with its line, or else its number; and whether the text was not UTF-8."""
    with open_input(path) as file:
        chunks = iter(lambda: file.read(MIB), b"")
        content = b"".join(islice(chunks, layout.max_bytes // MIB + 1))
    if len(content) > layout.max_bytes:
        problem = f"it is larger than the limit of {layout.max_bytes // MIB} MiB for {layout.what}"
        raise bad_file(path, problem, "Check that it is the right file.")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise bad_file(path, "this is a workbook or an archive", "Save the sheet as CSV.")
    if content.startswith((b"PAR1", b"ARROW1", b"\xff\xff\xff\xff")):
        return _arrow_rows(content, path), False
    if re.match(rb"\s*(?:\[\s*)?\{", content):
        return _json_rows(content, path), False
    text, not_utf8 = decode_text(content)
    return _csv_rows(text, path, layout), not_utf8


def _arrow_rows(content: bytes, path: Location) -> Iterator[tuple[int, Row]]:
    try:
        if content.startswith(b"PAR1"):
            import pyarrow.parquet as pq

            table = pq.ParquetFile(pa.BufferReader(content)).read()
        else:
            open_ipc = pa.ipc.open_file if content.startswith(b"ARROW1") else pa.ipc.open_stream
            table = open_ipc(content).read_all()
        table.validate(full=True)
        rows = table.rename_columns([column_id(name) for name in table.column_names]).to_pylist()
    except (pa.ArrowException, OSError, ValueError) as error:
        raise bad_file(path, "the table is damaged or cut short") from error
    return enumerate(rows, 1)


def _json_rows(content: bytes, path: Location) -> Iterator[tuple[int, Row]]:
    stream = JsonStream(io.BufferedReader(io.BytesIO(content)), path)
    for _ in stream.top_level_values():
        line = stream.line  # Before reading the value moves it on.
        row = stream.value()
        if not isinstance(row, dict):
            raise bad_file(path, "a row must be a JSON object", "Correct it.", line)
        yield line, {column_id(name): value for name, value in row.items()}


def _csv_rows(text: str, path: Location, layout: Layout) -> Iterator[tuple[int, Row]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    header = find_header(text, layout)
    if header is None:
        wanted = listed((names[0] for names in layout.columns), 9)
        raise bad_file(path, f"no header row with the columns {wanted} was found", layout.fix)
    needed = next(name for name in layout.columns[-1] if name in header.columns)
    lines = io.StringIO(text, newline="").readlines()[header.n_lines :]
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True)
    line = header.n_lines + 1
    try:
        for cells in reader:
            row = dict(zip(header.columns, map(_unescaped, cells), strict=False))
            if any(cell.strip() for cell in cells[len(header.columns) :]):
                problem = "the row has more cells than the header"
                fix = f"Quote the cells that contain '{header.delimiter}'."
                raise bad_file(path, problem, fix, line)
            is_header = column_id(row.get(needed)) == needed  # From joined files.
            if any(cell.strip() for cell in cells) and not is_header:
                if needed not in row and len(cells) > 1:
                    raise bad_file(path, "the row is cut short", "Complete or remove it.", line)
                yield line, row
            line = header.n_lines + reader.line_num + 1
    except csv.Error as error:
        raise bad_file(path, f"this is not valid CSV ({error})", "Correct it.", line) from error


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def find_header(text: str, layout: Layout) -> Header | None:
    first_lines = re.split(r"\r\n?|\n", text[:MIB])[:_HEADER_SEARCH_ROWS]
    for number, line in enumerate(first_lines, 1):
        for delimiter in _DELIMITERS:
            header = [column_id(cell) for cell in line.split(delimiter)]
            if layout.fits(header):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                return Header(delimiter, [column_id(cell) for cell in cells], number)
    return None
