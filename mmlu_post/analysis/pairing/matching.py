"""Find the questions that several runs share: by their text or, across languages, by their row."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mmlu_post.analysis.pairing.checked import CheckedRun
from mmlu_post.catalogue.translations import edition
from mmlu_post.core.findings import Finding, joint_warning, warning
from mmlu_post.errors import InputError
from mmlu_post.phrases import counted, listed
from mmlu_post.stats.outcomes import Integers


class Matching(NamedTuple):
    rows: list[Integers]  # For each run, where it has each shared question.
    n_asked: int  # By any of the runs.
    distrusted: list[str]  # Subjects that are left out although all runs have them.
    findings: list[Finding]


def are_translations(runs: Sequence[CheckedRun]) -> bool:
    """Whether these are one task in several languages. Stock MMLU is the English of any."""
    editions = [edition(checked.info.settings) for checked in runs]
    families = {version.family for version in editions} - {"mmlu"}
    return len({version.language for version in editions}) > 1 and len(families) == 1


def match(runs: Sequence[CheckedRun], names: Sequence[str]) -> Matching:
    by_row = len({edition(checked.info.settings).language for checked in runs}) > 1
    items = _items_by_row(runs, names) if by_row else None
    by_row, items = items is not None, items or _items_by_text(runs)
    others = [ids for ids in items if not np.array_equal(ids, items[0])]  # Mostly none.
    shared = reduce(lambda a, b: a[np.isin(a, b, assume_unique=True)], others, items[0])
    rows = [_positions(ids, shared) for ids in items]
    n_asked = len(reduce(np.union1d, (ids for ids in items if len(ids) > len(shared)), shared))
    keys = np.stack([run.run.samples.key[at] for run, at in zip(runs, rows, strict=True)])
    differ = (keys != keys[0]).any(axis=0)
    if not differ.any():
        return Matching(rows, n_asked, [], [])
    if not by_row:
        message = (
            f"The runs have different keys for {counted(int(differ.sum()), 'shared question')}, so "
            "some of the difference is not the models'. Run them on one revision of the data set."
        )
        return Matching(rows, n_asked, [], [warning("key_mismatch", message)])
    # Where ids point at other questions, some keys still agree by chance.
    subjects = runs[0].run.samples.subjects
    distrusted = [name for name, count in subjects.count(rows[0][differ]).items() if count]
    dropped = subjects.rows_of(distrusted)[rows[0]]
    odd = [name for name, key in zip(names, keys, strict=True) if (key != _median(keys)).any()]
    if len(runs) == 2:  # Neither is the odd one.
        odd = list(names)
    message = (
        f"Left out {listed(distrusted)} ({counted(int(dropped.sum()), 'question')}): the keys of "
        f"{listed(odd)} disagree there, so equal ids may not be the "
        "same questions."
    )
    kept = [at[~dropped] for at in rows]
    return Matching(kept, n_asked, distrusted, [joint_warning("key_mismatch", message, odd)])


def _median(keys: Integers) -> Integers:
    return np.asarray(np.sort(keys, axis=0)[len(keys) // 2])


def _items_by_text(runs: Sequence[CheckedRun]) -> list[NDArray[np.uint64]]:
    """A task's ids may differ inside and outside its group."""
    usual = [run.items for run in runs]
    if all(run.other_items is None for run in runs):
        return usual
    other = [run.items if run.other_items is None else run.other_items for run in runs]
    return max(usual, other, key=lambda items: len(reduce(np.intersect1d, items)))


def _items_by_row(
    runs: Sequence[CheckedRun], names: Sequence[str]
) -> list[NDArray[np.uint64]] | None:
    items = [checked.items_by_row for checked in runs]
    lacking = [name for name, ids in zip(names, items, strict=True) if ids is None]
    if lacking and are_translations(runs):
        raise InputError(
            f"Languages pair by their questions' ids, and there are none in {listed(lacking)}.\n"
            "Name the logs, not an audit of release 0.1.0; or pass --unpaired."
        )
    return None if lacking else [ids for ids in items if ids is not None]


def _positions(items: NDArray[np.uint64], wanted: NDArray[np.uint64]) -> Integers:
    if np.array_equal(items, wanted):
        return np.arange(len(items))
    order = np.argsort(items)
    return order[np.searchsorted(items, wanted, sorter=order)]
