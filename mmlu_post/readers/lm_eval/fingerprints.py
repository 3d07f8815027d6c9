"""Digests that tell whether two runs asked in the same way, without showing how."""

import re
from collections.abc import Sequence
from typing import Any

from mmlu_post.catalogue.variants import Task
from mmlu_post.core.ids import digest
from mmlu_post.core.run import Settings
from mmlu_post.readers.lm_eval.model_arguments import parse_arguments
from mmlu_post.readers.lm_eval.results_file import Results

TEMPLATE_KEYS = ("doc_to_text", "doc_to_choice", "target_delimiter", "gen_prefix")
_STEERING_ARGS = ("chat_template_args", "reasoning_effort")


def templates(results: Results, tasks: Sequence[Task]) -> dict[str, str]:
    """A digest of each task's prompt template, by subject so that renamed tasks compare."""
    digests = {}
    for task in tasks:
        if config := results.configs.get(str(task.name)):
            template = [config.get(key) or None for key in ("description", *TEMPLATE_KEYS)]
            digests[task.subject or ""] = digest(template)
    return digests


def fewshot_sampler(config: dict[str, Any]) -> object:
    fewshot = config.get("fewshot_config")
    return fewshot.get("sampler") if isinstance(fewshot, dict) else None


def fewshot_layout(results: Results, task: Task, settings: Settings) -> str | None:
    config = results.configs.get(str(task.name))
    if not config or not settings.num_fewshot:
        return None
    source = digest([config.get("fewshot_split"), config.get("fewshot_delimiter")])[:4]
    turns = "multiturn" if settings.fewshot_as_multiturn else "one turn"
    layout = f"examples {source}, {turns}"
    seed = settings.seeds.get("fewshot")
    if seed is not None and fewshot_sampler(config) != "first_n":
        layout += f", seed {seed}"
    return layout


def thinking(results: Results) -> str | None:
    arguments = parse_arguments(results.config.get("model_args"))
    steering = {key: str(arguments[key]) for key in _STEERING_ARGS if arguments.get(key)}
    return digest(steering) if steering else None


def template_thinks(results: Results) -> bool | None:
    steering = parse_arguments(results.config.get("model_args")).get("chat_template_args")
    switch = re.search(r"thinking\W+(?P<value>true|false)", str(steering).lower())
    return switch["value"] == "true" if switch else None
