"""The figures that set two runs against each other on one set of questions."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from mmlu_post.analysis.scores import Score, score
from mmlu_post.core.metric import Metric
from mmlu_post.stats.contrast import Contrast
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.paired import mid_p

POWER = 0.8
Verdict = Literal["better", "worse", "tie", "inconclusive"]


class Figures(Struct, frozen=True, kw_only=True):
    n: int  # The smaller, if the scores are on different numbers of questions.
    baseline_score: Score
    candidate_score: Score
    difference: Estimate  # Candidate minus baseline.
    p_score: float
    p_exact: float
    detectable_difference: float | None
    verdict: Verdict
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
        verdict=verdict_of(metric.oriented(difference).sign, is_close=is_close),
        within_tie_margin=is_close,
        thin_evidence=bool(difference.sign) and p_exact >= 1 - confidence,
    )
    if contrast.agreement is None:
        return figures
    both, lost, gained, neither = contrast.agreement
    counts = {"both": both, "only_baseline": lost, "only_candidate": gained, "neither": neither}
    flip_rate = (lost + gained) / figures.n
    return replace(figures, **counts, p_mid=mid_p(lost, gained), flip_rate=flip_rate)


def verdict_of(sign: int, *, is_close: bool) -> Verdict:
    return "better" if sign > 0 else "worse" if sign else "tie" if is_close else "inconclusive"
