"""How closely a candidate follows its baseline, whether the answers are right or wrong."""

import math

import numpy as np
from msgspec import Struct

from mmlu_post.analysis.pairing.lineup import Pairing
from mmlu_post.core.samples import NO_OPTION
from mmlu_post.stats.contrast import Contrast
from mmlu_post.stats.divergence import kl_divergence, median, positive_mean
from mmlu_post.stats.intervals import Estimate, wilson
from mmlu_post.stats.outcomes import Floats, Integers, Mask, Outcomes, Tally

# In a near tie, neither run prefers its own pick to the other's by more than this.
NEAR_TIE_ODDS = (60, 40)


class Fidelity(Struct, frozen=True, kw_only=True):
    """Each figure is None where the logs lack what it needs."""

    recovery: Estimate | None  # The candidate's score over the baseline's.
    n_changed: int | None = None
    changed: Estimate | None
    n_near_ties: int | None = None
    n_changes_of_mind: int | None = None
    n_kl: int  # The questions whose divergence is known and finite.
    kl_mean: Estimate | None
    kl_median: Estimate | None = None


class Changes(Struct, frozen=True):
    """For each shared question."""

    changed: Mask | None  # None without picks.
    near_tie: Mask
    change_of_mind: Mask  # A changed pick is neither of the two without log-likelihoods.
    kl: Floats  # Over the options, from the baseline; NaN if unknown.


def changes_of(pairing: Pairing) -> Changes:
    baseline, candidate = (
        checked.run.samples.loglikelihoods[rows]
        for checked, rows in zip(pairing.runs, pairing.rows, strict=True)
    )
    old_pick, new_pick = pairing.picks
    kl = np.full(len(old_pick), np.nan)
    preferences = np.full(pairing.picks.shape, np.nan)
    # A pool only has its newest run's picks, which would hide how far the others stray.
    are_single = not any(checked.info.pool for checked in pairing.runs)
    if are_single and baseline.shape == candidate.shape and baseline.shape[1] > 1:
        kl = kl_divergence(baseline, candidate)
        preferences = np.stack(
            [_preference(baseline, old_pick, new_pick), _preference(candidate, new_pick, old_pick)]
        )
    are_known = all(checked.info.picks_known for checked in pairing.runs)
    has_picks = are_single and are_known and pairing.paired
    # Where the harness found a letter in neither reply, they may still give different ones.
    old_reading, new_reading = pairing.side_by_side(lambda samples: samples.reextracted_pick)
    both_unread = (old_pick == NO_OPTION) & (new_pick == NO_OPTION)
    changed = np.where(both_unread, old_reading != new_reading, old_pick != new_pick)
    # A metric such as acc_norm does not pick the likeliest option, so a preference can be below 0.
    has_kind = changed & (preferences >= 0).all(axis=0) & has_picks
    is_close = (preferences <= math.log(NEAR_TIE_ODDS[0] / NEAR_TIE_ODDS[1])).all(axis=0)
    return Changes(changed if has_picks else None, has_kind & is_close, has_kind & ~is_close, kl)


def _preference(scores: Floats, pick: Integers, other: Integers) -> Floats:
    """The log of the odds that a run gives its own pick against the other's."""
    rows = np.arange(len(scores))
    with np.errstate(invalid="ignore"):
        odds = scores[rows, pick] - scores[rows, other]
    return np.where((pick == NO_OPTION) | (other == NO_OPTION), np.nan, odds)


def fidelity(contrast: Contrast, changes: Changes, rows: Mask, confidence: float) -> Fidelity:
    """On these of the shared questions, whose `contrast` is given."""
    n = contrast.first.n
    n_changed = None if changes.changed is None else int(changes.changed[rows].sum())
    kl = np.sort(changes.kl[rows & np.isfinite(changes.kl)])  # A sum depends on its order.
    has_kinds = n_changed is not None and len(kl) > 0
    return Fidelity(
        recovery=contrast.ratio(confidence),
        n_changed=n_changed,
        changed=None if n_changed is None else wilson(n_changed / n, n, confidence),
        n_near_ties=int(changes.near_tie[rows].sum()) if has_kinds else None,
        n_changes_of_mind=int(changes.change_of_mind[rows].sum()) if has_kinds else None,
        n_kl=len(kl),
        kl_mean=positive_mean(kl, confidence),
        kl_median=median(kl, confidence),
    )


def planned_fidelity(pairing: Pairing, changes: Changes, confidence: float) -> Fidelity:
    """Weighted back. Counts and a median would be those of the close calls."""
    changed = changed_share(pairing, changes)
    has_kl = bool(np.isfinite(changes.kl).all())
    kl = pairing.by_question(Outcomes(changes.kl, scale="plain")).estimate(confidence)
    has_interval = has_kl and not math.isnan(kl.low)
    return Fidelity(
        recovery=pairing.contrast(0, 1).ratio(confidence),
        changed=changed.estimate(confidence) if changed else None,
        n_kl=len(changes.kl) if has_kl else 0,
        kl_mean=Estimate(kl.value, max(kl.low, 0.0), kl.high) if has_interval else None,
    )


def changed_share(pairing: Pairing, changes: Changes) -> Tally | None:
    if changes.changed is None:
        return None
    return pairing.by_question(Outcomes(changes.changed)).tally()
