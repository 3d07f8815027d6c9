"""What a ranking says to people."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import msgspec
from msgspec.structs import replace

from mmlu_post.analysis.rank.task import RankResult, Standing
from mmlu_post.core.findings import runs_of
from mmlu_post.phrases import counted, level, listed, percent, points
from mmlu_post.report.views.blocks import (
    Block,
    Cell,
    Column,
    Export,
    Interactive,
    Picture,
    Section,
    Table,
    Text,
    label,
    minor,
    with_best,
)
from mmlu_post.report.views.paired import PairedDetail
from mmlu_post.report.views.verdicts import NO_VERDICT
from mmlu_post.report.views.wording import (
    base_labels_name,
    bracketed,
    capitalised,
    figure,
    gap_cells,
    in_brackets,
    mark,
    sentences,
    share_cells,
)

RANK = Column("Rank", decides=True)
_MOST_IN_MATRIX = 20
_RANGES = "A range of ranks means that these questions cannot tell the runs in it apart."


def rank_range(best: int, worst: int) -> str:
    return str(best) if best == worst else f"{best} to {worst}"


def _range(standing: Standing) -> str:
    return rank_range(standing.rank_best, standing.rank_worst)


class RankDetail(PairedDetail):
    def __init__(self, result: RankResult) -> None:
        super().__init__(result.pairing, result.findings, result.confidence)
        self.result, self.entries = result, result.entries
        self.names = [self.short[entry.name] for entry in result.entries]
        self.void = [self.short[name] for name in runs_of(self.pairing.void)]
        self.marked = [name + " †" * (name in self.void) for name in self.names]

    @property
    def title(self) -> str:
        return f"Ranking of {len(self.entries)} {'languages' if self.result.languages else 'runs'}"

    @property
    def headline(self) -> str:
        return sentences(self.distrust, self.claim, self.caveats)

    @property
    def claim(self) -> str:
        standings = zip(self.names, self.entries, strict=True)
        top = [name for name, entry in standings if entry.overall.rank_best == 1]
        void = set(self.void)
        sound = len(self.entries) - len(void)
        field = f"{f'the {sound} other' if void else sound} runs on {self.scope}"
        if languages := self.result.languages:
            first, last = (percent(self.entries[i].overall.score.accuracy) for i in (0, -1))
            claim = (
                f"{self.model or self.names[0]} averages "
                f"{bracketed(languages.mean)} over "
                f"{len(self.entries)} languages on {self.scope}, from {first} in "
                f"{languages.rows[0].language} to {last} in {languages.rows[-1].language}"
            )
        elif void & {*top} or sound < 2 or (self.pairing.void and not void):
            claim = f"There is {NO_VERDICT} on which run is best on {self.scope}"
        elif self.entries[0].overall.rank_worst == 1:
            claim = f"{top[0]} is the best of {field}"
        elif len(top) == 1:
            claim = f"{top[0]} leads {field}, but is not shown to beat them all"
        else:
            claim = f"Of {field}, the best may be {listed(top, 3, 'or')}"
        return f"{claim}."

    @property
    def ranks(self) -> Table:
        rows, marks, legend = [], [], {}
        for name, entry in zip(self.marked, self.entries, strict=True):
            cells = self.score_cells(entry.overall.score)
            rows.append({label("Run"): name, **cells, RANK: _range(entry.overall)})
            marks.append([mark(entry.overall.score)])
            if entry.adjusted:
                value, bounds = share_cells(entry.adjusted)
                rows[-1] |= {"Without faulty questions": value, minor("Its interval"): bounds}
                marks[-1].append(mark(entry.adjusted, "second"))
                legend = {
                    "main": "All shared questions",
                    "second": "Without faulty questions, estimated",
                }
            elif entry.reviewed and entry.clean:
                rows[-1]["On reviewed questions"] = percent(entry.reviewed.score.value)
                rows[-1]["On those not faulty"] = percent(entry.clean.score.value)
        for row, entry in zip(rows, self.entries, strict=True):
            if self._warnings:
                row[label("Warnings", minor=True)] = ", ".join(self._warnings.get(entry.name, ()))
        return Table.of("Scores", rows, marks=marks, legend=legend, sortable=True)

    @cached_property
    def _warnings(self) -> dict[str, list[str]]:
        """The codes of each run that has any, without those that all share."""
        runs: dict[str, set[str]] = defaultdict(set)
        for finding in self.findings:
            if finding.severity == "warning":
                runs[finding.code].update(finding.run_names)
        own = {code: names for code, names in runs.items() if len(names) < len(self.entries)}
        return {name: [c for c in own if name in own[c]] for name in set().union(*own.values())}

    @property
    def dagger(self) -> str:
        return "A † marks a score that cannot be trusted." * bool(self.void)

    @property
    def languages(self) -> Table | None:
        if (languages := self.result.languages) is None:
            return None
        rows = (
            {
                label("Language"): row.language + " †" * (self.short[entry.name] in self.void),
                **self.score_cells(entry.overall.score),
                "Against English, points": in_brackets(gap_cells(row.gap)),
                "Culturally sensitive": share_cells(row.sensitive)[0],
                "Culturally agnostic": share_cells(row.agnostic)[0],
                minor("Sensitive interval"): share_cells(row.sensitive)[1],
                minor("Agnostic interval"): share_cells(row.agnostic)[1],
            }
            for entry, row in zip(self.entries, languages.rows, strict=True)
        )
        marks = [[mark(entry.overall.score)] for entry in self.entries]
        return Table.of("Languages", rows, marks=marks, sortable=True).without_blank_columns()

    @property
    def picture(self) -> Picture:
        title = f"Scores on {self.scope}, {self.with_intervals}"
        return Picture(
            title,
            sentences("Score, %" + "." * bool(self.void), self.dagger),
            self.languages or self.ranks,
        )

    @property
    def breakdown(self) -> Table | None:
        """A row a category or subject, of which there may be too many for columns."""
        if not (by := self.result.by):
            return None
        scores = self.result.breakdown
        if len(scores[0]) <= 6:
            rows = [
                [name, *(percent(s.accuracy) for s in run.values())]
                for name, run in zip(self.marked, scores, strict=True)
            ]
            return Table(
                "Breakdown", [label(f"By {by}"), *map(Column, scores[0])], rows, sortable=True
            )
        rows = [[group, *(percent(run[group].accuracy) for run in scores)] for group in scores[0]]
        return Table(
            "Breakdown", [label(capitalised(by)), *map(Column, self.marked)], rows, sortable=True
        )

    @property
    def _new_order(self) -> str:
        """By the two columns of the main table, as they are rounded there."""
        scores = {}
        for name, entry in zip(self.names, self.entries, strict=True):
            if entry.adjusted:
                both = entry.overall.score, entry.adjusted
            elif entry.reviewed and entry.clean:
                both = entry.reviewed.score, entry.clean.score
            else:
                return ""
            scores[name] = [float(points(score.value)) for score in both]
        passed = {
            name: [other for other, (was, now) in scores.items() if before < was and after > now]
            for name, (before, after) in scores.items()
        }
        moves = [f"{name} passes {listed(others)}" for name, others in passed.items() if others]
        where = "" if self.entries[0].adjusted else " among the reviewed ones"
        if not moves:
            return f"Without the faulty questions{where}, no run passes another."
        more = f"; and {counted(len(moves) - 3, 'more run')} move up" * bool(moves[3:])
        return (
            f"Without the faulty questions{where}, {'; '.join(moves[:3])}{more}. "
            "Those scores are less sure, so that could be chance."
        )

    def _on_reviewed(self) -> list[Block]:
        first = self.entries[0]
        if first.reviewed is None or first.clean is None:
            return []
        rows = [
            {
                label("Run"): name,
                "On the reviewed questions": bracketed(entry.reviewed.score),
                "Rank there": _range(entry.reviewed),
                "On those not faulty": bracketed(entry.clean.score),
                "Rank then": _range(entry.clean),
            }
            for name, entry in zip(self.marked, self.entries, strict=True)
            if entry.reviewed and entry.clean
        ]
        moves = [
            f"{name} (from {_range(entry.reviewed)}; now {_range(entry.clean)})"
            for name, entry in zip(self.names, self.entries, strict=True)
            if entry.reviewed and entry.clean and _range(entry.reviewed) != _range(entry.clean)
        ]
        n = first.reviewed.score.n
        said = (
            f"Among the {counted(n, 'reviewed question')}, leaving out the "
            f"{n - first.clean.score.n:,} that {base_labels_name(self.review.origin)} found faulty "
            + (f"changes the rank of {listed(moves)}." if moves else "changes no rank.")
        )
        mix = (
            "These questions have another mix of subjects than the whole, so their scores and "
            "ranks differ from those above."
        )
        return [Text(said), Table.of("Reviewed", rows, sortable=True), Text(mix, "aside")]

    @property
    def _ranges(self) -> str:
        return _RANGES * any(e.overall.rank_best != e.overall.rank_worst for e in self.entries)

    @property
    def screen(self) -> Sequence[Block | None]:
        breakdown = self.breakdown
        if breakdown and len(breakdown.columns) > 7:
            breakdown = None  # The page has room for it.
        if languages := self.languages:
            return [languages, Text(self.dagger), breakdown]
        return [self.ranks, Text(sentences(self.dagger, self._ranges, self._new_order)), breakdown]

    @cached_property
    def sections(self) -> Sequence[Section]:
        overlap = "Two runs whose intervals overlap may still differ: see “Which runs differ?”."
        said = sentences(self.dagger, self._ranges, overlap)
        margins = "These scores have wider margins than the whole; breakdown.parquet has them."
        return [
            Section("languages", "Languages", [self.languages]),
            Section("scores", "Scores", [self.ranks, Text(said), Text(self._new_order)]),
            Section("pairs", "Which runs differ?", self._pairs()),
            Section("reviewed", "On the reviewed questions", self._on_reviewed()),
            Section(
                "breakdown",
                f"By {self.result.by}",
                [self.breakdown, Text(margins * bool(self.result.by), "aside")],
            ),
            self.settings,
        ]

    def _pairs(self) -> list[Block | None]:
        test = "McNemar's exact test" if self.pairing.paired else "Fisher's exact test, unpaired"
        method = f"This is {test}, with Holm's correction for the number of pairs."
        data = {
            "runs": [
                [entry.info.run_id[:8], name]
                for entry, name in zip(self.entries, self.names, strict=True)
            ],
            "void": self.void,
            "level": level(self.confidence),
            "pairs": {
                f"{d.a} {d.b}": [d.significant, *(round(100 * x, 2) for x in d.difference)]
                for d in self.result.duels
            },
        }
        menus = {"a": "Is this run", "b": "different from this one?"}
        picker = Interactive(
            "pairs", msgspec.json.encode(data), menus, "pairs.parquet has every pair."
        )
        if len(self.entries) > _MOST_IN_MATRIX:
            return [picker, Text(method, "aside")]
        cells = [["" for _ in self.entries] for _ in self.entries]
        for duel in self.result.duels:
            gap = points(duel.difference.value)
            cells[duel.a][duel.b], cells[duel.b][duel.a] = (
                (f"▲ {gap}", f"▼ {gap}") if duel.significant else ("≈", "≈")
            )
            if {self.names[duel.a], self.names[duel.b]} & {*self.void}:
                cells[duel.a][duel.b] = cells[duel.b][duel.a] = "†"
        matrix = Table(
            "Pairs",
            [label("Run"), *(Column(str(place + 1)) for place in range(len(cells)))],
            [
                [f"{place}. {name}", *row]
                for place, (name, row) in enumerate(zip(self.marked, cells, strict=True), 1)
            ],
        )
        key = (
            "▲ means that the row's run beats the column's by that many points, ▼ that it "
            "loses, and ≈ that no difference is shown."
        )
        return [picker, matrix, Text(sentences(key, self.dagger, method), "aside")]

    @property
    def export(self) -> Export:
        r = self.result
        titles = ["Run", "Score (%)", "Rank", "Without faulty questions (%)"]
        rows: list[list[Cell]] = [
            [name, figure(entry.overall.score), _range(entry.overall), figure(entry.adjusted)]
            for name, entry in zip(self.names, self.entries, strict=True)
        ]
        if r.languages:
            titles += [
                "Against English (points)",
                "Culturally sensitive (%)",
                "Culturally agnostic (%)",
            ]
            for row, language in zip(rows, r.languages.rows, strict=True):
                row += [
                    figure(language.gap, "+.1f"),
                    figure(language.sensitive),
                    figure(language.agnostic),
                ]
        if r.breakdown:
            titles += [f"{group} (%)" for group in r.breakdown[0]]
            for row, scores in zip(rows, r.breakdown, strict=True):
                row += (own and replace(own, lesser=True) for own in map(figure, scores.values()))
        void = runs_of(self.pairing.void)
        rows = with_best(rows, [not r.languages and e.name not in void for e in self.entries])
        if r.languages:
            rows.append(["Mean", figure(r.languages.mean), *[None] * (len(titles) - 2)])
        credit = self.credit * any(entry.adjusted for entry in self.entries)
        return Export(titles, rows, sentences(self.caption, self._ranges, credit))
