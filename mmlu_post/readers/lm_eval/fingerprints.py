"""Digests that tell whether two runs asked in the same way, without showing how."""

import re
from collections.abc import Sequence

from mmlu_post.catalogue.variants import Task
from mmlu_post.core.ids import digest
from mmlu_post.core.run import Settings
from mmlu_post.readers.lm_eval.model_arguments import parse_arguments
from mmlu_post.readers.lm_eval.results_file import Results

TEMPLATE_KEYS = ("description", "doc_to_text", "doc_to_choice", "target_delimiter", "gen_prefix")


def templates(results: Results, tasks: Sequence[Task]) -> dict[str, str]:
    """A digest of each task's prompt template, by subject so that renamed tasks compare."""
    return {
        task.subject or "": digest([config.get(key) or None for key in TEMPLATE_KEYS])
        for task in tasks
        if (config := results.configs.get(str(task.name)))
    }


def fewshot_layout(results: Results, task: Task, settings: Settings) -> str | None:
    config = results.configs.get(str(task.name))
    if not config or not settings.num_fewshot:
        return None
    fewshot = config.get("fewshot_config")
    sampler = fewshot.get("sampler") if isinstance(fewshot, dict) else None
    seed = None if sampler == "first_n" else settings.seeds.get("fewshot")
    source = digest([config.get("fewshot_split"), config.get("fewshot_delimiter")])[:4]
    turns = "multiturn" if settings.fewshot_as_multiturn else "one turn"
    return f"examples {source}, {turns}" + ("" if seed is None else f", seed {seed}")


def thinking(results: Results) -> str | None:
    arguments = parse_arguments(results.config.get("model_args"))
    steering = {
        k: str(arguments[k]) for k in ("chat_template_args", "reasoning_effort") if arguments.get(k)
    }
    return digest(steering) if steering else None


def template_thinks(results: Results) -> bool | None:
    steering = parse_arguments(results.config.get("model_args")).get("chat_template_args")
    switch = re.search(r"thinking\W+(true|false)", str(steering).lower())
    return switch[1] == "true" if switch else None
