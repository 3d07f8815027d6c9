"""Keys that tell which calls are of one model, parts of one run, or reruns of it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from mmlu_post.catalogue.variants import Task
from mmlu_post.core.arguments import (
    MODEL_KEYS,
    can_tell_models_apart,
    lasting,
    may_vary_by_task,
    usual_dtype,
)
from mmlu_post.core.ids import digest
from mmlu_post.core.run import Settings
from mmlu_post.core.scoring import Scoring
from mmlu_post.io.location import Location
from mmlu_post.readers.lm_eval.fingerprints import TEMPLATE_KEYS, fewshot_sampler
from mmlu_post.readers.lm_eval.model_arguments import parse_arguments
from mmlu_post.readers.lm_eval.reports import task_reports
from mmlu_post.readers.lm_eval.results_file import Results
from mmlu_post.readers.lm_eval.telling import (
    SERVER,
    digests_by_name,
    lasting_arguments,
    shown_values,
    telling_arguments,
)
from mmlu_post.readers.source import Kinship

_PROTOCOL_KEYS = (
    *TEMPLATE_KEYS,
    *("dataset_path", "doc_to_target", "output_type", "filter_list", "metric_list", "repeats"),
    *("fewshot_split", "fewshot_delimiter"),
)
_LONGEST_INSTRUCTION = 300


class CallKeys(NamedTuple):
    model: str  # Equal for calls on the same model, however they were asked.
    rerun: str  # Equal for runs in one folder that only repeat each other.
    kinship: Kinship


def call_keys(
    folder: Location, results: Results, settings: Settings, tasks: Sequence[Task]
) -> CallKeys:
    telling = telling_arguments(_given(results))
    per_task = {name: value for name, value in telling.items() if may_vary_by_task(name, value)}
    of_suite = {name: value for name, value in telling.items() if name not in per_task}
    arguments = _arguments(results, settings)
    execution = {name: value for name, value in arguments.items() if _is_of_execution(name)}
    others = {name: value for name, value in arguments.items() if name not in execution}
    kinship = Kinship(
        suite_key=_model_key(of_suite, settings),
        work_key=digest([str(folder), others, _work(results, settings, tasks)]),
        per_task=shown_values(per_task),
        execution=digests_by_name(execution),
        telling=digests_by_name(telling),
    )
    return CallKeys(_model_key(telling, settings), digest([kinship.work_key, execution]), kinship)


def _is_of_execution(name: str) -> bool:
    outer_name, _, _ = name.partition(".")
    return name != "seed" and not can_tell_models_apart(outer_name)


def _work(results: Results, settings: Settings, tasks: Sequence[Task]) -> list[object]:
    """What was asked and how, less the model's arguments, which have many spellings."""
    configs = []
    for name in settings.task_versions:
        config = results.configs.get(name, {})
        configs.append({key: value for key, value in config.items() if key != "metadata"})
    chosen = chosen_samples(results, settings, tasks)
    without_arguments = msgspec.structs.replace(
        lasting(settings),
        model_args={},
        further_model_args={},
        shortened_model_args=(),
        dtype=settings.dtype and usual_dtype(settings.dtype),
    )
    return [configs, chosen, repr(without_arguments)]


def merge_key(results: Results, settings: Settings, tasks: Sequence[Task]) -> str | None:
    """Equal for calls that differ only in their questions. None where that cannot be known."""
    if not (settings.model and results.config):
        return None
    arguments = _arguments(results, settings)
    protocols = {_protocol(results.configs.get(str(task.name), {}), task) for task in tasks}
    versions = sorted(set(map(str, settings.task_versions.values())))
    shared = msgspec.structs.replace(lasting(settings), task_versions={}, group_version=None)
    return digest([arguments, sorted(protocols), versions, tasks[0].benchmark.title, repr(shared)])


def _arguments(results: Results, settings: Settings) -> dict[str, str]:
    arguments = lasting_arguments(_given(results))
    # Each job may start a server of its own. Under a vaguer name, two may serve two models.
    if "/" in str(settings.model):
        arguments.pop(SERVER, None)
    return arguments


def _given(results: Results) -> dict[str, Any]:
    return parse_arguments(results.config.get("model_args"))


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


def _model_key(arguments: Mapping[str, str], settings: Settings) -> str:
    is_named = not arguments.keys().isdisjoint(MODEL_KEYS)
    return digest([arguments, None if is_named else settings.model])


def server_key(results: Results) -> str | None:
    address = _given(results).get(SERVER)
    return digest(address) if address else None
