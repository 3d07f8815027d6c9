"""The table that lm-eval prints, read as a results file without samples."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePath

from mmlu_post.core.findings import Finding, note, warning
from mmlu_post.errors import InputError, bad_file
from mmlu_post.io.compression import MIB
from mmlu_post.io.location import Location
from mmlu_post.io.opening import decode_text, open_input
from mmlu_post.phrases import listed
from mmlu_post.privacy import public_path
from mmlu_post.readers.lm_eval.calls import sources_of_call
from mmlu_post.readers.lm_eval.ownership import Call
from mmlu_post.readers.lm_eval.printed_results import TableAsResults
from mmlu_post.readers.lm_eval.printed_table import PrintedTable, printed_tables
from mmlu_post.readers.scan import Listing
from mmlu_post.readers.source import Format, Source

_TEXT_NAME = re.compile(r".*\.(?:md|markdown|txt|log|out|stdout|rst|o\d+)", re.IGNORECASE)
_MOST_BYTES = 256 * MIB
# Of a column. A wrap may cut one of them, and a no-break space is one or two bytes.
_TITLE = re.compile(rb"(?i)[|\t][ *\xc2\xa0]*(?:metric|value)(?:[ *\xc2\xa0]|&nbsp;)*[|\t]")


def _sources(listing: Listing) -> list[Source]:
    sources = []
    for file in listing.every_file:
        if listing.is_one_file or _TEXT_NAME.fullmatch(file.plain_name):
            for call in _calls_in(file):
                sources += sources_of_call(call)
    return sources


def _calls_in(file: Location) -> Iterator[Call]:
    """One for each table."""
    tables = _tables(file)
    models = _model_names(tables, file)
    for place, (table, model) in enumerate(zip(tables, models, strict=True), start=1):
        _stop_at_ambiguity(table, file)
        read = TableAsResults(table, model)
        results = read.results
        findings = tuple(_findings(table, file, read.remarks, is_joined=models.count(model) > 1))
        if len(tables) == 1:
            yield Call(file, results, stamp="", findings=findings)
        else:
            path = file.at(PurePath(f"{file.path}#{place}"))
            yield Call(path, results, stamp=f"table{place}", findings=findings)


def _tables(file: Location) -> list[PrintedTable]:
    with suppress(InputError), open_input(file) as opened:
        content = opened.read(_MOST_BYTES)
        if _TITLE.search(content):
            return list(printed_tables(decode_text(content)[0]))
    return []


def _model_names(tables: Sequence[PrintedTable], file: Location) -> list[str]:
    """For tables without settings. In a file or under a heading, no shared task means one model."""
    file_name = PurePath(file.plain_name).stem
    if file_name.lower() == "readme":
        file_name = file.parent.folder_name or file_name
    if _share_no_task(tables):
        return [file_name for _ in tables]
    names = []
    for table in tables:
        under_heading = [other for other in tables if other.heading == table.heading]
        if table.heading and _share_no_task(under_heading):
            names.append(f"{file_name}: {table.heading}")
        else:
            names.append(f"{file_name}: {table.heading or 'table'} (line {table.line})")
    return names


def _share_no_task(tables: Sequence[PrintedTable]) -> bool:
    without_settings = [table for table in tables if not table.settings]
    names = [entry.name for table in without_settings for entry in table.entries]
    return len(names) == len(set(names))


def _findings(
    table: PrintedTable, file: Location, remarks: Sequence[str], *, is_joined: bool
) -> Iterator[Finding]:
    where = public_path(file.name)
    sentences = [f"The scores are those that lm-eval printed, in {where}."]
    if table.in_percent:
        sentences.append("Its accuracies, and any score with a % sign, are read as percentages.")
    if not table.settings:
        sentences.append(
            "Its line of settings is not above the table, so the model and --limit are not stated."
        )
        if is_joined:
            sentences.append("Tables that share no task count as one model's.")
    yield note("printed_table", " ".join([*sentences, *remarks]))
    if table.unread:
        lines = listed(map(str, table.unread))
        message = f"Skipped what is no score, or repeats one, in {where}, line {lines}."
        yield warning("files_unreadable", message)


def _stop_at_ambiguity(table: PrintedTable, file: Location) -> None:
    if table.ambiguous:
        figure = table.ambiguous[0]
        problem = f"{figure.metric} is {figure.score.value:g}, which may be in percent or not"
        fix = "Put a % sign after it, or give it as lm-eval does, with four decimals."
        raise bad_file(file, problem, fix, figure.line)


FORMAT = Format((), _sources, last_resort=True)
