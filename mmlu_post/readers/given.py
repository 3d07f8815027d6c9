"""What a caller may name as a run, and where the formats find it."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from mmlu_post.errors import InputError
from mmlu_post.io.compression import Squeezed
from mmlu_post.io.download import Progress
from mmlu_post.io.location import Location, in_memory

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+]+://")
_STAMP = "0000-00-00T00-00-00"  # Ties the files that stand for a dictionary to each other.


def is_url(given: object) -> bool:
    return isinstance(given, str) and _URL.match(given) is not None


def locate(given: Any, progress: Progress | None = None) -> Location:
    """A path, a URL, what `lm_eval.simple_evaluate` returns, or a DataFrame."""
    if is_url(given):
        from mmlu_post.io.remote import remote  # fsspec is slow to import.

        return remote(given, progress)
    if isinstance(given, str | os.PathLike):
        return Location(Path(os.path.expanduser(given)))
    if isinstance(given, Mapping):
        return _as_logged(given)
    if hasattr(given, "to_json"):
        return _as_table_file(given)
    message = (
        f"A {type(given).__name__} is no run.\n"
        "Give a path, a URL, a Run, an Audit, a DataFrame or what simple_evaluate returns."
    )
    if given is None:
        message += " With several processes, only the first gets lm-eval's results."
    raise InputError(message)


def _as_table_file(frame: Any) -> Location:
    path = PurePosixPath("DataFrame")
    table = frame.reset_index() if any(frame.index.names) else frame
    rows = table.to_json(orient="records", lines=True, double_precision=15)
    return in_memory(path, {path: Squeezed.of([rows.encode()])})


def _as_logged(returned: Mapping[str, Any]) -> Location:
    """The files that lm-eval would write, so that one reader serves both."""
    folder: PurePath = PurePosixPath("the dictionary")
    results = {name: value for name, value in returned.items() if name != "samples"}
    files = {folder / f"results_{_STAMP}.json": Squeezed.of([_line(results)])}
    for task, rows in (returned.get("samples") or {}).items():
        if rows:
            files[folder / f"samples_{task}_{_STAMP}.jsonl"] = Squeezed.of(map(_line, rows))
    return in_memory(folder, files)


def _line(value: object) -> bytes:
    return json.dumps(value, default=_plain, skipkeys=True).encode() + b"\n"


def _plain(value: Any) -> Any:
    """NumPy's and PyTorch's numbers as Python's; anything else as lm-eval logs it."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
