"""The paired comparison of two runs."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from mmlu_post.analysis.adjusted import adjusted_difference
from mmlu_post.analysis.checked import CheckedRun
from mmlu_post.analysis.gate import POWER, Counts, Gate, judge
from mmlu_post.analysis.health import warnings_first
from mmlu_post.analysis.letters import pick_probabilities
from mmlu_post.analysis.pairing import Pairing, pair
from mmlu_post.analysis.scores import Score, score
from mmlu_post.errors import InputError
from mmlu_post.labels.choose import LabelsFor
from mmlu_post.labels.label import Label
from mmlu_post.model.findings import Finding, note, voiding, warning
from mmlu_post.model.samples import Groups, Samples
from mmlu_post.model.subjects import category_of, category_order
from mmlu_post.phrases import counted, listed, p_value
from mmlu_post.stats import paired

Verdict = Literal["better", "worse", "tie", "inconclusive"]


class Difference(Struct, frozen=True):
    """Candidate minus baseline."""

    value: float
    low: float
    high: float


class Paired(Struct, frozen=True):
    """The figures on one set of shared questions."""

    n: int
    both: int
    only_baseline: int
    only_candidate: int
    neither: int
    baseline_score: Score
    candidate_score: Score
    difference: Difference
    p_score: float
    p_exact: float
    p_mid: float
    flip_rate: float
    detectable_difference: float | None
    verdict: Verdict
    within_tie_margin: bool
    thin_evidence: bool  # The interval excludes 0, but the exact test dissents.

    @property
    def flips(self) -> int:
        return self.only_baseline + self.only_candidate


class Group(Struct, frozen=True):
    """A subject or a category."""

    name: str
    paired: Paired
    p_holm: float
    significant: bool


@dataclass(frozen=True)
class Flips:
    """The questions that just one run got right. In each pair the baseline is first."""

    samples: tuple[Samples, Samples]
    probabilities: tuple[NDArray[np.float64], NDArray[np.float64]]  # Of the picks.
    labels: Sequence[Label | None]

    def __len__(self) -> int:
        return len(self.labels)


@dataclass(frozen=True)
class CompareResult:
    pairing: Pairing
    confidence: float
    tie: float
    overall: Paired
    reviewed: Paired | None
    clean: Paired | None  # Its mix of subjects is that of `reviewed`, not that of `overall`.
    adjusted: Difference | None
    categories: Sequence[Group]
    subjects: Sequence[Group]
    flips: Flips
    flagged_flips: int | None
    unpaired: tuple[Counter[str], Counter[str]]  # By subject, of the baseline and the candidate.
    gate: Gate | None
    findings: Sequence[Finding]

    @property
    def gate_failed(self) -> bool:
        return self.gate is not None and not self.gate.passed


def compare_runs(
    baseline: CheckedRun,
    candidate: CheckedRun,
    labels_for: LabelsFor,
    *,
    allow_mismatch: Collection[str] = (),
    ignore: Collection[str] = (),
    tie: float,
    max_drop: float | None,
    confidence: float,
) -> CompareResult:
    if not 0 <= tie < 1 or not 0 <= (max_drop or 0) < 1:
        raise InputError("tie and max_drop are fractions here.\nFor one point, pass 0.01.")
    if baseline.info.run_id == candidate.info.run_id:
        raise InputError(
            f"The baseline and the candidate are the same run of {baseline.info.name}.\n"
            "Name two runs; in one folder, give --run twice."
        )
    pairing = pair([baseline, candidate], labels_for, allow_mismatch)
    correct = pairing.correct
    overall = paired_figures(correct, tie, confidence)
    reviewed, clean = (
        paired_figures(correct[:, rows], tie, confidence) if rows.any() else None
        for rows in pairing.review.for_scores
    )
    subjects = pairing.questions.subjects
    adjusted = adjusted_difference(subjects, pairing.review, correct[0], correct[1], confidence)
    categories = _groups(correct, subjects.merged(category_of), tie, confidence)
    flipped = np.flatnonzero(correct[0] != correct[1])
    flagged = int(pairing.review.flagged[flipped].sum())
    lacking, extra = (
        Counter(checked.run.samples.subjects.count()) - Counter(subjects.count())
        for checked in (baseline, candidate)
    )
    findings = [
        *_unpaired(pairing, lacking, extra),
        *_doubts(overall, reviewed, clean),
        *pairing.findings,
    ]
    gate = None
    if max_drop is not None:
        counts = Counts(overall.only_baseline, overall.only_candidate, overall.n, lacking.total())
        void, size = voiding(findings, ignore), baseline.info.benchmark.size
        gate = judge(counts, void, overall.n if pairing.complete else size, max_drop, confidence)
    return CompareResult(
        pairing=pairing,
        confidence=confidence,
        tie=tie,
        overall=overall,
        reviewed=reviewed,
        clean=clean,
        adjusted=None if isinstance(adjusted, str) else Difference(*adjusted),
        categories=sorted(categories, key=lambda group: category_order(group.name)),
        subjects=_groups(correct, subjects, tie, confidence),
        flips=_flips(pairing, flipped),
        flagged_flips=flagged if pairing.review.origin else None,
        unpaired=(lacking, extra),
        gate=gate,
        findings=warnings_first(findings),
    )


def paired_figures(correct: NDArray[np.bool_], tie: float, confidence: float) -> Paired:
    """From the baseline's hits in row 0 and the candidate's in row 1."""
    neither, gained, lost, both = np.bincount(2 * correct[0] + correct[1], minlength=4).tolist()
    n = correct.shape[1]
    difference = Difference(*paired.tango(lost, gained, n, confidence))
    within = -tie <= difference.low and difference.high <= tie
    verdict: Verdict = "tie" if within else "inconclusive"
    if difference.low > 0 or difference.high < 0:
        verdict = "better" if difference.low > 0 else "worse"
    p_exact = paired.exact_p(lost, gained)
    return Paired(
        n=n,
        both=both,
        only_baseline=lost,
        only_candidate=gained,
        neither=neither,
        baseline_score=score(both + lost, n, confidence),
        candidate_score=score(both + gained, n, confidence),
        difference=difference,
        p_score=paired.score_p(lost, gained),
        p_exact=p_exact,
        p_mid=paired.mid_p(lost, gained),
        flip_rate=(lost + gained) / n,
        detectable_difference=paired.detectable_difference(lost + gained, n, confidence, POWER),
        verdict=verdict,
        within_tie_margin=within,
        thin_evidence=verdict in ("better", "worse") and p_exact >= 1 - confidence,
    )


def _flips(pairing: Pairing, flipped: NDArray[np.intp]) -> Flips:
    first, second = (
        checked.run.samples.take(rows[flipped])
        for checked, rows in zip(pairing.runs, pairing.rows, strict=True)
    )
    probabilities = pick_probabilities(first), pick_probabilities(second)
    return Flips((first, second), probabilities, [pairing.review.labels[row] for row in flipped])


def _groups(
    correct: NDArray[np.bool_], groups: Groups, tie: float, confidence: float
) -> list[Group]:
    names, member = groups.names, groups.index
    figures = [paired_figures(correct[:, member == i], tie, confidence) for i in range(len(names))]
    adjusted = paired.holm([own.p_exact for own in figures])
    rows = zip(names, figures, adjusted, strict=True)
    return [Group(name, own, p, p < 1 - confidence) for name, own, p in rows]


def _unpaired(pairing: Pairing, lacking: Counter[str], extra: Counter[str]) -> Iterator[Finding]:
    facts = [
        f"{counted(alone.total(), 'question')} only in the {role} ({listed(alone)})"
        for role, alone in (("baseline", lacking), ("candidate", extra))
        if alone
    ]
    if facts:
        yield warning(
            "unpaired_questions",
            f"Left unpaired: {' and '.join(facts)}. The result is about the "
            f"{counted(pairing.n, 'shared question')} only.",
        )


def _doubts(overall: Paired, reviewed: Paired | None, clean: Paired | None) -> Iterator[Finding]:
    if overall.thin_evidence:
        yield note(
            "thin_evidence",
            f"The evidence is thin: on {counted(overall.flips, 'disagreement')} the exact test "
            f"dissents (p = {p_value(overall.p_exact)}).",
        )
    if reviewed and clean and clean.verdict != reviewed.verdict:
        yield note(
            "conclusion_changes",
            f"Faulty questions change the conclusion among the {reviewed.n:,} that were reviewed: "
            f"it is {reviewed.verdict} with them, and {clean.verdict} without.",
        )
