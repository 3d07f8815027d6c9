"""A question as the HTML page lists it."""

from collections.abc import Sequence
from typing import Any

from mmlu_post.analysis.audit import pick_probability
from mmlu_post.labels.label import ERROR_TYPES, Label
from mmlu_post.model.run import Sample

_REPLY_EXCERPT = 300


def reading_item(answers: Sequence[Sample], label: Label | None) -> dict[str, Any]:
    """`answers` are one or more runs' samples of the same question."""
    first = answers[0]
    probabilities = map(pick_probability, answers)
    item = {
        "subject": first.subject,
        "type": ERROR_TYPES[label.error_type] if label else "unreviewed",
        "question": first.question.strip(),
        "choices": first.choices,
        "key": first.key,
        "picks": [answer.pick for answer in answers],
        "probabilities": [None if p is None else round(p, 3) for p in probabilities],
        "reply": first.reply and _excerpt(first.reply),
    }
    if label and label.flagged:
        item |= {
            "corrected": label.corrected_keys,
            "correction": label.correction,
            "note": label.note,
        }
    return item


def _excerpt(reply: str) -> str:
    if len(reply) <= 2 * _REPLY_EXCERPT:
        return reply
    return f"{reply[:_REPLY_EXCERPT]} […] {reply[-_REPLY_EXCERPT:]}"
