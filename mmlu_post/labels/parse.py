"""Check the rows of label files and turn them into `Labels`."""

import logging
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from mmlu_post.errors import bad_file
from mmlu_post.io.compression import MIB
from mmlu_post.io.location import Location
from mmlu_post.io.tables import Layout, Row, read_rows
from mmlu_post.labels.corrections import corrected_keys
from mmlu_post.labels.label import ERROR_TYPES, Label, Labels
from mmlu_post.model.cells import cell_text, choices_of, parse_option
from mmlu_post.model.ids import question_id
from mmlu_post.model.subjects import subject_id

_log = logging.getLogger(__name__)

_TABLE_SUFFIXES = (".arrow", ".parquet", ".jsonl", ".csv")
_ERROR_TYPE_OF = {
    re.sub("[^a-z]", "", spelling): error_type
    for error_type, phrase in ERROR_TYPES.items()
    for spelling in (error_type, phrase, error_type.replace("options", "option").removesuffix("s"))
}
_LAYOUT = Layout(
    "labels",
    (("question",), ("error_type",)),
    "A label file is parquet, JSONL or CSV, with subject, question, choices and error_type.",
    128 * MIB,
)


def labels_at(path: Path) -> Labels:
    """From one file with a subject column, or a folder laid out like the Hub repository."""
    if not path.is_dir():
        return parse_labels([(path, None)])
    for suffix in _TABLE_SUFFIXES:
        files = [(p, p.parent.name) for p in sorted(path.glob(f"[!.]*/[!.]*{suffix}"))]
        if files := files or [(p, p.stem) for p in sorted(path.glob(f"[!.]*{suffix}"))]:
            return parse_labels(files)
    raise bad_file(
        path,
        "there are no label files in this folder",
        "Give a copy of the Hub repository (SUBJECT/data-00000-of-00001.arrow), or one file.",
    )


def parse_labels(files: Iterable[tuple[Path, str | None]]) -> Labels:
    """From files, each with the subject of those of its rows that name none."""
    labels: list[Label] = []
    first_seen: dict[str, tuple[Label, int]] = {}
    authors: set[str | None] = set()
    for path, subject in files:
        before, blank = len(labels), 0
        for line, row in read_rows(Location(path), _LAYOUT):
            try:
                label = _label(row, subject)
            except ValueError as error:
                raise bad_file(path, str(error), "Correct that row of the labels.", line) from error
            if label is None:
                blank += 1
                continue
            first, first_line = first_seen.setdefault(label.question_id, (label, line))
            if first is not label and _verdict(first) != _verdict(label):
                problem = f"the same question has another label in line {first_line}"
                raise bad_file(path, problem, "Keep one of the two.", line)
            if _could_mean_another_option(label):
                message = "%s, line %d: correct_answer %s was read as a position, not as that text."
                _log.warning(message, path, line, label.correction)
            labels.append(label)
            authors.add(cell_text(row.get("labelled_by")))
        if len(labels) == before:
            raise bad_file(path, "it holds no labels", "Fill in the error_type column.")
        if blank:
            _log.warning("%s: %d rows have no error_type, and count as unreviewed.", path, blank)
    return Labels(tuple(labels), authors.pop() if len(authors) == 1 else None)


def _verdict(label: Label) -> tuple[object, ...]:
    return label.error_type, label.key, label.corrected_keys


def _could_mean_another_option(label: Label) -> bool:
    if not label.corrected_keys or label.correction not in label.choices:
        return False
    return label.choices.index(label.correction) not in label.corrected_keys


def _label(row: Row, default_subject: str | None) -> Label | None:
    if "question" not in row or "error_type" not in row:
        raise ValueError("the row has no question or no error_type field")
    spelling = cell_text(row["error_type"])
    if spelling is None:
        return None
    subject = cell_text(row.get("subject")) or default_subject
    if subject is None:
        raise ValueError("the row has no subject, which a single label file needs as a column")
    question = row["question"]
    if not isinstance(question, str):
        raise ValueError("the question is not text")
    subject, choices, error_type = subject_id(subject), choices_of(row), _error_type(spelling)
    answer = cell_text(row.get("answer"))
    key = None if answer is None else parse_option(answer, len(choices))
    if answer is not None and key is None:
        raise ValueError(f"the answer '{answer[:20]}' is neither a letter nor an index from 0")
    correction = cell_text(row.get("correct_answer"))
    return Label(
        subject,
        question_id(subject, question, choices),
        question,
        choices,
        key,
        error_type,
        correction,
        corrected_keys(error_type, correction, key, len(choices)),
        cell_text(row.get("potential_reason")),
        cell_text(row.get("source")),
    )


@cache
def _error_type(spelling: str) -> str:
    letters = re.sub("[^a-z]", "", spelling.lower())
    if letters not in _ERROR_TYPE_OF:
        raise ValueError(f"the error_type '{spelling[:40]}' is none of {', '.join(ERROR_TYPES)}")
    return _ERROR_TYPE_OF[letters]
