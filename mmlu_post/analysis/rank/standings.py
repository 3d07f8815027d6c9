"""The one way to rank: test every pair of runs, and count the wins that are beyond chance."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

from msgspec import Struct

from mmlu_post.analysis.pairing.lineup import Pairing
from mmlu_post.analysis.scores import Score, score
from mmlu_post.stats.contrast import Contrast
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.paired import holm
from mmlu_post.stats.ranks import rank_ranges, upper_bound_ranks


class Standing(Struct, frozen=True):
    score: Score
    rank_ub: int
    rank_best: int
    rank_worst: int

    @property
    def ranks(self) -> tuple[int, int, int]:
        return self.rank_ub, self.rank_best, self.rank_worst

    @property
    def is_unbeaten(self) -> bool:
        return self.rank_best == 1


class Duel(Struct, frozen=True, dict=True):
    """Two runs, by their places in the ranking's order, of which `a` comes first."""

    a: int
    b: int
    contrast: Contrast  # a minus b.
    p_exact: float
    p_holm: float
    confidence: float

    @property
    def significant(self) -> bool:
        return self.p_holm < 1 - self.confidence

    @cached_property
    def difference(self) -> Estimate:
        """Its interval takes far longer than the test, and no rank needs it."""
        return self.contrast.difference(self.confidence)


def duels_in(pairing: Pairing, order: Sequence[int], confidence: float) -> list[Duel]:
    pairs = list(combinations(range(len(order)), 2))
    contrasts = [pairing.contrast(order[b], order[a]) for a, b in pairs]
    exact = [contrast.p_exact for contrast in contrasts]
    return [
        Duel(a, b, contrast, p_exact, p_holm, confidence)
        for (a, b), contrast, p_exact, p_holm in zip(
            pairs, contrasts, exact, holm(exact), strict=True
        )
    ]


def standings_in(
    pairing: Pairing, order: Sequence[int], duels: Sequence[Duel], confidence: float
) -> dict[str, Standing]:
    """By the runs' names, in this order."""
    metric = pairing.metric
    scores = [score(pairing.totals[run], confidence) for run in order]
    wins = []
    for duel in duels:
        if duel.significant:
            a_is_higher = scores[duel.a].value > scores[duel.b].value
            a_wins = a_is_higher == metric.higher_is_better
            wins.append((duel.a, duel.b) if a_wins else (duel.b, duel.a))
    intervals = [metric.oriented(Estimate(s.value, s.low, s.high)) for s in scores]
    by_bounds = upper_bound_ranks([(interval.low, interval.high) for interval in intervals])
    return {
        pairing.names[order[place]]: Standing(scores[place], by_bounds[place], best, worst)
        for place, (best, worst) in enumerate(rank_ranges(len(order), wins))
    }
