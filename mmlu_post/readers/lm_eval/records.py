"""The records of a samples file: JSON Lines, one array, or arrays by task."""

import io
import re
from collections.abc import Generator, Iterator
from functools import cache
from typing import Annotated, Any, TypeVar

import msgspec

from mmlu_post.errors import bad_file
from mmlu_post.io.jsonstream import JsonStream, lines, load_leniently, too_deep
from mmlu_post.io.location import Location
from mmlu_post.io.opening import open_input

T = TypeVar("T")

_RECORD_FIELD = rb"(?:arguments|resps|filtered_resps|metrics)"
_BY_TASK = re.compile(rb'\s*\{\s*"(?!' + _RECORD_FIELD + rb'")[^"]+"\s*:\s*\[\s*[{\]]')
_ONE_RECORD_A_LINE = re.compile(rb'\s*\{ ?"[^\r\n]*(?:\}[ \t]*\r?\n|\Z)')
_FIRST_BYTES = 1 << 16


class RawRecord(msgspec.Struct, gc=False):
    section: str | None  # The task that the file itself names, if it does.
    line: int
    content: bytes  # JSON.


def records(path: Location, *, inside_results: bool = False) -> Generator[RawRecord, None, None]:
    """Each record, undecoded. `inside_results` is for a dump of what `simple_evaluate` returns."""
    split_into_records = _inside_results if inside_results else _any_layout
    is_empty = True
    with open_input(path) as file:
        for record in split_into_records(file, path):
            is_empty = False
            yield record
    if is_empty:
        raise bad_file(path, "the file holds no samples")


def _any_layout(file: io.BufferedReader, path: Location) -> Iterator[RawRecord]:
    beginning = file.peek(_FIRST_BYTES)[:_FIRST_BYTES]
    if _BY_TASK.match(beginning):
        yield from _by_task(JsonStream(file, path))
    elif _ONE_RECORD_A_LINE.match(beginning):
        for line, content in lines(file, path):
            yield RawRecord(None, line, content)
    else:
        stream = JsonStream(file, path)
        for _ in stream.top_level_values():
            yield RawRecord(None, stream.line, stream.raw())


def _by_task(stream: JsonStream) -> Iterator[RawRecord]:
    for task in stream.members():
        for _ in stream.items():
            yield RawRecord(task, stream.line, stream.raw())


def _inside_results(file: io.BufferedReader, path: Location) -> Iterator[RawRecord]:
    stream = JsonStream(file, path)
    for name in stream.members():
        if name == "samples":
            yield from _by_task(stream)
        else:
            stream.raw()


def decode_strictly(decoder: "msgspec.json.Decoder[T]", content: bytes) -> T | None:
    """The fast way, which skips unwanted fields undecoded. None calls for `decode_leniently`."""
    try:
        return decoder.decode(content)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def decode_leniently(decoder: "msgspec.json.Decoder[T]", raw: RawRecord, path: Location) -> T:
    try:
        return decoder.decode(msgspec.json.encode(load_leniently(raw.content, path, raw.line)))
    except msgspec.ValidationError as error:
        raise bad_file(path, f"this is not an lm-eval sample ({error})", line=raw.line) from error
    except RecursionError:
        raise too_deep(path, raw.line) from None


_ANY_RECORD = msgspec.json.Decoder(dict[str, object])


def decode_whole(raw: RawRecord, path: Location) -> dict[str, object]:
    """Every field of a record, for the few cases where the fields are not known in advance."""
    return decode_strictly(_ANY_RECORD, raw.content) or decode_leniently(_ANY_RECORD, raw, path)


_NULL = msgspec.Raw(b"null")


class Record(msgspec.Struct, kw_only=True, gc=False):
    """The fields that we use. Prompts are most of a file's bytes, and stay undecoded."""

    doc: dict[str, Any]
    filtered_resps: list[Any]
    doc_id: Annotated[int, msgspec.Meta(ge=0, lt=1 << 62)] | None = None
    target: Any = None
    filter: str | None = None
    prompt_hash: str | None = None
    arguments: msgspec.Raw = _NULL
    resps: msgspec.Raw = _NULL


_N_FIELDS = len(Record.__struct_fields__)


@cache
def record_decoder(metrics: tuple[str, ...]) -> "msgspec.json.Decoder[Record]":
    """A decoder whose records also hold these metrics' scores, for `scores_of`."""
    names = {f"score_{index}": metric for index, metric in enumerate(metrics)}
    fields: list[Any] = [(name, Any, None) for name in names]
    scored = msgspec.defstruct("Record", fields, bases=(Record,), rename=names, kw_only=True)
    return msgspec.json.Decoder(scored, strict=False)  # pandas may write doc_id 3 as 3.0.


def scores_of(record: Record) -> tuple[object, ...]:
    """In the order of the metrics that its decoder was made for."""
    return msgspec.structs.astuple(record)[_N_FIELDS:]
