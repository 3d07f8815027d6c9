"""Find each sample's label by what the question is, never by where it stands."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from mmlu_post.core.ids import as_typed, question_id
from mmlu_post.core.samples import Samples
from mmlu_post.labels.label import Label, Labels

# Questions whose text in Redux is not MMLU's, as Redux's id to MMLU's.
ERRATA = {
    # high_school_microeconomics row 99: overwritten with a URL.
    "bacc03c3bc601d9e": "5a859fbd9d9ac977",
    # public_relations row 7: overwritten with another term.
    "032e068f5fb58e45": "aee280ece5c42876",
    # high_school_statistics row 19: lost a sign.
    "bd2d339015e07756": "5847675de7258fb2",
    # professional_law row 20: mended apostrophes.
    "f6fdb1d2739b842b": "3ca2b7339b2f80f7",
}

# What faulty encodings drop or mangle, and no question's meaning hangs on. The en dash is not
# among them, since MMLU uses it as a minus sign.
_FRAGILE = re.compile("[‘’“”—\ufffd\x80-\x9f]")

# These write "?" for what they lack, so little is left of a text that is not mostly ASCII.
_LEGACY_ENCODINGS = ("cp1252", "latin-1", "mac-roman", "cp1250")
_MIN_SURVIVING = 0.8


class _Question(NamedTuple):
    subject: str
    question_id: str
    question: str
    choices: Sequence[str]


def join(samples: Samples, labels: Labels, *, as_published: bool = True) -> list[Label | None]:
    """Each sample's label: that of its very text, or else of a damaged copy of it.

    The samples are `as_published` if they come straight from the benchmark's own data set.
    """
    exact = dict(labels.index)
    for redux_id, mmlu_id in ERRATA.items():
        if redux_id in exact:
            exact.setdefault(mmlu_id, exact[redux_id])
    ids = samples.values("question_id")
    subjects = samples.subjects
    joined = [exact.get(sample_id) for sample_id in ids]
    # On a whole run of MMLU, that leaves few of Redux's labels to be looked for.
    taken = {label.question_id for label in joined if label} if labels.official else set()
    unused = [row for row in labels.index.values() if row.question_id not in taken]
    lookalikes = _by_id_after(_ascii_only, unused)
    # Redux was never retyped, and MMLU has pairs of questions that differ only in this way.
    retyped = _by_id_after(as_typed, () if labels.official and as_published else unused)
    places = np.flatnonzero(subjects.rows_of({row.subject for row in unused}))
    rest = samples.without("reply").take(places)
    texts = zip(places.tolist(), rest.values("question"), rest.values("choices"), strict=True)
    for place, text, options in texts:
        if joined[place] is not None or text is None:
            continue
        question = _Question(subjects.names[subjects.index[place]], ids[place], text, options)
        twins = retyped.get(_id_after(as_typed, question), []) if retyped else []
        label = twins[0] if len(twins) == 1 else _despite_damage(question, lookalikes)
        if label is None and not labels.official:
            label = _as_saved(question, exact)
        joined[place] = label
    return joined


def _by_id_after(clean: Callable[[str], str], labels: Iterable[Label]) -> dict[str, list[Label]]:
    groups: dict[str, list[Label]] = defaultdict(list)
    for label in labels:
        groups[_id_after(clean, label)].append(label)
    return groups


def _as_saved(sample: _Question, exact: Mapping[str, Label]) -> Label | None:
    """The label whose text is what a spreadsheet makes of this question in a legacy encoding."""
    text = "".join((sample.question, *sample.choices))
    if _MIN_SURVIVING * len(text) <= len(_ascii_only(text)) < len(text):
        for encoding in _LEGACY_ENCODINGS:
            if label := exact.get(_id_after(partial(_through, encoding), sample)):
                return label
    return None


def _through(encoding: str, text: str) -> str:
    return text.encode(encoding, "replace").decode("cp1252", "replace")


def _despite_damage(sample: _Question, lookalikes: Mapping[str, list[Label]]) -> Label | None:
    """The one label that differs only in fragile characters. Its ASCII text narrows the search."""
    if candidates := lookalikes.get(_id_after(_ascii_only, sample)):
        wanted = _id_after(without_fragile, sample)
        fitting = [row for row in candidates if _id_after(without_fragile, row) == wanted]
        return fitting[0] if len(fitting) == 1 else None
    return None


def _id_after(clean: Callable[[str], str], item: _Question | Label) -> str:
    if item.question.isascii() and "".join(item.choices).isascii():
        return item.question_id
    return question_id(item.subject, clean("\0".join((item.question, *item.choices))), ())


def _ascii_only(text: str) -> str:
    return text.encode("ascii", "ignore").decode()


def without_fragile(text: str) -> str:
    return _FRAGILE.sub("", text)
