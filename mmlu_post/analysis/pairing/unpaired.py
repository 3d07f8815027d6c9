"""Line runs up by their subjects' scores, for when their answers cannot be matched."""

from collections.abc import Mapping, Sequence

import numpy as np

from mmlu_post.core.samples import ALL_SUBJECTS
from mmlu_post.errors import InputError
from mmlu_post.phrases import listed
from mmlu_post.stats.outcomes import Tally, total

Tallies = Mapping[str, Tally]

# Revisions of a data set differ by this much, which can move a gap by a fraction of a point.
MAX_OTHER_MIX = 0.01


def alike(runs: Sequence[Tallies]) -> Sequence[Tallies]:
    """If one run has only an overall score, that is all that the others can be held against."""
    sizes = [total(run.values()).n for run in runs]
    least = min(filter(None, sizes), default=0)  # Of those that are known.
    if any(ALL_SUBJECTS in run for run in runs) and least >= (1 - MAX_OTHER_MIX) * max(sizes):
        return [{ALL_SUBJECTS: total(run.values())} for run in runs]
    return runs


def shared_tallies(runs: Sequence[Tallies], names: Sequence[str]) -> list[Tallies]:
    """On the subjects that all have, in the same mix: another mix would pass for a difference."""
    subjects = sorted(set.intersection(*map(set, runs)))
    sizes = np.array([[run[subject].n or 1 for subject in subjects] for run in runs])
    shares = sizes / sizes.sum(axis=1, keepdims=True)
    # The share of a run's questions that would have to change subject to give the first run's mix.
    other_mix = np.abs(shares - shares[0]).sum(axis=1) / 2
    if other_mix.max() > MAX_OTHER_MIX:
        equal = (sizes == sizes[0]).all(axis=0)
        if not equal.any():
            counts = (f"{name} has {n:,}" for name, n in zip(names, sizes.sum(axis=1), strict=True))
            raise InputError(
                "These runs have different numbers of questions in every subject, so their scores "
                f"are not comparable: {listed(counts, 5)}.\n"
                "Run them with the same --limit, or with --log_samples."
            )
        subjects = [subject for subject, keep in zip(subjects, equal, strict=True) if keep]
    return [{subject: run[subject] for subject in subjects} for run in runs]
