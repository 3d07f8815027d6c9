"""The comparison of two runs."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from mmlu_post.analysis.compare.fidelity import (
    Changes,
    Fidelity,
    changes_of,
    fidelity,
    planned_fidelity,
)
from mmlu_post.analysis.compare.figures import Figures, figures_of
from mmlu_post.analysis.compare.gate import Drop, Gate, Limits, for_the_whole, judge
from mmlu_post.analysis.health import warnings_first
from mmlu_post.analysis.health.letters import pick_probabilities
from mmlu_post.analysis.labelled.adjusted import adjusted_difference
from mmlu_post.analysis.pairing.checked import CheckedRun
from mmlu_post.analysis.pairing.lineup import Pairing, Terms
from mmlu_post.analysis.planning.paired import pair_with_baseline
from mmlu_post.core.findings import Finding, note, warning
from mmlu_post.core.samples import ALL_SUBJECTS, Samples
from mmlu_post.labels.choose import LabelsFor
from mmlu_post.phrases import counted, listed, p_value
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.outcomes import Integers
from mmlu_post.stats.paired import holm


class Group(Struct, frozen=True):
    """A subject or a category."""

    name: str
    figures: Figures
    fidelity: Fidelity
    p_holm: float
    significant: bool


class Flips(Struct, frozen=True):
    """The questions that just one run got right. In each pair the baseline is first."""

    rows: Integers  # Among the shared questions.
    samples: tuple[Samples, Samples]
    probabilities: tuple[NDArray[np.float64], NDArray[np.float64]]  # Of the picks.

    def __len__(self) -> int:
        return len(self.rows)


class CompareResult(Struct, frozen=True):
    pairing: Pairing
    confidence: float
    tie: float
    overall: Figures
    whole: Figures | None  # The estimate for the whole benchmark, from a part of it.
    reviewed: Figures | None
    clean: Figures | None  # Its mix of subjects is that of `reviewed`, not that of `overall`.
    adjusted: Estimate | None
    fidelity: Fidelity
    changes: Changes
    categories: Sequence[Group]
    subjects: Sequence[Group]
    flips: Flips | None  # None unless the runs' hits are paired.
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
    terms: Terms,
    limits: Limits,
    names: Sequence[str] = (),
) -> CompareResult:
    tie, confidence = limits.tie, terms.confidence
    pairing = pair_with_baseline([baseline, candidate], labels_for, terms, names=names)
    changes = changes_of(pairing)
    measure = partial(_measure, pairing, changes, tie, confidence)
    overall, closeness = measure(pairing.tallies[0])
    correct, metric = pairing.correct, pairing.metric
    reviewed, clean = (
        figures_of(part.contrast(0, 1), metric, tie, confidence) if part else None
        for part in map(pairing.within, pairing.review.for_scores)
    )
    flipped = np.flatnonzero(correct[0] != correct[1])
    flagged = int(pairing.review.marks.flagged[flipped].sum())
    lacking, extra = pairing.left_out
    findings = [
        *left_unpaired(pairing),
        *_doubts(overall, reviewed, clean),
        *pairing.findings,
    ]
    available = overall.n if pairing.complete else baseline.info.benchmark.size
    drop = Drop(
        metric, metric.gain(pairing.contrast(0, 1), confidence), overall, pairing.paired, available
    )
    gate = judge(drop, closeness.changed, lacking.total(), pairing.void, limits, confidence)
    whole = overall if pairing.planned else None
    if weighted := pairing.whole:
        contrast = weighted.contrast(0, 1)
        whole = figures_of(contrast, metric, tie, confidence)
        drop = drop._replace(gain=metric.gain(contrast, confidence), figures=whole)
        gate = for_the_whole(gate, judge(drop, closeness.changed, 0, (), limits, confidence))
    has_flips = overall.flips is not None or pairing.planned
    return CompareResult(
        pairing=pairing,
        confidence=confidence,
        tie=tie,
        overall=overall,
        whole=whole,
        reviewed=reviewed,
        clean=clean,
        adjusted=adjusted_difference(
            pairing.review, pairing.outcomes[0], pairing.outcomes[1], confidence
        ),
        fidelity=closeness,
        changes=changes,
        categories=_groups(pairing.subjects_by("category"), measure, confidence),
        subjects=_groups(pairing.subjects_by("subject"), measure, confidence),
        flips=_flips(pairing, flipped)
        if has_flips and pairing.outcomes[0].values.dtype == bool
        else None,
        flagged_flips=flagged if pairing.review.origin else None,
        unpaired=(lacking, extra),
        gate=gate,
        findings=warnings_first(findings),
    )


def _measure(
    pairing: Pairing, changes: Changes, tie: float, confidence: float, subjects: Collection[str]
) -> tuple[Figures, Fidelity]:
    rows = pairing.questions.subjects.rows_of(subjects)
    contrast = pairing.contrast(0, 1, subjects)
    figures = figures_of(contrast, pairing.metric, tie, confidence)
    if pairing.planned:
        return figures, planned_fidelity(pairing, changes, confidence)
    return figures, fidelity(contrast, changes, rows, confidence)


def _flips(pairing: Pairing, flipped: NDArray[np.intp]) -> Flips:
    first, second = (
        checked.run.samples.take(rows[flipped])
        for checked, rows in zip(pairing.runs, pairing.rows, strict=True)
    )
    if pairing.runs[0].info.without_text:
        texts = pairing.questions.take(flipped)
        first = first.replacing(**{name: texts.values(name) for name in ("question", "choices")})
    probabilities = pick_probabilities(first), pick_probabilities(second)
    return Flips(flipped, (first, second), probabilities)


def _groups(
    groups: Mapping[str, Collection[str]],
    measure: Callable[[Collection[str]], tuple[Figures, Fidelity]],
    confidence: float,
) -> list[Group]:
    """`groups` has the subjects of each."""
    measured = list(map(measure, groups.values()))
    rows = zip(groups, measured, holm([figures.p_exact for figures, _ in measured]), strict=True)
    return [Group(name, *parts, p, p < 1 - confidence) for name, parts, p in rows]


def left_unpaired(pairing: Pairing) -> Iterator[Finding]:
    lacking, extra = pairing.left_out
    facts = [
        f"{counted(alone.total(), 'question')} only in the {role}"
        + f" ({listed(alone)})" * (ALL_SUBJECTS not in alone)
        for role, alone in (("baseline", lacking), ("candidate", extra))
        if alone
    ]
    if facts:
        about = f"The result is about the {counted(pairing.n, 'shared question')} only."
        if pairing.uneven:
            about = "Without samples these cannot be taken out of the scores."
        yield warning("unpaired_questions", f"Left unpaired: {' and '.join(facts)}. {about}")


def _doubts(overall: Figures, reviewed: Figures | None, clean: Figures | None) -> Iterator[Finding]:
    if overall.thin_evidence:
        few = f" on {counted(overall.flips, 'disagreement')}" if overall.flips else ""
        yield note(
            "thin_evidence",
            f"The evidence is thin:{few} the exact test dissents (p = {p_value(overall.p_exact)}).",
        )
    if reviewed and clean and clean.verdict != reviewed.verdict:
        yield note(
            "conclusion_changes",
            f"Faulty questions change the conclusion among the {reviewed.n:,} that were reviewed: "
            f"it is {reviewed.verdict} with them, and {clean.verdict} without.",
        )
