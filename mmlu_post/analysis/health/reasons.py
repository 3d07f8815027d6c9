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
        found = map(last_of_several, samples.replies(rows), sizes)
        letters[rows] = [NO_OPTION if letter is None else letter for letter in found]
    return letters


def miss_reasons(run: Run, rows: Integers) -> list[str | None]:
    """None where the logs do not tell."""
    samples = run.samples
    if not run.info.picks_known:
        silent = (samples.lengths("reply") == 0) & samples.has("reply").any()
        return [NO_REPLY if is_silent else None for is_silent in silent[rows].tolist()]
    pick, read, key = samples.pick, samples.reextracted_pick, samples.key
    scores = samples.loglikelihoods
    tied = (scores == scores.max(axis=1, keepdims=True)).sum(axis=1) > 1
    unread = rows[(samples.has("reply") & (read == NO_OPTION))[rows]]
    is_short = np.zeros(len(samples), bool)
    is_short[unread] = list(map(stops_short, samples.replies(unread)))
    reasons = {
        LOST: samples.has("reply") & ((read == key) | (pick == key)) & (key != NO_OPTION),
        SEVERAL: closing_letters(samples) != NO_OPTION,
        STOPS_SHORT: is_short,
        NO_LETTER: (pick == NO_OPTION) & (read == NO_OPTION),
        UNCLEAR: samples.has("reply") & (read == NO_OPTION),
        TIED: samples.has("loglikelihoods") & (tied | np.isnan(scores).any(axis=1)),
    }
    first = np.stack([*reasons.values(), np.ones(len(samples), bool)]).argmax(axis=0)
    names = [*reasons, ANOTHER_LETTER]
    return [names[index] for index in first[rows].tolist()]
