"""An audit's JSON and tables."""

import numpy as np
import pyarrow as pa
from msgspec.structs import asdict
from numpy.typing import NDArray

from mmlu_post.analysis.audit.detail import AuditResult, SubjectRow
from mmlu_post.analysis.audit.result import SuiteAudit
from mmlu_post.analysis.tasks import TaskScores
from mmlu_post.core.run import Benchmark, RunInfo, of_all_tasks
from mmlu_post.core.samples import OPTIONAL_COLUMNS, SCHEMA
from mmlu_post.phrases import counted
from mmlu_post.report.data.columns import table_of_rows
from mmlu_post.report.data.documents import Document, document, run_fields
from mmlu_post.report.data.parquet import (
    BOOL,
    FLOAT,
    INT,
    INTS,
    TEXT,
    ArrowTable,
    from_rows,
    with_provenance,
)
from mmlu_post.report.data.scores import SCORE_COLUMNS, score_records, score_rows
from mmlu_post.report.data.tables import (
    Row,
    Tables,
    copied,
    label_columns,
    probabilities,
    subject_columns,
    typed,
)


def audit_document(result: SuiteAudit) -> Document:
    fields = _lead_fields(result.lead) if result.lead else _leadless_fields(result)
    fields["published"] = result.published
    fields["pool"] = _pool(result.tasks[0]) if result.grid.focus else None
    return document(**fields, tasks=score_records(result.tasks), findings=result.findings)


def _pool(task: TaskScores) -> Document | None:
    if not (pool := task.info.pool):
        return None
    score = task.main.score
    estimate = {"value": score.value, "low": score.low, "high": score.high}
    return {"n_runs": len(pool.scores), "sd": pool.sd, **estimate, "scores": pool.scores}


def _leadless_fields(result: SuiteAudit) -> Document:
    tasks = [task for task in result.tasks if task.counts]
    settings, title = (
        of_all_tasks([task.info.settings for task in tasks]),
        counted(len(tasks), "task"),
    )
    info = RunInfo(run_id=result.run_id, settings=settings, benchmark=Benchmark(title, None, None))
    return {
        "signature": None,
        "run": run_fields(info, tasks[0].info.name),
        "complete": all(task.scope.complete for task in tasks),
        "scope": title,
        "confidence": result.confidence,
        "labels": None,
        "labels_status": "not_applicable",
        "scores": {},
    }


def _lead_fields(result: AuditResult) -> Document:
    calibration = result.calibration and {
        **asdict(result.calibration),
        "reliability": [band._asdict() for band in result.calibration.reliability],
    }
    return {
        "signature": result.signature,
        "run": run_fields(result.run.info, result.run.name),
        "complete": result.scope.complete,
        "scope": result.scope.phrase,
        "confidence": result.confidence,
        "labels": result.review.origin,
        "labels_status": result.review.status,
        "scores": result.scores,
        "reextraction": None
        if result.unread_replies is None
        else {"unread": result.unread_replies, "lower_bound": result.reextracted_is_lower_bound},
        "omitted_scores": result.omitted_scores,
        "other_scores": [
            {"metric": other.metric, "filter": other.filter, **asdict(score)}
            for other, score in result.other_scores
        ],
        "categories": result.categories,
        "misses": result.misses,
        "wrong_keys": result.wrong_keys,
        "repeats": result.repeats,
        "letters": result.letters,
        "calibration": calibration,
    }


def _samples_table(result: AuditResult, rows: NDArray[np.intp]) -> ArrowTable:
    info, samples, positions = result.run.info, result.run.samples.take(rows), rows.tolist()
    labels = [result.review.marks.labels[row] for row in positions]
    dissents = [result.review.dissent(row) if result.review.added else None for row in positions]
    versions = map(info.settings.task_versions.get, samples.values("task"))
    return pa.table(
        {
            **{name: pa.repeat(pa.scalar(v, TEXT), len(rows)) for name, v in _origin(info).items()},
            **copied(samples, "task"),
            "task_version": pa.array(list(versions), TEXT),
            **subject_columns(samples, {row.subject: row.category for row in result.subjects}),
            **copied(samples, "doc_id", "question_id", "question", "choices"),
            **copied(samples, "key", "pick", "correct"),
            "pick_probability": probabilities(result.pick_probabilities[rows]),
            **copied(samples, "loglikelihoods", "reply", "reextracted_pick", "prompt_hash"),
            **label_columns(labels),
            "label_correction": pa.array([label and label.correction for label in labels], TEXT),
            "picked_correction": pa.array([result.picked_corrections[r] for r in positions], BOOL),
            **copied(samples, "stated_confidence"),
            **copied(samples, "mmlu_subject", "mmlu_row", "culturally_sensitive"),
            "label_origin": pa.array([label and label.origin for label in labels], TEXT),
            "other_error_type": pa.array([label and label.error_type for label in dissents], TEXT),
            "other_corrected_keys": pa.array(
                [label and label.corrected_keys for label in dissents], INTS
            ),
            **copied(samples, *result.run.samples.in_use(OPTIONAL_COLUMNS)),
        }
    )


def _origin(info: RunInfo) -> dict[str, str | None]:
    s = info.settings
    return {"run_id": info.run_id, "model": s.model, "harness_version": s.harness_version}


_MARGINS = {
    **typed(TEXT, "subject", "category"),
    **typed(INT, "n", "n_correct"),
    **typed(FLOAT, "accuracy", "low", "high", "margin"),
    **typed(INT, "n_misses", "n_unanswered", "n_reviewed", "n_flagged", "n_errors"),
    **typed(INT, "n_reviewed_misses", "n_flagged_misses", "n_picked_correction", "clean_n"),
    **typed(FLOAT, "clean_accuracy", "clean_low", "clean_high"),
}


def _margin_row(subject: SubjectRow) -> Row:
    row = asdict(subject) | asdict(subject.score) | {"margin": subject.score.margin}
    if review := subject.review:
        clean = asdict(review.clean) if review.clean else {"n": review.n_clean}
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


def audit_task_tables(result: SuiteAudit) -> Tables:
    scores = table_of_rows(SCORE_COLUMNS, score_rows(result.tasks))
    tables = with_provenance({"tasks": scores}, {"confidence": result.confidence})
    # So that a gate against this audit does not take the task for one that was never run.
    unreadable = result.runs.unreadable
    if not result.others and not unreadable:
        return tables
    runs, parts, entries = result.runs.runs, [], []
    first_row = 0
    for task in result.others:
        run = runs[task.name]
        span = {"first_row": first_row, "n_rows": len(run.samples)}
        stored = {"run": run.info, "answers_digest": run.samples.digest}
        entries.append({"task": task.name, "counts": task.counts, **stored, **span})
        first_row += len(run.samples)
        if run.samples:
            names = pa.repeat(pa.scalar(task.name, TEXT), len(run.samples))
            parts.append(run.samples.table.add_column(0, "benchmark", names))
    empty = SCHEMA.insert(0, pa.field("benchmark", TEXT)).empty_table()
    samples = pa.concat_tables(parts) if parts else empty
    provenance = {"tasks": entries, "unreadable": unreadable}
    return tables | with_provenance({"task_samples": samples}, provenance)
