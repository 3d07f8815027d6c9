"""Names that tell the runs of one report apart."""

from collections import defaultdict
from collections.abc import Sequence

from mmlu_post.analysis.pairing.checked import CheckedRun
from mmlu_post.core.grid import Model
from mmlu_post.core.naming import Facts, distinguishing_facts, fewest_marks, holds_digest
from mmlu_post.core.run import Run


def names_of_models(models: Sequence[Model[CheckedRun]]) -> list[str]:
    """By their runs of one task if they share any, since tasks have settings of their own."""
    for task in models[0].runs:
        if all(task in model.runs for model in models):
            return distinct_names([model.runs[task] for model in models])
    return distinct_names([model.first for model in models], unfit=("tasks", "variant"))


def distinct_names(runs: Sequence[CheckedRun], unfit: Sequence[str] = ("tasks",)) -> list[str]:
    """Runs of one model are named by the fewest settings that tell them apart.

    Facts that are `unfit` are not used: a run that is named after a task reads as that task.
    """
    names = [checked.info.name for checked in runs]
    namesakes: dict[str, list[int]] = defaultdict(list)
    for index, name in enumerate(names):
        namesakes[name].append(index)
    for name, group in namesakes.items():
        if len(group) > 1:
            marks = fewest_marks(_facts([runs[index].run for index in group], unfit))
            for index, mark in zip(group, marks, strict=True):
                names[index] = f"{name} ({mark})" if mark else name
    return names


def _facts(runs: Sequence[Run], unfit: Sequence[str]) -> list[Facts]:
    """For each run, what might tell it apart, the most telling first."""
    depth = max(len(run.model_folders) for run in runs)
    every_fact = distinguishing_facts(
        [run.info.settings for run in runs], [run.arguments for run in runs]
    )
    settings = [{key: facts[key] for key in facts if key not in unfit} for facts in every_fact]
    digests = {key for facts in settings for key, fact in facts.items() if holds_digest(fact)}
    obscure = {*digests, "port"}
    # A host may be private, so the call stands for it.
    opening = "base_url of " if len({run.server for run in runs} - {None}) > 1 else ""
    return [
        {
            **{f"folder {level}": _folder_at(run.model_folders, level) for level in range(depth)},
            **{key: fact for key, fact in run_settings.items() if key not in obscure},
            **{f"logs {level}": _log_folder(run, level) for level in range(2)},
            **{key: fact for key, fact in run_settings.items() if key in obscure},
            "date": opening + date[:19] if (date := run.info.settings.date) else "",
            "id": opening + run.run_id[:8],
        }
        for run, run_settings in zip(runs, settings, strict=True)
    ]


def _folder_at(folders: Sequence[str], level: int) -> str:
    return folders[level] if level < len(folders) else ""


def _log_folder(run: Run, level: int) -> str:
    """Unless it may be named after the model's path, whose owner is kept out of reports."""
    folder = _folder_at(run.log_folders, level)
    return "" if "__" in folder or "" in run.model_folders else folder
