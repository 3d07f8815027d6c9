"""The steps from what a user names to a result: choose, read, label, analyse.

The Python functions and the commands both come through here, so they cannot differ.
"""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec.structs import replace

from mmlu_post.analysis.audit.detail import audit_run
from mmlu_post.analysis.audit.published import explain_gap
from mmlu_post.analysis.audit.result import SuiteAudit, audit_suite, audit_task
from mmlu_post.analysis.compare.gate import Limits
from mmlu_post.analysis.compare.result import SuiteCandidates, SuiteComparison, compare_suites
from mmlu_post.analysis.health.evidence import Evidence
from mmlu_post.analysis.inventory import Call, Inventory
from mmlu_post.analysis.pairing.checked import CheckedRun, check_run
from mmlu_post.analysis.pairing.comparability import Incomparable
from mmlu_post.analysis.pairing.lineup import Level, Terms
from mmlu_post.analysis.planning.plan import Plan, plan_suite
from mmlu_post.analysis.pool import pooled
from mmlu_post.analysis.series import SuiteRanking, SuiteTrend, follow_suites, rank_suites
from mmlu_post.analysis.suspects.search import SuspectsResult, find_suspects
from mmlu_post.analysis.tasks import TaskScores
from mmlu_post.analysis.trend.task import MIN_STEPS
from mmlu_post.cards.options import CardOptions
from mmlu_post.core.findings import Finding
from mmlu_post.core.run import Benchmark, Run, of_all_tasks
from mmlu_post.core.suite import Suite
from mmlu_post.core.vocabulary import CHOICE_CODES
from mmlu_post.errors import InputError, MismatchError
from mmlu_post.io.download import Progress
from mmlu_post.io.location import fetch
from mmlu_post.labels.choose import (
    Labelling,
    LabelsArgument,
    added_labels,
    at_hand,
    labelling_for,
    with_added,
)
from mmlu_post.labels.label import Labels
from mmlu_post.phrases import mended
from mmlu_post.privacy import redact
from mmlu_post.readers.find import Place, find_runs
from mmlu_post.readers.given import locate
from mmlu_post.report.views.mismatch import mismatch_text
from mmlu_post.selection.candidates import run_and_baseline, with_candidates
from mmlu_post.selection.choose import (
    Chosen,
    Filters,
    Pick,
    every_run,
    one_run,
    only_one,
    without_samples,
)
from mmlu_post.selection.inventory import Listed, calls_in, date_of
from mmlu_post.selection.reading import Job, check_offered, reading
from mmlu_post.selection.series import choose_series
from mmlu_post.selection.suites import suites_of, within_baseline, without_others

if TYPE_CHECKING:
    from mmlu_post.cards.make import CardResult

_log = logging.getLogger(__name__)

Given = object  # A `Run`, a `Suite` of them, or whatever `locate` takes.


class Feedback(NamedTuple):
    """How a caller hears of what goes on before there is a result."""

    progress: Callable[[str], AbstractContextManager[Progress]] = lambda label: nullcontext(
        lambda done, total: None
    )
    alert: Callable[[str], None] = partial(_log.warning, "%s")


@dataclass(frozen=True, kw_only=True)
class Request:
    """The options that all commands on runs share."""

    labels: LabelsArgument = None
    add_labels: Sequence[str | os.PathLike[str]] = ()
    filters: Filters = field(default_factory=Filters)
    terms: Terms = field(default_factory=Terms)
    feedback: Feedback = field(default_factory=Feedback)


def load_run(given: Given, request: Request) -> Run:
    chosen = suites_of([without_others(_one_pick(given, request))])[0].first
    _prepare([chosen], (), request)
    return chosen.read()


def audit(given: Given, request: Request, published: float | None = None) -> SuiteAudit:
    labeller = _Labeller(request)
    result = _audit(suites_of([_one_pick(given, request)])[0], labeller, request)
    if published is None:
        return result
    return replace(result, published=explain_gap(result.lead, published))


def compare(
    places: Sequence[Given], request: Request, limits: Limits, *, one_candidate: bool = False
) -> SuiteCandidates:
    """The first place holds the baseline. Each other stands for its runs, less the baseline."""
    filters = request.filters._replace(every_model=limits.make_a_gate)
    picks, findings = with_candidates(_places(places, request), filters)
    if one_candidate:
        only_one(picks[1:])
    suites = within_baseline(suites_of(picks))
    with _reading(suites, findings, request, comparing=True) as (runs, labeller, terms):
        return compare_suites(runs, labeller, terms, limits)


def rank(places: Sequence[Given], request: Request, by: Level | None = None) -> SuiteRanking:
    found = _places(places, request)
    picks, findings = every_run(found, request.filters, unpaired=request.terms.unpaired)
    with _reading(suites_of(picks), findings, request) as (runs, labeller, terms):
        return rank_suites(runs, labeller, terms, by)


def trend(
    places: Sequence[Given], request: Request, *, steps: Sequence[int], last: int, tie: float
) -> SuiteTrend:
    if last < MIN_STEPS:
        raise InputError(f"A trend cannot be judged on the last {last}.\nGive {MIN_STEPS} or more.")
    stages, (picks, findings) = choose_series(_places(places, request), request.filters, steps)
    with _reading(suites_of(picks), findings, request) as (runs, labeller, terms):
        return follow_suites(runs, stages, labeller, terms, last=last, tie=Limits(tie).tie)


def suspects(places: Sequence[Given], request: Request, top: int) -> SuspectsResult:
    if top < 1:
        raise InputError(f"The top {top} are no suspects.\nGive 1 or more.")
    picks, findings = every_run(_places(places, request), request.filters, unpaired=False)
    if voters := [pick for pick in picks if pick.chosen.source.has_samples]:
        findings += without_samples(picks, "only answers can vote")
    suites = suites_of(list(map(without_others, voters or picks[:1])))
    with _reading(suites, findings, request) as (runs, labeller, terms):
        return find_suspects([suite.first for suite in runs], labeller, terms, top)


def card(
    given: Given, baseline: Given | None, request: Request, options: CardOptions
) -> "CardResult":
    from mmlu_post.cards.make import make_card  # No other command needs YAML or Markdown parsers.

    audited, comparison = _audit_against(given, baseline, request, options.tie)
    return make_card(audited, comparison, request.terms.ignore, options)


def _audit_against(
    given: Given, baseline: Given | None, request: Request, tie: float
) -> tuple[SuiteAudit, SuiteComparison | None]:
    """The run's audit and, with a baseline, what `compare` gives for the two."""
    labeller = _Labeller(request)
    if baseline is None:
        picks = [_one_pick(given, request)]
    else:
        picks = run_and_baseline(_places([given, baseline], request), request.filters)
    if picks[0].leads and not picks[0].asked:
        picks = list(map(without_others, picks))
    suite, *others = suites_of(picks)
    audited = _audit(suite, labeller, request)
    if not others:
        return audited, None
    confidence, (other, _) = request.terms.confidence, within_baseline([others[0], suite])
    with _reading([other], [], request, comparing=True, labeller=labeller) as ((first,), _, terms):
        shared = {name: run for name, run in audited.runs.counted.items() if name in other.arms}
        checked = {
            name: check_run(run, confidence, keep_questions=name == other.lead)
            for name, run in shared.items()
        }
        second = replace(suite.with_runs(checked), lead=other.lead, findings=())
        return audited, compare_suites([first, second], labeller, terms, Limits(tie)).comparisons[0]


def plan(given: Given, request: Request, questions: int | None, max_drop: float | None) -> Plan:
    (suite,) = suites_of([_one_pick(given, request)])
    suite = suite.with_runs(suite.counted)
    _prepare(list(suite.runs.values()), suite.findings, request)
    with reading([suite], partial(_pooled, request.terms.confidence)) as collect:
        (read,) = collect(lambda done, total: None)
    check_offered([run.info for run in read.runs.values()], request.filters.wanted)
    return plan_suite(read, request.terms, questions, max_drop)


def _pooled(confidence: float, job: Job, run: Run) -> Run:
    return pooled(run, confidence)


def runs(places: Sequence[Given], request: Request) -> Inventory:
    found, confidence = _places(places, request), request.terms.confidence
    listed = [call for place in found for call in calls_in(place)]
    findings = list(dict.fromkeys(finding for place in found for finding in place.findings))
    _prepare([], findings, request)
    with reading(
        [call.suite for call in listed], partial(_scores, confidence), or_stop=False
    ) as collect:
        read = collect(lambda done, total: None)
    return Inventory(list(map(_call, listed, read)), confidence, findings)


def _scores(confidence: float, job: Job, run: Run) -> TaskScores:
    return audit_task(job.task, run, confidence, counts=True)


def _call(listed: Listed, read: Suite[TaskScores]) -> Call:
    sources = [chosen.source for chosen in listed.suite.runs.values()]
    settings = of_all_tasks([source.settings for source in sources])
    return Call(
        place=mended(redact(str(listed.root))),
        path=mended(redact(sources[0].path.under(listed.root))),
        run=mended(redact(listed.text)),
        settings=settings,
        date=date_of(sources[0]),
        names=list(listed.suite.arms),
        tasks=list(read.runs.values()),
        has_samples=any(source.has_samples for source in sources),
        findings=read.findings,
    )


class _Labeller:
    """Gives the labels for runs of some benchmarks. It loads, downloads or fails only once."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._downloaded: Labelling | None = None
        self._added = added_labels(request.add_labels)

    @cached_property
    def at_hand(self) -> Labels | Literal[False] | None:
        return at_hand(self._request.labels)

    def __call__(self, benchmarks: list[Benchmark]) -> Labelling:
        return with_added(
            self._without_added(benchmarks), self._added if benchmarks else Labels(())
        )

    def _without_added(self, benchmarks: list[Benchmark]) -> Labelling:
        earlier, feedback = self._downloaded, self._request.feedback
        if earlier and earlier.labels is None:
            return earlier
        with feedback.progress("Downloading labels") as progress:
            found = labelling_for(benchmarks, earlier.labels if earlier else self.at_hand, progress)
        if found.status == "unavailable" or found.labels:
            self._downloaded = found
        if found.status == "unavailable":
            feedback.alert(found.reason)
        return found


def _places(places: Sequence[Given], request: Request) -> list[Place]:
    """The same place twice, as in `compare RUN RUN --run a --run b`, is only looked up once."""
    if not places:
        raise InputError("No run was named.\nName one or more.")
    known: dict[object, Place] = {}
    keys = [place if isinstance(place, str) else id(place) for place in places]
    with request.feedback.progress("Fetching") as progress:
        for key, place in zip(keys, places, strict=True):
            if key not in known:
                known[key] = find_runs(
                    place if isinstance(place, Run | Suite) else locate(place, progress)
                )
    return [known[key] for key in keys]


def _one_pick(given: Given, request: Request) -> Pick:
    pick = one_run(_places([given], request)[0], request.filters)
    return pick._replace(chosen=pick.chosen.noting(request.terms.findings))


def _prepare(chosen: Sequence[Chosen], findings: Sequence[Finding], request: Request) -> None:
    """Say what was chosen, and fetch it."""
    for finding in dict.fromkeys((*findings, *(f for run in chosen for f in run.findings))):
        if finding.code in (*CHOICE_CODES, "files_unreadable"):
            _log.warning("%s", finding.message)
    with request.feedback.progress("Fetching") as progress:
        fetch([file for run in chosen for file in run.files], progress)


@contextmanager
def _reading(
    suites: Sequence[Suite[Chosen]],
    findings: Sequence[Finding],
    request: Request,
    *,
    comparing: bool = False,
    labeller: _Labeller | None = None,
) -> Iterator[tuple[list[Suite[CheckedRun]], _Labeller, Terms]]:
    """Gives what an analysis of several runs takes, and puts its refusal into words."""
    terms = request.terms._replace(findings=(*request.terms.findings, *findings))
    said = [*findings, *(finding for suite in suites for finding in suite.findings)]
    _prepare([run for suite in suites for run in suite.runs.values()], said, request)
    check, labeller = (
        partial(_checked, terms.confidence, comparing, suites[0].first.source.has_text),
        labeller or _Labeller(request),
    )
    with reading(suites, check) as collect, request.feedback.progress("Reading runs") as progress:
        # While the workers read. Afterwards, these two would take a fifth of a comparison.
        import_module("scipy.special")
        labeller.at_hand  # noqa: B018
        checked = collect(progress)
    check_offered(
        [run.info for suite in checked for run in suite.runs.values()], request.filters.wanted
    )
    try:
        yield checked, labeller, terms
    except Incomparable as problem:
        sources = {
            run.info.run_id: suite.runs[task].source
            for suite, read in zip(suites, checked, strict=True)
            for task, run in read.runs.items()
        }
        found = (
            sources[own.run_id].find_prompt(own.subject, own.checksum)
            for own in problem.unlike
            if own.run_id in sources
        )
        text = mismatch_text(problem, request.filters.tasks, list(filter(None, found)))
        raise MismatchError(text) from None


def _checked(
    confidence: float, comparing: bool, first_has_text: bool, job: Job, run: Run
) -> CheckedRun:
    return check_run(
        pooled(run, confidence),
        confidence,
        keep_questions=job.leads and (job.suite == 0 or not first_has_text),
        keep_replies=comparing and job.leads,
        is_baseline=comparing and job.suite == 0,
    )


def _audit(suite: Suite[Chosen], labeller: _Labeller, request: Request) -> SuiteAudit:
    confidence, others = request.terms.confidence, dict(suite.runs)
    _prepare(list(others.values()), suite.findings, request)
    run = pooled(others[suite.lead].read(), confidence) if suite.lead else None
    if run and Evidence(run, confidence).scope.planned:
        run = None  # It has no score to report on, and only gets a row.
    others = {task: chosen for task, chosen in others.items() if not run or task != suite.lead}
    # Workers read the other tasks while this process joins the labels.
    with reading([suite.with_runs(others)], partial(_audited, confidence)) as collect:
        labelling = labeller([run.info.benchmark] if run and run.samples else [])
        lead = audit_run(run, labelling, confidence) if run else None
        (read,) = collect(lambda done, total: None)
    runs = ({str(suite.lead): run} if run else {}) | {n: pair[0] for n, pair in read.runs.items()}
    check_offered([each.info for each in runs.values()], request.filters.wanted)
    return audit_suite(
        lead, read.with_runs(runs), [pair[1] for pair in read.runs.values()], confidence
    )


def _audited(confidence: float, job: Job, run: Run) -> tuple[Run, TaskScores]:
    run = pooled(run, confidence)
    return run, audit_task(job.task, run, confidence, counts=job.counts)
