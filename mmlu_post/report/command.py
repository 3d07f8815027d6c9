"""The `lm_eval` command that repeats a run."""

import json
import shlex
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mmlu_post.catalogue.shuffling import shuffles_options
from mmlu_post.catalogue.variants import CORRECTED_TASK, stock_task
from mmlu_post.core.run import (
    ADAPTER_KEYS,
    LM_OBJECT,
    OTHER_GENERATION_SETTINGS,
    RunInfo,
    Settings,
    oldest_harness,
)
from mmlu_post.phrases import listed
from mmlu_post.report.escape import printable

_OF_THE_WEIGHTS = ("pretrained", "model", "revision", "subfolder", "tokenizer", *ADAPTER_KEYS)
TASK_FOLDER = "TASK_FOLDER"
_OUR_TASKS = ("mmlu_sample", CORRECTED_TASK)
_DEFAULT_SEEDS = [0, 1234, 1234, 1234]


class Command(NamedTuple):
    text: str  # Empty if the logs do not allow one.
    remarks: list[str]


def repeat_command(info: RunInfo, *, complete: bool) -> Command:
    settings = info.settings
    if settings.harness != "lm-eval":
        return Command("", ["The run was not made with lm-eval, so no lm_eval command repeats it."])
    if settings.task == "hendrycksTest":
        return Command("", ["The run was made with lm-eval 0.3, whose tasks 0.4 no longer has."])
    if settings.backend == LM_OBJECT:
        return Command("", ["The run was made from Python, on a model that was already loaded."])
    if settings.backend is None or not settings.task_versions:
        return Command("", ["The logs do not record enough to repeat the run."])
    remarks = [*remarks_on_options(info), *_remarks_on_tasks(info, complete=complete)]
    if info.dataset and any(finding.code == "other_dataset" for finding in info.findings):
        remarks.append(f"Point the tasks at the data set {info.dataset.name}, as the run did.")
    if info.pool:
        remarks.append(f"The score is the mean of {len(info.pool.scores)} such runs.")
    return Command(command_line(options_of(info)), remarks)


def options_of(info: RunInfo, model: str | None = None) -> dict[str, object]:
    """With a `model`, for that one in place of the run's own weights."""
    settings = info.settings
    seeds = list(settings.seeds.values())
    return {
        "--model": "hf" if settings.backend in (None, LM_OBJECT) else settings.backend,
        "--model_args": _model_arguments(settings, model),
        "--tasks": ",".join(task_names(info)),
        "--include_path": _task_folder(info),
        "--metadata": _metadata(info),
        "--confirm_run_unsafe_code": info.loading.unsafe_code,
        "--num_fewshot": settings.num_fewshot if isinstance(settings.num_fewshot, int) else None,
        "--apply_chat_template": settings.chat_template and oldest_harness(settings) >= (0, 4, 3),
        "--fewshot_as_multiturn": _multiturn(settings),
        "--system_instruction": "SYSTEM_INSTRUCTION" if settings.system_instruction else None,
        "--gen_kwargs": _generation(settings),
        "--limit": settings.limit and f"{settings.limit:g}",
        "--samples": None,
        "--seed": ",".join(map(str, seeds)) if seeds != _DEFAULT_SEEDS else None,
        "--batch_size": settings.batch_size if settings.batch_size != "1" else None,
        "--predict_only": settings.scored_by == "mmlu-post",
        "--log_samples": True,
        "--output_path": "results",
    }


def task_names(info: RunInfo) -> list[str]:
    """For --tasks, in the run's order."""
    settings, loading = info.settings, info.loading
    if len(settings.task_versions) == info.benchmark.n_subjects and _is_stock(settings):
        return [str(settings.task)]
    if loading.group:
        return [loading.group]
    return sorted(settings.task_versions, key=lambda name: loading.places.get(name, 0))


def _task_folder(info: RunInfo) -> str | None:
    if info.loading.own_files or info.settings.task in _OUR_TASKS:
        return info.loading.folder or TASK_FOLDER
    return None


def _metadata(info: RunInfo) -> str | None:
    metadata = info.loading.metadata
    shown = {name: name.upper() if value is None else value for name, value in metadata.items()}
    return json.dumps(shown) if shown else None


def _model_arguments(settings: Settings, model: str | None) -> str:
    further = settings.further_model_args.items()
    arguments = settings.model_args | {name: value for name, value in further if value is not None}
    if settings.commit and _can_pin(settings):  # A branch moves; the commit does not.
        arguments["revision"] = settings.commit
    if model:
        key = "model" if "model" in arguments and "pretrained" not in arguments else "pretrained"
        kept = {name: value for name, value in arguments.items() if name not in _OF_THE_WEIGHTS}
        arguments = {key: model} | kept
    return ",".join(f"{name}={value}" for name, value in arguments.items())


def command_line(options: Mapping[str, object]) -> str:
    words = [
        flag if value is True else f"{flag} {shlex.quote(printable(str(value)))}"
        for flag, value in options.items()
        if value is not None and value is not False and value != ""
    ]
    # The metric that runs a model's code asks for a consent of its own.
    consent = ["HF_ALLOW_CODE_EVAL=1"] if options.get("--confirm_run_unsafe_code") else []
    return _wrapped([*consent, "lm_eval", *words])


def _is_stock(settings: Settings) -> bool:
    return all(map(stock_task, settings.task_versions)) and settings.task not in _OUR_TASKS


def _can_pin(settings: Settings) -> bool:
    """lm-eval asks for the same revision of an adapter, a delta and a tokenizer, which lack it."""
    arguments = settings.model_args
    shares_revision = settings.adapter or arguments.get("tokenizer") not in (None, settings.model)
    return "pretrained" in arguments and not shares_revision


def remarks_on_options(info: RunInfo, *, for_another_model: bool = False) -> Iterator[str]:
    """What `options_of` could not say, and what stands in for it."""
    settings = info.settings
    if settings.commit and not _can_pin(settings) and not for_another_model:
        yield f"The model was at commit {settings.commit}."
    further = settings.args_outside_ids
    if names := listed((name for name in further if further[name] is None), 9):
        yield f"Model arguments that may be private are left out: {names}."
    replaced = _OF_THE_WEIGHTS if for_another_model else ()
    if shortened := [name for name in settings.shortened_model_args if name not in replaced]:
        yield f"Local paths are cut to their tails in {listed(shortened, 9)}."
    overrides = settings.generation_overrides
    too_rich = any(map(_needs_json, overrides.values())) and not _takes_json(settings)
    if OTHER_GENERATION_SETTINGS in overrides or too_rich:
        yield "Some generation settings are left out."
    unknown = {
        "--apply_chat_template": settings.chat_template is None,
        "--system_instruction": settings.system_instruction is None,
    }
    flags = listed(flag for flag, is_unknown in unknown.items() if is_unknown)
    if flags and oldest_harness(settings) >= (0, 4, 3):
        yield f"The logs do not record {flags}. Add what the run used."
    if settings.system_instruction:
        yield "Put the run's system instruction in place of SYSTEM_INSTRUCTION."
    if private := [name.upper() for name, value in info.loading.metadata.items() if value is None]:
        yield f"In --metadata, put the run's values in place of {listed(private, 9)}."
    if info.loading.unsafe_code:
        yield "lm-eval will run code that the model writes, so use a sandbox."


def _remarks_on_tasks(info: RunInfo, *, complete: bool) -> Iterator[str]:
    settings, own_files = info.settings, info.loading.own_files
    if _task_folder(info) == TASK_FOLDER:
        yield f"Put the folder of the run's task files in place of {TASK_FOLDER}."
    elif not own_files and (own_files is False or _is_stock(settings)):
        # People edit the task files in place.
        version = settings.harness_version or "as the run had it"
        yield f"The command assumes lm-eval {version}, with its task files unedited."
    else:
        yield "The command needs the definitions of these tasks, as the run had them."
    if shuffles_options(info):
        yield "The order of the options depends on the tasks that the run loaded before this one."
    if not complete and not settings.limit:
        yield "If the run chose questions with --samples, the logs do not record it."


def _multiturn(settings: Settings) -> bool | str:
    if not (settings.chat_template and settings.num_fewshot):
        return False
    if settings.fewshot_as_multiturn:
        return True
    # From 0.4.10 it is on by default, so "off" must be spelled out. Before, it takes no value.
    return "false" if oldest_harness(settings) >= (0, 4, 10) else False


def _generation(settings: Settings) -> str:
    overrides = settings.generation_overrides
    shown = {name: value for name, value in overrides.items() if name != OTHER_GENERATION_SETTINGS}
    if any(map(_needs_json, shown.values())) and _takes_json(settings):
        return json.dumps(shown)
    return ",".join(f"{k}={v}" for k, v in shown.items() if not _needs_json(v))


def _needs_json(value: object) -> bool:
    """In "a=1,b=2" there is no way to write a list, a comma or a line break."""
    return isinstance(value, list) or "," in str(value) or printable(str(value)) != str(value)


def _takes_json(settings: Settings) -> bool:
    return oldest_harness(settings) >= (0, 4, 9)


def _wrapped(words: list[str], width: int = 76) -> str:
    lines = [words[0]]
    for word in words[1:]:
        if len(lines[-1]) + len(word) < width:
            lines[-1] += f" {word}"
        else:
            lines.append(f"  {word}")
    return " \\\n".join(lines)
