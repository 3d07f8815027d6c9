"""A trend's JSON and tables. All but `tasks` and `suite` are about the focus."""

from typing import NamedTuple

from mmlu_post.analysis.trend.checkpoints import Checkpoint
from mmlu_post.analysis.trend.result import TrendResult
from mmlu_post.analysis.trend.task import TaskTrend
from mmlu_post.report.data.columns import Column, record_of, table_of_rows, with_bounds, within
from mmlu_post.report.data.documents import Document, document, paired_runs, pairing_fields
from mmlu_post.report.data.parquet import BOOL, FLOAT, INT, TEXT, with_provenance
from mmlu_post.report.data.tables import ACCURACY, Tables, paired_provenance
from mmlu_post.report.data.tasks import MODEL_COLUMNS, ModelRow, model_rows

_CHECKPOINTS: list[Column[Checkpoint]] = [
    Column("name", TEXT, lambda point: point.name),
    Column("run_id", TEXT, lambda point: point.info.run_id),
    Column("step", INT, lambda point: point.stage.step),
    *within(lambda point: point.score, ACCURACY),
    *with_bounds("key_probability", lambda point: point.key_probability),
    Column("as_good_as_best", BOOL, lambda point: point.as_good_as_best),
    Column("void", BOOL, lambda point: point.void),
    Column("p_holm", FLOAT, lambda point: point.p_holm),
    Column("seed", TEXT, lambda point: point.stage.seed),
    Column("n", INT, lambda point: point.score.n),
    *within(lambda point: point.adjusted, ACCURACY, "adjusted_"),
]


class _TaskRow(NamedTuple):
    scores: ModelRow
    step: int


_TASKS: list[Column[_TaskRow]] = [
    *within(lambda row: row.scores, MODEL_COLUMNS),
    Column("step", INT, lambda row: row.step),
]


def trend_document(result: TrendResult) -> Document:
    focus = result.focus
    checkpoints = [
        record_of(_CHECKPOINTS, point) | {"categories": point.categories}
        for point in focus.checkpoints
    ]
    tasks = [{"task": task, **_trend_fields(trend)} for task, trend in result.tasks.items()]
    return document(
        verdict=focus.fit_alone.direction,
        change=focus.fit_alone.change,
        window=[step.step for step in focus.window],
        tie=focus.tie,
        confidence=focus.confidence,
        n=focus.pairing.n,
        best=record_of(_CHECKPOINTS, focus.best),
        checkpoints=checkpoints,
        steps=focus.steps,
        runs=paired_runs(focus.pairing),
        **pairing_fields(focus.pairing),
        suite={"mean": result.mean and _trend_fields(result.mean), "tasks": tasks},
        findings=result.findings,
    )


def _trend_fields(trend: TaskTrend) -> Document:
    fit = trend.fit
    return {"verdict": fit.direction, "change": fit.change, "best_step": trend.best_step}


def trend_tables(result: TrendResult) -> Tables:
    focus = result.focus
    of_focus = {"trend": table_of_rows(_CHECKPOINTS, focus.checkpoints)}
    rows = [
        _TaskRow(row, result.stages[row.model.name].step)
        for row in model_rows(result.series.models)
    ]
    of_tasks = {"tasks": table_of_rows(_TASKS, rows)}
    return {
        **with_provenance(of_focus, paired_provenance(focus.pairing, focus.confidence)),
        **with_provenance(of_tasks, {"confidence": focus.confidence}),
    }
