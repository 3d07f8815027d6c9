"""Every run under a path, whatever wrote it."""

import logging
import os
from pathlib import Path

from mmlu_post.errors import InputError, bad_file
from mmlu_post.formats.lm_eval.calls import lm_eval_sources
from mmlu_post.formats.lm_eval.results_file import Results, read_results
from mmlu_post.formats.scan import AUDIT_TABLES, Found, recognise, scan
from mmlu_post.formats.source import Source

_log = logging.getLogger(__name__)

_WHAT_A_RUN_IS = (
    "Give the folder that lm_eval's --output_path named, a results file, a HELM suite, "
    "or an earlier audit's folder."
)


def find_sources(path: Path, *, mention_audits: bool = False) -> list[Source]:
    """At least one source, or an error that says why there is none."""
    if not os.path.exists(path):
        problem = "the link leads nowhere" if os.path.islink(path) else "no such file or folder"
        raise bad_file(path, problem, _WHAT_A_RUN_IS)
    if not os.path.isdir(path):
        return _from_file(path)
    found = scan(path)
    results, damaged = _read_all(found.results)
    # A damaged file may be that of the very run that is wanted, or any other program's.
    for file, error in damaged.items():
        beside_results = any(other.parent == file.parent for other in results)
        beside_samples = any(other.parent == file.parent for other in found.samples)
        if file.name.startswith("results") if beside_results else beside_samples:
            raise error
    sources = lm_eval_sources(results, found.samples) + _helm(found.helm)
    audits = [table for table in found.audits if table.name in AUDIT_TABLES]
    if sources:
        with_logs = {log.parent for log in (*found.results, *found.samples, *found.helm)}
        for unreadable, error in (found.unreadable | damaged).items():
            if unreadable.parent in with_logs:
                _log.warning("Skipped %s", str(error).partition("\n")[0])
        if audits and mention_audits:
            _log.warning("Earlier audits under %s are left out; name one to include it.", path)
        return sources
    # Only now, or `audit .` would take its own earlier output for a second run.
    if sources := _stored(audits or found.audits):
        return sources
    raise next(iter((damaged | found.unreadable).values()), _no_run(path, results))


def _from_file(path: Path) -> list[Source]:
    if not os.path.isfile(path):
        raise bad_file(path, "this is not a regular file", "Save it as one first.")
    named = Found()
    recognise(path, named)
    results, damaged = _read_all(named.results)
    if results:
        beside = scan(path.parent, deep=False)
        # The other results files count too: they claim the samples that are not this one's.
        others, _ = _read_all([other for other in beside.results if other.name != path.name])
        sources = lm_eval_sources(results | others, beside.samples)
        sources = [source for source in sources if source.path == path]
    elif named.samples:
        results, damaged = _read_all(scan(path.parent, deep=False).results)
        sources = [] if damaged else lm_eval_sources(results, [path], only_logged=True)
    else:
        sources = _helm(named.helm) + _stored(named.audits)
    if not sources:
        raise next(iter((damaged | named.unreadable).values()), _no_run(path, results))
    return sources


def _read_all(paths: list[Path]) -> tuple[dict[Path, Results], dict[Path, InputError]]:
    readable, damaged = {}, {}
    for path in paths:
        try:
            if results := read_results(path):
                readable[path] = results
        except InputError as error:
            damaged[path] = error
    return readable, damaged


# These two import their readers only when needed: an ordinary run should not wait for them.
def _helm(paths: list[Path]) -> list[Source]:
    if not paths:
        return []
    from mmlu_post.formats.helm.scenarios import helm_sources

    return helm_sources(paths)


def _stored(paths: list[Path]) -> list[Source]:
    if not paths:
        return []
    from mmlu_post.formats.stored import stored_source

    return [source for path in paths if (source := stored_source(path))]


def _no_run(path: Path, results: dict[Path, Results]) -> InputError:
    tasks = sorted({name for content in results.values() for name in content.task_names()})
    if not tasks:
        return bad_file(path, "there is no MMLU run here", _WHAT_A_RUN_IS)
    shown = ", ".join(tasks[:5]) + (", ..." if len(tasks) > 5 else "")
    fix = "Run lm_eval with --tasks mmlu --log_samples."
    return bad_file(path, f"there are results, but of no MMLU task (only {shown})", fix)
