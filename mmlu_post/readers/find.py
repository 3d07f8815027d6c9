"""Every run at a location, whatever wrote it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mmlu_post.core.findings import Finding, note, warning
from mmlu_post.core.grid import Grid
from mmlu_post.core.run import Run
from mmlu_post.errors import InputError, bad_file
from mmlu_post.io.archives import is_named_as_archive
from mmlu_post.io.location import Location
from mmlu_post.phrases import listed
from mmlu_post.privacy import public_path, redact
from mmlu_post.readers.registry import FORMATS
from mmlu_post.readers.scan import Found, open_archives, scan
from mmlu_post.readers.source import OTHER, Source, loaded_sources
from mmlu_post.readers.stored import AUDIT_TABLE
from mmlu_post.readers.table.discovery import lacking_column

_WHAT_A_RUN_IS = (
    "Give the folder that lm_eval's --output_path named, a results file, a text with the table "
    "that lm_eval prints, a HELM suite, or an earlier audit's folder. "
    "Answers from anywhere else can be a table (CSV, parquet or "
    "JSONL) with the columns subject, question, options, key, and pick or correct."
)
_UNUSABLE = {
    "absent": ("no such file or folder, or the link leads nowhere", _WHAT_A_RUN_IS),
    "other": ("this is not a regular file", "Save it as one first."),
}


class Place(NamedTuple):
    """What one RUN holds."""

    root: Location
    sources: list[Source]  # One or more.
    findings: Sequence[Finding] = ()  # Of the files that were not read.
    holds_audits: bool = False  # Which are not among the sources.


def find_runs(root: Location | Run | Grid[Run]) -> Place:
    if not isinstance(root, Location):
        loaded = loaded_sources(root)
        return Place(loaded[0].path, loaded)
    if unusable := _UNUSABLE.get(root.kind()):
        raise bad_file(root, *unusable)
    found = scan(root, [kind for format in FORMATS for kind in format.kinds])
    sources = _sources(found)
    # An archive beside whole runs is more likely their backup, or nothing to do with them.
    if found.archives and not any(s.has_samples and s.standing < OTHER for s in sources):
        open_archives(found)
        sources = _sources(found)
    logs = sources
    if not any(source.standing < OTHER for source in logs):
        last_resorts = (format.sources(found) for format in FORMATS if format.last_resort)
        rest = next(filter(None, last_resorts), [])
        # Beside logs, other tasks' audits and printed tables would only repeat those.
        sources = logs + rest if not logs or any(s.standing < OTHER for s in rest) else logs
    if not sources:
        raise next(iter(found.unreadable.values()), None) or _no_run(found)
    holds_audits = sources == logs and bool(found.files[AUDIT_TABLE])
    return Place(root, sources, list(_unread(found, sources)), holds_audits)


def _sources(found: Found) -> list[Source]:
    asked = (format for format in FORMATS if not format.last_resort)
    return [source for format in asked for source in format.sources(found)]


def _unread(found: Found, sources: Sequence[Source]) -> Iterator[Finding]:
    def shown(file: Location) -> str:
        return public_path(file.under(found.root) or file.name)

    kinds = [kind for format in FORMATS if not format.last_resort for kind in format.kinds]
    logs = [log for kind in kinds for log in found.files[kind]]
    with_logs = {log.parent for log in logs}
    for file, error in found.unreadable.items():
        if file.parent in with_logs or is_named_as_archive(file) or file.kind() != "file":
            cause = str(error).partition("\n")[0].removeprefix(redact(str(file)))
            said = f"Skipped {shown(file)}{cause}"
            may_be_a_log = file.name != "results.json"  # Many other programs write one.
            yield (
                warning("files_unreadable", said) if may_be_a_log else note("files_left_out", said)
            )
    read = {file for source in sources for file in source.files} | found.unreadable.keys()
    for files, said in (
        (found.unknown, "Skipped {}: not in any format that we read."),
        (found.archives, "Did not open {}; name an archive to read it."),
        (found.hidden, "Did not look into {}; name a hidden folder to read it."),
    ):
        if names := [shown(file) for file in dict.fromkeys(files) if file not in read]:
            yield note("files_left_out", said.format(listed(names)))


def _no_run(found: Found) -> InputError:
    tables = (file for file in found.every_file if found.is_one_file or file.name.endswith(".csv"))
    return next(filter(None, map(lacking_column, tables)), None) or bad_file(
        found.root, "there is no MMLU run here, nor one of another task", _WHAT_A_RUN_IS
    )
