"""What a comparison of two runs says to people."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from mmlu_post.analysis.compare.detail import CompareResult, Group
from mmlu_post.analysis.compare.fidelity import NEAR_TIE_ODDS
from mmlu_post.phrases import counted, in_points, level, listed
from mmlu_post.report.views.blocks import (
    NONE,
    Block,
    Cell,
    Column,
    Export,
    Picture,
    Section,
    Table,
    Text,
    deciding,
    label,
    marked,
    minor,
)
from mmlu_post.report.views.compare.flips import flip_blocks, kinds_of_flips, significance_blocks
from mmlu_post.report.views.distrust import NO_VERDICT
from mmlu_post.report.views.paired import PairedView, shortened
from mmlu_post.report.views.questions import address
from mmlu_post.report.views.wording import (
    base_labels_name,
    bracketed,
    count_cell,
    figure,
    gap_cells,
    in_brackets,
    mark,
    plain,
    sentences,
    share_cells,
    with_revision,
)
from mmlu_post.stats.intervals import Estimate

KL_MEANING = "KL divergence is from the baseline, in nats, over the options and not the vocabulary."
RECOVERY_MEANING = "Recovery is the candidate's score over the baseline's."
_OF_A_PLAN = "A planned run tells no subject's score, and allows no label audit."
_TIE_MEANING = (
    "In a near tie, neither run preferred its own pick to the other's by more than "
    f"{NEAR_TIE_ODDS[0]} to {NEAR_TIE_ODDS[1]}."
)


def _kl_form(kl: Estimate) -> str:
    return ".3f" if kl.value >= 0.01 else ".5f"


def kl_cells(kl: Estimate | None) -> list[str]:
    if kl is None:
        return [NONE] * 2
    value, low, high = (format(x, _kl_form(kl)) for x in kl)
    return [value, f"{low} to {high}"]


def _details(group: Group) -> dict[str, str]:
    f, close = group.figures, group.fidelity
    return {
        "Questions": f"{f.n:,}",
        "Lost": count_cell(f.only_baseline),
        "Gained": count_cell(f.only_candidate),
        "Recovery": bracketed(close.recovery),
        "Changed picks": bracketed(close.changed),
        "Mean KL": in_brackets(kl_cells(close.kl_mean)),
        "Median KL": in_brackets(kl_cells(close.kl_median)),
    }


def verdict_word(result: CompareResult) -> str:
    return NO_VERDICT if result.pairing.void else result.overall.verdict


def gate_word(result: CompareResult) -> str | None:
    return None if result.gate is None else "passed" if result.gate else "failed"


def candidates_export(
    results: Sequence[CompareResult], names: Sequence[str], caption: str
) -> Export:
    titles = ["Candidate", "Score (%)", "Baseline (%)", "Difference (points)", "Verdict"]
    titles += [
        "Recovery (%)",
        "Changed picks (%)",
        "Mean KL",
        "Gate",
        "On the whole benchmark (points)",
    ]
    rows: list[list[Cell]] = [
        [
            name,
            figure(pair.overall.candidate_score),
            figure(pair.overall.baseline_score),
            figure(pair.overall.difference, "+.2f"),
            verdict_word(pair),
            figure(pair.fidelity.recovery),
            figure(pair.fidelity.changed),
            figure(kl, _kl_form(kl), 1) if (kl := pair.fidelity.kl_mean) else None,
            gate_word(pair),
            figure(pair.whole.difference, "+.2f") if pair.whole and pair.pairing.whole else None,
        ]
        for name, pair in zip(names, results, strict=True)
    ]
    has_kl = any(pair.fidelity.kl_mean for pair in results)
    return Export(titles, rows, sentences(caption, KL_MEANING * has_kl))


class CompareView(PairedView):
    kind = "compare"

    def __init__(
        self, result: CompareResult, *, full_names: bool = False, by_chance: bool = False
    ) -> None:
        """`by_chance` if its verdict does not stand among those on other candidates."""
        super().__init__(result.pairing, result.findings, result.confidence)
        has_moved = result.overall.verdict in ("worse", "better")
        self.is_doubtful = has_moved and (by_chance or result.overall.thin_evidence)
        if full_names:
            self.short = {name: with_revision(name, info) for name, info in self.runs.items()}
        self.result = result
        self.baseline, self.candidate = (self.short[name] for name in result.pairing.names)
        if result.gate is not None:
            said = f"Gate {gate_word(result)}. {shortened(result.gate.reason, self.short)}"
            self.gate = Text(said, "good" if result.gate else "bad")

    @property
    def title(self) -> str:
        return f"{self.candidate} against {self.baseline}"

    @property
    def headline(self) -> str:
        figures, margin = self.result.overall, in_points(self.result.tie)
        candidate, baseline, verdict = self.candidate, self.baseline, figures.verdict
        if self.pairing.void:
            claim = f"So there is {NO_VERDICT}. As scored, {candidate} against {baseline}"
        elif verdict == "tie":
            claim = f"It is a tie: {candidate} is within {margin} of {baseline}"
        elif verdict == "inconclusive":
            claim = f"It is inconclusive whether {candidate} is better or worse than {baseline}"
        else:
            slightly = f", by less than {margin}," if figures.within_tie_margin else ""
            verb = "looks" if self.is_doubtful else "is"
            claim = f"{candidate} {verb} {verdict} than {baseline}{slightly}"
        value, bounds = gap_cells(figures.difference, 2)
        unpaired = "" if self.pairing.paired else "unpaired "
        same = figures.flips == 0
        return sentences(
            self.distrust,
            f"{claim} on {self.scope}: {value} points "
            f"({unpaired}{level(self.confidence)} interval {bounds}).",
            "That could be chance." * (self.is_doubtful and not self.pairing.void),
            "They have the same result on every question." * same,
            self.on_the_whole,
            self.caveats,
        )

    @property
    def on_the_whole(self) -> str:
        if not (whole := self.result.whole) or not self.pairing.whole or self.pairing.void:
            return ""
        value, bounds = gap_cells(whole.difference, 2)
        verdict = "a tie" if whole.verdict == "tie" else whole.verdict
        return f"With the subjects at their real sizes it is {verdict}: {value} points ({bounds})."

    @property
    def figures(self) -> Table:
        r, close = self.result, self.result.fidelity
        estimated = ", estimated" * self.pairing.planned
        rows = [
            ["Baseline", *share_cells(r.overall.baseline_score), self.baseline],
            ["Candidate", *share_cells(r.overall.candidate_score), self.candidate + estimated],
            ["Difference", *gap_cells(r.overall.difference, 2), "points"],
        ]
        if r.whole and self.pairing.whole:
            whole = gap_cells(r.whole.difference, 2)
            rows.append(["On the whole benchmark", *whole, "points, estimated"])
        if r.adjusted:
            rows.append(
                ["Without faulty questions", *gap_cells(r.adjusted, 2), "points, estimated"]
            )
        elif r.reviewed and r.clean:
            rows += [
                [title, *gap_cells(part.difference, 2), f"points, on {part.n:,}"]
                for title, part in (
                    ("On the reviewed questions", r.reviewed),
                    ("On those that are not faulty", r.clean),
                )
            ]
        over = "over the options" + f", on {close.n_kl:,}" * (close.n_kl < r.overall.n)
        changed = "estimated" if estimated else f"{close.n_changed or 0:,} of {r.overall.n:,}"
        optional = [
            ["Recovery", *share_cells(close.recovery), "of the baseline's score"],
            ["Changed picks", *share_cells(close.changed), changed],
            ["Mean KL divergence", *kl_cells(close.kl_mean), over],
            ["Median KL divergence", *kl_cells(close.kl_median), over],
        ]
        rows += [row for row in optional if row[1] != NONE]
        return Table("Figures", [label(""), Column(""), self.interval, label("")], rows)

    @property
    def changes(self) -> str:
        close = self.result.fidelity
        kinds = ""
        if (
            close.n_changed
            and close.n_near_ties is not None
            and close.n_changes_of_mind is not None
        ):
            kinds = (
                f"The changed picks hold {counted(close.n_near_ties, 'near tie')} and "
                f"{counted(close.n_changes_of_mind, 'change of mind', 'changes of mind')}."
            )
        if kinds and (flips := self.result.flips) and len(flips) < (close.n_changed or 0):
            near, firm = (sum(kind) for kind in kinds_of_flips(self.result))
            kinds += f" Of those, {near:,} and {firm:,} won or lost a point; the rest did neither."
        kinds += _OF_A_PLAN * self.pairing.planned
        return sentences(kinds, KL_MEANING * bool(close.kl_mean))

    @property
    def moved_subjects(self) -> str:
        groups = self._largest_losses_first
        if not groups[1:] or self.pairing.void:
            return ""
        moved = {
            word: [g.name for g in ordered if g.significant and g.figures.difference.sign == sign]
            for word, sign, ordered in (("worse", -1, groups), ("better", 1, groups[::-1]))
        }
        facts = [f"{word} in {listed(names, 20)}" for word, names in moved.items() if names]
        if not facts:
            return f"No subject differs beyond chance, allowing for looking at {len(groups)}."
        return (
            f"Beyond chance, allowing for looking at {len(groups)} subjects, {self.candidate} is "
            f"{', and '.join(facts)}."
        )

    @property
    def faulty(self) -> str:
        name = base_labels_name(self.review.origin)
        return f"The faulty questions are those flagged by {name}." if self.result.reviewed else ""

    @property
    def losses(self) -> Table | None:
        lost = [g for g in self._largest_losses_first if g.figures.difference.value < 0]
        if not lost or len(self.result.subjects) < 2:
            return None
        return None if self.pairing.void else self._groups("Largest losses", lost[:3])

    @property
    def picture(self) -> Picture:
        rows = {"All questions": [mark(self.result.overall.difference, "second")]}
        for g in self._largest_losses_first[::-1] if self.result.subjects[1:] else ():
            rows[plain(g.name)] = [mark(g.figures.difference, "main" if g.significant else "weak")]
        legend = {"main": "Beyond chance, allowing for all subjects"}
        table = marked(rows, around_zero=True, legend=legend)
        return Picture(f"{self.title}, {self.with_intervals}", "Difference, points", table, 0)

    @property
    def worst(self) -> Table | None:
        lost = [g for g in self._largest_losses_first if g.figures.difference.value < 0]
        has_subjects = lost and self.result.subjects[1:] and not self.pairing.void
        return self._groups("Largest losses", lost[:5]) if has_subjects else self.figures

    @property
    def screen(self) -> Sequence[Block | None]:
        said = Text(sentences(self.changes, self.faulty))
        return [self.figures, said, self.losses, Text(self.moved_subjects)]

    @property
    def _largest_losses_first(self) -> list[Group]:
        return sorted(self.result.subjects, key=lambda group: group.figures.difference.value)

    @property
    def evidence(self) -> Mapping[str, str]:
        links = {"thin_evidence": "#tests", "conclusion_changes": "#result"}
        return {**super().evidence, **links, "unpaired_questions": "#subjects"}

    @cached_property
    def sections(self) -> Sequence[Section]:
        r = self.result
        names = {group.name for group in r.categories}
        are_few = len(names) < 2 or names == {group.name for group in r.subjects}
        categories = None if are_few else self._groups("Category", r.categories)
        subjects = self._groups("Subject", self._largest_losses_first) if r.subjects else None
        explanation = (
            "To the right of zero the candidate is ahead. Each interval holds for its own row, so "
            "among many rows a few exclude zero by chance. “Beyond chance” allows for that, by "
            "Holm's correction."
        )
        said = [Text(self.moved_subjects), Text(explanation * bool(subjects), "aside")]
        meanings = sentences(
            self.changes, _TIE_MEANING * bool(r.fidelity.n_changed and r.fidelity.kl_mean)
        )
        return [
            Section("result", "Result", [self.figures, Text(sentences(meanings, self.faulty))]),
            Section("flips", "Questions that only one run got right", flip_blocks(r)),
            Section("subjects", "Subjects", [*said, categories, subjects]),
            Section("tests", "Tests", significance_blocks(r)),
            self.settings,
        ]

    def _groups(self, title: str, groups: Sequence[Group]) -> Table:
        details = list(map(_details, groups))
        titles = [name for name in details[0] if any(cells[name] != NONE for cells in details)]
        rows = (
            {
                label(title): g.name,
                **dict(
                    zip(("Points", self.interval), gap_cells(g.figures.difference), strict=True)
                ),
                deciding("Beyond chance"): "yes" if g.significant else "no",
                **{minor(name): cells[name] for name in titles},
            }
            for g, cells in zip(groups, details, strict=True)
        )
        marks = [[mark(g.figures.difference, "main" if g.significant else "weak")] for g in groups]
        whole = title == "Subject"
        links = [
            address("flips", subject=g.name) if whole and g.figures.flips else None for g in groups
        ]
        name = "Subjects" if whole else title
        return Table.of(name, rows, marks=marks, around_zero=True, links=links, sortable=whole)

    @property
    def export(self) -> Export:
        return candidates_export(
            [self.result], [self.candidate], f"The baseline is {self.baseline}. {self.caption}"
        )
