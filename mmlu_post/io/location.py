"""Where a file or folder lies. Readers know no more of it than this, so any store will do."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Literal, Protocol

from mmlu_post.io.compression import SUFFIX
from mmlu_post.io.download import Progress

_log = logging.getLogger(__name__)

Entry = Literal["file", "folder", "broken link", "special", "absent"]
# Given the names in a folder, those that are worth a look.
NameFilter = Callable[[set[str]], set[str]]


class Store(Protocol):
    """A tree of files. It must pickle, and raise `OSError` for what it cannot read."""

    def entry(self, path: PurePath) -> Entry: ...
    def size(self, path: PurePath) -> int: ...
    def open(self, path: PurePath) -> IO[bytes]: ...

    def walk(self, folder: PurePath, keep: NameFilter, *, deep: bool) -> Iterator[PurePath]:
        """The files under a folder, in a fixed order."""

    def fetch(self, paths: Sequence[PurePath], progress: Progress | None) -> None:
        """Get ready to read these files whole, in this process or in a forked one."""

    def folder_name(self, folder: PurePath) -> str:
        """What a folder is called, even if its path is "."."""

    def describe(self, path: PurePath) -> str:
        """For messages, so without any credential."""


@dataclass(frozen=True)
class Disk:
    def entry(self, path: PurePath) -> Entry:
        if not os.path.exists(path):
            return "broken link" if os.path.islink(path) else "absent"
        return "folder" if os.path.isdir(path) else "file" if os.path.isfile(path) else "special"

    def size(self, path: PurePath) -> int:
        return os.path.getsize(path)

    def open(self, path: PurePath) -> IO[bytes]:
        return open(path, "rb", buffering=0)

    def walk(self, folder: PurePath, keep: NameFilter, *, deep: bool) -> Iterator[PurePath]:
        return _walk(Path(folder), keep, set(), deep=deep)

    def fetch(self, paths: Sequence[PurePath], progress: Progress | None) -> None:
        """They are here already."""

    def folder_name(self, folder: PurePath) -> str:
        return Path(folder).absolute().name

    def describe(self, path: PurePath) -> str:
        return str(path)


def _walk(
    folder: Path, keep: NameFilter, visited: set[tuple[int, int]], *, deep: bool
) -> Iterator[Path]:
    """Links are followed, but no folder is entered twice."""
    try:
        status = folder.stat()
        if (status.st_dev, status.st_ino) in visited:
            return
        visited.add((status.st_dev, status.st_ino))
        with os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
    except OSError as error:
        _log.warning("Skipped %s: %s.", folder, error.strerror)
        return
    # Real folders go before links, so that a run is found under its own path.
    for name in sorted(keep(set(entries)), key=lambda name: (entries[name].is_symlink(), name)):
        path = folder / name
        if os.path.isdir(path):
            leads_up = path.is_symlink() and folder.resolve().is_relative_to(path.resolve())
            if deep and not leads_up:
                yield from _walk(path, keep, visited, deep=deep)
        elif os.path.isfile(path) or not os.path.exists(path):  # A pipe would block us.
            yield path


@dataclass(frozen=True)
class Location:
    path: PurePath
    store: Store = Disk()

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def plain_name(self) -> str:
        """Without the ending that compression adds."""
        return SUFFIX.sub("", self.path.name)

    @property
    def folder_name(self) -> str:
        return self.store.folder_name(self.path)

    @property
    def parent(self) -> "Location":
        return Location(self.path.parent, self.store)

    def with_name(self, name: str) -> "Location":
        return Location(self.path.with_name(name), self.store)

    def under(self, root: "Location") -> str:
        """The path from `root` on, or nothing if it lies elsewhere."""
        inside = self.path.is_relative_to(root.path)
        return self.path.relative_to(root.path).as_posix() if inside else ""

    def entry(self) -> Entry:
        return self.store.entry(self.path)

    def size(self) -> int:
        """In bytes; 0 if the file cannot be read, which reading it will then explain."""
        try:
            return self.store.size(self.path)
        except OSError:
            return 0

    def open(self) -> IO[bytes]:
        return self.store.open(self.path)

    def walk(self, keep: NameFilter, *, deep: bool) -> Iterator["Location"]:
        return (Location(path, self.store) for path in self.store.walk(self.path, keep, deep=deep))

    def __str__(self) -> str:
        return self.store.describe(self.path)


def fetch(files: Iterable[Location], progress: Progress | None = None) -> None:
    by_store: dict[Store, list[PurePath]] = {}
    for file in files:
        by_store.setdefault(file.store, []).append(file.path)
    for store, paths in by_store.items():
        store.fetch(paths, progress)
