"""Whether a model repeats the keys that are known to be wrong, as if it had learnt them."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from mmlu_post.analysis.labelled.review import Review
from mmlu_post.core.findings import Finding, warning
from mmlu_post.core.samples import NO_OPTION
from mmlu_post.labels.label import WRONG_KEY, Label
from mmlu_post.stats.distributions import lower_tail
from mmlu_post.stats.outcomes import Integers

MAX_P = 0.001


class WrongKeys(Struct, frozen=True):
    n: int
    picked_key: int
    picked_correction: int
    expected_key: float  # By guessing or by the run's liking for those letters, whichever is more.


def wrong_keys(joined: Review, keys: Integers, picks: Integers) -> WrongKeys | None:
    """Added labels are left out, since they may have been chosen by these very picks."""
    # A reworked benchmark has other options, and may have mended the key.
    if joined.inherited == "reworked":
        return None
    labels = {}
    for row in np.flatnonzero(joined.flagged).tolist():
        label = joined.labels[row]
        if label and _shows_wrong(label, keys[row]):
            labels[row] = label
    if not labels:
        return None
    rows = list(labels)
    answered = picks[picks != NO_OPTION]
    pick_shares = np.bincount(answered, minlength=keys.max() + 1) / max(len(answered), 1)
    by_liking = float(pick_shares[keys[rows]].sum())
    by_guessing = sum(1 / len(label.choices) for label in labels.values())
    return WrongKeys(
        n=len(rows),
        picked_key=int((picks[rows] == keys[rows]).sum()),
        picked_correction=sum(
            int(picks[row]) in (label.corrected_keys or ()) for row, label in labels.items()
        ),
        expected_key=max(by_guessing, by_liking),
    )


def _shows_wrong(label: Label, key: int) -> bool:
    """Whether the label is about this very key, and names other options as the right ones."""
    if label.error_type != WRONG_KEY or not label.corrected_keys or key == NO_OPTION:
        return False
    return label.key in (None, key) and key not in label.corrected_keys


def repeats_wrong_keys(counts: WrongKeys | None) -> Iterator[Finding]:
    """Unequal chances have a thinner tail than the binomial of their mean (Hoeffding 1956)."""
    if not counts or counts.picked_key <= counts.expected_key + 1:
        return
    n = counts.n
    others = n - counts.picked_key
    if lower_tail(others, n, 1 - counts.expected_key / n) < MAX_P:
        yield warning(
            "repeats_wrong_keys",
            f"On {n:,} questions whose key is wrong, the model picks that key "
            f"{counts.picked_key:,} times, where guessing or a letter bias gives about "
            f"{counts.expected_key:,.0f}. It has probably seen the test with its keys, and its "
            "score is then too high. Look for the test in its training data and its prompts.",
        )
