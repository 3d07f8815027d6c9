"""What a ranking says to people."""

import math

from mmlu_post.analysis.rank import RankResult, Standing
from mmlu_post.phrases import counted, listed, p_value, signed
from mmlu_post.report.views.paired import PairedView
from mmlu_post.report.views.parts import Axis, Column, Mark, Table, mark, with_margin


def _range(standing: Standing) -> str:
    best, worst = standing.rank_best, standing.rank_worst
    return str(best) if best == worst else f"{best}-{worst}"


class RankView(PairedView):
    kind = "rank"
    explanation = (
        "Rank is the range that paired tests leave open (exact McNemar, Holm over all pairs). "
        "UB is 1 plus the runs whose whole interval lies above this one's."
    )

    def __init__(self, result: RankResult) -> None:
        super().__init__(result.pairing, result.findings)
        self.result = result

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
        columns = [
            Column("Run", numeric=False),
            Column("Accuracy"),
            Column("Rank"),
            Column("UB", minor=True),
        ]
        if self.result.entries[0].clean:
            titles = ("On ok", "Ok rank", "Ok UB")
            columns += [Column(title, minor=True) for title in titles]
        rows, marks = [], []
        for entry in self.result.entries:
            standings = [entry.overall, *([entry.clean] if entry.clean else [])]
            cells = ([with_margin(s.score), _range(s), str(s.rank_ub)] for s in standings)
            rows.append([entry.name, *(cell for three in cells for cell in three)])
            marks.append(
                [
                    mark(s.score, style)
                    for s, style in zip(standings, ("main", "clean"), strict=False)
                ]
            )
        return Table(columns, rows, marks)

    @property
    def compact_ranks(self) -> Table:
        """For 80 columns, where the names need the room."""
        table = self.ranks
        kept = [i for i, column in enumerate(table.columns) if column.title != "On ok"]
        return Table(
            [table.columns[i] for i in kept], [[row[i] for i in kept] for row in table.rows]
        )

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
        clean = self.result.entries[0].clean
        if clean is None:
            return ""
        moves = [
            f"{entry.name} ({_range(entry.overall)} to {_range(entry.clean)})"
            if _range(entry.overall) != _range(entry.clean)
            else f"{entry.name} (UB {entry.overall.rank_ub} to {entry.clean.rank_ub})"
            for entry in self.result.entries
            if entry.clean and entry.moved
        ]
        where = f"On the {counted(clean.score.n, 'question')} that are ok by {self.labels_name}"
        return f"{where}, ranks move for {listed(moves)}." if moves else f"{where}, no rank moves."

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
