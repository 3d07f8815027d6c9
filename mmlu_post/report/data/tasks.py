"""`tasks.parquet`, and what the JSON files say of a suite."""

from collections.abc import Iterable, Mapping

import pyarrow as pa
from msgspec.structs import asdict

from mmlu_post.analysis.audit.result import SuiteAudit
from mmlu_post.analysis.series import SuiteRanking, SuiteTrend
from mmlu_post.analysis.suspects.search import SuspectsResult
from mmlu_post.analysis.tasks import TaskScores, scores_of
from mmlu_post.analysis.trend.task import TrendResult
from mmlu_post.core.grid import Model
from mmlu_post.core.samples import SCHEMA
from mmlu_post.report.data.documents import Document
from mmlu_post.report.data.parquet import (
    BOOL,
    FLOAT,
    INT,
    TEXT,
    TEXTS,
    ArrowTable,
    from_rows,
    with_provenance,
)
from mmlu_post.report.data.tables import Row, Tables, typed

_SCORES = {
    **typed(TEXT, "task", "metric", "filter"),
    **typed(BOOL, "leads", "higher_is_better"),
    "n": INT,
    **typed(FLOAT, "value", "low", "high"),
    **typed(BOOL, "from_samples", "counts", "complete"),
    **typed(TEXT, "unit", "shots"),
    "warnings": TEXTS,
}
_OF_RUNS = {**typed(TEXT, "name", "run_id"), **_SCORES}


def score_rows(tasks: Iterable[TaskScores]) -> list[Row]:
    return [
        {
            "task": task.name,
            "metric": scored.metric,
            "filter": scored.filter,
            "leads": scored is task.leading,
            "higher_is_better": scored.about.higher_is_better,
            "n": scored.score.n or None,
            "value": scored.score.value,
            "low": scored.score.low,
            "high": scored.score.high,
            "from_samples": scored.from_samples,
            "counts": task.counts,
            "complete": task.scope.complete,
            "unit": scored.about.unit,
            "shots": None if (shots := task.info.settings.num_fewshot) is None else str(shots),
            "warnings": task.warnings,
        }
        for task in tasks
        for scored in task.scores
    ]


def audit_task_tables(result: SuiteAudit) -> Tables:
    tables = _with(_SCORES, score_rows(result.tasks), result.confidence)
    # So that a gate against this audit does not take the task for one that was never run.
    unreadable = result.runs.unreadable
    if not result.others and not unreadable:
        return tables
    runs, parts, entries = result.runs.runs, [], []
    first_row = 0
    for task in result.others:
        run = runs[task.name]
        span = {"first_row": first_row, "n_rows": len(run.samples)}
        stored = {"run": run.info, "answers_digest": run.samples.digest}
        entries.append({"task": task.name, "counts": task.counts, **stored, **span})
        first_row += len(run.samples)
        if run.samples:
            names = pa.repeat(pa.scalar(task.name, TEXT), len(run.samples))
            parts.append(run.samples.table.add_column(0, "benchmark", names))
    empty = SCHEMA.insert(0, pa.field("benchmark", TEXT)).empty_table()
    samples = pa.concat_tables(parts) if parts else empty
    provenance = {"tasks": entries, "unreadable": unreadable}
    return tables | with_provenance({"task_samples": samples}, provenance)


def _with(columns: Mapping[str, object], rows: list[Row], confidence: float) -> Tables:
    return with_provenance({"tasks": from_rows(columns, rows)}, {"confidence": confidence})


def _member_rows(result: SuiteRanking | SuiteTrend) -> list[Row]:
    return [
        {"name": member.name, "run_id": member.run_id, **row}
        for member in result.members
        for row in score_rows(member.tasks.values())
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
        rows += [{"name": name, "run_id": checked.info.run_id, **r} for r in score_rows([scores])]
    return from_rows(_OF_RUNS, rows)
