"""The results file that one call would have written, had it done the work of several."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from msgspec.structs import replace

from mmlu_post.errors import InputError
from mmlu_post.readers.lm_eval.prompts import distinct_records
from mmlu_post.readers.lm_eval.results_file import Results, number
from mmlu_post.readers.lm_eval.samples_file import SamplesFile

_BY_TASK = (
    *("results", "configs", "versions", "n_shot", "n_samples", "task_hashes", "higher_is_better"),
)


def by_task(owners: Mapping[str, Results], newest: Results) -> Results:
    """With each task's entries from its owner."""
    sections = {section: _joined_section(section, owners) for section in _BY_TASK}
    may_be_cut = {task for task, owner in owners.items() if task in owner.may_be_cut}
    return replace(
        newest, groups={}, group_subtasks={}, samples=[], may_be_cut=may_be_cut, **sections
    )


def _joined_section(section: str, owners: Mapping[str, Results]) -> dict[str, Any]:
    joined = {}
    for task, owner in owners.items():
        entries = getattr(owner, section)
        if task in entries:
            joined[task] = entries[task]
    return joined


def completed(calls: Sequence[tuple[Results | None, Sequence[SamplesFile]]]) -> Results | None:
    """From each call's results and files, which hold a task each.

    None unless the calls have every question of their tasks, and none twice.
    """
    results_by_task: dict[str, list[Results]] = defaultdict(list)
    files_by_task: dict[str, list[SamplesFile]] = defaultdict(list)
    for results, files in calls:
        if not (results and files):
            return None
        for file in files:
            results_by_task[str(file.only_task_name)].append(results)
            files_by_task[str(file.only_task_name)].append(file)
    if not all(_add_up(task, parts) for task, parts in results_by_task.items()):
        return None
    if not all(map(_are_apart, files_by_task.values())):
        return None
    owners = {task: parts[-1] for task, parts in results_by_task.items()}
    whole = by_task(owners, newest=list(owners.values())[-1])
    for task, parts in results_by_task.items():
        size = _size(task, parts[0], "original")
        whole.results[task] = _mean_scores(task, parts)
        whole.n_samples[task] = {"original": size, "effective": size}
    return whole


def _size(task: str, results: Results, which: Literal["original", "effective"]) -> int:
    """The task's number of questions in all, or as it was run; 0 if that is not recorded."""
    counts = results.n_samples.get(task) or {}
    return int(number(counts.get(which)) or 0)


def _add_up(task: str, calls: Sequence[Results]) -> bool:
    first = calls[0]
    n_asked = sum(_size(task, results, "effective") for results in calls)
    if n_asked <= 0 or n_asked != _size(task, first, "original"):
        return False
    # Only a mean over the questions can be had from those of its parts.
    rules = [first.rule(task, scoring.metric) for scoring in first.scorings(task)]
    return all(rule.metric.kind == "mean" for rule in rules)


def _are_apart(files: Sequence[SamplesFile]) -> bool:
    try:
        ids = [record.doc_id for file in files for record in distinct_records(file)]
    except InputError:
        return False  # Whoever reads that call will hear why.
    return len(ids) == len(set(ids))


def _mean_scores(task: str, calls: Sequence[Results]) -> dict[str, float]:
    """Of each score that all the calls have, weighted by their sizes."""
    sizes = [_size(task, results, "effective") for results in calls]
    rows = [results.results[task] for results in calls]
    means = {}
    for key in rows[0]:
        is_score = "," in key and "_stderr" not in key
        values = [number(row.get(key)) for row in rows]
        if is_score and None not in values:
            weighted = [value * n for value, n in zip(values, sizes, strict=True) if value]
            means[key] = sum(weighted) / sum(sizes)
    return means
