"""What a report says in place of a verdict, where a score is void."""

import re
from collections.abc import Collection, Mapping, Sequence

from mmlu_post.core.findings import Finding
from mmlu_post.phrases import listed


def facts_of(finding: Finding) -> str:
    return facts_in(finding.message)


def facts_in(message: str) -> str:
    """A finding opens with the facts. The rest is advice for whoever ran the model."""
    return re.split(r"(?<=\.) (?=[A-Z\d])", message)[0]


def void_runs(void: Sequence[Finding], names: Collection[str]) -> list[str]:
    """A finding on several runs, as on twins, names them in its message."""
    found = (
        [finding.run] if finding.run else [name for name in names if _names(finding, name)]
        for finding in void
    )
    return list(dict.fromkeys(name for own in found for name in own))


def _names(finding: Finding, run: str) -> bool:
    return re.search(rf"(?<!\S){re.escape(run)}(?![^\s,])", finding.message) is not None


def distrust(void: Sequence[Finding], short: Mapping[str, str]) -> str:
    """Whose score is void and why, to open a report with. `short` has the runs' names."""
    if not void:
        return ""
    runs = [short.get(name, name) for name in void_runs(void, short)]
    tasks = list(dict.fromkeys(finding.task for finding in void))
    whose = f" of {listed(runs)}" * bool(runs)
    where = f" on {listed(filter(None, tasks))}" * all(tasks)
    is_one = len(tasks) == 1 and (len(runs) == 1 or not short)
    causes = {facts_of(finding) for finding in void}
    lead_in = "For one, " * (len(causes) > 1 and not is_one)
    facts = facts_of(void[0])
    if lead_in and facts[1:2].islower():
        facts = facts[0].lower() + facts[1:]
    return f"The score{'s' * (not is_one)}{whose}{where} cannot be trusted. {lead_in}{facts}"
