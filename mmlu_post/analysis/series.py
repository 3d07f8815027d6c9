"""Several suites side by side: ranked, or followed over their steps."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import astuple

from mmlu_post.analysis.pairing.by_task import PairedTasks, pair_tasks
from mmlu_post.analysis.pairing.checked import CheckedRun
from mmlu_post.analysis.pairing.lineup import Level, Pairing, Terms, distinct_runs, pair, short_runs
from mmlu_post.analysis.pairing.mean import mean_of_tasks
from mmlu_post.analysis.pairing.names import distinct_names
from mmlu_post.analysis.rank.task import RankResult, rank_runs
from mmlu_post.analysis.scores import score
from mmlu_post.analysis.tasks import TaskScores, gathered, model_ids, scores_of
from mmlu_post.analysis.trend.task import TrendResult, series_terms, trend_of
from mmlu_post.core.findings import Finding
from mmlu_post.core.grid import Grid, Model
from mmlu_post.core.steps import Stage
from mmlu_post.errors import InputError
from mmlu_post.labels.choose import LabelsFor
from mmlu_post.stats.means import simultaneous
from mmlu_post.stats.paired import holm
from mmlu_post.stats.ranks import rank_ranges

R = TypeVar("R", RankResult, TrendResult)
T = TypeVar("T")
Ranks = Mapping[str, tuple[int, int]]  # Each run's best and worst, by its name.


class Member(Struct, frozen=True):
    name: str
    run_id: str
    tasks: Mapping[str, TaskScores]  # The leading scores are on the questions that runs share.


class SuiteSeries(Struct, Generic[R, T], frozen=True):
    lead: R  # On the leading task; failing that on the mean, or else on the first task.
    lead_task: str | None  # None for the mean.
    mean: R | None
    members: Sequence[Member]  # In the order given.
    by_task: Mapping[str, T]
    grid: Grid[CheckedRun]  # With the copies that were left out.
    findings: Sequence[Finding]


class SuiteRanking(SuiteSeries[RankResult, Ranks], frozen=True):
    pass


class SuiteTrend(SuiteSeries[TrendResult, TrendResult], frozen=True):
    pass


def rank_suites(
    grid: Grid[CheckedRun], labels_for: LabelsFor, terms: Terms, by: Level | None
) -> SuiteRanking:
    kept, copies = distinct_runs(model_ids(grid))
    if len(kept) < 2:
        same = " (copies of one run count once)" if len(grid.models) > 1 else ""
        raise InputError(
            f"Ranking needs two or more different runs, and there is {len(kept) or 'none'}{same}.\n"
            "Name more, or use `mmlu-post audit` for one."
        )
    found = _series(
        grid,
        kept,
        labels_for,
        terms,
        lambda pairing: rank_runs(pairing, terms.confidence, by, copies),
        lambda pairing, _: _ranks(pairing, terms.confidence),
    )
    return SuiteRanking(*astuple(found))


def _ranks(pairing: Pairing, confidence: float) -> Ranks:
    pairs = list(combinations(range(len(pairing.runs)), 2))
    tested = zip(pairs, holm([pairing.contrast(a, b).p_exact for a, b in pairs]), strict=True)
    values, up = [tally.value for tally in pairing.totals], pairing.metric.higher_is_better
    wins = (
        (a, b) if (values[a] > values[b]) == up else (b, a)
        for (a, b), p in tested
        if p < 1 - confidence
    )
    ranked = zip(pairing.names, pairing.totals, rank_ranges(len(values), wins), strict=True)
    return {name: ranks for name, tally, ranks in ranked if tally.variance is not None}


def follow_suites(
    grid: Grid[CheckedRun],
    stages: Sequence[Stage],
    labels_for: LabelsFor,
    terms: Terms,
    *,
    last: int,
    tie: float,
) -> SuiteTrend:
    """The suites are in the order of their steps."""
    suites = grid.models
    terms = series_terms([suite.first for suite in suites], stages, terms)
    stage_of = dict(zip(distinct_names([suite.first for suite in suites]), stages, strict=True))

    def follow(pairing: Pairing, n_tasks: int = 1) -> TrendResult:
        jointly = terms._replace(confidence=simultaneous(terms.confidence, n_tasks))
        own = stages if len(pairing.runs) == len(stages) else [stage_of[n] for n in pairing.names]
        return trend_of(pairing, own, jointly if n_tasks > 1 else terms, last=last, tie=tie)

    found = _series(grid, range(len(suites)), labels_for, terms, follow, follow, in_series=True)
    return SuiteTrend(*astuple(found))


def _series(
    grid: Grid[CheckedRun],
    kept: Sequence[int],
    labels_for: LabelsFor,
    terms: Terms,
    analyse: Callable[[Pairing], R],
    analyse_task: Callable[[Pairing, int], T],
    *,
    in_series: bool = False,
) -> SuiteSeries[R, T]:
    suites = [grid.models[place] for place in kept]
    names, ids = (
        distinct_names([suite.first for suite in suites]),
        model_ids(grid.with_models(suites)),
    )
    lined: PairedTasks = pair_tasks(
        grid.with_models(suites), names, labels_for, terms, partial(pair, in_series=in_series)
    )
    lead_task, pairings = lined.focus, lined.pairings
    shared = [task for task, pairing in pairings.items() if len(pairing.runs) == len(suites)]
    of_tasks = mean_of_tasks(pairings, names, ids)
    mean = analyse(of_tasks) if of_tasks else None
    lead_task = lead_task or (None if mean else shared[0])
    lead: R = mean if mean and not lead_task else analyse(pairings[str(lead_task)])
    others = {task: _findings(pairings[task]) for task in lined.pairings if task != lead_task}
    findings = gathered([*lead.findings, *terms.findings, *lined.findings], others)
    members = [
        Member(name, run_id, _on_shared(suite, grid.focus, name, pairings, terms.confidence))
        for suite, name, run_id in zip(suites, names, ids, strict=True)
    ]
    by_task = {task: analyse_task(each, len(pairings)) for task, each in pairings.items()}
    return SuiteSeries(lead, lead_task, mean, members, by_task, grid, findings)


def _findings(pairing: Pairing) -> list[Finding]:
    return [*short_runs(pairing), *pairing.findings]


def _on_shared(
    suite: Model[CheckedRun],
    focus: str | None,
    name: str,
    pairings: Mapping[str, Pairing],
    confidence: float,
) -> dict[str, TaskScores]:
    tasks = scores_of(suite, focus, confidence)
    for task, pairing in pairings.items():
        if name in pairing.names:
            tally = pairing.totals[pairing.names.index(name)]
            tasks[task] = tasks[task].scoring(score(tally, confidence))
    return tasks
