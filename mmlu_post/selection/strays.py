"""A folder's odd calls, which must not stand in the way of ranking the rest."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from mmlu_post.core.findings import Finding, note
from mmlu_post.core.run import default_name
from mmlu_post.phrases import listed
from mmlu_post.readers.find import Place
from mmlu_post.selection.columns import Column
from mmlu_post.selection.models import focuses_among, model_of
from mmlu_post.selection.reruns import when
from mmlu_post.selection.shortlist import Shortlist
from mmlu_post.selection.sources import MOST_MODELS_NAMED, sources_in

_ANY_FOCUS = ""  # Focuses stand against each other, whatever their tasks are called.


class _Asking(NamedTuple):
    """What must agree for runs to be ranked together."""

    task: str | None
    shots: int | str | None
    chat_template: bool
    limit: float | None

    @classmethod
    def of(cls, column: Column) -> "_Asking":
        settings = column.source.settings
        return cls(
            settings.task, settings.num_fewshot, bool(settings.chat_template), settings.limit
        )


def is_focus_rare(places: Sequence[Place]) -> bool:
    """Whether at most half of the models have one. It then does not decide who is ranked."""
    sources = sources_in(places)
    with_focus = set(map(model_of, focuses_among(sources, one_a_model=False)))
    return 2 * len(with_focus) <= len(set(map(model_of, sources)))


def without_strays(columns: Sequence[Column]) -> Shortlist:
    on_one_task = _on_commonest_task(columns)
    asked_alike = _in_commonest_setting(on_one_task.columns)
    return Shortlist(asked_alike.columns, on_one_task.findings + asked_alike.findings)


def _on_commonest_task(columns: Sequence[Column]) -> Shortlist:
    tasks_of = {column: _tasks(column) for column in columns}
    n_columns = Counter(task for tasks in tasks_of.values() for task in tasks)
    task = min(n_columns, key=lambda task: (-n_columns[task], task), default=_ANY_FOCUS)
    if not 1 < n_columns[task] < len(columns):
        return Shortlist(list(columns), [])
    kept = [column for column in columns if task in tasks_of[column]]
    strays = [column for column in columns if task not in tasks_of[column]]
    reason = f"for having no {task or kept[0].source.title}, which the others have"
    return Shortlist(kept, [_left_out(strays, reason)])


def _tasks(column: Column) -> set[str]:
    runs = [source for source in (column.source, *column.companions) if source.counts]
    tasks = {task for run in runs for task in (run.title, *run.tasks) if task}
    return tasks | {_ANY_FOCUS} if column.is_focus else tasks


def _in_commonest_setting(columns: Sequence[Column]) -> Shortlist:
    """Only a model that is ranked anyway loses a run, and only one that was not named by itself."""
    n_columns = Counter(map(_Asking.of, columns))
    usual = max(n_columns, key=n_columns.__getitem__, default=None)
    ranked = {model_of(column.source) for column in columns if _Asking.of(column) == usual}
    if usual is None or len(ranked) < 2 or 2 * n_columns[usual] <= len(columns):
        return Shortlist(list(columns), [])
    n_in_place = Counter(column.place_index for column in columns)
    kept, strays = [], []
    for column in columns:
        is_spare = model_of(column.source) in ranked and n_in_place[column.place_index] > 1
        if is_spare and _Asking.of(column) != usual:
            strays.append(column)
        else:
            kept.append(column)
    if not strays:
        return Shortlist(kept, [])
    return Shortlist(kept, [_left_out(strays, "for being asked in another way than the others")])


def _left_out(strays: Sequence[Column], reason: str) -> Finding:
    runs = (
        f"{source.title} of {default_name(source.settings)} ({when(source)})"
        for source in (column.source for column in strays)
    )
    message = f"Left out {listed(runs, MOST_MODELS_NAMED)}, {reason}; --run chooses such a run."
    return note("runs_left_out", message)
