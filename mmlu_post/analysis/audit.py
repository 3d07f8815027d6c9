"""The audit of one run."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from msgspec import Struct

from mmlu_post.analysis.health import Evidence, check_health, warnings_first
from mmlu_post.analysis.letters import LetterRow, is_unanswered
from mmlu_post.analysis.review import Review, picked_correction, review
from mmlu_post.analysis.scope import Scope, signature
from mmlu_post.analysis.scores import (
    Score,
    Tally,
    adjusted_score,
    check_confidence,
    macro_score,
    score,
    total,
)
from mmlu_post.labels.choose import Labelling
from mmlu_post.labels.label import ERROR_TYPES, OK, Label
from mmlu_post.model.run import Finding, Run, Sample
from mmlu_post.model.subjects import category_of, category_order
from mmlu_post.stats.calibration import Band, reliability, rms_calibration_error, softmax_at
from mmlu_post.stats.intervals import ReviewedStratum

Reviewed = list[tuple[Sample, Label]]


class SubjectReview(Struct, frozen=True):
    n_reviewed: int
    n_flagged: int
    n_errors: int
    n_reviewed_misses: int
    n_flagged_misses: int
    n_picked_correction: int | None  # Among the flagged misses; None if the picks are unknown.
    clean: Score | None


class SubjectRow(Struct, frozen=True):
    subject: str
    category: str
    score: Score
    n_misses: int
    n_unanswered: int | None  # None unless the answers were generated.
    review: SubjectReview | None  # None without labels.


class Misses(Struct, frozen=True):
    """All but `total` and `unanswered` are None or empty without labels."""

    total: int
    unanswered: int | None
    reviewed: int | None = None
    flagged: int | None = None
    picked_correction: int | None = None
    key_cannot_be_right: int | None = None
    by_error_type: dict[str, int] = {}


class Calibration(Struct, frozen=True):
    n: int
    mean_confidence: float
    accuracy: float
    rms_error: float
    reliability: list[Band]


@dataclass(frozen=True)
class AuditResult:
    run: Run
    confidence: float
    scope: Scope
    signature: str
    review: Review
    pick_probabilities: Sequence[float | None]
    scores: Mapping[str, Score]
    omitted_scores: Mapping[str, str]  # Why each is left out.
    other_scores: Sequence[tuple[str, str | None, Score]]  # With their metric and filter.
    categories: Mapping[str, Score]
    subjects: Sequence[SubjectRow]
    misses: Misses
    letters: Sequence[LetterRow]
    calibration: Calibration | None
    findings: Sequence[Finding]

    def flagged_miss_rows(self) -> list[int]:
        pairs = enumerate(zip(self.run.samples, self.review.labels, strict=True))
        return [row for row, (s, label) in pairs if label and label.flagged and not s.correct]


def pick_probability(sample: Sample) -> float | None:
    if sample.loglikelihoods is None or sample.pick is None:
        return None
    return softmax_at(sample.loglikelihoods, sample.pick)


def audit_run(run: Run, labelling: Labelling, confidence: float) -> AuditResult:
    check_confidence(confidence)
    evidence = Evidence(run, confidence)
    joined = review(run.samples, run.info.benchmark, labelling)
    pairs = zip(run.samples, joined.labels, strict=True)
    reviewed = [(sample, label) for sample, label in pairs if label] if joined.origin else None
    subjects = _subject_rows(evidence, reviewed)
    scores = _scores(evidence, subjects, reviewed)
    probabilities = [pick_probability(sample) for sample in run.samples]
    return AuditResult(
        run=run,
        confidence=confidence,
        scope=evidence.scope,
        signature=signature(run.info.settings, evidence.scope, evidence.overall.n, joined.origin),
        review=joined,
        pick_probabilities=probabilities,
        scores={name: s for name, s in scores.items() if isinstance(s, Score)},
        omitted_scores={name: why for name, why in scores.items() if isinstance(why, str)},
        other_scores=[
            (other.metric, other.filter, score(other.n_correct, other.n, confidence))
            for other in run.info.other_scores
        ],
        categories=_categories(evidence),
        subjects=subjects,
        misses=_misses(subjects, reviewed),
        letters=evidence.letters,
        calibration=_calibration(run.samples, probabilities),
        findings=warnings_first([*check_health(evidence), *joined.findings]),
    )


def _is_generated(run: Run) -> bool:
    return run.info.picks_known and any(sample.reply is not None for sample in run.samples)


def _share_of(hits: Sequence[bool], confidence: float) -> Score | None:
    return score(sum(hits), len(hits), confidence) if hits else None


def _subject_rows(evidence: Evidence, reviewed: Reviewed | None) -> list[SubjectRow]:
    by_subject: dict[str, Reviewed] = defaultdict(list)
    for sample, label in reviewed or []:
        by_subject[sample.subject].append((sample, label))
    unanswered = Counter([s.subject for s in evidence.run.samples if is_unanswered(s)])
    generated, confidence = _is_generated(evidence.run), evidence.confidence
    return [
        SubjectRow(
            subject,
            category_of(subject),
            score(*tally, confidence),
            tally.n - tally.hits,
            unanswered[subject] if generated else None,
            None if reviewed is None else _subject_review(by_subject[subject], evidence),
        )
        for subject, tally in evidence.subjects.items()
    ]


def _subject_review(reviewed: Reviewed, evidence: Evidence) -> SubjectReview:
    flagged = [(sample, label) for sample, label in reviewed if label.flagged]
    picked = sum(not s.correct and bool(picked_correction(s, label)) for s, label in flagged)
    clean = [sample.correct for sample, label in reviewed if not label.flagged]
    return SubjectReview(
        n_reviewed=len(reviewed),
        n_flagged=len(flagged),
        n_errors=sum(label.is_error for _, label in flagged),
        n_reviewed_misses=sum(not sample.correct for sample, _ in reviewed),
        n_flagged_misses=sum(not sample.correct for sample, _ in flagged),
        n_picked_correction=picked if evidence.run.info.picks_known else None,
        clean=_share_of(clean, evidence.confidence),
    )


def _scores(
    evidence: Evidence, subjects: Sequence[SubjectRow], reviewed: Reviewed | None
) -> dict[str, Score | str]:
    """Each score, or why it cannot be given."""
    confidence, samples = evidence.confidence, evidence.run.samples
    scores: dict[str, Score | str] = {
        "all": score(*evidence.overall, confidence),
        "macro": macro_score(evidence.subjects, confidence),
    }
    if _is_generated(evidence.run):
        hits = sum(sample.reextracted_pick == sample.key for sample in samples)
        scores["reextracted"] = score(hits, len(samples), confidence)
    if reviewed is None:
        return scores
    clean = [sample.correct for sample, label in reviewed if not label.flagged]
    rescored = [hit for pair in reviewed if (hit := picked_correction(*pair)) is not None]
    outcomes = {
        "reviewed": [sample.correct for sample, _ in reviewed],
        "clean": clean,
        "corrected": clean + rescored,
    }
    for name, hit_list in outcomes.items():
        scores[name] = _share_of(hit_list, confidence) or "no sample has a label that counts for it"
    if not evidence.run.info.picks_known:
        scores["corrected"] = "the picks are unknown"
    strata = [
        ReviewedStratum(
            row.score.n,
            row.score.n - row.n_misses,
            row.review.n_reviewed,
            row.review.n_flagged,
            row.review.n_flagged - row.review.n_flagged_misses,
        )
        for row in subjects
        if row.review
    ]
    return scores | {"adjusted": adjusted_score(strata, confidence)}


def _categories(evidence: Evidence) -> dict[str, Score]:
    tallies: dict[str, list[Tally]] = defaultdict(list)
    for subject, tally in evidence.subjects.items():
        tallies[category_of(subject)].append(tally)
    ordered = sorted(tallies, key=category_order)
    return {name: score(*total(tallies[name]), evidence.confidence) for name in ordered}


def _sum_if_known(counts: Iterable[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None


def _misses(subjects: Sequence[SubjectRow], reviewed: Reviewed | None) -> Misses:
    n_misses = sum(row.n_misses for row in subjects)
    unanswered = _sum_if_known(row.n_unanswered for row in subjects)
    if reviewed is None:
        return Misses(n_misses, unanswered)
    kinds = Counter(label.error_type for sample, label in reviewed if not sample.correct)
    return Misses(
        n_misses,
        unanswered,
        reviewed=kinds.total(),
        flagged=kinds.total() - kinds[OK],
        picked_correction=_sum_if_known(
            row.review.n_picked_correction for row in subjects if row.review
        ),
        key_cannot_be_right=kinds["wrong_groundtruth"] + kinds["no_correct_answer"],
        by_error_type={kind: kinds[kind] for kind in ERROR_TYPES if kind != OK},
    )


def _calibration(
    samples: Sequence[Sample], probabilities: Sequence[float | None]
) -> Calibration | None:
    confidences = [p for p in probabilities if p is not None]
    hits = [s.correct for s, p in zip(samples, probabilities, strict=True) if p is not None]
    error = rms_calibration_error(confidences, hits)
    if error is None:
        return None
    n = len(hits)
    return Calibration(
        n, math.fsum(confidences) / n, sum(hits) / n, error, reliability(confidences, hits)
    )
