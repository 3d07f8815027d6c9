"""A table for another document, column by column."""

from collections.abc import Sequence
from typing import NamedTuple

from mmlu_post.report.views.blocks import Cell, Export, Figure


class ExportColumn(NamedTuple):
    title: str
    cells: Sequence[Cell]

    @property
    def figures(self) -> list[Figure]:
        return [cell for cell in self.cells if isinstance(cell, Figure)]


def filled_columns(table: Export) -> list[ExportColumn]:
    """Those that hold anything."""
    columns = []
    for place, title in enumerate(table.titles):
        cells = [row[place] for row in table.rows]
        if any(cell is not None for cell in cells):
            columns.append(ExportColumn(title, cells))
    return columns


def rows_of(columns: Sequence[ExportColumn]) -> list[tuple[Cell, ...]]:
    return list(zip(*(column.cells for column in columns), strict=True))
