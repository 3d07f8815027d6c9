"""Keys that tell which calls are of one model, parts of one run, or reruns of it."""

from collections.abc import Sequence
from typing import Any

import msgspec

from mmlu_post.catalogue.variants import Task
from mmlu_post.core.ids import digest
from mmlu_post.core.run import ADAPTER_KEYS, Settings
from mmlu_post.core.scoring import Scoring
from mmlu_post.io.location import Location
from mmlu_post.privacy import names_secret
from mmlu_post.readers.lm_eval.fingerprints import TEMPLATE_KEYS, fewshot_sampler
from mmlu_post.readers.lm_eval.model_arguments import MODEL_KEYS, parse_arguments
from mmlu_post.readers.lm_eval.reports import task_reports
from mmlu_post.readers.lm_eval.results_file import Results

_PROTOCOL_KEYS = (
    *TEMPLATE_KEYS,
    *("dataset_path", "doc_to_target", "output_type", "filter_list", "metric_list", "repeats"),
    *("fewshot_split", "fewshot_delimiter"),
)
_LONGEST_INSTRUCTION = 300
_NAMING_ARGS = (*MODEL_KEYS, *ADAPTER_KEYS, "revision", "subfolder", "dtype")
_UNSET = ("none", "auto", "main", "")
# These change how fast a run goes, but not what it is.
_INCIDENTAL_ARGS = ("batch_size", "num_concurrent", "max_retries", "timeout", "device")


def rerun_key(folder: Location, results: Results, settings: Settings, tasks: Sequence[Task]) -> str:
    """Equal for runs in one folder that only repeat each other."""
    configs = []
    for name in settings.task_versions:
        config = results.configs.get(name, {})
        configs.append({key: value for key, value in config.items() if key != "metadata"})
    chosen = chosen_samples(results, settings, tasks)
    return digest([str(folder), _arguments(results), configs, chosen, repr(_lasting(settings))])


def merge_key(results: Results, settings: Settings, tasks: Sequence[Task]) -> str | None:
    """Equal for calls that differ only in their questions. None where that cannot be known."""
    if not (settings.model and results.config):
        return None
    arguments = _arguments(results)
    if "/" in settings.model:  # Each job may start a server of its own for it.
        arguments.pop("base_url", None)
    protocols = {_protocol(results.configs.get(str(task.name), {}), task) for task in tasks}
    versions = sorted(set(map(str, settings.task_versions.values())))
    shared = msgspec.structs.replace(_lasting(settings), task_versions={}, group_version=None)
    return digest([arguments, sorted(protocols), versions, tasks[0].benchmark.title, repr(shared)])


def _arguments(results: Results) -> dict[str, object]:
    return {
        name: value
        for name, value in parse_arguments(results.config.get("model_args")).items()
        if not names_secret(name) and name not in _INCIDENTAL_ARGS
    }


def _lasting(settings: Settings) -> Settings:
    """Without what may change from one call to its rerun."""
    return msgspec.structs.replace(
        settings,
        date=None,
        batch_size=None,
        gpus=None,
        libraries=None,
        omitted_model_args=(),
        further_model_args={},
        used_cache=False,
    )


def chosen_samples(results: Results, settings: Settings, tasks: Sequence[Task]) -> list[object]:
    """--samples is not recorded, but shows in the counts, and the hashes tell which were chosen."""
    if settings.limit is not None:
        return []
    scorings = results.scorings(str(tasks[0].name))
    scoring = scorings[0] if scorings else Scoring("acc", None)
    hashes: list[object] = []
    for report in task_reports(results, tasks, scoring):
        if report.n and report.size and report.n < report.size:
            hashes.append(results.task_hashes.get(report.task))
    return hashes


def _protocol(config: dict[str, Any], task: Task) -> str:
    """How a task asks and scores, less what names its subject."""
    description = str(config.get("description"))
    # A long or translated one holds the subject's own examples, or its name in other words.
    if len(description) > _LONGEST_INSTRUCTION or not description.isascii():
        description = ""
    subject = str(task.subject).replace("_", " ").lower()
    asked = [config.get(key) for key in _PROTOCOL_KEYS]
    return digest([_without(subject, description), fewshot_sampler(config), asked])


def _without(subject: str, text: str) -> str:
    """As whole words in any case. A pattern for each subject would take long to compile."""
    plain = text.lower().replace("_", " ")
    start = plain.find(subject)
    while start >= 0:
        end = start + len(subject)
        before = plain[start - 1 : start]
        after = plain[end : end + 1]
        if not before.isalpha() and not after.isalpha():
            text = text[:start] + text[end:]
            plain = plain[:start] + plain[end:]
        start = plain.find(subject, start + 1)
    return text


def model_key(results: Results, settings: Settings) -> str:
    """Equal for calls on the same weights, however they were asked."""
    arguments = _arguments(results)
    naming = {key: str(arguments.get(key)) for key in _NAMING_ARGS}
    given = {key: value for key, value in naming.items() if value.lower() not in _UNSET}
    return digest([given, settings.quantization, None if given else settings.model])
