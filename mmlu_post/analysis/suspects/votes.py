"""What several runs together make of each question, with near-copies of one model as one voice."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from mmlu_post.analysis.pairing.lineup import Pairing
from mmlu_post.core.run import same_model
from mmlu_post.core.samples import NO_OPTION
from mmlu_post.stats.calibration import softmax
from mmlu_post.stats.outcomes import Floats

# Of the questions that either run misses, the share with the same pick. Ten different large models
# reach 43% at most. A 3-bit copy has 52% with its model, and a 4-bit one 75%.
NEAR_COPY = 0.5


class Votes(Struct, frozen=True):
    voices: list[list[int]]  # The runs that make up each.
    hits: Floats  # For each question, the share of the voices that got it right.
    picks: Floats  # A row a question: each option's share of the picks.
    probabilities: Floats | None  # Likewise, of the runs that have log-likelihoods.


def count_votes(pairing: Pairing, runs: Sequence[int]) -> Votes:
    picks = pairing.picks
    voices = _voices(pairing, runs)
    weights = {run: 1 / len(voice) / len(voices) for voice in voices for run in voice}
    n = len(pairing.questions)
    width = pairing.questions.lengths("choices").max(initial=1)
    hits, shares = np.zeros(n), np.zeros((n, width))
    # The weight of the runs that have log-likelihoods, and their weighted probabilities.
    believers, believed = np.zeros(n), np.zeros((n, width))
    for run, weight in weights.items():
        hits += weight * pairing.correct[run]
        if pairing.runs[run].info.picks_known:
            shares += weight * (picks[run][:, None] == np.arange(width))
            scores = pairing.runs[run].run.samples.loglikelihoods[pairing.rows[run]]
            belief = softmax(scores)[:, :width]
            known = ~np.isnan(belief).any(axis=1)
            believed[known, : belief.shape[1]] += weight * belief[known]
            believers += weight * known
    if not believers.any():
        return Votes(voices, hits, shares, None)
    # For a question without any, the picks stand in.
    means = np.divide(believed, believers[:, None], out=shares.copy(), where=believers[:, None] > 0)
    return Votes(voices, hits, shares, means)


def _voices(pairing: Pairing, runs: Sequence[int]) -> list[list[int]]:
    picks = pairing.picks

    def are_near_copies(a: int, b: int) -> bool:
        first, second = (pairing.runs[run].info.settings for run in (a, b))
        if "pretrained" in first.model_args and same_model(first, second):
            return True
        missed = ~(pairing.correct[a] & pairing.correct[b])
        alike = (picks[a] == picks[b]) & (picks[a] != NO_OPTION) & missed
        return bool(alike.sum() >= NEAR_COPY * missed.sum())

    voices: list[list[int]] = []
    for run in runs:
        near = [voice for voice in voices if any(are_near_copies(run, other) for other in voice)]
        voices = [voice for voice in voices if voice not in near]
        voices.append(sorted([run, *(other for voice in near for other in voice)]))
    return sorted(voices)
