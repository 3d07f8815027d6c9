"""Find the questions that several runs share: by their text or, across languages, by their row."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from mmlu_post.analysis.pairing.checked import CheckedRun, Items
from mmlu_post.analysis.pairing.repeated import Questions, named_as_in
from mmlu_post.analysis.pairing.shuffled import moves_between, on_order, on_unknown_order, restated
from mmlu_post.catalogue.translations import edition
from mmlu_post.core.findings import Finding, joint_warning, warning
from mmlu_post.core.samples import Groups
from mmlu_post.errors import InputError
from mmlu_post.phrases import counted, listed
from mmlu_post.stats.outcomes import Integers, Mask


class Matching(NamedTuple):
    runs: Sequence[CheckedRun]  # With the options of each shared question in the first run's order.
    shuffled: bool  # Whether some run showed them in another.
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
    by_row = _items_by_row(runs, names)
    items = by_row or _items_by_text(runs)
    shared = _shared(items)
    rows = [_positions(ids, shared) for ids in items]
    asked = reduce(np.union1d, [ids for ids in items if len(ids) > len(shared)], shared)
    matching = Matching(runs, False, rows, len(asked), distrusted=[], findings=[])
    if not by_row:
        matching = _in_one_order(matching, names)
    keys = np.stack([run.run.samples.key[at] for run, at in zip(matching.runs, rows, strict=True)])
    differ = (keys != keys[0]).any(axis=0)
    if not differ.any():
        return matching
    if by_row:
        subjects = runs[0].run.samples.subjects
        return _without_subjects(matching, subjects, differ, _with_odd_keys(names, keys))
    message = (
        f"The runs have different keys for {counted(int(differ.sum()), 'shared question')}, so "
        "some of the difference is not the models'. Run them on one revision of the data set."
    )
    return matching._replace(findings=[*matching.findings, warning("key_mismatch", message)])


def _in_one_order(matching: Matching, names: Sequence[str]) -> Matching:
    runs, rows = matching.runs, matching.rows
    moves = [moves_between(runs[0], rows[0], run, at) for run, at in zip(runs, rows, strict=True)]
    n_shared = len(rows[0])
    return matching._replace(
        runs=list(map(restated, runs, moves)),
        shuffled=any(moves),
        findings=[*on_order(names, moves, n_shared), *on_unknown_order(runs, names, n_shared)],
    )


def _shared(items: Sequence[Items]) -> Items:
    """In the first run's order."""
    shared = items[0]
    for ids in items[1:]:
        if not np.array_equal(ids, items[0]):  # Mostly they are equal, which is quick to see.
            shared = shared[np.isin(shared, ids, assume_unique=True)]
    return shared


def _without_subjects(
    matching: Matching, subjects: Groups, differ: Mask, odd_runs: Sequence[str]
) -> Matching:
    """Where ids point at other questions some keys still agree by chance, so whole subjects go."""
    first_rows = matching.rows[0]
    distrusted = [name for name, count in subjects.count(first_rows[differ]).items() if count]
    dropped = subjects.rows_of(distrusted)[first_rows]
    message = (
        f"Left out {listed(distrusted)} ({counted(int(dropped.sum()), 'question')}): the keys of "
        f"{listed(odd_runs)} disagree there, so equal ids may not be the same questions."
    )
    return matching._replace(
        rows=[rows[~dropped] for rows in matching.rows],
        distrusted=distrusted,
        findings=[joint_warning("key_mismatch", message, odd_runs)],
    )


def _with_odd_keys(names: Sequence[str], keys: Integers) -> list[str]:
    if len(names) == 2:  # Nothing tells which of them is the odd one.
        return list(names)
    usual = np.sort(keys, axis=0)[len(keys) // 2]
    return [name for name, run_keys in zip(names, keys, strict=True) if (run_keys != usual).any()]


def _items_by_text(runs: Sequence[CheckedRun]) -> list[Items]:
    items = _best_ids(runs)
    first, *others = map(Questions, runs, items)
    return [first.items, *(named_as_in(first, other) for other in others)]


def _best_ids(runs: Sequence[CheckedRun]) -> list[Items]:
    """A question's id may depend on its task's group, and on the order of its options."""
    kinds = [[run.items for run in runs]]
    if any(run.other_items is not None for run in runs):
        kinds.append([run.items if run.other_items is None else run.other_items for run in runs])
    if all(run.option_order for run in runs):
        kinds.append([run.option_order.ids for run in runs if run.option_order])
    if len(kinds) == 1:
        return kinds[0]
    return max(kinds, key=lambda items: len(reduce(np.intersect1d, items)))


def _items_by_row(runs: Sequence[CheckedRun], names: Sequence[str]) -> list[Items] | None:
    """None for runs in one language, or if they cannot go by their rows."""
    if len({edition(checked.info.settings).language for checked in runs}) == 1:
        return None
    items = [checked.items_by_row for checked in runs]
    lacking = [name for name, ids in zip(names, items, strict=True) if ids is None]
    if lacking and are_translations(runs):
        raise InputError(
            f"Languages pair by their questions' ids, and there are none in {listed(lacking)}.\n"
            "Name the logs, not an audit of release 0.1.0; or pass --unpaired."
        )
    return None if lacking else [ids for ids in items if ids is not None]


def _positions(items: Items, wanted: Items) -> Integers:
    if np.array_equal(items, wanted):
        return np.arange(len(items))
    order = np.argsort(items)
    return order[np.searchsorted(items, wanted, sorter=order)]
