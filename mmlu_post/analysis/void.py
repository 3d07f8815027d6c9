"""Why nothing can rest on a void score, and how to go on all the same."""

from collections.abc import Sequence

from mmlu_post.core.findings import Finding
from mmlu_post.phrases import listed


def void_reason(void: Sequence[Finding]) -> str:
    causes = dict.fromkeys(map(_cause, void))
    flags = " ".join(dict.fromkeys(f"--ignore {finding.code}" for finding in void))
    return f"The scores cannot be trusted: {listed(causes, 9)}. If you know better, pass {flags}."


def _cause(finding: Finding) -> str:
    words = [finding.code]
    if finding.run:
        words.append(f"in {finding.run}")
    if finding.task:
        words.append(f"on {finding.task}")
    return " ".join(words)
