"""Findings as a report says them: each kind once, with the runs and tasks that it is of."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from mmlu_post.core.findings import Finding
from mmlu_post.phrases import listed
from mmlu_post.report.views.names import ShortNames


class Remark(NamedTuple):
    """A finding, said once for all the runs that have it."""

    code: str
    severity: str
    text: str
    of_one_run: bool = False  # In a report on several.


def remarks(findings: Sequence[Finding], n_runs: int = 1, noun: str = "run") -> list[Remark]:
    """Where runs share a code but not its figures, one of them speaks for all."""
    groups: dict[tuple[str, str, object], list[Finding]] = defaultdict(list)
    for finding in findings:
        # Two runs are few enough to hear each out.
        apart = finding.message if 0 < n_runs <= 2 else bool(finding.run)
        groups[finding.code, finding.severity, apart].append(finding)
    return [_remark(group, n_runs, noun) for group in groups.values()]


def remarks_by_task(findings: Sequence[Finding], short: ShortNames) -> list[Remark]:
    """Each finding is placed by its task and, unless all runs have it, by its runs."""
    runs_with: dict[Finding, list[str]] = defaultdict(list)
    for finding in findings:
        runs = runs_with[replace(finding, run=None)]
        if finding.run:
            runs.append(short.get(finding.run, finding.run))
    placed = []
    for finding, runs in runs_with.items():
        who = listed(runs) if len(runs) < len(short) else ""
        place = " on ".join(filter(None, [who, finding.task]))
        placed.append(replace(finding, run=place or None))
    return remarks(placed, 0, "case" if short else "task")


def _remark(group: Sequence[Finding], n_runs: int, noun: str) -> Remark:
    first = group[0]
    names = list(dict.fromkeys(finding.run for finding in group if finding.run))
    are_alike = all(finding.message == first.message for finding in group)
    who, text = _who(names, n_runs, noun), first.message
    if names and not are_alike:
        text = f"{who}. For example, {first.run}: {text}"
    elif names and not (who == first.task and who in text):
        text = f"{who}: {text}"
    elif not are_alike and len(group) == 2:
        text = f"{text} {group[1].message}"
    elif not are_alike:
        text = f"{text} There are {len(group) - 1} more of this kind."
    return Remark(first.code, first.severity, text, of_one_run=bool(names))


def _who(names: Sequence[str], n_runs: int, noun: str) -> str:
    if len(names) == n_runs:
        return "Both runs" if n_runs == 2 else "All runs"
    return f"{len(names):,} {noun}s ({listed(names)})" if len(names) > 3 else listed(names)
