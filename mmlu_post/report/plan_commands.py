"""The `lm_eval` commands that run a plan on a candidate."""

from collections import defaultdict

from mmlu_post.analysis.planning.plan import Plan
from mmlu_post.report.command import command_line, options_of

CANDIDATE, OUTPUT = "CANDIDATE", "candidates"


def plan_commands(plan: Plan, samples_file: str) -> list[str]:
    """One for each setting among the baseline's tasks."""
    tasks_by_options: dict[tuple[tuple[str, object], ...], list[str]] = defaultdict(list)
    for task in plan.tasks:
        options = options_of(task.info, model=CANDIDATE)
        # A group would run whole those of its tasks that the baseline lacks.
        names = list(task.ids) if task.ids and not task.complete else [str(options["--tasks"])]
        options |= {"--tasks": None, "--output_path": OUTPUT}
        if task.ids or not options["--limit"]:  # lm-eval refuses the two together.
            options |= {"--limit": None, "--samples": samples_file}
        tasks_by_options[tuple(options.items())] += names
    return [
        command_line(dict(options) | {"--tasks": ",".join(names)})
        for options, names in tasks_by_options.items()
    ]
