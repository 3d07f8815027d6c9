"""A column of a file, declared once with its name, its type and where its values come from."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, TypeVar

import pyarrow as pa
from msgspec import Struct

from mmlu_post.analysis.scores import Score
from mmlu_post.report.data.parquet import FLOAT, ArrowTable
from mmlu_post.stats.intervals import Estimate

T = TypeVar("T")
U = TypeVar("U")


class Column(Struct, Generic[T], frozen=True):
    name: str
    type: Any  # Arrow's.
    source: Callable[[T], Any]


def table_of_rows(columns: Sequence[Column[T]], rows: Iterable[T]) -> ArrowTable:
    """Each source gives one row's value. NaN becomes null."""
    held = list(rows)
    arrays = {
        column.name: pa.array([_known(column.source(row)) for row in held], column.type)
        for column in columns
    }
    return pa.table(arrays)


def table_of_arrays(columns: Sequence[Column[T]], whole: T) -> ArrowTable:
    """Each source gives its whole column, for tables with a row a question."""
    schema = pa.schema([(column.name, column.type) for column in columns])
    return pa.Table.from_arrays([column.source(whole) for column in columns], schema=schema)


def record_of(columns: Sequence[Column[T]], row: T) -> dict[str, Any]:
    """The same row, for a JSON file."""
    return {column.name: column.source(row) for column in columns}


def within(
    part: Callable[[U], T | None], columns: Sequence[Column[T]], prefix: str = ""
) -> list[Column[U]]:
    """The columns of a part of a row. They are null where the row lacks that part."""

    def through_part(column: Column[T]) -> Column[U]:
        def source(row: U) -> Any:
            held = part(row)
            return None if held is None else column.source(held)

        return Column(prefix + column.name, column.type, source)

    return list(map(through_part, columns))


def with_bounds(
    name: str, source: Callable[[T], Estimate | Score | None], prefix: str | None = None
) -> list[Column[T]]:
    """A figure and its interval: `name`, `name_low` and `name_high`, or with another `prefix`."""
    prefix = f"{name}_" if prefix is None else prefix
    figure: list[Column[Estimate | Score]] = [
        Column(name, FLOAT, lambda estimate: estimate.value),
        Column(f"{prefix}low", FLOAT, lambda estimate: estimate.low),
        Column(f"{prefix}high", FLOAT, lambda estimate: estimate.high),
    ]
    return within(source, figure)


def _known(value: object) -> object:
    return value if value == value else None
