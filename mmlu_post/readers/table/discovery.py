"""Which files are tables of answers, and which models they hold."""

import re
from collections import defaultdict
from functools import partial
from pathlib import PurePath

import pyarrow as pa

from mmlu_post.core.cells import cell_text
from mmlu_post.core.findings import not_utf8
from mmlu_post.core.run import METADATA_KEY, Settings
from mmlu_post.errors import InputError, bad_file
from mmlu_post.io.compression import MIB
from mmlu_post.io.jsonstream import open_json
from mmlu_post.io.location import Location
from mmlu_post.io.opening import decode_text, open_input
from mmlu_post.io.tables import Layout, Row, column_id, find_header, read_rows
from mmlu_post.phrases import listed
from mmlu_post.privacy import public_name, public_path, redact
from mmlu_post.readers.scan import Found
from mmlu_post.readers.source import Format, Source
from mmlu_post.readers.table.columns import LAYOUT
from mmlu_post.readers.table.reader import read_table

_SUFFIXES = (".csv", ".tsv", ".parquet", ".jsonl", ".ndjson", ".json")


def _sources(found: Found) -> list[Source]:
    """One for each model that a table names, or else for the table."""
    sources = []
    for file in found.every_file:
        named = found.is_one_file or PurePath(file.plain_name).suffix in _SUFFIXES
        if named and file not in found.unreadable and _holds_answers(file):
            models: dict[str | None, list[tuple[int, Row]]] = defaultdict(list)
            table, guessed = read_rows(file, LAYOUT)
            findings = (not_utf8(public_path(file.name)),) if guessed else ()
            for line, row in table:
                models[cell_text(row.get("model"))].append((line, row))
            for model, rows in models.items():
                name = _model_name(model or PurePath(file.plain_name).stem)
                settings = Settings(model=name, harness="table", metric="acc")
                read = partial(read_table, file, settings, rows, findings)
                sources.append(Source(file, settings, (), True, read, files=(file,)))
    return sources


def _model_name(cell: str) -> str:
    """People write a slash in a name too, as in "GPT-4 w/o CoT". A path begins as one."""
    is_path = re.match(r"""["']?(?:\w+:[/\\]|(?:\.{0,2}|~\w*)[/\\])""", cell) or " " not in cell
    return public_name(cell) if is_path else redact(cell)


def lacking_column(file: Location) -> InputError | None:
    """For a file that was named, and that is nearly a table of answers."""
    for names in LAYOUT.columns:
        others = LAYOUT._replace(columns=[own for own in LAYOUT.columns if own != names])
        if _holds_answers(file, others):
            problem = f"the table has no column {listed(names, 9, 'or')}"
            return bad_file(file, problem, LAYOUT.fix)
    return None


def _holds_answers(file: Location, layout: Layout = LAYOUT) -> bool:
    try:
        with open_input(file) as opened:
            head = opened.read(MIB // 16)
            if head.startswith(b"PAR1"):
                return _parquet_holds_answers(file, head + opened.read(layout.max_bytes), layout)
    except InputError:
        return False
    text = decode_text(head)[0]
    if re.match(r"\s*(?:\[\s*)?\{", text):
        names = re.findall(r'"([^"]{1,40})"\s*:', text)
        return layout.fits({*map(column_id, names)}) and layout.fits(_first_rows_columns(file))
    return find_header(text, layout) is not None


def _first_rows_columns(file: Location) -> list[str]:
    with open_json(file) as stream:
        first = next((stream.value() for _ in stream.top_level_values()), None)
    return list(map(column_id, first)) if isinstance(first, dict) else []


def _parquet_holds_answers(file: Location, content: bytes, layout: Layout) -> bool:
    import pyarrow.parquet as pq  # Not at the top, where every run of logs would wait for it.

    try:
        schema = pq.read_schema(pa.BufferReader(content))
    except (pa.ArrowException, OSError, ValueError) as error:
        raise bad_file(file, "the table is damaged or cut short") from error
    # Our own flagged_misses.parquet has these columns too, and is no run.
    is_ours = METADATA_KEY in (schema.metadata or {})
    return not is_ours and layout.fits([column_id(name) for name in schema.names])


FORMAT = Format((), _sources, last_resort=True)
