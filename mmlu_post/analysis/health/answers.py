"""Checks that the picks are a working model's."""

from collections.abc import Iterator

import numpy as np

from mmlu_post.analysis.health.evidence import Evidence, graded
from mmlu_post.analysis.scores import score
from mmlu_post.model.findings import Finding, warning
from mmlu_post.model.subjects import BEST_LETTER_SCORE, TEST_SIZE
from mmlu_post.phrases import percent, points

MAX_DEAD_SCORES = 0.005
MAX_TIES = 0.10  # bfloat16 alone ties 1 to 5%.
MAX_RECALL_SPAN = 0.25  # Sound models span up to 16 points.
MIN_PER_LETTER = 200


def tied_scores(evidence: Evidence) -> Iterator[Finding]:
    scores = evidence.run.samples.loglikelihoods
    options = evidence.run.samples.lengths("loglikelihoods")
    at_top = np.minimum((scores == scores.max(axis=1, keepdims=True)).sum(axis=1), options)
    dead = int((((at_top == options) & (options > 0)) | np.isnan(scores).any(axis=1)).sum())
    tied = int((at_top > 1).sum())
    n = evidence.overall.n
    if dead > MAX_DEAD_SCORES * n or (dead and tied <= MAX_TIES * n):
        yield graded(
            "tied_scores",
            f"In {evidence.share(dead)} samples the log-likelihoods are NaN or all equal, so the "
            "harness picked by position. Check that the backend returns real log-probabilities.",
            serious=dead > MAX_DEAD_SCORES * n,
        )
    elif tied > MAX_TIES * n:
        yield warning(
            "tied_scores",
            f"In {evidence.share(tied)} samples two options tie at the top, and the harness takes "
            "the first. Run with higher precision, such as dtype=float32.",
        )


def near_chance(evidence: Evidence) -> Iterator[Finding]:
    benchmark = evidence.run.info.benchmark
    if evidence.letters:
        best = max(evidence.letters, key=lambda row: row.n_key)
        floor, strategy = best.key_share, f"always answering {best.letter}"
    elif evidence.scope.complete and benchmark.size == TEST_SIZE:
        floor, strategy = BEST_LETTER_SCORE, "always answering D"
    else:
        floor, strategy = 1 / benchmark.options, "guessing"
    result = score(*evidence.overall, evidence.confidence)
    if result.low <= floor:
        yield warning(
            "near_chance",
            f"The interval ({points(result.low)} to {percent(result.high)}) does not clear the "
            f"{percent(floor)} of {strategy}. Check the backend and the prompt, or run more "
            "questions.",
        )


def letter_bias(evidence: Evidence) -> Iterator[Finding]:
    rows = [row for row in evidence.letters if row.n_key]
    if len(rows) > 1 and all(row.n_key >= MIN_PER_LETTER for row in rows):
        (low, worst), *_, (high, best) = sorted((row.recall or 0.0, row.letter) for row in rows)
        if round(high - low, 9) >= MAX_RECALL_SPAN:
            yield warning(
                "letter_bias",
                f"Accuracy is {percent(high)} where the key is {best} and {percent(low)} where it "
                f"is {worst}, so the score depends on the options' order. Try few-shot prompts or "
                "the continuation task.",
            )
