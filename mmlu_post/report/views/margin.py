"""What margins on published scores say, to people and as JSON."""

from dataclasses import dataclass

from mmlu_post.analysis.published import MarginResult
from mmlu_post.phrases import counted, level, points
from mmlu_post.report.files.documents import document, json_text
from mmlu_post.report.views.parts import MARGIN_LIMITS, Column, Table
from mmlu_post.report.views.terminal import Screen, grid, line


@dataclass(frozen=True)
class MarginView:
    result: MarginResult

    @property
    def headline(self) -> str:
        scores, where = self.result.scores, f"On {counted(self.result.n, 'question')}"
        best = max(interval for interval, _ in scores)
        shown = f"{100 * best.value:g}%"
        if len(scores) == 1:
            return f"{where}, {shown} has a margin of ±{points((best.high - best.low) / 2)} points."
        first = sum(rank == 1 for _, rank in scores)
        if first == 1:
            return f"{where}, {shown} is clear of the other scores."
        which = "these scores" if first == len(scores) else f"the top {first} scores"
        return f"{where}, the intervals do not tell {which} apart."

    def screen(self) -> Screen:
        titles = ("Score", "Margin", f"{level(self.result.confidence)} interval", "rank_ub")
        rows = [
            [
                f"{100 * i.value:g}%",
                f"±{points((i.high - i.low) / 2)}",
                f"{points(i.low)} to {points(i.high)}",
                str(rank),
            ]
            for i, rank in self.result.scores
        ]
        yield from line(self.headline, style="bold")
        yield grid(Table([Column(title) for title in titles], rows))
        hint = "With logs, `mmlu-post compare` can tell closer scores apart." if rows[1:] else ""
        yield from line(MARGIN_LIMITS, hint, style="dim")

    @property
    def json(self) -> str:
        r = self.result
        scores = [
            {
                "accuracy": value,
                "low": low,
                "high": high,
                "margin": (high - low) / 2,
                "rank_ub": rank,
            }
            for (value, low, high), rank in r.scores
        ]
        return json_text(
            document(n=r.n, confidence=r.confidence, scores=scores, findings=r.findings)
        )
