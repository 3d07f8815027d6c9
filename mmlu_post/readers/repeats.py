"""Rows that a log holds twice."""

import msgspec

from mmlu_post.core.samples import Sample
from mmlu_post.errors import bad_file
from mmlu_post.io.location import Location


class Repeats:
    """Tells a row that is logged again from a question that its benchmark asks again."""

    def __init__(self) -> None:
        self.count = 0
        self._asked: dict[object, str] = {}  # The first question under each doc_id.
        self._ids_lost = False
        self._first: dict[object, tuple[int, Location, int]] = {}

    def is_new(
        self, row: tuple[str | None, int | None, str], answer: object, path: Location, line: int
    ) -> bool:
        """`row` is the task, the doc_id and the question. Stops at a second, other answer."""
        # MMLU repeats some questions. Where the ids were lost, every line has to count.
        if not self._ids_lost and (
            row[1] is None or self._asked.setdefault(row[:2], row[2]) != row[2]
        ):
            self._ids_lost = True
            self._first = {(key, first[2]): first for key, first in self._first.items()}
        key = (row, line) if self._ids_lost else row
        entry = hash(msgspec.json.encode(answer)), path, line
        if (first := self._first.setdefault(key, entry)) is entry:
            return True
        if first[0] != entry[0]:
            problem = (
                f"this question already has another answer, in {first[1].name}, line {first[2]}"
            )
            raise bad_file(path, problem, "Two runs seem to be mixed. Keep them apart.", line)
        self.count += 1
        return False

    def keeps(self, sample: Sample, path: Location, line: int) -> bool:
        return self.is_new((sample.task, sample.doc_id, sample.question_id), sample, path, line)
