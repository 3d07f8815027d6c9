"""A row of a comparison: one candidate against the baseline on one task."""

import math
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from mmlu_post.analysis.compare.detail import Detail
from mmlu_post.analysis.compare.figures import Figures, figures_of, verdict_on
from mmlu_post.analysis.pairing.lineup import Pairing
from mmlu_post.analysis.tasks import enters_means
from mmlu_post.analysis.verdict import Verdict, among_tasks
from mmlu_post.core.findings import Finding, warning
from mmlu_post.core.metric import Metric
from mmlu_post.core.naming import task_title
from mmlu_post.core.run import RunInfo
from mmlu_post.core.samples import ALL_SUBJECTS
from mmlu_post.phrases import counted, listed
from mmlu_post.stats.contrast import Contrast
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.paired import holm


class TaskComparison(Struct, frozen=True, kw_only=True):
    name: str
    pairing: Pairing  # The baseline is first.
    contrast: Contrast
    figures: Figures
    gain: Estimate | None  # What a limit is held against. Better is above 0.
    in_mean: bool
    recovery: Estimate | None  # Of a task that enters the mean.
    p_holm: float  # Allowing for the candidate's other tasks.
    verdict: Verdict
    verdict_alone: Verdict  # As if no other task had been looked at.
    detail: Detail
    findings: Sequence[Finding]

    @property
    def info(self) -> RunInfo:
        """Of the baseline's run."""
        return self.pairing.runs[0].info

    @property
    def candidate_info(self) -> RunInfo:
        return self.pairing.runs[1].info

    @property
    def metric(self) -> Metric:
        return self.pairing.metric

    @property
    def title(self) -> str:
        return task_title(self.name, self.info)

    @property
    def has_bounded_gain(self) -> bool:
        return self.gain is not None and not math.isnan(self.gain.low)

    @property
    def n_lacking(self) -> int:
        """How many of the baseline's questions the candidate lacks."""
        return self.pairing.left_out[0].total()


def titles(tasks: Iterable[TaskComparison], most: int = 3) -> str:
    return listed((task.title for task in tasks), most)


def compare_task(name: str, pairing: Pairing, tie: float, confidence: float) -> TaskComparison:
    """By itself. Its verdicts are yet to allow for other tasks and candidates."""
    contrast, metric = pairing.contrast(0, 1), pairing.metric
    figures = figures_of(contrast, metric, tie, confidence)
    verdict = verdict_on(figures, pairing.test, void=bool(pairing.void))
    in_mean = enters_means(metric, pairing.totals)
    return TaskComparison(
        name=name,
        pairing=pairing,
        contrast=contrast,
        figures=figures,
        gain=metric.gain(contrast, confidence),
        in_mean=in_mean,
        recovery=contrast.ratio(confidence) if in_mean else None,
        p_holm=figures.p_exact,
        verdict=verdict,
        verdict_alone=verdict,
        detail=Detail(pairing, figures, tie, confidence),
        findings=[*_left_unpaired(pairing), *pairing.findings],
    )


def allowing_for_tasks(tasks: Sequence[TaskComparison], confidence: float) -> list[TaskComparison]:
    verdicts = among_tasks([task.verdict for task in tasks], confidence)
    adjusted = holm([task.figures.p_exact for task in tasks])
    return [
        replace(task, verdict=verdict, p_holm=p_holm)
        for task, verdict, p_holm in zip(tasks, verdicts, adjusted, strict=True)
    ]


def _left_unpaired(pairing: Pairing) -> Iterator[Finding]:
    facts = []
    for role, unpaired in zip(("baseline", "candidate"), pairing.left_out, strict=True):
        if unpaired:
            subjects = "" if ALL_SUBJECTS in unpaired else f" ({listed(unpaired)})"
            facts.append(f"{counted(unpaired.total(), 'question')} only in the {role}{subjects}")
    if not facts:
        return
    consequence = f"The result is about the {counted(pairing.n, 'shared question')} only."
    if pairing.uneven:
        consequence = "Without samples these cannot be taken out of the scores."
    yield warning("unpaired_questions", f"Left unpaired: {' and '.join(facts)}. {consequence}")
