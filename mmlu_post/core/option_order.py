"""A question apart from the order of its options, for tasks that shuffle them anew in each call."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mmlu_post.core.ids import unordered_id
from mmlu_post.core.samples import Samples

_HOLD_A_POSITION = ("key", "pick", "reextracted_pick")
_HOLD_ONE_AN_OPTION = ("choices", "loglikelihoods")


class OptionOrder(NamedTuple):
    """Each field has an entry a sample."""

    ids: NDArray[np.uint64]  # The same in any order.
    by_text: list[list[int]]  # The options' positions, sorted by their texts.


def option_order(samples: Samples) -> OptionOrder | None:
    """None unless the samples have their questions' texts and options."""
    if not (samples.has("question").all() and samples.lengths("choices").any()):
        return None
    columns = (samples.values(name) for name in ("task", "question", "choices"))
    ids, by_text = [], []
    for task, question, options in zip(*columns, strict=True):
        ids.append(int(unordered_id(task or "", question, options), 16))
        by_text.append(sorted(range(len(options)), key=options.__getitem__))
    return OptionOrder(np.array(ids, np.uint64), by_text)


def reordered(samples: Samples, moves: dict[int, Sequence[int]]) -> Samples:
    """`moves` gives, by row, the new position of each option. Replies keep their letters."""
    names = (*_HOLD_A_POSITION, *_HOLD_ONE_AN_OPTION, "repeat_picks")
    columns: dict[str, list[Any]] = {name: samples.values(name) for name in names}
    for row, positions in moves.items():
        moved = dict(enumerate(positions))  # What is no option stays as it is.
        for name in _HOLD_A_POSITION:
            position = columns[name][row]
            columns[name][row] = moved.get(position, position)
        if picks := columns["repeat_picks"][row]:
            columns["repeat_picks"][row] = [moved.get(pick, pick) for pick in picks]
        for name in _HOLD_ONE_AN_OPTION:
            values = columns[name][row]
            if values and len(values) == len(positions):
                columns[name][row] = [values[old] for old in np.argsort(positions)]
    return samples.replacing(**columns)
