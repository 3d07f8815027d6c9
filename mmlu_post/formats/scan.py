"""Walk a folder and recognise logs by their content."""

import logging
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mmlu_post.errors import InputError
from mmlu_post.io.opening import open_input

_log = logging.getLogger(__name__)

STAMP = re.compile(r"(\d{4}-\d\d-\d\d)[T _](\d\d)[-:_](\d\d)[-:_](\d\d)(\.\d+)?")
STOCK_SAMPLES_NAME = re.compile(r"samples_(?P<task>.+)_\d{4}-\d\d-\d\dT[\d.-]+\.jsonl(\.gz)?")
AUDIT_TABLES = ("samples.parquet", "margins.parquet")

_COPY = re.compile(r"(.+)(?:\.gz|\.bak|\.orig|~)")  # Passed over if the original is there too.
_HEAD_BYTES = 1 << 16
_TELLING_FIELD = re.compile(
    rb'"(?:(?P<results>results|configs)"\s*:\s*\{'
    rb'|(?P<samples>doc_id|filtered_resps|gen_args_0)"\s*:'
    rb'|(?P<helm>request_states)"\s*:)'
)
_SKIPPED_FOLDERS = {"__pycache__", "__MACOSX", "node_modules", "site-packages", "wandb"}
_SKIPPED_SUFFIXES = {
    *(".safetensors", ".bin", ".pt", ".pth", ".ckpt", ".gguf", ".onnx", ".h5", ".npy", ".distcp"),
    *(".arrow", ".png", ".jpg", ".py", ".md", ".html", ".ipynb", ".yaml", ".csv", ".swp"),
}


@dataclass
class Found:
    results: list[Path] = field(default_factory=list)
    samples: list[Path] = field(default_factory=list)
    helm: list[Path] = field(default_factory=list)
    audits: list[Path] = field(default_factory=list)
    unreadable: dict[Path, InputError] = field(default_factory=dict)


def scan(root: Path, *, deep: bool = True) -> Found:
    found = Found()
    for path in _walk(root, set(), deep=deep):
        recognise(path, found)
    return found


def _walk(folder: Path, visited: set[tuple[int, int]], *, deep: bool) -> Iterator[Path]:
    """Files in a fixed order. Links are followed, but no folder is entered twice."""
    try:
        status = folder.stat()
        if (status.st_dev, status.st_ino) in visited:
            return
        visited.add((status.st_dev, status.st_ino))
        with os.scandir(folder) as listing:
            entries = sorted((e for e in listing if e.name[0] != "."), key=lambda e: e.name)
    except OSError as error:
        _log.warning("Skipped %s: %s.", folder, error.strerror)
        return
    names = {entry.name for entry in entries}
    entries = [e for e in entries if not (copy := _COPY.fullmatch(e.name)) or copy[1] not in names]
    # Real folders go before links, so that a run is found under its own path.
    for entry in sorted(entries, key=lambda e: e.is_symlink()):
        if os.path.isdir(entry):
            leads_up = entry.is_symlink() and folder.resolve().is_relative_to(Path(entry).resolve())
            if deep and entry.name not in _SKIPPED_FOLDERS and not leads_up:
                yield from _walk(Path(entry), visited, deep=deep)
        elif os.path.isfile(entry) or not os.path.exists(entry):  # A pipe would block us.
            yield Path(entry)


def recognise(path: Path, found: Found) -> None:
    if STOCK_SAMPLES_NAME.fullmatch(path.name):
        found.samples.append(path)
    elif path.suffix == ".parquet":
        found.audits.append(path)
    elif path.suffix not in _SKIPPED_SUFFIXES:
        try:
            with open_input(path, buffer_size=_HEAD_BYTES) as file:
                head = file.read(_HEAD_BYTES)
        except InputError as error:
            head = b""
            if ".json" in path.name:
                found.unreadable[path] = error
        is_json = head.lstrip()[:1] in (b"{", b"[")
        telling = _TELLING_FIELD.search(head) if is_json else None
        kind = telling.lastgroup if telling else _kind_by_name(path.name, is_json=is_json)
        if kind:
            getattr(found, kind).append(path)
            found.unreadable.pop(path, None)


def _kind_by_name(name: str, *, is_json: bool) -> str | None:
    """A log too damaged to recognise is still taken for one, so that reading it reports why."""
    if re.fullmatch(r"results(_\d{4}-.*)?\.json(\.gz)?", name):
        return "results"
    if name.startswith("scenario_state.json"):
        return "helm"
    return "samples" if not is_json and re.search(r"_mmlu_\w+\.jsonl", name) else None
