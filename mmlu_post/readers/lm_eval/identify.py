"""Tell which task a samples file holds: by its name if that says, else by its content."""

import hashlib
import re
from collections.abc import Collection, Iterator
from contextlib import closing

from mmlu_post.catalogue.subjects import SIZES
from mmlu_post.catalogue.variants import MMLU, PRO, Task, custom_task, stock_task, unnamed_task
from mmlu_post.errors import InputError, bad_file
from mmlu_post.io.location import Location
from mmlu_post.readers.lm_eval.records import decode_whole, records
from mmlu_post.readers.lm_eval.results_file import Results
from mmlu_post.readers.lm_eval.shapes import Document, read_document

STAMP = re.compile(r"(\d{4}-\d\d-\d\d)[T _](\d\d)[-:_](\d\d)[-:_](\d\d)(\.\d+)?")
STOCK_SAMPLES_NAME = re.compile(r"samples_(?P<task>.+)_\d{4}-\d\d-\d\dT[\d.-]+\.jsonl")


def stamp_of(path: Location) -> str:
    match = STAMP.search(path.name)
    return "{}T{}-{}-{}{}".format(*match.groups("")) if match else ""


def task_in_name(path: Location, listed: Collection[str]) -> str | None:
    """`listed` are the tasks of its results file."""
    if stock := STOCK_SAMPLES_NAME.fullmatch(path.plain_name):
        return stock["task"]
    unstamped = STAMP.sub("", path.plain_name)
    stem = re.sub(r"(?:_eval_samples)?(\.(jsonl?|ndjson|txt))+$", "", unstamped).strip("_- ")
    endings = [stem[gap.end() :] for gap in re.finditer("[_ -]", stem)]
    for ending in (stem, *endings):
        if ending and (ending in listed or stock_task(ending)):
            return ending
    inside = [task for task in listed if re.search(rf"(?<![a-z]){re.escape(task)}(?![a-z])", stem)]
    return max(inside, key=len, default=None)


def known_task(name: str, results: Results | None) -> Task | None:
    """The task, if its name or its data set shows it to be of a benchmark that we know."""
    return results.task(name) if results else stock_task(name)


def first_records(
    path: Location, name: str | None, *, inside_results: bool
) -> Iterator[tuple[str | None, dict[str, object]]]:
    """The first record of each task in a file, after the name that the file gives the task."""
    seen = set()
    try:
        with closing(records(path, inside_results=inside_results)) as raw_records:
            for raw in raw_records:
                if raw.section not in seen:
                    seen.add(raw.section)
                    yield raw.section, decode_whole(raw, path)
                if raw.section is None:
                    return
    except InputError:  # The name then tells the task, and reading that reports the damage.
        if name is None or "mmlu" in name:
            raise
        yield None, {}


def identify(
    name: str | None, record: dict[str, object], results: Results | None, path: Location
) -> Task | None:
    """The task of a record, by its document where the name does not settle it."""
    if name and (task := known_task(name, results)):
        return task
    doc = record.get("doc")
    try:
        document = read_document(doc if isinstance(doc, dict) else {})
    except ValueError:
        return None
    if name:
        config = results.configs.get(name, {}) if results else {}
        task = custom_task(name, MMLU, config.get("dataset_name"))
        is_on_mmlu = document.benchmark is MMLU and (document.subject or task.subject) in SIZES
        return task if is_on_mmlu else None
    if results and (task := _by_content(record, document, results, path)):
        return task._replace(name=None)
    if document.subject in SIZES or (document.benchmark is PRO and "src" in str(doc)):
        return unnamed_task(document.benchmark)
    return None


def _by_content(
    record: dict[str, object], document: Document, results: Results, path: Location
) -> Task | None:
    """Which of a results file's tasks a renamed samples file is of."""
    fitting = []
    for name in results.task_names:
        task = results.task(name)
        if task is None and str(document.subject) in name:
            task = custom_task(name, MMLU, document.subject)
        if task and _fits_document(task, document) and _fits_answer(name, record, results):
            fitting.append(task)
    if len({(task.family, document.subject or task.subject) for task in fitting}) > 1:
        logged = _task_hash(path)
        fitting = [task for task in fitting if results.task_hashes.get(str(task.name)) == logged]
        if len(fitting) != 1:
            raise bad_file(
                path,
                "these samples fit several of the run's tasks",
                "Put the task's name into the file's name, as in samples_mmlu_virology.jsonl.",
            )
    return fitting[0] if fitting else None


def _fits_document(task: Task, document: Document) -> bool:
    fits_subject = document.subject in (None, task.subject) or task.subject not in SIZES
    return fits_subject and task.benchmark.options == document.benchmark.options


def _fits_answer(task: str, record: dict[str, object], results: Results) -> bool:
    responses = record.get("filtered_resps")
    is_generated = isinstance(responses, list) and len(responses) == 1
    task_generates = results.configs.get(task, {}).get("output_type") == "generate_until"
    fits_filter = record.get("filter") in (None, "none", *results.filters(task))
    return is_generated == task_generates and fits_filter


def _task_hash(path: Location) -> str:
    """What lm-eval lists under `task_hashes`."""
    whole = hashlib.sha256()
    for raw in records(path):
        record = decode_whole(raw, path)
        for field in ("doc_hash", "prompt_hash", "target_hash"):
            whole.update(str(record.get(field)).encode())
    return whole.hexdigest()
