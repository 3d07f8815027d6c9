"""What it took to load a run's tasks. lm-eval records none of these options, only their traces."""

import posixpath
import re
from collections.abc import Sequence
from typing import Any

from mmlu_post.catalogue.variants import Task
from mmlu_post.core.run import Loading
from mmlu_post.privacy import holds_secret, names_secret, public_name, redact, without_owners
from mmlu_post.readers.lm_eval.datasets import LOCAL_LOADERS, is_shipped, task_file
from mmlu_post.readers.lm_eval.model_arguments import parse_arguments
from mmlu_post.readers.lm_eval.results_file import Results

# What lm-eval and its task files put into a task's metadata themselves.
_STOCK_METADATA = {
    *("version", "config_source", "config", "description", "num_fewshot", "num_samples"),
    *("canonical_task", "task_pretty_name"),
}
_HUB_NAMES = ("tokenizer", "pretrained")
_PLAIN_FOLDER = re.compile(r"\.|\w[\w.-]*(?:/\w[\w.-]*)*")


def loading_of(results: Results, tasks: Sequence[Task]) -> Loading:
    names = [str(task.name) for task in tasks]
    configs = [results.configs.get(name, {}) for name in names]
    own_files = _are_own(configs)
    return Loading(
        places={name: results.places[name] for name in names if name in results.places},
        group=_group(results, names, own_files=bool(own_files)),
        own_files=own_files,
        folder=_folder(configs) if own_files else None,
        unsafe_code=any(config.get("unsafe_code") is True for config in configs),
        metadata=_metadata(results, configs[0]),
        shuffles=any("shuffle(" in str(config.get("process_docs")) for config in configs),
    )


def _are_own(configs: Sequence[dict[str, Any]]) -> bool | None:
    files = [file for file in map(task_file, configs) if file]
    if files:
        return not all(map(is_shipped, files))
    reads_local_files = any(config.get("dataset_path") in LOCAL_LOADERS for config in configs)
    return True if reads_local_files else None


def _group(results: Results, names: Sequence[str], *, own_files: bool) -> str | None:
    """No log tells where a group is defined. A stock one gives its tasks their names."""
    group = results.groups_by_leaves.get(frozenset(names))
    if group is None or len(names) < 2 or not re.fullmatch(r"[\w.-]+", group):
        return None
    return group if own_files or all(name.startswith(group) for name in names) else None


def _folder(configs: Sequence[dict[str, Any]]) -> str | None:
    """Only one below the working folder, and only if it names nobody."""
    files = [file.replace("\\", "/") for file in map(task_file, configs) if file]
    own_files = [posixpath.normpath(file) for file in files if not is_shipped(file)]
    folders = [posixpath.dirname(file) or "." for file in own_files]
    are_files = all(file.endswith((".yaml", ".yml")) for file in own_files)
    if not (folders and are_files and all(map(_PLAIN_FOLDER.fullmatch, folders))):
        return None
    folder = posixpath.commonpath(folders) or "."
    innermost_first = ["task file", *reversed(folder.split("/"))]
    return folder if all(without_owners(innermost_first)) and redact(folder) == folder else None


def _metadata(results: Results, config: dict[str, Any]) -> dict[str, Any]:
    """--metadata goes into every task of the call, and so do the model's arguments."""
    arguments = parse_arguments(results.config.get("model_args"))
    given = {}
    for name, value in _metadata_in(config).items():
        is_argument = name in arguments and (name not in _HUB_NAMES or value == arguments[name])
        if name in _STOCK_METADATA or is_argument or not re.fullmatch(r"\w{1,40}", name):
            continue
        if all(_metadata_in(other).get(name) == value for other in results.configs.values()):
            given[name] = value if _may_be_shown(name, value) else None
    return given


def _metadata_in(config: dict[str, Any]) -> dict[str, Any]:
    metadata = config.get("metadata")
    return metadata if isinstance(metadata, dict) else {}


def _may_be_shown(name: str, value: object) -> bool:
    if names_secret(name) or holds_secret(value):
        return False
    if isinstance(value, list):
        return all(isinstance(entry, int | float) for entry in value)
    if isinstance(value, str):
        is_hub_name = re.fullmatch(r"\w[\w.-]*(?:/\w[\w.-]*)?", value) is not None
        return name in _HUB_NAMES and is_hub_name and public_name(value) == value
    return isinstance(value, int | float)
