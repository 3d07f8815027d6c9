"""A ranking's JSON and tables. All but `tasks` and `suite` are about the focus."""

from typing import NamedTuple

from msgspec.structs import asdict

from mmlu_post.analysis.rank.languages import LanguageRow
from mmlu_post.analysis.rank.result import RankResult
from mmlu_post.analysis.rank.standings import Duel, Standing
from mmlu_post.analysis.rank.task import Entry, TaskRanking
from mmlu_post.analysis.scores import Score
from mmlu_post.report.data.answers import answers_tables
from mmlu_post.report.data.columns import Column, record_of, table_of_rows, with_bounds, within
from mmlu_post.report.data.documents import Document, document, paired_runs, pairing_fields
from mmlu_post.report.data.parquet import BOOL, FLOAT, INT, TEXT, with_provenance
from mmlu_post.report.data.tables import ACCURACY, Tables, paired_provenance
from mmlu_post.report.data.tasks import MODEL_COLUMNS, ModelRow, model_rows
from mmlu_post.stats.contrast import Agreement

_SCORE: list[Column[Score]] = [Column("n", INT, lambda score: score.n), *ACCURACY]
_RANGE: list[Column[Standing]] = [
    Column("rank_best", INT, lambda standing: standing.rank_best),
    Column("rank_worst", INT, lambda standing: standing.rank_worst),
]
_STANDING: list[Column[Standing]] = [
    *within(lambda standing: standing.score, _SCORE),
    Column("rank_ub", INT, lambda standing: standing.rank_ub),
    *_RANGE,
]
_RUN: list[Column[Entry]] = [
    Column("run_id", TEXT, lambda entry: entry.info.run_id),
    Column("name", TEXT, lambda entry: entry.name),
]
_LANGUAGE: list[Column[LanguageRow]] = [
    Column("language", TEXT, lambda row: row.language),
    *with_bounds("gap_to_english", lambda row: row.gap),
    *within(lambda row: row.sensitive, ACCURACY, "sensitive_"),
    *within(lambda row: row.agnostic, ACCURACY, "agnostic_"),
]


class _RankRow(NamedTuple):
    entry: Entry
    paired: bool
    language: LanguageRow | None


_RANKS: list[Column[_RankRow]] = [
    *within(lambda row: row.entry, _RUN),
    Column("model", TEXT, lambda row: row.entry.info.settings.model),
    *within(lambda row: row.entry.overall, _STANDING),
    *within(lambda row: row.entry.clean, _STANDING, "clean_"),
    Column("n_answered", INT, lambda row: row.entry.n_answered),
    Column("moved", BOOL, lambda row: row.entry.moved),
    *within(lambda row: row.entry.reviewed, _STANDING, "reviewed_"),
    *within(lambda row: row.entry.adjusted, ACCURACY, "adjusted_"),
    Column("paired", BOOL, lambda row: row.paired),
    *within(lambda row: row.language, _LANGUAGE),
]


class _PairRow(NamedTuple):
    a: Entry
    b: Entry
    n: int
    duel: Duel


_FLIPS: list[Column[Agreement]] = [
    Column("only_a", INT, lambda agreement: agreement.gained),
    Column("only_b", INT, lambda agreement: agreement.lost),
]
_PAIRS: list[Column[_PairRow]] = [
    Column("run_id_a", TEXT, lambda row: row.a.info.run_id),
    Column("run_id_b", TEXT, lambda row: row.b.info.run_id),
    Column("name_a", TEXT, lambda row: row.a.name),
    Column("name_b", TEXT, lambda row: row.b.name),
    Column("n", INT, lambda row: row.n),
    *within(lambda row: row.duel.contrast.agreement, _FLIPS),
    *with_bounds("difference", lambda row: row.duel.difference, prefix=""),
    Column("p_exact", FLOAT, lambda row: row.duel.p_exact),
    Column("p_holm", FLOAT, lambda row: row.duel.p_holm),
    Column("significant", BOOL, lambda row: row.duel.significant),
]


class _GroupRow(NamedTuple):
    entry: Entry
    group: str
    score: Score


_BREAKDOWN: list[Column[_GroupRow]] = [
    *within(lambda row: row.entry, _RUN),
    Column("group", TEXT, lambda row: row.group),
    *within(lambda row: row.score, _SCORE),
]


class _TaskRow(NamedTuple):
    scores: ModelRow
    standing: Standing | None  # Only a main score has one.


_TASKS: list[Column[_TaskRow]] = [
    *within(lambda row: row.scores, MODEL_COLUMNS),
    *within(lambda row: row.standing, _RANGE),
]


def rank_document(result: RankResult) -> Document:
    focus, pairing = result.focus, result.focus.pairing
    mean = None
    if result.mean:
        standings = result.mean.standings
        mean = [{"name": name, **asdict(standing)} for name, standing in standings.items()]
    return document(
        n=pairing.n,
        n_left_out=pairing.n_asked - pairing.n,
        confidence=focus.confidence,
        ranks=[record_of(_RANKS, row) for row in _rank_rows(focus)],
        language_mean=focus.languages and focus.languages.mean,
        runs=paired_runs(pairing),
        **pairing_fields(pairing),
        suite={"mean": mean, "tasks": [record_of(_TASKS, row) for row in _task_rows(result)]},
        findings=result.findings,
    )


def rank_tables(result: RankResult) -> Tables:
    focus = result.focus
    tables = {
        "ranks": table_of_rows(_RANKS, _rank_rows(focus)),
        "pairs": table_of_rows(_PAIRS, _pair_rows(focus)),
        **answers_tables(focus.pairing),
    }
    if focus.by:
        tables["breakdown"] = table_of_rows(_BREAKDOWN, _group_rows(focus))
    of_tasks = {"tasks": table_of_rows(_TASKS, _task_rows(result))}
    return {
        **with_provenance(tables, paired_provenance(focus.pairing, focus.confidence)),
        **with_provenance(of_tasks, {"confidence": focus.confidence}),
    }


def _rank_rows(ranking: TaskRanking) -> list[_RankRow]:
    languages = ranking.languages
    return [
        _RankRow(entry, ranking.pairing.paired, languages.rows[place] if languages else None)
        for place, entry in enumerate(ranking.entries)
    ]


def _pair_rows(ranking: TaskRanking) -> list[_PairRow]:
    entries, n = ranking.entries, ranking.pairing.n
    return [_PairRow(entries[duel.a], entries[duel.b], n, duel) for duel in ranking.duels]


def _group_rows(ranking: TaskRanking) -> list[_GroupRow]:
    return [
        _GroupRow(entry, group, score)
        for entry, scores in zip(ranking.entries, ranking.breakdown, strict=True)
        for group, score in scores.items()
    ]


def _task_rows(result: RankResult) -> list[_TaskRow]:
    rows = []
    for row in model_rows(result.series.models):
        standing = result.standing(row.score.task.name, row.model.name)
        rows.append(_TaskRow(row, standing if row.score.is_main else None))
    return rows
