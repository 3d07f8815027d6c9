"""How picks and hits spread over the option letters."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from mmlu_post.model.run import Sample
from mmlu_post.model.subjects import LETTERS


class LetterRow(Struct, frozen=True):
    letter: str
    n_key: int
    n_picked: int
    key_share: float
    pick_share: float
    recall: float | None  # The accuracy on the questions that have this key.


def letter_rows(samples: Sequence[Sample]) -> list[LetterRow]:
    keys = Counter([sample.key for sample in samples])
    picks = Counter([sample.pick for sample in samples])
    hits = Counter([sample.key for sample in samples if sample.correct])
    n = len(samples)
    return [
        LetterRow(
            LETTERS[option],
            keys[option],
            picks[option],
            keys[option] / n,
            picks[option] / n,
            hits[option] / keys[option] if keys[option] else None,
        )
        for option in range(max([len(sample.choices) for sample in samples], default=0))
    ]


def is_unanswered(sample: Sample) -> bool:
    """A reply in which neither the harness nor we found a letter."""
    return sample.reply is not None and sample.pick is None and sample.reextracted_pick is None
