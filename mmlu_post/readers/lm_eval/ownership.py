"""Work out which samples files belong to which results file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

from mmlu_post.catalogue.subjects import SIZES
from mmlu_post.catalogue.variants import Task
from mmlu_post.core.findings import Finding
from mmlu_post.core.run import Settings
from mmlu_post.io.location import Location
from mmlu_post.phrases import mended
from mmlu_post.readers.lm_eval.datasets import is_on_hub
from mmlu_post.readers.lm_eval.identify import (
    first_records,
    identify,
    known_task,
    stamp_of,
    task_in_name,
)
from mmlu_post.readers.lm_eval.model_arguments import model_settings, parse_arguments
from mmlu_post.readers.lm_eval.other_tasks import tasks_by_name
from mmlu_post.readers.lm_eval.results_file import Results
from mmlu_post.readers.lm_eval.samples_file import SamplesFile

# Through 0.4.2 a samples file's name is the model's arguments, with "=" and "/" as "__".
_OLD_SAMPLES_NAME = re.compile(
    r"(?P<arguments>[a-z_]+?__.+?)_(?:global_|leaderboard_)?m?mmlu(?:(?!__).)*\.jsonl.*"
)


@dataclass
class Call:
    """The files that one call of lm_eval wrote."""

    path: Location
    results: Results | None
    stamp: str
    arguments_in_names: str = ""
    files: list[SamplesFile] = field(default_factory=list)
    findings: tuple[Finding, ...] = ()

    @property
    def mmlu_families(self) -> set[str | None]:
        return self.results.mmlu_families if self.results else set()

    @property
    def settings_in_names(self) -> Settings:
        """With no results file, the model's name may still be in its folder's or its files'."""
        arguments = {}
        for argument in self.arguments_in_names.split(","):
            if argument:
                name, _, value = argument.partition("__")
                arguments[name] = _with_slashes(value)
        if not arguments and "__" in self.path.folder_name:
            arguments["pretrained"] = _with_slashes(self.path.folder_name)
        return model_settings(arguments)


def _with_slashes(name: str) -> str:
    return mended(name).replace("__", "/")


class _Batch(NamedTuple):
    """What the samples files of one call have in common."""

    folder: Location
    stamp: str
    arguments_in_names: str

    @classmethod
    def of(cls, path: Location) -> "_Batch":
        old_name = _OLD_SAMPLES_NAME.fullmatch(path.name)
        return cls(path.parent, stamp_of(path), old_name["arguments"] if old_name else "")


def find_calls(results: dict[Location, Results], samples: Sequence[Location]) -> list[Call]:
    """One for each results file, and one for each batch of samples, with those that none claims."""
    calls = [Call(path, content, stamp_of(path)) for path, content in results.items()]
    for call in calls:
        if call.results and call.results.samples:
            _attach_by_content(call, call.path, None, call.results.tasks, inside_results=True)
    batches: dict[_Batch, list[Location]] = defaultdict(list)
    for path in samples:
        batches[_Batch.of(path)].append(path)
    owners = _Owners(calls, batches)
    # Batches with a time go first, since they can claim their results file for certain.
    for batch in sorted(batches, key=lambda batch: not batch.stamp):
        orphans = Call(batch.folder, None, batch.stamp, batch.arguments_in_names)
        paths = batches[batch]
        if owner := owners.of(orphans, paths):
            paths = _attach_all(owner, paths)
        _attach_all(orphans, paths)
        calls.append(orphans)
    return calls


class _Owners:
    """Results files by time and place. Paths alone count, so an archive may hold the samples."""

    def __init__(self, calls: Sequence[Call], batches: Iterable[_Batch]) -> None:
        self._in_folder_at: dict[tuple[PurePath, str], list[Call]] = defaultdict(list)
        self._below_folder_at: dict[tuple[PurePath, str], list[Call]] = defaultdict(list)
        self._by_folder: dict[PurePath, list[Call]] = defaultdict(list)
        for call in calls:
            folder = call.path.path.parent
            self._in_folder_at[folder, call.stamp].append(call)
            self._below_folder_at[folder.parent, call.stamp].append(call)
            self._by_folder[folder].append(call)
        stamps = {call.stamp for call in calls}
        # In each folder, the times of samples that no results file has.
        self._unclaimed_stamps: dict[Location, set[str]] = defaultdict(set)
        for batch in batches:
            if batch.stamp and batch.stamp not in stamps:
                self._unclaimed_stamps[batch.folder].add(batch.stamp)

    def of(self, batch: Call, paths: Sequence[Location]) -> Call | None:
        """The call that goes with a batch of samples files, unless that is in doubt."""
        if batch.stamp:
            fitting = self._timed(batch.path.path, batch.stamp) or self._renamed(batch.path)
        else:
            fitting = self._for_untimed(batch.path.path, paths)
        if batch.arguments_in_names:
            # A rerun overwrites results.json, and leaves the samples of the model before it.
            fitting = [call for call in fitting if _is_same_model(call, batch)]
        if len(fitting) > 1:
            fitting = [call for call in fitting if call.mmlu_families]
        return fitting[0] if len(fitting) == 1 else None

    def _timed(self, folder: PurePath, stamp: str) -> list[Call]:
        """The nearest with this time: in the folder, in one above it, or in one next to it."""
        for above in (folder, *folder.parents):
            fitting = self._in_folder_at.get((above, stamp), [])
            if not fitting and above == folder.parent:
                next_door = self._below_folder_at.get((above, stamp), [])
                fitting = [call for call in next_door if not call.files]
            if fitting:
                return fitting
        return []

    def _renamed(self, folder: Location) -> list[Call]:
        """Results files that have lost their time, if no other batch could be their own."""
        if len(self._unclaimed_stamps[folder]) > 1:
            return []
        beside = self._by_folder.get(folder.path, [])
        return [call for call in beside if not call.files and not call.stamp]

    def _for_untimed(self, folder: PurePath, paths: Sequence[Location]) -> list[Call]:
        if beside := self._by_folder.get(folder):
            # Where only some files were renamed, the results file has claimed the others already.
            return [call for call in beside if not call.files] or beside
        if all("_eval_samples.json" in path.name for path in paths):
            return self._wandb_artifacts(folder)
        return []

    def _wandb_artifacts(self, folder: PurePath) -> list[Call]:
        """Each task's samples and the results are artifacts of their own, such as results:v3."""
        artifacts = {
            other.name: calls
            for other, calls in self._by_folder.items()
            if other.parent == folder.parent and other.name.startswith("results")
        }
        version = re.search(r"\W?v\d+$", folder.name)
        if version and (same_version := artifacts.get(f"results{version.group()}")):
            return same_version
        return [call for calls in artifacts.values() for call in calls]


def _is_same_model(call: Call, batch: Call) -> bool:
    arguments = call.results.config.get("model_args") if call.results else ""
    if re.sub(r"[/=]", "__", str(arguments)) == batch.arguments_in_names:
        return True
    # They also differ when a token was removed from one place only.
    public = model_settings(parse_arguments(arguments)).model_args
    return bool(public) and public == batch.settings_in_names.model_args


def _attach_all(call: Call, paths: Sequence[Location]) -> list[Location]:
    """Add the files to the call, and give back those of a task that it lacks."""
    listed = call.results.task_names if call.results else ()
    names = [task_in_name(path, listed) for path in paths]
    expected = call.results.tasks if call.results else tasks_by_name(list(filter(None, names)))
    foreign = []
    for path, name in zip(paths, names, strict=True):
        if name is None or name in listed or call.results is None:
            _attach(call, path, name, expected)
        elif name in call.mmlu_families:  # Named after the group: all its tasks in one file.
            _attach(call, path, None, expected)
        elif call.stamp and stamp_of(path):  # Its time vouches for it.
            _attach(call, path, name, expected)
        else:
            foreign.append(path)
    return foreign


def _attach(call: Call, path: Location, name: str | None, expected: Mapping[str, Task]) -> None:
    """`name` is the task in the file's name, and `expected` are the call's by their names alone."""
    task = None
    if name:
        task = known_task(name, call.results) or _settled(call, name)
    if task and not path.plain_name.endswith(".json"):  # Which may hold its samples by task.
        call.files.append(SamplesFile(path, {None: task}))
    else:
        _attach_by_content(call, path, name, expected, inside_results=False)


def _attach_by_content(
    call: Call,
    path: Location,
    name: str | None,
    expected: Mapping[str, Task],
    *,
    inside_results: bool,
) -> None:
    tasks: dict[str | None, Task] = {}
    for section, record in first_records(path, name, inside_results=inside_results):
        task_name = section or name
        by_name = expected.get(str(task_name))
        # Somebody's own task on a copy of MMLU only shows in its documents.
        task = _settled(call, str(task_name)) or identify(task_name, record, call.results, path)
        if task is None:
            task = by_name
        elif by_name and call.results is None and not _has_mmlus_subjects(by_name.family, expected):
            task = by_name  # Its documents only look like MMLU's.
        if task:
            tasks[section] = task
    if tasks:
        call.files.append(SamplesFile(path, tasks, inside_results))


def _settled(call: Call, name: str) -> Task | None:
    """A task on another data set of the Hub is that, whatever its documents look like."""
    results = call.results
    if results and is_on_hub(results.configs.get(name, {}).get("dataset_path")):
        return results.tasks.get(name)
    return None


def _has_mmlus_subjects(family: str | None, tasks: Mapping[str, Task]) -> bool:
    subjects = {task.subject for task in tasks.values() if task.family == family}
    return subjects <= {None, *SIZES}
