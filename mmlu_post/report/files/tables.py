"""The columns of every parquet file that a result has. Released columns never change."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from msgspec.structs import asdict
from numpy.typing import NDArray

from mmlu_post.analysis.audit import AuditResult, SubjectRow
from mmlu_post.analysis.compare import CompareResult, Flips, Group
from mmlu_post.analysis.pairing import Pairing
from mmlu_post.analysis.rank import Duel, RankResult
from mmlu_post.labels.label import Label
from mmlu_post.model.run import RunInfo
from mmlu_post.model.samples import Samples
from mmlu_post.report.files.documents import STANDING_FIELDS, mismatches, paired_runs, rank_row
from mmlu_post.report.files.parquet import (
    BOOL,
    FLOAT,
    INT,
    INTS,
    TEXT,
    ArrowTable,
    from_rows,
    with_provenance,
)

Tables = dict[str, ArrowTable]
Row = dict[str, object]


def _typed(kind: Any, *names: str) -> dict[str, Any]:
    return dict.fromkeys(names, kind)


def _copied(samples: Samples, *names: str, prefix: str = "") -> dict[str, Any]:
    return {prefix + name: samples.table[name] for name in names}


def _subject_columns(samples: Samples, categories: Mapping[str, str]) -> dict[str, Any]:
    names = [categories[subject] for subject in samples.values("subject")]
    return {"subject": samples.table["subject"], "category": pa.array(names, TEXT)}


def _probabilities(values: NDArray[np.float64]) -> Any:
    return pa.array(values.tolist(), FLOAT, from_pandas=True)  # Which makes NaN null.


def _label_columns(labels: Sequence[Label | None]) -> dict[str, Any]:
    return {
        "error_type": pa.array([label and label.error_type for label in labels], TEXT),
        "corrected_keys": pa.array([label and label.corrected_keys for label in labels], INTS),
        "label_note": pa.array([label and label.note for label in labels], TEXT),
        "label_source": pa.array([label and label.source for label in labels], TEXT),
    }


def _samples_table(result: AuditResult, rows: NDArray[np.intp]) -> ArrowTable:
    info, samples, positions = result.run.info, result.run.samples.take(rows), rows.tolist()
    labels = [result.review.labels[row] for row in positions]
    versions = map(info.settings.task_versions.get, samples.values("task"))
    return pa.table(
        {
            **{name: pa.repeat(pa.scalar(v, TEXT), len(rows)) for name, v in _origin(info).items()},
            **_copied(samples, "task"),
            "task_version": pa.array(list(versions), TEXT),
            **_subject_columns(samples, {row.subject: row.category for row in result.subjects}),
            **_copied(samples, "doc_id", "question_id", "question", "choices"),
            **_copied(samples, "key", "pick", "correct"),
            "pick_probability": _probabilities(result.pick_probabilities[rows]),
            **_copied(samples, "loglikelihoods", "reply", "reextracted_pick", "prompt_hash"),
            **_label_columns(labels),
            "label_correction": pa.array([label and label.correction for label in labels], TEXT),
            "picked_correction": pa.array([result.picked_corrections[r] for r in positions], BOOL),
            **_copied(samples, "stated_confidence"),
        }
    )


def _origin(info: RunInfo) -> dict[str, str | None]:
    settings = info.settings
    return {
        "run_id": info.run_id,
        "model": settings.model,
        "harness_version": settings.harness_version,
    }


_MARGINS = {
    **_typed(TEXT, "subject", "category"),
    **_typed(INT, "n", "n_correct"),
    **_typed(FLOAT, "accuracy", "low", "high", "margin"),
    **_typed(INT, "n_misses", "n_unanswered", "n_reviewed", "n_flagged", "n_errors"),
    **_typed(INT, "n_reviewed_misses", "n_flagged_misses", "n_picked_correction", "clean_n"),
    **_typed(FLOAT, "clean_accuracy", "clean_low", "clean_high"),
}


def _margin_row(subject: SubjectRow) -> Row:
    row = asdict(subject) | asdict(subject.score) | {"margin": subject.score.margin}
    if review := subject.review:
        clean = (
            asdict(review.clean) if review.clean else {"n": review.n_reviewed - review.n_flagged}
        )
        row |= asdict(review) | {f"clean_{name}": value for name, value in clean.items()}
    return row


def audit_tables(result: AuditResult) -> Tables:
    run = result.run
    tables = {"margins": from_rows(_MARGINS, [_margin_row(row) for row in result.subjects])}
    if run.samples:
        tables["samples"] = _samples_table(result, np.arange(len(run.samples)))
        # Without labels an empty file would say that no miss is flagged, so there is none.
        if result.review.origin:
            tables["flagged_misses"] = _samples_table(result, result.flagged_miss_rows)
    provenance = {
        "run": run.info,
        "answers_digest": run.samples.digest,
        "labels": result.review.origin,
        "signature": result.signature,
        "confidence": result.confidence,
    }
    return with_provenance(tables, provenance)


_TESTED_DIFFERENCE = {
    **_typed(FLOAT, "difference", "low", "high", "p_exact", "p_holm"),
    "significant": BOOL,
}
_SUBJECTS = {
    **_typed(TEXT, "subject", "category"),
    **_typed(INT, "n", "both", "only_baseline", "only_candidate", "neither"),
    **_typed(FLOAT, "baseline_accuracy", "candidate_accuracy"),
    **_TESTED_DIFFERENCE,
}


def _subject_row(group: Group, category: str) -> Row:
    figures = group.figures
    return {
        **asdict(group),
        **asdict(figures),
        **asdict(figures.difference),
        "subject": group.name,
        "category": category,
        "baseline_accuracy": figures.baseline_score.accuracy,
        "candidate_accuracy": figures.candidate_score.accuracy,
        "difference": figures.difference.value,
    }


def _flips_table(flips: Flips, categories: Mapping[str, str]) -> ArrowTable:
    questions = flips.samples[0]
    columns = _subject_columns(questions, categories)
    columns |= _copied(questions, "question_id", "question", "choices", "key")
    roles = zip(("baseline_", "candidate_"), flips.samples, flips.probabilities, strict=True)
    for role, samples, probabilities in roles:
        columns |= _copied(samples, "pick", "correct", prefix=role)
        columns[f"{role}probability"] = _probabilities(probabilities)
        columns |= _copied(samples, "loglikelihoods", prefix=role)
    return pa.table(columns | _label_columns(flips.labels))


def _paired_provenance(pairing: Pairing, confidence: float) -> Row:
    return {
        "runs": paired_runs(pairing),
        "mismatches": mismatches(pairing),
        "labels": pairing.review.origin,
        "confidence": confidence,
    }


def compare_tables(result: CompareResult) -> Tables:
    categories = result.pairing.categories
    subjects = [_subject_row(group, categories[group.name]) for group in result.subjects]
    tables = {"subjects": from_rows(_SUBJECTS, subjects)}
    if result.flips is not None:
        tables["flips"] = _flips_table(result.flips, categories)
    return with_provenance(tables, _paired_provenance(result.pairing, result.confidence))


def _standing_columns(prefix: str) -> dict[str, Any]:
    shares = ("accuracy", "low", "high")
    return {prefix + name: FLOAT if name in shares else INT for name in STANDING_FIELDS}


_RANKS = {
    **_typed(TEXT, "run_id", "name", "model"),
    **_standing_columns(""),
    **_standing_columns("clean_"),
    "n_answered": INT,
    "moved": BOOL,
    **_standing_columns("reviewed_"),
    **_typed(FLOAT, "adjusted_accuracy", "adjusted_low", "adjusted_high"),
    "paired": BOOL,
}
_PAIRS = {
    **_typed(TEXT, "run_id_a", "run_id_b", "name_a", "name_b"),
    **_typed(INT, "n", "only_a", "only_b"),
    **_TESTED_DIFFERENCE,
}


def _pair_row(duel: Duel, result: RankResult) -> Row:
    a, b = result.entries[duel.a], result.entries[duel.b]
    return {
        **asdict(duel),
        **duel.difference._asdict(),
        "difference": duel.difference.value,
        "run_id_a": a.info.run_id,
        "run_id_b": b.info.run_id,
        "name_a": a.name,
        "name_b": b.name,
        "n": result.pairing.n,
    }


def rank_tables(result: RankResult) -> Tables:
    tables = {
        "ranks": from_rows(
            _RANKS, [rank_row(entry, paired=result.pairing.paired) for entry in result.entries]
        ),
        "pairs": from_rows(_PAIRS, [_pair_row(duel, result) for duel in result.duels]),
    }
    return with_provenance(tables, _paired_provenance(result.pairing, result.confidence))
