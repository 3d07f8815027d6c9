"""A ranking's JSON and tables."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import asdict

from mmlu_post.analysis.rank.languages import LanguageRow
from mmlu_post.analysis.rank.task import Duel, Entry, RankResult, Standing
from mmlu_post.core.findings import Finding
from mmlu_post.report.data.answers import answers_tables
from mmlu_post.report.data.documents import Document, document, paired_runs, pairing_fields
from mmlu_post.report.data.parquet import BOOL, FLOAT, INT, TEXT, from_rows, with_provenance
from mmlu_post.report.data.tables import (
    TESTED_DIFFERENCE,
    Row,
    Tables,
    paired_provenance,
    score_fields,
    typed,
    with_bounds,
)

_STANDING_FIELDS = ("n", "accuracy", "low", "high", "rank_ub", "rank_best", "rank_worst")


def _standing(standing: Standing | None, prefix: str) -> Document:
    values: tuple[object, ...] = (None,) * len(_STANDING_FIELDS)
    if standing:
        score = standing.score
        values = (score.n, score.accuracy, score.low, score.high, *standing.ranks)
    return {prefix + name: value for name, value in zip(_STANDING_FIELDS, values, strict=True)}


def _rank_rows(result: RankResult) -> list[Document]:
    languages = result.languages.rows if result.languages else [None] * len(result.entries)
    return [
        _rank_row(entry) | {"paired": result.pairing.paired} | _language_fields(language)
        for entry, language in zip(result.entries, languages, strict=True)
    ]


def _language_fields(row: LanguageRow | None) -> Row:
    return {
        "language": row and row.language,
        **with_bounds("gap_to_english", row.gap if row else None),
        **score_fields(row.sensitive if row else None, "sensitive_"),
        **score_fields(row.agnostic if row else None, "agnostic_"),
    }


def _rank_row(entry: Entry) -> Document:
    return {
        "run_id": entry.info.run_id,
        "name": entry.name,
        "model": entry.info.settings.model,
        **_standing(entry.overall, ""),
        **_standing(entry.clean, "clean_"),
        "n_answered": entry.n_answered,
        "moved": entry.moved,
        **_standing(entry.reviewed, "reviewed_"),
        **score_fields(entry.adjusted, "adjusted_"),
    }


def rank_document(result: RankResult, suite: Document, findings: Sequence[Finding]) -> Document:
    return document(
        n=result.pairing.n,
        n_left_out=result.pairing.n_asked - result.pairing.n,
        confidence=result.confidence,
        ranks=_rank_rows(result),
        language_mean=result.languages and result.languages.mean,
        runs=paired_runs(result.pairing),
        **pairing_fields(result.pairing),
        suite=suite,
        findings=findings,
    )


def _standing_columns(prefix: str) -> dict[str, Any]:
    shares = ("accuracy", "low", "high")
    return {prefix + name: FLOAT if name in shares else INT for name in _STANDING_FIELDS}


_RANKS = {
    **typed(TEXT, "run_id", "name", "model"),
    **_standing_columns(""),
    **_standing_columns("clean_"),
    "n_answered": INT,
    "moved": BOOL,
    **_standing_columns("reviewed_"),
    **typed(FLOAT, "adjusted_accuracy", "adjusted_low", "adjusted_high"),
    "paired": BOOL,
    **dict.fromkeys(_language_fields(None), FLOAT),
    "language": TEXT,
}
_BREAKDOWN = {
    **typed(TEXT, "run_id", "name", "group"),
    "n": INT,
    **typed(FLOAT, "accuracy", "low", "high"),
}
_PAIRS = {
    **typed(TEXT, "run_id_a", "run_id_b", "name_a", "name_b"),
    **typed(INT, "n", "only_a", "only_b"),
    **TESTED_DIFFERENCE,
}


def _pair_row(duel: Duel, result: RankResult) -> Row:
    a, b = result.entries[duel.a], result.entries[duel.b]
    return {
        **asdict(duel),
        **asdict(duel.difference),
        "difference": duel.difference.value,
        "run_id_a": a.info.run_id,
        "run_id_b": b.info.run_id,
        "name_a": a.name,
        "name_b": b.name,
        "n": result.pairing.n,
    }


def rank_tables(result: RankResult) -> Tables:
    tables = {
        "ranks": from_rows(_RANKS, _rank_rows(result)),
        "pairs": from_rows(_PAIRS, [_pair_row(duel, result) for duel in result.duels]),
    }
    tables |= answers_tables(result.pairing)
    if result.by:
        rows = [
            {"run_id": entry.info.run_id, "name": entry.name, "group": group} | asdict(score)
            for entry, scores in zip(result.entries, result.breakdown, strict=True)
            for group, score in scores.items()
        ]
        tables["breakdown"] = from_rows(_BREAKDOWN, rows)
    return with_provenance(tables, paired_provenance(result.pairing, result.confidence))
