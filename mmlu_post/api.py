"""The Python functions. Their keywords are the commands' options, but in fractions, not points."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Union

from mmlu_post import pipeline
from mmlu_post.errors import InputError
from mmlu_post.formats.source import Wanted
from mmlu_post.labels.choose import LabelsArgument, load
from mmlu_post.labels.label import Labels
from mmlu_post.model.run import Run
from mmlu_post.model.vocabulary import NOTE_CODES, WARNING_CODES
from mmlu_post.pipeline import Request
from mmlu_post.results import Audit, Comparison, Ranking

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]
# A path or URL, a run that was read or audited, what `simple_evaluate` returns, or a table.
RunLike = Union[PathLike, Run, Audit, Mapping[str, Any], "pd.DataFrame"]
Texts = str | Sequence[str] | None  # An option that may be given several times.


def load_run(
    path: RunLike,
    *,
    run: str | None = None,
    task: str | None = None,
    filter: str | None = None,
    metric: str | None = None,
    name: str | None = None,
) -> Run:
    """Read a run in any of the formats, from a path, a URL or memory.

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
    run: RunLike,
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
    baseline: RunLike,
    candidate: RunLike,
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
    unpaired: bool = False,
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
        unpaired=unpaired,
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
    runs: Iterable[RunLike] | RunLike,
    labels: LabelsArgument = None,
    *,
    run: Texts = None,
    task: str | None = None,
    filter: str | None = None,
    metric: str | None = None,
    name: Texts = None,
    unpaired: bool = False,
    allow_mismatch: Collection[str] = (),
    confidence: float = 0.95,
) -> Ranking:
    """Rank runs on the questions that they all share. A folder stands for every run in it."""
    request = Request(
        labels=labels,
        runs=_texts(run),
        names=_texts(name),
        wanted=Wanted.of(filter, metric, task),
        unpaired=unpaired,
        allow_mismatch=allow_mismatch,
        confidence=float(confidence),
    )
    is_one = (
        isinstance(runs, str | Mapping)
        or hasattr(runs, "to_json")
        or not isinstance(runs, Iterable)
    )
    places: Any = [runs] if is_one else runs
    return Ranking(pipeline.rank([_given(place) for place in places], request))


def _given(run: RunLike) -> pipeline.Given:
    return run._result.run if isinstance(run, Audit) else run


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
