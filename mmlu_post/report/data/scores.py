"""A row for each score of each task, as `tasks.parquet` and the JSON files have them."""

from collections.abc import Iterable
from typing import NamedTuple

from mmlu_post.analysis.tasks import Scored, TaskScores
from mmlu_post.report.data.columns import Column, record_of, with_bounds
from mmlu_post.report.data.documents import Document
from mmlu_post.report.data.parquet import BOOL, INT, TEXT, TEXTS


class ScoreRow(NamedTuple):
    task: TaskScores
    scored: Scored

    @property
    def is_main(self) -> bool:
        return self.scored is self.task.main

    @property
    def shots(self) -> str | None:
        shots = self.task.info.settings.num_fewshot
        return None if shots is None else str(shots)


SCORE_COLUMNS: list[Column[ScoreRow]] = [
    Column("task", TEXT, lambda row: row.task.name),
    Column("metric", TEXT, lambda row: row.scored.metric),
    Column("filter", TEXT, lambda row: row.scored.filter),
    Column("leads", BOOL, lambda row: row.is_main),
    Column("higher_is_better", BOOL, lambda row: row.scored.about.higher_is_better),
    Column("n", INT, lambda row: row.scored.score.n or None),
    *with_bounds("value", lambda row: row.scored.score, prefix=""),
    Column("from_samples", BOOL, lambda row: row.scored.from_samples),
    Column("counts", BOOL, lambda row: row.task.counts),
    Column("complete", BOOL, lambda row: row.task.scope.complete),
    Column("unit", TEXT, lambda row: row.scored.about.unit),
    Column("shots", TEXT, lambda row: row.shots),
    Column("warnings", TEXTS, lambda row: row.task.warnings),
]


def score_rows(tasks: Iterable[TaskScores]) -> list[ScoreRow]:
    return [ScoreRow(task, scored) for task in tasks for scored in task.scores]


def score_records(tasks: Iterable[TaskScores]) -> list[Document]:
    return [record_of(SCORE_COLUMNS, row) for row in score_rows(tasks)]
