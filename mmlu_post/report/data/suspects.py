"""The suspects' JSON and table, and the sheet on which to review them."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count, zip_longest
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from mmlu_post.analysis.suspects.result import SuspectsResult
from mmlu_post.core.samples import LETTERS, NO_OPTION
from mmlu_post.labels.rows import LOOKUP_PREFIX
from mmlu_post.report.data.answers import answers_tables
from mmlu_post.report.data.documents import Document, document, paired_runs, pairing_fields
from mmlu_post.report.data.parquet import FLOAT, INT, ArrowTable, with_provenance
from mmlu_post.report.data.spreadsheet import csv_text
from mmlu_post.report.data.tables import Row, Tables, paired_provenance

DOCUMENT_NAME = "suspects.json"
SHEETS = {"review": "review_digest", "wrong-keys": "wrong_keys_digest"}  # And their fields.
_VERDICT_COLUMNS = ("error_type", "correct_answer", "potential_reason", "labelled_by")


def _table(result: SuspectsResult) -> ArrowTable:
    ranked = result.suspects
    names = ["subject", "question_id", "question", "choices", "key"]
    # `Samples.take` is made for rows in their order, and these are in none.
    table = result.pairing.questions.table.select(names).take(pa.array(ranked.rows, INT))
    columns = dict(zip(names, table.columns, strict=True))
    columns["rival"] = pa.array(ranked.rival, INT, mask=ranked.rival == NO_OPTION)
    places = np.zeros(len(ranked.rows), np.intp)
    places[ranked.wrong_keys] = np.arange(1, len(ranked.wrong_keys) + 1)
    shares = ("p_flagged", "key_share", "rival_share")
    last = {"wrong_key_rank": pa.array(places, INT, mask=places == 0)}
    return pa.table(
        columns | {name: pa.array(getattr(ranked, name), FLOAT) for name in shares} | last
    )


def suspects_tables(result: SuspectsResult) -> Tables:
    provenance = paired_provenance(result.pairing, result.confidence)
    return with_provenance(
        {"suspects": _table(result)} | answers_tables(result.pairing), provenance
    )


def suspects_document(
    result: SuspectsResult, top: Sequence[Row], keys: Sequence[Row], sheets: Mapping[str, bytes]
) -> Document:
    names = result.pairing.names
    return document(
        can_tell=result.obstacle is None,
        reason=result.obstacle,
        validation=result.validation,
        confidence=result.confidence,
        n=result.pairing.n,
        n_unreviewed=None if result.obstacle else len(result.suspects.rows),
        voices=[[names[run] for run in voice] for voice in result.voices],
        suspects=top,
        likely_wrong_keys=keys,
        **{
            field: _digest(sheets[stem]) if stem in sheets else None
            for stem, field in SHEETS.items()
        },
        runs=paired_runs(result.pairing),
        **pairing_fields(result.pairing),
        findings=result.findings,
    )


def review_sheet(top: Sequence[Mapping[str, Any]]) -> bytes | None:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    if not top:
        return None
    letters = LETTERS[: max(len(row["choices"]) for row in top)]
    rows = [
        {
            "subject": row["subject"],
            "question": row["question"],
            **dict(zip_longest(letters, row["choices"])),
            **{
                name: None if row[name] is None else LETTERS[row[name]] for name in ("key", "rival")
            },
            "p_flagged": round(row["p_flagged"], 3),
            **dict.fromkeys(_VERDICT_COLUMNS),
            "lookup": LOOKUP_PREFIX + row["question_id"],
            "question_id": row["question_id"],
            "choices": tuple(row["choices"]),
        }
        # MMLU repeats some questions, and one verdict serves them all.
        for row in {row["question_id"]: row for row in top}.values()
    ]
    return csv_text([list(rows[0]), *(list(row.values()) for row in rows)]).encode("utf-8-sig")


def free_sheet_name(folder: Path, stem: str, sheet: bytes) -> str:
    """A sheet is only replaced if it is, to the byte, as it was written."""
    untouched = {_digest(sheet)}
    with suppress(OSError, ValueError, LookupError, TypeError):
        untouched.add(msgspec.json.decode((folder / DOCUMENT_NAME).read_bytes())[SHEETS[stem]])

    def is_free(path: Path) -> bool:
        return not path.exists() or (path.is_file() and _digest(path.read_bytes()) in untouched)

    names = (f"{stem}-{number}.csv" if number > 1 else f"{stem}.csv" for number in count(1))
    return next(name for name in names if is_free(folder / name))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
