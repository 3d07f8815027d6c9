"""The table that lm-eval prints, read as a results file without samples."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePath

from mmlu_post.catalogue.metrics import filter_rank
from mmlu_post.catalogue.subjects import SIZES
from mmlu_post.catalogue.variants import stock_group, stock_task
from mmlu_post.core.findings import Finding, note, warning
from mmlu_post.core.scoring import Scoring
from mmlu_post.errors import InputError
from mmlu_post.io.compression import MIB
from mmlu_post.io.location import Location
from mmlu_post.io.opening import decode_text, open_input
from mmlu_post.phrases import listed
from mmlu_post.privacy import public_path
from mmlu_post.readers.lm_eval.calls import sources_of_call
from mmlu_post.readers.lm_eval.other_tasks import plain_name
from mmlu_post.readers.lm_eval.ownership import Call
from mmlu_post.readers.lm_eval.printed_sizes import likely_size, size_of
from mmlu_post.readers.lm_eval.printed_table import Entry, Figure, PrintedTable, printed_tables
from mmlu_post.readers.lm_eval.reports import largest_stderr
from mmlu_post.readers.lm_eval.results_file import Results, number
from mmlu_post.readers.scan import Listing
from mmlu_post.readers.source import Format, Source

_TEXT_NAME = re.compile(r".*\.(?:md|markdown|txt|log|out|stdout|rst|o\d+)", re.IGNORECASE)
_MOST_BYTES = 256 * MIB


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
        results = _as_results(table, model)
        findings = tuple(_findings(table, file, is_joined=models.count(model) > 1))
        if len(tables) == 1:
            yield Call(file, results, stamp="", findings=findings)
        else:
            path = file.at(PurePath(f"{file.path}#{place}"))
            yield Call(path, results, stamp=f"table{place}", findings=findings)


def _tables(file: Location) -> list[PrintedTable]:
    with suppress(InputError), open_input(file) as opened:
        content = opened.read(_MOST_BYTES)
        if re.search(rb"(?i)\|[\s*]*metric[\s*]*\|", content):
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


def _findings(table: PrintedTable, file: Location, *, is_joined: bool) -> Iterator[Finding]:
    where = public_path(file.name)
    message = f"The scores are those that lm-eval printed, to four decimals, in {where}."
    if not table.settings:
        message += (
            " Its line of settings is not above the table, so the model and --limit are unknown."
        )
        if is_joined:
            message += " Tables that share no task count as one model's."
    yield note("printed_table", message)
    if table.unread:
        lines = listed(map(str, table.unread))
        yield warning("files_unreadable", f"Skipped what is no score in {where}, line {lines}.")


def _as_results(table: PrintedTable, model: str) -> Results:
    results = Results({}, config=table.settings, model_name=None if table.settings else model)
    for entry in _without_umbrellas(table.entries):
        name = _stock_name(entry.name) or entry.name
        tasks = _tasks_in(entry, name, results)
        _add_entry(results, name, entry)
        for task_name, task_entry in tasks.items():
            _add_entry(results, task_name, task_entry)
        if tasks:
            results.group_subtasks[name] = list(tasks)
        elif stock_group(name) and entry.figures:
            _add_size_of_group(results, name, entry.figures[0])
    return results


def _tasks_in(entry: Entry, group: str, taken: Results) -> dict[str, Entry]:
    """By the names that a results file would give them. Empty if the entry is itself a task."""
    tasks = {_leaf_name(group, leaf.name, taken): leaf for leaf in _leaves(entry)}
    if stock_group(group):  # Its categories only repeat its subjects.
        return {name: leaf for name, leaf in tasks.items() if stock_task(name)}
    return tasks


def _add_entry(results: Results, name: str, entry: Entry) -> None:
    # The table sorts the filters by name, and not as the task lists them.
    figures = sorted(entry.figures, key=lambda figure: filter_rank(figure.filter))
    scores: dict[str, float | None] = {}
    for figure in figures:
        scoring = Scoring(figure.metric, figure.filter)
        scores[scoring.key] = figure.value
        scores[scoring.stderr_key] = figure.stderr
    results.results[name] = scores
    results.higher_is_better[name] = {figure.metric: figure.higher_is_better for figure in figures}
    results.versions[name] = entry.version
    results.n_shot[name] = entry.shots
    if n := size_of(figures, likely_size(name, number(results.config.get("limit")))):
        results.n_samples[name] = {"effective": n}


def _add_size_of_group(results: Results, name: str, figure: Figure) -> None:
    """A group's standard error is pooled, so it only bounds the size."""
    n = likely_size(name, number(results.config.get("limit")))
    if n is None:
        return
    limit_is_known = bool(results.config)
    if limit_is_known or (figure.stderr and figure.stderr <= largest_stderr(n)):
        results.n_samples[name] = {"effective": n}


def _without_umbrellas(entries: Sequence[Entry]) -> Iterator[Entry]:
    for entry in entries:
        is_umbrella = not entry.figures and any(member.members for member in entry.members)
        if is_umbrella:
            yield from _without_umbrellas(entry.members)
        else:
            yield entry


def _leaves(entry: Entry) -> Iterator[Entry]:
    for member in entry.members:
        if member.members:
            yield from _leaves(member)
        else:
            yield member


def _stock_name(alias: str) -> str | None:
    """Some groups print an alias, such as "mmlu (generative)", and so do MMLU's subjects."""
    for name in (alias, plain_name(alias)):
        if stock_group(name) or stock_task(name):
            return name
    return f"mmlu_{alias}" if alias in SIZES else None


def _leaf_name(group: str, alias: str, taken: Results) -> str:
    subject = plain_name(alias)
    for name in (alias, f"{group}_{subject}", group.replace("_", f"_{subject}_", 1)):
        if (task := stock_task(name)) and task.family == group:
            return name
    is_bare = ("mmlu" in group and "mmlu" not in alias) or alias in taken.results
    return f"{group}_{subject}" if is_bare else alias


FORMAT = Format((), _sources, last_resort=True)
