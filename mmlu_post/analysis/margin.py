"""Margins for scores that were published without logs."""

from collections.abc import Sequence
from typing import NamedTuple

from mmlu_post.catalogue.subjects import PRO_SIZE, SIZES, TEST_SIZE, subject_id
from mmlu_post.core.findings import Finding, note
from mmlu_post.errors import InputError
from mmlu_post.stats.intervals import Estimate, wilson
from mmlu_post.stats.ranks import upper_bound_ranks

_NAMED_SIZES = {"mmlu": TEST_SIZE, "mmlu_pro": PRO_SIZE, **SIZES}


class RankedScore(NamedTuple):
    interval: Estimate
    best_rank: int


class MarginResult(NamedTuple):
    n: int
    confidence: float
    scores: Sequence[RankedScore]  # In the order given.
    findings: Sequence[Finding]


def question_count(text: str) -> int:
    digits = text.replace(",", "").replace("_", "")
    if digits.isdecimal() and len(digits) < 16 and int(digits) > 0:
        return int(digits)
    name = subject_id(text)
    if size := _NAMED_SIZES.get(name) or SIZES.get(name.removeprefix("mmlu_")):
        return size
    raise InputError(
        f"-n {text} is neither a number of questions nor a name that we know.\n"
        "Give a whole number above 0, mmlu, mmlu-pro, or a subject such as virology."
    )


def published_margins(percents: Sequence[float], n: int, confidence: float) -> MarginResult:
    intervals = [wilson(value / 100, n, confidence) for value in percents]
    ranks = upper_bound_ranks([(interval.low, interval.high) for interval in intervals])
    findings = [
        note(
            "looks_like_fraction",
            f"{value:g} looks like a fraction, but scores are percent: it was read as {value:g}%. "
            f"For {100 * value:g}%, write {100 * value:g}.",
        )
        for value in percents
        if 0 < value <= 1
    ]
    return MarginResult(n, confidence, list(map(RankedScore, intervals, ranks)), findings)
