"""Choose a baseline, and the candidates to hold against it."""

from collections.abc import Sequence
from typing import NamedTuple

from mmlu_post.core.findings import Finding, note, warning
from mmlu_post.core.run import default_name
from mmlu_post.errors import InputError
from mmlu_post.phrases import listed
from mmlu_post.readers.find import Place
from mmlu_post.selection.apart import why_apart
from mmlu_post.selection.columns import Column, with_disagreeing_apart
from mmlu_post.selection.filters import Filters
from mmlu_post.selection.left_out import audits_left_out, tasks_split
from mmlu_post.selection.names import named
from mmlu_post.selection.shortlist import Shortlist, one_column, shortlist_of
from mmlu_post.selection.texts import Matcher


class Candidates(NamedTuple):
    columns: list[Column]
    findings: list[Finding]
    filters: Filters  # Those that chose them.
    left_out: Sequence[Column] = ()  # The findings warn of these.


def baseline_in(place: Place, filters: Filters, *, text_is_shared: bool) -> Column:
    """A --run that is shared with the other runs, and fits nothing here, was meant for those."""
    if not text_is_shared or Matcher(place.sources, place.root).fitting(filters.texts[0]):
        return one_column(place, filters)
    message = "The text of --run does not fit the baseline, so it chose among the other runs only."
    return one_column(place, filters._replace(texts=())).noting([note("runs_left_out", message)])


def candidates_in(places: Sequence[Place], baseline: Column, filters: Filters) -> Candidates:
    """The `filters` are those of both sides. If there is no other run, it is the baseline's own."""
    for attempt in _ever_wider(filters):
        shortlist = shortlist_of(places, attempt)
        others = _other_than(baseline, shortlist.columns, n_names=len(attempt.names))
        if not others:
            continue
        known = baseline.chosen.findings
        findings = [finding for finding in shortlist.findings if finding not in known]
        if len(others) > 1:
            findings += audits_left_out(places)
        kept = Shortlist(others, []) if attempt.tasks else _of_same_variant(baseline, others)
        staying = set(kept.columns)
        left_out = [column for column in others if column not in staying]
        findings += tasks_split(kept.columns)
        columns = named(kept.columns, attempt.names)
        return Candidates(columns, findings + kept.findings, attempt, left_out)

    if not shortlist_of(places, filters.for_others()._replace(texts=())).columns:
        tasks = listed(filters.tasks)
        raise InputError(f"No candidate has any of the tasks {tasks}.\nChoose others with --task.")
    return Candidates([baseline], [], filters.for_others())


def _ever_wider(filters: Filters) -> list[Filters]:
    """A single --run or --task that fits nothing but the baseline was meant for it alone."""
    as_given = filters.for_others()
    without_text = as_given._replace(texts=filters.texts[1:])
    without_either = without_text._replace(tasks=filters.tasks[1:])
    return [as_given, without_text, without_either]


def _other_than(baseline: Column, columns: Sequence[Column], *, n_names: int) -> list[Column]:
    # Reruns that disagree still stand for one run, if they are all that was named.
    if len(columns) == 1 and n_names <= 1 and not _is_same_run(columns[0], baseline):
        return list(columns)
    separate = with_disagreeing_apart(columns)
    return [column for column in separate if not _is_same_run(column, baseline)]


def _is_same_run(a: Column, b: Column) -> bool:
    """Not by their sources: two places that overlap each find the run anew."""
    return (
        a.source.path == b.source.path
        and a.source.settings == b.source.settings
        and a.chosen.wanted.tasks == b.chosen.wanted.tasks
    )


def _of_same_variant(baseline: Column, columns: Sequence[Column]) -> Shortlist:
    """A folder that holds runs of the baseline's focus stands for those."""
    if not baseline.is_focus:
        return Shortlist(list(columns), [])
    task, baseline_titles = baseline.source.settings.task, _titles(baseline)
    with_task = {column.place_index for column in columns if column.source.settings.task == task}

    def belongs(column: Column) -> bool:
        if column.source.settings.task == task or column.place_index not in with_task:
            return True
        return not column.is_focus and not _titles(column).isdisjoint(baseline_titles)

    kept = [column for column in columns if belongs(column)]
    left_out = [column.source for column in columns if not belongs(column)]
    if not left_out:
        return Shortlist(kept, [])
    which = listed(f"{default_name(run.settings)} ({run.settings.task})" for run in left_out)
    message = f"Not compared, being of another task than {task}: {which}."
    reasons = why_apart(left_out, [column.source for column in columns])
    return Shortlist(kept, [warning("candidates_left_out", " ".join([message, *reasons]))])


def _titles(column: Column) -> set[str]:
    return {source.title for source in (column.source, *column.companions)}
