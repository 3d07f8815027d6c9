"""The findings on what the places hold that is in no column."""

from collections import defaultdict
from collections.abc import Sequence

from mmlu_post.core.findings import Finding, note, warning
from mmlu_post.core.grid import Model
from mmlu_post.core.run import default_name
from mmlu_post.phrases import listed
from mmlu_post.privacy import public_path
from mmlu_post.readers.find import Place
from mmlu_post.selection.apart import why_apart
from mmlu_post.selection.chosen import Chosen
from mmlu_post.selection.columns import Column
from mmlu_post.selection.filters import Filters
from mmlu_post.selection.names import model_marks
from mmlu_post.selection.offer import Offer, under_task
from mmlu_post.selection.sources import MOST_MODELS_NAMED, model_names, sources_in, unlogged_in


def places_left_out(
    places: Sequence[Place], offer: Offer, columns: Sequence[Column], filters: Filters
) -> list[Finding]:
    with_columns = {column.place_index for column in columns}
    if len(with_columns) == len(places):
        return []
    representatives = (call for column in columns for call in column.reruns.calls)
    companion_calls = {source.path for source in offer.companions.of(representatives)}
    findings = []
    for index, place in enumerate(places):
        if index in with_columns or any(source.path in companion_calls for source in place.sources):
            continue
        fits_task = bool(offer.places[index].sources) or not filters.tasks
        flag = "--run" if filters.texts and fits_task else "--task"
        message = f"Left out {public_path(place.root.name)}: no run in it fits {flag}."
        findings.append(note("runs_left_out", message))
    return findings


def focuses_left_out(offer: Offer, columns: Sequence[Column]) -> list[Finding]:
    """Of models for which --run chose a stand-in, and no focus."""
    with_stand_in = {column.source.model_key for column in columns if not column.is_focus}
    with_focus = {column.source.model_key for column in columns if column.is_focus}
    models = with_stand_in - with_focus - {None}
    titles = dict.fromkeys(
        source.title
        for source in sources_in(offer.places)
        if source in offer.focuses and source.model_key in models
    )
    if not any(titles):
        return []
    message = f"Left out {listed(titles)}, and any task of the same call: it does not fit --run."
    return [note("tasks_left_out", message)]


def unclaimed_left_out(offer: Offer, filters: Filters) -> list[Finding]:
    """Whoever gives --run knows that it leaves things out."""
    if filters.texts or not offer.unclaimed:
        return []
    titles_of: dict[str, dict[str, None]] = defaultdict(dict)
    marks = model_marks([*offer.companions, *offer.unclaimed])
    for source in offer.unclaimed:
        name = default_name(source.settings)
        if mark := marks.get(source.model_key):
            name = f"{name} ({mark})"
        titles_of[name][source.title] = None
    runs = listed((f"{listed(titles_of[name])} of {name}" for name in titles_of), MOST_MODELS_NAMED)
    message = f"Passed over {runs}, which go with no MMLU run; --run chooses such a call."
    reasons = why_apart(offer.unclaimed, [*offer.companions, *offer.unclaimed])
    return [note("tasks_left_out", " ".join([message, *reasons]))]


def models_left_out(places: Sequence[Place], filters: Filters) -> list[Finding]:
    """Those that were never on offer. Whoever gives --run knows that it leaves things out."""
    if filters.texts:
        return []
    admitted = under_task(places, filters)
    with_task = {source.model_key for source in sources_in(admitted)}
    without_task = [
        source
        for place, kept in zip(places, admitted, strict=True)
        if kept.sources  # A place that keeps nothing has its own note.
        for source in place.sources
        if source.model_key and source.model_key not in with_task
    ]
    logged = model_names(places)
    unlogged = sources_in([unlogged_in(place, logged) for place in places])
    findings = []
    for sources, reason in (
        (without_task, "for having nothing that fits --task"),
        (unlogged, "for having only an audit or a printed table; name that to include it"),
    ):
        if names := dict.fromkeys(default_name(source.settings) for source in sources):
            message = f"Left out {listed(names, MOST_MODELS_NAMED)}, {reason}."
            findings.append(note("runs_left_out", message))
    return findings


def strangers_left_out(strangers: Sequence[Model[Chosen]]) -> list[Finding]:
    if not strangers:
        return []
    which = listed(
        f"{model.first.name or default_name(model.first.source.settings)} ({listed(model.counted)})"
        for model in strangers
    )
    message = f"Not compared, for having none of the baseline's tasks: {which}."
    return [warning("candidates_left_out", message)]


def tasks_split(columns: Sequence[Column]) -> list[Finding]:
    """Of candidates that share a name and not their tasks, and so may be meant as one."""
    task_sets = defaultdict(set)
    for column in columns:
        titles = frozenset(source.title for source in (column.source, *column.companions))
        task_sets[default_name(column.source.settings)].add(titles)
    sources = [column.source for column in columns]
    split = [source for source in sources if len(task_sets[default_name(source.settings)]) > 1]
    return [note("calls_apart", reason) for reason in why_apart(split, sources)]


def audits_left_out(places: Sequence[Place]) -> list[Finding]:
    if not any(place.holds_audits for place in places):
        return []
    message = "Earlier audits among the logs are left out; name one to include it."
    return [note("runs_left_out", message)]


def left_out_without_samples(columns: Sequence[Column], remedy: str) -> list[Finding]:
    names = [
        default_name(column.source.settings) for column in columns if not column.source.has_samples
    ]
    if not names:
        return []
    message = f"Left out {listed(names, MOST_MODELS_NAMED)}, for having no samples; {remedy}."
    return [note("runs_left_out", message)]
