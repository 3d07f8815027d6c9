"""What rounding to 16 bits does to log-likelihoods."""

import numpy as np

from mmlu_post.stats.outcomes import Floats, Mask

_BFLOAT16_BITS = 8  # Significant ones.
_FLOAT16_BITS = 11
_STEP_OF_LOGITS = 0.125  # That of bfloat16 from 16 to 32, where a model's likeliest logits lie.


def rounding_step(loglikelihoods: Floats) -> Floats:
    """How far bfloat16 keeps each from the next: by its own rounding, or by that of the logits."""
    _, exponents = np.frexp(loglikelihoods)
    return np.asarray(np.maximum(np.ldexp(1.0, exponents - _BFLOAT16_BITS), _STEP_OF_LOGITS))


def fits_16_bits(values: Floats) -> Mask:
    """True of every number in bfloat16 or float16, and of one in 8,192 in float32."""
    fractions, _ = np.frexp(values)
    scaled = np.ldexp(fractions, _FLOAT16_BITS)
    return np.asarray(scaled == np.round(scaled))
