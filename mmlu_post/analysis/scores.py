"""An accuracy with its interval, and the six that an audit gives."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from mmlu_post.errors import InputError
from mmlu_post.model.run import Run
from mmlu_post.phrases import percent
from mmlu_post.stats.intervals import (
    ReviewedStratum,
    accuracy_without_flagged,
    stratified_mean,
    wilson,
)

MIN_REVIEWED_FOR_ADJUSTED = 1000
MAX_SHARE_WITHOUT_REVIEW = 0.05
ALL_SUBJECTS = "all"  # Stands for the subject of a task that does not break its score down.


class Score(Struct, frozen=True):
    accuracy: float
    low: float
    high: float
    n: int
    n_correct: int | None = None  # None where the accuracy is not a plain share of n.

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2


class Tally(NamedTuple):
    hits: int
    n: int


def check_confidence(confidence: float) -> None:
    if not 0.5 <= confidence <= 0.999999:
        raise InputError(
            f"A confidence of {confidence:g} is not usable.\n"
            "Give a fraction from 0.5 to 0.999999, such as 0.95."
        )


def score(hits: int, n: int, confidence: float) -> Score:
    return Score(*wilson(hits / n, n, confidence), n, hits)


def total(tallies: Iterable[Tally]) -> Tally:
    counted = list(tallies)
    return Tally(sum(tally.hits for tally in counted), sum(tally.n for tally in counted))


def tally_by_subject(run: Run) -> dict[str, Tally]:
    """From the samples, or from the harness's own scores if there are none."""
    subjects = run.samples.subjects
    sizes, hits = Counter(subjects.count()), Counter(subjects.count(run.samples.correct))
    if not run.samples:
        for report in run.info.reported:
            subject = report.subject or ALL_SUBJECTS
            sizes[subject] += report.n or 0
            hits[subject] += round((report.accuracy or 0) * (report.n or 0))
    return {subject: Tally(hits[subject], sizes[subject]) for subject in sorted(sizes)}


def macro_score(tallies: Mapping[str, Tally], confidence: float) -> Score:
    return Score(*stratified_mean(list(tallies.values()), confidence), total(tallies.values()).n)


def adjusted_score(subjects: Sequence[ReviewedStratum], confidence: float) -> Score | str:
    """The estimate for all sound questions, or why it would be too unstable to give."""
    n, reviewed = sum(s.n for s in subjects), sum(s.reviewed for s in subjects)
    uncovered = sum(s.n for s in subjects if not s.reviewed) / n
    if reviewed < MIN_REVIEWED_FOR_ADJUSTED:
        return (
            f"it needs {MIN_REVIEWED_FOR_ADJUSTED:,} reviewed samples, and there are {reviewed:,}"
        )
    if uncovered > MAX_SHARE_WITHOUT_REVIEW:
        return f"{percent(uncovered)} of the run is in subjects with no reviewed sample"
    estimate = accuracy_without_flagged(subjects, confidence)
    return Score(*estimate, n) if estimate else "every reviewed sample is flagged"
