"""A run of several tasks that has left its logs, as a run for each of them."""

import dataclasses
from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec.structs import replace

from mmlu_post.core.findings import note
from mmlu_post.core.run import Run, RunInfo, Settings, build_run
from mmlu_post.readers.source import OTHER, Source, Wanted


def can_be_split(info: RunInfo) -> bool:
    """Not if all that it kept is the score of its group."""
    tasks = info.settings.task_versions.keys()
    return len(tasks) > 1 and tasks == {report.task for report in info.reported}


def sources_by_task(whole: Source) -> list[Source]:
    return [
        dataclasses.replace(
            whole,
            settings=_settings_of(task, whole.settings),
            tasks=(task,),
            title=task,
            read=partial(_read_task, whole.read, task),
            standing=OTHER,
            follows_group=False,
            by_task=None,
        )
        for task in whole.tasks
    ]


def _settings_of(task: str, whole: Settings) -> Settings:
    """Those that may differ from task to task were kept of the first one only."""
    is_first = task == min(whole.task_versions)
    return replace(
        whole,
        task=task,
        task_versions={task: whole.task_versions[task]},
        group_version=None,
        num_fewshot=None if whole.num_fewshot == "mixed" else whole.num_fewshot,
        generation=whole.generation if is_first or not whole.generation else None,
    )


def _read_task(read_whole: Callable[[Wanted], Run], task: str, wanted: Wanted) -> Run:
    whole = read_whole(wanted._replace(tasks=()))
    is_of_task = np.isin(whole.samples.values("task"), [task])
    samples = whole.samples.where(is_of_task) if whole.samples else whole.samples
    run = build_run(_info_of(task, whole.info), samples).renamed(whole.name)
    strata = None if whole.plan_strata is None else whole.plan_strata[is_of_task]
    return dataclasses.replace(run, plan_strata=strata)


def _info_of(task: str, whole: RunInfo) -> RunInfo:
    message = (
        f"This task was stored as part of a total, {whole.settings.task}, and is taken by itself, "
        "as the other runs have it. For its other scores, audit its logs again."
    )
    info = replace(
        whole,
        settings=_settings_of(task, whole.settings),
        benchmark=replace(whole.benchmark, title=task),
        reported=tuple(report for report in whole.reported if report.task == task),
        reported_overall=None,
        subjects_count_alike=False,
        other_scores=(),
        templates={name: digest for name, digest in whole.templates.items() if name == task},
    )
    return info.noting(note("total_split", message))
