"""What a ranking says to people."""

import math

from mmlu_post.analysis.rank import RankResult, Standing
from mmlu_post.phrases import counted, listed, p_value, percent, signed
from mmlu_post.report.views.paired import PairedView
from mmlu_post.report.views.parts import Axis, Column, Mark, Table, mark, with_margin


def _range(standing: Standing) -> str:
    best, worst = standing.rank_best, standing.rank_worst
    return str(best) if best == worst else f"{best}-{worst}"


class RankView(PairedView):
    kind = "rank"

    def __init__(self, result: RankResult) -> None:
        super().__init__(result.pairing, result.findings)
        self.result = result

    @property
    def explanation(self) -> str:
        kind, test = ("paired", "McNemar") if self.pairing.paired else ("unpaired", "Fisher")
        return (
            f"Rank is the range that {kind} tests leave open (exact {test}, Holm over all pairs). "
            "UB is 1 plus the runs whose whole interval lies above this one's."
        )

    @property
    def title(self) -> str:
        return f"Ranking of {len(self.result.entries)} runs"

    @property
    def headline(self) -> str:
        entries = self.result.entries
        top = [entry.name for entry in entries if entry.overall.rank_best == 1]
        field = f"{len(entries)} runs on {self.pairing.phrase}"
        if entries[0].overall.rank_worst == 1:
            claim = f"{top[0]} is the best of {field}"
        elif len(top) == 1:
            claim = f"{top[0]} leads {field}, but is not shown to beat them all"
        else:
            claim = f"Of {field}, the best may be {listed(top, 3, 'or')}"
        return f"{claim}.{self.caveats}"

    @property
    def ranks(self) -> Table:
        first = self.result.entries[0]
        titles = ["UB"]
        if first.adjusted:
            titles.append("Without faulty")
        elif first.clean:
            titles += ["Reviewed", "Not flagged"]
        rows, marks = [], []
        for entry in self.result.entries:
            own = entry.overall
            cells = [entry.name, with_margin(own.score), _range(own), str(own.rank_ub)]
            if entry.adjusted:
                cells.append(with_margin(entry.adjusted))
            elif entry.reviewed and entry.clean:
                cells += [percent(s.score.accuracy) for s in (entry.reviewed, entry.clean)]
            rows.append(cells)
            marks.append(
                [mark(own.score), *([mark(entry.adjusted, "clean")] if entry.adjusted else [])]
            )
        columns = [Column("Run", numeric=False), Column("Accuracy"), Column("Rank")]
        return Table(columns + [Column(title, minor=True) for title in titles], rows, marks)

    @property
    def ranges(self) -> Table:
        entries = self.result.entries
        step = math.ceil((len(entries) - 1) / 9)
        places = range(1, len(entries) + step, step)
        return Table(
            [Column("Run", numeric=False), Column("Rank")],
            [[entry.name, _range(entry.overall)] for entry in entries],
            [
                [Mark(entry.overall.rank_best, place, entry.overall.rank_worst, "range")]
                for place, entry in enumerate(entries, 1)
            ],
            fixed_axis=Axis(1, places[-1], [(place, str(place)) for place in places]),
        )

    @property
    def moved(self) -> str:
        first = self.result.entries[0]
        if first.reviewed is None or first.clean is None:
            return ""
        moves = [
            f"{entry.name} ({_range(entry.reviewed)} to {_range(entry.clean)})"
            if _range(entry.reviewed) != _range(entry.clean)
            else f"{entry.name} (UB {entry.reviewed.rank_ub} to {entry.clean.rank_ub})"
            for entry in self.result.entries
            if entry.reviewed and entry.clean and entry.moved
        ]
        n = first.reviewed.score.n
        return (
            f"Among the {counted(n, 'reviewed question')}, leaving out the "
            f"{n - first.clean.score.n:,} flagged by {self.labels_name} moves "
            + (f"the rank of {listed(moves)}." if moves else "no rank.")
        )

    @property
    def neighbours(self) -> Table:
        """Each run against the next one down; pairs.parquet has every pair."""
        r = self.result
        return Table(
            [
                Column("Run", numeric=False),
                Column("Against", numeric=False),
                Column("Points"),
                Column("Interval", minor=True),
                Column("p Holm"),
            ],
            [
                [
                    r.entries[duel.a].name,
                    r.entries[duel.b].name,
                    signed(duel.difference.value),
                    f"{signed(duel.difference.low)} to {signed(duel.difference.high)}",
                    p_value(duel.p_holm),
                ]
                for duel in r.duels
                if duel.b == duel.a + 1
            ],
        )
