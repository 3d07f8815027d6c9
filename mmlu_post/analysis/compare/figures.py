"""The figures that set two runs against each other on one set of questions."""

import math

from msgspec import Struct
from msgspec.structs import replace

from mmlu_post.analysis.planning.sizing import POWER
from mmlu_post.analysis.scores import Score, score
from mmlu_post.analysis.verdict import Kind, Test, Verdict, kind_of
from mmlu_post.core.metric import Metric
from mmlu_post.stats.contrast import Contrast
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.paired import mid_p


class Figures(Struct, frozen=True, kw_only=True):
    n: int  # The smaller, if the scores are on different numbers of questions.
    baseline_score: Score
    candidate_score: Score
    difference: Estimate  # Candidate minus baseline.
    p_score: float
    p_exact: float
    detectable_difference: float | None
    verdict: Kind  # By the interval, before any correction.
    within_tie_margin: bool
    thin_evidence: bool  # The interval excludes 0, but the exact test dissents.
    # These need right-or-wrong answers, matched question by question.
    both: int | None = None
    only_baseline: int | None = None
    only_candidate: int | None = None
    neither: int | None = None
    p_mid: float | None = None
    flip_rate: float | None = None

    @property
    def flips(self) -> int | None:
        return None if self.flip_rate is None else round(self.flip_rate * self.n)


def figures_of(contrast: Contrast, metric: Metric, tie: float, confidence: float) -> Figures:
    difference, p_exact = contrast.difference(confidence), contrast.p_exact
    gain = difference if metric.unit == "share" else metric.gain(contrast, confidence)
    is_close = gain is not None and gain.is_within(tie)
    figures = Figures(
        n=min(contrast.first.n, contrast.second.n),
        baseline_score=score(contrast.first, confidence),
        candidate_score=score(contrast.second, confidence),
        difference=difference,
        p_score=contrast.p_score,
        p_exact=p_exact,
        detectable_difference=contrast.detectable(confidence, POWER),
        verdict=kind_of(metric.oriented(difference).sign, is_close=is_close),
        within_tie_margin=is_close,
        thin_evidence=bool(difference.sign) and p_exact >= 1 - confidence,
    )
    if contrast.agreement is None:
        return figures
    both, lost, gained, neither = contrast.agreement
    counts = {"both": both, "only_baseline": lost, "only_candidate": gained, "neither": neither}
    flip_rate = (lost + gained) / figures.n
    return replace(figures, **counts, p_mid=mid_p(lost, gained), flip_rate=flip_rate)


def verdict_on(figures: Figures, test: Test, *, void: bool) -> Verdict:
    """Before any correction."""
    return Verdict(
        kind=figures.verdict,
        for_pair=figures.verdict,
        test=test,
        p=figures.p_exact,
        is_close=figures.within_tie_margin,
        is_thin=figures.thin_evidence,
        has_interval=not math.isnan(figures.difference.low),
        void=void,
    )
