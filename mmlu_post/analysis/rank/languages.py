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
    is_one_model = all(same_weights(settings[0], run) for run in settings)
    if len(set(languages)) < len(settings) or not is_one_model:
        return None
    # A row a run: 1 for a sensitive question, 0 for an agnostic one, and NaN without a mark.
    marks = pairing.side_by_side(
        lambda samples: np.array(samples.values("culturally_sensitive"), dtype=float)
    )
    sensitive = (marks == 1).any(axis=0)
    agnostic = (marks == 0).any(axis=0) & ~sensitive

    def gap_to_english(run: int) -> Estimate | None:
        if ENGLISH not in languages or languages[run] == ENGLISH:
            return None
        return pairing.contrast(languages.index(ENGLISH), run).difference(confidence)

    rows = [
        LanguageRow(
            language=languages[run],
            gap=gap_to_english(run),
            sensitive=score_on(pairing.outcomes[run], sensitive, confidence),
            agnostic=score_on(pairing.outcomes[run], agnostic, confidence),
        )
        for run in order
    ]
    return Languages(Score.of(pairing.mean(order).estimate(confidence), pairing.n), rows)
