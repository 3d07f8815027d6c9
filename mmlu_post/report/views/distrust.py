"""What a report says in place of a verdict, where a score is void."""

import re
from collections.abc import Mapping, Sequence

from mmlu_post.core.findings import Finding, runs_of
from mmlu_post.phrases import listed


def facts_of(finding: Finding) -> str:
    return facts_in(finding.message)


def facts_in(message: str) -> str:
    """A finding opens with the facts. The rest is advice for whoever ran the model."""
    return re.split(r"(?<=\.) (?=[A-Z\d])", message)[0]


def distrust(void: Sequence[Finding], short: Mapping[str, str]) -> str:
    """Whose score is void and why, to open a report with. `short` has the runs' names."""
    if not void:
        return ""
    runs = [short.get(name, name) for name in runs_of(void)]
    tasks = list(dict.fromkeys(finding.task for finding in void))
    is_one_score = len(tasks) == 1 and (len(runs) == 1 or not short)
    subject = "The score" if is_one_score else "The scores"
    if runs:
        subject += f" of {listed(runs)}"
    if all(tasks):
        subject += f" on {listed(filter(None, tasks))}"
    cause = facts_of(void[0])
    if not is_one_score and any(facts_of(finding) != cause for finding in void):
        cause = f"For one, {_in_mid_sentence(cause)}"
    return f"{subject} cannot be trusted. {cause}"


def _in_mid_sentence(text: str) -> str:
    """A word in capitals, such as MMLU, keeps them."""
    return text[0].lower() + text[1:] if text[1:2].islower() else text
