"""Labels as one file, to carry to a machine with no network or to edit in a spreadsheet."""

import csv
import io
import json
from pathlib import Path

from mmlu_post.errors import InputError
from mmlu_post.io.atomic import Writer, content, replace_files, writing_in
from mmlu_post.labels.label import Labels
from mmlu_post.labels.rows import FORMULA
from mmlu_post.report.files.parquet import INT, TEXT, TEXTS, Columns, Parquet, constant, field

SUFFIXES = (".parquet", ".jsonl", ".csv")

# Under Redux's own names.
_COLUMNS: Columns = {
    "subject": field(TEXT, "subject"),
    "question": field(TEXT, "question"),
    "choices": field(TEXTS, "choices"),
    "answer": field(INT, "key"),
    "error_type": field(TEXT, "error_type"),
    "correct_answer": field(TEXT, "correction"),
    "potential_reason": field(TEXT, "note"),
    "source": field(TEXT, "source"),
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
    columns = dict(_COLUMNS)
    if labels.labelled_by:
        columns["labelled_by"] = constant(TEXT, labels.labelled_by)
    if suffix == ".parquet":
        return Parquet("labels", columns, labels.rows, {"labels": labels.origin}).write
    rows = [{name: get(row) for name, (_, get) in columns.items()} for row in labels.rows]
    if suffix == ".jsonl":
        return content("".join(json.dumps(row) + "\n" for row in rows))
    text = io.StringIO()
    csv.writer(text).writerows([list(columns), *([*map(_cell, row.values())] for row in rows)])
    return content(text.getvalue())


def _cell(value: object) -> object:
    if isinstance(value, tuple):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value
