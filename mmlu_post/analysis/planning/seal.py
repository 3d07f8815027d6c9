"""How a planned run is told from any other, although lm-eval records `--samples` nowhere.

A few of a plan's questions are chosen so that the checksums of all add up to a multiple of
`_MODULUS`. This is a stored format: runs that were planned by any release must keep their seal.
"""

import zlib
from collections.abc import Sequence
from itertools import combinations, islice

import numpy as np

from mmlu_post.core.samples import Samples

_MODULUS = 1 << 14  # One in so many other subsets looks sealed.
_MOST_TRIES = 30 * _MODULUS


def seal_size(n_unchosen: int) -> int:
    """With few questions to choose from, it takes more of them to find a sum."""
    return 3 if n_unchosen >= 120 else 6


def checksums(samples: Samples) -> list[int]:
    places = zip(samples.values("task"), samples.values("doc_id"), strict=True)
    return [zlib.crc32(f"{task}:{doc_id}".encode()) % 1_000_003 for task, doc_id in places]


def is_sealed(samples: Samples) -> bool:
    if not samples or not (samples.has("task") & samples.has("doc_id")).all():
        return False
    last = np.zeros(len(samples.subjects.names), np.intp)
    np.maximum.at(last, samples.subjects.index, samples.values("doc_id"))
    has_gaps = last.sum() + len(last) > len(samples)  # As --limit never leaves.
    return bool(has_gaps) and sum(checksums(samples)) % _MODULUS == 0


def sealing(
    sums: Sequence[int], chosen: Sequence[int], spare: Sequence[int], size: int
) -> list[int]:
    """So many of the `spare` rows that seal the `chosen` ones; none if there are no such."""
    total = sum(sums[row] for row in chosen)
    for rows in islice(combinations(spare, size), _MOST_TRIES):
        if (total + sum(sums[row] for row in rows)) % _MODULUS == 0:
            return list(rows)
    return []
