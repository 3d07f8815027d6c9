"""Notes on what the logs did not let us check."""

from collections.abc import Iterator

from mmlu_post.analysis.health.check import Check, Code
from mmlu_post.analysis.health.evidence import Evidence
from mmlu_post.core.findings import Finding, note


def no_samples(evidence: Evidence) -> Iterator[Finding]:
    is_explained = any(
        finding.code in ("other_aggregate", "missing_samples")
        for finding in evidence.run.info.findings
    )
    if not evidence.run.samples and not is_explained:
        yield note(
            "no_samples",
            "There are no samples, so these are the harness's scores with our margins. "
            "The label audit, most checks and paired tests need lm_eval --log_samples.",
        )


CHECKS = (Check(no_samples, [Code("no_samples", "note")]),)
