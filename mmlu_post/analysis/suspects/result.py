"""Which unreviewed questions a reviewer would flag, learnt from the reviewed ones."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from mmlu_post.analysis.health import warnings_first
from mmlu_post.analysis.labelled.review import NOT_FROM_MMLU
from mmlu_post.analysis.pairing.checked import CheckedRun
from mmlu_post.analysis.pairing.lineup import Pairing, Terms, distinct_runs, pair, short_runs
from mmlu_post.analysis.suspects.votes import Votes, count_votes
from mmlu_post.core.findings import Finding, voiding
from mmlu_post.core.run import Run
from mmlu_post.core.samples import NO_OPTION
from mmlu_post.core.vocabulary import BINDING_SETTINGS
from mmlu_post.errors import InputError
from mmlu_post.labels.choose import LabelsFor
from mmlu_post.phrases import listed, percent
from mmlu_post.stats.classify import auc, auc_within, fit_logistic, log_loss, precision_at
from mmlu_post.stats.outcomes import Floats, Integers, Mask

MIN_OF_EACH = 30  # Flagged and sound questions to learn from.
# How far a run must be from guessing to being always right, for its misses to say something.
MIN_SKILL = 0.15
MIN_AGREEMENT = 0.85  # Of the votes, on one rival.
FOLDS = 10
PRIOR_QUESTIONS = 10  # A subject's rates are shrunk as if it had this many average ones more.
_SCALE = 4  # Near one half, a share times this is about its log-odds.


class Validation(Struct, frozen=True):
    """On reviewed questions, each predicted by a fit that has not seen it."""

    n: int
    n_flagged: int
    base_rate: float
    auc: float
    auc_low: float
    auc_high: float
    precision_at_100: float | None
    expected_at_100: float | None  # The mean p_flagged of those hundred.
    subject_auc: float  # Of the subjects' flag rates alone.
    uses_loglikelihoods: bool
    within_subject_auc: float | None  # Of a flagged question against a sound one of its subject.
    # Of the reviewed questions that would be listed as likely wrong keys: how many, how many of
    # them have the rival as their correction, and how many have any fault.
    n_agreed: int
    n_agreed_wrong_keys: int
    n_agreed_flagged: int


class Suspects(Struct, frozen=True):
    """The unreviewed questions, the likeliest first."""

    rows: Integers  # Among the shared questions.
    p_flagged: Floats
    rival: Integers  # The wrong option with the most picks; NO_OPTION if none was picked.
    key_share: Floats
    rival_share: Floats
    wrong_keys: Integers  # The places among these of the likely wrong keys, the likeliest first.


class SuspectsResult(Struct, frozen=True):
    pairing: Pairing
    confidence: float
    top: int
    voices: Sequence[Sequence[int]]
    silent: Sequence[int]  # The runs that get no vote, being void or near chance.
    obstacle: str | None  # Why it cannot tell. There are then no suspects.
    validation: Validation | None
    suspects: Suspects
    findings: Sequence[Finding]
    inputs: Sequence[Run]


_NO_ROWS = np.zeros(0, np.intp)
_NONE = Suspects(_NO_ROWS, np.zeros(0), _NO_ROWS, np.zeros(0), np.zeros(0), _NO_ROWS)


def find_suspects(
    runs: Sequence[CheckedRun], labels_for: LabelsFor, terms: Terms, top: int
) -> SuspectsResult:
    """The first run must have kept its questions."""
    if lacking := [checked.info.name for checked in runs if not checked.run.samples]:
        raise InputError(
            f"Suspects are found in the answers, and there are no samples of {listed(lacking)}.\n"
            "Name runs that were made with lm_eval --log_samples."
        )
    kept, copies = distinct_runs([checked.info.run_id for checked in runs])
    # A vote counts whatever prompt drew it.
    pairing = pair([runs[i] for i in kept], labels_for, terms._replace(expected=BINDING_SETTINGS))
    voters = [i for i in range(len(kept)) if _has_a_say(pairing, i, terms)]
    obstacle = _obstacle(pairing, voters)
    voices, validation, suspects = [], None, _NONE
    if obstacle is None:
        votes = count_votes(pairing, voters)
        voices, (validation, suspects) = votes.voices, _learn(pairing, votes, terms.confidence)
        if validation.auc_low <= 0.5:
            obstacle = "on held-out reviewed questions it does no better than chance"
            suspects = _NONE
    return SuspectsResult(
        pairing=pairing,
        confidence=terms.confidence,
        top=top,
        voices=voices,
        silent=[i for i in range(len(kept)) if i not in voters],
        obstacle=obstacle,
        validation=validation,
        suspects=suspects,
        findings=warnings_first([*short_runs(pairing), *pairing.findings, *copies]),
        inputs=[checked.run for checked in runs],
    )


def _has_a_say(pairing: Pairing, run: int, terms: Terms) -> bool:
    checked = pairing.runs[run]
    chance = 1 / (checked.info.benchmark.options or np.inf)
    is_skilled = pairing.totals[run].value >= chance + MIN_SKILL * (1 - chance)
    return is_skilled and not voiding(checked.findings, terms.ignore)


def _obstacle(pairing: Pairing, voters: Sequence[int]) -> str | None:
    review = pairing.review
    flagged, sound = int(review.flagged.sum()), int(review.sound.sum())
    if min(flagged, sound) < MIN_OF_EACH:
        return (
            f"there are too few labels to learn from. It needs {MIN_OF_EACH} flagged and "
            f"{MIN_OF_EACH} sound questions, and these runs have {flagged:,} and {sound:,}"
        )
    if not review.random:
        return "the reviewed questions are not a random sample, so they say little of the others"
    if not voters:
        best = percent(max(tally.value for tally in pairing.totals))
        which = f"all {len(pairing.runs)} runs are" if pairing.runs[1:] else "the run is"
        return f"{which} void or near chance (at best {best}), so a miss says little of a question"
    if not _unreviewed(pairing).any():
        return "no unreviewed question is left"
    return None


def _unreviewed(pairing: Pairing) -> Mask:
    review = pairing.review
    return ~review.marks.reviewed & ~review.strata.rows_of([NOT_FROM_MMLU])


def _learn(pairing: Pairing, votes: Votes, confidence: float) -> tuple[Validation, Suspects]:
    review, key = pairing.review, pairing.questions.key
    subjects, flagged, reviewed = review.strata.index, review.flagged, review.reviewed
    is_key = key[:, None] == np.arange(votes.picks.shape[1])
    rivals = np.where(is_key, 0, votes.picks)
    accuracy = np.bincount(subjects, votes.hits) / np.bincount(subjects)
    by_picks = [votes.hits, rivals.max(axis=1), accuracy[subjects]]
    choices = [by_picks]
    if votes.probabilities is not None:
        on_key, best = ((votes.probabilities * mask).max(axis=1) for mask in (is_key, ~is_key))
        choices.append([*by_picks, np.log(on_key + 0.001) / _SCALE, best])
    # By the question's id, so that its repeats are held out with it.
    ids = pairing.questions.values("question_id")
    folds = np.array([int(one[:8], 16) % FOLDS for one in ids])

    def held_out(columns: Sequence[Floats]) -> Floats:
        found = np.zeros(len(folds))
        for fold in range(FOLDS):
            known = reviewed & (folds != fold)
            found[folds == fold] = _predict(columns, subjects, known, flagged)[folds == fold]
        return found[reviewed]

    leaning = rivals if votes.probabilities is None else rivals + 1e-6 * votes.probabilities
    rival = np.where(rivals.any(axis=1), leaning.argmax(axis=1), NO_OPTION)
    agreed = rivals.max(axis=1) >= MIN_AGREEMENT
    checked = [
        (review.labels[row], rival[row]) for row in np.flatnonzero(agreed & reviewed).tolist()
    ]
    truth = flagged[reviewed]
    trials = [(held_out(columns), columns) for columns in choices]
    scores, columns = min(trials, key=lambda trial: log_loss(trial[0], truth))
    area, enough = auc(scores, truth, confidence), len(truth) >= 100
    validation = Validation(
        n=len(truth),
        n_flagged=int(truth.sum()),
        base_rate=float(truth.mean()),
        auc=area.value,
        auc_low=area.low,
        auc_high=area.high,
        precision_at_100=precision_at(100, scores, truth) if enough else None,
        expected_at_100=float(np.sort(scores)[-100:].mean()) if enough else None,
        subject_auc=auc(held_out([]), truth, confidence).value,
        uses_loglikelihoods=columns is not by_picks,
        within_subject_auc=auc_within(scores, truth, subjects[reviewed]),
        n_agreed=len(checked),
        n_agreed_wrong_keys=sum(
            own is not None and own.corrected_keys == (r,) for own, r in checked
        ),
        n_agreed_flagged=int((agreed & flagged).sum()),
    )
    # Rounded, so that the order of equals does not hang on the machine's last digits.
    chances = _predict(columns, subjects, reviewed, flagged).round(9)
    rows = np.flatnonzero(_unreviewed(pairing))
    rows = rows[np.argsort(-chances[rows], kind="stable")]
    shares = votes.hits[rows], rivals.max(axis=1)[rows]
    keys = _in_turns(np.flatnonzero(agreed[rows]), shares[1], subjects[rows], accuracy)
    return validation, Suspects(rows, chances[rows], rival[rows], *shares, keys)


def _in_turns(places: Integers, shares: Floats, subjects: Integers, accuracy: Floats) -> Integers:
    """The most agreed first. Among equals the subjects take turns, led by those that the runs know
    best, where their agreeing against the key is the most telling."""
    turns: Counter[tuple[float, int]] = Counter()
    order = []
    for place in places.tolist():
        group = round(float(shares[place]), 9), int(subjects[place])
        turns[group] += 1
        order.append((-group[0], turns[group], -round(float(accuracy[group[1]]), 9), place))
    return np.array([key[-1] for key in sorted(order)], np.intp)


def _predict(columns: Sequence[Floats], subjects: Integers, known: Mask, flagged: Mask) -> Floats:
    """For every question, from the labels of the `known` ones alone."""
    known_flags = flagged & known
    # Leaving a question out shifts its subject's rate against its own label. Rescaling the feature
    # would let the fit read the label from that shift, wherever the subjects' rates are alike.
    flags, sizes = (np.bincount(subjects, mask)[subjects] - mask for mask in (known_flags, known))
    prior = (known_flags.sum() + 0.5) / (known.sum() + 1)
    rate = (flags + PRIOR_QUESTIONS * prior) / (sizes + PRIOR_QUESTIONS)
    features = np.column_stack(
        [*(_SCALE * column for column in columns), np.log(rate / (1 - rate))]
    )
    return fit_logistic(features[known], flagged[known])(features)
