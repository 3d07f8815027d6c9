"""Whether a comparison rules out a drop of more than a limit, and if not, what would."""

import math
from collections.abc import Sequence

from msgspec import Struct

from mmlu_post.analysis.figures import POWER, Figures, Paired
from mmlu_post.model.findings import Finding
from mmlu_post.phrases import in_points, listed, percent, points
from mmlu_post.stats.paired import drop_ruled_out, size_to_rule_out


class Gate(Struct, frozen=True):
    """True if it passed."""

    max_drop: float
    passed: bool
    reason: str
    too_small: bool  # Even with no net difference, this many questions and flips could not pass.
    questions_needed: int | None = None  # If too small: for equal models to pass with `POWER`.

    def __bool__(self) -> bool:
        return self.passed


def judge(
    figures: Figures,
    lacking: int,
    void: Sequence[Finding],
    available: int | None,
    max_drop: float,
    confidence: float,
) -> Gate:
    """The candidate is `lacking` some of the baseline's questions; a run can have `available`."""
    low, high = figures.difference.low, figures.difference.high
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
    if not isinstance(figures, Paired):
        too_small = (high - low) / 2 > max_drop
        advice = (
            " Unpaired, even equal scores could not pass: pair the runs' samples (--log_samples), "
            f"or allow --max-drop {_rounded_up(-low)}."
        )
        return Gate(max_drop, False, reason + advice * too_small, too_small)
    flip_rate = figures.flip_rate
    if drop_ruled_out(flip_rate, figures.n, confidence, power=0.5) <= max_drop:
        return Gate(max_drop, False, reason, False)
    # With no drop allowed, no size would do.
    needed = size_to_rule_out(max_drop, flip_rate, confidence, POWER) if max_drop > 1e-9 else None
    advice = _advice(needed, available, figures, confidence)
    return Gate(max_drop, False, f"{reason} {advice}", needed is not None, needed)


def _void_reason(void: Sequence[Finding]) -> str:
    causes = dict.fromkeys(f"{f.code} in {f.run}" if f.run else f.code for f in void)
    flags = " ".join(dict.fromkeys(f"--ignore {finding.code}" for finding in void))
    return f"The scores cannot be trusted: {listed(causes, 9)}. If you know better, pass {flags}."


def _advice(needed: int | None, available: int | None, figures: Paired, confidence: float) -> str:
    mostly = f"{percent(POWER, 0)} of the time"
    if needed is not None and needed <= (available or needed):
        return (
            "The run is too small to pass, even with equal scores: at this flip rate, equal models "
            f"need about {needed:,} questions to pass {mostly}."
        )
    most = max(available or 0, figures.n)
    usual = drop_ruled_out(figures.flip_rate, most, confidence, POWER)
    return (
        f"Even the whole benchmark is too small to pass this limit reliably. These runs would pass "
        f"--max-drop {_rounded_up(-figures.difference.low)}. At this flip rate and on the whole "
        f"benchmark, equal models pass a limit of {_rounded_up(usual)} points {mostly}."
    )


def _rounded_up(share: float) -> str:
    return f"{math.ceil(10_000 * share) / 100:.2f}"
