"""`tasks.parquet` of several models: a row for each score of each model on each task."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mmlu_post.analysis.series import ModelScores
from mmlu_post.report.data.columns import Column, within
from mmlu_post.report.data.parquet import TEXT
from mmlu_post.report.data.scores import SCORE_COLUMNS, ScoreRow, score_rows


class ModelRow(NamedTuple):
    model: ModelScores
    score: ScoreRow


MODEL_COLUMNS: Sequence[Column[ModelRow]] = [
    Column("name", TEXT, lambda row: row.model.name),
    Column("run_id", TEXT, lambda row: row.model.run_id),
    *within(lambda row: row.score, SCORE_COLUMNS),
]


def model_rows(models: Iterable[ModelScores]) -> list[ModelRow]:
    return [ModelRow(model, row) for model in models for row in score_rows(model.tasks.values())]
