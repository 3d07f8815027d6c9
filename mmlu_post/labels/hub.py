"""MMLU-Redux from the Hugging Face Hub's cache, downloaded first if need be."""

import logging
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from mmlu_post.catalogue.subjects import SIZES
from mmlu_post.errors import InputError, LabelsUnavailableError, OutputError
from mmlu_post.io.atomic import content, replace_files, writing_in
from mmlu_post.io.download import Client, DownloadError, Progress
from mmlu_post.labels.label import REDUX_REPOSITORY, REDUX_REVISION, Labels
from mmlu_post.labels.parse import parse_labels

_log = logging.getLogger(__name__)


_LONGEST_WAIT = 86_400  # Seconds. Sockets and locks refuse what some people set to mean "forever".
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
    if _missing():
        return None
    folder = snapshot_folder()
    try:
        labels = parse_labels((folder / name, subject) for subject, name in _FILES.items())
    except InputError:
        return None
    return labels if labels.official else None


def redux_labels(progress: Progress | None = None) -> Labels:
    if missing := _missing():
        _download(missing, progress)
    labels = cached_redux_labels()
    if labels is None:
        _log.warning("The cached copy of MMLU-Redux 2.0 is damaged.")
        _download(list(_FILES.values()), progress)
        labels = cached_redux_labels()
    if labels is None:
        raise _unavailable("what the Hub sent is not the pinned revision")
    return labels


def _missing() -> list[str]:
    folder = snapshot_folder()
    return [name for name in _FILES.values() if not os.path.isfile(folder / name)]


def _unavailable(reason: str) -> LabelsUnavailableError:
    return LabelsUnavailableError(f"MMLU-Redux 2.0 could not be had: {reason}.\n{_WAYS_OUT}")


def _download(names: Sequence[str], progress: Progress | None) -> None:
    """Into the Hub client's own cache, but not by its download, which may need Xet's hosts."""
    import huggingface_hub as hub
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    if hub.constants.HF_HUB_OFFLINE:
        raise _unavailable("the cache has no sound copy, and HF_HUB_OFFLINE is set")
    _log.warning("Downloading MMLU-Redux 2.0 (3 MB) into the Hugging Face cache.")
    address = partial(
        hub.hf_hub_url, REDUX_REPOSITORY, repo_type="dataset", revision=REDUX_REVISION
    )
    patience = max(hub.constants.HF_HUB_ETAG_TIMEOUT, hub.constants.HF_HUB_DOWNLOAD_TIMEOUT)
    client = Client(
        hub.get_session(),
        anonymous=build_hf_headers(token=False),
        signed_in=build_hf_headers(token=None),
        timeout=min(patience, _LONGEST_WAIT),
    )
    try:
        contents = client.fetch_all([address(name) for name in names], progress)
    except DownloadError as error:
        raise _unavailable(str(error)) from error
    try:
        for name, data in zip(names, contents, strict=True):
            path = snapshot_folder() / name
            with writing_in(path.parent, create=True):
                replace_files(path.parent, {path.name: content(data)})
    except OutputError as error:
        why = getattr(error.__cause__, "strerror", None)
        raise _unavailable(f"the cache could not be written ({why}; HF_HOME moves it)") from error
