"""Which labels a run gets: the user's own, MMLU-Redux, or none and why."""

import logging
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from mmlu_post.core.run import Benchmark
from mmlu_post.errors import LabelsUnavailableError
from mmlu_post.io.download import Progress
from mmlu_post.labels.hub import cached_redux_labels, redux_labels
from mmlu_post.labels.label import Labels
from mmlu_post.labels.parse import labels_at

LABELS_VARIABLE = "MMLU_POST_LABELS"

# Labels, a path to them, None for the default, or False for none.
LabelsArgument = Labels | str | os.PathLike[str] | Literal[False] | None


class Labelling(NamedTuple):
    status: Literal["used", "disabled", "not_applicable", "unavailable"]
    labels: Labels | None = None
    reason: str = ""  # Why there are none.


# Called once the runs are known to be comparable, so that nothing is downloaded in vain.
LabelsFor = Callable[[list[Benchmark]], Labelling]


def added_labels(paths: Sequence[str | os.PathLike[str]]) -> Labels:
    labels = Labels(())
    for path in paths:
        labels = _layered(labels, labels_at(Path(path).expanduser(), added=True))
    return labels


def _layered(base: Labels, over: Labels) -> Labels:
    return Labels(base.rows, base.added + over.added, base.findings + over.findings)


def with_added(labelling: Labelling, added: Labels) -> Labelling:
    """Added labels apply also where no others do."""
    if not added:
        return labelling
    layered = labelling._replace(labels=_layered(labelling.labels or Labels(()), added))
    return layered if labelling.status == "unavailable" else layered._replace(status="used")


def given_path(path: str | os.PathLike[str] | None) -> Path | None:
    given = path or os.environ.get(LABELS_VARIABLE)
    return Path(given).expanduser() if given else None


def load(
    path: str | os.PathLike[str] | None,
    add: Sequence[str | os.PathLike[str]] = (),
    progress: Progress | None = None,
) -> Labels:
    added = added_labels(add)  # First, so that a fault in these costs no download.
    base_path = given_path(path)
    base = labels_at(base_path) if base_path else redux_labels(progress)
    labels = _layered(base, added)
    for finding in labels.findings:
        logging.getLogger(__name__).warning("%s", finding.message)
    return labels


def at_hand(labels: LabelsArgument) -> Labels | Literal[False] | None:
    """The labels, loaded if that takes no download; None if it does."""
    if labels is False or isinstance(labels, Labels):
        return labels
    path = given_path(labels)
    return labels_at(path) if path else cached_redux_labels()


def labelling_for(
    benchmarks: list[Benchmark], labels: LabelsArgument, progress: Progress | None = None
) -> Labelling:
    """The labels for samples of these benchmarks. Nothing is downloaded that would go unused."""
    if not benchmarks:
        return Labelling("not_applicable", reason="There are no samples to join labels to.")
    if labels is False:
        return Labelling("disabled", reason="Labels are turned off.")
    loaded = at_hand(labels) or None
    # Runs are only compared on questions that all share, so one of MMLU's own is enough.
    redux_applies = any(benchmark.kinship or not benchmark.why_no_redux for benchmark in benchmarks)
    if not redux_applies and (loaded is None or loaded.official):
        if loaded and loaded.added:
            return Labelling("used", Labels((), loaded.added))
        obstacle = benchmarks[0].why_no_redux
        reason = f"MMLU-Redux covers only MMLU's own test questions, and {obstacle}."
        return Labelling("not_applicable", reason=reason)
    try:
        return Labelling("used", loaded or redux_labels(progress))
    except LabelsUnavailableError as error:
        return Labelling("unavailable", reason=str(error).replace("\n", " "))
