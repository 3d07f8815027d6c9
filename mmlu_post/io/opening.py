"""Open an input file however it was saved: compressed, with a byte-order mark, in UTF-16."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from mmlu_post.errors import bad_file
from mmlu_post.io.compression import MIB, Chunks, decompressed
from mmlu_post.io.location import Location

MAX_RECORD_BYTES = 64 * MIB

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


def _transcode(file: IO[bytes], encoding: str) -> Iterator[bytes]:
    chunks = iter(lambda: file.read(1 << 16), b"")
    return (text.encode() for text in codecs.iterdecode(chunks, encoding))


@contextmanager
def open_input(path: Location, *, buffer_size: int = MIB // 4) -> Iterator[io.BufferedReader]:
    """A file's content, with text in UTF-8. Failures to read it become our own errors."""
    try:
        file: Any = path.open()
        with io.BufferedReader(file, buffer_size) as raw:
            file = decompressed(raw, path)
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
                file = io.BufferedReader(Chunks(_transcode(file, encoding)))
            yield file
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
