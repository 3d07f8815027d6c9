"""Stores that know all their files' names from the start."""

import errno
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import IO

from mmlu_post.io.compression import Squeezed
from mmlu_post.io.download import Progress
from mmlu_post.io.location import Entry, NameFilter


class Listing:
    """The tree that some files' paths make."""

    def __init__(self, sizes: Mapping[PurePath, int]) -> None:
        self._sizes = sizes
        self._names: dict[PurePath, set[str]] = defaultdict(set)
        for path in sizes:
            for entry in (path, *path.parents):
                if entry.name:
                    self._names[entry.parent].add(entry.name)

    def entry(self, path: PurePath) -> Entry:
        return "folder" if path in self._names else "file" if path in self._sizes else "absent"

    def size(self, path: PurePath) -> int:
        return self._sizes.get(path, 0)

    def walk(self, folder: PurePath, keep: NameFilter, *, deep: bool) -> Iterator[PurePath]:
        waiting = [folder]
        while waiting:
            path = waiting.pop()
            if path not in self._names:
                yield from [path] if path in self._sizes else []
            elif deep or path == folder:
                waiting += [path / name for name in sorted(keep(self._names[path]), reverse=True)]

    def folder_name(self, folder: PurePath) -> str:
        return folder.name


class InMemory(Listing):
    def __init__(self, files: Mapping[PurePath, Squeezed], prefix: str = "") -> None:
        """`prefix` goes before each path in messages."""
        super().__init__({path: file.size for path, file in files.items()})
        self._files, self._prefix = files, prefix

    def open(self, path: PurePath) -> IO[bytes]:
        if path not in self._files:
            raise FileNotFoundError(errno.ENOENT, "No such file")
        return self._files[path].open()

    def fetch(self, paths: Sequence[PurePath], progress: Progress | None) -> None:
        """They are here already."""

    def describe(self, path: PurePath) -> str:
        return f"{self._prefix}{path}"
