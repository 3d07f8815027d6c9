"""Runs that claim to be of different models, and hold the same model's answers."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import NDArray

from mmlu_post.analysis.pairing.checked import CheckedRun
from mmlu_post.core.findings import Finding, joint_warning, voiding
from mmlu_post.core.run import Run, same_model, same_weights
from mmlu_post.core.samples import NO_OPTION, Samples
from mmlu_post.phrases import percent
from mmlu_post.stats.outcomes import Floats

MIN_SAME_PICKS = 0.998  # An 8-bit copy keeps 99.0% of its model's picks.
MIN_SAME_MISSES = 100  # Two models that are always right have the same picks too.
MIN_SAME_SCORES = 0.25  # Different weights share next to none.
MIN_DISTINCT_SCORES = 10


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
        if evidence := answers[a].shared_with(answers[b]):
            yield joint_warning(
                "identical_answers",
                f"{names[a]} and {names[b]} have {evidence}, which different models do not. Unless "
                "they are copies of one model, check for a shared --use_cache, or a server that "
                "answered both with the same model.",
                [names[a], names[b]],
                voids_score=True,
            )


class _Answers:
    def __init__(self, run: Run, rows: NDArray[np.intp]) -> None:
        samples = run.samples
        self.settings = run.info.settings
        self.picks = samples.pick[rows].astype(np.int8)
        self.picked_wrongly = ~samples.correct[rows] & (self.picks != NO_OPTION)
        self.fingerprints = _fingerprints(samples, rows)

    def shared_with(self, other: "_Answers") -> str | None:
        return self._same_loglikelihoods(other) or self._same_picks(other)

    def _same_loglikelihoods(self, other: "_Answers") -> str | None:
        same = self.fingerprints == other.fingerprints
        # Distinct ones, since a backend that rounds coarsely gives every model the same few.
        n_distinct = len(set(self.fingerprints[same].tolist()))
        enough = max(MIN_DISTINCT_SCORES, MIN_SAME_SCORES * len(same))
        if n_distinct < enough or same_weights(self.settings, other.settings):
            return None
        return f"the very same log-likelihoods in {int(same.sum()):,} of {len(same):,} questions"

    def _same_picks(self, other: "_Answers") -> str | None:
        same = self.picks == other.picks
        n_same_misses = np.count_nonzero(same & self.picked_wrongly)
        if n_same_misses < MIN_SAME_MISSES or same.mean() < MIN_SAME_PICKS:
            return None
        if same_model(self.settings, other.settings):
            return None
        return f"the same pick in {percent(same.mean())} of the questions"


def _fingerprints(samples: Samples, rows: NDArray[np.intp]) -> Floats:
    """One number for each sample's log-likelihoods; NaN, which equals nothing, if it has none."""
    loglikelihoods = samples.loglikelihoods[rows]
    finite = np.where(np.isinf(loglikelihoods), 0, loglikelihoods)
    weights = np.sqrt(2 + np.arange(finite.shape[1]))
    return np.where(samples.has("loglikelihoods")[rows], finite @ weights, np.nan)
