"""The `lm_eval` commands that run a plan on a candidate."""

from collections import defaultdict
from typing import NamedTuple

from mmlu_post.analysis.planning.plan import Plan, TaskPlan
from mmlu_post.report.command import (
    TASK_FOLDER,
    command_line,
    options_of,
    remarks_on_options,
    task_names,
)

CANDIDATE, OUTPUT = "CANDIDATE", "candidates"
# Tasks that differ only in these can run in one call.
_GATHERED = ("--tasks", "--include_path", "--confirm_run_unsafe_code")


class _Part(NamedTuple):
    task: TaskPlan
    options: dict[str, object]


def plan_commands(plan: Plan, samples_file: str) -> list[str]:
    """One for each setting among the baseline's tasks, which keep their order."""
    calls: dict[str, list[_Part]] = defaultdict(list)
    for task in sorted(plan.tasks, key=_when_loaded):
        options = options_of(task.info, model=CANDIDATE) | {"--output_path": OUTPUT}
        if task.ids or not options["--limit"]:  # lm-eval refuses the two together.
            options |= {"--limit": None, "--samples": samples_file}
        setting = {flag: value for flag, value in options.items() if flag not in _GATHERED}
        calls[repr(setting)].append(_Part(task, options))
    return [command_line(_of_call(parts)) for parts in calls.values()]


def plan_remarks(plan: Plan) -> list[str]:
    """What the user must fill in, or know, for the commands to work."""
    remarks = [f"Put the model in place of {CANDIDATE}, and never add --cache_requests."]
    for task in plan.tasks:
        remarks += remarks_on_options(task.info, for_another_model=True)
    if any(task.info.loading.own_files is None for task in plan.tasks):
        remarks.append("If the baseline needed --include_path, which its logs do not tell, add it.")
    if any(f"--include_path {TASK_FOLDER}" in command for command in plan_commands(plan, "")):
        remarks.append(f"Put the folder of your task files in place of {TASK_FOLDER}.")
    return list(dict.fromkeys(remarks))


def _when_loaded(task: TaskPlan) -> tuple[str, int]:
    """The order decides how some tasks shuffle their options."""
    return task.info.settings.date or "", min(task.info.loading.places.values(), default=0)


def _of_call(parts: list[_Part]) -> dict[str, object]:
    names = [name for part in parts for name in _names(part.task)]
    folders = {part.options["--include_path"] for part in parts} - {None}
    if len(folders) > 1:  # lm-eval takes only one.
        folders = {TASK_FOLDER}
    runs_code = any(part.options["--confirm_run_unsafe_code"] for part in parts)
    return parts[0].options | {
        "--tasks": ",".join(names),
        "--include_path": next(iter(folders), None),
        "--confirm_run_unsafe_code": runs_code,
    }


def _names(task: TaskPlan) -> list[str]:
    """A group would run whole those of its tasks that the baseline has no samples of."""
    if task.ids and set(task.ids) != set(task.info.settings.task_versions):
        return list(task.ids)
    return task_names(task.info)
