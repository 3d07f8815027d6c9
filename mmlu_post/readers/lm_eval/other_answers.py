"""Line what each question scored under another metric or filter up with a run's samples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from mmlu_post.catalogue.metrics import counts_in, is_a_length
from mmlu_post.core.samples import Samples
from mmlu_post.core.scoring import OtherAnswers
from mmlu_post.readers.lm_eval.aggregation import Rule


class Logged(Struct, gc=False, array_like=True):
    """One question under one filter."""

    subject: str
    doc_id: int | None
    question_id: str
    scores: tuple[object, ...]  # In the order of the run's metrics.


class Column(NamedTuple):
    """Where a metric is among those scores, and how it adds up."""

    metric: str
    position: int
    rule: Rule

    def rows_in(self, rows: Sequence[Logged]) -> list[Logged]:
        """Those that count in it."""
        if not is_a_length(self.metric):
            return list(rows)
        return [row for row in rows if counts_in(self.metric, row.scores[self.position])]

    def scores_in(self, rows: Sequence[Logged]) -> list[object]:
        return [row.scores[self.position] for row in rows]


def other_answers(
    logged: Sequence[Logged], column: Column, samples: Samples
) -> OtherAnswers | None:
    """None if its scores do not add up."""
    rows = column.rows_in(logged)
    rows.sort(key=lambda row: (row.subject, row.doc_id or 0, row.question_id))  # As samples are.
    questions = None
    if [row.question_id for row in rows] != samples.values("question_id"):
        rows.sort(key=lambda row: row.question_id)
        questions = np.array([int(row.question_id, 16) for row in rows], np.uint64)
    outcomes = column.rule.outcomes(column.scores_in(rows))
    return None if outcomes is None else OtherAnswers(outcomes, questions)
