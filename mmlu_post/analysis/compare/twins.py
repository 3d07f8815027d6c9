"""Candidates that hold each other's answers, which pairing each with the baseline cannot show."""

from collections.abc import Mapping
from functools import reduce

import numpy as np
from msgspec.structs import replace

from mmlu_post.analysis.pairing.by_task import PairedTasks
from mmlu_post.analysis.pairing.lineup import Pairing
from mmlu_post.analysis.pairing.twins import identical_answers
from mmlu_post.core.findings import Finding


def with_twins(candidates: Mapping[str, PairedTasks]) -> dict[str, PairedTasks]:
    """By name. The warning goes into the pairing of each of the two."""
    pairings = {name: dict(paired.pairings) for name, paired in candidates.items()}
    for task in dict.fromkeys(task for tasks in pairings.values() for task in tasks):
        paired = {
            name: tasks[task]
            for name, tasks in pairings.items()
            if task in tasks and tasks[task].paired
        }
        for finding in _twins(paired):
            for name in finding.run_names:
                pairing = pairings[name][task]
                pairings[name][task] = replace(pairing, findings=[*pairing.findings, finding])
    return {name: paired._replace(pairings=pairings[name]) for name, paired in candidates.items()}


def _twins(pairings: Mapping[str, Pairing]) -> list[Finding]:
    """On the baseline's questions that all of them have."""
    if len(pairings) < 2:
        return []
    shared = reduce(np.intersect1d, (pairing.rows[0] for pairing in pairings.values()))
    if not len(shared):
        return []
    runs, rows = [], []
    for pairing in pairings.values():
        baseline_rows, candidate_rows = pairing.rows
        _, positions, _ = np.intersect1d(baseline_rows, shared, return_indices=True)
        runs.append(pairing.runs[1])
        rows.append(candidate_rows[positions])
    return list(identical_answers(runs, list(pairings), rows, neighbours_only=False))
