"""How closely a candidate follows its baseline, whether the answers are right or wrong."""

import math

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from mmlu_post.analysis.pairing.lineup import Pairing
from mmlu_post.core.samples import NO_OPTION
from mmlu_post.stats.contrast import Contrast
from mmlu_post.stats.divergence import kl_divergence, median, positive_mean
from mmlu_post.stats.intervals import Estimate, wilson
from mmlu_post.stats.outcomes import Integers, Mask, Outcomes, Tally

# In a near tie, neither run prefers its own pick to the other's by more than this.
NEAR_TIE_ODDS = (60, 40)


class Fidelity(Struct, frozen=True):
    """Each figure is None where the logs lack what it needs."""

    recovery: Estimate | None  # The candidate's score over the baseline's.
    n_changed: int | None
    changed: Estimate | None
    n_near_ties: int | None
    n_changes_of_mind: int | None
    n_kl: int  # The questions whose divergence is known and finite.
    kl_mean: Estimate | None
    kl_median: Estimate | None


class Changes(Struct, frozen=True):
    """For each shared question."""

    changed: Mask | None  # None without picks.
    near_tie: Mask
    change_of_mind: Mask  # A changed pick is neither of the two without log-likelihoods.
    kl: NDArray[np.float64]  # Over the options, from the baseline; NaN if unknown.


def changes_of(pairing: Pairing) -> Changes:
    picks = pairing.picks
    first, second = (
        checked.run.samples.loglikelihoods[rows]
        for checked, rows in zip(pairing.runs, pairing.rows, strict=True)
    )
    kl = np.full(picks.shape[1], np.nan)
    leads = np.full(picks.shape, np.nan)
    # An arm only has its newest run's picks, which would hide how far the others stray.
    are_single = not any(checked.info.pool for checked in pairing.runs)
    if are_single and first.shape == second.shape and first.shape[1] > 1:
        kl = kl_divergence(first, second)
        leads = np.stack([_lead(first, *picks), _lead(second, *picks[::-1])])
    has_picks = (
        are_single and pairing.paired and all(checked.info.picks_known for checked in pairing.runs)
    )
    read = pairing.side_by_side(lambda samples: samples.reextracted_pick)
    # Where the harness found a letter in neither reply, they may still give different ones.
    changed = np.where((picks == NO_OPTION).all(axis=0), read[0] != read[1], picks[0] != picks[1])
    # A metric such as acc_norm does not pick by the plain log-likelihoods, and leads fall below 0.
    told = changed & (leads >= 0).all(axis=0) & has_picks
    close = (leads <= math.log(NEAR_TIE_ODDS[0] / NEAR_TIE_ODDS[1])).all(axis=0)
    return Changes(changed if has_picks else None, told & close, told & ~close, kl)


def _lead(scores: NDArray[np.float64], pick: Integers, other: Integers) -> NDArray[np.float64]:
    """The log of the odds that a run gives its own pick against the other's."""
    rows = np.arange(len(scores))
    with np.errstate(invalid="ignore"):
        lead = scores[rows, pick] - scores[rows, other]
    return np.where((pick == NO_OPTION) | (other == NO_OPTION), np.nan, lead)


def fidelity(contrast: Contrast, changes: Changes, rows: Mask, confidence: float) -> Fidelity:
    """On these of the shared questions, whose `contrast` is given."""
    n = contrast.first.n
    n_changed = None if changes.changed is None else int(changes.changed[rows].sum())
    kl = np.sort(changes.kl[rows & np.isfinite(changes.kl)])  # A sum depends on its order.
    near, firm = (int(kind[rows].sum()) for kind in (changes.near_tie, changes.change_of_mind))
    has_kinds = n_changed is not None and len(kl) > 0
    return Fidelity(
        contrast.ratio(confidence),
        n_changed,
        None if n_changed is None else wilson(n_changed / n, n, confidence),
        near if has_kinds else None,
        firm if has_kinds else None,
        len(kl),
        positive_mean(kl, confidence),
        median(kl, confidence),
    )


def planned_fidelity(pairing: Pairing, changes: Changes, confidence: float) -> Fidelity:
    """Weighted back. Counts and a median would be those of the close calls."""
    changed = changed_share(pairing, changes)
    has_kl = bool(np.isfinite(changes.kl).all())
    kl = pairing.by_question(Outcomes(changes.kl, scale="plain")).estimate(confidence)
    return Fidelity(
        pairing.contrast(0, 1).ratio(confidence),
        None,
        changed.estimate(confidence) if changed else None,
        None,
        None,
        len(changes.kl) * has_kl,
        Estimate(kl.value, max(kl.low, 0.0), kl.high)
        if has_kl and not math.isnan(kl.low)
        else None,
        None,
    )


def changed_share(pairing: Pairing, changes: Changes) -> Tally | None:
    if changes.changed is None:
        return None
    return pairing.by_question(Outcomes(changes.changed)).tally()
