"""Which files are lm-eval's, and which of them count when a user names a folder or one file."""

import re
from collections.abc import Iterable

from mmlu_post.errors import InputError
from mmlu_post.io.location import Location, fetch
from mmlu_post.io.opening import MAX_RECORD_BYTES, open_input
from mmlu_post.readers.lm_eval.calls import lm_eval_sources
from mmlu_post.readers.lm_eval.identify import STOCK_SAMPLES_NAME, stamp_of
from mmlu_post.readers.lm_eval.results_file import Results, read_results
from mmlu_post.readers.lm_eval.wrappings import BARE_START
from mmlu_post.readers.scan import FileKind, Listing
from mmlu_post.readers.source import Format, Source

_RESULTS = FileKind(
    json_holding=rb'"(?:results|configs)"\s*:\s*\{|"samples"\s*:\s*\{\s*"[^"]+"\s*:\s*\[|'
    + BARE_START,
    damaged_if_named=r"results(_\d{4}-.*)?\.json",
)
_SAMPLES = FileKind(
    named=STOCK_SAMPLES_NAME.pattern,
    json_holding=rb'"(?:doc_id|filtered_resps|gen_args_0)"\s*:',
    damaged_if_no_json=r".*_mmlu_\w+\.jsonl(?!\.(?:7z|rar|lz4|br)$).*",
)


def _sources(listing: Listing) -> list[Source]:
    samples = listing.files[_SAMPLES]
    of_one_task = listing.is_one_file and bool(samples)
    results, damaged = _read_all((listing.beside() if of_one_task else listing).files[_RESULTS])
    listing.unreadable = damaged | listing.unreadable
    if of_one_task:
        return [] if damaged else lm_eval_sources(results, samples, only_logged=True)
    if listing.is_one_file:
        return _of_results_file(listing, results) if results else []
    # A damaged file may be that of the very run that is wanted, or any other program's.
    with_results = {file.parent for file in results}
    with_samples = {(file.parent, stamp_of(file)) for file in samples if _may_be_mmlu(file.name)}
    for file, error in damaged.items():
        if file.parent not in with_results:
            blocks = any(other.parent == file.parent for other in samples)
        else:
            has_samples = (file.parent, stamp_of(file)) in with_samples
            blocks = file.name.startswith("results") and (has_samples or _mentions_mmlu(file))
        if blocks:
            raise error
    listing.unknown += samples  # Those that no run reads get a note.
    return lm_eval_sources(results, samples)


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
    others, _ = _read_all(file for file in beside[_RESULTS] if file.name != listing.root.name)
    sources = lm_eval_sources(results | others, beside[_SAMPLES])
    return [source for source in sources if source.path == listing.root]


def _read_all(
    files: Iterable[Location],
) -> tuple[dict[Location, Results], dict[Location, InputError]]:
    readable, damaged = {}, {}
    files = list(files)
    fetch(files)
    for file in files:
        try:
            if results := read_results(file):
                readable[file] = results
        except InputError as error:
            damaged[file] = error
    return readable, damaged


FORMAT = Format((_RESULTS, _SAMPLES), _sources)
