"""A row of a trend: how the score on one task, or the mean, moves over the checkpoints."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from statistics import fmean, stdev
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from mmlu_post.analysis.pairing.lineup import Pairing
from mmlu_post.analysis.trend.checkpoints import Checkpoint, checkpoints_of
from mmlu_post.analysis.verdict import Verdict, kind_of
from mmlu_post.core.findings import Finding, voiding
from mmlu_post.core.steps import Stage
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.means import simultaneous

MIN_STEPS = 3  # Two points always lie on a line, and so show no scatter.
Direction = Literal["rising", "falling", "flat", "inconclusive"]


class Step(Struct, frozen=True):
    """The runs at one step, which are replicates."""

    step: int
    n_runs: int
    accuracy: float
    spread: float | None  # Their standard deviation.


class Fit(Struct, frozen=True):
    """A line through the last steps."""

    change: Estimate | None  # From the first of them to the last; None if they are too few.
    verdict: Verdict

    @property
    def direction(self) -> Direction:
        """The verdict as the files have it, in which a perplexity that improves is falling."""
        if self.change is None or self.verdict.kind == "inconclusive":
            return "inconclusive"
        if self.verdict.kind == "tie":
            return "flat"
        return "rising" if self.change.sign > 0 else "falling"


class TaskTrend(Struct, frozen=True, kw_only=True, dict=True):
    """Of most tasks a report needs only the `fit`, so the rest is worked out on demand."""

    pairing: Pairing  # Its runs are in the order of their steps.
    stages: Sequence[Stage]  # For each run.
    confidence: float
    ignored: Collection[str]  # Codes that void no score.
    last: int  # How many steps the verdict is on.
    tie: float
    n_tasks: int  # That were looked at, with this one.

    @cached_property
    def fit(self) -> Fit:
        """The intervals of all tasks hold together."""
        if self.n_tasks == 1:
            return self.fit_alone
        return self._fit(simultaneous(self.confidence, self.n_tasks))

    @cached_property
    def fit_alone(self) -> Fit:
        """As if no other task had been looked at."""
        return self._fit(self.confidence)

    def _fit(self, confidence: float) -> Fit:
        change, sign, is_close = None, 0, False
        if len(self.window) >= MIN_STEPS:
            change = self.pairing.change(self.runs_in_window, confidence)
        if change is not None and not self.void_in_window:
            metric = self.pairing.metric
            margin = self.tie if metric.unit == "share" else self.tie * abs(self.window[0].accuracy)
            sign, is_close = metric.oriented(change).sign, change.is_within(margin)
        kind = kind_of(sign, is_close=is_close)
        verdict = Verdict(
            kind=kind,
            for_pair=kind,
            test="student",
            p=math.nan,  # It goes by the interval alone.
            is_close=is_close,
            void=bool(self.void_in_window),
        )
        return Fit(change, verdict)

    @cached_property
    def steps(self) -> list[Step]:
        return self._steps(self._by_step(range(len(self.stages))))

    @cached_property
    def window(self) -> list[Step]:
        """The last steps, which the verdict is on."""
        return self._steps(self.runs_in_window)

    @cached_property
    def runs_in_window(self) -> dict[int, list[int]]:
        by_step = self._by_step(_comparable(self.stages, self.last))
        return {step: by_step[step] for step in list(by_step)[-self.last :]}

    def _by_step(self, runs: Iterable[int]) -> dict[int, list[int]]:
        by_step: dict[int, list[int]] = defaultdict(list)
        for run in runs:
            by_step[self.stages[run].step].append(run)
        return by_step

    def _steps(self, runs_by_step: Mapping[int, Sequence[int]]) -> list[Step]:
        steps = []
        for step, runs in runs_by_step.items():
            scores = [self.pairing.totals[run].value for run in runs]
            spread = stdev(scores) if len(scores) > 1 else None
            steps.append(Step(step, len(runs), fmean(scores), spread))
        return steps

    @cached_property
    def void_in_window(self) -> list[Finding]:
        """These leave the verdict open."""
        of_runs = [
            replace(finding, run=self.pairing.names[run])
            for runs in self.runs_in_window.values()
            for run in runs
            for finding in self._void_of(run)
        ]
        # Twins are found between runs, and may be anywhere.
        void = voiding(self.pairing.findings, self.ignored)
        return [*of_runs, *(finding for finding in void if not finding.run)]

    def _void_of(self, run: int) -> list[Finding]:
        return voiding(self.pairing.runs[run].findings, self.ignored)

    @cached_property
    def _best_run(self) -> int:
        """Of equals the latest, and a void one only if all are."""
        sign = 1 if self.pairing.metric.higher_is_better else -1

        def merit(run: int) -> tuple[bool, float, int]:
            return not self._void_of(run), sign * self.pairing.totals[run].value, run

        return max(range(len(self.stages)), key=merit)

    @property
    def best_step(self) -> int:
        return self.stages[self._best_run].step

    @property
    def best(self) -> Checkpoint:
        return self.checkpoints[self._best_run]

    @cached_property
    def checkpoints(self) -> list[Checkpoint]:
        void = [bool(self._void_of(run)) for run in range(len(self.stages))]
        return checkpoints_of(self.pairing, self.stages, void, self._best_run, self.confidence)


def _comparable(stages: Sequence[Stage], last: int) -> list[int]:
    """The runs of seeds that span the last steps. One that joins would pass for a change."""
    steps = sorted({stage.step for stage in stages})[-last:]
    counts = Counter(stage.seed for stage in reversed(stages) if stage.step >= steps[0])
    longest_seed, most_steps = counts.most_common(1)[0]
    if most_steps == 1:  # No seed recurs, so their differences are part of the scatter.
        seeds = set(counts)
    else:
        seeds = {seed for seed, n in counts.items() if n == len(steps)} or {longest_seed}
    return [run for run, stage in enumerate(stages) if stage.seed in seeds]
