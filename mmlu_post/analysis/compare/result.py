"""One baseline's suite against those of any number of candidates."""

import math
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from mmlu_post.analysis.compare.candidates import CandidatesResult, candidates_of, merged_findings
from mmlu_post.analysis.compare.detail import CompareResult, compare_runs, left_unpaired
from mmlu_post.analysis.compare.gate import Gate, Limits, for_the_whole
from mmlu_post.analysis.compare.judge import judge_suite, tasks_unjudged, tasks_worse
from mmlu_post.analysis.compare.rows import SuiteVerdict, verdict_on
from mmlu_post.analysis.health import warnings_first
from mmlu_post.analysis.pairing.by_task import no_shared_task, pair_tasks
from mmlu_post.analysis.pairing.checked import CheckedRun
from mmlu_post.analysis.pairing.lineup import Terms, distinct_runs
from mmlu_post.analysis.pairing.names import distinct_names
from mmlu_post.analysis.planning.paired import pair_with_baseline
from mmlu_post.analysis.tasks import gathered, model_ids
from mmlu_post.core.findings import Finding
from mmlu_post.core.grid import Grid
from mmlu_post.errors import InputError
from mmlu_post.labels.choose import LabelsFor
from mmlu_post.stats.paired import holm


class SuiteComparison(Struct, frozen=True):
    lead: CompareResult | None  # Its gate is that of the whole suite.
    suite: SuiteVerdict
    grid: Grid[CheckedRun]  # The baseline first.
    names: tuple[str, str]
    tie: float
    confidence: float
    gate: Gate | None
    findings: Sequence[Finding]

    @property
    def gate_failed(self) -> bool:
        return self.gate is not None and not self.gate.passed

    @property
    def p_exact(self) -> float:
        """Of the lead, or else of the tasks' mean."""
        figures = self.lead.overall if self.lead else self.suite.mean
        return figures.p_exact if figures else math.nan


class SuiteCandidates(Struct, frozen=True):
    lead: CandidatesResult | None  # Of the candidates that have the leading task.
    comparisons: Sequence[SuiteComparison]  # In the order given.
    findings: Sequence[Finding]

    @property
    def gate_failed(self) -> bool:
        return any(comparison.gate_failed for comparison in self.comparisons)

    @property
    def p_holm(self) -> list[float]:
        """Over the candidates. One that lacks the others' lead has none."""
        return holm([p.p_exact if p.lead or not self.lead else math.nan for p in self.comparisons])


def compare_suites(
    grid: Grid[CheckedRun], labels_for: LabelsFor, terms: Terms, limits: Limits
) -> SuiteCandidates:
    """The baseline is first."""
    suites = grid.models
    kept, copies = distinct_runs(model_ids(grid))
    if len(kept) < 2:
        raise InputError(
            f"The baseline and the candidate are the same run of {suites[0].first.info.name}.\n"
            "Name two runs; in one folder, give --run twice."
        )
    baseline, *candidates = (suites[place] for place in kept)
    first, *names = distinct_names([suite.first for suite in (baseline, *candidates)])
    comparisons = [
        _compare(grid.with_models([baseline, candidate]), (first, name), labels_for, terms, limits)
        for candidate, name in zip(candidates, names, strict=True)
    ]
    leads = [comparison.lead for comparison in comparisons if comparison.lead]
    findings = merged_findings({pair.names[1]: pair.findings for pair in comparisons})
    lead = candidates_of(leads, copies) if leads else None
    return SuiteCandidates(lead, comparisons, warnings_first([*findings, *copies]))


def _compare(
    grid: Grid[CheckedRun],
    names: tuple[str, str],
    labels_for: LabelsFor,
    terms: Terms,
    limits: Limits,
) -> SuiteComparison:
    runs = grid.models
    (baseline, candidate), confidence = runs, terms.confidence
    lead, name, pairings = None, grid.focus if grid.focus in candidate.runs else None, {}
    if name:
        lead = compare_runs(
            baseline.runs[name], candidate.runs[name], labels_for, terms, limits, names
        )
        pairings[name] = lead.pairing
    unreadable = baseline.unreadable
    others, missing, said = pair_tasks(runs, names, terms, {name, *unreadable}, pair_with_baseline)
    if not (pairings := pairings | others):
        raise no_shared_task(dict(zip(names, runs, strict=True)))
    suite = verdict_on(pairings, [*unreadable, *missing], limits.tie, confidence)
    worse = tasks_worse(suite, name, limits.max_drop)
    worse += tasks_unjudged(suite, limits.tie if limits.max_drop is None else limits.max_drop)
    findings = gathered(
        [*worse, *(lead.findings if lead else terms.findings), *said],
        {task: [*left_unpaired(each), *each.findings] for task, each in others.items()},
    )
    gate = judge_suite(
        name, lead.gate if lead else None, suite, findings, limits, terms.ignore, confidence
    )
    if gate and (wholes := {task: own.whole for task, own in pairings.items() if own.whole}):
        weighted = verdict_on(pairings | wholes, suite.missing, limits.tie, confidence)
        again = judge_suite(
            name, lead.gate if lead else None, weighted, findings, limits, terms.ignore, confidence
        )
        gate = gate if again else for_the_whole(gate, again)
    lead = lead and replace(lead, gate=gate)
    return SuiteComparison(lead, suite, grid, names, limits.tie, confidence, gate, findings)
