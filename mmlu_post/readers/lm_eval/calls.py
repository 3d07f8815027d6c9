"""The runs that calls of lm_eval made: one for each variant of a call, or of several calls."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from mmlu_post.catalogue.variants import Task
from mmlu_post.io.location import Location
from mmlu_post.readers.lm_eval.groups import layout_of
from mmlu_post.readers.lm_eval.ownership import Call, find_calls
from mmlu_post.readers.lm_eval.results_file import Results
from mmlu_post.readers.lm_eval.samples_file import SamplesFile
from mmlu_post.readers.lm_eval.variant import Variant
from mmlu_post.readers.source import IN_SUITE, Source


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
    kept: dict[str, list[Call]] = defaultdict(list)
    copies = set()
    for call in sorted(calls, key=lambda call: not call.files):
        twins = kept[call.stamp] if call.stamp and not call.files else []
        if any(call.results == twin.results for twin in twins):
            copies.add(id(call))
        kept[call.stamp].append(call)
    return [call for call in calls if id(call) not in copies]


def sources_of_call(call: Call, *, only_logged: bool = False) -> list[Source]:
    families: dict[tuple[str | None, str], dict[str | None, Task]] = defaultdict(dict)
    logged = [task for file in call.files for task in file.tasks.values()]
    recognised = {task.family for task in logged if task.known}
    listed = [
        task
        for task in (call.results.tasks.values() if call.results else ())
        if task.known or task.family not in recognised
    ]
    if only_logged:
        unplaced = {task.family for task in logged if task.name is None}
        listed = [task for task in listed if task.family in unplaced]
    for task in [*listed, *logged]:
        families[task.family, task.benchmark.title].setdefault(task.name, task)
    files: dict[tuple[str | None, str], list[SamplesFile]] = defaultdict(list)
    for file in call.files:
        sections: dict[tuple[str | None, str], dict[str | None, Task]] = defaultdict(dict)
        for section, task in file.tasks.items():
            sections[task.family, task.benchmark.title][section] = task
        for variant, held in sections.items():
            files[variant].append(file._replace(tasks=held))
    variants = []
    for variant, by_name in families.items():
        named = sorted(name for name in by_name if name)
        tasks = tuple(by_name[name] for name in named) or tuple(by_name.values())
        variants.append(Variant(call, tasks, tuple(files[variant])))
    if call.results is None:
        return [variant.source() for variant in variants]
    return _in_suite(call, call.results, variants)


def _in_suite(call: Call, results: Results, variants: Sequence["Variant"]) -> list[Source]:
    further, covered, groups = layout_of(results, [variant.tasks for variant in variants])
    files = defaultdict(list)
    for file in call.files:
        for section, task in file.tasks.items():
            files[task.name].append((file, section))

    def placed(source: Source, **fields: Any) -> Source:
        within = [groups.get(name, []) for name in source.tasks]
        shared = tuple(g for g in within[0] if all(g in own for own in within)) if within else ()
        return dataclasses.replace(source, groups=shared, **fields)

    sources = []
    for source in map(Variant.source, variants):
        counts = source.settings.task not in covered
        title = source.title if counts or results.scorings(source.title) else ""
        sources.append(placed(source, counts=counts, title=title))
    for tasks, counts in further:
        held = (f._replace(tasks={key: task}) for task in tasks for f, key in files[task.name])
        source = Variant(call, tasks, tuple(held)).source()
        sources.append(placed(source, counts=counts, standing=IN_SUITE, part=None))
    return sources
