"""The audit of one run."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from mmlu_post.analysis.audit.repeats import Repeats, repeats_of
from mmlu_post.analysis.health import check_health, warnings_first
from mmlu_post.analysis.health.evidence import Evidence
from mmlu_post.analysis.health.letters import LetterRow, pick_probabilities, unanswered_rows
from mmlu_post.analysis.health.reasons import miss_reasons
from mmlu_post.analysis.health.scope import Scope, signature
from mmlu_post.analysis.labelled.adjusted import (
    NOT_RANDOM,
    adjusted_score,
    flagged_among_unreviewed,
)
from mmlu_post.analysis.labelled.review import Review, picked_corrections, review
from mmlu_post.analysis.labelled.wrong_keys import WrongKeys, repeats_wrong_keys, wrong_keys
from mmlu_post.analysis.scores import Score, check_confidence, score, score_on
from mmlu_post.analysis.whole import at_real_sizes
from mmlu_post.catalogue.subjects import subjects_by_category
from mmlu_post.catalogue.translations import with_mmlu_rows
from mmlu_post.core.findings import Finding
from mmlu_post.core.metric import Metric
from mmlu_post.core.run import OtherScore, Run
from mmlu_post.core.samples import NO_OPTION, Samples
from mmlu_post.labels.choose import Labelling
from mmlu_post.labels.label import ERROR_TYPES, OK
from mmlu_post.stats.calibration import Band, reliability, rms_calibration_error
from mmlu_post.stats.outcomes import Integers, Tally, mean_of, total

MAX_UNREAD = 0.02


class SubjectReview(Struct, frozen=True):
    n_reviewed: int
    n_flagged: int
    n_errors: int
    n_reviewed_misses: int
    n_flagged_misses: int
    n_picked_correction: int | None  # Among the flagged misses; None if the picks are unknown.
    n_clean: int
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
    estimated_flagged_unreviewed: float | None = None  # Among those outside the random review.
    flagged_by_added: int | None = None  # Those of `flagged` that only added labels flag.


class Calibration(Struct, frozen=True):
    n: int
    mean_confidence: float
    accuracy: float
    rms_error: float
    reliability: list[Band]


class AuditResult(Struct, frozen=True):
    run: Run
    confidence: float
    scope: Scope
    signature: str
    review: Review
    pick_probabilities: NDArray[np.float64]
    picked_corrections: Sequence[bool | None]
    scores: Mapping[str, Score]
    omitted_scores: Mapping[str, str]  # Why each is left out.
    other_scores: Sequence[tuple[OtherScore, Score]]
    categories: Mapping[str, Score]
    subjects: Sequence[SubjectRow]
    misses: Misses
    miss_reasons: Sequence[str | None]  # For each of `miss_rows`.
    wrong_keys: WrongKeys | None
    repeats: Repeats | None
    letters: Sequence[LetterRow]
    calibration: Calibration | None
    unread_replies: int | None  # In which we found no answer; None unless answers were generated.
    findings: Sequence[Finding]

    @property
    def reextracted_is_lower_bound(self) -> bool:
        """Whether the unread replies, which count as wrong, could lift it out of its interval."""
        ours = self.scores.get("reextracted")
        unread = self.unread_replies or 0
        return ours is not None and unread > min(ours.margin, MAX_UNREAD) * ours.n

    @property
    def miss_rows(self) -> Integers:
        return np.flatnonzero(self.run.samples.missed)

    @property
    def flagged_miss_rows(self) -> Integers:
        return np.flatnonzero(self.review.marks.flagged & self.run.samples.missed)


def audit_run(run: Run, labelling: Labelling, confidence: float) -> AuditResult:
    check_confidence(confidence)
    evidence = Evidence(run, confidence)
    joined = review(
        with_mmlu_rows(run).samples, [run.samples.correct], run.info.benchmark, labelling
    )
    corrections = picked_corrections(run.samples, joined.marks)
    if not run.info.picks_known:
        corrections = [None] * len(corrections)
    subjects = _subject_rows(evidence, joined, corrections)
    scores = _scores(evidence, joined)
    probabilities = pick_probabilities(run.samples)
    picks = run.samples.meant_pick
    keys = wrong_keys(joined, run.samples.key, picks) if run.info.picks_known else None
    return AuditResult(
        run=run,
        confidence=confidence,
        scope=evidence.scope,
        signature=signature(run.info.settings, evidence.scope, evidence.overall.n, joined.origin),
        review=joined,
        pick_probabilities=probabilities,
        picked_corrections=corrections,
        scores={name: s for name, s in scores.items() if isinstance(s, Score)},
        omitted_scores={name: why for name, why in scores.items() if isinstance(why, str)},
        other_scores=[(other, score(other.tally, confidence)) for other in run.info.other_scores],
        categories=_categories(evidence),
        subjects=subjects,
        misses=_misses(run.samples, subjects, joined),
        miss_reasons=miss_reasons(run, np.flatnonzero(run.samples.missed)),
        wrong_keys=keys,
        repeats=repeats_of(run, confidence),
        letters=evidence.letters,
        calibration=_calibration(run.samples, probabilities),
        unread_replies=int((run.samples.reextracted_pick == NO_OPTION).sum())
        if _is_generated(run)
        else None,
        findings=warnings_first(
            [*check_health(evidence), *repeats_wrong_keys(keys), *joined.findings]
        ),
    )


def _is_generated(run: Run) -> bool:
    return run.info.picks_known and bool(run.samples.has("reply").any())


def _subject_rows(
    evidence: Evidence, joined: Review, corrections: Sequence[bool | None]
) -> list[SubjectRow]:
    samples = evidence.run.samples
    unanswered = samples.subjects.count(unanswered_rows(samples))
    generated, misses = _is_generated(evidence.run), samples.subjects.count(samples.missed)
    reviews = _subject_reviews(evidence, joined, corrections) if joined.origin else {}
    return [
        SubjectRow(
            subject,
            evidence.categories[subject],
            score(tally, evidence.confidence),
            misses[subject] if samples else _misses_in(tally, evidence.run.info.metric),
            unanswered[subject] if generated else None,
            reviews.get(subject),
        )
        for subject, tally in evidence.subjects.items()
    ]


def _misses_in(tally: Tally, metric: Metric) -> int:
    return 0 if metric.kind == "reported" else tally.n - round(tally.n * tally.value)


def _subject_reviews(
    evidence: Evidence, joined: Review, corrections: Sequence[bool | None]
) -> dict[str, SubjectReview]:
    count, missed = evidence.run.samples.subjects.count, evidence.run.samples.missed
    marks, sound = joined.marks, count(joined.sound)
    reviewed, flagged = count(marks.reviewed), count(marks.flagged)
    errors = count(np.array([bool(label and label.is_error) for label in marks.labels]))
    reviewed_misses, flagged_misses = count(marks.reviewed & missed), count(marks.flagged & missed)
    picked = count(np.array(corrections, dtype=bool) & missed)
    subjects, for_scores = evidence.run.samples.subjects, joined.for_scores[1]
    return {
        s: SubjectReview(
            n_reviewed=reviewed[s],
            n_flagged=flagged[s],
            n_errors=errors[s],
            n_reviewed_misses=reviewed_misses[s],
            n_flagged_misses=flagged_misses[s],
            n_picked_correction=picked[s] if evidence.run.info.picks_known else None,
            n_clean=sound[s],
            clean=score_on(
                evidence.outcomes, for_scores & subjects.rows_of([s]), evidence.confidence
            ),
        )
        for s in evidence.subjects
    }


def _scores(evidence: Evidence, joined: Review) -> dict[str, Score | str]:
    """Each score, or why it cannot be given."""
    confidence, samples, outcomes = evidence.confidence, evidence.run.samples, evidence.outcomes
    scores: dict[str, Score | str] = {
        "all": evidence.score,
        "macro": Score.of(
            mean_of(list(evidence.subjects.values())).estimate(confidence), evidence.overall.n
        ),
    }
    if sizes := evidence.real_sizes:
        whole = total(at_real_sizes(evidence.subjects, sizes).values())
        scores["whole"] = score(whole, confidence)
    is_one_run = evidence.run.info.pool is None
    if _is_generated(evidence.run) and is_one_run:
        reread = replace(outcomes, values=samples.reextracted_pick == samples.key)
        scores["reextracted"] = score(reread.tally(), confidence)
    if joined.origin is None:
        return scores
    if joined.added and (rest := score_on(outcomes, ~joined.marks.flagged, confidence)):
        scores["unflagged"] = rest
    if not joined.random:
        return scores | dict.fromkeys(("reviewed", "clean", "corrected", "adjusted"), NOT_RANDOM)
    picked = np.array(picked_corrections(samples, joined), dtype=float)
    correctable = ~np.isnan(picked)
    corrected = replace(outcomes, values=np.where(correctable, picked == 1, outcomes.values))
    for name, counted, rows in (
        ("reviewed", outcomes, joined.reviewed),
        ("clean", outcomes, joined.sound),
        ("corrected", corrected, joined.sound | correctable),
    ):
        found = score_on(counted, rows, confidence)
        scores[name] = found or "no sample has a label that counts for it"
    if not evidence.run.info.picks_known:
        scores["corrected"] = "the picks are unknown"
    elif not is_one_run:
        scores["corrected"] = "only the newest run's picks are kept"
    return scores | {"adjusted": adjusted_score(joined, outcomes, confidence)}


def _categories(evidence: Evidence) -> dict[str, Score]:
    return {
        name: score(evidence.tally_of(subjects), evidence.confidence)
        for name, subjects in subjects_by_category(evidence.subjects).items()
    }


def _sum_if_known(counts: Iterable[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None


def _misses(samples: Samples, subjects: Sequence[SubjectRow], joined: Review) -> Misses:
    n_misses = sum(row.n_misses for row in subjects)
    unanswered = _sum_if_known(row.n_unanswered for row in subjects)
    if joined.origin is None:
        return Misses(n_misses, unanswered)
    kinds = Counter(label.error_type for label in joined.marks.of(samples.missed))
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
        estimated_flagged_unreviewed=flagged_among_unreviewed(joined, samples.missed),
        flagged_by_added=int((joined.marks.flagged & ~joined.flagged & samples.missed).sum()),
    )


def _calibration(samples: Samples, probabilities: NDArray[np.float64]) -> Calibration | None:
    if samples.has("stated_confidence").any():
        probabilities = np.array(samples.values("stated_confidence"), dtype=float)
    known = ~np.isnan(probabilities) & samples.has("correct")
    confidences, hits = probabilities[known], samples.correct[known]
    error = rms_calibration_error(confidences, hits)
    if error is None:
        return None
    n = len(hits)
    mean = math.fsum(confidences.tolist()) / n
    return Calibration(n, mean, int(hits.sum()) / n, error, reliability(confidences, hits))
