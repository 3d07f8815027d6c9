"""Questions as the HTML page lists them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mmlu_post.labels.label import ERROR_TYPES, Label
from mmlu_post.model.samples import Sample, Samples

_REPLY_EXCERPT = 300


def reading_items(
    runs: Sequence[Samples],
    probabilities: Sequence[NDArray[np.float64]],
    labels: Sequence[Label | None],
) -> list[dict[str, Any]]:
    """From one or more runs' samples of the same questions, and their picks' probabilities."""
    picks = zip(*(samples.values("pick") for samples in runs), strict=True)
    shares = zip(*(own.tolist() for own in probabilities), strict=True)
    return list(map(_item, runs[0].rows(), picks, shares, labels))


def _item(
    first: Sample, picks: Sequence[int | None], probabilities: Sequence[float], label: Label | None
) -> dict[str, Any]:
    item = {
        "subject": first.subject,
        "type": ERROR_TYPES[label.error_type] if label else "unreviewed",
        "question": (first.question or f"Question {first.question_id}").strip(),
        "choices": first.choices,
        "key": first.key,
        "picks": picks,
        "probabilities": [None if math.isnan(p) else round(p, 3) for p in probabilities],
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
