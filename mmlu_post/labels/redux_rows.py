"""Where each of MMLU-Redux's questions stands in MMLU.

`redux_rows.txt` has a line for each row of Redux: the start of its question's id, then the rows of
its subject in MMLU's test split that ask it, from 0. `tools/make_tables.py` writes it.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from mmlu_post.labels.label import Label

ROWS_FILE = Path(__file__).with_suffix(".txt")
ID_DIGITS = 12


@cache
def _lines() -> list[list[str]]:
    return [line.split() for line in ROWS_FILE.read_text(encoding="ascii").splitlines()]


def by_mmlu_row(labels: Iterable[Label]) -> dict[tuple[str, int], Label]:
    rows = {start: mmlu_rows for start, *mmlu_rows in _lines()}
    return {
        (label.subject, int(row)): label
        for label in labels
        for row in rows.get(label.question_id[:ID_DIGITS], ())
    }


def places_of_redux(labels: Sequence[Label]) -> list[int]:
    """Those of the first labels on each of Redux's questions, as many as Redux has.

    Labels that are marked as added come last.
    """
    room = Counter(start for start, *_ in _lines())
    places = []
    for place in sorted(range(len(labels)), key=lambda place: labels[place].origin == "added"):
        start = labels[place].question_id[:ID_DIGITS]
        if room[start] > 0:
            room[start] -= 1
            places.append(place)
    return places
