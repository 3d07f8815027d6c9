"""Each checkpoint's figures on one task, and how it stands against the best."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from msgspec import Struct

from mmlu_post.analysis.labelled.adjusted import adjusted_score
from mmlu_post.analysis.pairing.lineup import Pairing
from mmlu_post.analysis.scores import Score, score
from mmlu_post.core.run import RunInfo
from mmlu_post.core.steps import Stage
from mmlu_post.stats.calibration import softmax
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.outcomes import Outcomes
from mmlu_post.stats.paired import holm

AgainstBest = Literal["best", "as_good", "worse", "void"]


class Checkpoint(Struct, frozen=True, kw_only=True):
    info: RunInfo
    name: str
    stage: Stage
    score: Score
    adjusted: Score | None
    categories: Mapping[str, Score]
    key_probability: Estimate | None
    void: bool
    is_best: bool
    p_holm: float | None  # Against the best; None for the best itself.
    as_good_as_best: bool

    @property
    def against_best(self) -> AgainstBest:
        if self.void:
            return "void"
        if self.is_best:
            return "best"
        return "as_good" if self.as_good_as_best else "worse"


def checkpoints_of(
    pairing: Pairing, stages: Sequence[Stage], void: Sequence[bool], best: int, confidence: float
) -> list[Checkpoint]:
    """`best` is a place among the runs."""
    others = [run for run in range(len(stages)) if run != best]
    exact = [pairing.contrast(run, best).p_exact for run in others]
    p_holm = dict(zip(others, holm(exact), strict=True))
    categories = pairing.scores_by("category", confidence)
    checkpoints = []
    for run, checked in enumerate(pairing.runs):
        adjusted = adjusted_score(pairing.review, pairing.outcomes[run], confidence)
        falls_short = run != best and (void[run] or p_holm[run] < 1 - confidence)
        checkpoints.append(
            Checkpoint(
                info=checked.info,
                name=pairing.names[run],
                stage=stages[run],
                score=score(pairing.totals[run], confidence),
                adjusted=adjusted if isinstance(adjusted, Score) else None,
                categories=categories[run],
                key_probability=_key_probability(pairing, run, confidence),
                void=void[run],
                is_best=run == best,
                p_holm=p_holm.get(run),
                as_good_as_best=not falls_short,
            )
        )
    return checkpoints


def _key_probability(pairing: Pairing, run: int, confidence: float) -> Estimate | None:
    """The key's mean share of the probability on the options."""
    samples = pairing.runs[run].run.samples
    rows = pairing.rows[run]
    if not pairing.paired and len(samples) == pairing.totals[run].n:
        rows = np.arange(len(samples))
    rows = rows[samples.has("loglikelihoods")[rows] & samples.has("key")[rows]]
    if not len(rows) or not pairing.runs[run].info.picks_known:
        return None
    shares = softmax(samples.loglikelihoods)[rows, samples.key[rows]]
    known = shares[~np.isnan(shares)]
    return Outcomes(known).estimate(confidence) if len(known) else None
