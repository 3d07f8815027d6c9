"""Say which arguments keep the calls of one model name apart."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from mmlu_post.core.run import default_name
from mmlu_post.phrases import listed
from mmlu_post.readers.source import Source

_MOST_MODELS = 3


def differing_names(arguments: Sequence[Mapping[str, str]]) -> list[str]:
    names = sorted({name for given in arguments for name in given})
    return [name for name in names if len({given.get(name) for given in arguments}) > 1]


def why_apart(sources: Iterable[Source], among: Iterable[Source]) -> list[str]:
    """A sentence for each name of the `sources` that stands for several models `among` those."""
    models_of: dict[str, dict[str | None, Mapping[str, str]]] = defaultdict(dict)
    for source in among:
        if source.kinship:
            models_of[default_name(source.settings)][source.model_key] = source.kinship.telling
    sentences = []
    for name in dict.fromkeys(default_name(source.settings) for source in sources):
        if arguments := differing_names(list(models_of[name].values())):
            sentences.append(
                f"The calls of {name} differ in {listed(arguments)}, so they count as "
                f"{len(models_of[name])} models."
            )
    return sentences[:_MOST_MODELS]
