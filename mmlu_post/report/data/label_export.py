"""Labels as one file, to carry to a machine with no network or to edit in a spreadsheet."""

import json
from functools import partial
from pathlib import Path

from mmlu_post.errors import InputError
from mmlu_post.io.atomic import Writer, content, replace_files, writing_in
from mmlu_post.labels.label import REDUX_AUTHORS, Label, Labels
from mmlu_post.labels.rows import LOOKUP_PREFIX
from mmlu_post.report.data.parquet import (
    INT,
    TEXT,
    TEXTS,
    from_rows,
    with_provenance,
    write_parquet,
)
from mmlu_post.report.data.spreadsheet import csv_text

SUFFIXES = (".parquet", ".jsonl", ".csv")

# Under Redux's own names: each column's type, and the field of a label that it holds.
_COLUMNS = {
    "subject": (TEXT, "subject"),
    "question": (TEXT, "question"),
    "choices": (TEXTS, "choices"),
    "answer": (INT, "key"),
    "error_type": (TEXT, "error_type"),
    "correct_answer": (TEXT, "correction"),
    "potential_reason": (TEXT, "note"),
    "source": (TEXT, "source"),
    "labelled_by": (TEXT, "labelled_by"),
    "label_origin": (TEXT, "origin"),
}


def check_export_path(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: the name gives no format.\nEnd it in {', '.join(SUFFIXES)}.")


def export_labels(labels: Labels, path: Path) -> None:
    check_export_path(path)
    target = path.resolve()
    with writing_in(target.parent, create=True):
        replace_files(target.parent, {target.name: _writer(labels, path.suffix.lower())})


def _writer(labels: Labels, suffix: str) -> Writer:
    columns = {name: kind for name, (kind, _) in _COLUMNS.items()}
    columns |= dict.fromkeys(["lookup"] if labels.added else [], TEXT)
    rows = [
        {name: getattr(row, field) for name, (_, field) in _COLUMNS.items()}
        | ({"labelled_by": REDUX_AUTHORS} if labels.official and row.origin == "direct" else {})
        | ({"lookup": _lookup(row)} if labels.added else {})
        for row in labels.rows + labels.added
    ]
    if suffix == ".parquet":
        tables = with_provenance({"labels": from_rows(columns, rows)}, {"labels": labels.origin})
        return partial(write_parquet, tables["labels"])
    if suffix == ".jsonl":
        return content("".join(json.dumps(row) + "\n" for row in rows))
    return content(csv_text([list(columns), *(list(row.values()) for row in rows)]))


def _lookup(label: Label) -> str | None:
    return LOOKUP_PREFIX + label.question_id if label.origin == "added" else None
