"""Calls that did different questions of one run, and how they are joined."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from mmlu_post.catalogue.variants import Task
from mmlu_post.core.findings import Finding, note
from mmlu_post.core.run import Settings
from mmlu_post.phrases import listed
from mmlu_post.readers.agreement import scores_disagree
from mmlu_post.readers.lm_eval.call_keys import chosen_samples, merge_key
from mmlu_post.readers.lm_eval.joining import by_task, completed
from mmlu_post.readers.lm_eval.ownership import Call
from mmlu_post.readers.lm_eval.reports import reported_accuracy
from mmlu_post.readers.lm_eval.results_file import Results
from mmlu_post.readers.lm_eval.samples_file import SamplesFile
from mmlu_post.readers.lm_eval.settings import run_settings
from mmlu_post.readers.lm_eval.variant import Variant
from mmlu_post.readers.source import Part, Source


class _Overruled(NamedTuple):
    """A task that a later call did again."""

    task: Task
    call: Variant


def joinable_source(variant: Variant, *, secret_elsewhere: bool = False) -> Source:
    """Its source, which knows the calls that it may be joined with."""
    source = variant.source(secret_elsewhere=secret_elsewhere)
    return dataclasses.replace(source, part=_part(variant, source.settings))


def _part(variant: Variant, settings: Settings) -> Part | None:
    results = variant.results
    # A file that holds several tasks cannot give up just one of them.
    if results is None or not all(file.only_task_name for file in variant.files):
        return None
    key = merge_key(results, settings, variant.tasks)
    if key is None:
        return None
    # Calls with samples join only each other, and so do those made with --samples.
    key += "+" if variant.files else "-"
    if chosen_samples(results, settings, variant.tasks):
        return Part(key + "~", variant, _joined_by_question)
    return Part(key, variant, _joined_by_task)


def _joined_by_question(calls: Sequence[Variant]) -> Source | None:
    """Calls made with --samples are one run if they have each question of a task just once."""
    results = completed([(call.results, call.files) for call in calls])
    if results is None:
        return None
    files = [file for call in calls for file in call.files]
    message = (
        f"This run is made of {len(calls)} calls of lm_eval whose --samples complete each other."
    )
    return _as_one(calls, results, files, [note("merged_calls", message)])


def _joined_by_task(calls: Sequence[Variant]) -> Source | None:
    """As if one call had done it all. They come oldest first, and a task takes its newest."""
    if len({_task_names(call) for call in calls}) < 2:
        return None  # They are reruns.
    owners = {name: call for call in calls for name in _task_names(call)}
    newest = calls[-1]
    assert newest.results is not None
    results_by_task = {name: call.results for name, call in owners.items() if call.results}
    results = by_task(results_by_task, newest.results)
    files = []
    overruled = []
    for call in calls:
        files += [file for file in call.files if owners[str(file.only_task_name)] is call]
        for task in call.tasks:
            if owners[str(task.name)] is not call:
                overruled.append(_Overruled(task, call))
    message = f"This run is made of {len(calls)} calls of lm_eval with the same settings."
    if repeated := sorted({str(entry.task.name) for entry in overruled}):
        message += f" Of those that repeat {listed(repeated)}, the newest counts."
    findings = [note("merged_calls", message)]
    if doubt := _repeats_disagree(overruled, results, newest):
        findings.append(doubt)
    return _as_one(calls, results, files, findings)


def _task_names(call: Variant) -> tuple[str, ...]:
    return tuple(str(task.name) for task in call.tasks)


def _repeats_disagree(
    overruled: Sequence[_Overruled], merged: Results, newest: Variant
) -> Finding | None:
    earlier_hits = []
    later_hits = []
    n = 0
    for entry in overruled:
        if entry.call.results is None:
            continue
        earlier = reported_accuracy(entry.call.results, [entry.task])
        later = reported_accuracy(merged, [entry.task])
        if earlier and later:
            # Both by the earlier size, so that the tasks weigh the same on either side.
            earlier_hits.append(earlier.accuracy * earlier.n)
            later_hits.append(later.accuracy * earlier.n)
            n += earlier.n
    if n == 0:
        return None
    scores = [
        (sum(earlier_hits) / n, "in the earlier calls"),
        (sum(later_hits) / n, "in the later ones"),
    ]
    return scores_disagree(run_settings(merged, newest.tasks), scores, n)


def _as_one(
    calls: Sequence[Variant],
    results: Results,
    files: Sequence[SamplesFile],
    findings: Sequence[Finding],
) -> Source:
    newest = calls[-1].call
    paths = [variant.call.path for variant in calls]
    folder = PurePath(os.path.commonpath([location.path.parent for location in paths]))
    whole = Call(newest.path.at(folder), results, newest.stamp, findings=tuple(findings))
    by_name = {str(task.name): task for call in calls for task in call.tasks}
    tasks = tuple(by_name[name] for name in sorted(by_name))
    has_secret = any(call.has_secret for call in calls)
    return joinable_source(Variant(whole, tasks, tuple(files)), secret_elsewhere=has_secret)
