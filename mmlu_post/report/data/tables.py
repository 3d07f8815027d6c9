"""What the parquet files of all commands share. Released columns never change."""

from mmlu_post.analysis.pairing.lineup import Pairing
from mmlu_post.analysis.scores import Score
from mmlu_post.report.data.columns import Column, with_bounds
from mmlu_post.report.data.documents import mismatches, paired_runs
from mmlu_post.report.data.parquet import ArrowTable

Tables = dict[str, ArrowTable]
Row = dict[str, object]

# The released name of a score of any kind, with `low` and `high`.
ACCURACY: list[Column[Score]] = with_bounds("accuracy", lambda score: score, prefix="")


def paired_provenance(pairing: Pairing, confidence: float) -> Row:
    return {
        "runs": paired_runs(pairing),
        "mismatches": mismatches(pairing),
        "labels": pairing.review.origin,
        "confidence": confidence,
    }
