"""Files in a bucket, on the Hub or behind a URL, through fsspec. Only what is read is fetched."""

import errno
import io
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import PurePath, PurePosixPath
from typing import IO, Any
from urllib.parse import unquote, urlsplit

import fsspec

from mmlu_post.errors import InputError, bad_file
from mmlu_post.io.compression import MAX_EXPANDED_BYTES, MIB, Chunks, Squeezed
from mmlu_post.io.download import Progress, causes
from mmlu_post.io.location import Location
from mmlu_post.io.memory import InMemory, Listing

_EXTRAS = {"s3": "s3", "s3a": "s3", "gs": "gcs", "gcs": "gcs", "http": "http", "https": "http"}
_AT_ONCE = 8
_GLANCE = MIB // 8  # What is fetched of a file that is only looked into.
_LARGEST_FILE = MAX_EXPANDED_BYTES // 4


def remote(url: str, progress: Progress | None = None) -> Location:
    scheme = url.partition("://")[0].lower()
    # The rest of a URL may be a password or a signature, and goes nowhere but to its server.
    shown = re.sub(r"(?<=://)[^/]*@", "", re.split("[?#]", url)[0]).rstrip("/")
    try:
        with _explaining(shown):
            if scheme in ("http", "https"):
                return _downloaded(url, shown, progress)
            return _listed(url, scheme)
    except ImportError as error:
        extra = _EXTRAS.get(scheme)
        fix = (
            f"Run pip install 'mmlu-post[{extra}]'."
            if extra
            else f"Install fsspec's back end for {scheme}://."
        )
        raise bad_file(shown, f"reading {scheme}:// takes another package", fix) from error


def _downloaded(url: str, shown: str, progress: Progress | None) -> Location:
    """A server lists no folders, and a signed URL allows a single request."""
    content = io.BytesIO()

    def on_chunk(size: int | None, value: int, **_: object) -> None:
        if value > _LARGEST_FILE:
            raise _too_large(shown)
        if progress and size:
            progress(value, size)

    system = fsspec.filesystem("http", encoded="%" in url, client_kwargs={"trust_env": True})
    system.get_file(url, content, callback=fsspec.callbacks.Callback(hooks={"chunk": on_chunk}))
    address = urlsplit(shown)
    path = PurePosixPath(address.netloc, unquote(address.path).lstrip("/"))
    return Location(
        path, InMemory({path: Squeezed.of([content.getvalue()])}, f"{address.scheme}://")
    )


def _listed(url: str, scheme: str) -> Location:
    if scheme not in fsspec.available_protocols():
        raise InputError(
            f"{scheme}:// is no kind of address that we know.\nUse hf, s3, gs or https."
        )
    try:
        return _bucket(url, scheme)
    except Exception as error:
        if not any(type(cause).__name__ == "NoCredentialsError" for cause in causes(error)):
            raise
    return _bucket(url, scheme, anon=True)


def _bucket(url: str, scheme: str, **options: bool) -> Location:
    system, root = fsspec.core.url_to_fs(url, skip_instance_cache=True, **options)
    root = root.rstrip("/")
    about = system.info(root)
    if about["type"] == "directory":
        found = list(system.find(root, detail=True).values())
    else:  # Its neighbours may hold the rest of its run.
        found = [about, *system.ls(root.rpartition("/")[0], detail=True)]
    files = {PurePosixPath(one["name"]): one["size"] for one in found if one["type"] == "file"}
    return Location(PurePosixPath(about["name"]), _Bucket(system, scheme, files))


class _Bucket(Listing):
    def __init__(self, system: Any, scheme: str, sizes: dict[Any, int]) -> None:
        super().__init__(sizes)
        self._system, self._scheme = system, scheme
        self._fetched: dict[PurePath, Squeezed] = {}

    def open(self, path: PurePath) -> IO[bytes]:
        if self.entry(path) != "file":
            raise FileNotFoundError(errno.ENOENT, "No such file")
        if path.suffix == ".parquet":  # It is read from its end.
            self.fetch([path], None)
        fetched = self._fetched.get(path)
        return fetched.open() if fetched else _Glimpse(self._pieces(path))  # type: ignore[return-value]

    def _pieces(self, path: PurePath) -> Iterator[bytes]:
        """Ever larger ones, since most readers stop after the first."""
        start, size = 0, self.size(path)
        while start < size:
            end = min(size, start + max(_GLANCE, min(3 * start, 32 * MIB)))
            yield self._part(path, start, end)
            start = end

    def _part(self, path: PurePath, start: int, end: int) -> bytes:
        whole = (start, end) == (0, self.size(path))
        with _explaining(self.describe(path)):
            data = bytes(
                self._system.cat_file(str(path), **({} if whole else {"start": start, "end": end}))
            )
        if len(data) != end - start:
            raise bad_file(self.describe(path), "the transfer was cut short", "Try again.")
        return data

    def fetch(self, paths: Sequence[PurePath], progress: Progress | None) -> None:
        def get(path: PurePath) -> None:
            if self.size(path) > _LARGEST_FILE:
                raise _too_large(self.describe(path))
            self._fetched[path] = Squeezed.of([self._part(path, 0, self.size(path))])

        pool = ThreadPoolExecutor(_AT_ONCE)
        try:
            jobs = [
                pool.submit(get, path) for path in dict.fromkeys(paths) if path not in self._fetched
            ]
            for done, job in enumerate(as_completed(jobs), 1):
                job.result()
                if progress:
                    progress(done, len(jobs))
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            raise
        pool.shutdown()

    def describe(self, path: PurePath) -> str:
        return f"{self._scheme}://{path}"


class _Glimpse(Chunks):
    """Tells how far it has been read, which the limit on compressed files goes by."""

    _position = 0

    def readinto(self, buffer: Any) -> int:
        count = super().readinto(buffer)
        self._position += count
        return count

    def tell(self) -> int:
        return self._position


def _too_large(shown: str) -> InputError:
    problem = f"it is larger than the limit of {_LARGEST_FILE >> 30} GiB for one remote file"
    return bad_file(shown, problem, "Download it first.")


@contextmanager
def _explaining(shown: str) -> Iterator[None]:
    """In our own words, since a back end's may quote a credential. Each has errors of its own."""
    try:
        yield
    except (InputError, ImportError):
        raise
    except Exception as error:
        raise bad_file(shown, *_problem_and_fix(error)) from None


def _problem_and_fix(error: Exception) -> tuple[str, str]:
    chain = list(causes(error))
    statuses = {
        getattr(cause, "status", None)
        or getattr(getattr(cause, "response", None), "status_code", None)
        for cause in chain
    }
    names = " ".join(type(cause).__name__ for cause in chain)
    if statuses & {401, 403} or isinstance(error, PermissionError):
        return "access was refused", "Check your credentials, or whether a signed link has expired."
    if 429 in statuses:
        return "the server's rate limit was reached", "Try again later."
    if "Certificate" in names or "SSL" in names:
        return "the server's certificate is not trusted", "Name it in SSL_CERT_FILE."
    if re.search("Payload|Incomplete|RemoteProtocol|ChunkedEncoding", names):
        return "the transfer was cut short", "Try again."
    if 404 in statuses or (isinstance(error, FileNotFoundError) and "Connect" not in names):
        return "there is no such file or folder", "Check the address, and that you may read it."
    return f"it could not be fetched ({type(error).__name__})", "Check the address and the network."
