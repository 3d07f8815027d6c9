"""What the first lines of a report say where another score stands in for a task's main one."""

from collections.abc import Iterable

from mmlu_post.core.findings import Finding
from mmlu_post.phrases import counted

_MOST_TOLD = 3


def stand_ins(findings: Iterable[Finding]) -> str:
    messages = list(dict.fromkeys(f.message for f in findings if f.code == "stand_in"))
    if len(messages) > _MOST_TOLD:
        rest = counted(len(messages) - _MOST_TOLD + 1, "more task")
        messages[_MOST_TOLD - 1 :] = [f"Another score stands in on {rest}."]
    return " ".join(messages)
