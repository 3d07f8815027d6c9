"""What shows only in the order of a run's questions."""

from typing import NamedTuple

import numpy as np

from mmlu_post.core.samples import Samples
from mmlu_post.stats.association import best_cut
from mmlu_post.stats.outcomes import Mask, Tally

MIN_STRETCH = 10
MAX_CHANCE_OF_STRETCH = 1e-6
MIN_PART = 30
MIN_SHIFT = 0.15
MIN_Z = 3.7  # For the best of all cuts: chance gives more about once in 200 runs.


def empty_rows(samples: Samples) -> Mask:
    empty = samples.has("reply") & (samples.lengths("reply") <= len("None"))
    short = np.flatnonzero(empty)
    # lm-eval logs a null reply as "None", which may be an answer too.
    answers = zip(samples.replies(short), samples.correct[short], strict=True)
    empty[short] = [reply.strip() in ("", "None") and not hit for reply, hit in answers]
    return empty


def outage_rows(samples: Samples) -> Mask:
    if not samples.has("reply").any() or not samples.has("doc_id").all():
        return np.zeros(len(samples), bool)
    return unlikely_stretches(empty_rows(samples))


def unlikely_stretches(marked: Mask) -> Mask:
    """Stretches of marked rows that are too long for the rate of such rows elsewhere."""
    unlikely = np.zeros(len(marked), bool)
    # Each stretch has two edges: its first row, and the row after its last.
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False))
    for start, end in edges.reshape(-1, 2):
        length = end - start
        if length >= MIN_STRETCH:
            elsewhere = (marked.sum() - length + 1) / (len(marked) - length + 1)
            unlikely[start:end] = len(marked) * elsewhere**length < MAX_CHANCE_OF_STRETCH
    return unlikely


class Shift(NamedTuple):
    cut: int  # The first doc_id of the later part, in each subject.
    earlier: Tally
    later: Tally
    z: float


def shift_in(samples: Samples) -> Shift | None:
    """Where the first questions score unlike the rest, as a run with --limit would leave them."""
    if len(samples) < 2 * MIN_PART or not (samples.has("doc_id") & samples.has("correct")).all():
        return None
    places = np.array(samples.values("doc_id"))
    subjects = samples.subjects.index
    cut = best_cut(places, samples.correct, subjects, MIN_PART)
    if abs(cut.z) < MIN_Z:
        return None
    is_later = places >= cut.place
    # A subject that ends before the cut has nothing to be held against.
    spans_the_cut = np.isin(subjects, subjects[is_later])
    earlier = _tally(samples.correct[spans_the_cut & ~is_later])
    later = _tally(samples.correct[is_later])
    if abs(earlier.value - later.value) < MIN_SHIFT:
        return None
    return Shift(cut.place, earlier, later, cut.z)


def _tally(hits: Mask) -> Tally:
    return Tally.of_hits(int(hits.sum()), len(hits))
