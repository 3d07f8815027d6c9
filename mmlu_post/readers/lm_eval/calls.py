"""The runs that calls of lm_eval made: one for each variant of a call, and its groups."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mmlu_post.catalogue.variants import Task
from mmlu_post.io.location import Location
from mmlu_post.readers.lm_eval.groups import layout_of
from mmlu_post.readers.lm_eval.ownership import Call, find_calls
from mmlu_post.readers.lm_eval.parts import joinable_source
from mmlu_post.readers.lm_eval.results_file import Results
from mmlu_post.readers.lm_eval.samples_file import SamplesFile
from mmlu_post.readers.lm_eval.variant import Variant
from mmlu_post.readers.source import IN_SUITE, Source


class _VariantKey(NamedTuple):
    family: str | None
    benchmark: str

    @classmethod
    def of(cls, task: Task) -> "_VariantKey":
        return cls(task.family, task.benchmark.title)


def lm_eval_sources(
    results: dict[Location, Results], samples: Sequence[Location], *, only_logged: bool = False
) -> list[Source]:
    """One source for each variant of each call of lm_eval.

    `only_logged` is for when the user named a samples file: the other tasks are then not missing.
    """
    calls = _without_copies(find_calls(results, samples))
    return [source for call in calls for source in sources_of_call(call, only_logged=only_logged)]


def _without_copies(calls: Sequence[Call]) -> list[Call]:
    """lm-eval's push to the Hub holds each results file twice, once without its samples."""
    results_by_call: dict[str, list[Results | None]] = defaultdict(list)
    for call in calls:
        if call.files:
            results_by_call[_time_and_model(call)].append(call.results)
    originals = []
    for call in calls:
        if call.stamp and not call.files:
            alike = results_by_call[_time_and_model(call)]
            if call.results in alike:
                continue
            alike.append(call.results)
        originals.append(call)
    return originals


def _time_and_model(call: Call) -> str:
    return f"{call.stamp} {call.results and call.results.config.get('model_args')}"


def sources_of_call(call: Call, *, only_logged: bool = False) -> list[Source]:
    variants = _variants(call, only_logged=only_logged)
    if call.results is None:
        return [variant.source() for variant in variants]
    return _in_suite(call, call.results, variants)


def _variants(call: Call, *, only_logged: bool) -> list[Variant]:
    logged = [task for file in call.files for task in file.tasks.values()]
    reported = _reported_tasks(call, logged, only_logged=only_logged)
    tasks_by_variant: dict[_VariantKey, dict[str | None, Task]] = defaultdict(dict)
    for task in reported + logged:
        tasks_by_variant[_VariantKey.of(task)].setdefault(task.name, task)
    files_by_variant = _files_by_variant(call.files)
    variants = []
    for key, by_name in tasks_by_variant.items():
        names = sorted(name for name in by_name if name)
        tasks = [by_name[name] for name in names] if names else by_name.values()
        variants.append(Variant(call, tuple(tasks), tuple(files_by_variant[key])))
    return variants


def _reported_tasks(call: Call, logged: Sequence[Task], *, only_logged: bool) -> list[Task]:
    """Those of the results file, less any that their samples show to be of a known benchmark."""
    if call.results is None:
        return []
    recognised = {task.family for task in logged if task.known}
    tasks = [
        task for task in call.results.tasks.values() if task.known or task.family not in recognised
    ]
    if not only_logged:
        return tasks
    # A file that does not name its task may hold any of its family.
    unplaced = {task.family for task in logged if task.name is None}
    return [task for task in tasks if task.family in unplaced]


def _files_by_variant(files: Sequence[SamplesFile]) -> dict[_VariantKey, list[SamplesFile]]:
    """A file with several variants counts for each, with only the tasks of that one."""
    by_variant: dict[_VariantKey, list[SamplesFile]] = defaultdict(list)
    for file in files:
        sections: dict[_VariantKey, dict[str | None, Task]] = defaultdict(dict)
        for section, task in file.tasks.items():
            sections[_VariantKey.of(task)][section] = task
        for key, tasks in sections.items():
            by_variant[key].append(file._replace(tasks=tasks))
    return by_variant


def _in_suite(call: Call, results: Results, variants: Sequence[Variant]) -> list[Source]:
    layout = layout_of(results, [variant.tasks for variant in variants])
    sources = []
    for variant in variants:
        source = joinable_source(variant)
        counts = source.settings.task not in layout.covered
        title = source.title if counts or results.scorings(source.title) else ""
        groups = layout.groups_of_all(source.tasks)
        sources.append(dataclasses.replace(source, counts=counts, title=title, groups=groups))
    sections = _sections_by_task(call.files)
    for further in layout.further:
        files = []
        for task in further.tasks:
            for file, section in sections[task.name]:
                files.append(file._replace(tasks={section: task}))
        source = Variant(call, further.tasks, tuple(files)).source()
        groups = layout.groups_of_all(source.tasks)
        sources.append(
            dataclasses.replace(source, counts=further.counts, standing=IN_SUITE, groups=groups)
        )
    return sources


def _sections_by_task(
    files: Sequence[SamplesFile],
) -> dict[str | None, list[tuple[SamplesFile, str | None]]]:
    """For each task, the files that hold it, each with the name that it gives the task."""
    sections = defaultdict(list)
    for file in files:
        for section, task in file.tasks.items():
            sections[task.name].append((file, section))
    return sections
