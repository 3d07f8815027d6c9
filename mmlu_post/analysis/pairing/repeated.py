"""Which is which, of questions that share an id: exact repeats, and twins that differ in a space.

A run numbers them in the order of their contents. So runs that have them all agree, but a subset
that has only the second calls it the first.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from mmlu_post.analysis.pairing.checked import CheckedRun, Items
from mmlu_post.stats.outcomes import Integers

_TURN_BITS = np.uint64(16)  # Of an item, those that tell the repeats of one question apart.
_UNPAIRED = np.uint64(1 << 15)  # Turns an item into one that the first run cannot have.
_NUMBERED_ALIKE = 0.9  # Of the shared questions, the share that must have the same doc_id.


class Questions(NamedTuple):
    run: CheckedRun
    items: Items

    @property
    def ids(self) -> Items:
        """The same for all repeats of a question."""
        return self.items >> _TURN_BITS

    @property
    def numbered_ids(self) -> Items:
        return np.asarray((self.ids << _TURN_BITS) ^ self.run.doc_ids.astype(np.uint64))


class _Repeat(NamedTuple):
    item: int
    row: int
    prompt: int  # 0 if it is not recorded.
    doc_id: int  # Below 0 likewise.


def named_as_in(first: Questions, other: Questions) -> Items:
    """The other run's items, with each repeat under the item that the first run has for it."""
    if np.array_equal(first.numbered_ids, other.numbered_ids):
        return other.items
    is_shared = np.isin(other.ids, first.ids)
    is_in_place = np.isin(other.numbered_ids, first.numbered_ids) & (other.run.doc_ids >= 0)
    numbered_alike = bool(is_in_place.sum() >= _NUMBERED_ALIKE * is_shared.sum())
    in_doubt = np.union1d(_repeated(first.ids), _repeated(other.ids))
    # Each of two subsets may have one twin. Otherwise a question that has moved is still itself.
    may_lack_twins = numbered_alike and not (first.run.scope.complete or other.run.scope.complete)
    if may_lack_twins:
        in_doubt = np.union1d(in_doubt, other.ids[is_shared & ~is_in_place])

    clues: list[Callable[[_Repeat], object]] = [attrgetter("prompt", "doc_id"), _known_prompt]
    if numbered_alike:
        clues.append(attrgetter("doc_id"))
    items = other.items.copy()
    in_first = _repeats(first, in_doubt)
    for question, repeats in _repeats(other, in_doubt).items():
        originals = in_first[question]
        if not originals or _are_the_same_set(originals, repeats, by_number=numbered_alike):
            continue
        items[[repeat.row for repeat in repeats]] ^= _UNPAIRED
        for clue in clues if may_lack_twins else [*clues, _any_will_do]:
            for original, repeat in _taken_pairs(originals, repeats, clue):
                items[repeat.row] = original.item
    return items


def _known_prompt(repeat: _Repeat) -> int | None:
    return repeat.prompt or None


def _any_will_do(_: _Repeat) -> bool:
    return True


def _repeated(ids: Items) -> Items:
    distinct, counts = np.unique(ids, return_counts=True)
    return distinct[counts > 1]


def _repeats(questions: Questions, wanted: Items) -> dict[int, list[_Repeat]]:
    """By question, in the order of their items."""
    ids, run = questions.ids, questions.run
    rows: Integers = np.flatnonzero(np.isin(ids, wanted))
    by_question = defaultdict(list)
    for row in rows[np.argsort(questions.items[rows])].tolist():
        repeat = _Repeat(
            int(questions.items[row]), row, int(run.prompts[row]), int(run.doc_ids[row])
        )
        by_question[int(ids[row])].append(repeat)
    return by_question


def _are_the_same_set(a: Sequence[_Repeat], b: Sequence[_Repeat], *, by_number: bool) -> bool:
    if by_number:
        return sorted(repeat.doc_id for repeat in a) == sorted(repeat.doc_id for repeat in b)
    return len(a) == len(b)


def _taken_pairs(
    originals: list[_Repeat], repeats: list[_Repeat], clue: Callable[[_Repeat], object]
) -> list[tuple[_Repeat, _Repeat]]:
    """Those that agree in the clue. They are taken out of both lists."""
    waiting = defaultdict(list)
    for original in originals:
        if (value := clue(original)) is not None:
            waiting[value].append(original)
    pairs = []
    for repeat in repeats:
        if agreeing := waiting[clue(repeat)]:
            pairs.append((agreeing.pop(0), repeat))
    paired_originals = {original for original, _ in pairs}
    paired_repeats = {repeat for _, repeat in pairs}
    originals[:] = [original for original in originals if original not in paired_originals]
    repeats[:] = [repeat for repeat in repeats if repeat not in paired_repeats]
    return pairs
