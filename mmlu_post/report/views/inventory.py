"""What `runs` says to people, and to programs."""

import shlex

from mmlu_post.analysis.inventory import Call, Inventory
from mmlu_post.core.run import default_name
from mmlu_post.phrases import counted, listed
from mmlu_post.report.data.documents import Document, document
from mmlu_post.report.data.scores import score_records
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
            "scores": [row for row in score_records(call.tasks) if row["leads"]],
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


def call_lines(call: Call) -> tuple[str, str, str]:
    """What it is, its scores, and the words that choose it."""
    s = call.settings
    name = with_revision(default_name(s), call.tasks[0].info) if call.tasks else default_name(s)
    facts = [
        call.date and call.date[:16].replace("T", " "),
        None if s.num_fewshot in (None, "mixed") else f"{s.num_fewshot}-shot",
        "chat template" if s.chat_template else None,
        s.quantization,
        "with samples" if call.has_samples else "no samples",
    ]
    scores = []
    for task in call.tasks:
        shots = task.info.settings.num_fewshot if s.num_fewshot == "mixed" else None
        marks = [f"{shots}-shot"] * (shots is not None)
        marks += ["planned" if task.scope.planned else "in part"] * (not task.scope.complete)
        value = task.main.about.text(task.main.score.value)
        scores.append(
            f"{task_label(task.name, task.info)} {value}" + f" ({', '.join(marks)})" * bool(marks)
        )
    scores += [f"{finding.task} (unreadable)" for finding in call.findings if finding.task]
    choice = f"{shlex.quote(call.place)} --run {shlex.quote(call.run)}"
    return f"{name} ({', '.join(filter(None, facts))})", listed(scores, _MOST_TASKS), choice
