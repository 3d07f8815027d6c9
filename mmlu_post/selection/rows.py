"""The name of each task's row, which all columns share."""

from collections.abc import Sequence

from mmlu_post.readers.source import Source
from mmlu_post.selection.columns import Column


class RowNames:
    """A task keeps the first name that it had, whatever group it ran in later."""

    def __init__(self, columns: Sequence[Column]) -> None:
        first = columns[0]
        self._row_of_task: dict[str, str] = {}
        self._first_row = first.chosen.title
        # Focuses stand against each other whatever they are, and so do runs of a single task.
        self._focuses_share_a_row = first.is_focus and not first.asked
        self._all_share_a_row = not any(column.companions or column.asked for column in columns)

    def of_chosen(self, column: Column) -> str:
        row = self._of(column.source, default=column.chosen.title)
        if self._all_share_a_row or (self._focuses_share_a_row and column.is_focus):
            return self._first_row
        return row

    def of_companion(self, source: Source) -> str:
        return self._of(source, default=source.title)

    def _of(self, source: Source, *, default: str) -> str:
        if not source.counts:
            return source.title
        earlier = [self._row_of_task[task] for task in source.tasks if task in self._row_of_task]
        row = earlier[0] if earlier else default
        for task in source.tasks:
            self._row_of_task.setdefault(task, row)
        return row
