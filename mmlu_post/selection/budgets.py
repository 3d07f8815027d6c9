"""Calls of different tasks that differ only in their length budgets are of one model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mmlu_post.core.ids import digest
from mmlu_post.readers.find import Place
from mmlu_post.readers.source import Source
from mmlu_post.selection.sources import sources_in, with_replaced


def with_budgets_joined(places: Sequence[Place]) -> Sequence[Place]:
    relatives = defaultdict(list)
    for source in sources_in(places):
        if source.kinship:
            relatives[source.kinship.suite_key].append(source)
    changed = {}
    for sources in relatives.values():
        for suite in _suites(sources, depth=0):
            model_key = digest(sorted({f"{source.title} {source.model_key}" for source in suite}))
            changed.update({source: replace(source, model_key=model_key) for source in suite})
    return with_replaced(places, changed)


def _suites(sources: Sequence[Source], depth: int) -> Iterator[Sequence[Source]]:
    """Those of several budgets. Where one task ran under two, each folder may still hold one."""
    if len({source.model_key for source in sources}) == 1:
        return
    if not _is_a_budget_swept(sources):
        yield sources
        return
    by_folder = defaultdict(list)
    for source in sources:
        folders = source.path.path.parent.parts
        if depth < len(folders):
            by_folder[folders[depth]].append(source)
    for in_folder in by_folder.values():
        yield from _suites(in_folder, depth + 1)


def _is_a_budget_swept(sources: Sequence[Source]) -> bool:
    models_of_task = defaultdict(set)
    for source in sources:
        if source.counts:
            for task in filter(None, (source.title, *source.tasks)):
                models_of_task[task].add(source.model_key)
    return any(len(models) > 1 for models in models_of_task.values())
