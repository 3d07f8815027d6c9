"""Results as tables with fixed schemas."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from operator import attrgetter, itemgetter
from typing import IO, Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from mmlu_post.model.run import METADATA_KEY
from mmlu_post.version import FILE_HEADER, SCHEMA_VERSION

TEXT, INT, FLOAT, BOOL = pa.string(), pa.int64(), pa.float64(), pa.bool_()
TEXTS, INTS, FLOATS = pa.list_(TEXT), pa.list_(INT), pa.list_(FLOAT)

# A column's Arrow type, and how to get its value from a row.
Columns = Mapping[str, tuple[Any, Callable[[Any], Any]]]

# Replies can be long, so rows are converted and written this many at a time.
_BATCH_ROWS = 1024


def field(kind: Any, path: str) -> tuple[Any, Callable[[Any], Any]]:
    """A column that is an attribute of the row. A "?" in the path passes None through."""
    parent, optional, rest = path.partition("?.")
    if not optional:
        return kind, attrgetter(path)
    get_parent, get_rest = attrgetter(parent), field(kind, rest)[1]
    return kind, lambda row: None if (found := get_parent(row)) is None else get_rest(found)


def item(kind: Any, key: str | int) -> tuple[Any, Callable[[Any], Any]]:
    return kind, itemgetter(key)


def constant(kind: Any, value: object) -> tuple[Any, Callable[[Any], Any]]:
    return kind, lambda _: value


@dataclass(frozen=True)
class Parquet:
    name: str
    columns: Columns
    rows: Sequence[Any]
    provenance: Mapping[str, Any]

    def schema(self) -> Any:
        metadata = {
            b"schema_version": str(SCHEMA_VERSION).encode(),
            METADATA_KEY: msgspec.json.encode(
                {**FILE_HEADER, "table": self.name, **self.provenance}
            ),
        }
        return pa.schema([(name, kind) for name, (kind, _) in self.columns.items()], metadata)

    def arrow(self) -> Any:
        schema = self.schema()
        return pa.Table.from_batches(self._batches(schema), schema)

    def write(self, file: IO[bytes]) -> None:
        schema = self.schema()
        options = {
            "compression": "zstd",
            "use_dictionary": False,  # Compression finds the repeats as well, and sooner.
            "write_statistics": False,
            "write_page_checksum": True,
        }
        # Arrow compresses one batch, without the GIL, while we build the next.
        with pq.ParquetWriter(file, schema, **options) as writer, ThreadPoolExecutor(1) as thread:
            written = thread.submit(lambda: None)
            for batch in self._batches(schema):
                written.result()
                written = thread.submit(writer.write_batch, batch)
            written.result()

    def _batches(self, schema: Any) -> Iterator[Any]:
        for start in range(0, len(self.rows), _BATCH_ROWS):
            rows = self.rows[start : start + _BATCH_ROWS]
            arrays = [pa.array(list(map(get, rows)), kind) for kind, get in self.columns.values()]
            yield pa.RecordBatch.from_arrays(arrays, schema=schema)
