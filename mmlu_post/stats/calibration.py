"""How well confidence predicts being right."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

BIN_SIZE = 100


def rms_calibration_error(confidences: Sequence[float], hits: Sequence[bool]) -> float | None:
    """The RMS calibration error that Humanity's Last Exam reports; None below one bin.

    Sort by confidence, cut into bins of 100 with the last taking the remainder, and take the root
    of the size-weighted mean of (confidence − accuracy)². Unlike that benchmark's script, this
    counts the top bin, and tied confidences share their mean correctness, so order is irrelevant.
    """
    n = len(confidences)
    if n < BIN_SIZE:
        return None
    levels, level_of, counts = np.unique(confidences, return_inverse=True, return_counts=True)
    accuracy = np.bincount(level_of, weights=np.asarray(hits, dtype=float)) / counts
    gaps = np.repeat(levels - accuracy, counts)
    starts = np.arange(n // BIN_SIZE) * BIN_SIZE
    sizes = np.diff(starts, append=n)
    return math.sqrt(float(np.sum(np.add.reduceat(gaps, starts) ** 2 / sizes)) / n)


class Band(NamedTuple):
    low: float
    high: float
    n: int
    confidence: float
    accuracy: float


def reliability(confidences: Sequence[float], hits: Sequence[bool], bands: int = 10) -> list[Band]:
    """Mean confidence and accuracy in equally wide bands of confidence; empty ones are left out."""
    members: list[list[tuple[float, bool]]] = [[] for _ in range(bands)]
    for answer in zip(confidences, hits, strict=True):
        members[min(int(answer[0] * bands), bands - 1)].append(answer)
    return [
        Band(
            index / bands,
            (index + 1) / bands,
            len(band),
            math.fsum(confidence for confidence, _ in band) / len(band),
            sum(hit for _, hit in band) / len(band),
        )
        for index, band in enumerate(members)
        if band
    ]


def softmax_at(scores: Sequence[float], index: int) -> float | None:
    """One option's share of the probability on all; None if a NaN or infinity leaves it open."""
    top = max(scores)
    share = math.exp(scores[index] - top) / sum([math.exp(score - top) for score in scores])
    return None if math.isnan(share) else share
