"""Recognise MMLU's test questions without holding them, by a Bloom filter of their ids.

`mmlu_ids.bin` is `bloom_filter` of the 14,042 question ids. It knows every one of them, and takes
about one other question in 25 for one of them. `tools/make_tables.py` writes it.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

FILTER_FILE = Path(__file__).with_suffix(".bin")
_BITS = 1 << 17


def _bits(question_id: str) -> tuple[int, int]:
    return int(question_id[:8], 16) % _BITS, int(question_id[8:], 16) % _BITS


def bloom_filter(question_ids: Iterable[str]) -> bytes:
    known = bytearray(_BITS // 8)
    for question_id in question_ids:
        for bit in _bits(question_id):
            known[bit // 8] |= 1 << bit % 8
    return bytes(known)


def mmlu_share(question_ids: Sequence[str]) -> float:
    known = FILTER_FILE.read_bytes()

    def is_known(question_id: str) -> bool:
        return all(known[bit // 8] & (1 << bit % 8) for bit in _bits(question_id))

    return sum(map(is_known, question_ids)) / len(question_ids)


def are_mmlus(question_ids: Sequence[str]) -> bool:
    # Most benchmarks are ruled out by their first fifth. A mirror may have mended a few questions.
    first = question_ids[: len(question_ids) // 5 + 1]
    return mmlu_share(first) >= 0.5 and mmlu_share(question_ids) >= 0.9
