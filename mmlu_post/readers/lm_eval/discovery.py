"""Which files are lm-eval's, and which of them count when a user names a folder or one file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mmlu_post.errors import InputError, bad_file
from mmlu_post.io.location import Location, fetch
from mmlu_post.io.opening import MAX_RECORD_BYTES, open_input
from mmlu_post.readers.lm_eval.calls import lm_eval_sources
from mmlu_post.readers.lm_eval.identify import STAMP, STOCK_SAMPLES_NAME, stamp_of
from mmlu_post.readers.lm_eval.results_file import Results, read_results
from mmlu_post.readers.lm_eval.wrappings import BARE_START
from mmlu_post.readers.scan import FileKind, Listing
from mmlu_post.readers.source import Format, Source

_RESULTS = FileKind(
    json_holding=rb'"(?:results|configs)"\s*:\s*\{|"samples"\s*:\s*\{\s*"[^"]+"\s*:\s*\[|'
    + BARE_START,
    damaged_if_named=r"results(_\d{4}-.*)?\.json",
    damaged_if_no_json=rf"(?!samples_)(?:.*_{STAMP.pattern}|.*results.*)\.json",
)
_SAMPLES = FileKind(
    named=STOCK_SAMPLES_NAME.pattern,
    json_holding=rb'"(?:doc_id|filtered_resps|gen_args_0)"\s*:',
    damaged_if_no_json=r".*_mmlu_\w+\.jsonl(?!\.(?:7z|rar|lz4|br)$).*",
)
_HOLLOW = re.compile(rb'\s*(?:\[\s*]|\{\s*(?:"results"\s*:\s*\{\s*}\s*)?})\s*')


class _ResultsFiles(NamedTuple):
    readable: dict[Location, Results]
    damaged: dict[Location, InputError]


def _sources(listing: Listing) -> list[Source]:
    samples = listing.files[_SAMPLES]
    is_samples_file = listing.is_one_file and bool(samples)
    searched = listing.beside() if is_samples_file else listing
    results = _read_all(searched.files[_RESULTS])
    listing.unreadable = results.damaged | listing.unreadable
    if is_samples_file:
        if results.damaged:
            return []
        return lm_eval_sources(results.readable, samples, only_logged=True)
    if listing.is_one_file:
        return _of_results_file(listing, results.readable) if results.readable else []
    crucial = _crucial_damage(results, samples)
    listing.crucial = list(crucial)
    withheld = {file for its_samples in crucial.values() for file in its_samples}
    samples = [file for file in samples if file not in withheld]
    listing.unknown += samples  # Those that no run reads get a note.
    return lm_eval_sources(results.readable, samples)


def _crucial_damage(
    results: _ResultsFiles, samples: Sequence[Location]
) -> dict[Location, list[Location]]:
    """The damaged files that may be of the very run that is wanted, each with its samples.

    The others may as well be another program's.
    """
    if not results.damaged:
        return {}
    folders_with_results = {file.parent for file in results.readable}
    samples_in = defaultdict(list)
    for file in samples:
        samples_in[file.parent].append(file)
    crucial = {}
    for file in results.damaged:
        beside = samples_in[file.parent]
        if file.parent not in folders_with_results:
            if beside:
                crucial[file] = beside
        elif _is_results_of_mmlu(file, beside):
            stamp = stamp_of(file)
            crucial[file] = [other for other in beside if stamp and stamp_of(other) == stamp]
    return crucial


def _is_results_of_mmlu(file: Location, samples_beside: Sequence[Location]) -> bool:
    if not file.name.startswith("results"):
        return False
    stamps = {stamp_of(other) for other in samples_beside if _may_be_mmlu(other.name)}
    return stamp_of(file) in stamps or _mentions_mmlu(file)


def _may_be_mmlu(name: str) -> bool:
    return "mmlu" in name.lower() or not name.startswith("samples_")


def _mentions_mmlu(file: Location) -> bool:
    try:
        with open_input(file) as opened:
            return re.search(rb"(?i)mmlu|hendrycksTest", opened.read(MAX_RECORD_BYTES)) is not None
    except InputError:
        return False


def _of_results_file(listing: Listing, results: dict[Location, Results]) -> list[Source]:
    beside = listing.beside().files
    # The other results files count too: they claim the samples that are not this one's.
    others = _read_all([file for file in beside[_RESULTS] if file.name != listing.root.name])
    sources = lm_eval_sources(results | others.readable, beside[_SAMPLES])
    return [source for source in sources if source.path == listing.root]


def _read_all(files: list[Location]) -> _ResultsFiles:
    readable = {}
    damaged = {}
    fetch(files)
    for file in files:
        try:
            results = read_results(file)
        except InputError as error:
            damaged[file] = error
            continue
        if results and (results.results or results.configs or results.samples):
            readable[file] = results
        elif results or _is_hollow(file):
            damaged[file] = bad_file(file, "it holds no results")
    return _ResultsFiles(readable, damaged)


def _is_hollow(file: Location) -> bool:
    """Sound JSON with nothing in it, which is no other program's results either."""
    with open_input(file) as opened:
        return _HOLLOW.fullmatch(opened.read(100)) is not None


FORMAT = Format((_RESULTS, _SAMPLES), _sources)
