"""Read compressed data as a stream, within limits that no real log comes near."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

from mmlu_post.errors import bad_file

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MIB = 1 << 20
MAX_EXPANDED_BYTES = 8192 * MIB
MAX_RATIO = 500  # Logs shrink some 20 to 100 times.
_RATIO_APPLIES_FROM = 32 * MIB
_LARGEST_WINDOW = 28  # Bits. The decoder holds a whole window in memory.

SUFFIX = re.compile(r"\.(?:gz|zstd?|xz|bz2)$")
DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError, zstd.ZstdError)


def _unzstd(file: IO[bytes]) -> Any:
    return zstd.ZstdFile(
        file, options={zstd.DecompressionParameter.window_log_max: _LARGEST_WINDOW}
    )


class _Codec(NamedTuple):
    name: str
    magic: bytes  # A pattern for a file's first bytes.
    open: Callable[[IO[bytes]], Any]


_CODECS = (
    _Codec("gzip", rb"\x1f\x8b", lambda file: gzip.GzipFile(fileobj=file)),
    _Codec("zstd", rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", _unzstd),
    _Codec("xz", rb"\xfd7zXZ\x00", lzma.LZMAFile),
    _Codec("bzip2", rb"BZh[1-9](?:1AY&SY|\x17rE8P)", bz2.BZ2File),
)


class Chunks(io.RawIOBase):
    """An iterator of byte strings, as a file."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        count = min(len(buffer), len(self._rest))
        buffer[:count] = self._rest[:count]
        self._rest = self._rest[count:]
        return count


@dataclass
class Expansion:
    """Counts what one packed file expands to, and stops at the limits."""

    where: object
    kind: str
    packed_bytes: Callable[[], int]
    expanded: int = 0

    def chunks(self, file: IO[bytes]) -> Iterator[bytes]:
        while chunk := file.read(1 << 16):
            self.expanded += len(chunk)
            by_ratio = max(_RATIO_APPLIES_FROM, MAX_RATIO * self.packed_bytes())
            if self.expanded > min(MAX_EXPANDED_BYTES, by_ratio):
                raise bad_file(
                    self.where,
                    f"it expands beyond the limit for {self.kind} files ({MAX_RATIO} times their "
                    f"size, or {MAX_EXPANDED_BYTES >> 30} GiB)",
                    "If it is a real log, unpack it first.",
                )
            yield chunk


def decompressed(file: io.BufferedReader, where: object) -> io.BufferedReader:
    """The file itself, unless it is compressed."""
    for codec in _CODECS:
        if re.match(codec.magic, file.peek(10)):
            chunks = _expanded(codec.open(file), Expansion(where, codec.name, file.tell))
            return io.BufferedReader(Chunks(chunks), 1 << 16)
    return file


def _expanded(stream: IO[bytes], expansion: Expansion) -> Iterator[bytes]:
    try:
        yield from expansion.chunks(stream)
    except (*DAMAGE, OSError) as error:
        if getattr(error, "errno", None):  # The disk's fault; bzip2's own errors have no number.
            raise
        problem = f"the {expansion.kind} data is damaged or cut short"
        raise bad_file(expansion.where, problem) from error


@dataclass(frozen=True, repr=False)
class Squeezed:
    """A file held in memory, where a log takes a twentieth of its size."""

    data: bytes
    size: int

    @classmethod
    def of(cls, chunks: Iterator[bytes] | list[bytes]) -> "Squeezed":
        compressor = zstd.ZstdCompressor(level=1)
        parts = []
        size = 0
        for chunk in chunks:
            parts.append(compressor.compress(chunk))
            size += len(chunk)
        return cls(b"".join([*parts, compressor.flush()]), size)

    def open(self) -> IO[bytes]:
        opened: Any = zstd.ZstdFile(io.BytesIO(self.data))
        return opened  # type: ignore[no-any-return]
