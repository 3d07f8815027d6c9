"""The steps from what a user names to a result: choose, read, label, analyse.

The Python functions and the commands both come through here, so they cannot differ.
"""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import zip_longest
from typing import Literal, NamedTuple

from mmlu_post.analysis.audit import AuditResult, audit_run
from mmlu_post.analysis.checked import CheckedRun, check_run
from mmlu_post.analysis.comparability import Incomparable
from mmlu_post.analysis.compare import CompareResult, compare_runs
from mmlu_post.analysis.rank import RankResult, rank_runs
from mmlu_post.errors import InputError, MismatchError
from mmlu_post.formats.choose import Chosen, choose_all, choose_one
from mmlu_post.formats.given import locate
from mmlu_post.formats.source import Wanted
from mmlu_post.io.download import Progress
from mmlu_post.io.location import Location, fetch
from mmlu_post.io.workers import in_workers, while_workers_read
from mmlu_post.labels.choose import Labelling, LabelsArgument, at_hand, labelling_for
from mmlu_post.labels.label import Labels
from mmlu_post.model.run import Benchmark, Run
from mmlu_post.report.views.mismatch import mismatch_text

_log = logging.getLogger(__name__)

Given = object  # A `Run`, or whatever `locate` takes.


class Feedback(NamedTuple):
    """How a caller hears of what goes on before there is a result."""

    progress: Callable[[str], AbstractContextManager[Progress]] = lambda label: nullcontext(
        lambda done, total: None
    )
    alert: Callable[[str], None] = partial(_log.warning, "%s")
    idle: Callable[[], object] = lambda: None  # Called when this process would only wait.


@dataclass(frozen=True, kw_only=True)
class Request:
    """The options that all commands on runs share."""

    labels: LabelsArgument = None
    runs: Sequence[str] = ()  # Texts that choose among a folder's runs.
    names: Sequence[str] = ()
    wanted: Wanted = field(default_factory=Wanted)
    allow_mismatch: Collection[str] = ()
    unpaired: bool = False  # Compare by the scores alone, even where there are samples.
    ignore: Collection[str] = ()  # Codes that no gate fails on.
    confidence: float = 0.95
    feedback: Feedback = field(default_factory=Feedback)


def load_run(given: Given, request: Request) -> Run:
    return _one_from_each([given], request)[0].read()


def audit(given: Given, request: Request) -> AuditResult:
    labeller = _Labeller(request)
    with while_workers_read(labeller.prepare):
        return _audit(load_run(given, request), labeller, request)


def compare(
    baseline: Given, candidate: Given, request: Request, *, tie: float, max_drop: float | None
) -> CompareResult:
    labeller = _Labeller(request)
    chosen = _one_from_each([baseline, candidate], request)
    first, second = _read_and_check(chosen, labeller, request)
    return _compare(first, second, labeller, request, tie, max_drop)


def rank(places: Sequence[Given], request: Request) -> RankResult:
    chosen = choose_all(
        _located(places, request),
        request.runs,
        request.names,
        request.wanted,
        unpaired=request.unpaired,
    )
    _fetch(chosen, request)
    labeller = _Labeller(request)
    runs = _read_and_check(chosen, labeller, request)
    with _explaining_mismatch():
        return rank_runs(
            runs,
            labeller,
            allow_mismatch=request.allow_mismatch,
            unpaired=request.unpaired,
            confidence=request.confidence,
        )


def card(
    given: Given, baseline: Given | None, request: Request, *, tie: float
) -> tuple[AuditResult, CompareResult | None]:
    """The run's audit and, with a baseline, what `compare` gives for the two."""
    labeller, comparison = _Labeller(request), None
    own, *others = _one_from_each([given] if baseline is None else [given, baseline], request)
    run = own.read()
    if others:
        (first,) = _read_and_check(others, labeller, request)
        second = check_run(run, request.confidence, keep_questions=False)
        comparison = _compare(first, second, labeller, request, tie, None)
    return _audit(run, labeller, request), comparison


class _Labeller:
    """Gives the labels for runs of some benchmarks. It loads, downloads or fails only once."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._downloaded: Labelling | None = None

    @cached_property
    def at_hand(self) -> Labels | Literal[False] | None:
        return at_hand(self._request.labels)

    def prepare(self) -> None:
        """Do what needs no run."""
        if self.at_hand:
            _ = self.at_hand.index
        self._request.feedback.idle()

    def __call__(self, benchmarks: list[Benchmark]) -> Labelling:
        earlier, feedback = self._downloaded, self._request.feedback
        if earlier and earlier.labels is None:
            return earlier
        with feedback.progress("Downloading labels") as progress:
            found = labelling_for(benchmarks, earlier.labels if earlier else self.at_hand, progress)
        if found.status in ("used", "unavailable"):
            self._downloaded = found
        if found.status == "unavailable":
            feedback.alert(found.reason)
        return found


def _one_from_each(places: Sequence[Given], request: Request) -> list[Chosen]:
    """A single --run applies to all, and several go in order."""
    for flag, values in (("--run", request.runs), ("--name", request.names)):
        if len(values) > len(places):
            raise InputError(f"{flag} was given more often than there are runs.\nLeave one out.")
    texts = request.runs if len(request.runs) > 1 else ["".join(request.runs)] * len(places)
    pairs = zip(_located(places, request), texts, strict=True)
    chosen = [choose_one(place, text, request.wanted) for place, text in pairs]
    _fetch(chosen, request)
    return [run._replace(name=name) for run, name in zip_longest(chosen, request.names)]


def _located(places: Sequence[Given], request: Request) -> list[Location | Run]:
    """The same place twice, as in `compare RUN RUN --run a --run b`, is only looked up once."""
    known: dict[object, Location | Run] = {}
    keys = [place if isinstance(place, str) else id(place) for place in places]
    with request.feedback.progress("Fetching") as progress:
        for key, place in zip(keys, places, strict=True):
            if key not in known:
                known[key] = place if isinstance(place, Run) else locate(place, progress)
    return [known[key] for key in keys]


def _fetch(chosen: Sequence[Chosen], request: Request) -> None:
    with request.feedback.progress("Fetching") as progress:
        fetch((file for run in chosen for file in run.source.files), progress)


def _read_and_check(
    chosen: Sequence[Chosen], labeller: _Labeller, request: Request
) -> list[CheckedRun]:
    jobs = [(run, place == 0) for place, run in enumerate(chosen)]
    size = sum(file.size() for run in chosen for file in run.source.files)
    checked: list[CheckedRun] = []
    with (
        while_workers_read(labeller.prepare),
        in_workers(partial(_checked, request.confidence), jobs, size) as results,
        request.feedback.progress("Reading runs") as progress,
    ):
        progress(0, len(jobs))
        for result in results:
            checked.append(result)
            progress(len(checked), len(jobs))
    return checked


def _checked(confidence: float, job: tuple[Chosen, bool]) -> CheckedRun:
    chosen, keep_questions = job
    return check_run(chosen.read(), confidence, keep_questions=keep_questions)


def _audit(run: Run, labeller: _Labeller, request: Request) -> AuditResult:
    return audit_run(run, labeller([run.info.benchmark] if run.samples else []), request.confidence)


def _compare(
    baseline: CheckedRun,
    candidate: CheckedRun,
    labeller: _Labeller,
    request: Request,
    tie: float,
    max_drop: float | None,
) -> CompareResult:
    with _explaining_mismatch():
        return compare_runs(
            baseline,
            candidate,
            labeller,
            allow_mismatch=request.allow_mismatch,
            ignore=request.ignore,
            unpaired=request.unpaired,
            tie=tie,
            max_drop=max_drop,
            confidence=request.confidence,
        )


@contextmanager
def _explaining_mismatch() -> Iterator[None]:
    try:
        yield
    except Incomparable as problem:
        raise MismatchError(mismatch_text(problem)) from None
