"""The columns of every parquet file that a result has. Released columns never change."""

from typing import Any

from msgspec import Struct

from mmlu_post.analysis.audit import AuditResult, pick_probability
from mmlu_post.analysis.compare import CompareResult
from mmlu_post.analysis.pairing import Pairing
from mmlu_post.analysis.rank import RankResult
from mmlu_post.analysis.review import picked_correction
from mmlu_post.labels.label import Label
from mmlu_post.model.run import RunInfo, Sample, answers_digest
from mmlu_post.model.subjects import category_of
from mmlu_post.report.files.documents import STANDING_FIELDS, mismatches, paired_runs, rank_row
from mmlu_post.report.files.parquet import (
    BOOL,
    FLOAT,
    FLOATS,
    INT,
    INTS,
    TEXT,
    TEXTS,
    Columns,
    Parquet,
    constant,
    field,
    item,
)

_LABEL_COLUMNS: Columns = {
    "error_type": field(TEXT, "label?.error_type"),
    "corrected_keys": field(INTS, "label?.corrected_keys"),
    "label_note": field(TEXT, "label?.note"),
    "label_source": field(TEXT, "label?.source"),
}


class _SampleRow(Struct, gc=False):
    sample: Sample
    label: Label | None
    pick_probability: float | None


def _sample_columns(info: RunInfo) -> Columns:
    settings = info.settings
    return {
        "run_id": constant(TEXT, info.run_id),
        "model": constant(TEXT, settings.model),
        "harness_version": constant(TEXT, settings.harness_version),
        "task": field(TEXT, "sample.task"),
        "task_version": (TEXT, lambda row: settings.task_versions.get(row.sample.task)),
        "subject": field(TEXT, "sample.subject"),
        "category": (TEXT, lambda row: category_of(row.sample.subject)),
        "doc_id": field(INT, "sample.doc_id"),
        "question_id": field(TEXT, "sample.question_id"),
        "question": field(TEXT, "sample.question"),
        "choices": field(TEXTS, "sample.choices"),
        "key": field(INT, "sample.key"),
        "pick": field(INT, "sample.pick"),
        "correct": field(BOOL, "sample.correct"),
        "pick_probability": field(FLOAT, "pick_probability"),
        "loglikelihoods": field(FLOATS, "sample.loglikelihoods"),
        "reply": field(TEXT, "sample.reply"),
        "reextracted_pick": field(INT, "sample.reextracted_pick"),
        "prompt_hash": field(TEXT, "sample.prompt_hash"),
        **_LABEL_COLUMNS,
        "label_correction": field(TEXT, "label?.correction"),
        "picked_correction": (
            BOOL,
            lambda row: picked_correction(row.sample, row.label) if info.picks_known else None,
        ),
    }


_MARGIN_COLUMNS: Columns = {
    "subject": field(TEXT, "subject"),
    "category": field(TEXT, "category"),
    "n": field(INT, "score.n"),
    "n_correct": field(INT, "score.n_correct"),
    **{name: field(FLOAT, f"score.{name}") for name in ("accuracy", "low", "high", "margin")},
    "n_misses": field(INT, "n_misses"),
    "n_unanswered": field(INT, "n_unanswered"),
    **{
        f"n_{name}": field(INT, f"review?.n_{name}")
        for name in (
            *("reviewed", "flagged", "errors"),
            *("reviewed_misses", "flagged_misses", "picked_correction"),
        )
    },
    "clean_n": (INT, lambda row: row.review and row.review.n_reviewed - row.review.n_flagged),
    **{
        f"clean_{name}": field(FLOAT, f"review?.clean?.{name}")
        for name in ("accuracy", "low", "high")
    },
}


def audit_tables(result: AuditResult) -> list[Parquet]:
    run = result.run
    provenance = {
        "run": run.info,
        "answers_digest": answers_digest(run.samples),
        "labels": result.review.origin,
        "signature": result.signature,
        "confidence": result.confidence,
    }
    tables = [Parquet("margins", _MARGIN_COLUMNS, result.subjects, provenance)]
    if run.samples:
        columns = _sample_columns(run.info)
        rows = list(map(_SampleRow, run.samples, result.review.labels, result.pick_probabilities))
        tables.append(Parquet("samples", columns, rows, provenance))
        # Without labels an empty file would say that no miss is flagged, so there is none.
        if result.review.origin:
            misses = [rows[row] for row in result.flagged_miss_rows()]
            tables.append(Parquet("flagged_misses", columns, misses, provenance))
    return tables


_SUBJECT_COLUMNS: Columns = {
    "subject": field(TEXT, "name"),
    "category": (TEXT, lambda group: category_of(group.name)),
    **{
        name: field(INT, f"paired.{name}")
        for name in ("n", "both", "only_baseline", "only_candidate", "neither")
    },
    "baseline_accuracy": field(FLOAT, "paired.baseline_score.accuracy"),
    "candidate_accuracy": field(FLOAT, "paired.candidate_score.accuracy"),
    "difference": field(FLOAT, "paired.difference.value"),
    "low": field(FLOAT, "paired.difference.low"),
    "high": field(FLOAT, "paired.difference.high"),
    "p_exact": field(FLOAT, "paired.p_exact"),
    "p_holm": field(FLOAT, "p_holm"),
    "significant": field(BOOL, "significant"),
}


def _answer_columns(role: str) -> Columns:
    return {
        f"{role}_pick": field(INT, f"{role}.pick"),
        f"{role}_correct": field(BOOL, f"{role}.correct"),
        f"{role}_probability": (FLOAT, lambda flip: pick_probability(getattr(flip, role))),
        f"{role}_loglikelihoods": field(FLOATS, f"{role}.loglikelihoods"),
    }


_FLIP_COLUMNS: Columns = {
    "subject": field(TEXT, "baseline.subject"),
    "category": (TEXT, lambda flip: category_of(flip.baseline.subject)),
    "question_id": field(TEXT, "baseline.question_id"),
    "question": field(TEXT, "baseline.question"),
    "choices": field(TEXTS, "baseline.choices"),
    "key": field(INT, "baseline.key"),
    **_answer_columns("baseline"),
    **_answer_columns("candidate"),
    **_LABEL_COLUMNS,
}


def _paired_provenance(pairing: Pairing, confidence: float) -> dict[str, Any]:
    return {
        "runs": paired_runs(pairing),
        "mismatches": mismatches(pairing),
        "labels": pairing.review.origin,
        "confidence": confidence,
    }


def compare_tables(result: CompareResult) -> list[Parquet]:
    provenance = _paired_provenance(result.pairing, result.confidence)
    return [
        Parquet("subjects", _SUBJECT_COLUMNS, result.subjects, provenance),
        Parquet("flips", _FLIP_COLUMNS, result.flips, provenance),
    ]


_RANK_COLUMNS: Columns = {
    **{name: item(TEXT, name) for name in ("run_id", "name", "model")},
    **{
        prefix + name: item(FLOAT if name in ("accuracy", "low", "high") else INT, prefix + name)
        for prefix in ("", "clean_")
        for name in STANDING_FIELDS
    },
    "n_answered": item(INT, "n_answered"),
    "moved": item(BOOL, "moved"),
}


def rank_tables(result: RankResult) -> list[Parquet]:
    entries = result.entries
    pair_columns: Columns = {
        "run_id_a": (TEXT, lambda duel: entries[duel.a].info.run_id),
        "run_id_b": (TEXT, lambda duel: entries[duel.b].info.run_id),
        "name_a": (TEXT, lambda duel: entries[duel.a].name),
        "name_b": (TEXT, lambda duel: entries[duel.b].name),
        "n": constant(INT, result.pairing.n),
        "only_a": field(INT, "only_a"),
        "only_b": field(INT, "only_b"),
        "difference": field(FLOAT, "difference.value"),
        "low": field(FLOAT, "difference.low"),
        "high": field(FLOAT, "difference.high"),
        "p_exact": field(FLOAT, "p_exact"),
        "p_holm": field(FLOAT, "p_holm"),
        "significant": field(BOOL, "significant"),
    }
    provenance = _paired_provenance(result.pairing, result.confidence)
    return [
        Parquet("ranks", _RANK_COLUMNS, [rank_row(entry) for entry in entries], provenance),
        Parquet("pairs", pair_columns, result.duels, provenance),
    ]
