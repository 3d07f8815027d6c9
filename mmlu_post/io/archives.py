"""A zip or tar archive as a folder. Nothing is written to disk, and links in it are not followed.

A compressed tar can only be read from its start, so an archive is read once, into squeezed copies.
"""

import io
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePath
from typing import IO, Any, NamedTuple

from mmlu_post.errors import InputError, bad_file
from mmlu_post.io.compression import DAMAGE, MIB, Expansion, Squeezed, decompressed
from mmlu_post.io.location import Location, fetch, in_memory
from mmlu_post.io.opening import open_input

MAX_MEMBERS = 100_000
MAX_HELD_BYTES = 1024 * MIB
_MAX_NAME = 1024
_NAME = re.compile(r".+\.(?:zip|tar|tgz|tbz2?|txz|tzst)", re.IGNORECASE)
_ZIP = b"PK\x03\x04"


class _Member(NamedTuple):
    name: str
    open: Callable[[], Any] | None  # None unless it is a plain file.


def is_named_as_archive(file: Location) -> bool:
    return _NAME.fullmatch(file.plain_name) is not None


def is_archive(file: Location) -> bool:
    try:
        with open_input(file) as opened:
            head = opened.read(512)
    except InputError:
        head = b""
    return is_named_as_archive(file) or head.startswith(_ZIP) or head[257:262] == b"ustar"


def as_folder(archive: Location, wanted: Callable[[PurePath], bool]) -> Location:
    """With the members that are `wanted`, under the archive's own path."""
    files: dict[PurePath, Squeezed] = {}
    held_bytes = 0
    with open_input(archive):  # For its messages on empty files and LFS pointers.
        pass
    fetch([archive])
    size = archive.size()
    expansion = Expansion(archive, "archive", lambda: size)
    try:
        for count, member in enumerate(_members(archive), 1):
            if count > MAX_MEMBERS or held_bytes > MAX_HELD_BYTES or len(member.name) > _MAX_NAME:
                raise _too_large(archive)
            parts = [part for part in re.split(r"[/\\]", member.name) if part.strip(".")]
            if member.open and parts and wanted(PurePath(*parts)):
                with member.open() as opened:
                    file = Squeezed.of(expansion.chunks(opened))
                files[archive.path.joinpath(*parts)] = file
                held_bytes += len(file.data)
    except (NotImplementedError, RuntimeError) as error:
        problem = "the archive is encrypted, or packed in a way that Python cannot read"
        raise bad_file(archive, problem, "Unpack it first.") from error
    except (zipfile.BadZipFile, tarfile.TarError, ValueError, OSError, *DAMAGE) as error:
        raise bad_file(archive, "the archive is damaged or cut short") from error
    return in_memory(archive.path, files, archive.prefix)


def _too_large(archive: Location) -> InputError:
    problem = (
        f"it is beyond the limits for archives ({MAX_MEMBERS:,} members, names of {_MAX_NAME:,} "
        f"characters, {MAX_HELD_BYTES // MIB:,} MiB in memory)"
    )
    return bad_file(archive, problem, "Unpack the run that you want.")


def _members(archive: Location) -> Iterator[_Member]:
    raw: Any = archive.open()
    with io.BufferedReader(raw) as file:
        if not file.peek(2).startswith(b"PK"):
            yield from _tar_members(decompressed(file, archive))
            return
        # A zip file is read out of order, which is slow in anything but a file on disk.
        seekable = file if isinstance(raw, io.FileIO) else io.BytesIO(file.read())
        with zipfile.ZipFile(seekable) as zipped:
            for info in zipped.infolist():
                yield _Member(info.filename, None if info.is_dir() else partial(zipped.open, info))


class _StrictHeader(tarfile.TarInfo):
    """By itself, tarfile takes a damaged or missing header for the end of the archive."""

    @classmethod
    def fromtarfile(cls, tar: tarfile.TarFile) -> Any:
        try:
            return super().fromtarfile(tar)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError("a header is damaged") from error


def _tar_members(file: IO[bytes]) -> Iterator[_Member]:
    with tarfile.open(fileobj=file, mode="r|", bufsize=1 << 16, tarinfo=_StrictHeader) as tar:
        for info in tar:
            yield _Member(info.name, partial(tar.extractfile, info) if info.isfile() else None)
    while file.read(MIB):  # The checksum of a compressed archive is at its very end.
        pass
