"""Whether a comparison rules out a drop of more than a limit, and if not, what would."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from mmlu_post.model.findings import Finding
from mmlu_post.phrases import in_points, listed, percent, points
from mmlu_post.stats.paired import drop_ruled_out, size_to_rule_out, tango

POWER = 0.8


class Gate(Struct, frozen=True):
    """True if it passed."""

    max_drop: float
    passed: bool
    reason: str
    too_small: bool  # Even with no net difference, this many questions and flips could not pass.
    questions_needed: int | None = None  # If too small: for equal models to pass with `POWER`.

    def __bool__(self) -> bool:
        return self.passed


class Counts(NamedTuple):
    lost: int
    gained: int
    n: int
    lacking: int  # Questions of the baseline's that the candidate did not answer.


def judge(
    counts: Counts,
    void: Sequence[Finding],
    available: int | None,
    max_drop: float,
    confidence: float,
) -> Gate:
    """`available` is the most questions that a run of this benchmark can have."""
    lost, gained, n, lacking = counts
    _, low, high = tango(lost, gained, n, confidence)
    limit = in_points(max_drop)
    if void:
        return Gate(max_drop, False, _void_reason(void), False)
    if lacking:
        reason = f"The candidate lacks {lacking:,} of the baseline's questions."
        return Gate(max_drop, False, reason, False)
    if low >= -max_drop:
        return Gate(max_drop, True, f"The interval rules out a drop of more than {limit}.", False)
    if high < -max_drop:
        reason = f"The drop is at least {points(-high, 2)} points; the limit is {limit}."
        return Gate(max_drop, False, reason, False)
    reason = f"A drop of {points(-low, 2)} points is not ruled out; the limit is {limit}."
    flip_rate = (lost + gained) / n
    if drop_ruled_out(flip_rate, n, confidence, power=0.5) <= max_drop:
        return Gate(max_drop, False, reason, False)
    # With no drop allowed, no size would do.
    needed = size_to_rule_out(max_drop, flip_rate, confidence, POWER) if max_drop > 1e-9 else None
    advice = _advice(needed, available, counts, -low, confidence)
    return Gate(max_drop, False, f"{reason} {advice}", needed is not None, needed)


def _void_reason(void: Sequence[Finding]) -> str:
    causes = dict.fromkeys(f"{f.code} in {f.run}" if f.run else f.code for f in void)
    flags = " ".join(dict.fromkeys(f"--ignore {finding.code}" for finding in void))
    return f"The scores cannot be trusted: {listed(causes, 9)}. If you know better, pass {flags}."


def _advice(
    needed: int | None, available: int | None, counts: Counts, worst_drop: float, confidence: float
) -> str:
    mostly = f"{percent(POWER, 0)} of the time"
    if needed is not None and needed <= (available or needed):
        return (
            "The run is too small to pass, even with equal scores: at this flip rate, equal models "
            f"need about {needed:,} questions to pass {mostly}."
        )
    most = max(available or 0, counts.n)
    usual = drop_ruled_out((counts.lost + counts.gained) / counts.n, most, confidence, POWER)
    return (
        f"Even the whole benchmark is too small to pass this limit reliably. These runs would pass "
        f"--max-drop {_rounded_up(worst_drop)}. At this flip rate and on the whole benchmark, "
        f"equal models pass a limit of {_rounded_up(usual)} points {mostly}."
    )


def _rounded_up(share: float) -> str:
    return f"{math.ceil(10_000 * share) / 100:.2f}"
