"""A task's scores beside its main one, held against the baseline's."""

from typing import NamedTuple

from mmlu_post.analysis.pairing.lineup import Pairing
from mmlu_post.core.metric import Metric
from mmlu_post.core.run import OtherScore, Settings
from mmlu_post.stats.contrast import Contrast, unpaired_contrast


class OtherComparison(NamedTuple):
    name: str  # What sets it apart from the main score, such as "strict-match".
    metric: Metric
    contrast: Contrast
    is_lost: bool = False  # The score is void in the candidate.


def other_comparisons(pairing: Pairing) -> list[OtherComparison]:
    """Those that both runs have, and that are sound in the baseline."""
    baseline, candidate = (checked.info for checked in pairing.runs)
    if pairing.planned or any(pairing.left_out):  # Each run's total is then on other questions.
        return []
    theirs = {(other.metric, other.filter): other for other in candidate.other_scores}
    return [
        OtherComparison(
            _name(other, baseline.settings),
            other.about,
            unpaired_contrast(other.tally, theirs[other.metric, other.filter].tally),
        )
        for other in baseline.other_scores
        if (other.metric, other.filter) in theirs
    ]


def _name(other: OtherScore, main: Settings) -> str:
    facts = [other.metric] if other.metric != main.metric else []
    if other.filter != main.filter:
        facts.append(str(other.filter))
    return ", ".join(facts)
