"""Whether a model is as sure of its picks as it is right."""

import math

import numpy as np
from msgspec import Struct

from mmlu_post.core.samples import Samples
from mmlu_post.stats.calibration import Band, reliability, rms_calibration_error
from mmlu_post.stats.outcomes import Floats


class Calibration(Struct, frozen=True):
    n: int
    mean_confidence: float
    accuracy: float
    rms_error: float
    reliability: list[Band]


def calibration_of(samples: Samples, probabilities: Floats) -> Calibration | None:
    if samples.has("stated_confidence").any():
        probabilities = np.array(samples.values("stated_confidence"), dtype=float)
    known = ~np.isnan(probabilities) & samples.has("correct")
    confidences, hits = probabilities[known], samples.correct[known]
    error = rms_calibration_error(confidences, hits)
    if error is None:
        return None
    n = len(hits)
    return Calibration(
        n=n,
        mean_confidence=math.fsum(confidences.tolist()) / n,
        accuracy=int(hits.sum()) / n,
        rms_error=error,
        reliability=reliability(confidences, hits),
    )
