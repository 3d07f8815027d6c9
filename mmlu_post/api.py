"""The Python functions. Unlike the command line, they take and give fractions."""

import logging
import os
from collections.abc import Collection, Iterable
from functools import partial
from pathlib import Path

from mmlu_post.analysis.audit import audit_run
from mmlu_post.analysis.checked import CheckedRun, check_run
from mmlu_post.analysis.compare import compare_runs
from mmlu_post.analysis.rank import rank_runs
from mmlu_post.formats.choose import choose_all, choose_one
from mmlu_post.formats.source import Wanted
from mmlu_post.io.location import Location
from mmlu_post.labels.choose import Labelling, LabelsArgument, labelling_for, load
from mmlu_post.labels.label import Labels
from mmlu_post.model.run import Benchmark, Run
from mmlu_post.results import Audit, Comparison, Ranking

_log = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]


def load_run(
    path: PathLike,
    *,
    run: str | None = None,
    task: str | None = None,
    filter: str | None = None,
    metric: str | None = None,
    name: str | None = None,
) -> Run:
    """Read lm-eval's or HELM's output, or an earlier audit. The keywords are the command's options.

    Raises `InputError` if the files are damaged, or hold several runs and none is chosen.
    """
    chosen = choose_one(Location(Path(path).expanduser()), run, Wanted(filter, metric, task))
    return chosen.read().renamed(name)


def load_labels(path: PathLike | None = None) -> Labels:
    """The labels at `path` or in MMLU_POST_LABELS; by default MMLU-Redux 2.0, downloaded once.

    Raises `LabelsUnavailableError` if they cannot be downloaded.
    """
    return load(path)


def audit(run: Run | PathLike, labels: LabelsArgument = None, *, confidence: float = 0.95) -> Audit:
    """Score a run, check its health and hold its misses against the labels.

    `labels` is a `Labels`, a path, None for what `load_labels()` gives, or False for none. If
    they cannot be downloaded, the result has what needs none, and says so in its findings.
    """
    loaded = _loaded(run)
    labelling = _labelling(labels, [loaded.info.benchmark] if loaded.samples else [])
    return Audit(audit_run(loaded, labelling, confidence))


def compare(
    baseline: Run | PathLike,
    candidate: Run | PathLike,
    labels: LabelsArgument = None,
    *,
    tie: float = 0.01,
    max_drop: float | None = None,
    allow_mismatch: Collection[str] = (),
    confidence: float = 0.95,
) -> Comparison:
    """Test two runs on the questions that they share. `tie` and `max_drop` are fractions.

    Raises `MismatchError` if they differ in a setting that is not in `allow_mismatch`.
    """
    first, second = (
        check_run(_loaded(run), confidence, keep_questions=True) for run in (baseline, candidate)
    )
    result = compare_runs(
        first,
        second,
        partial(_labelling, labels),
        allow_mismatch=allow_mismatch,
        tie=tie,
        max_drop=max_drop,
        confidence=confidence,
    )
    return Comparison(result)


def rank(
    runs: Iterable[Run | PathLike] | PathLike,
    labels: LabelsArgument = None,
    *,
    allow_mismatch: Collection[str] = (),
    confidence: float = 0.95,
) -> Ranking:
    """Rank runs on the questions that they all share. A folder stands for every run in it."""
    sheets: list[CheckedRun] = []
    for given in [runs] if isinstance(runs, str | os.PathLike) else runs:
        for run in _every_run(given):
            sheets.append(check_run(run, confidence, keep_questions=not sheets))
    labels_for = partial(_labelling, labels)
    return Ranking(
        rank_runs(sheets, labels_for, allow_mismatch=allow_mismatch, confidence=confidence)
    )


def _labelling(labels: LabelsArgument, benchmarks: list[Benchmark]) -> Labelling:
    found = labelling_for(benchmarks, labels)
    if found.status == "unavailable":
        _log.warning("%s", found.reason)
    return found


def _loaded(run: Run | PathLike) -> Run:
    return run if isinstance(run, Run) else load_run(run)


def _every_run(given: Run | PathLike) -> Iterable[Run]:
    if isinstance(given, Run):
        return [given]
    return (
        chosen.read() for chosen in choose_all([Location(Path(given).expanduser())], [], Wanted())
    )
