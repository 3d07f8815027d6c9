"""MMLU-Redux from the Hugging Face Hub's cache, downloaded first if need be."""

import logging
import os
import queue
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from mmlu_post.errors import InputError, LabelsUnavailableError
from mmlu_post.labels.label import REDUX_REPOSITORY, REDUX_REVISION, Labels
from mmlu_post.labels.parse import parse_labels
from mmlu_post.model.subjects import SIZES

_log = logging.getLogger(__name__)

Progress = Callable[[int, int], None]  # Files done, and files in all.

# The client retries a refusal for 23 s and a rate limit for 20 minutes, so we set the deadlines.
_PROBE_SECONDS = 5
_STALL_SECONDS = 10  # With no file arriving. Most are under 100 kB.
_THREADS = 4
_FILES = {subject: f"{subject}/data-00000-of-00001.arrow" for subject in SIZES}
_WAYS_OUT = (
    "Try again later, or set HF_ENDPOINT to a mirror; or run `mmlu-post labels --export "
    "redux.parquet` where there is a network and pass --labels redux.parquet; or pass --no-labels."
)


def snapshot_folder() -> Path:
    # Only the constants: the client takes longer to import than the labels take to read.
    from huggingface_hub import constants

    repository = "datasets--" + REDUX_REPOSITORY.replace("/", "--")
    return Path(constants.HF_HUB_CACHE, repository, "snapshots", REDUX_REVISION)


def cached_redux_labels() -> Labels | None:
    """None unless the cache holds the whole pinned revision, undamaged."""
    if not _missing():
        with suppress(InputError):
            labels = parse_labels((snapshot_folder() / name, s) for s, name in _FILES.items())
            return labels if labels.official else None
    return None


def redux_labels(progress: Progress | None = None) -> Labels:
    if missing := _missing():
        _download(missing, progress, again=False)
    labels = cached_redux_labels()
    if labels is None:
        _log.warning("The cached copy of MMLU-Redux 2.0 is damaged.")
        _download(list(_FILES.values()), progress, again=True)
        labels = cached_redux_labels()
    if labels is None:
        raise _unavailable("what the Hub sent is not the pinned revision")
    return labels


def _missing() -> list[str]:
    folder = snapshot_folder()
    return [name for name in _FILES.values() if not os.path.isfile(folder / name)]


def _unavailable(reason: str) -> LabelsUnavailableError:
    return LabelsUnavailableError(f"MMLU-Redux 2.0 could not be had: {reason}.\n{_WAYS_OUT}")


def _download(names: Sequence[str], progress: Progress | None, *, again: bool) -> None:
    import huggingface_hub as hub
    from huggingface_hub.utils.tqdm import (
        are_progress_bars_disabled,
        disable_progress_bars,
        enable_progress_bars,
    )

    if hub.constants.HF_HUB_OFFLINE:
        raise _unavailable("the cache has no sound copy, and HF_HUB_OFFLINE is set")
    _log.warning("Downloading MMLU-Redux 2.0 (3 MB) into the Hugging Face cache.")
    url = hub.hf_hub_url(REDUX_REPOSITORY, names[0], repo_type="dataset", revision=REDUX_REVISION)
    fetch = partial(
        hub.hf_hub_download,
        REDUX_REPOSITORY,
        repo_type="dataset",
        revision=REDUX_REVISION,
        force_download=again,
    )
    had_bars = (
        not are_progress_bars_disabled() and hub.constants.HF_HUB_DISABLE_PROGRESS_BARS is None
    )
    if had_bars:
        disable_progress_bars()
    try:
        _run([partial(hub.get_hf_file_metadata, url, timeout=_PROBE_SECONDS)], _PROBE_SECONDS, None)
        _run([partial(fetch, name) for name in names], _STALL_SECONDS, progress)
    finally:
        if had_bars:
            enable_progress_bars()


def _run(jobs: Sequence[Callable[[], object]], patience: float, progress: Progress | None) -> None:
    """Run jobs on daemon threads, which can be left behind when one fails or all of them stall."""
    waiting = list(reversed(jobs))
    outcomes: queue.Queue[Exception | None] = queue.Queue()

    def work() -> None:
        while True:
            try:
                job = waiting.pop()
            except IndexError:
                return
            try:
                job()
                outcomes.put(None)
            except Exception as error:  # The client lets its HTTP library's own errors through.
                outcomes.put(error)

    for _ in range(min(_THREADS, len(jobs))):
        threading.Thread(target=work, daemon=True).start()
    try:
        for done in range(1, len(jobs) + 1):
            if error := outcomes.get(timeout=patience):
                raise _unavailable(_reason(error)) from error
            if progress:
                progress(done, len(jobs))
    except queue.Empty:
        raise _unavailable(f"the Hub sent no file for {patience} seconds") from None
    finally:
        waiting.clear()


def _reason(error: BaseException) -> str:
    """In our own words, since the client's may hold a mirror's credentials or a local path."""
    cause: BaseException | None = error
    while cause:
        if status := getattr(getattr(cause, "response", None), "status_code", None):
            return f"the Hub answered {status}" + (" (rate limit)" if status == 429 else "")
        cause = cause.__cause__
    if isinstance(error, OSError) and error.strerror:
        return f"the cache could not be written ({error.strerror}; HF_HOME moves it)"
    return f"the connection to the Hub failed ({type(error).__name__})"
