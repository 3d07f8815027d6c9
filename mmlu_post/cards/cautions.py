"""The findings that a card's readers should know of."""

from collections.abc import Sequence

from msgspec.structs import replace

from mmlu_post.core.findings import Finding
from mmlu_post.report.views.distrust import facts_of
from mmlu_post.report.views.remarks import Remark, remarks

_NOTES_FOR_READERS = (
    "scored_by_us",
    "not_paired",
    "thin_evidence",
    "conclusion_changes",
    "settings_differ",
)
_FOR_THE_OWNER = ("secret_in_logs",)
_IN_THE_TABLE = ("other_task_worse", "no_samples")


def for_readers(findings: Sequence[Finding]) -> list[Remark]:
    """Without the advice, which is for whoever ran the model."""
    facts = [
        replace(finding, message=facts_of(finding))
        for finding in findings
        if finding.code in _NOTES_FOR_READERS
        or (finding.severity == "warning" and finding.code not in _FOR_THE_OWNER)
    ]
    return remarks(facts, 2)


def with_the_baselines(
    of_model: Sequence[Finding], of_comparison: Sequence[Finding], baseline: str, candidate: str
) -> list[Finding]:
    """What the baseline shares with this model is said once, of both."""
    model_facts = set(map(_fact, of_model))
    baseline_facts = {_fact(finding) for finding in of_comparison if finding.run == baseline}
    model_only = [finding for finding in of_model if _fact(finding) not in baseline_facts]
    shared = [finding for finding in of_model if _fact(finding) in baseline_facts]
    further = [
        replace(finding, run="The baseline") if finding.run else finding
        for finding in of_comparison
        if finding.run != candidate and _fact(finding) not in model_facts
    ]
    return [*model_only, *further, *(replace(finding, run="Both runs") for finding in shared)]


def _fact(finding: Finding) -> tuple[str, str]:
    return finding.code, facts_of(finding)


def below_a_table(findings: Sequence[Finding]) -> list[Finding]:
    """Each message once, in the place of its last mention and under the names of its first."""
    firsts = {f.message: f for f in reversed(findings) if f.code not in _IN_THE_TABLE}
    return [
        replace(finding, run=" on ".join(filter(None, [finding.run, finding.task])) or None)
        for finding in reversed(firsts.values())
    ]
