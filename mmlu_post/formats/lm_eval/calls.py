"""Work out which samples files belong to which results file, and so what runs there are."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from mmlu_post.formats.lm_eval.fingerprints import rerun_key
from mmlu_post.formats.lm_eval.identify import STAMP, first_records, identify, task_in_name
from mmlu_post.formats.lm_eval.reader import LmEvalRun
from mmlu_post.formats.lm_eval.results_file import Results, reported_accuracy
from mmlu_post.formats.lm_eval.samples_file import SamplesFile
from mmlu_post.formats.lm_eval.settings import (
    logs_hold_secret,
    model_settings,
    parse_arguments,
    run_settings,
)
from mmlu_post.formats.source import Source
from mmlu_post.io.location import Location
from mmlu_post.model.run import Settings
from mmlu_post.model.variants import Task, stock_task
from mmlu_post.phrases import mended
from mmlu_post.privacy import holds_secret

_log = logging.getLogger(__name__)

# Through 0.4.2 a samples file's name is the model's arguments, with "=" and "/" as "__".
_OLD_SAMPLES_NAME = re.compile(
    r"([a-z_]+?__.+?)_(?:global_|leaderboard_)?m?mmlu(?:(?!__).)*\.jsonl.*"
)


@dataclass
class _Invocation:
    """The files that one call of lm_eval wrote."""

    path: Location
    results: Results | None
    stamp: str
    arguments_in_names: str = ""
    files: list[SamplesFile] = field(default_factory=list)


def lm_eval_sources(
    results: dict[Location, Results], samples: Sequence[Location], *, only_logged: bool = False
) -> list[Source]:
    """One source for each MMLU variant of each call of lm_eval.

    `only_logged` is for when the user named a samples file: the other tasks are then not missing.
    """
    calls = [_Invocation(path, content, _stamp(path)) for path, content in results.items()]
    for call in calls:
        if call.results and call.results.samples:
            _attach(call, call.path, inside_results=True)
    batches: dict[tuple[Location, str, str], list[Location]] = defaultdict(list)
    for path in samples:
        old_name = _OLD_SAMPLES_NAME.fullmatch(path.name)
        batches[path.parent, _stamp(path), old_name[1] if old_name else ""].append(path)
    results_stamps = {call.stamp for call in calls}
    # Batches with a time go first, since they can claim their results file for certain.
    for (folder, stamp, arguments), paths in sorted(batches.items(), key=lambda b: not b[0][1]):
        orphans = _Invocation(folder, None, stamp, arguments)
        rivals = {s for f, s, _ in batches if f == folder and s and s not in results_stamps}
        owner = _owner(calls, orphans, has_rivals=len(rivals) > 1)
        for path in paths:
            if owner is None or not _attach(owner, path):
                _attach(orphans, path)
        calls.append(orphans)
    return [source for call in calls for source in _sources(call, only_logged=only_logged)]


def _stamp(path: Location) -> str:
    match = STAMP.search(path.name)
    return "{}T{}-{}-{}{}".format(*match.groups("")) if match else ""


def _owner(
    calls: Sequence[_Invocation], batch: _Invocation, *, has_rivals: bool
) -> _Invocation | None:
    """The call whose results file goes with a batch of samples files, unless that is in doubt."""
    free = [call for call in calls if call.results and not call.files]
    beside = [call for call in free if call.path.parent == batch.path]
    if batch.stamp:
        timed = [call for call in calls if call.results and call.stamp == batch.stamp]
        fitting = (
            [call for call in timed if call.path.parent == batch.path]
            or [call for call in timed if call.path.parent == batch.path.parent]
            or [
                call
                for call in timed
                if call.path.parent.parent == batch.path.parent and not call.files
            ]
            # A renamed results file, if no other batch could be its own.
            or [call for call in beside if not call.stamp and not has_rivals]
        )
    else:
        # Where only some files were renamed, the results file has claimed the others already.
        fitting = beside or [c for c in calls if c.results and c.path.parent == batch.path]
    if batch.arguments_in_names:
        # A rerun overwrites results.json, and leaves the samples of the model before it.
        fitting = [c for c in fitting if _is_same_model(c, batch)]
    if len(fitting) > 1:
        fitting = [call for call in fitting if _listed_tasks(call)]
    return fitting[0] if len(fitting) == 1 else None


def _is_same_model(call: _Invocation, batch: _Invocation) -> bool:
    arguments = call.results.config.get("model_args") if call.results else ""
    if re.sub(r"[/=]", "__", str(arguments)) == batch.arguments_in_names:
        return True
    # They also differ when a token was removed from one place only.
    public = model_settings(parse_arguments(arguments)).model_args
    return bool(public) and public == _settings_in_names(batch).model_args


def _listed_tasks(call: _Invocation) -> list[Task]:
    return call.results.mmlu_tasks() if call.results else []


def _attach(call: _Invocation, path: Location, *, inside_results: bool = False) -> bool:
    """Add a file's MMLU tasks to a call. False if the file is of a task that the call lacks."""
    listed = call.results.task_names() if call.results else []
    name = None if inside_results else task_in_name(path, listed)
    if name not in listed and name in (task.family for task in _listed_tasks(call)):
        name = None  # Named after the group: all its tasks in one file.
    if name and call.results and name not in listed and not (call.stamp and _stamp(path)):
        return False
    task = name and (call.results.task(name) if call.results else stock_task(name))
    if task:
        call.files.append(SamplesFile(path, {None: task}))
        return True
    tasks: dict[str | None, Task] = {}
    for section, record in first_records(path, name, inside_results=inside_results):
        if task := identify(section or name, record, call.results, path):
            tasks[section] = task
    if tasks:
        call.files.append(SamplesFile(path, tasks, inside_results))
    elif name is None and _listed_tasks(call):
        _log.warning("Skipped %s: its first sample is not one of MMLU's.", path)
    return True


def _sources(call: _Invocation, *, only_logged: bool) -> Iterator[Source]:
    families: dict[tuple[str | None, str], dict[str | None, Task]] = defaultdict(dict)
    logged = [task for file in call.files for task in file.tasks.values()]
    listed = _listed_tasks(call)
    if only_logged:
        unplaced = {task.family for task in logged if task.name is None}
        listed = [task for task in listed if task.family in unplaced]
    for task in [*listed, *logged]:
        families[task.family, task.benchmark.title].setdefault(task.name, task)
    for (family, title), by_name in families.items():
        named = sorted(name for name in by_name if name)
        tasks = tuple(by_name[name] for name in named) or tuple(by_name.values())
        files = []
        for file in call.files:
            own = {
                section: task
                for section, task in file.tasks.items()
                if (task.family, task.benchmark.title) == (family, title)
            }
            if own:
                files.append(file._replace(tasks=own))
        yield _source(call, tasks, tuple(files), tuple(named))


def _source(
    call: _Invocation,
    tasks: tuple[Task, ...],
    files: tuple[SamplesFile, ...],
    names: tuple[str, ...],
) -> Source:
    results = call.results if tasks[0].family else None
    secret = any(holds_secret(file.path.name) for file in files)
    reruns = reported = None
    if results:
        settings = run_settings(results, tasks)
        secret |= logs_hold_secret(results)
        reruns = rerun_key(call.path.parent, results, settings, tasks)
        reported = reported_accuracy(results, tasks)
    else:
        settings = replace(_settings_in_names(call), task=tasks[0].family, split=tasks[0].split)
    run = LmEvalRun(call.path, results, tasks, files, settings, secret)
    logs = tuple(file.path for file in files)
    time = call.stamp or settings.date or ""
    return Source(call.path, settings, names, bool(files), run.read, time, reruns, reported, logs)


def _settings_in_names(call: _Invocation) -> Settings:
    """With no results file, the model's name may still be in its folder's name or its files'."""
    pairs = (part.partition("__") for part in call.arguments_in_names.split(",") if part)
    arguments = {name: mended(value).replace("__", "/") for name, _, value in pairs}
    if not arguments and "__" in call.path.folder_name:
        arguments = {"pretrained": mended(call.path.folder_name).replace("__", "/")}
    return model_settings(arguments)
