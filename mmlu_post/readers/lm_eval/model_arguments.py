"""What lm-eval's `model_args` say of the model, copied by allow-list."""

import re
from collections.abc import Iterable
from typing import Any

from mmlu_post.core.ids import digest
from mmlu_post.core.run import ADAPTER_KEYS, Settings
from mmlu_post.privacy import names_secret, path_parts, public_name
from mmlu_post.readers.lm_eval.results_file import Results

MODEL_KEYS = ("pretrained", "model", "model_name", "model_id", "path", "engine")
_QUANTIZATION_KEYS = (
    *("load_in_4bit", "load_in_8bit", "bnb_4bit_quant_type", "bnb_4bit_compute_dtype"),
    *("bnb_4bit_use_double_quant", "quantization", "autogptq", "gptqmodel", "gguf_file"),
    "kv_cache_dtype",
)
_MODEL_ARGS = (
    *MODEL_KEYS,
    *ADAPTER_KEYS,
    *_QUANTIZATION_KEYS,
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
    pairs = re.split(r",(?=\s*\w+=)", arguments.strip(", ")) if isinstance(arguments, str) else []
    return {k.strip(): v.strip(" ") for k, equals, v in (p.partition("=") for p in pairs) if equals}


def model_settings(arguments: dict[str, Any]) -> Settings:
    """What the model's arguments say, which is all that an old samples file's name has."""
    allowed = {
        key: public_name(str(arguments[key]))
        for key in _MODEL_ARGS
        if isinstance(arguments.get(key), str | int | float) and arguments[key] != ""
    }
    quantization = [
        key if allowed[key].lower() == "true" else f"{key}={allowed[key]}"
        for key in _QUANTIZATION_KEYS
        if allowed.get(key, "none").lower() not in ("none", "false", "auto")
    ]
    if arguments.get("quantization_config"):
        quantization.append(f"quantization_config={digest(arguments['quantization_config'])[:6]}")
    return Settings(
        model=_first(allowed.get(key) for key in MODEL_KEYS),
        revision=allowed.get("revision"),
        dtype=allowed.get("dtype"),
        quantization=",".join(quantization) or None,
        adapter=_first(allowed.get(key) for key in ADAPTER_KEYS),
        model_args=allowed,
        shortened_model_args=tuple(key for key in allowed if path_parts(str(arguments[key]))),
        omitted_model_args=tuple(
            sorted(
                k for k in arguments if k not in _MODEL_ARGS and re.fullmatch(r"[a-z_]{1,30}", k)
            )
        ),
        further_model_args={
            key: str(value) if _HARMLESS.fullmatch(str(value)) and not names_secret(key) else None
            for key, value in sorted(arguments.items())
            if key not in _MODEL_ARGS and re.fullmatch(r"[a-z][a-z0-9_]{0,29}", key)
        },
    )


def model_folders(results: Results) -> tuple[str, ...]:
    """The folders on a local checkpoint's path, innermost first."""
    arguments = parse_arguments(results.config.get("model_args"))
    paths = (path_parts(str(arguments.get(key))) for key in (*ADAPTER_KEYS, *MODEL_KEYS))
    return tuple(part for parts in paths for part in reversed(parts))


def _first(values: Iterable[str | None]) -> str | None:
    return next(filter(None, values), None)
