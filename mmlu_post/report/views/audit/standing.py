"""What an audit says of a run's health, after its score."""

from collections.abc import Sequence

from mmlu_post.analysis.audit.task import Standing
from mmlu_post.report.views.remarks import Remark

# A void score is told of before the answer, and a planned one in its place.
_WITHOUT_WARNINGS: dict[Standing, str] = {
    "sound": "The run looks sound.",
    "unchecked": "Few checks can run on totals alone.",
}


def health(standing: Standing, remarks: Sequence[Remark], scores: str) -> str:
    """`scores` is the word for what the reader might quote: "it" or "any"."""
    if standing != "warned":
        return _WITHOUT_WARNINGS.get(standing, "")
    count = sum(remark.severity == "warning" for remark in remarks)
    warnings = "warning" if count == 1 else f"{count} warnings"
    return f"Read the {warnings} before you quote {scores}."
