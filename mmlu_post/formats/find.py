"""Every run at a location, whatever wrote it."""

import logging

from mmlu_post.errors import InputError, bad_file
from mmlu_post.formats.registry import FORMATS
from mmlu_post.formats.scan import Found, scan
from mmlu_post.formats.source import Source
from mmlu_post.formats.stored import AUDIT_TABLE
from mmlu_post.io.location import Location

_log = logging.getLogger(__name__)

_WHAT_A_RUN_IS = (
    "Give the folder that lm_eval's --output_path named, a results file, a HELM suite, "
    "or an earlier audit's folder."
)
_UNUSABLE = {
    "absent": ("no such file or folder", _WHAT_A_RUN_IS),
    "broken link": ("the link leads nowhere", _WHAT_A_RUN_IS),
    "special": ("this is not a regular file", "Save it as one first."),
}


def find_sources(root: Location, *, mention_audits: bool = False) -> list[Source]:
    """At least one source, or an error that says why there is none."""
    if unusable := _UNUSABLE.get(root.entry()):
        raise bad_file(root, *unusable)
    found = scan(root, [kind for format in FORMATS for kind in format.kinds])
    if sources := _sources(found, last_resort=False):
        _mention_unreadable(found)
        if mention_audits and found.files[AUDIT_TABLE]:
            _log.warning("Earlier audits under %s are left out; name one to include it.", root)
        return sources
    if sources := _sources(found, last_resort=True):
        return sources
    raise next(iter(found.unreadable.values()), _no_run(found))


def _sources(found: Found, *, last_resort: bool) -> list[Source]:
    asked = (format for format in FORMATS if format.last_resort == last_resort)
    return [source for format in asked for source in format.sources(found)]


def _mention_unreadable(found: Found) -> None:
    kinds = (kind for format in FORMATS if not format.last_resort for kind in format.kinds)
    with_logs = {log.parent for kind in kinds for log in found.files[kind]}
    for file, error in found.unreadable.items():
        if file.parent in with_logs:
            _log.warning("Skipped %s", str(error).partition("\n")[0])


def _no_run(found: Found) -> InputError:
    tasks = sorted(found.other_tasks)
    if not tasks:
        return bad_file(found.root, "there is no MMLU run here", _WHAT_A_RUN_IS)
    shown = ", ".join(tasks[:5]) + (", ..." if len(tasks) > 5 else "")
    fix = "Run lm_eval with --tasks mmlu --log_samples."
    return bad_file(found.root, f"there are results, but of no MMLU task (only {shown})", fix)
