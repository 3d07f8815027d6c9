"""Runs that have left their logs: stored ones, and those that a caller holds."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import Any

from mmlu_post.core.grid import Grid
from mmlu_post.core.run import Run, RunInfo, Settings
from mmlu_post.errors import InputError, bad_file
from mmlu_post.io.location import Location
from mmlu_post.readers.by_task import can_be_split, sources_by_task
from mmlu_post.readers.source import IN_SUITE, KNOWN, OTHER, Source, Wanted


def check_already_read(where: object, settings: Settings, wanted: Wanted) -> None:
    """A run that has left its logs holds one metric, one filter and all its tasks."""
    for option, asked, offered in (
        ("filter", wanted.filter, settings.filter or "none"),
        ("metric", wanted.metric, settings.metric or "none"),
    ):
        if asked not in (None, offered) and not wanted.lenient:
            raise InputError(
                f"{where} holds the scores under the {option} '{offered}' only.\n"
                f"For another --{option}, audit the logs."
            )
    if wanted.tasks and len(settings.task_versions) > len(wanted.tasks):
        fix = "The margins have each subject's figures; for more, audit the logs."
        raise bad_file(where, "a run that was read before is taken whole, not by task", fix)


def source_of(
    info: RunInfo, path: Location, read: Callable[[Wanted], Run], **fields: Any
) -> Source:
    """For a run that has left its logs, to be chosen like any other.

    `fields` are further ones of the `Source`, and may overrule its standing and its title.
    """
    settings = info.settings
    defaults: dict[str, Any]
    if _is_other_task(info):
        defaults = {"standing": OTHER, "title": info.benchmark.title}
    else:
        defaults = {"standing": KNOWN, "title": settings.task or info.benchmark.title}
    return Source(
        path,
        settings,
        tasks=tuple(settings.task_versions),
        read=read,
        time=settings.date or "",
        by_task=sources_by_task if can_be_split(info) else None,
        has_text=not info.without_text,
        follows_group=info.subjects_count_alike or info.metric.kind == "reported",
        **(defaults | fields),
    )


def _is_other_task(info: RunInfo) -> bool:
    """Whether it is one of lm-eval's that has nothing to do with MMLU."""
    if info.settings.harness != "lm-eval" or info.benchmark.why_no_redux is None:
        return False
    dataset = info.dataset.name if info.dataset else ""
    return "mmlu" not in f"{info.settings.task} {info.benchmark.title} {dataset}".lower()


def in_suite(name: str, focus: str | None, *, counts: bool) -> dict[str, Any]:
    """What `source_of` takes for a run whose suite is known."""
    fields: dict[str, Any] = {"title": name, "counts": counts}
    if name != focus:
        fields["standing"] = OTHER if counts else IN_SUITE
    return fields


def loaded_sources(given: Run | Grid[Run]) -> list[Source]:
    """Of what the caller has read already."""
    if isinstance(given, Run):
        return [_loaded_source(given, Location(PurePath(repr(given))))]
    (model,) = given.models
    where = Location(PurePath(repr(model.first)))
    sources = []
    for task, run in model.runs.items():
        place = in_suite(task, given.focus, counts=task not in model.aside)
        sources.append(_loaded_source(run, where, model_key=str(where), **place))
    return sources


def _loaded_source(run: Run, where: Location, **fields: Any) -> Source:
    read = partial(_as_it_is, run)
    return source_of(run.info, where, read, has_samples=bool(run.samples), **fields)


def _as_it_is(run: Run, wanted: Wanted) -> Run:
    check_already_read(run, run.info.settings, wanted)
    return run
