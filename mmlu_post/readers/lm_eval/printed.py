"""The table that lm-eval prints, read as a results file without samples."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import PurePath

from mmlu_post.catalogue.subjects import SIZES
from mmlu_post.catalogue.variants import stock_group, stock_task
from mmlu_post.core.findings import Finding, note, warning
from mmlu_post.errors import InputError
from mmlu_post.io.compression import MIB
from mmlu_post.io.location import Location
from mmlu_post.io.opening import decode_text, open_input
from mmlu_post.phrases import listed
from mmlu_post.privacy import public_path
from mmlu_post.readers.lm_eval.calls import sources_of_call
from mmlu_post.readers.lm_eval.other_tasks import plain_name
from mmlu_post.readers.lm_eval.ownership import Call
from mmlu_post.readers.lm_eval.printed_sizes import likely_sizes, size_of
from mmlu_post.readers.lm_eval.printed_table import Entry, PrintedTable, printed_tables
from mmlu_post.readers.lm_eval.results_file import Results, number
from mmlu_post.readers.scan import Listing
from mmlu_post.readers.source import Format, Source

_TEXT_NAME = re.compile(r".*\.(?:md|markdown|txt|log|out|stdout|rst|o\d+)", re.IGNORECASE)
_MOST_BYTES = 256 * MIB


def _sources(listing: Listing) -> list[Source]:
    sources = []
    for file in listing.every_file:
        tables = (
            _tables(file) if listing.is_one_file or _TEXT_NAME.fullmatch(file.plain_name) else []
        )
        models = _model_names(tables, file)
        for place, (table, model) in enumerate(zip(tables, models, strict=True), 1):
            path = file.at(PurePath(f"{file.path}#{place}")) if tables[1:] else file
            findings = tuple(_findings(table, file, is_joined=models.count(model) > 1))
            stamp = f"table{place}" * (len(tables) > 1)
            sources += sources_of_call(
                Call(path, _as_results(table, model), stamp, findings=findings)
            )
    return sources


def _tables(file: Location) -> list[PrintedTable]:
    with suppress(InputError), open_input(file) as opened:
        content = opened.read(_MOST_BYTES)
        if re.search(rb"(?i)\|[\s*]*metric[\s*]*\|", content):
            return list(printed_tables(decode_text(content)[0]))
    return []


def _model_names(tables: Sequence[PrintedTable], file: Location) -> list[str]:
    """For tables without settings. In a file or under a heading, no shared task means one model."""
    stem = PurePath(file.plain_name).stem
    own = file.parent.folder_name or stem if stem.lower() == "readme" else stem

    def are_disjoint(some: Iterable[PrintedTable]) -> bool:
        names = [e.name for table in some if not table.settings for e in table.entries]
        return len(names) == len(set(names))

    def name(table: PrintedTable) -> str:
        if table.heading and are_disjoint(t for t in tables if t.heading == table.heading):
            return f"{own}: {table.heading}"
        return f"{own}: {table.heading or 'table'} (line {table.line})"

    return [own] * len(tables) if are_disjoint(tables) else list(map(name, tables))


def _findings(table: PrintedTable, file: Location, *, is_joined: bool) -> Iterator[Finding]:
    where = public_path(file.name)
    said = f"The scores are those that lm-eval printed, to four decimals, in {where}."
    unknown = " Its line of settings is not above the table, so the model and --limit are unknown."
    unknown += " Tables that share no task count as one model's." * is_joined
    yield note("printed_table", said + unknown * (not table.settings))
    if table.unread:
        lines = listed(map(str, table.unread))
        yield warning("files_unreadable", f"Skipped what is no score in {where}, line {lines}.")


def _as_results(table: PrintedTable, model: str) -> Results:
    results = Results({}, config=table.settings, model_name=None if table.settings else model)
    limit = number(table.settings.get("limit"))

    def add(entry: Entry, name: str) -> None:
        # The table sorts the filters by name, where tasks list the strict one first.
        figures = sorted(entry.figures, key=lambda figure: "strict" not in str(figure.filter))
        scores = results.results[name] = {}
        for metric, filter_name, value, stderr, _ in figures:
            suffix = f",{filter_name}" if filter_name else ""
            scores |= {metric + suffix: value, f"{metric}_stderr{suffix}": stderr}
        results.higher_is_better[name] = {f.metric: f.higher_is_better for f in figures}
        results.versions[name], results.n_shot[name] = entry.version, entry.shots
        if n := size_of(figures, likely_sizes(name, limit)):
            results.n_samples[name] = {"effective": n}

    for entry in _without_umbrellas(table.entries):
        name = _stock_name(entry.name) or entry.name
        leaves = {_leaf_name(name, leaf.name, results): leaf for leaf in _leaves(entry)}
        if stock_group(name):  # Its categories only repeat its subjects.
            leaves = {leaf: own for leaf, own in leaves.items() if stock_task(leaf)}
        add(entry, name)
        for leaf, own in leaves.items():
            add(own, leaf)
        if leaves:
            results.group_subtasks[name] = list(leaves)
        elif stock_group(name) and entry.figures:
            # A group's standard error is pooled, so it only bounds the size.
            for n in likely_sizes(name, limit):
                if table.settings or (entry.figures[0].stderr or 1) <= 0.51 / math.sqrt(n):
                    results.n_samples[name] = {"effective": n}
    return results


def _without_umbrellas(entries: Sequence[Entry]) -> Iterator[Entry]:
    for entry in entries:
        is_umbrella = not entry.figures and any(member.members for member in entry.members)
        yield from _without_umbrellas(entry.members) if is_umbrella else [entry]


def _leaves(entry: Entry) -> Iterator[Entry]:
    for member in entry.members:
        yield from _leaves(member) if member.members else [member]


def _stock_name(alias: str) -> str | None:
    """Some groups print an alias, such as "mmlu (generative)", and so do MMLU's subjects."""
    names = (alias, plain_name(alias))
    return next((name for name in names if stock_group(name) or stock_task(name)), None) or (
        f"mmlu_{alias}" if alias in SIZES else None
    )


def _leaf_name(group: str, alias: str, taken: Results) -> str:
    subject = plain_name(alias)
    for name in (alias, f"{group}_{subject}", group.replace("_", f"_{subject}_", 1)):
        if (task := stock_task(name)) and task.family == group:
            return name
    is_bare = ("mmlu" in group and "mmlu" not in alias) or alias in taken.results
    return f"{group}_{subject}" if is_bare else alias


FORMAT = Format((), _sources, last_resort=True)
