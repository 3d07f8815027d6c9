"""What the parquet files of all commands share. Released columns never change."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from mmlu_post.analysis.pairing.lineup import Pairing
from mmlu_post.analysis.scores import Score
from mmlu_post.core.samples import Samples
from mmlu_post.labels.label import Label
from mmlu_post.report.data import columns
from mmlu_post.report.data.columns import Column
from mmlu_post.report.data.documents import mismatches, paired_runs
from mmlu_post.report.data.parquet import BOOL, FLOAT, INTS, TEXT, ArrowTable
from mmlu_post.stats.intervals import Estimate

Tables = dict[str, ArrowTable]
Row = dict[str, object]

# The released name of a score of any kind, with `low` and `high`.
ACCURACY: list[Column[Score]] = columns.with_bounds("accuracy", lambda score: score, prefix="")


def typed(kind: Any, *names: str) -> dict[str, Any]:
    return dict.fromkeys(names, kind)


def copied(samples: Samples, *names: str, prefix: str = "") -> dict[str, Any]:
    return {prefix + name: samples.table[name] for name in names}


def paired_provenance(pairing: Pairing, confidence: float) -> Row:
    return {
        "runs": paired_runs(pairing),
        "mismatches": mismatches(pairing),
        "labels": pairing.review.origin,
        "confidence": confidence,
    }


def label_columns(labels: Sequence[Label | None]) -> dict[str, Any]:
    return {
        "error_type": pa.array([label and label.error_type for label in labels], TEXT),
        "flagged": pa.array([label and label.flagged for label in labels], BOOL),
        "corrected_keys": pa.array([label and label.corrected_keys for label in labels], INTS),
        "label_note": pa.array([label and label.note for label in labels], TEXT),
        "label_source": pa.array([label and label.source for label in labels], TEXT),
    }


def with_bounds(name: str, interval: Estimate | None) -> Row:
    return dict(zip((name, f"{name}_low", f"{name}_high"), interval or [None] * 3, strict=True))


def score_fields(score: Score | None, prefix: str = "") -> Row:
    return {prefix + name: getattr(score, name, None) for name in ("accuracy", "low", "high")}
