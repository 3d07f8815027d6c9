"""What lm-eval's `model_args` say of the model, copied by allow-list."""

import re
from collections.abc import Sequence
from typing import Any

from mmlu_post.core.arguments import MODEL_KEYS, QUANTIZATION_KEYS
from mmlu_post.core.ids import digest
from mmlu_post.core.run import ADAPTER_KEYS, Settings
from mmlu_post.privacy import names_secret, path_parts, public_name
from mmlu_post.readers.lm_eval.results_file import Results
from mmlu_post.readers.lm_eval.telling import shown_values, telling_arguments

_MODEL_ARGS = (
    *MODEL_KEYS,
    *ADAPTER_KEYS,
    *QUANTIZATION_KEYS,
    *("revision", "subfolder", "dtype", "tokenizer", "tokenizer_backend", "use_fast_tokenizer"),
    *("add_bos_token", "max_length", "max_model_len", "max_gen_toks", "truncation", "backend"),
    *("trust_remote_code", "attn_implementation", "parallelize", "tensor_parallel_size"),
    *("data_parallel_size", "gpu_memory_utilization", "enable_thinking", "think_end_token", "seed"),
)
_HARMLESS = re.compile(r"(?i)true|false|none|-?\d{1,6}(?:\.\d{1,6})?")


def parse_arguments(arguments: object) -> dict[str, Any]:
    """`model_args` or `gen_kwargs`, which are "a=1,b=2" in some versions and a dict in others."""
    if isinstance(arguments, dict):
        return arguments
    if not isinstance(arguments, str):
        return {}
    parsed = {}
    for pair in re.split(r",(?=\s*\w+=)", arguments.strip(", ")):
        name, equals, value = pair.partition("=")
        if equals:
            parsed[name.strip()] = value.strip(" ")
    return parsed


def model_settings(arguments: dict[str, Any]) -> Settings:
    """What the model's arguments say, which is all that an old samples file's name has."""
    allowed = {
        key: public_name(str(arguments[key]))
        for key in _MODEL_ARGS
        if isinstance(arguments.get(key), str | int | float) and arguments[key] != ""
    }
    others = sorted(key for key in arguments if key not in _MODEL_ARGS)
    telling = telling_arguments(_further(arguments))
    return Settings(
        model=_first_given(allowed, MODEL_KEYS),
        revision=allowed.get("revision"),
        dtype=allowed.get("dtype"),
        quantization=_quantization(allowed, arguments.get("quantization_config")),
        adapter=_first_given(allowed, ADAPTER_KEYS),
        model_args=allowed,
        shortened_model_args=tuple(key for key in allowed if path_parts(str(arguments[key]))),
        omitted_model_args=tuple(key for key in others if re.fullmatch(r"[a-z_]{1,30}", key)),
        further_model_args={
            key: _if_harmless(key, str(arguments[key]))
            for key in others
            if re.fullmatch(r"[a-z][a-z0-9_]{0,29}", key)
        },
        further_digest=digest(telling) if telling else None,
    )


def shown_arguments(results: Results) -> dict[str, str]:
    """Those beyond the allow-list that tell models apart, as a name may show them."""
    return shown_values(_further(parse_arguments(results.config.get("model_args"))))


def _further(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if name not in _MODEL_ARGS}


def _quantization(allowed: dict[str, str], config: object) -> str | None:
    settings = []
    for key in QUANTIZATION_KEYS:
        value = allowed.get(key, "none")
        if value.lower() == "true":
            settings.append(key)
        elif value.lower() not in ("none", "false", "auto"):
            settings.append(f"{key}={value}")
    if config:
        settings.append(f"quantization_config={digest(config)[:6]}")
    return ",".join(settings) or None


def _if_harmless(key: str, value: str) -> str | None:
    return value if _HARMLESS.fullmatch(value) and not names_secret(key) else None


def _first_given(arguments: dict[str, str], keys: Sequence[str]) -> str | None:
    for key in keys:
        if arguments.get(key):
            return arguments[key]
    return None


def model_folders(results: Results) -> tuple[str, ...]:
    """The folders on a local checkpoint's path, innermost first."""
    arguments = parse_arguments(results.config.get("model_args"))
    folders: list[str] = []
    for key in (*ADAPTER_KEYS, *MODEL_KEYS):
        folders += reversed(path_parts(str(arguments.get(key))))
    return tuple(folders)
