"""Each kind of file as text that makes a readable diff."""

import base64
import gzip
import json
import re
from pathlib import Path

import pyarrow.parquet as pq

from tools.snapshots.places import digest

_MOST_ROWS = 60
_LONGEST_DATA = 4000

_CODE_OR_DATA = re.compile(r"(<(script|style)\b[^>]*>)(.*?)(</\2>)", re.DOTALL)
_BEFORE_A_BLOCK = re.compile(r"(?<=>)(?=<(?:div|p|h\d|li|tr|table|section|details|svg|g|text)\b)")


def described(path: Path) -> str:
    if path.suffix == ".parquet":
        return _table(path)
    content = path.read_bytes()
    if path.suffix in (".png", ".pdf"):
        return _in_brief(content) + "\n"
    text = content.decode(errors="backslashreplace")
    if path.suffix == ".html":
        return _BEFORE_A_BLOCK.sub("\n", _CODE_OR_DATA.sub(_embedded, text))
    return text


def _in_brief(content: bytes) -> str:
    return f"[{len(content)} bytes, digest {digest(content)}]"


def _embedded(element: re.Match[str]) -> str:
    opening, _, body, closing = element.groups()
    content = body.encode()
    if "application/gzip" in opening:
        content = gzip.decompress(base64.b64decode(content))
    if "application/" in opening and len(content) <= _LONGEST_DATA:
        return opening + _indented(content) + closing
    return opening + _in_brief(content) + closing


def _indented(content: bytes) -> str:
    try:
        return json.dumps(json.loads(content), indent=1, ensure_ascii=False)
    except ValueError:
        return content.decode(errors="backslashreplace")


def _table(path: Path) -> str:
    table = pq.ParquetFile(path).read(use_threads=False)
    lines = [f"{table.num_rows} rows"]
    for key, value in (table.schema.metadata or {}).items():
        lines.append(f"metadata {key.decode()}: {_indented(value)}")
    for field, column in zip(table.schema, table.columns, strict=True):
        values = column.to_pylist()
        lines.append(f"column {field.name}: {field.type}, nullable={field.nullable}")
        if len(values) > _MOST_ROWS:
            lines.append(f"  {field.name}: {_in_brief(repr(values).encode())}")
        else:
            lines += [f"  {field.name}[{row}] = {value!r}" for row, value in enumerate(values)]
    return "\n".join(lines) + "\n"
