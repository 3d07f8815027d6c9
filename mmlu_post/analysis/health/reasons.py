"""Why each miss scored wrong."""

import numpy as np

from mmlu_post.core.run import Run
from mmlu_post.core.samples import NO_OPTION, Samples
from mmlu_post.replies.letters import last_of_several
from mmlu_post.replies.reasoning import stops_short
from mmlu_post.stats.outcomes import Integers

ANOTHER_LETTER = "another letter"
NO_LETTER = "no letter"
UNCLEAR = "no clear letter"  # The filter took one where we read none.
SEVERAL = "several answers"
STOPS_SHORT = "stops mid-sentence"
LOST = "right letter, lost by the filter"
NO_REPLY = "no reply"
TIED = "options tied"


def closing_letters(samples: Samples) -> Integers:
    """Of each reply that we cannot read since it gives several answers, the last of those."""
    letters = np.full(len(samples), NO_OPTION)
    if samples.in_use(["reply"]):
        rows = np.flatnonzero(samples.has("reply") & (samples.reextracted_pick == NO_OPTION))
        sizes = samples.lengths("choices")[rows].tolist()
        last_letters = map(last_of_several, samples.replies(rows), sizes)
        letters[rows] = [NO_OPTION if letter is None else letter for letter in last_letters]
    return letters


def miss_reasons(run: Run, rows: Integers) -> list[str | None]:
    """The first reason that holds for each of these rows; None where the logs do not tell."""
    samples = run.samples
    has_reply = samples.has("reply")
    if not run.info.picks_known:
        silent = (samples.lengths("reply") == 0) & has_reply.any()
        return [NO_REPLY if is_silent else None for is_silent in silent[rows].tolist()]
    pick, read, key = samples.pick, samples.reextracted_pick, samples.key
    scores = samples.loglikelihoods
    tied = (scores == scores.max(axis=1, keepdims=True)).sum(axis=1) > 1
    is_unread = has_reply & (read == NO_OPTION)
    unread_rows = rows[is_unread[rows]]
    is_short = np.zeros(len(samples), bool)
    is_short[unread_rows] = [stops_short(reply) for reply in samples.replies(unread_rows)]
    holds_for = {
        LOST: has_reply & ((read == key) | (pick == key)) & (key != NO_OPTION),
        SEVERAL: closing_letters(samples) != NO_OPTION,
        STOPS_SHORT: is_short,
        NO_LETTER: (pick == NO_OPTION) & (read == NO_OPTION),
        UNCLEAR: is_unread,
        TIED: samples.has("loglikelihoods") & (tied | np.isnan(scores).any(axis=1)),
        ANOTHER_LETTER: np.ones(len(samples), bool),
    }
    reasons = list(holds_for)
    first_to_hold = np.stack(list(holds_for.values())).argmax(axis=0)
    return [reasons[index] for index in first_to_hold[rows].tolist()]
