"""The Python functions. Their keywords are the commands' options, but in fractions, not points."""

import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from mmlu_post import pipeline
from mmlu_post.errors import InputError
from mmlu_post.formats.source import Wanted
from mmlu_post.io.location import Location
from mmlu_post.labels.choose import LabelsArgument, load
from mmlu_post.labels.label import Labels
from mmlu_post.model.run import Run
from mmlu_post.model.vocabulary import NOTE_CODES, WARNING_CODES
from mmlu_post.pipeline import Request
from mmlu_post.results import Audit, Comparison, Ranking

PathLike = str | os.PathLike[str]
Texts = str | Sequence[str] | None  # An option that may be given several times.


def load_run(
    path: PathLike,
    *,
    run: str | None = None,
    task: str | None = None,
    filter: str | None = None,
    metric: str | None = None,
    name: str | None = None,
) -> Run:
    """Read lm-eval's or HELM's output, or an earlier audit.

    Raises `InputError` if the files are damaged, or hold several runs and none is chosen.
    """
    request = Request(runs=_texts(run), names=_texts(name), wanted=Wanted.of(filter, metric, task))
    return pipeline.load_run(_given(path), request)


def load_labels(path: PathLike | None = None) -> Labels:
    """The labels at `path` or in MMLU_POST_LABELS; by default MMLU-Redux 2.0, downloaded once.

    Raises `LabelsUnavailableError` if they cannot be downloaded.
    """
    return load(path)


def audit(
    run: Run | PathLike,
    labels: LabelsArgument = None,
    *,
    select: str | None = None,
    task: str | None = None,
    filter: str | None = None,
    metric: str | None = None,
    name: str | None = None,
    confidence: float = 0.95,
) -> Audit:
    """Score a run, check its health and hold its misses against the labels.

    `labels` is a `Labels`, a path, None for what `load_labels()` gives, or False for none. If
    they cannot be downloaded, the result has what needs none, and says so in its findings.
    `select` is the option --run, whose name the first argument has.
    """
    request = Request(
        labels=labels,
        runs=_texts(select),
        names=_texts(name),
        wanted=Wanted.of(filter, metric, task),
        confidence=float(confidence),
    )
    return Audit(pipeline.audit(_given(run), request))


def compare(
    baseline: Run | PathLike,
    candidate: Run | PathLike,
    labels: LabelsArgument = None,
    *,
    run: Texts = None,
    task: str | None = None,
    filter: str | None = None,
    metric: str | None = None,
    name: Texts = None,
    tie: float = 0.01,
    max_drop: float | None = None,
    ignore: Texts = None,
    allow_mismatch: Collection[str] = (),
    confidence: float = 0.95,
) -> Comparison:
    """Test two runs on the questions that they share. `tie` and `max_drop` are fractions.

    Raises `MismatchError` if they differ in a setting that is not in `allow_mismatch`.
    """
    request = Request(
        labels=labels,
        runs=_texts(run),
        names=_texts(name),
        wanted=Wanted.of(filter, metric, task),
        allow_mismatch=allow_mismatch,
        ignore=_codes(ignore),
        confidence=float(confidence),
    )
    limit = None if max_drop is None else float(max_drop)
    return Comparison(
        pipeline.compare(
            _given(baseline), _given(candidate), request, tie=float(tie), max_drop=limit
        )
    )


def rank(
    runs: Iterable[Run | PathLike] | PathLike,
    labels: LabelsArgument = None,
    *,
    run: Texts = None,
    task: str | None = None,
    filter: str | None = None,
    metric: str | None = None,
    name: Texts = None,
    allow_mismatch: Collection[str] = (),
    confidence: float = 0.95,
) -> Ranking:
    """Rank runs on the questions that they all share. A folder stands for every run in it."""
    request = Request(
        labels=labels,
        runs=_texts(run),
        names=_texts(name),
        wanted=Wanted.of(filter, metric, task),
        allow_mismatch=allow_mismatch,
        confidence=float(confidence),
    )
    places = [runs] if isinstance(runs, str | os.PathLike) else runs
    return Ranking(pipeline.rank([_given(place) for place in places], request))


def _given(run: Run | PathLike) -> pipeline.Given:
    return run if isinstance(run, Run) else Location(Path(run).expanduser())


def _texts(given: Texts) -> Sequence[str]:
    if given is None:
        return []
    # `str` makes NumPy's strings and numbers plain, which the JSON encoder needs.
    return list(
        map(str, [given] if isinstance(given, str) or not isinstance(given, Iterable) else given)
    )


def _codes(given: Texts) -> set[str]:
    codes = {code.lower().replace("-", "_") for code in _texts(given)}
    if unknown := codes - {*WARNING_CODES, *NOTE_CODES}:
        raise InputError(
            f"'{min(unknown)}' is no finding's code.\nChoose from: {', '.join(WARNING_CODES)}."
        )
    return codes
