"""Files in a bucket, on the Hub or behind a URL, through fsspec. Only what is read is fetched."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.pool import ThreadPool
from pathlib import PurePath, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

import fsspec
from fsspec.spec import AbstractBufferedFile

from mmlu_post.errors import InputError, bad_file
from mmlu_post.io.compression import MAX_EXPANDED_BYTES, MIB, Squeezed
from mmlu_post.io.download import Progress, causes
from mmlu_post.io.held import Held
from mmlu_post.io.location import Location, in_memory

_EXTRAS = {"s3": "s3", "s3a": "s3", "gs": "gcs", "gcs": "gcs", "http": "http", "https": "http"}
SILENCE = 30  # Seconds.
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
        if scheme in _EXTRAS:
            fix = f"Run pip install 'mmlu-post[{_EXTRAS[scheme]}]'."
        else:
            fix = f"Install fsspec's back end for {scheme}://."
        raise bad_file(shown, f"reading {scheme}:// takes another package", fix) from error


def _downloaded(url: str, shown: str, progress: Progress | None) -> Location:
    """A server lists no folders, and a signed URL allows a single request."""
    content = io.BytesIO()

    def on_chunk(size: int | None, value: int, **_: object) -> None:
        if value > _LARGEST_FILE:
            raise _too_large(shown)
        if progress and size:
            progress(value, size)

    from aiohttp import ClientTimeout

    # By default it would wait 300 seconds in all, whether the server is silent or sending.
    timeout = ClientTimeout(total=None, sock_connect=SILENCE, sock_read=SILENCE)
    client = {"trust_env": True, "timeout": timeout}
    system = fsspec.filesystem("http", encoded="%" in url, client_kwargs=client)
    system.get_file(url, content, callback=fsspec.callbacks.Callback(hooks={"chunk": on_chunk}))
    address = urlsplit(shown)
    path = PurePosixPath(address.netloc, unquote(address.path).lstrip("/"))
    return in_memory(path, {path: Squeezed.of([content.getvalue()])}, f"{address.scheme}://")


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
        entries = list(system.find(root, detail=True).values())
    else:  # Its neighbours may hold the rest of its run.
        entries = [about]
        with suppress(PermissionError):  # A bucket may let a file be read, and nothing be listed.
            entries += system.ls(root.rpartition("/")[0], detail=True)
    files = {
        PurePosixPath(entry["name"]): entry["size"] for entry in entries if entry["type"] == "file"
    }
    bucket = _Bucket({}, files, system, f"{scheme}://")
    return Location(PurePosixPath(about["name"]), bucket, bucket.prefix)


class _Bucket(Held):
    """Listed once. A file is held if it is read whole, and else read in blocks."""

    def __init__(
        self, files: dict[PurePath, Squeezed], sizes: dict[Any, int], origin: Any, prefix: str
    ) -> None:
        super().__init__(files, sizes)
        self.origin = origin
        self.prefix = prefix

    def _open(self, path: str, **_: object) -> Any:
        if path.endswith(".parquet"):  # It is read from its end.
            self.fetch([PurePath(path)], None)
        if PurePath(path) in self.files:
            return super()._open(path)
        return AbstractBufferedFile(self, path, block_size=_GLANCE)

    def cat_file(self, path: str, start: int, end: int) -> bytes:
        size = self.size(path)
        part = {} if start == 0 and end >= size else {"start": start, "end": min(end, size)}
        with _explaining(self.prefix + path):
            data = bytes(self.origin.cat_file(path, **part))
        if len(data) != min(end, size) - start:
            raise bad_file(self.prefix + path, "the transfer was cut short", "Try again.")
        return data

    def fetch(self, paths: list[PurePath], progress: Progress | None) -> None:
        def get(path: PurePath) -> None:
            if self.sizes[path] > _LARGEST_FILE:
                raise _too_large(f"{self.prefix}{path}")
            self.files[path] = Squeezed.of([self.cat_file(path.as_posix(), 0, self.sizes[path])])

        wanted = [path for path in dict.fromkeys(paths) if path not in self.files]
        # Its threads are daemons, so a stalled transfer cannot keep us from exiting.
        with ThreadPool(_AT_ONCE) as pool:
            for done, _ in enumerate(pool.imap_unordered(get, wanted), 1):
                if progress:
                    progress(done, len(wanted))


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
        problem, fix = _problem_and_fix(error)
        raise bad_file(shown, problem, fix) from None


def _http_status(error: BaseException) -> object:
    """aiohttp keeps it on the error, and the other libraries on the error's response."""
    response = getattr(error, "response", None)
    return getattr(error, "status", None) or getattr(response, "status_code", None)


def _problem_and_fix(error: Exception) -> tuple[str, str]:
    chain = list(causes(error))
    statuses = {_http_status(cause) for cause in chain}
    names = " ".join(type(cause).__name__ for cause in chain)
    if "OfflineMode" in names:
        return "HF_HUB_OFFLINE is set", "Unset it, or download the run and name its folder."
    if "Timeout" in names:
        return "the server stayed silent for too long", "Check the address, and try again."
    if failed := [status for status in statuses if isinstance(status, int) and status >= 500]:
        return f"the server answered {failed[0]}", "Try again later."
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
