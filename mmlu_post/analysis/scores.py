"""A run's score with its interval, as a whole and by subject."""

import math
from collections import defaultdict

from msgspec import Struct

from mmlu_post.core.run import Run
from mmlu_post.core.samples import ALL_SUBJECTS, Groups
from mmlu_post.errors import InputError
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.outcomes import Mask, Outcomes, Tally, total


class Score(Struct, frozen=True):
    accuracy: float
    low: float
    high: float
    n: int
    n_correct: int | None = None  # None where the accuracy is not a plain share of n.

    @classmethod
    def of(cls, estimate: Estimate, n: int, n_correct: int | None = None) -> "Score":
        return cls(estimate.value, estimate.low, estimate.high, n, n_correct)

    @property
    def value(self) -> float:
        return self.accuracy

    @property
    def has_interval(self) -> bool:
        return not math.isnan(self.low)

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2


def check_confidence(confidence: float) -> None:
    if not 0.5 <= confidence <= 0.999999:
        raise InputError(
            f"A confidence of {confidence:g} is not usable.\n"
            "Give a fraction from 0.5 to 0.999999, such as 0.95."
        )


def score(tally: Tally, confidence: float) -> Score:
    return Score.of(tally.estimate(confidence), tally.n, tally.hits)


def score_on(outcomes: Outcomes, rows: Mask, confidence: float) -> Score | None:
    return score(outcomes.take(rows).tally(), confidence) if rows.any() else None


def tally_groups(outcomes: Outcomes, groups: Groups) -> dict[str, Tally]:
    return {
        name: outcomes.take(groups.index == place).tally()
        for place, name in enumerate(groups.names)
    }


def tally_by_subject(run: Run) -> dict[str, Tally]:
    """From the samples, or from the harness's own scores if there are none."""
    if run.samples:
        return tally_groups(run.outcomes, run.samples.subjects)
    parts = defaultdict(list)
    for report in run.info.reported:
        parts[report.subject or ALL_SUBJECTS].append(report.tally(run.info.metric))
    tallies = {subject: total(parts[subject]) for subject in sorted(parts)}
    tallies = {subject: tally.over_runs(run.info.spreads) for subject, tally in tallies.items()}
    if run.info.subjects_count_alike:
        return {subject: tally.counting_once for subject, tally in tallies.items()}
    return tallies
