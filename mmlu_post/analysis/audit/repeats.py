"""The scores of a run that asked each question several times."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from mmlu_post.core.run import Run
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.outcomes import Floats
from mmlu_post.stats.reruns import majority_credit, pass_at


class Repeats(Struct, frozen=True):
    """By our reading of the replies. Intervals are over the questions."""

    n: int  # Replies to each question.
    unread: int
    mean: Estimate
    majority: Estimate
    pass_at: dict[int, Estimate]  # For the powers of 2, and for n.


def repeats_of(run: Run, confidence: float) -> Repeats | None:
    samples = run.samples
    if not (samples and run.info.picks_known and samples.has("repeat_picks").all()):
        return None
    n = int(samples.lengths("repeat_picks").min())
    picks = np.array([of_question[:n] for of_question in samples.values("repeat_picks")])
    right = (picks == samples.key[:, None]).sum(axis=1)

    def estimate(values: Floats) -> Estimate:
        return replace(run.outcomes, values=values).estimate(confidence)

    sizes = sorted({*(2**power for power in range(1, n.bit_length())), n})
    return Repeats(
        n=n,
        unread=int((picks < 0).sum()),
        mean=estimate(right / n),
        majority=estimate(majority_credit(picks, samples.key)),
        pass_at={k: estimate(pass_at(k, right, n)) for k in sizes},
    )
