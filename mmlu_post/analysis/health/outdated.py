"""Findings that rest on what a release before 0.4.0 made of the logs."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from mmlu_post.analysis.health.answers import TIES_CHECK
from mmlu_post.analysis.health.evidence import Evidence
from mmlu_post.core.findings import Finding
from mmlu_post.core.run import RunInfo

_SETTLE_IT = (
    "An older release found this by a rule that has since changed. Auditing the logs again "
    "settles it."
)


def reviewed(findings: Iterable[Finding], evidence: Evidence) -> Iterator[Finding]:
    """Each is checked again if the file holds enough, and else says that it is in doubt."""
    info, samples = evidence.run.info, evidence.run.samples
    for finding in findings:
        if finding.code == "tied_scores" and samples and samples.has("loglikelihoods").any():
            yield from TIES_CHECK.findings(evidence)
        elif finding.code == "letter_bias" and info.prompts.ask_for_letter is False:
            continue  # Options that are scored by their texts have no letters.
        elif _is_in_doubt(finding, info) and not finding.message.endswith(_SETTLE_IT):
            yield replace(finding, message=f"{finding.message} {_SETTLE_IT}")
        else:
            yield finding


def _is_in_doubt(finding: Finding, info: RunInfo) -> bool:
    # Short words, such as yes and no, were taken for letters. MMLU's kin have no such options.
    if finding.code in ("letter_bias", "options_unlikely", "constant_answer"):
        return info.benchmark.dataset is None
    return finding.code in ("tied_scores", "settings_not_applied", "shots_missing")
