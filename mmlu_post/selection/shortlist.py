"""One set of rules for --run, --task, --name and --pool: the columns that the user means."""

from collections.abc import Sequence
from typing import NamedTuple

from mmlu_post.core.findings import Finding
from mmlu_post.errors import InputError
from mmlu_post.phrases import listed
from mmlu_post.readers.find import Place
from mmlu_post.selection.apart import why_apart
from mmlu_post.selection.attempts import without_failed_attempts
from mmlu_post.selection.columns import Column, columns_in, unused_texts, with_disagreeing_apart
from mmlu_post.selection.copies import without_copied_folders
from mmlu_post.selection.filters import Filters
from mmlu_post.selection.left_out import (
    audits_left_out,
    focuses_left_out,
    left_out_without_samples,
    models_left_out,
    places_left_out,
    unclaimed_left_out,
)
from mmlu_post.selection.menu import menu_of_columns, menu_of_offer, unseen_difference
from mmlu_post.selection.names import named
from mmlu_post.selection.offer import offer_of
from mmlu_post.selection.pooling import pooled_places
from mmlu_post.selection.sources import findings_of
from mmlu_post.selection.tasks import as_logged


class Shortlist(NamedTuple):
    columns: list[Column]
    findings: list[Finding]  # Of the choice, where they are no single run's.


def shortlist_of(places: Sequence[Place], filters: Filters) -> Shortlist:
    """Every column that fits the filters, not yet named."""
    places = [tidied(place, filters.texts) for place in places]
    if filters.pool:
        places = pooled_places(places)
    filters = filters._replace(tasks=as_logged(places, filters.tasks))
    offer = offer_of(places, filters)
    if unused := unused_texts(offer, filters.texts):
        choices = menu_of_offer(offer_of(places, filters._replace(texts=())))
        raise InputError(f"No run fits --run '{unused[0]}'. These are there:\n{choices}")
    columns = columns_in(offer, filters)
    findings = [
        *findings_of(places),
        *places_left_out(places, offer, columns, filters),
        *focuses_left_out(offer, columns),
        *unclaimed_left_out(offer, filters),
    ]
    return Shortlist(columns, findings)


def tidied(place: Place, texts: Sequence[str]) -> Place:
    """Without what only repeats its other runs. A --run may be meant for a copy's folder."""
    place = without_failed_attempts(place, texts)
    return place if texts else without_copied_folders(place)


def one_column(place: Place, filters: Filters) -> Column:
    """The only model that fits. Its run takes the findings of the choice."""
    options = {"--run": filters.texts, "--task": filters.tasks, "--name": filters.names}
    for flag, values in options.items():
        if len(values) > 1:
            raise InputError(f"{flag} was given more often than there are runs.\nLeave one out.")
    if place.damage and not filters.texts:
        raise place.damage
    shortlist = shortlist_of([place], filters)
    if not shortlist.columns:
        tasks = listed(filters.tasks)
        raise InputError(f"{place.root} has none of the tasks {tasks}.\nChoose others with --task.")
    refuse_several(shortlist.columns)
    (column,) = named(shortlist.columns, filters.names)
    return column.noting(shortlist.findings)


def refuse_several(columns: Sequence[Column]) -> None:
    if len(columns) <= 1:
        return
    choices = menu_of_columns(columns)
    is_one_model = len({column.source.model_key for column in columns}) == 1
    all_tasks_differ = len({column.source.title for column in columns}) == len(columns)
    if is_one_model and all_tasks_differ:
        choices += "\n  --task all"
    sources = [column.source for column in columns]
    if reason := unseen_difference(columns) or "\n".join(why_apart(sources, sources)):
        choices += f"\n{reason}"
    raise InputError(f"{columns[0].root} holds {len(columns)} runs. Choose one:\n{choices}")


def every_column(places: Sequence[Place], filters: Filters, *, unpaired: bool) -> Shortlist:
    """Runs without samples are left out of a folder that has others, unless they are `unpaired`."""
    shortlist = shortlist_of(places, filters)
    columns = with_disagreeing_apart(shortlist.columns)
    findings = [*shortlist.findings, *models_left_out(places, filters)]
    logged = [column for column in columns if column.source.has_samples]
    if not unpaired and len(logged) > 1 and _places_of(logged) == _places_of(columns):
        findings += left_out_without_samples(columns, "--unpaired takes such a run")
        columns = logged
    return Shortlist(named(columns, filters.names), findings + audits_left_out(places))


def _places_of(columns: Sequence[Column]) -> set[int]:
    return {column.place_index for column in columns}
