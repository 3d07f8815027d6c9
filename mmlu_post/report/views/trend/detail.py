"""What a series of checkpoints says to people."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from statistics import fmean

from mmlu_post.analysis.scores import Score
from mmlu_post.analysis.trend.task import MIN_STEPS, Checkpoint, TrendResult
from mmlu_post.core.steps import series_name
from mmlu_post.phrases import in_points, level, listed, percent, points
from mmlu_post.report.views.blocks import (
    NONE,
    Axis,
    Block,
    Cell,
    Chart,
    Charts,
    Export,
    Figure,
    Mark,
    Picture,
    Point,
    Section,
    Table,
    Text,
    deciding,
    label,
    minor,
)
from mmlu_post.report.views.distrust import distrust
from mmlu_post.report.views.paired import PairedDetail
from mmlu_post.report.views.verdicts import NO_VERDICT
from mmlu_post.report.views.wording import bracketed, figure, gap_cells, mark, sentences
from mmlu_post.stats.intervals import Estimate

_MOST_ON_SCREEN = 12
_MOST_CATEGORIES = 16
_KEY_MEANING = (
    "The probability of the key is its mean share among the options. It moves while the score is "
    "still at chance."
)


def _called(checkpoint: Checkpoint) -> str:
    step, seed = checkpoint.stage
    return f"{step:,}" + (f" (seed {seed})" if seed else "")


def _mean(marks: Sequence[Mark]) -> Mark:
    return Mark(
        fmean(m.low for m in marks), fmean(m.value for m in marks), fmean(m.high for m in marks)
    )


class TrendDetail(PairedDetail):
    def __init__(self, result: TrendResult) -> None:
        super().__init__(result.pairing, result.findings, result.confidence)
        self.result, self.checkpoints = result, result.checkpoints
        self.short = {point.name: f"step {_called(point)}" for point in result.checkpoints}

    @property
    def model(self) -> None:
        return None  # The headline names it.

    @property
    def series(self) -> str:
        name = series_name(self.checkpoints[-1].info.name)
        return name if re.match(r"\W*[^\W\d]", name.rsplit(".", 1)[0]) else "the model"

    @property
    def title(self) -> str:
        return f"Trend of {self.series}"

    @property
    def distrust(self) -> str:
        # Early checkpoints are often void, which only matters here if the verdict is on them.
        return distrust(self.result.void_in_window, self.short)

    @property
    def headline(self) -> str:
        r = self.result
        if r.change is None:
            return sentences(
                self.distrust,
                f"It is inconclusive whether {self.series} is still improving on {self.scope}: "
                f"that takes {MIN_STEPS} steps. For two, use mmlu-post compare.",
                self.caveats,
            )
        claim = {
            "rising": f"The score of {self.series} is still rising",
            "falling": f"The score of {self.series} is falling",
            "flat": f"The score of {self.series} is flat, within {in_points(r.tie)},",
            "inconclusive": f"It is inconclusive whether {self.series} is still improving",
        }[r.verdict]
        if r.void_in_window:
            claim = f"So there is {NO_VERDICT} on whether {self.series} is still improving"
        value, bounds = gap_cells(r.change, 2)
        return sentences(
            self.distrust,
            f"{claim} on {self.scope}. Over the last {len(r.window)} checkpoints, from step "
            f"{r.window[0].step:,} to {r.window[-1].step:,}, a line fitted to the scores changes "
            f"by {value} points ({level(self.confidence)} interval {bounds}).",
            self.caveats,
        )

    @property
    def picture(self) -> Picture:
        chart = self._chart("Score, %", lambda point: point.score, main=True)
        axis = "Step. Star: the best. Diamonds: not shown to be worse. Dashed: the fitted trend"
        return Picture(f"{self.title} on {self.scope}, {self.with_intervals}", axis, chart)

    @property
    def _best(self) -> str:
        best = self.result.best
        peers = [point for point in self.checkpoints if point.as_good_as_best and point is not best]
        steps = list(map(_called, peers))
        earliest = "".join(steps[:1])
        others = f"Another {len(steps)} are not shown to be worse, the earliest at step {earliest}."
        if len(steps) <= 4:
            which = f"Steps {listed(steps, 4)} are" if steps[1:] else f"Step {earliest} is"
            others = f"{which} not shown to be worse."
        return sentences(
            f"Step {_called(best)} scores best, with {percent(best.score.accuracy)}.",
            others if peers else "Every other checkpoint is worse.",
            f"The best of {len(self.checkpoints)} scores is optimistic, as luck helped to pick it.",
        )

    @property
    def _seeds(self) -> str:
        spreads = [step.spread for step in self.result.steps if step.spread is not None]
        mean = points(fmean(spreads or [0]), 2)
        return f"Seeds at one step have a standard deviation of {mean} points on average." * bool(
            spreads
        )

    def _table(self, checkpoints: Sequence[Checkpoint]) -> Table:
        rows = (
            {
                label("Step"): _called(point),
                **self.score_cells(point.score),
                "Probability of the key": bracketed(point.key_probability),
                deciding("Against the best"): self._standing(point),
                minor("Without faulty questions"): bracketed(point.adjusted),
                **{minor(name): percent(point.categories[name].value) for name in self._categories},
            }
            for point in checkpoints
        )
        return Table.of("Checkpoints", rows, sortable=True).without_blank_columns()

    def _standing(self, point: Checkpoint) -> str:
        if point.void:
            return "cannot be trusted"
        if point is self.result.best:
            return "the best"
        return "not shown to be worse" if point.as_good_as_best else "worse"

    @property
    def _categories(self) -> list[str]:
        names = list(self.checkpoints[0].categories)
        return names if 1 < len(names) <= _MOST_CATEGORIES else []

    @property
    def screen(self) -> Sequence[Block | None]:
        n, best = len(self.checkpoints), self.result.best
        places = set(range(n))
        if n > _MOST_ON_SCREEN:
            places = {i * (n - 5) // 6 for i in range(6)} | set(range(n - 5, n))
        chosen = [point for i, point in enumerate(self.checkpoints) if i in places or point is best]
        some = f"These are {len(chosen)} of the {n} checkpoints; the report draws them all."
        return [
            self._table(chosen),
            Text(sentences(self._best, self._seeds)),
            Text(some * (len(chosen) < n), "aside"),
        ]

    def _chart(
        self,
        title: str,
        read: Callable[[Checkpoint], Score | Estimate | None],
        *,
        main: bool = False,
    ) -> Chart:
        dots, at_step = [], defaultdict(list)
        for point in self.checkpoints:
            if found := read(point):
                style = "weak" if point.void else self._style(point) if main else "main"
                dots.append(Point(point.stage.step, mark(found, style), _called(point) * main))
                at_step[point.stage.step].append(mark(found))
        line = [(step, _mean(marks)) for step, marks in at_step.items()]
        steps = Axis.over((step.step for step in self.result.steps), ",.12g", 1)
        scores = Axis.over(bound for dot in dots for bound in (dot.mark.low, dot.mark.high))
        return Chart(title, "Step", steps, scores, dots, line, self._fit if main else ())

    def _style(self, point: Checkpoint) -> str:
        return (
            "best" if point is self.result.best else "second" if point.as_good_as_best else "main"
        )

    def _category_chart(self, name: str) -> Chart:
        return self._chart(f"{name}, %", lambda point: point.categories[name])

    @property
    def _fit(self) -> list[tuple[float, float]]:
        window, change = self.result.window, self.result.change
        if change is None:
            return []
        slope = change.value / (window[-1].step - window[0].step)
        step, height = fmean(each.step for each in window), fmean(each.accuracy for each in window)
        return [(end.step, height + slope * (end.step - step)) for end in (window[0], window[-1])]

    @cached_property
    def sections(self) -> Sequence[Section]:
        drawn = (
            "The band is each score's interval. The star is the best, diamonds are not shown to be "
            "worse than it, and the dashed line is the fit behind the verdict. The verdict's "
            "interval also covers how the checkpoints scatter around that line."
        )
        keys: list[Block] = []
        if any(point.key_probability for point in self.checkpoints):
            chart = self._chart("Probability of the key, %", lambda point: point.key_probability)
            keys = [Text(_KEY_MEANING), Charts([chart])]
        categories = list(map(self._category_chart, self._categories))
        spreads = (
            {
                label("Step"): f"{step.step:,}",
                "Seeds": str(step.n_runs),
                "Mean score": percent(step.accuracy),
                "Standard deviation, points": NONE
                if step.spread is None
                else points(step.spread, 2),
            }
            for step in (self.result.steps if self._seeds else ())
        )
        curve = Charts([self._chart("Score, %", lambda point: point.score, main=True)])
        return [
            Section(
                "curve", "Score", [Text(self._best), curve, Text(drawn, "aside", on_page_only=True)]
            ),
            Section("key", "Probability of the key", keys),
            Section("categories", "Categories", [Charts(categories)] if categories else []),
            Section("seeds", "Seeds", [Text(self._seeds), Table.of("Seeds", spreads)]),
            Section("checkpoints", "Checkpoints", [self._table(self.checkpoints)]),
            self.settings,
        ]

    @property
    def export(self) -> Export:
        rows: list[list[Cell]] = [
            [
                Figure(point.stage.step, form="d"),
                point.stage.seed and f"seed {point.stage.seed}",
                figure(point.score),
                figure(point.key_probability),
                self._standing(point),
            ]
            for point in self.checkpoints
        ]
        titles = ["Step", "Seed", "Score (%)", "Probability of the key (%)", "Against the best"]
        return Export(titles, rows, sentences(self.headline, self.about))
