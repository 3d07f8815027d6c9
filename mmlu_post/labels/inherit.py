"""Carry MMLU's labels over to the benchmarks that were made from its questions."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from mmlu_post.core.ids import question_id
from mmlu_post.core.samples import LETTERS, Samples
from mmlu_post.labels.join import without_fragile
from mmlu_post.labels.label import Label, Labels
from mmlu_post.labels.redux_rows import by_mmlu_row


def inherit_by_text(samples: Samples, labels: Labels) -> list[Label | None]:
    """For questions that keep their subject, text, old options and key, among further options."""
    asking: dict[str, list[Label]] = defaultdict(list)
    for label in labels.index.values():
        asking[question_id(label.subject, _plain(label.question), ())].append(label)
    found: list[Label | None] = []
    columns = map(samples.values, ("mmlu_subject", "question", "choices", "key"))
    for subject, question, choices, key in zip(*columns, strict=True):
        namesakes = asking.get(question_id(subject, _plain(question), ()), []) if subject else []
        fitting = [moved for label in namesakes if (moved := _moved(label, choices, key))]
        found.append(fitting[0] if len({label.verdict for label in fitting}) == 1 else None)
    return found


def _plain(text: str) -> str:
    return "".join((text if text.isascii() else without_fragile(text)).split())


def _moved(label: Label, choices: Sequence[str], key: int) -> Label | None:
    """The label in terms of these options, if they hold its own and have its key."""
    old, new = (list(map(_plain, options)) for options in (label.choices, choices))
    if label.key is None or not set(old) <= set(new) or old[label.key] != new[key]:
        return None
    right = {old[index] for index in label.corrected_keys or ()}
    corrected = tuple(index for index, text in enumerate(new) if text in right)
    return replace(
        label,
        choices=tuple(choices),
        key=key,
        # Any other correction may name options by their old places.
        correction=", ".join(LETTERS[index] for index in corrected)
        or (label.correction if label.error_type == "no_correct_answer" else None),
        corrected_keys=corrected or None,
        origin="inherited",
    )


def inherit_by_row(samples: Samples, labels: Labels) -> tuple[list[Label | None], list[str]]:
    """With the subjects that get none since their keys disagree, and so their ids cannot hold."""
    known = by_mmlu_row(labels.index.values())
    subjects, rows, keys = map(samples.values, ("subject", "mmlu_row", "key"))
    found = list(map(known.get, zip(subjects, rows, strict=True)))
    distrusted = {
        label.subject for label, key in zip(found, keys, strict=True) if label and label.key != key
    }
    carried = [
        replace(label, origin="inherited") if label and label.subject not in distrusted else None
        for label in found
    ]
    return carried, sorted(distrusted)
