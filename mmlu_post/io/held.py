"""An fsspec file system for archives, downloads and objects in memory."""

import errno
from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePath
from typing import IO, Any

from fsspec import AbstractFileSystem

from mmlu_post.io.compression import Squeezed
from mmlu_post.io.download import Progress


class Held(AbstractFileSystem):  # type: ignore[misc]
    """Files in memory. Unlike fsspec's own, they stay squeezed, and go with their last user."""

    cachable = False

    def __init__(
        self, files: dict[PurePath, Squeezed], sizes: Mapping[Any, int] | None = None
    ) -> None:
        super().__init__()
        self.files = files
        self.sizes = sizes or {path: file.size for path, file in files.items()}
        self._folders: dict[PurePath, set[str]] = defaultdict(set)
        entries = {entry for path in self.sizes for entry in (path, *path.parents) if entry.name}
        for entry in entries:
            self._folders[entry.parent].add(entry.as_posix())

    def ls(self, path: str, detail: bool = False) -> list[Any]:
        return [self.info(name) if detail else name for name in self._folders[PurePath(path)]]

    def info(self, path: str) -> dict[str, Any]:
        if PurePath(path) in self._folders:
            return {"name": path, "type": "directory", "size": 0}
        if PurePath(path) not in self.sizes:
            raise FileNotFoundError(errno.ENOENT, "No such file")
        return {"name": path, "type": "file", "size": self.sizes[PurePath(path)]}

    def _open(self, path: str, **_: object) -> IO[bytes]:
        return self.files[PurePath(self.info(path)["name"])].open()

    def fetch(self, paths: list[PurePath], progress: Progress | None) -> None:
        """Get ready to read these files whole, in this process or in a forked one."""
