"""What `runs` says to people, and to programs."""

import shlex
from typing import NamedTuple

from mmlu_post.analysis.inventory import Call, Inventory
from mmlu_post.analysis.tasks import TaskScores
from mmlu_post.core.run import default_name
from mmlu_post.phrases import counted, listed
from mmlu_post.report.data.columns import record_of
from mmlu_post.report.data.documents import Document, document
from mmlu_post.report.data.scores import SCORE_COLUMNS, ScoreRow
from mmlu_post.report.views.tasks import task_label
from mmlu_post.report.views.wording import with_revision

_MOST_TASKS = 12


def inventory_document(result: Inventory) -> Document:
    runs = [
        {
            "model": default_name(call.settings),
            "date": call.date,
            "shots": call.settings.num_fewshot,
            "tasks": call.names,
            "scores": [record_of(SCORE_COLUMNS, ScoreRow(task, task.main)) for task in call.tasks],
            "has_samples": call.has_samples,
            "run": call.run,
            "place": call.place,
            "path": call.path,
            "revision": call.settings.revision,
            "quantization": call.settings.quantization,
            "chat_template": call.settings.chat_template,
            "findings": call.findings,
        }
        for call in result.calls
    ]
    return document(runs=runs, confidence=result.confidence, findings=result.findings)


def inventory_headline(result: Inventory) -> str:
    models = {default_name(call.settings) for call in result.calls}
    verb = "is" if len(result.calls) == 1 else "are"
    return f"There {verb} {counted(len(result.calls), 'run')} of {counted(len(models), 'model')}."


class CallLines(NamedTuple):
    about: str
    scores: str
    choice: str  # The words that choose it.


def call_lines(call: Call) -> CallLines:
    shots_differ = call.settings.num_fewshot == "mixed"
    scores = [_score(task, with_shots=shots_differ) for task in call.tasks]
    scores += [f"{finding.task} (unreadable)" for finding in call.findings if finding.task]
    choice = f"{shlex.quote(call.place)} --run {shlex.quote(call.run)}"
    return CallLines(_about(call), listed(scores, _MOST_TASKS), choice)


def _about(call: Call) -> str:
    settings = call.settings
    name = default_name(settings)
    if call.tasks:
        name = with_revision(name, call.tasks[0].info)
    facts = [
        call.date[:16].replace("T", " ") if call.date else None,
        None if settings.num_fewshot in (None, "mixed") else f"{settings.num_fewshot}-shot",
        "chat template" if settings.chat_template else None,
        settings.quantization,
        "with samples" if call.has_samples else "no samples",
    ]
    return f"{name} ({', '.join(filter(None, facts))})"


def _score(task: TaskScores, *, with_shots: bool) -> str:
    marks = []
    if with_shots and (shots := task.info.settings.num_fewshot) is not None:
        marks.append(f"{shots}-shot")
    if not task.scope.complete:
        marks.append("planned" if task.scope.planned else "in part")
    score = f"{task_label(task.name, task.info)} {task.main.about.text(task.main.score.value)}"
    return f"{score} ({', '.join(marks)})" if marks else score
