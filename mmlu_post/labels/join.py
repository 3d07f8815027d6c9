"""Find each sample's label by what the question is, never by where it stands."""

from collections.abc import Iterable, Sequence

from mmlu_post.labels.label import Label, Labels
from mmlu_post.questions import question_id
from mmlu_post.run import Sample

# Questions whose text in Redux is not MMLU's, as Redux's id to MMLU's.
_ERRATA = {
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
_FRAGILE = "‘’“”—\ufffd" + "".join(map(chr, range(0x80, 0xA0)))


def join(samples: Sequence[Sample], labels: Labels) -> list[Label | None]:
    """Each sample's label, which depends on that sample and the labels alone."""
    # Repeated labels agree on the verdict but not always on the note, so their order is fixed.
    rows = sorted(labels.rows, key=lambda row: (row.note or "", row.source or ""), reverse=True)
    exact = {row.question_id: row for row in rows}
    for redux_id, mmlu_id in _ERRATA.items():
        if redux_id in exact:
            exact.setdefault(mmlu_id, exact[redux_id])
    loose = _by_loose_id(exact.values())
    return [exact.get(sample.question_id) or loose.get(_loose_id(sample)) for sample in samples]


def _by_loose_id(rows: Iterable[Label]) -> dict[str, Label]:
    found: dict[str, Label] = {}
    ambiguous = set()
    for row in rows:
        loose_id = _loose_id(row)
        if found.setdefault(loose_id, row) is not row:
            ambiguous.add(loose_id)
    return {key: row for key, row in found.items() if key not in ambiguous}


def _loose_id(item: Sample | Label) -> str:
    """The id that the question has without its fragile characters."""
    whole = text = "\0".join((item.question, *item.choices))
    if not text.isascii():
        for character in _FRAGILE:
            text = text.replace(character, "")
    if len(text) == len(whole):
        return item.question_id
    question, *choices = text.split("\0")
    return question_id(item.subject, question, choices)
