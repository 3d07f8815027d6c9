"""The suspects' JSON and table, and the sheet on which to review them."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pyarrow as pa

from mmlu_post.analysis.suspects.result import SuspectsResult
from mmlu_post.core.samples import LETTERS, SCHEMA
from mmlu_post.labels.rows import LOOKUP_PREFIX
from mmlu_post.report.data.answers import answers_tables
from mmlu_post.report.data.columns import Column, table_of_arrays, table_of_rows
from mmlu_post.report.data.documents import Document, document, paired_runs, pairing_fields
from mmlu_post.report.data.parquet import FLOAT, INT, ArrowTable, with_provenance
from mmlu_post.report.data.questions import ArrowArray, options
from mmlu_post.report.data.spreadsheet import csv_text
from mmlu_post.report.data.tables import Row, Tables, paired_provenance
from mmlu_post.report.data.tasks import MODEL_COLUMNS, model_rows

DOCUMENT_NAME = "suspects.json"
_DIGEST_FIELDS = {"review": "review_digest", "wrong-keys": "wrong_keys_digest"}  # By sheet.
_VERDICT_COLUMNS = ("error_type", "correct_answer", "potential_reason", "labelled_by")


def _of_question(name: str) -> Column[SuspectsResult]:
    def source(result: SuspectsResult) -> ArrowArray:
        # `Samples.take` is made for rows in their order, and these are in none.
        return result.pairing.questions.table[name].take(pa.array(result.suspects.rows, INT))

    return Column(name, SCHEMA.field(name).type, source)


def _wrong_key_ranks(result: SuspectsResult) -> ArrowArray:
    suspects = result.suspects
    ranks = np.zeros(len(suspects.rows), np.intp)
    ranks[suspects.wrong_keys] = np.arange(1, len(suspects.wrong_keys) + 1)
    return pa.array(ranks, INT, mask=ranks == 0)


_SUSPECTS: list[Column[SuspectsResult]] = [
    *map(_of_question, ("subject", "question_id", "question", "choices", "key")),
    Column("rival", INT, lambda result: options(result.suspects.rival)),
    Column("p_flagged", FLOAT, lambda result: pa.array(result.suspects.p_flagged, FLOAT)),
    Column("key_share", FLOAT, lambda result: pa.array(result.suspects.key_share, FLOAT)),
    Column("rival_share", FLOAT, lambda result: pa.array(result.suspects.rival_share, FLOAT)),
    Column("wrong_key_rank", INT, _wrong_key_ranks),
]


def suspects_tables(result: SuspectsResult) -> Tables:
    tables = {"suspects": table_of_arrays(_SUSPECTS, result), **answers_tables(result.pairing)}
    return with_provenance(tables, paired_provenance(result.pairing, result.confidence))


def voters_table(result: SuspectsResult) -> ArrowTable:
    return table_of_rows(MODEL_COLUMNS, model_rows(result.models))


class Shortlists(NamedTuple):
    """The rows of the table that are worth a person's time."""

    likeliest: Sequence[Row]
    wrong_keys: Sequence[Row]


def shortlists_of(result: SuspectsResult, table: ArrowTable) -> Shortlists:
    places = pa.array(result.suspects.wrong_keys[: result.top], INT)
    return Shortlists(table.slice(0, result.top).to_pylist(), table.take(places).to_pylist())


def review_sheets(shortlists: Shortlists) -> dict[str, bytes]:
    """By the stems of their names."""
    lists = {"review": shortlists.likeliest, "wrong-keys": shortlists.wrong_keys}
    return {stem: _review_sheet(rows) for stem, rows in lists.items() if rows}


def suspects_document(
    result: SuspectsResult, shortlists: Shortlists, sheets: Mapping[str, bytes]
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
        suspects=shortlists.likeliest,
        likely_wrong_keys=shortlists.wrong_keys,
        **{
            field: _digest(sheets[stem]) if stem in sheets else None
            for stem, field in _DIGEST_FIELDS.items()
        },
        runs=paired_runs(result.pairing),
        **pairing_fields(result.pairing),
        findings=result.findings,
    )


def _review_sheet(suspects: Sequence[Mapping[str, Any]]) -> bytes:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    letters = LETTERS[: max(len(row["choices"]) for row in suspects)]
    # MMLU repeats some questions, and one verdict serves them all.
    distinct = {row["question_id"]: row for row in suspects}
    rows = [
        {
            "subject": row["subject"],
            "question": row["question"],
            **dict(zip_longest(letters, row["choices"])),
            "key": _letter(row["key"]),
            "rival": _letter(row["rival"]),
            "p_flagged": round(row["p_flagged"], 3),
            **dict.fromkeys(_VERDICT_COLUMNS),
            "lookup": LOOKUP_PREFIX + row["question_id"],
            "question_id": row["question_id"],
            "choices": tuple(row["choices"]),
        }
        for row in distinct.values()
    ]
    titles = list(rows[0])
    return csv_text([titles, *(list(row.values()) for row in rows)]).encode("utf-8-sig")


def _letter(option: int | None) -> str | None:
    return None if option is None else LETTERS[option]


def free_sheet_name(folder: Path, stem: str, sheet: bytes) -> str:
    """A sheet is only replaced if it is, to the byte, as it was written."""
    untouched = {_digest(sheet)}
    with suppress(OSError, ValueError, LookupError, TypeError):
        earlier = msgspec.json.decode((folder / DOCUMENT_NAME).read_bytes())
        untouched.add(earlier[_DIGEST_FIELDS[stem]])

    def is_free(path: Path) -> bool:
        return not path.exists() or (path.is_file() and _digest(path.read_bytes()) in untouched)

    names = (f"{stem}-{number}.csv" if number > 1 else f"{stem}.csv" for number in count(1))
    return next(name for name in names if is_free(folder / name))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
