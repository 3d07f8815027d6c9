"""Two suites' tasks held against each other, and what they add up to."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from mmlu_post.analysis.compare.figures import Figures, Verdict, figures_of, verdict_of
from mmlu_post.analysis.pairing.lineup import Pairing
from mmlu_post.analysis.tasks import enters_means
from mmlu_post.core.metric import Metric
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.means import mean_contrast, mean_estimate, simultaneous
from mmlu_post.stats.paired import exact_p, holm


class TaskComparison(Struct, frozen=True):
    name: str
    pairing: Pairing
    figures: Figures
    p_holm: float
    verdict: Verdict  # Allowing for the number of tasks.
    recovery: Estimate | None  # Of the tasks that enter the means.
    gain: Estimate | None
    sure_gain: Estimate | None  # Its interval holds for all tasks at once.
    in_means: bool


class Flips(Struct, frozen=True):
    """Over all tasks whose hits are paired."""

    lost: int
    gained: int
    p_exact: float


class SuiteVerdict(Struct, frozen=True):
    tasks: Sequence[TaskComparison]
    missing: Sequence[str]
    mean: Figures | None  # None if no task is a share.
    recovery: Estimate | None
    flips: Flips | None

    def named(self, verdict: Verdict) -> list[str]:
        return [task.name for task in self.tasks if task.verdict == verdict]

    @property
    def verdict(self) -> Verdict:
        if self.mean:
            return self.mean.verdict
        sign = bool(self.named("better")) - bool(self.named("worse"))
        return verdict_of(sign, is_close=len(self.named("tie")) == len(self.tasks))


def verdict_on(
    pairings: Mapping[str, Pairing], missing: Sequence[str], tie: float, confidence: float
) -> SuiteVerdict:
    """In each pairing the baseline is first."""
    contrasts = [pairing.contrast(0, 1) for pairing in pairings.values()]
    jointly, tasks = simultaneous(confidence, len(contrasts)), []
    adjusted = holm([contrast.p_exact for contrast in contrasts])
    for (name, pairing), contrast, p in zip(pairings.items(), contrasts, adjusted, strict=True):
        metric = pairing.metric
        figures = figures_of(contrast, metric, tie, confidence)
        sign = metric.oriented(figures.difference).sign if p < 1 - confidence else 0
        verdict = verdict_of(sign, is_close=figures.within_tie_margin)
        in_means = enters_means(metric, pairing.totals)
        tasks.append(
            TaskComparison(
                name,
                pairing,
                figures,
                p,
                verdict if contrasts[1:] else figures.verdict,
                contrast.ratio(confidence) if in_means else None,
                metric.gain(contrast, confidence),
                metric.gain(contrast, jointly),
                in_means,
            )
        )
    shares = [contrast for contrast, task in zip(contrasts, tasks, strict=True) if task.in_means]
    ratios = [task.recovery for task in tasks if task.recovery]
    agreements = [c.agreement for c in shares if c.agreement]
    lost, gained = sum(a.lost for a in agreements), sum(a.gained for a in agreements)
    return SuiteVerdict(
        tasks,
        missing,
        figures_of(mean_contrast(shares), Metric(), tie, confidence) if shares else None,
        mean_estimate(ratios) if ratios else None,
        Flips(lost, gained, exact_p(lost, gained)) if agreements else None,
    )
