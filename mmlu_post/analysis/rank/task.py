"""The ranking of several runs on the questions that they share."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from msgspec import Struct

from mmlu_post.analysis.health import warnings_first
from mmlu_post.analysis.labelled.adjusted import adjusted_score
from mmlu_post.analysis.pairing.lineup import Level, Pairing, short_runs
from mmlu_post.analysis.rank.languages import Languages, language_table
from mmlu_post.analysis.scores import Score, score
from mmlu_post.core.findings import Finding
from mmlu_post.core.run import RunInfo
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


class Entry(Struct, frozen=True):
    info: RunInfo
    name: str
    n_answered: int
    overall: Standing
    reviewed: Standing | None
    clean: Standing | None  # Its mix of subjects is that of `reviewed`, not that of `overall`.
    adjusted: Score | None

    @property
    def moved(self) -> bool:
        """Whether leaving out the flagged questions changes its ranks among the reviewed ones."""
        return bool(self.clean and self.reviewed and self.clean.ranks != self.reviewed.ranks)


class Duel(Struct, frozen=True):
    """Two runs, by their places in `RankResult.entries`. The difference is a minus b."""

    a: int
    b: int
    only_a: int | None  # None unless the runs' hits are paired.
    only_b: int | None
    difference: Estimate
    p_exact: float
    p_holm: float
    significant: bool


class RankResult(Struct, frozen=True):
    pairing: Pairing
    confidence: float
    entries: Sequence[Entry]  # Best first.
    duels: Sequence[Duel]
    by: Level | None
    breakdown: Sequence[Mapping[str, Score]]  # For each entry, by category or subject.
    languages: Languages | None
    findings: Sequence[Finding]


def rank_runs(
    pairing: Pairing, confidence: float, by: Level | None = None, copies: Sequence[Finding] = ()
) -> RankResult:
    sign = -1 if pairing.metric.higher_is_better else 1
    order = sorted(
        range(len(pairing.runs)), key=lambda i: (sign * pairing.totals[i].value, pairing.names[i])
    )
    standings, duels = _standings(pairing, order, confidence)
    reviewed, clean = (
        _standings(part, order, confidence)[0] if part else None
        for part in map(pairing.within, pairing.review.for_scores)
    )
    adjusted = [adjusted_score(pairing.review, pairing.outcomes[i], confidence) for i in order]
    entries = [
        Entry(
            pairing.runs[i].info,
            pairing.names[i],
            len(pairing.runs[i]),
            standings[place],
            reviewed[place] if reviewed else None,
            clean[place] if clean else None,
            estimate if isinstance(estimate := adjusted[place], Score) else None,
        )
        for place, i in enumerate(order)
    ]
    groups = pairing.scores_by(by, confidence) if by else []
    return RankResult(
        pairing=pairing,
        confidence=confidence,
        entries=entries,
        duels=duels,
        by=by,
        breakdown=[groups[i] for i in order if groups],
        languages=language_table(pairing, order, confidence),
        findings=warnings_first([*short_runs(pairing), *pairing.findings, *copies]),
    )


def _standings(
    pairing: Pairing, order: Sequence[int], confidence: float
) -> tuple[list[Standing], list[Duel]]:
    pairs = list(combinations(range(len(order)), 2))
    contrasts = [pairing.contrast(order[b], order[a]) for a, b in pairs]
    exact = [contrast.p_exact for contrast in contrasts]
    duels = []
    for (a, b), contrast, p_exact, p in zip(pairs, contrasts, exact, holm(exact), strict=True):
        _, only_b, only_a, _ = contrast.agreement or [None] * 4
        difference = contrast.difference(confidence)
        duels.append(Duel(a, b, only_a, only_b, difference, p_exact, p, p < 1 - confidence))
    up = pairing.metric.oriented
    wins = (
        (d.a, d.b) if up(d.difference).value > 0 else (d.b, d.a) for d in duels if d.significant
    )
    scores = [score(pairing.totals[i], confidence) for i in order]
    bounds = (up(Estimate(s.value, s.low, s.high)) for s in scores)
    by_bounds = upper_bound_ranks([(interval.low, interval.high) for interval in bounds])
    rows = zip(scores, by_bounds, rank_ranges(len(order), wins), strict=True)
    return [Standing(found, rank_ub, *paired) for found, rank_ub, paired in rows], duels
