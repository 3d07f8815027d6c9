"""The settings with which a run generated its replies, copied by allow-list."""

import re
from typing import Any

from mmlu_post.core.ids import digest
from mmlu_post.core.run import OTHER_GENERATION_SETTINGS, Settings, oldest_harness
from mmlu_post.privacy import holds_secret, names_secret, redact
from mmlu_post.readers.lm_eval.model_arguments import parse_arguments

_GENERATION_KEYS = (
    *("until", "stop", "max_gen_toks", "max_tokens", "max_new_tokens", "max_completion_tokens"),
    *("do_sample", "temperature", "top_p", "top_k", "min_p", "num_beams", "repetition_penalty"),
    *("presence_penalty", "frequency_penalty", "seed", "reasoning_effort", "enable_thinking"),
)
_GENERATION_ARGS = (
    *("max_gen_toks", "temperature", "top_p", "reasoning_effort"),
    *("enable_thinking", "think_end_token", "chat_template_args"),
)
_NUMERIC_KEYS = ("temperature", "do_sample", "top_p", "top_k", "max_gen_toks")


def generation_settings(
    config: dict[str, Any] | None, model_args: dict[str, Any], overrides: dict[str, Any]
) -> dict[str, Any] | None:
    if config is None:
        return None
    if config.get("output_type") not in ("generate_until", None):
        return {}
    # The model's own arguments are defaults, which the task and then --gen_kwargs override.
    defaults = {key: model_args[key] for key in _GENERATION_ARGS if key in model_args}
    of_task = parse_arguments(config.get("generation_kwargs"))
    return allowed_generation(defaults | of_task | overrides)


def not_applied(
    settings: Settings, config: dict[str, Any], request: dict[str, Any]
) -> dict[str, str]:
    """By setting, where a request contradicts what the results file says of its task."""
    overrides = settings.generation_overrides
    asked = allowed_generation(parse_arguments(config.get("generation_kwargs"))) | overrides
    logged = allowed_generation(request)
    # A task that makes its own requests leaves the harness's greedy defaults out, to no effect.
    expected = set(overrides)
    if asked.get("do_sample", asked.get("temperature")):
        expected |= {"do_sample", "temperature"}
    contradictions = {}
    for key in _NUMERIC_KEYS:
        if key in logged and asked.get(key) not in (None, logged[key]):
            contradictions[key] = f"{key}={asked[key]}, where its requests have {logged[key]}"
        elif key not in logged and key in expected and asked.get(key):
            contradictions[key] = f"{key}={asked[key]}, which its requests lack"
    temperature = overrides.get("temperature")
    if temperature and _is_greedy(logged, settings):
        contradictions.setdefault(
            "temperature",
            f"temperature={temperature}, where its requests have do_sample=False and so are greedy",
        )
    return contradictions


def _is_greedy(request: dict[str, Any], settings: Settings) -> bool:
    if request.get("do_sample") is not False:
        return False
    # These backends let do_sample overrule the temperature, and servers never see it.
    is_recent_vllm = settings.backend == "vllm" and oldest_harness(settings) >= (0, 4, 13)
    return settings.backend == "hf" or is_recent_vllm


def allowed_generation(settings: dict[str, Any]) -> dict[str, Any]:
    allowed = {key: _plain(settings[key]) for key in _GENERATION_KEYS if key in settings}
    # The others may not be shown, but two runs that differ in them must still be told apart.
    others = {
        key: value
        for key, value in settings.items()
        if key not in allowed and not names_secret(key) and not holds_secret(value)
    }
    if others:
        allowed[OTHER_GENERATION_SETTINGS] = digest(others)
    return allowed


def _plain(value: object) -> Any:
    """One form for a value, whether it was logged as such or as text from the command line."""
    if isinstance(value, list):
        return [redact(str(item)) for item in value]
    if isinstance(value, str) and value.lower() in ("true", "false"):
        return value.lower() == "true"
    if isinstance(value, str) and re.fullmatch(r"-?\d{1,15}(\.\d{1,15})?", value):
        return float(value) if "." in value else int(value)
    return value if isinstance(value, int | float | None) else redact(str(value))
