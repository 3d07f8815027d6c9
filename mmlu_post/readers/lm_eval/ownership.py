"""Work out which samples files belong to which results file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from mmlu_post.catalogue.subjects import SIZES
from mmlu_post.catalogue.variants import Task, stock_task
from mmlu_post.core.findings import Finding
from mmlu_post.core.run import Settings
from mmlu_post.io.location import Location
from mmlu_post.phrases import mended
from mmlu_post.readers.lm_eval.datasets import is_on_hub
from mmlu_post.readers.lm_eval.identify import first_records, identify, stamp_of, task_in_name
from mmlu_post.readers.lm_eval.model_arguments import model_settings, parse_arguments
from mmlu_post.readers.lm_eval.other_tasks import tasks_by_name
from mmlu_post.readers.lm_eval.results_file import Results
from mmlu_post.readers.lm_eval.samples_file import SamplesFile

# Through 0.4.2 a samples file's name is the model's arguments, with "=" and "/" as "__".
_OLD_SAMPLES_NAME = re.compile(
    r"([a-z_]+?__.+?)_(?:global_|leaderboard_)?m?mmlu(?:(?!__).)*\.jsonl.*"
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
        pairs = (part.partition("__") for part in self.arguments_in_names.split(",") if part)
        arguments = {name: mended(value).replace("__", "/") for name, _, value in pairs}
        if not arguments and "__" in self.path.folder_name:
            arguments = {"pretrained": mended(self.path.folder_name).replace("__", "/")}
        return model_settings(arguments)


def find_calls(results: dict[Location, Results], samples: Sequence[Location]) -> list[Call]:
    calls = [Call(path, content, stamp_of(path)) for path, content in results.items()]
    owners = _Owners(calls)
    for call in calls:
        if call.results and call.results.samples:
            _attach(call, call.path, inside_results=True)
    batches: dict[tuple[Location, str, str], list[Location]] = defaultdict(list)
    unclaimed: dict[Location, set[str]] = defaultdict(set)
    for path in samples:
        old_name, stamp = _OLD_SAMPLES_NAME.fullmatch(path.name), stamp_of(path)
        batches[path.parent, stamp, old_name[1] if old_name else ""].append(path)
        if stamp and stamp not in owners.by_stamp:
            unclaimed[path.parent].add(stamp)
    # Batches with a time go first, since they can claim their results file for certain.
    for (folder, stamp, arguments), paths in sorted(batches.items(), key=lambda b: not b[0][1]):
        orphans = Call(folder, None, stamp, arguments)
        owner = owners.of(orphans, paths, has_rivals=len(unclaimed[folder]) > 1)
        left = [path for path in paths if owner is None or not _attach(owner, path)]
        others = tasks_by_name([name for path in left if (name := task_in_name(path, []))])
        for path in left:
            _attach(orphans, path, others=others)
        calls.append(orphans)
    return calls


class _Owners:
    """Results files by time and place. Paths alone count, so an archive may hold the samples."""

    def __init__(self, calls: Sequence[Call]) -> None:
        self.by_stamp: dict[str, list[Call]] = defaultdict(list)
        self._by_folder: dict[PurePath, list[Call]] = defaultdict(list)
        for call in calls:
            self.by_stamp[call.stamp].append(call)
            self._by_folder[call.path.path.parent].append(call)

    def of(self, batch: Call, paths: Sequence[Location], *, has_rivals: bool) -> Call | None:
        """The call that goes with a batch of samples files, unless that is in doubt."""
        folder = batch.path.path
        beside = self._by_folder.get(folder, [])
        if batch.stamp:
            fitting = self._timed(folder, batch.stamp) or [
                # A renamed results file, if no other batch could be its own.
                call
                for call in beside
                if not (call.files or call.stamp or has_rivals)
            ]
        else:
            # Where only some files were renamed, the results file has claimed the others already.
            fitting = [call for call in beside if not call.files] or beside
            if not fitting and all("_eval_samples.json" in path.name for path in paths):
                fitting = self._wandb_artifacts(folder)
        if batch.arguments_in_names:
            # A rerun overwrites results.json, and leaves the samples of the model before it.
            fitting = [call for call in fitting if _is_same_model(call, batch)]
        if len(fitting) > 1:
            fitting = [call for call in fitting if call.mmlu_families]
        return fitting[0] if len(fitting) == 1 else None

    def _timed(self, folder: PurePath, stamp: str) -> list[Call]:
        timed = {call.path.path: call for call in self.by_stamp.get(stamp, [])}
        for above in (folder, *folder.parents):
            fitting = [call for path, call in timed.items() if path.parent == above]
            if not fitting and above == folder.parent:
                beside = (call for path, call in timed.items() if path.parent.parent == above)
                fitting = [call for call in beside if not call.files]
            if fitting:
                return fitting
        return []

    def _wandb_artifacts(self, folder: PurePath) -> list[Call]:
        """Each task's samples and the results are artifacts of their own, such as results:v3."""
        results = {
            other.name: calls
            for other, calls in self._by_folder.items()
            if other.parent == folder.parent and other.name.startswith("results")
        }
        version = re.search(r"\W?v\d+$", folder.name)
        same = results.get(f"results{version[0]}") if version else None
        return same or [call for calls in results.values() for call in calls]


def _is_same_model(call: Call, batch: Call) -> bool:
    arguments = call.results.config.get("model_args") if call.results else ""
    if re.sub(r"[/=]", "__", str(arguments)) == batch.arguments_in_names:
        return True
    # They also differ when a token was removed from one place only.
    public = model_settings(parse_arguments(arguments)).model_args
    return bool(public) and public == batch.settings_in_names.model_args


def _attach(
    call: Call,
    path: Location,
    *,
    inside_results: bool = False,
    others: dict[str, Task] | None = None,
) -> bool:
    """Add a file's tasks to a call. False if the file is of a task that the call lacks."""
    results = call.results
    listed = results.task_names if results else {}
    others = results.tasks if results else others or {}
    name = None if inside_results else task_in_name(path, listed)
    if name not in listed and name in call.mmlu_families:
        name = None  # Named after the group: all its tasks in one file.
    if name and results and name not in listed and not (call.stamp and stamp_of(path)):
        return False
    task = name and ((results.task(name) if results else stock_task(name)) or _settled(call, name))
    if task and not path.plain_name.endswith(".json"):  # Which may hold its samples by task.
        call.files.append(SamplesFile(path, {None: task}))
        return True
    tasks: dict[str | None, Task] = {}
    for section, record in first_records(path, name, inside_results=inside_results):
        task_name = str(section or name)
        other = others.get(task_name)
        # Somebody's own task on a copy of MMLU only shows in its documents.
        found = _settled(call, task_name) or identify(section or name, record, results, path)
        if found and other and not results and not _all_mmlus(others, other):
            found = None
        if task := found or other:
            tasks[section] = task
    if tasks:
        call.files.append(SamplesFile(path, tasks, inside_results))
    return True


def _settled(call: Call, name: str) -> Task | None:
    """A task on another data set of the Hub is that, whatever its documents look like."""
    results = call.results
    on_hub = results and is_on_hub(results.configs.get(name, {}).get("dataset_path"))
    return results.tasks.get(name) if results and on_hub else None


def _all_mmlus(tasks: dict[str, Task], one: Task) -> bool:
    return all(
        task.subject in (None, *SIZES) for task in tasks.values() if task.family == one.family
    )
