"""Take out what a command has no use for, so that it need not be read."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

from mmlu_post.core.findings import note
from mmlu_post.core.grid import Grid, Model
from mmlu_post.core.run import default_name
from mmlu_post.errors import InputError
from mmlu_post.io.location import Location
from mmlu_post.phrases import listed
from mmlu_post.selection.chosen import Chosen
from mmlu_post.selection.columns import Column

_MOST_LISTED = 20


def with_one_task(column: Column) -> Column:
    """That is the focus. Of several tasks without one, the user must choose."""
    title = column.chosen.title
    others = sorted({source.title for source in column.companions if source.counts} - {title})
    if others and not column.is_focus:
        raise _choose_a_task(column.root, sorted([title, *others]))
    if others:
        message = f"Passed over {listed(others, 5)}; --task reads such a task."
        column = column.noting([note("tasks_left_out", message)])
    return replace(column, companions=(), asked=())


def _choose_a_task(root: Location, tasks: Sequence[str]) -> InputError:
    lines = [f"{root} holds no MMLU run. Choose one of its {len(tasks)} tasks:"]
    lines += [f"  --task {shlex.quote(task)}" for task in tasks[:_MOST_LISTED]]
    if len(tasks) > _MOST_LISTED:
        lines.append(f"  ... and {len(tasks) - _MOST_LISTED:,} more; mmlu-post runs lists them")
    return InputError("\n".join(lines))


def counted_only(grid: Grid[Chosen]) -> Grid[Chosen]:
    return grid.with_models([model.with_runs(model.counted) for model in grid.models])


def sharing_a_task(grid: Grid[Chosen]) -> tuple[Grid[Chosen], list[Model[Chosen]]]:
    """Without the candidates that have none of the baseline's tasks, unless all are such."""
    baseline, *candidates = grid.models
    sharing, strangers = [], []
    for model in candidates:
        if baseline.counted.keys().isdisjoint(model.counted):
            strangers.append(model)
        else:
            sharing.append(model)
    return (grid.with_models([baseline, *sharing]), strangers) if sharing else (grid, [])


def within_baseline(grid: Grid[Chosen]) -> Grid[Chosen]:
    """Only the tasks that count for the baseline, which is the first model."""
    tasks = grid.models[0].counted
    models = []
    for model in grid.models:
        name = model.first.name or default_name(model.first.source.settings)
        shared = {task: model.counted[task] for task in tasks if task in model.counted}
        if not shared:
            raise InputError(
                f"{name} has none of the baseline's tasks ({listed(tasks, 5)}), but "
                f"{listed(model.counted, 5)}.\nRun both on the same tasks."
            )
        findings = []
        if extra := [task for task in model.counted if task not in tasks]:
            message = f"Only {name} has {listed(extra, 5)}, not the baseline."
            findings.append(note("tasks_left_out", message))
        models.append(model.with_runs(shared, *findings))
    return grid.with_models(models)
