"""Whether a comparison stays within the user's limits, and if not, what would."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from mmlu_post.analysis.compare.figures import POWER, Figures
from mmlu_post.core.findings import Finding
from mmlu_post.core.metric import Metric
from mmlu_post.errors import InputError
from mmlu_post.phrases import listed, percent
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.paired import drop_ruled_out, size_to_rule_out


class Gate(Struct, frozen=True):
    """True if it passed."""

    max_drop: float | None
    passed: bool
    reason: str
    too_small: bool  # Even with no net difference, this many questions and flips could not pass.
    questions_needed: int | None = None  # If too small: for equal models to pass with `POWER`.
    max_changed: float | None = None
    min_recovery: float | None = None

    def __bool__(self) -> bool:
        return self.passed


@dataclass(frozen=True)
class Limits:
    tie: float = 0.01
    max_drop: float | None = None
    max_changed: float | None = None
    min_recovery: float | None = None

    def __post_init__(self) -> None:
        if not all(0 <= (limit or 0) < 1 for limit in astuple(self)[:3]):
            raise InputError(
                "tie, max_drop and max_changed are fractions here.\nFor one point, pass 0.01."
            )
        if not 0 <= (self.min_recovery or 0) < 2:
            raise InputError("min_recovery is a fraction here.\nFor 99%, pass 0.99.")

    @property
    def make_a_gate(self) -> bool:
        return any(limit is not None for limit in astuple(self)[1:])


class Drop(NamedTuple):
    """What --max-drop is held against."""

    metric: Metric
    gain: Estimate | None
    figures: Figures
    paired: bool
    available: int | None  # How many questions a run can have.


def judge_task(
    drop: Drop,
    changed: Estimate | None,
    lacking: int,
    void: Sequence[Finding],
    limits: Limits,
    confidence: float,
) -> Gate | None:
    """The candidate is `lacking` some of the baseline's questions."""
    parts = []
    if limits.max_drop is not None:
        parts.append(_judge_drop(drop, limits.max_drop, confidence))
    if limits.max_changed is not None:
        parts.append(Gate(None, *judge_changes(changed, limits.max_changed), False))
    if limits.make_a_gate and (void or lacking):
        short = f"The candidate lacks {lacking:,} of the baseline's questions."
        parts = [Gate(None, False, void_reason(void) if void else short, False)]
    return all_of(parts, limits)


def all_of(parts: Sequence[Gate], limits: Limits) -> Gate | None:
    """With the reasons of those that failed, if any did."""
    if not (telling := [part for part in parts if not part] or parts):
        return None
    return replace(
        telling[0],
        reason=" ".join(part.reason for part in telling),
        max_drop=limits.max_drop,
        max_changed=limits.max_changed,
        min_recovery=limits.min_recovery,
    )


def for_the_whole(gate: Gate | None, weighted: Gate | None) -> Gate | None:
    """On a run that was cut short, a gate must also hold with the subjects at their real sizes."""
    if gate is None or weighted is None or not gate:
        return gate
    if weighted:
        return replace(
            gate, reason=f"{gate.reason} With the subjects at their real sizes it holds too."
        )
    said = "It holds for these questions, but not with the subjects at their real sizes."
    return replace(weighted, reason=f"{said} {weighted.reason}")


def judge_changes(changed: Estimate | None, most: float) -> tuple[bool, str]:
    limit = f"{100 * most:g}%"
    if changed is None:
        return (
            False,
            "--max-changed needs both runs' picks, paired (lm_eval --log_samples), and no --pool.",
        )
    if most == changed.value == 0:  # No interval rules out every change, so 0 means these picks.
        return True, "No pick changed."
    if changed.high <= most:
        return True, f"The interval rules out that more than {limit} of the picks change."
    if changed.value > most:
        return False, f"{percent(changed.value, 2)} of the picks changed; the limit is {limit}."
    return False, (
        f"{percent(changed.value, 2)} of the picks changed, but {_rounded_up(changed.high)}% is "
        f"not ruled out; the limit is {limit}."
    )


def _judge_drop(drop: Drop, max_drop: float, confidence: float) -> Gate:
    metric, gain, figures, paired, available = drop
    if gain is None or math.isnan(gain.low):
        return Gate(max_drop, False, "Without an interval, no drop can be ruled out.", False)
    low, high, limit = gain.low, gain.high, metric.limit(max_drop)
    if low >= -max_drop:
        return Gate(max_drop, True, f"The interval rules out a drop of more than {limit}.", False)
    if high < -max_drop:
        reason = f"The drop is at least {metric.limit(-high, 2)}; the limit is {limit}."
        return Gate(max_drop, False, reason, False)
    reason = f"A drop of {metric.limit(-low, 2)} is not ruled out; the limit is {limit}."
    if (flip_rate := figures.flip_rate) is None:
        too_small = (high - low) / 2 > max_drop and not paired
        advice = (
            " Unpaired, even equal scores could not pass: pair the runs' samples (--log_samples), "
            f"or allow --max-drop {_rounded_up(-low)}."
        )
        return Gate(max_drop, False, reason + advice * too_small, too_small)
    if drop_ruled_out(flip_rate, figures.n, confidence, power=0.5) <= max_drop:
        return Gate(max_drop, False, reason, False)
    # With no drop allowed, no size would do.
    needed = size_to_rule_out(max_drop, flip_rate, confidence, POWER) if max_drop > 1e-9 else None
    advice = _advice(needed, available, figures, confidence)
    return Gate(max_drop, False, f"{reason} {advice}", needed is not None, needed)


def void_reason(void: Sequence[Finding]) -> str:
    causes = dict.fromkeys(
        f.code + f" in {f.run}" * bool(f.run) + f" on {f.task}" * bool(f.task) for f in void
    )
    flags = " ".join(dict.fromkeys(f"--ignore {finding.code}" for finding in void))
    return f"The scores cannot be trusted: {listed(causes, 9)}. If you know better, pass {flags}."


def _advice(needed: int | None, available: int | None, figures: Figures, confidence: float) -> str:
    mostly = f"{percent(POWER, 0)} of the time"
    if needed is not None and needed <= (available or needed):
        return (
            "The run is too small to pass, even with equal scores: at this flip rate, equal models "
            f"need about {needed:,} questions to pass {mostly}."
        )
    most = max(available or 0, figures.n)
    usual = drop_ruled_out(figures.flip_rate or 0, most, confidence, POWER)
    return (
        f"Even the whole benchmark is too small to pass this limit reliably. This score would pass "
        f"--max-drop {_rounded_up(-figures.difference.low)}. At this flip rate and on the whole "
        f"benchmark, equal models pass a limit of {_rounded_up(usual)} points {mostly}."
    )


def _rounded_up(share: float) -> str:
    return f"{math.ceil(10_000 * share) / 100:.2f}"
