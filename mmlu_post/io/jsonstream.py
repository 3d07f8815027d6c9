"""Walk a JSON file of any size and layout, holding one value at a time."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgspec

from mmlu_post.errors import COPY_AGAIN, InputError, bad_file
from mmlu_post.io.compression import MIB
from mmlu_post.io.location import Location
from mmlu_post.io.opening import MAX_RECORD_BYTES, decode_text, open_input

_NOT_SPACE = re.compile(r"[^ \t\r\n\ufeff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_DECODER = json.JSONDecoder(strict=False)
# Strict JSON has no NaN, so it is kept as the string that later lm-eval versions write.
_LENIENT_DECODER = json.JSONDecoder(strict=False, parse_constant=str)


def too_large(path: Location, line: int) -> InputError:
    problem = f"the record is larger than the limit of {MAX_RECORD_BYTES // MIB} MiB"
    return bad_file(path, problem, line=line)


def too_deep(path: Location, line: int) -> InputError:
    return bad_file(path, "the record is nested beyond the limit of about 1,000 levels", line=line)


def _ends_early(error: json.JSONDecodeError) -> bool:
    # The slack covers a literal or an escape that is cut in the middle.
    near_end = error.pos >= len(error.doc.rstrip()) - 10 and error.msg != "Extra data"
    return near_end or error.msg.startswith("Unterminated")


def _malformed(path: Location, line: int, problem: str, *, cut_short: bool) -> InputError:
    if cut_short:
        fix = f"If lm-eval is still writing it, wait; if not, it was interrupted. {COPY_AGAIN}"
        return bad_file(path, "the record is cut short", fix, line)
    return bad_file(path, f"this is not valid JSON ({problem})", line=line)


def load_leniently(content: bytes, path: Location, line: int) -> Any:
    """Parse what Python may have written but strict JSON forbids, or say what is wrong."""
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        return msgspec.json.decode(content)
    text, _ = decode_text(content)
    text = text.strip("\ufeff \t\r\n")
    try:
        value = _LENIENT_DECODER.decode(text)
        if _ESCAPED_SURROGATE.search(text):  # Half an emoji cannot be written to any file.
            whole = json.dumps(value, ensure_ascii=False).encode(errors="replace")
            value = _LENIENT_DECODER.decode(whole.decode())
    except json.JSONDecodeError as error:
        raise _malformed(path, line, error.msg, cut_short=_ends_early(error)) from error
    except ValueError as error:
        raise _malformed(path, line, "a number is too long", cut_short=False) from error
    except RecursionError:
        raise too_deep(path, line) from None
    return value


def lines(file: io.BufferedReader, path: Location) -> Iterator[tuple[int, bytes]]:
    """The non-blank lines with their numbers. Only LF ends one: U+2028 stands raw in logs."""
    number = 0
    while line := file.readline(MAX_RECORD_BYTES):
        number += 1
        if len(line) == MAX_RECORD_BYTES:
            raise too_large(path, number)
        if not line.isspace():
            yield number, line


class JsonStream:
    """A cursor. `members` and `items` stop on each value's line; the caller must consume it."""

    def __init__(self, file: io.BufferedReader, path: Location) -> None:
        self._file = io.TextIOWrapper(file, encoding="utf-8", errors="surrogateescape")
        self._path = path
        self._text = ""
        self._position = 0
        self.line = 1

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while not (match := _NOT_SPACE.search(self._text, self._position)):
            self._advance(len(self._text))
            if not self._read_more():
                return ""
        self._advance(match.start())
        return match[0]

    def raw(self) -> bytes:
        """The next value, as it stands in the file."""
        self.peek()
        while (end := self._end_of_value()) is None:
            pass
        text = self._text[self._position : end]
        self._advance(end)
        return text.encode(errors="surrogateescape")

    def value(self) -> Any:
        self.peek()
        line = self.line
        return load_leniently(self.raw(), self._path, line)

    def items(self) -> Iterator[None]:
        return self._entries("[", "]")

    def top_level_values(self) -> Iterator[None]:
        """Stops before each value of a file that lists them one after another, or in arrays."""
        while opening := self.peek():
            if opening == "[":
                yield from self.items()
            else:
                yield

    def members(self) -> Iterator[str]:
        for _ in self._entries("{", "}"):
            name = str(self.value())
            self._take(":")
            yield name

    def _entries(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._take(",")
        self._take(closing)

    def _take(self, expected: str) -> None:
        character = self.peek()
        if character != expected:
            raise _malformed(
                self._path, self.line, f"expected '{expected}'", cut_short=not character
            )
        self._position += 1

    def _advance(self, position: int) -> None:
        self.line += self._text.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        n_unread = len(self._text) - self._position
        if n_unread >= MAX_RECORD_BYTES:
            raise too_large(self._path, self.line)
        more = self._file.read(min(max(n_unread, 1 << 18), MAX_RECORD_BYTES - n_unread))
        if more:
            self._text = self._text[self._position :] + more
            self._position = 0
        return bool(more)

    def _end_of_value(self) -> int | None:
        """None if more of the file had to be read first."""
        try:
            _, end = _DECODER.raw_decode(self._text, self._position)
        except json.JSONDecodeError as error:
            cut_short = _ends_early(error)
            if cut_short and self._read_more():
                return None
            line = self.line + self._text.count("\n", self._position, error.pos)
            raise _malformed(self._path, line, error.msg, cut_short=cut_short) from error
        except ValueError as error:
            problem = "a number is too long"
            raise _malformed(self._path, self.line, problem, cut_short=False) from error
        except RecursionError:
            raise too_deep(self._path, self.line) from None
        # A number at the end of what was read, such as "1." or "1e-", may go on after it.
        if end > len(self._text) - 3 and self._read_more():
            return None
        return end


@contextmanager
def open_json(path: Location) -> Iterator[JsonStream]:
    with open_input(path) as file:
        yield JsonStream(file, path)
