"""How well confidence predicts being right."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

BIN_SIZE = 100


def rms_calibration_error(confidences: ArrayLike, hits: ArrayLike) -> float | None:
    """The RMS calibration error that Humanity's Last Exam reports; None below one bin.

    Sort by confidence, cut into bins of 100 with the last taking the remainder, and take the root
    of the size-weighted mean of (confidence − accuracy)². Unlike that benchmark's script, this
    counts the top bin, and tied confidences share their mean correctness, so order is irrelevant.
    """
    n = np.size(confidences)
    if n < BIN_SIZE:
        return None
    levels, level_of, counts = np.unique(
        np.asarray(confidences), return_inverse=True, return_counts=True
    )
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


def reliability(confidences: ArrayLike, hits: ArrayLike, bands: int = 10) -> list[Band]:
    """Mean confidence and accuracy in equally wide bands of confidence; empty ones are left out."""
    stated = np.asarray(confidences, dtype=float)
    right = np.asarray(hits, dtype=bool)
    band_of = np.minimum((stated * bands).astype(int), bands - 1)
    return [
        Band(
            low=index / bands,
            high=(index + 1) / bands,
            n=n,
            confidence=math.fsum(stated[band_of == index].tolist()) / n,
            accuracy=int(right[band_of == index].sum()) / n,
        )
        for index, n in enumerate(np.bincount(band_of).tolist())
        if n
    ]


def softmax(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each option's share of its row's probability; NaN where a NaN or infinity leaves it open."""
    with np.errstate(invalid="ignore", over="ignore"):
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))
