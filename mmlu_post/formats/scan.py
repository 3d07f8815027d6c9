"""Walk a folder and recognise logs, by their names where those tell, else by their content."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mmlu_post.errors import InputError
from mmlu_post.io.location import Location
from mmlu_post.io.opening import open_input

_COPY = re.compile(r"(.+)(?:\.gz|\.bak|\.orig|~)")  # Passed over if the original is there too.
_HEAD_BYTES = 1 << 16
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
class Found:
    """The files at a location, by kind. Formats add what they learn, for the case of no run."""

    root: Location
    kinds: Sequence[FileKind]
    files: dict[FileKind, list[Location]] = field(default_factory=lambda: defaultdict(list))
    unreadable: dict[Location, InputError] = field(default_factory=dict)
    other_tasks: set[str] = field(default_factory=set)

    @property
    def is_one_file(self) -> bool:
        return self.root.entry() == "file"

    def beside(self) -> "Found":
        """What the folder of the one file holds."""
        return scan(self.root.parent, self.kinds, deep=False)


def scan(root: Location, kinds: Sequence[FileKind], *, deep: bool = True) -> Found:
    found = Found(root, kinds)
    for file in [root] if found.is_one_file else root.walk(_worth_a_look, deep=deep):
        if kind := _recognise(file, found):
            found.files[kind].append(file)
            found.unreadable.pop(file, None)
    return found


def _worth_a_look(names: set[str]) -> set[str]:
    return {
        name
        for name in names - _SKIPPED_FOLDERS
        if name[0] != "." and not ((copy := _COPY.fullmatch(name)) and copy[1] in names)
    }


def _recognise(file: Location, found: Found) -> FileKind | None:
    for kind in found.kinds:
        if re.fullmatch(kind.named, file.name):
            return kind
    if file.path.suffix in _SKIPPED_SUFFIXES:
        return None
    try:
        with open_input(file, buffer_size=_HEAD_BYTES) as opened:
            head = opened.read(_HEAD_BYTES)
    except InputError as error:
        head = b""
        if ".json" in file.name:
            found.unreadable[file] = error
    is_json = head.lstrip()[:1] in (b"{", b"[")
    shown = {
        match.start(): kind
        for kind in found.kinds
        if is_json and kind.json_holding and (match := re.search(kind.json_holding, head))
    }
    if shown:
        return shown[min(shown)]
    for kind in found.kinds:
        if re.fullmatch(kind.damaged_if_named, file.name) or (
            not is_json and re.fullmatch(kind.damaged_if_no_json, file.name)
        ):
            return kind
    return None
