"""Open an input file however it was saved: gzipped, with a byte-order mark, in UTF-16."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from mmlu_post.errors import bad_file
from mmlu_post.io.location import Location

MIB = 1 << 20
MAX_RECORD_BYTES = 64 * MIB
MAX_GZIP_BYTES = 8192 * MIB
MAX_GZIP_RATIO = 500  # Logs shrink some 20 to 40 times; deflate's own ceiling is about 1,030.
_RATIO_APPLIES_FROM = 32 * MIB

# UTF-32's little-endian mark starts with UTF-16's, so it goes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
LFS_POINTER = b"version https://git-lfs"


def detect_encoding(head: bytes) -> tuple[bytes, str]:
    """A file's byte-order mark, if it has one, and its encoding."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return mark, encoding
    if len(head) >= 4 and head[0] and not head[1] and head[2] and not head[3]:
        return b"", "utf-16-le"
    if len(head) >= 4 and not head[0] and head[1] and not head[2] and head[3]:
        return b"", "utf-16-be"
    return b"", "utf-8"


class _Chunks(io.RawIOBase):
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


def _gunzip(file: IO[bytes], path: Location) -> Iterator[bytes]:
    expanded = 0
    with gzip.GzipFile(fileobj=file) as archive:
        while chunk := archive.read(1 << 16):
            expanded += len(chunk)
            ratio_limit = max(_RATIO_APPLIES_FROM, MAX_GZIP_RATIO * file.tell())
            if expanded > min(MAX_GZIP_BYTES, ratio_limit):
                raise bad_file(
                    path,
                    f"it expands beyond the limit for gzip files ({MAX_GZIP_RATIO} times their "
                    f"size, or {MAX_GZIP_BYTES >> 30} GiB)",
                    "If it is a real log, unpack it first.",
                )
            yield chunk


def _transcode(file: IO[bytes], encoding: str) -> Iterator[bytes]:
    chunks = iter(lambda: file.read(1 << 16), b"")
    return (text.encode() for text in codecs.iterdecode(chunks, encoding))


@contextmanager
def open_input(path: Location, *, buffer_size: int = MIB // 4) -> Iterator[io.BufferedReader]:
    """A file's content, with text in UTF-8. Failures to read it become our own errors."""
    try:
        file: Any = path.open()
        with io.BufferedReader(file, buffer_size) as raw:
            file = raw
            if file.peek(2).startswith(b"\x1f\x8b"):
                file = io.BufferedReader(_Chunks(_gunzip(raw, path)))
            head = file.peek(32)[:32]
            if not head:
                fix = "If it is still being written, wait. Otherwise copy it again or remove it."
                raise bad_file(path, "the file is empty", fix)
            if head.startswith(LFS_POINTER):
                raise bad_file(
                    path,
                    "this is a Git LFS pointer, not the file itself",
                    "Run `git lfs pull` in that repository.",
                )
            mark, encoding = detect_encoding(head)
            file.read(len(mark))
            if encoding != "utf-8":
                file = io.BufferedReader(_Chunks(_transcode(file, encoding)))
            yield file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise bad_file(path, "the gzip data is damaged or cut short") from error
    except UnicodeError as error:
        raise bad_file(path, "the text is damaged or cut short") from error
    except OSError as error:
        fix = "Check the path, its permissions and where any link leads."
        raise bad_file(path, f"it cannot be read ({error.strerror})", fix) from error


def decode_text(content: bytes) -> tuple[str, bool]:
    """Text from UTF-8 or, failing that, from Windows-1252; and whether it came to that."""
    try:
        return content.decode(), False
    except UnicodeDecodeError:
        return content.decode("cp1252", errors="replace"), True
