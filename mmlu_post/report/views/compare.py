"""What a comparison says to people."""

from collections.abc import Sequence
from typing import Any

from mmlu_post.analysis.compare import CompareResult, Group
from mmlu_post.analysis.figures import POWER, Figures, Paired
from mmlu_post.model.findings import Finding
from mmlu_post.phrases import counted, in_points, level, listed, p_value, percent, points, signed
from mmlu_post.report.views import parts
from mmlu_post.report.views.paired import PairedView
from mmlu_post.report.views.parts import NONE, Column, Mark, Remark, Table, with_margin
from mmlu_post.report.views.reading import reading_items

_DIRECTIONS = {True: "only the candidate right", False: "only the baseline right"}


def _interval(figures: Figures) -> str:
    return f"{signed(figures.difference.low)} to {signed(figures.difference.high)}"


def _p_is(p: float) -> str:
    text = p_value(p)
    return f"p {text}" if text.startswith("<") else f"p = {text}"


class CompareView(PairedView):
    kind = "compare"

    def __init__(self, result: CompareResult) -> None:
        super().__init__(result.pairing, result.findings)
        self.result = result
        self.baseline, self.candidate = result.pairing.names

    @property
    def title(self) -> str:
        return f"{self.candidate} against {self.baseline}"

    @property
    def headline(self) -> str:
        figures, margin = self.result.overall, in_points(self.result.tie)
        candidate, baseline, verdict = self.candidate, self.baseline, figures.verdict
        if isinstance(figures, Paired) and not figures.flips:
            claim = f"{candidate} and {baseline} have the same result on every question"
        elif verdict == "tie":
            claim = f"{candidate} is within {margin} of {baseline}"
        elif verdict == "inconclusive":
            claim = f"{candidate} may be better or worse than {baseline}"
        else:
            slightly = ", by less than the tie margin," if figures.within_tie_margin else ""
            claim = f"{candidate} is {verdict} than {baseline}{slightly}"
        evidence = (
            f"{signed(figures.difference.value)} points ({self._unpaired}"
            f"{level(self.result.confidence)} interval "
            f"{_interval(figures)}, {_p_is(figures.p_score)})"
        )
        return f"Verdict: {verdict}. {claim} on {self.pairing.phrase}: {evidence}.{self.caveats}"

    @property
    def _unpaired(self) -> str:
        return "" if self.pairing.paired else "unpaired "

    def remarks_beyond(self, candidates_own: Sequence[Finding]) -> list[Remark]:
        """For a model card, which has said the candidate's own findings already."""
        said = {finding.message for finding in candidates_own}
        rest = [
            finding
            for finding in self.result.findings
            if finding.message not in said and (finding.severity == "warning" or not finding.run)
        ]
        return parts.remarks(rest, 2)

    @property
    def gate(self) -> str:
        gate = self.result.gate
        return "" if gate is None else f"Gate {'passed' if gate else 'failed'}. {gate.reason}"

    @property
    def agreement(self) -> Table | None:
        f = self.result.overall
        if not isinstance(f, Paired):
            return None
        return Table(
            [Column("", numeric=False), Column("Candidate right"), Column("Candidate wrong")],
            [
                ["Baseline right", f"{f.both:,}", f"{f.only_baseline:,}"],
                ["Baseline wrong", f"{f.only_candidate:,}", f"{f.neither:,}"],
            ],
        )

    @property
    def figures(self) -> Table:
        f = self.result.overall
        facts = {
            "Questions": f"{f.n:,}",
            "Baseline": with_margin(f.baseline_score),
            "Candidate": with_margin(f.candidate_score),
        }
        tests = {"score": f.p_score, "exact": f.p_exact}
        if isinstance(f, Paired):
            tests["mid"] = f.p_mid
            facts |= {
                "Both right / neither": f"{f.both:,} / {f.neither:,}",
                "Only baseline / candidate": f"{f.only_baseline:,} / {f.only_candidate:,}",
                "Answers that flipped": percent(f.flip_rate),
            }
        shown, smallest = [p_value(p) for p in tests.values()], f.detectable_difference
        facts |= {
            "Difference, points": f"{signed(f.difference.value)} ({_interval(f)})",
            f"p: {', '.join(tests)}": f"all {shown[0]}"
            if len(set(shown)) == 1
            else ", ".join(shown),
            f"Detectable at {percent(POWER, 0)} power": f"{points(smallest, 2)} points"
            if smallest
            else "too few flips",
            "Verdict": f.verdict,
        }
        return Table([Column("", numeric=False), Column("All shared")], list(facts.items()))

    @property
    def without_faulty(self) -> str:
        """Like against like: the estimate for all questions, or else the reviewed ones alone."""
        adjusted, reviewed, clean = self.result.adjusted, self.result.reviewed, self.result.clean
        if adjusted:
            return (
                f"Without faulty questions the difference is an estimated {signed(adjusted.value)} "
                f"points ({signed(adjusted.low)} to {signed(adjusted.high)})."
            )
        if reviewed is None or clean is None:
            return ""
        return (
            f"On the {counted(reviewed.n, 'reviewed question')} the difference is "
            f"{signed(reviewed.difference.value)} points ({_interval(reviewed)}), and without the "
            f"{reviewed.n - clean.n:,} flagged ones {signed(clean.difference.value)} "
            f"({_interval(clean)})."
        )

    @property
    def flips(self) -> str:
        flagged, count = self.result.flagged_flips, len(self.result.flips or ())
        if flagged is None:
            return ""
        if not count:
            return f"There are no flips to hold against {self.labels_name}."
        return f"Flips on questions flagged by {self.labels_name}: {flagged:,} of {count:,}."

    @property
    def significant(self) -> str:
        r = self.result
        if len(r.subjects) < 2:
            return ""
        levels = [r.categories, r.subjects] if self.categories else [r.subjects]
        found = [
            listed(
                f"{group.name} {signed(group.figures.difference.value, 1)}"
                for group in sorted(groups, key=lambda group: group.p_holm)
                if group.significant
            )
            for groups in levels
        ]
        if not any(found):
            return "No category or subject differs after Holm's correction."
        return f"Still different after Holm's correction: {'; '.join(filter(None, found))}."

    @property
    def categories(self) -> Table | None:
        r = self.result
        same = {group.name for group in r.categories} == {group.name for group in r.subjects}
        return None if same else _groups("Category", r.categories)

    @property
    def subjects(self) -> Table:
        ordered = sorted(self.result.subjects, key=lambda group: -group.figures.difference.value)
        return _groups("Subject", ordered)

    @property
    def reading(self) -> dict[str, Any]:
        """The flips, for the page's script."""
        flips = self.result.flips
        assert flips is not None
        items = reading_items(flips.samples, flips.probabilities, flips.labels)
        for item, gained in zip(items, flips.samples[1].correct.tolist(), strict=True):
            item["direction"] = _DIRECTIONS[gained]
        correction = parts.correction_name(self.pairing.review.origin)
        return {"who": ["baseline", "candidate"], "correction": correction, "items": items}


def _groups(title: str, groups: Sequence[Group]) -> Table:
    paired = isinstance(groups[0].figures, Paired)
    minor = ("Interval", "n", *(("Lost", "Gained") if paired else ()), "p exact")
    return Table(
        [
            Column(title, numeric=False),
            Column("Points"),
            *(Column(name, minor=True) for name in minor),
            Column("p Holm"),
        ],
        [
            [
                group.name,
                signed(f.difference.value, 1),
                f"{signed(f.difference.low, 1)} to {signed(f.difference.high, 1)}",
                *(f"{count:,}" for count in (f.n, *flips)),
                *(NONE if flips == (0, 0) else p_value(p) for p in (f.p_exact, group.p_holm)),
            ]
            for group in groups
            for f in [group.figures]
            for flips in [(f.only_baseline, f.only_candidate) if isinstance(f, Paired) else ()]
        ],
        [
            [Mark(d.low, d.value, d.high, "strong" if group.significant else "weak")]
            for group in groups
            for d in [group.figures.difference]
        ],
        around_zero=True,
    )
