"""How many questions a plan saves, by drawing it again and again from whole runs."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from benchmarks import reference
from benchmarks.table import headings, row
from mmlu_post import load_run
from mmlu_post.analysis.planning.recipe import frame_of
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.outcomes import Floats
from mmlu_post.stats.paired import tango
from mmlu_post.stats.planning import planned_contrast, weighted_back

_tango = cache(tango)  # Few subsets differ in their counts.


class Trial(NamedTuple):
    saving: float  # The variance of a random paired subset, over that of the plan.
    bias: float
    error: float  # The standard deviation of the estimates.
    coverage: float  # Of the whole runs' difference.
    # How many times more random questions give an interval as narrow, by its mean width.
    saving_by_interval: float


def real_pairs() -> dict[str, tuple[Path, Path]]:
    """Each a baseline and a candidate."""
    copies = reference.unpacked("more_runs") / "quantised"
    public = reference.unpacked("public_runs")
    original = copies / "google__flan-t5-base"
    pairs = {
        f"{bits} bits": (original, copies / f"quantised__flan-t5-base-int{bits}")
        for bits in (8, 4, 3)
    }
    pairs["Llama 2 to MetaMath"] = (public / "llama2-70b-chat", public / "metamath-70b")
    return pairs


def trial(baseline: Path, candidate: Path, share: float, draws: int) -> Trial:
    baseline_run = load_run(baseline)
    candidate_run = load_run(candidate)
    assert baseline_run.samples.values("question_id") == candidate_run.samples.values("question_id")
    before = baseline_run.outcomes
    after = candidate_run.outcomes
    whole = before.tally()
    moves = after.values.astype(float) - before.values
    size = len(moves)
    n = round(share * size)
    subjects = baseline_run.samples.subjects.index
    frame = frame_of(baseline_run, np.arange(size, dtype=np.uint64))
    luck = np.random.default_rng(0)
    planned = []
    for _ in range(draws):
        # Other questions would have other digests.
        draw = frame.draw(subjects, luck.integers(1 << 40, size=size, dtype=np.uint64), n)
        assert draw is not None
        rows = np.concatenate([draw.drawn, draw.added, draw.spare[: draw.n_sealing]])
        weights, strata = weighted_back(frame.strata, rows, draw.drawn)
        first = replace(before.take(rows), weights=weights, strata=strata)
        second = replace(after.take(rows), weights=weights, strata=strata)
        planned.append(planned_contrast(whole, first, second).difference(0.95))
    truth = moves.mean()
    values = np.array([estimate.value for estimate in planned])
    variance_at_random = moves.var(ddof=1) * (1 / n - 1 / size)
    return Trial(
        saving=float(variance_at_random / np.mean((values - truth) ** 2)),
        bias=float(values.mean() - truth),
        error=float(values.std()),
        coverage=fmean(estimate.low <= truth <= estimate.high for estimate in planned),
        saving_by_interval=_random_size_for(_mean_width(planned), moves) / n,
    )


def _random_size_for(width: float, moves: Floats, draws: int = 400) -> int:
    """The fewest random questions whose intervals are this wide on average."""
    kinds = [int((moves < 0).sum()), int((moves > 0).sum()), int((moves == 0).sum())]

    def is_enough(n: int) -> bool:
        subsets = np.random.default_rng(0).multivariate_hypergeometric(kinds, n, draws).tolist()
        return _mean_width([_tango(lost, gained, n, 0.95) for lost, gained, _ in subsets]) <= width

    return 1 + bisect_left(range(1, len(moves)), True, key=is_enough)


def _mean_width(estimates: Sequence[Estimate]) -> float:
    return fmean(estimate.high - estimate.low for estimate in estimates)


def report(draws: int = 2000) -> None:
    headings(
        "Candidate",
        "Planned",
        "Saving, by the interval",
        "Saving, by the error",
        "Bias, points",
        "Coverage",
    )
    for name, (baseline, candidate) in real_pairs().items():
        for share in (0.1, 0.2):
            result = trial(baseline, candidate, share, draws)
            row(
                name,
                f"{share:.0%}",
                f"{result.saving_by_interval:.2f}",
                f"{result.saving:.2f}",
                f"{100 * result.bias:+.2f}",
                f"{result.coverage:.1%}",
            )
