"""Which run stands for each model: its focus, or where it has none a stand-in."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from mmlu_post.readers.source import OTHER, Source
from mmlu_post.selection.parts import joined
from mmlu_post.selection.reruns import grouped_reruns


def model_of(source: Source) -> str | Source:
    """Equal for the runs of one model. A run that tells nothing of its model is one by itself."""
    return source.model_key or source


def focuses_among(sources: Sequence[Source], *, one_a_model: bool) -> list[Source]:
    """MMLU and the variants that we know; failing those, its relatives.

    Plain MMLU goes before its model's MMLU-Pro. Other variants are its rivals, unless there is to
    be only `one_a_model`: then it goes before them all, and without it none of several is a focus.
    """
    best = min((source.standing for source in sources), default=OTHER)
    if best >= OTHER:
        return []
    eligible = [source for source in sources if source.standing == best]
    variants_of = defaultdict(set)
    for source in eligible:
        variants_of[model_of(source)].add(source.settings.task)

    def gives_way(source: Source) -> bool:
        task, variants = source.settings.task, variants_of[model_of(source)]
        if one_a_model:
            return task != "mmlu" and len(variants) > 1
        return "mmlu_pro" in str(task) and "mmlu" in variants

    return [source for source in eligible if not gives_way(source)]


def stand_ins_among(sources: Iterable[Source]) -> list[Source]:
    """For each model, the calls of the task that it ran in the most settings.

    Each of those settings then gets a column. Among equals, the task is the first by name.
    """
    by_model = defaultdict(list)
    for source in sources:
        if source.counts:
            by_model[model_of(source)].append(source)
    return [call for calls in by_model.values() for call in _of_most_varied_task(calls)]


def _of_most_varied_task(calls: Sequence[Source]) -> list[Source]:
    settings = grouped_reruns(joined(calls))
    n_settings = Counter(reruns.preferred.title for reruns in settings)
    task = min(n_settings, key=lambda title: (-n_settings[title], title))
    return [call for reruns in settings if reruns.preferred.title == task for call in reruns.calls]
