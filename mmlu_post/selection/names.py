"""Which column gets each value of an option that has one a run, such as --name."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from mmlu_post.core.naming import fewest_marks, telling_facts
from mmlu_post.core.run import default_name
from mmlu_post.errors import InputError
from mmlu_post.readers.find import Place
from mmlu_post.readers.source import Source
from mmlu_post.selection.columns import Column
from mmlu_post.selection.menu import menu_of_columns
from mmlu_post.selection.sources import facts_of


def named(columns: Sequence[Column], names: Sequence[str]) -> list[Column]:
    """With names, the columns come in the order of those."""
    if not names:
        return list(columns)
    ordered = in_typed_order(columns, len(names), "--name")
    return [
        replace(column, chosen=column.chosen._replace(name=name))
        for column, name in zip(ordered, names, strict=True)
    ]


def told_from_namesakes(column: Column, place: Place) -> Column:
    """For a report on one model, which would otherwise not say which of them it is on."""
    mark = model_marks(place.sources).get(column.source.model_key)
    if column.chosen.name or not mark:
        return column
    name = f"{default_name(column.source.settings)} ({mark})"
    return replace(column, chosen=column.chosen._replace(name=name))


def model_marks(sources: Sequence[Source]) -> dict[str | None, str]:
    """By model key, the arguments that tell a model from others of its name and revision."""
    namesakes: dict[tuple[str | None, ...], dict[str | None, Source]] = defaultdict(dict)
    for source in sources:
        settings = source.settings
        weights = (default_name(settings), settings.revision, settings.quantization)
        namesakes[weights].setdefault(source.model_key, source)
    marks: dict[str | None, str] = {}
    for models in namesakes.values():
        if len(models) > 1:
            arguments = list(map(telling_facts, facts_of(list(models.values()))))
            marks.update(zip(models, fewest_marks(arguments), strict=True))
    return marks


def in_typed_order(columns: Sequence[Column], n_values: int, flag: str) -> list[Column]:
    """The order of their RUNs and of their --run texts, which must be one and the same."""
    if n_values != len(columns):
        raise InputError(
            f"{len(columns)} runs take a {flag}.\nGive it once for each, or not at all."
        )
    by_place = sorted(columns, key=lambda column: (column.place_index, column.text_indexes))
    by_text = sorted(columns, key=lambda column: (column.text_indexes, column.place_index))
    positions = {(column.place_index, column.text_indexes) for column in columns}
    some_share_a_position = len(positions) < len(columns)
    some_fit_several_texts = any(len(column.text_indexes) > 1 for column in columns)
    if by_place != by_text or some_share_a_position or some_fit_several_texts:
        raise InputError(
            f"It is not clear which {flag} goes with which run.\nName each run's own folder, or "
            f"give a --run for each, in the same order:\n{menu_of_columns(columns)}"
        )
    return by_place
