"""`tasks.parquet`, and what the JSON files say of a suite."""

from collections.abc import Mapping

from msgspec.structs import asdict

from mmlu_post.analysis.series import SuiteRanking, SuiteTrend
from mmlu_post.analysis.suspects.result import SuspectsResult
from mmlu_post.analysis.tasks import scores_of
from mmlu_post.analysis.trend.task import TrendResult
from mmlu_post.core.grid import Model
from mmlu_post.report.data.documents import Document
from mmlu_post.report.data.parquet import INT, TEXT, ArrowTable, from_rows, with_provenance
from mmlu_post.report.data.scores import SCORE_COLUMNS, score_records
from mmlu_post.report.data.tables import Row, Tables, typed

_SCORES = {column.name: column.type for column in SCORE_COLUMNS}
_OF_RUNS = {**typed(TEXT, "name", "run_id"), **_SCORES}


def _with(columns: Mapping[str, object], rows: list[Row], confidence: float) -> Tables:
    return with_provenance({"tasks": from_rows(columns, rows)}, {"confidence": confidence})


def _member_rows(result: SuiteRanking | SuiteTrend) -> list[Row]:
    return [
        {"name": member.name, "run_id": member.run_id, **row}
        for member in result.members
        for row in score_records(member.tasks.values())
    ]


def ranked_tasks(result: SuiteRanking) -> tuple[Tables, Document]:
    rows = _member_rows(result)
    for row in rows:
        ranks = result.by_task.get(str(row["task"]), {}) if row["leads"] else {}
        row |= zip(
            ("rank_best", "rank_worst"), ranks.get(str(row["name"]), [None] * 2), strict=True
        )
    columns = _OF_RUNS | typed(INT, "rank_best", "rank_worst")
    mean = result.mean and [
        {"name": entry.name, **asdict(entry.overall)} for entry in result.mean.entries
    ]
    return _with(columns, rows, result.lead.confidence), {"mean": mean, "tasks": rows}


def followed_tasks(result: SuiteTrend) -> tuple[Tables, Document]:
    steps = {point.name: point.stage.step for point in result.lead.checkpoints}
    rows = [row | {"step": steps[str(row["name"])]} for row in _member_rows(result)]

    def trend_fields(trend: TrendResult) -> Document:
        return {
            "verdict": trend.verdict,
            "change": trend.change,
            "best_step": trend.best.stage.step,
        }

    fields = {
        "mean": result.mean and trend_fields(result.mean),
        "tasks": [{"task": task, **trend_fields(trend)} for task, trend in result.by_task.items()],
    }
    return _with(_OF_RUNS | {"step": INT}, rows, result.lead.confidence), fields


def voters_tasks(result: SuspectsResult) -> ArrowTable:
    pairing, rows = result.pairing, []
    for name, checked in zip(pairing.names, pairing.runs, strict=True):
        task = checked.info.settings.task or checked.info.benchmark.title
        (scores,) = scores_of(Model({task: checked}), None, result.confidence).values()
        rows += [
            {"name": name, "run_id": checked.info.run_id, **r} for r in score_records([scores])
        ]
    return from_rows(_OF_RUNS, rows)
