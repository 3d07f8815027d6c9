"""Runs that claim to be of different models, and hold the same model's answers."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import NDArray

from mmlu_post.analysis.pairing.checked import CheckedRun
from mmlu_post.core.findings import Finding, joint_warning
from mmlu_post.core.run import Run, same_model, same_weights
from mmlu_post.core.samples import NO_OPTION
from mmlu_post.phrases import percent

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
    sound = [
        i for i, checked in enumerate(runs) if not any(f.voids_score for f in checked.findings)
    ]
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
        self.settings, samples = run.info.settings, run.samples
        self.picks, self.missed = samples.pick[rows].astype(np.int8), ~samples.correct[rows]
        # One number for a sample's log-likelihoods; NaN, which equals nothing, if it has none.
        scores = samples.loglikelihoods[rows]
        self.scores = np.where(np.isinf(scores), 0, scores) @ np.sqrt(
            2 + np.arange(scores.shape[1])
        )
        self.scores[~samples.has("loglikelihoods")[rows]] = np.nan

    def shared_with(self, other: "_Answers") -> str | None:
        n, same = len(self.picks), self.scores == other.scores
        # Distinct ones, since a backend that rounds coarsely gives every model the same few.
        enough = max(MIN_DISTINCT_SCORES, MIN_SAME_SCORES * n)
        differ = not same_weights(self.settings, other.settings)
        if differ and len(set(self.scores[same].tolist())) >= enough:
            return f"the very same log-likelihoods in {int(same.sum()):,} of {n:,} questions"
        same = self.picks == other.picks
        same_misses = (same & self.missed & (self.picks != NO_OPTION)).sum()
        if (
            not same_model(self.settings, other.settings)
            and same.mean() >= MIN_SAME_PICKS
            and same_misses >= MIN_SAME_MISSES
        ):
            return f"the same pick in {percent(same.mean())} of the questions"
        return None
