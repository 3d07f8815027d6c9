"""One model's scores in several languages."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from mmlu_post.analysis.pairing.lineup import Pairing
from mmlu_post.analysis.scores import Score, score_on
from mmlu_post.catalogue.translations import ENGLISH, edition
from mmlu_post.core.run import same_weights
from mmlu_post.stats.intervals import Estimate


class LanguageRow(Struct, frozen=True):
    language: str
    gap: Estimate | None  # This language minus English.
    sensitive: Score | None  # On the questions that Global-MMLU calls culturally sensitive.
    agnostic: Score | None


class Languages(Struct, frozen=True):
    mean: Score
    rows: list[LanguageRow]


def language_table(pairing: Pairing, order: Sequence[int], confidence: float) -> Languages | None:
    """With the runs in this order; None unless they are one model's, and each in its language."""
    settings = [checked.info.settings for checked in pairing.runs]
    languages = [edition(run).language for run in settings]
    if len(set(languages)) < len(settings) or not all(
        same_weights(settings[0], s) for s in settings
    ):
        return None
    english = languages.index(ENGLISH) if ENGLISH in languages else None
    marks = pairing.side_by_side(
        lambda samples: np.array(samples.values("culturally_sensitive"), dtype=float)
    )
    sensitive, agnostic = ((marks == value).any(axis=0) for value in (1, 0))
    rows = [
        LanguageRow(
            languages[run],
            None
            if english is None or english == run
            else pairing.contrast(english, run).difference(confidence),
            score_on(pairing.outcomes[run], sensitive, confidence),
            score_on(pairing.outcomes[run], agnostic & ~sensitive, confidence),
        )
        for run in order
    ]
    return Languages(Score.of(pairing.mean(order).estimate(confidence), pairing.n), rows)
