"""Walk a folder and recognise logs, by their names where those tell, else by their content."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import PurePath
from typing import NamedTuple

from mmlu_post.errors import InputError, bad_file
from mmlu_post.io.archives import as_folder, is_archive, is_named_as_archive
from mmlu_post.io.location import Location, walk
from mmlu_post.io.opening import open_input

# Passed over if the original is there too.
_COPY = re.compile(r"(?P<original>.+)(?:\.(?:gz|zstd?|xz|bz2|bak|orig)|~)")
# lm-eval names the folder of ./model ".__model". A file that macOS adds starts with "._".
_HIDDEN = re.compile(r"\._[^_]|\.(?!.*__)")
_RESULTS_NAME = re.compile(r"results_[\dT.-]+\.json")
_LIKE_A_LOG = re.compile(r"^(?:samples|results)[_.].*\.(?:jsonl?|7z|rar|lz4|br)\b|\.(?:7z|rar)$")
_WHOLE_BYTES = 2 << 20
_FIRST_BYTES = 1 << 16
_SKIPPED_FOLDERS = {"__pycache__", "__MACOSX", "node_modules", "site-packages", "wandb"}
_SKIPPED_SUFFIXES = {
    *(".safetensors", ".bin", ".pt", ".pth", ".ckpt", ".gguf", ".onnx", ".h5", ".npy", ".distcp"),
    *(".arrow", ".png", ".jpg", ".py", ".md", ".html", ".ipynb", ".yaml", ".csv", ".swp"),
}


class FileKind(NamedTuple):
    """How to know one kind of a format's files. All are patterns; names must match whole."""

    named: str = ""  # Such a file is taken without a look.
    json_holding: bytes = b""  # Of several kinds, the one that shows first in a file wins.
    # A log too damaged to recognise is still taken for one, so that reading it reports why.
    damaged_if_named: str = ""
    damaged_if_no_json: str = ""


@dataclass
class Listing:
    """The files at a location, by kind. Formats add what they learn, for the case of no run."""

    root: Location
    kinds: Sequence[FileKind]
    files: dict[FileKind, list[Location]] = field(default_factory=lambda: defaultdict(list))
    unreadable: dict[Location, InputError] = field(default_factory=dict)
    # Of those, the results files that may be of the very run that is wanted.
    crucial: list[Location] = field(default_factory=list)
    every_file: list[Location] = field(default_factory=list)
    archives: list[Location] = field(default_factory=list)  # Not yet opened.
    unknown: list[Location] = field(default_factory=list)  # Named like logs, but of no kind.
    hidden: list[Location] = field(default_factory=list)  # Folders of results, not looked into.

    @cached_property
    def is_one_file(self) -> bool:
        return self.root.kind() == "file"

    def beside(self) -> "Listing":
        """What the folder of the one file holds."""
        return scan(self.root.parent, self.kinds, deep=False)


def scan(root: Location, kinds: Sequence[FileKind], *, deep: bool = True) -> Listing:
    if root.kind() == "file" and is_archive(root):
        root = as_folder(root, _is_worth_holding)
    listing = Listing(root, kinds)
    _add_files(listing, root, deep=deep)
    return listing


def open_archives(listing: Listing) -> None:
    """Add what the folder's archives hold. Archives inside those stay shut."""
    archives = listing.archives
    listing.archives = []
    for archive in archives:
        try:
            _add_files(listing, as_folder(archive, _is_worth_holding), deep=True)
        except InputError as error:
            listing.unreadable[archive] = error


def _add_files(listing: Listing, top: Location, *, deep: bool) -> None:
    for file in walk(top, partial(_enter, listing, deep=deep)):
        if is_named_as_archive(file):
            listing.archives.append(file)
            continue
        listing.every_file.append(file)
        if kind := _recognise(file, listing):
            listing.files[kind].append(file)
            listing.unreadable.pop(file, None)


def _enter(listing: Listing, folder: Location, *, deep: bool) -> list[Location]:
    """The children of a folder that the walk goes on to."""
    if not deep and folder is not listing.root:
        return []
    try:
        children = folder.children()
    except OSError as error:
        listing.unreadable[folder] = bad_file(folder, f"it cannot be listed ({error.strerror})")
        return []
    kept = _worth_a_look({child.name for child in children})
    skipped = [child for child in children if child.name not in kept]
    with suppress(OSError):
        listing.hidden += [child for child in skipped if _is_folder_of_results(child)]
    return [child for child in children if child.name in kept]


def _is_folder_of_results(location: Location) -> bool:
    if location.kind() != "directory":
        return False
    return any(_RESULTS_NAME.fullmatch(child.name) for child in location.children())


def _worth_a_look(names: set[str]) -> set[str]:
    kept = set()
    for name in names - _SKIPPED_FOLDERS:
        copy = _COPY.fullmatch(name)
        is_spare_copy = copy is not None and copy["original"] in names
        if not is_spare_copy and not _HIDDEN.match(name):
            kept.add(name)
    return kept


def _is_worth_holding(member: PurePath) -> bool:
    is_visible = _worth_a_look(set(member.parts)) == set(member.parts)
    return is_visible and (member.suffix == ".csv" or member.suffix not in _SKIPPED_SUFFIXES)


class _Content(NamedTuple):
    """What a look into a file shows."""

    is_json: bool
    kind: FileKind | None = None


def _recognise(file: Location, listing: Listing) -> FileKind | None:
    name = file.plain_name
    for kind in listing.kinds:
        if re.fullmatch(kind.named, name):
            return kind
    if PurePath(name).suffix in _SKIPPED_SUFFIXES:
        return None
    try:
        content = _look_into(file, listing)
    except InputError as error:
        content = _Content(is_json=False)
        if ".json" in name or listing.is_one_file:
            listing.unreadable[file] = error
    if content.kind:
        return content.kind
    if damaged_kind := _kind_if_damaged(name, listing.kinds, is_json=content.is_json):
        return damaged_kind
    if _LIKE_A_LOG.search(name):
        listing.unknown.append(file)
    return None


def _look_into(file: Location, listing: Listing) -> _Content:
    with open_input(file, buffer_size=_FIRST_BYTES) as opened:
        beginning = opened.read(_FIRST_BYTES)
        if not beginning.lstrip().startswith((b"{", b"[")):
            return _Content(is_json=False)
        kind = _first_shown(beginning, listing.kinds)
        # What tells may come late, but a large file is more likely a tokenizer or a data set.
        if not kind and (listing.is_one_file or file.size() <= _WHOLE_BYTES):
            kind = _first_shown(beginning + opened.read(_WHOLE_BYTES), listing.kinds)
    return _Content(is_json=True, kind=kind)


def _first_shown(content: bytes, kinds: Sequence[FileKind]) -> FileKind | None:
    by_position = {}
    for kind in kinds:
        if kind.json_holding and (match := re.search(kind.json_holding, content)):
            by_position[match.start()] = kind
    return by_position[min(by_position)] if by_position else None


def _kind_if_damaged(name: str, kinds: Sequence[FileKind], *, is_json: bool) -> FileKind | None:
    for kind in kinds:
        if re.fullmatch(kind.damaged_if_named, name):
            return kind
        if not is_json and re.fullmatch(kind.damaged_if_no_json, name):
            return kind
    return None
