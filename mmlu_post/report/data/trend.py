"""A trend's JSON and table."""

from collections.abc import Sequence

from msgspec.structs import asdict

from mmlu_post.analysis.trend.task import Checkpoint, TrendResult
from mmlu_post.core.findings import Finding
from mmlu_post.report.data.documents import Document, document, paired_runs, pairing_fields
from mmlu_post.report.data.parquet import BOOL, FLOAT, INT, TEXT, from_rows, with_provenance
from mmlu_post.report.data.tables import (
    Row,
    Tables,
    paired_provenance,
    score_fields,
    typed,
    with_bounds,
)

_CHECKPOINTS = {
    **typed(TEXT, "name", "run_id"),
    "step": INT,
    **typed(FLOAT, "accuracy", "low", "high", *with_bounds("key_probability", None)),
    **typed(BOOL, "as_good_as_best", "void"),
    "p_holm": FLOAT,
    "seed": TEXT,
    "n": INT,
    **typed(FLOAT, *score_fields(None, "adjusted_")),
}


def _row(checkpoint: Checkpoint) -> Row:
    fields = {
        **asdict(checkpoint),
        **asdict(checkpoint.score),
        **checkpoint.stage._asdict(),
        **with_bounds("key_probability", checkpoint.key_probability),
        **score_fields(checkpoint.adjusted, "adjusted_"),
        "run_id": checkpoint.info.run_id,
    }
    return {name: fields[name] for name in _CHECKPOINTS}


def trend_document(result: TrendResult, suite: Document, findings: Sequence[Finding]) -> Document:
    return document(
        verdict=result.verdict,
        change=result.change,
        window=[step.step for step in result.window],
        tie=result.tie,
        confidence=result.confidence,
        n=result.pairing.n,
        best=_row(result.best),
        checkpoints=[
            _row(point) | {"categories": point.categories} for point in result.checkpoints
        ],
        steps=result.steps,
        runs=paired_runs(result.pairing),
        **pairing_fields(result.pairing),
        suite=suite,
        findings=findings,
    )


def trend_tables(result: TrendResult) -> Tables:
    table = from_rows(_CHECKPOINTS, list(map(_row, result.checkpoints)))
    return with_provenance({"trend": table}, paired_provenance(result.pairing, result.confidence))
