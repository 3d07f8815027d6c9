"""Runs that claim to be of different models, and hold the same model's answers."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import Literal, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from mmlu_post.analysis.health.order import unlikely_stretches
from mmlu_post.analysis.pairing.checked import CheckedRun
from mmlu_post.core.findings import Finding, joint_warning, voiding
from mmlu_post.core.run import Run, Settings, default_name, same_model, same_weights
from mmlu_post.core.samples import NO_OPTION
from mmlu_post.phrases import percent
from mmlu_post.stats.outcomes import Floats, Mask
from mmlu_post.stats.rounding import fits_16_bits, rounding_step

MIN_SAME_PICKS = 0.998  # Two strong models share 86%, and an 8-bit copy 99% or more.
MIN_SAME_MISSES = 100  # Two models that are always right have the same picks too.
MIN_SAME_SCORES = 0.25  # In float32, different weights share next to none.
MIN_DISTINCT_SCORES = 10
CLOSE_STEPS = 2  # Of rounding. An 8-bit copy keeps all questions within these, a 4-bit one 11%.
# A precision or a file format, in a model's name.
_CONVERSION = re.compile(
    r"(?i)(?<![a-z])(?:(?:int|fp|bf|f|q)(?:8|16|32)|(?:8|16)-?bit|w8a\d+|gguf|onnx|mlx)(?![a-z\d])"
)


class _Likeness(NamedTuple):
    shared: str  # Completes "a and b have".
    # Whether a nearly lossless copy explains it.
    copy: Literal["shown", "possible", "ruled out"]


def identical_answers(
    runs: Sequence[CheckedRun],
    names: Sequence[str],
    rows: Sequence[NDArray[np.intp]],
    *,
    neighbours_only: bool,
) -> Iterator[Finding]:
    """`rows` are where each run has the shared questions."""
    answers = [_Answers(checked.run, at) for checked, at in zip(runs, rows, strict=True)]
    # Runs that pick one letter throughout agree anyway, and have their warning.
    sound = [place for place, checked in enumerate(runs) if not voiding(checked.findings, ())]
    for a, b in pairwise(sound) if neighbours_only else combinations(sound, 2):
        if likeness := answers[a].likeness_to(answers[b]):
            yield _finding(likeness, names[a], names[b])


def _finding(likeness: _Likeness, first: str, second: str) -> Finding:
    if likeness.copy == "shown":
        meaning = "as a nearly lossless copy does. If neither is one"
    else:
        meaning = "which different models do not. Unless they are copies of one model"
    finding = joint_warning(
        "identical_answers",
        f"{first} and {second} have {likeness.shared}, {meaning}, check for a shared --use_cache, "
        "or a server that answered both with the same model.",
        [first, second],
        voids_score=likeness.copy == "ruled out",
    )
    return replace(finding, severity="note") if likeness.copy == "shown" else finding


class _Answers:
    def __init__(self, run: Run, rows: NDArray[np.intp]) -> None:
        samples = run.samples
        self._samples = samples
        self._rows = rows
        self.settings = run.info.settings
        self.picks = samples.pick[rows].astype(np.int8)
        self.missed = samples.missed[rows]
        self.is_scored = samples.has("loglikelihoods")[rows]
        # One number for each sample's log-likelihoods; NaN, which equals nothing, if it has none.
        scores = self.loglikelihoods()
        weights = np.sqrt(2 + np.arange(scores.shape[1]))
        self.fingerprints = np.where(self.is_scored, scores @ weights, np.nan)

    def loglikelihoods(self) -> Floats:
        """With 0 for an option that has none. Not kept, since a ranking may hold a hundred runs."""
        scores = self._samples.loglikelihoods[self._rows]
        return np.where(np.isinf(scores), 0, scores)

    def likeness_to(self, other: "_Answers") -> _Likeness | None:
        same_scores = self.fingerprints == other.fingerprints
        if likeness := self._same_loglikelihoods(other, same_scores):
            return likeness
        if same_model(self.settings, other.settings):
            return None
        differing = self.is_scored & other.is_scored & ~same_scores
        return self._same_cache(other, differing) or self._same_picks(other, differing)

    def _same_loglikelihoods(self, other: "_Answers", same: Mask) -> _Likeness | None:
        # Distinct ones, since a backend that rounds coarsely gives every model the same few.
        n_distinct = len(set(self.fingerprints[same].tolist()))
        enough = max(MIN_DISTINCT_SCORES, MIN_SAME_SCORES * len(same))
        if n_distinct < enough or same_weights(self.settings, other.settings):
            return None
        if self._rounds_alike(other, same):
            return None
        shared = f"the very same log-likelihoods in {int(same.sum()):,} of {len(same):,} questions"
        return _Likeness(shared, "ruled out")

    def _rounds_alike(self, other: "_Answers", same: Mask) -> bool:
        """In 16 bits a copy rounds to the very same numbers often, and else to their neighbours."""
        if not fits_16_bits(self.loglikelihoods()[same]).all():
            return False
        # A cache that a run with --limit filled gives its questions back one after another.
        if (
            self._both_used_a_cache(other)
            and unlikely_stretches(same[np.argsort(self._rows)]).any()
        ):
            return False
        return self._stays_close(other, ~same)

    def _both_used_a_cache(self, other: "_Answers") -> bool:
        return self.settings.used_cache and other.settings.used_cache

    def _same_cache(self, other: "_Answers", differing: Mask) -> _Likeness | None:
        """A cache gives every answer back unchanged, which shows in a task without options too."""
        if not self._both_used_a_cache(other) or differing.any():
            return None
        if (self.picks != other.picks).any() or (self.missed != other.missed).any():
            return None
        if self.missed.sum() < MIN_SAME_MISSES or self.missed.all():
            return None
        shared = f"used a cache, and have the same result in all {len(self.picks):,} questions"
        return _Likeness(shared, "ruled out")

    def _same_picks(self, other: "_Answers", differing: Mask) -> _Likeness | None:
        same = self.picks == other.picks
        n_same_misses = np.count_nonzero(same & self.missed & (self.picks != NO_OPTION))
        if n_same_misses < MIN_SAME_MISSES or same.mean() < MIN_SAME_PICKS:
            return None
        shared = f"the same pick in {percent(same.mean())} of the questions"
        if _is_converted(self.settings, other.settings) or self._stays_close(other, differing):
            return _Likeness(shared, "shown")
        # A copy's log-likelihoods would have stayed close. Picks alone cannot tell.
        are_scored = (self.is_scored & other.is_scored).any()
        return _Likeness(shared, "ruled out" if are_scored else "possible")

    def _stays_close(self, other: "_Answers", rows: Mask) -> bool:
        """Whether rounding explains how the log-likelihoods differ in most of these questions."""
        if not rows.any():
            return False
        ours = self.loglikelihoods()[rows]
        theirs = other.loglikelihoods()[rows]
        width = min(ours.shape[1], theirs.shape[1])
        gaps = np.abs(ours[:, :width] - theirs[:, :width])
        is_close = (gaps <= CLOSE_STEPS * rounding_step(ours[:, :width])).all(axis=1)
        return bool(is_close.mean() > 0.5)


def _is_converted(first: Settings, second: Settings) -> bool:
    """Whether the logs say that the two ran in other precisions, formats or backends."""

    def form(settings: Settings) -> tuple[object, ...]:
        marks = _CONVERSION.findall(default_name(settings).lower())
        return settings.backend, settings.dtype, settings.quantization, marks

    return form(first) != form(second)
