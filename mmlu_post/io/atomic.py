"""Write files so that they appear whole or not at all, whatever happens meanwhile."""

import os
import shutil
import sys
import tempfile
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from mmlu_post.errors import OutputError

Writer = Callable[[IO[bytes]], object]

_STAGING_PREFIX = ".mmlu-post-staging-"


def content(data: bytes | str) -> Writer:
    encoded = data if isinstance(data, bytes) else data.encode()
    return lambda file: file.write(encoded)


@contextmanager
def writing_in(folder: Path, *, create: bool = False) -> Iterator[None]:
    """Be the only mmlu-post that writes in a folder, and explain any failure to write there."""
    with _explained(folder, create=create), _lock(folder):
        yield


@contextmanager
def written_afterwards(path: Path, data: bytes) -> Iterator[None]:
    """Write a file aside now, and move it into place only if all else could be written too."""
    target = path.resolve()
    with _explained(target.parent, create=True):
        if target.is_dir():
            raise OutputError(f"{path} is a folder.\nChoose another name.")
        draft = target.with_name(f".mmlu-post-draft-{uuid.uuid4().hex}")
        try:
            _write_aside(draft, target, content(data))
            yield
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)


def write_file(path: Path, data: bytes) -> None:
    with written_afterwards(path, data):
        pass


@contextmanager
def _explained(folder: Path, *, create: bool) -> Iterator[None]:
    made: list[Path] = []
    try:
        if create:
            made = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
            folder.mkdir(parents=True, exist_ok=True)
        yield
    except BaseException as error:
        for path in made:
            with suppress(OSError):
                path.rmdir()
        if isinstance(error, OSError):
            raise OutputError(
                f"Cannot write in {folder}: {error.strerror or error}. What was there is intact.\n"
                "Free some space, check the permissions, or choose another place."
            ) from error
        raise


@contextmanager
def _lock(folder: Path) -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            # With the lock held, any staging folder is that of a process that was killed.
            for leftover in folder.glob(f"{_STAGING_PREFIX}*"):
                shutil.rmtree(leftover, ignore_errors=True)
        yield
    finally:
        os.close(descriptor)


def replace_files(folder: Path, writers: Mapping[str, Writer], stale: Collection[str] = ()) -> None:
    """Write every file aside, and only then move them into place, in order. Use in `writing_in`."""
    staging = Path(tempfile.mkdtemp(prefix=_STAGING_PREFIX, dir=folder))
    try:
        moves = {staging / str(index): folder / name for index, name in enumerate(writers)}
        for (draft, final), write in zip(moves.items(), writers.values(), strict=True):
            _write_aside(draft, final, write)
        for final in moves.values():
            final.parent.mkdir(exist_ok=True)
        try:
            _swap(moves, [folder / name for name in stale])
        except (KeyboardInterrupt, SystemExit):  # Stopping halfway would mix two reports.
            _swap(moves, [folder / name for name in stale])
            raise
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _write_aside(draft: Path, final: Path, write: Writer) -> None:
    with draft.open("wb") as file:
        write(file)
        file.flush()
        os.fsync(file.fileno())
    with suppress(OSError):
        shutil.copymode(final, draft)


def _swap(moves: Mapping[Path, Path], stale: Collection[Path]) -> None:
    for path in stale:
        path.unlink(missing_ok=True)
    for draft, final in moves.items():
        if draft.exists():
            os.replace(draft, final)
