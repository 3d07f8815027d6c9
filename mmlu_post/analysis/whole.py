"""What a run that was cut short says of the whole benchmark."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from mmlu_post.catalogue.subjects import SIZES, TEST_SIZE
from mmlu_post.core.run import RunInfo
from mmlu_post.core.samples import Groups
from mmlu_post.stats.outcomes import Outcomes, Tally

NO_RANDOM_DRAW = (
    "A subject's first questions are no random draw, so even the estimate for the whole may be off "
    "by more than its interval."
)


def real_sizes(info: RunInfo, tallies: Mapping[str, Tally]) -> Mapping[str, int] | None:
    """Of the subjects; None unless there are several, all are there, and some are cut short."""
    sizes = _subject_sizes(info)
    n_subjects = info.benchmark.n_subjects or len(sizes)
    has_all = sizes.keys() == tallies.keys() and len(sizes) == n_subjects
    if not has_all or len(sizes) < 2 or info.subjects_count_alike:
        return None
    fits = all(0 < tally.n <= sizes[subject] for subject, tally in tallies.items())
    is_cut_short = any(tally.n < sizes[subject] for subject, tally in tallies.items())
    return sizes if fits and is_cut_short else None


def _subject_sizes(info: RunInfo) -> Mapping[str, int]:
    if info.benchmark.size == TEST_SIZE:
        return SIZES
    sizes: Counter[str] = Counter()
    for report in info.reported:
        sizes[str(report.subject)] += report.size or 0
    return sizes


def at_real_sizes(tallies: Mapping[str, Tally], sizes: Mapping[str, int]) -> dict[str, Tally]:
    return {
        subject: replace(tally, size=tally.size * sizes[subject] / tally.n, hits=None)
        for subject, tally in tallies.items()
    }


def weighted_up(outcomes: Outcomes, subjects: Groups, sizes: Mapping[str, int]) -> Outcomes:
    """A question stands for its subject's size over the number that were run."""
    weights = np.array([sizes[name] for name in subjects.names]) / np.bincount(subjects.index)
    return replace(outcomes, weights=weights[subjects.index], strata=subjects.index)
