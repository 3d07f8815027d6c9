"""Fill each column with one run for each of its model's tasks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from mmlu_post.core.findings import Finding, note
from mmlu_post.core.grid import Grid, Model
from mmlu_post.core.run import default_name
from mmlu_post.io.location import Location
from mmlu_post.phrases import listed
from mmlu_post.readers.source import Source
from mmlu_post.selection.apart import differing_names
from mmlu_post.selection.chosen import Chosen
from mmlu_post.selection.columns import Column
from mmlu_post.selection.parts import joined
from mmlu_post.selection.reruns import findings_of_choice, grouped_reruns, rerun_group, when
from mmlu_post.selection.retries import execution_of
from mmlu_post.selection.rows import RowNames
from mmlu_post.selection.scorings import with_scorings
from mmlu_post.selection.sources import was_read_before
from mmlu_post.selection.tasks import narrowed


class _Filled(NamedTuple):
    model: Model[Chosen]
    focus: str | None


class _Merit(NamedTuple):
    """Of a run for a cell. An earlier field outweighs all later ones."""

    is_like_precedent: bool
    is_of_chosen_call: bool
    is_whole: bool
    has_samples: bool
    is_executed_as_asked: bool
    time: str


def grid_of(columns: Sequence[Column]) -> Grid[Chosen]:
    """The first column gives the grid its focus, and is the precedent for the others' settings."""
    rows = RowNames(columns)
    chosen_calls = {path for column in columns for path in _chosen_calls(column)}
    precedents: dict[str, Source] = {}  # The first run in each row.
    filled = []
    for column in columns:
        chosen_row = rows.of_chosen(column)
        runs = {chosen_row: column.chosen}
        for row, sources in _companions_by_row(column, rows, chosen_calls).items():
            if row != chosen_row:
                runs[row] = _best_of(sources, column, precedents.get(row))
        for row, run in runs.items():
            precedents.setdefault(row, run.source)
        filled.append(_filled(runs, chosen_row, is_focus=column.is_focus))
    models = [column.model for column in filled]
    return with_scorings(Grid(models, filled[0].focus, tuple(columns[0].asked)))


def _chosen_calls(column: Column) -> set[Location]:
    return {call.path for run in (column.source, *column.chosen.reruns) for call in run.parts}


def _companions_by_row(
    column: Column, rows: RowNames, chosen_calls: Set[Location]
) -> dict[str, list[Source]]:
    """The call that one column has chosen is no part of another."""
    its_calls = _chosen_calls(column)
    available = [
        source
        for source in column.companions
        if source.path in its_calls or source.path not in chosen_calls
    ]
    by_row = defaultdict(list)
    for run in joined(available):
        by_row[rows.of_companion(run)].append(run)
    return by_row


def _best_of(runs: Sequence[Source], column: Column, precedent: Source | None) -> Chosen:
    its_calls = {call.path for call in column.source.parts}
    # Where --run chose one kind of parallelism, that goes for the other tasks too.
    as_asked = {
        rerun_group(run)
        for run in runs
        if column.text_indexes and execution_of(run) == execution_of(column.source)
    }

    def merit(run: Source) -> _Merit:
        return _Merit(
            is_like_precedent=precedent is not None and are_asked_alike(run, precedent),
            is_of_chosen_call=run.path in its_calls,
            is_whole=not run.settings.limit,
            has_samples=run.has_samples,
            is_executed_as_asked=rerun_group(run) in as_asked,
            time=run.time,
        )

    best = max(runs, key=merit)
    settings = grouped_reruns(runs)
    reruns = next(reruns for reruns in settings if best in reruns.runs)
    findings = []
    if best.pooled or best.path not in its_calls:
        findings += findings_of_choice(reruns)
    if len(settings) > 1:
        findings.append(_which_setting(best, len(settings)))
    wanted = column.chosen.wanted._replace(
        tasks=narrowed(best, column.asked), scores_only=not best.counts
    )
    return Chosen(best, wanted, tuple(findings), column.chosen.name, reruns.pooled_with(best))


def are_asked_alike(run: Source, other: Source) -> bool:
    a, b = run.settings, other.settings
    return (
        a.num_fewshot == b.num_fewshot
        and bool(a.chat_template) == bool(b.chat_template)
        and a.generation == b.generation
        and a.limit == b.limit
    )


def _which_setting(used: Source, n_settings: int) -> Finding:
    shots, limit = used.settings.num_fewshot, used.settings.limit
    which = f"one of {when(used)}"
    if shots is not None:
        which = f"{shots}-shot {which}"
    if limit:
        which += f" (--limit {limit:g})"
    message = (
        f"{default_name(used.settings)} has {used.title} in {n_settings} settings. "
        f"Using the {which}; --task {used.title} with --run chooses another."
    )
    return note("rerun_chosen", message)


def _filled(runs: Mapping[str, Chosen], chosen_row: str, *, is_focus: bool) -> _Filled:
    """The focus comes first, and what does not count last. A model's only task is its focus."""
    aside = frozenset(row for row, run in runs.items() if not run.source.counts) - {chosen_row}
    n_counted = len(runs) - len(aside)
    focus = chosen_row if is_focus or n_counted == 1 else None
    order = sorted(runs, key=lambda row: (row != focus, row in aside, row))
    return _Filled(Model({row: runs[row] for row in order}, aside, _of_several_calls(runs)), focus)


def _of_several_calls(runs: Mapping[str, Chosen]) -> tuple[Finding, ...]:
    calls = {run.source.path for run in runs.values() if not was_read_before(run.source)}
    if len(calls) <= 1:
        return ()
    sentences = [f"The tasks come from {len(calls)} calls of lm_eval.", *_per_task_values(runs)]
    return (note("merged_calls", " ".join(sentences)),)


def _per_task_values(runs: Mapping[str, Chosen]) -> list[str]:
    """A sentence for each argument that was set task by task."""
    by_row = {
        row: run.source.kinship.per_task
        for row, run in sorted(runs.items())
        if run.source.kinship and run.source.counts
    }
    sentences = []
    for name in differing_names(list(by_row.values())):
        rows_with = defaultdict(list)
        for row, arguments in by_row.items():
            rows_with[arguments.get(name, "not set")].append(row)
        values = "; ".join(f"{value} for {listed(rows)}" for value, rows in rows_with.items())
        sentences.append(f"{name} is {values}.")
    return sentences
