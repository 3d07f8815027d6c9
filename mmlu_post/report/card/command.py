"""The `lm_eval` command that repeats a run."""

import json
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from mmlu_post.model.run import LM_OBJECT, OTHER_GENERATION_SETTINGS, RunInfo, Settings
from mmlu_post.model.variants import stock_task
from mmlu_post.phrases import listed
from mmlu_post.report.escape import printable

_DEFAULT_SEEDS = [0, 1234, 1234, 1234]


class Command(NamedTuple):
    text: str  # Empty if the logs do not allow one.
    remarks: list[str]


def repeat_command(info: RunInfo, *, complete: bool) -> Command:
    s = info.settings
    if s.harness != "lm-eval":
        return Command("", ["The run was made with HELM, so no lm_eval command repeats it."])
    if s.task == "hendrycksTest":
        return Command("", ["The run was made with lm-eval 0.3, whose tasks 0.4 no longer has."])
    if s.backend == LM_OBJECT:
        return Command("", ["The run was made from Python, on a model that was already loaded."])
    if s.backend is None or not s.task_versions:
        return Command("", ["The logs do not record enough to repeat the run."])
    whole_group = len(s.task_versions) == info.benchmark.n_subjects
    stock = all(stock_task(name) for name in s.task_versions) and s.task != "mmlu_sample"
    arguments = dict(s.model_args)
    if s.commit and "pretrained" in arguments:  # A branch moves; the commit does not.
        arguments["revision"] = s.commit
    seeds = list(s.seeds.values())
    options: dict[str, object] = {
        "--model": s.backend,
        "--model_args": ",".join(f"{name}={value}" for name, value in arguments.items()),
        "--tasks": s.task if whole_group and stock else ",".join(s.task_versions),
        "--num_fewshot": s.num_fewshot if isinstance(s.num_fewshot, int) else None,
        "--apply_chat_template": s.chat_template,
        "--fewshot_as_multiturn": _multiturn(s),
        "--system_instruction": "SYSTEM_INSTRUCTION" if s.system_instruction else None,
        "--gen_kwargs": _generation(s.generation_overrides),
        "--limit": s.limit and f"{s.limit:g}",
        "--seed": ",".join(map(str, seeds)) if seeds != _DEFAULT_SEEDS else None,
        "--batch_size": s.batch_size if s.batch_size != "1" else None,
        "--predict_only": s.scored_by == "mmlu-post",
        "--log_samples": True,
        "--output_path": "results",
    }
    words = [
        flag if value is True else f"{flag} {shlex.quote(printable(str(value)))}"
        for flag, value in options.items()
        if value is not None and value is not False and value != ""
    ]
    return Command(_wrapped(["lm_eval", *words]), list(_remarks(s, stock=stock, complete=complete)))


def _remarks(settings: Settings, *, stock: bool, complete: bool) -> Iterator[str]:
    if settings.omitted_model_args:
        names = listed(settings.omitted_model_args, 9)
        yield f"Model arguments that may be private are left out: {names}."
    if settings.shortened_model_args:
        yield f"Local paths are cut to their tails in {listed(settings.shortened_model_args, 9)}."
    if OTHER_GENERATION_SETTINGS in settings.generation_overrides:
        yield "Some generation settings are left out."
    if settings.system_instruction:
        yield "Put the run's system instruction in place of SYSTEM_INSTRUCTION."
    if stock:  # Only the names say so, and people edit the task files in place.
        version = settings.harness_version or "as the run had it"
        yield f"The command assumes lm-eval {version}, with its task files unedited."
    else:
        yield "The tasks are not lm-eval's own, so their definitions are needed too."
    if not complete and not settings.limit:
        yield "If the run chose questions with --samples, the logs do not record it."


def _multiturn(settings: Settings) -> bool | str:
    if settings.chat_template and settings.num_fewshot:
        # From 0.4.10 it is on by default, so "off" must be spelled out.
        return settings.fewshot_as_multiturn or "false"
    return False


def _generation(overrides: dict[str, Any]) -> str:
    shown = {name: value for name, value in overrides.items() if name != OTHER_GENERATION_SETTINGS}
    if any(isinstance(value, list) for value in shown.values()):
        return json.dumps(shown)
    return ",".join(f"{name}={value}" for name, value in shown.items())


def _wrapped(words: list[str], width: int = 76) -> str:
    lines = [words[0]]
    for word in words[1:]:
        if len(lines[-1]) + len(word) < width:
            lines[-1] += f" {word}"
        else:
            lines.append(f"  {word}")
    return " \\\n".join(lines)
