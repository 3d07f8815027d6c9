"""A run's settings, copied from lm-eval's results file by allow-list."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timezone
from functools import lru_cache
from typing import Any

import msgspec
from msgspec.structs import replace

from mmlu_post.catalogue.variants import Task
from mmlu_post.core.ids import digest
from mmlu_post.core.run import LM_OBJECT, Settings
from mmlu_post.privacy import public_name, redact
from mmlu_post.readers.lm_eval.generation import allowed_generation, generation_settings
from mmlu_post.readers.lm_eval.model_arguments import model_settings, parse_arguments
from mmlu_post.readers.lm_eval.results_file import Results, number

_CHAT_API = re.compile(r"[a-z-]+-chat-completions|anthropic-chat|litellm(?:-chat)?")
_SEEDS = ("random", "numpy", "torch", "fewshot")


def run_settings(results: Results, tasks: Sequence[Task]) -> Settings:
    config = results.config
    names = sorted(str(task.name) for task in tasks)
    arguments = parse_arguments(config.get("model_args"))
    overrides = parse_arguments(config.get("gen_kwargs"))
    instruction = results.system_instruction
    uses_chat_template = _uses_chat_template(results)
    return replace(
        _of_model(results, arguments),
        harness_version=results.lm_eval_version,
        task=tasks[0].family,
        group_version=_version(results.versions.get(str(tasks[0].family))),
        task_versions={name: _task_version(results, name) for name in names},
        num_fewshot=_shared(_shots(results, name) for name in names),
        split=_shared(_split(results.configs.get(name, {})) for name in names) or tasks[0].split,
        chat_template=uses_chat_template,
        chat_template_sha=results.chat_template_sha or None,
        fewshot_as_multiturn=results.fewshot_as_multiturn and uses_chat_template,
        system_instruction=None if instruction is msgspec.UNSET else bool(instruction),
        system_instruction_sha=digest(instruction) if instruction else None,
        generation=generation_settings(results.configs.get(names[0]), arguments, overrides),
        generation_overrides=allowed_generation(overrides),
        limit=number(config.get("limit")),
        seeds=_seeds(config),
        batch_size=_text(config.get("batch_size")),
        date=_date(results.date),
        gpus=_gpus(str(results.pretty_env_info)),
        libraries=_libraries(str(results.pretty_env_info), str(results.transformers_version)),
        used_cache=bool(config.get("use_cache")),
    )


def _of_model(results: Results, arguments: dict[str, Any]) -> Settings:
    """What its arguments say, and what the harness found on loading it."""
    config = results.config
    given = model_settings(arguments)
    if _is_model_object(config):
        name = _text(config.get("model"))
        backend: str | None = LM_OBJECT
    else:
        name = _text(results.model_name)
        backend = _text(config.get("model"))
    dtype = _text(config.get("model_dtype"))
    return replace(
        given,
        model=given.model or name,
        backend=backend,
        revision=given.revision or _text(config.get("model_revision")),
        commit=_text(config.get("model_sha")),
        dtype=dtype.removeprefix("torch.") if dtype else given.dtype,
    )


def _is_model_object(config: dict[str, Any]) -> bool:
    """Then lm-eval logs the model's name, or else its class, where the backend's would be."""
    loaded_itself = "model_dtype" in config and config.get("model_args", "") is None
    return loaded_itself or re.search("[A-Z/]", str(config.get("model") or "")) is not None


def _seeds(config: dict[str, Any]) -> dict[str, int | None]:
    seeds = {}
    for name in _SEEDS:
        if f"{name}_seed" in config:
            seed = config[f"{name}_seed"]
            seeds[name] = seed if isinstance(seed, int) else None
    return seeds


@lru_cache(8)  # Each task of a call asks.
def _gpus(environment: str) -> str | None:
    names = re.findall(r"(?m)^GPU (?:\d+|models and configuration): (\w[\w -]{0,60})$", environment)
    counts = Counter(name for name in names if name != "Could not collect")
    return ", ".join(f"{count} × {name}" for name, count in counts.items()) or None


@lru_cache(8)
def _libraries(environment: str, transformers: str) -> str | None:
    text = f"transformers version: {transformers}\n{environment}"
    versions = re.findall(r"(?m)^(transformers|PyTorch) version: (\d[\w.+]{0,30})", text)
    return ", ".join(f"{library} {version}" for library, version in versions) or None


def _text(value: object) -> str | None:
    return public_name(str(value)) if isinstance(value, str | int) and value != "" else None


def _shared(values: Iterable[Any]) -> Any:
    known = set(values) - {None}
    if len(known) > 1:
        return "mixed"
    return known.pop() if known else None


def _version(value: object) -> str | None:
    recorded = isinstance(value, str | int | float) and value not in ("N/A", "Yaml")
    return redact(str(value)) if recorded else None


def _task_version(results: Results, task: str) -> str | None:
    # 0.4.0 lists every version as "Yaml", and has the real one in a list of metadata.
    metadata = results.configs.get(task, {}).get("metadata")
    first = metadata[0] if isinstance(metadata, list) and metadata else metadata
    in_metadata = first.get("version") if isinstance(first, dict) else None
    return _version(results.versions.get(task)) or _version(in_metadata)


def _shots(results: Results, task: str) -> int | None:
    # A group's own entry says 0 whatever its tasks used, so only tasks are asked.
    for stated in (
        results.n_shot.get(task),
        results.configs.get(task, {}).get("num_fewshot"),
        results.config.get("num_fewshot"),
    ):
        count = number(stated)
        if count is not None:
            return int(count)
    return None


def _split(config: dict[str, Any]) -> str | None:
    return _text(config.get("test_split") or config.get("validation_split"))


def _uses_chat_template(results: Results) -> bool | None:
    backend = str(results.config.get("model"))
    if results.chat_template or _CHAT_API.fullmatch(backend):
        return True
    if results.chat_template == "":
        # A server applies its own. Only 0.4.4 and 0.4.5 log this whether it was asked to or not,
        # and they have neither a version nor `unsafe_code`, which came with 0.4.8.
        first_config = next(iter(results.configs.values()), {})
        is_later = results.lm_eval_version or "unsafe_code" in first_config
        if is_later or results.fewshot_as_multiturn:
            return True
        return False if backend == "dummy" else None  # It has no template to apply.
    # SGLang logs null either way. Multiturn proves nothing: `simple_evaluate` has it on by default.
    if results.chat_template is msgspec.UNSET or backend == "sglang":
        return None
    return False


def _date(value: float | str | None) -> str | None:
    seconds = number(value)
    if seconds is None or not 0 < seconds < 1e11:
        return None
    return datetime.fromtimestamp(seconds, timezone.utc).isoformat(timespec="milliseconds")
