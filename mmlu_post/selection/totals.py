"""A stored total is taken apart where it meets its own tasks, each a run by itself."""

from collections.abc import Sequence, Set

from mmlu_post.readers.find import Place
from mmlu_post.readers.source import Source
from mmlu_post.selection.sources import sources_in


def with_totals_split(places: Sequence[Place]) -> list[Place]:
    """Releases up to 0.3.0 added up any tasks with like names, such as those of ETHICS."""
    lone_tasks = {source.tasks[0] for source in sources_in(places) if _is_a_lone_task(source)}
    split = []
    for place in places:
        at_hand = {
            (source.model_key, source.tasks[0])
            for source in place.sources
            if _is_a_lone_task(source)
        }
        sources = [part for source in place.sources for part in _parts(source, lone_tasks, at_hand)]
        split.append(place._replace(sources=sources))
    return split


def _is_a_lone_task(source: Source) -> bool:
    return source.counts and source.tasks == (source.settings.task,)


def _parts(
    source: Source, lone_tasks: Set[str], at_hand: Set[tuple[str | None, str]]
) -> list[Source]:
    """`at_hand` are the lone tasks in its place, each after its model's key."""
    if not source.counts or source.by_task is None or lone_tasks.isdisjoint(source.tasks):
        return [source]
    if any((source.model_key, task) in at_hand for task in source.tasks):
        return [source]
    return source.by_task(source)
