"""Ranks that claim no more than the evidence."""

from collections.abc import Iterable, Sequence


def upper_bound_ranks(intervals: Sequence[tuple[float, float]]) -> list[int]:
    """Humanity's Last Exam's rule: 1 plus the (low, high) intervals wholly above this one."""
    return [1 + sum(other_low > high for other_low, _ in intervals) for _, high in intervals]


def rank_ranges(count: int, wins: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Each entry's best and worst possible rank, given the significant (winner, loser) pairs."""
    best, worst = [1] * count, [count] * count
    for winner, loser in wins:
        best[loser] += 1
        worst[winner] -= 1
    return list(zip(best, worst, strict=True))
