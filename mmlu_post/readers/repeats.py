"""Rows that a log holds twice."""

import msgspec
from msgspec import Struct

from mmlu_post.core.samples import Sample
from mmlu_post.errors import bad_file
from mmlu_post.io.location import Location


class RowId(Struct, frozen=True, gc=False):
    task: str | None
    doc_id: int | None
    question_id: str


class _Logged(Struct, gc=False):
    """An answer, and where it stands in the logs."""

    answer_hash: int
    path: Location
    line: int


class Repeats:
    """Tells a row that is logged again from a question that its benchmark asks again."""

    def __init__(self) -> None:
        self.count = 0
        self._first_question: dict[tuple[str | None, int], str] = {}  # By task and doc_id.
        self._ids_lost = False
        self._first_answer: dict[object, _Logged] = {}  # By row, and by line once ids are lost.

    def is_new(self, row: RowId, answer: object, path: Location, line: int) -> bool:
        """Stops at a second, other answer."""
        # MMLU repeats some questions. Where the ids were lost, every line has to count.
        if not self._ids_lost and not self._has_usable_id(row):
            self._tell_rows_apart_by_line()
        key = (row, line) if self._ids_lost else row
        logged = _Logged(hash(msgspec.json.encode(answer)), path, line)
        first = self._first_answer.setdefault(key, logged)
        if first is logged:
            return True
        if first.answer_hash != logged.answer_hash:
            where = f"{first.path.name}, line {first.line}"
            problem = f"this question already has another answer, in {where}"
            raise bad_file(path, problem, "Two runs seem to be mixed. Keep them apart.", line)
        self.count += 1
        return False

    def keeps(self, sample: Sample, path: Location, line: int) -> bool:
        row = RowId(sample.task, sample.doc_id, sample.question_id)
        return self.is_new(row, sample, path, line)

    def _has_usable_id(self, row: RowId) -> bool:
        """Whether it has a doc_id that no other question of its task has had."""
        if row.doc_id is None:
            return False
        first_question = self._first_question.setdefault((row.task, row.doc_id), row.question_id)
        return first_question == row.question_id

    def _tell_rows_apart_by_line(self) -> None:
        self._ids_lost = True
        by_row = self._first_answer
        self._first_answer = {(row, first.line): first for row, first in by_row.items()}
