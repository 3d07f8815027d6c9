"""What one baseline against several candidates says to people."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from urllib.parse import quote

from mmlu_post.analysis.compare.candidates import CandidatesResult
from mmlu_post.analysis.compare.gate import Gate
from mmlu_post.phrases import counted, in_points, listed, p_value
from mmlu_post.report.views.blocks import (
    NONE,
    Block,
    Column,
    Export,
    Picture,
    Section,
    Table,
    Text,
    deciding,
    label,
    minor,
)
from mmlu_post.report.views.compare.detail import (
    KL_MEANING,
    RECOVERY_MEANING,
    CompareView,
    candidates_export,
    gate_word,
    kl_cells,
    verdict_word,
)
from mmlu_post.report.views.distrust import NO_VERDICT
from mmlu_post.report.views.paired import PairedView, shortened, without_stem
from mmlu_post.report.views.wording import (
    bracketed,
    count_cell,
    gap_cells,
    in_brackets,
    mark,
    real_models,
    sentences,
    share_cells,
)

_OR_CHANCE, _COULD_BE = ", or chance", ", which could be chance"


def gates_text(gates: Mapping[str, Gate | None]) -> Text | None:
    if failed := [name for name, gate in gates.items() if gate is not None and not gate]:
        return Text(f"Gate failed for {listed(failed, 5)} ({len(failed)} of {len(gates)}).", "bad")
    return Text("Gate passed for every candidate.", "good") if any(gates.values()) else None


def verdicts_text(verdicts: Mapping[str, str], tie: float) -> str:
    claims = {
        "better": ("is better", "are better"),
        "tie": (f"ties within {in_points(tie)}", f"tie within {in_points(tie)}"),
        "worse": ("is worse", "are worse"),
        **{
            word + _OR_CHANCE: (f"looks {word}{_COULD_BE}", f"look {word}{_COULD_BE}")
            for word in ("better", "worse")
        },
        "inconclusive": ("may be better or worse",) * 2,
        NO_VERDICT: (f"gets {NO_VERDICT}", f"get {NO_VERDICT}"),
    }
    named = (
        (words, [n for n in verdicts if verdicts[n] == kind]) for kind, words in claims.items()
    )
    return "; ".join(f"{listed(names)} {words[len(names) > 1]}" for words, names in named if names)


class CandidatesView(PairedView):
    kind = "compare"

    def __init__(self, result: CandidatesResult, folders: Sequence[str]) -> None:
        """`folders` hold each pair's own report."""
        first, *others = self.results = list(result.comparisons)
        super().__init__(
            first.pairing, result.findings, first.confidence, [other.pairing for other in others]
        )
        self.result, self.folders = result, folders
        self.baseline = self.short[first.pairing.names[0]]
        self.short = without_stem(self.short, first.pairing.names[0])
        self.names = [self.short[pair.pairing.names[1]] for pair in self.results]
        self.pairs = dict(zip(self.names, self.results, strict=True))
        self.by_chance = [name for name, pair in self.pairs.items() if result.could_be_chance(pair)]
        self.verdicts = {
            name: verdict_word(pair) + _OR_CHANCE * (name in self.by_chance)
            for name, pair in self.pairs.items()
        }
        self.links = [f"#candidate-{pair.pairing.runs[1].info.run_id[:8]}" for pair in self.results]
        self.gate = gates_text({name: pair.gate for name, pair in self.pairs.items()})

    @property
    def title(self) -> str:
        return f"{counted(len(self.names), 'candidate')} against {self.baseline}"

    @property
    def _alike(self) -> bool:
        """Whether all pairs are on the same questions and terms, so that one speaks for all."""
        pairings = [pair.pairing for pair in self.results]
        return len({(each.phrase, each.paired, *each.allowed) for each in pairings}) == 1

    @property
    def scope(self) -> str:
        return super().scope if self._alike else "the questions that each shares with it"

    @property
    def about(self) -> str:
        abouts = {CompareView(pair).about for pair in self.results}
        return super().about if len(abouts) == 1 else real_models(self.runs.items())

    @property
    def evidence(self) -> Mapping[str, str]:
        return {}

    @property
    def headline(self) -> str:
        facts = verdicts_text(self.verdicts, self.results[0].tie)
        claim = f"Against {self.baseline} on {self.scope}: {facts}."
        wholes = {
            name: pair.whole.verdict
            for name, pair in self.pairs.items()
            if pair.whole and not pair.pairing.void and pair.whole.verdict != pair.overall.verdict
        }
        weighted = verdicts_text(wholes, self.results[0].tie)
        weighted = weighted and f"With the subjects at their real sizes, {weighted}."
        return sentences(self.distrust, claim, weighted, self.caveats)

    @property
    def _scores(self) -> Table:
        rows = [
            {
                label("Candidate"): name,
                "Score": share_cells(pair.overall.candidate_score)[0],
                **dict(
                    zip(("Points", self.interval), gap_cells(pair.overall.difference), strict=True)
                ),
                deciding("Verdict"): self.verdicts[name],
                Column("Questions", minor=self._alike): f"{pair.overall.n:,}",
                minor("p, allowing for all candidates"): p_value(p),
                **({deciding("Gate"): gate_word(pair) or NONE} if self.gate else {}),
            }
            for (name, pair), p in zip(self.pairs.items(), self.result.p_holm, strict=True)
        ]
        gaps = (pair.overall.difference for pair in self.results)
        marks = [[mark(gap, "main" if gap.sign else "weak")] for gap in gaps]
        return Table.of(
            "Candidates", rows, marks=marks, around_zero=True, links=self.links, sortable=True
        )

    @property
    def _fidelity(self) -> Table:
        each = [pair.fidelity for pair in self.results]
        rows = [
            {
                label("Candidate"): name,
                "Changed picks": bracketed(close.changed),
                "Recovery": bracketed(close.recovery),
                "Mean KL": in_brackets(kl_cells(close.kl_mean)),
                minor("Median KL"): in_brackets(kl_cells(close.kl_median)),
                minor("Near ties"): count_cell(close.n_near_ties),
                minor("Changes of mind"): count_cell(close.n_changes_of_mind),
            }
            for name, close in zip(self.names, each, strict=True)
        ]
        marks = [[mark(close.changed)] if close.changed else [] for close in each]
        drawn = {"marks": marks, "legend": {"main": "Changed picks, %"}} if any(marks) else {}
        table = Table.of("Fidelity", rows, links=self.links, sortable=True, **drawn)
        return table.without_blank_columns()

    @property
    def _baseline(self) -> str:
        score = bracketed(self.results[0].overall.baseline_score)
        return sentences(
            f"The baseline scores {score}." * self._alike,
            f"With this many candidates, the verdict on {listed(self.by_chance)} could be chance."
            * bool(self.by_chance),
        )

    @property
    def _meanings(self) -> Text:
        has_kl = any(pair.fidelity.kl_mean for pair in self.results)
        return Text(sentences(RECOVERY_MEANING, KL_MEANING * has_kl), "aside")

    @property
    def failures(self) -> list[Text]:
        return [
            Text(f"{name} failed: {shortened(pair.gate.reason, self.short)}")
            for name, pair in self.pairs.items()
            if pair.gate is not None and not pair.gate
        ]

    def overview(self, *, gates: bool = True) -> Table:
        """One table, so the intervals of the lesser figures are left to the page."""
        scores = self._scores
        closeness = [
            [share_cells(f.recovery)[0], share_cells(f.changed)[0], kl_cells(f.kl_mean)[0]]
            for f in (pair.fidelity for pair in self.results)
        ]
        added = map(Column, ("Recovery", "Changed picks", "Mean KL"))
        columns = [label("Run"), minor("Score"), *scores.columns[2:5], *added, *scores.columns[5:]]
        rows = [
            [*row[:5], *more, *row[5:]] for row, more in zip(scores.rows, closeness, strict=True)
        ]
        table = Table("Candidates", columns, rows)
        return table.with_columns([i for i, c in enumerate(columns) if gates or c.title != "Gate"])

    @property
    def picture(self) -> Picture:
        return Picture(
            f"{self.title}, {self.with_intervals}", "Difference, points", self._scores, 0
        )

    @property
    def worst(self) -> Table:
        return self.overview().ordered_by([pair.overall.difference.value for pair in self.results])

    @property
    def screen(self) -> Sequence[Block | None]:
        return [self.overview(), Text(self._baseline), *self.failures, self._meanings]

    @cached_property
    def sections(self) -> Sequence[Section]:
        scores: list[Block] = [Text(self._baseline), self._scores, *self.failures]
        sections = [
            Section("scores", "Difference from the baseline", scores),
            Section(
                "fidelity",
                "How closely each follows the baseline",
                [self._fidelity, self._meanings],
            ),
        ]
        for name, pair, link, folder in zip(
            self.names, self.results, self.links, self.folders, strict=True
        ):
            view = CompareView(pair, by_chance=name in self.by_chance)
            further = ("Open its subjects and questions", f"{quote(folder)}/report.html")
            blocks = [view.gate, Text(view.headline, link=further), view.figures, view.losses]
            blocks.append(Text(view.moved_subjects))
            sections.append(Section(link[1:], name, blocks))
        return [*sections, Section("runs", "Runs", [self.legend])]

    @property
    def export(self) -> Export:
        return candidates_export(
            self.results, self.names, f"The baseline is {self.baseline}. {self.caption}"
        )
