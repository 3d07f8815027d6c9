"""A part of a suite that was done again with, say, another tensor_parallel_size is a rerun.

Where each way of executing did all the tasks, the ways are being studied, and stay apart.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mmlu_post.readers.find import Place
from mmlu_post.readers.source import Source
from mmlu_post.selection.sources import with_replaced
from mmlu_post.selection.texts import Matcher


def with_retries_as_reruns(places: Sequence[Place], texts: Sequence[str]) -> Sequence[Place]:
    """But for those that --run tells apart."""
    changed = {}
    for place in places:
        retries = list(_retries(place.sources))
        if not retries:
            continue
        matcher = Matcher(place.sources if texts else [], place.root)
        fits = [set(matcher.fitting(text)) for text in texts]
        for runs in retries:
            if all(fit.issuperset(runs) or fit.isdisjoint(runs) for fit in fits):
                changed.update({run: replace(run, rerun_key=runs[0].rerun_key) for run in runs})
    return with_replaced(places, changed)


def _retries(sources: Sequence[Source]) -> Iterator[list[Source]]:
    """Each holds the runs of one task."""
    by_work = defaultdict(list)
    tasks_of_execution = defaultdict(set)
    tasks_of_suite = defaultdict(set)
    for source in sources:
        if source.kinship:
            by_work[source.kinship.work_key].append(source)
            tasks_of_execution[_suite(source), execution_of(source)].add(source.title)
            tasks_of_suite[_suite(source)].add(source.title)
    for runs in by_work.values():
        executions = set(map(execution_of, runs))
        suite = _suite(runs[0])
        if len(executions) > 1 and any(
            tasks_of_execution[suite, execution] != tasks_of_suite[suite]
            for execution in executions
        ):
            yield runs


def _suite(source: Source) -> str:
    return f"{source.path.path.parent} {source.model_key}"


def execution_of(source: Source) -> frozenset[tuple[str, str]]:
    return frozenset(source.kinship.execution.items() if source.kinship else ())
