"""What --pool takes for reruns: all calls on a model and setting, with any seed, in any folder."""

from collections.abc import Sequence
from dataclasses import replace

from mmlu_post.core.arguments import lasting
from mmlu_post.core.run import without_seeds
from mmlu_post.readers.find import Place
from mmlu_post.readers.source import Source
from mmlu_post.selection.reruns import rerun_group
from mmlu_post.selection.sources import findings_of, was_read_before


def pooled_places(places: Sequence[Place]) -> list[Place]:
    """A model's reruns go to the first place that has one. Places that are left empty go."""
    home_of: dict[str | Source, int] = {}
    gathered: list[list[Source]] = [[] for _ in places]
    for index, place in enumerate(places):
        for source in map(_for_pooling, place.sources):
            home = home_of.setdefault(rerun_group(source), index)
            gathered[home].append(source)
    first, *rest = (
        place._replace(sources=sources, findings=())
        for place, sources in zip(places, gathered, strict=True)
        if sources
    )
    return [first._replace(findings=findings_of(places)), *rest]


def _for_pooling(source: Source) -> Source:
    key = _pooling_key(source) if source.settings.model else source.rerun_key
    return replace(source, rerun_key=key, pooled=True)


def _pooling_key(source: Source) -> str:
    settings = lasting(without_seeds(source.settings))
    # A run that has left its logs has a name, but no key for its weights.
    weights = None if was_read_before(source) else source.model_key
    return repr((settings, source.tasks, source.has_samples, weights))
