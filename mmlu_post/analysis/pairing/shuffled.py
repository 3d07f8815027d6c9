"""Runs that showed a question's options in different orders, restated in the first run's."""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from mmlu_post.analysis.pairing.checked import CheckedRun
from mmlu_post.catalogue.shuffling import shuffles_options
from mmlu_post.core.findings import Finding, joint_warning, note
from mmlu_post.core.option_order import reordered
from mmlu_post.phrases import listed
from mmlu_post.stats.outcomes import Integers

Moves = dict[int, Sequence[int]]  # By a run's row, the new position of each option.


def moves_between(
    first: CheckedRun, first_rows: Integers, other: CheckedRun, other_rows: Integers
) -> Moves:
    """For the questions that the other run showed in another order."""
    if first.option_order is None or other.option_order is None:
        return {}
    moves: Moves = {}
    for first_row, row in zip(first_rows.tolist(), other_rows.tolist(), strict=True):
        wanted, shown = first.option_order.by_text[first_row], other.option_order.by_text[row]
        if wanted != shown and len(wanted) == len(shown):
            moves[row] = [wanted[rank] for rank in np.argsort(shown)]
    return moves


def restated(checked: CheckedRun, moves: Moves) -> CheckedRun:
    if not moves:
        return checked
    samples = reordered(checked.run.samples, moves)
    return replace(checked, run=dataclasses.replace(checked.run, samples=samples))


def on_order(names: Sequence[str], moves: Sequence[Moves], n_shared: int) -> Iterator[Finding]:
    if not any(moves):
        return
    shuffled = [name for name, of_run in zip(names, moves, strict=True) if of_run]
    count = f"{max(map(len, moves)):,} of {n_shared:,}"
    if len(shuffled) > 1:
        count = f"up to {count}"
    yield note(
        "options_shuffled",
        f"The options of {count} questions were in another order for {listed(shuffled)} than for "
        f"{names[0]}. Answers are compared by the option's text, and lettered as for {names[0]} "
        "except within replies. Some changed picks come from the order alone. To keep the order, "
        "give lm_eval the same --tasks, in the same order, and the same --seed.",
    )


def on_unknown_order(
    runs: Sequence[CheckedRun], names: Sequence[str], n_shared: int
) -> Iterator[Finding]:
    """Older baseline files have neither the options' texts nor their order."""
    if n_shared >= min(map(len, runs)):
        return
    too_old = [
        name
        for name, checked in zip(names, runs, strict=True)
        if checked.info.without_text and shuffles_options(checked.info) and not checked.option_order
    ]
    if too_old:
        yield joint_warning(
            "unpaired_questions",
            f"This task shuffles its options, and the baseline file of {listed(too_old)} pairs "
            "only the questions that kept their order. Write it again, with audit --baseline-file.",
            too_old,
        )
