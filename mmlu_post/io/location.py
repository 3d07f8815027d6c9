"""Where a file or folder lies: a path on disk, or in one of fsspec's file systems."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any

from mmlu_post.io.compression import SUFFIX, Squeezed
from mmlu_post.io.download import Progress


@dataclass(frozen=True)
class Location:
    path: PurePath
    system: Any = None  # None for the disk.
    prefix: str = ""  # Goes before the path in messages, and so holds no credential.

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def plain_name(self) -> str:
        """Without the ending that compression adds."""
        return SUFFIX.sub("", self.path.name)

    @property
    def is_on_disk(self) -> bool:
        return self.system is None

    @property
    def folder_name(self) -> str:
        """What a folder is called, even if its path is "."."""
        return Path(self.path).absolute().name if self.is_on_disk else self.name

    @property
    def parent(self) -> "Location":
        return self.at(self.path.parent)

    def at(self, path: PurePath) -> "Location":
        return Location(path, self.system, self.prefix)

    def under(self, root: "Location") -> str:
        """The path from `root` on, or nothing if it lies elsewhere."""
        inside = self.path.is_relative_to(root.path)
        return self.path.relative_to(root.path).as_posix() if inside else ""

    def kind(self) -> str:
        """One of file, directory, other and absent."""
        if self.is_on_disk:
            tests = {"file": os.path.isfile, "directory": os.path.isdir, "other": os.path.exists}
        else:
            tests = {"file": self.system.isfile, "directory": self.system.isdir}
        for kind, test in tests.items():
            if test(self.path.as_posix()):
                return kind
        return "absent"

    def size(self) -> int:
        """In bytes; 0 if the file cannot be read, which reading it will then explain."""
        measure = os.path.getsize if self.is_on_disk else self.system.size
        return measure(self.path.as_posix()) if self.kind() == "file" else 0

    def open(self) -> IO[bytes]:
        path = self.path.as_posix()
        return open(path, "rb", buffering=0) if self.is_on_disk else self.system.open(path)

    def children(self) -> list["Location"]:
        """In a fixed order, with links last, so that a run is found under its own path."""
        folder = self.path.as_posix()
        listing = os.listdir(folder) if self.is_on_disk else self.system.ls(folder)
        paths = sorted(self.path / PurePath(entry).name for entry in listing)
        if self.is_on_disk:
            paths.sort(key=os.path.islink)
        return [self.at(path) for path in paths]

    def __str__(self) -> str:
        return f"{self.prefix}{self.path}"


def in_memory(root: PurePath, files: dict[PurePath, Squeezed], prefix: str = "") -> Location:
    from mmlu_post.io.held import Held  # fsspec is slow to import, and the disk does without.

    return Location(root, Held(files), prefix)


def walk(folder: Location, enter: Callable[[Location], list[Location]]) -> Iterator[Location]:
    """The files among what `enter` gives for each folder. A link is followed once, and never up."""
    visited = set()

    def files(place: Location, parent: Location) -> Iterator[Location]:
        kind = place.kind()
        if kind in ("file", "absent"):  # A pipe would block us.
            yield place
        elif kind == "directory":
            real = _real_path(place)
            leads_up = place is not parent and _real_path(parent).is_relative_to(real)
            if real not in visited and not leads_up:
                visited.add(real)
                for child in enter(place):
                    yield from files(child, place)

    return files(folder, folder)


def _real_path(place: Location) -> PurePath:
    return Path(place.path).resolve() if place.is_on_disk else place.path


def fetch(files: list[Location], progress: Progress | None = None) -> None:
    """Get ready to read these files whole, one file system after another."""
    waiting = [file for file in files if not file.is_on_disk]
    while waiting:
        # Two systems that fsspec calls equal still each hold their own files.
        system = waiting[0].system
        system.fetch([file.path for file in waiting if file.system is system], progress)
        waiting = [file for file in waiting if file.system is not system]
