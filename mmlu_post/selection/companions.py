"""Which of a model's other tasks go with the run that stands for it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mmlu_post.readers.source import Source


class _Nearness(NamedTuple):
    """Of two calls. The greater is the nearer, and an earlier field outweighs all later ones."""

    shared_folders: int
    same_backend: bool
    likeness_of_arguments: int  # 0 if they are the same, and less for each that is not.
    same_chat_template: bool


def companions_of(
    representatives: Sequence[Source], sources: Sequence[Source]
) -> dict[Source, list[Source]]:
    """A task goes with the representative in its own call, and with those that are nearest.

    The model's name is not enough, since a server may answer for several models under one name.
    """
    of_model = defaultdict(list)
    for representative in representatives:
        of_model[representative.model_key].append(representative)
    is_representative = set(representatives)
    calls = defaultdict(list)
    for source in sources:
        if source.model_key and source.title and source not in is_representative:
            calls[source.model_key, source.path].append(source)

    companions: dict[Source, list[Source]] = {source: [] for source in representatives}
    for tasks in calls.values():
        call = tasks[0]
        for representative in _nearest(call, of_model[call.model_key]):
            companions[representative] += tasks
    return companions


def _nearest(call: Source, representatives: Sequence[Source]) -> list[Source]:
    nearness = {source: _nearness(source, call) for source in representatives}
    best = max(nearness.values(), default=None)
    return [source for source in nearness if source.path == call.path or nearness[source] == best]


def _nearness(a: Source, b: Source) -> _Nearness:
    differing = set(a.settings.model_args.items()) ^ set(b.settings.model_args.items())
    return _Nearness(
        shared_folders=_n_shared(a.path.path.parent.parts, b.path.path.parent.parts),
        same_backend=a.settings.backend == b.settings.backend,
        likeness_of_arguments=-len(differing),
        same_chat_template=a.settings.chat_template == b.settings.chat_template,
    )


def _n_shared(folders: Sequence[str], other_folders: Sequence[str]) -> int:
    """Counted from the top."""
    shared = 0
    for folder, other in zip(folders, other_folders, strict=False):
        if folder != other:
            break
        shared += 1
    return shared
